#include "ops/registry.h"

#include <strings.h>

#include "core/memory.h"
#include "core/text.h"
#include "ops/built_in.h"
#include "ops/math_ops.h"
#include "reference/math_functions.h"

static struct family **families;
static size_t count;

static struct family *family_named(const char *name) {
    for (size_t i = count; i-- > 0;)
        if (strcasecmp(name, families[i]->name) == 0)
            return families[i];
    return NULL;
}

static void start(void) {
    static bool started;
    if (started)
        return;
    started = true;
    register_built_in_ops();
    for (size_t i = 0; i < count; i++)
        families[i]->built_in = true;
    register_math_ops();
}

static void work_out_the_rest(struct op *op) {
    op->inputs = op->output = 0;
    op->counts = NONE;
    EACH_OPERAND (i, op) {
        op->inputs += op->operands[i].role != ROLE_OUTPUT;
        op->output += op->operands[i].role < ROLE_IN_OUT;
        op->counts = op->operands[i].meaning == MEANS_COUNTS ? i : op->counts;
    }
    for (int i = 0; i < op->size_count; i++)
        op->sizes[i].multiple += op->sizes[i].multiple == 0;
    op->serves_all_dtypes = op->judge == JUDGE_BYTES;
    op->twin = op->twin ? op->twin : op;
}

static struct family *family_for(const char *name, const char *aliases) {
    start();
    struct family *family = family_named(name);
    if (!family) {
        family = allocate(1, sizeof *family);
        *family = (struct family){name, aliases, .index = count};
        APPEND(families, count, family);
    }
    return family;
}

void family_declare(const char *name, unsigned kept) {
    struct family *family = family_for(name, "");
    for (int id = 0; id < DTYPE_COUNT && !family->declared; id++)
        if (family->ops[id] && !(kept >> id & 1)) {
            keep_for_good((void *)family->ops[id]); /* other ops may still point to it */
            family->ops[id] = NULL;
            family->dtypes &= ~(1U << id);
        }
    family->declared = true;
    family->is_math = false;
}

void op_mark_elementwise(const struct op *op) {
    ((struct op *)op)->elementwise = true;
}

const struct op *op_register(const struct op *description) {
    struct family *family =
        family_for(description->name, description->formula ? description->formula->aliases
                                      : description->math  ? description->math->function->aliases
                                                           : "");
    family->is_math |= description->math != NULL;
    if (family->ops[description->dtype->id]) {
        set_failure("there is already an op %s/%s", family->name, description->dtype->name);
        return NULL;
    }
    struct op *op = allocate(1, sizeof *op);
    *op = *description;
    op->name = family->name;
    work_out_the_rest(op);
    family->dtypes |= 1U << op->dtype->id;
    return family->ops[op->dtype->id] = op;
}

size_t family_count(void) {
    start();
    return count;
}

const struct family *family_at(size_t index) {
    start();
    return families[index];
}

const struct family *family_find(const char *name) {
    start();
    if (family_named(name))
        return family_named(name);
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *spellings = format_text("%s %s", families[i]->name, families[i]->aliases);
        for (char *rest = spellings, *word; (word = next_field(&rest, " ")) && *word;) {
            if (strcasecmp(name, word) == 0)
                return families[i];
            nearest_offer(&nearest, word);
        }
    }
    set_unknown_failure(&nearest, "op");
    if (!nearest_is_close(&nearest))
        set_failure("%s; 'kbench list' shows them all", last_failure());
    return NULL;
}

const struct op *family_op(const struct family *family, const struct dtype *dtype) {
    if (family->ops[dtype->id])
        return family->ops[dtype->id];
    AUTO_FREE char *names = NULL;
    const struct op *any = NULL;
    EACH_OP (op, family) {
        append_text(&names, "%s%s", names ? ", " : "", op->dtype->name);
        any = op;
    }
    if (!any || !any->expression || !explain_missing_dtype(any, dtype))
        set_failure("%s has no %s kernel; it takes %s", family->name, dtype->name, names);
    return NULL;
}

const struct op *op_take_from_name(char **rest) {
    const struct family *family = family_find(next_field(rest, "/"));
    if (family && !*rest)
        set_failure("a name starts like sqrt/f32/n:1000");
    const struct dtype *dtype = family && *rest ? dtype_find(next_field(rest, "/")) : NULL;
    return dtype ? family_op(family, dtype) : NULL;
}
