#include "call/case_name.h"

#include <ctype.h>
#include <inttypes.h>
#include <search.h>
#include <strings.h>
#include <sys/param.h>

#include "call/given.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "ops/registry.h"

#define LARGEST_STEP ((int64_t)1 << 40)

#define DATA_NAME(id, name) name,
static const char *const data_names[] = {DATA_KINDS(DATA_NAME)};

/* Items, or bytes with a B: "2", "-12B". */
static bool parse_bytes(char *text, const struct dtype *dtype, int64_t *bytes) {
    size_t length = strlen(text);
    int64_t scale = dtype->size;
    if (length > 1 && strcasecmp(text + length - 1, "B") == 0) {
        text[length - 1] = '\0';
        scale = 1;
    }
    int64_t magnitude;
    if (!parse_size(text + (*text == '-' || *text == '+'), &magnitude))
        return FAIL("'%.200s' is not a number of items such as 2, or of bytes such as 12B", text);
    if (magnitude > LARGEST_STEP / scale)
        return FAIL("%.200s is past the limit of 1 TiB", text);
    *bytes = (*text == '-' ? -magnitude : magnitude) * scale;
    return true;
}

static void append_bytes(char **name, const char *prefix, int64_t bytes,
                         const struct dtype *dtype) {
    bool whole = bytes % dtype->size == 0;
    append_text(name, "%s%" PRId64 "%s", prefix, whole ? bytes / dtype->size : bytes,
                whole ? "" : "B");
}

/* Splits "2:1" into one field, or exactly `wanted`. Gives their number, or 0. */
static int split_per_operand(char *text, int wanted, const struct op *op, char **fields) {
    int count = 0;
    for (char *field; (field = next_field(&text, ":")); count++)
        if (count < wanted)
            fields[count] = field;
    if (count == 1 || count == wanted)
        return count;
    set_failure("%s takes %s%d, not %d", op->name, wanted > 1 ? "1 value or " : "", wanted, count);
    return 0;
}

static bool set_length(struct test_case *c, char *text) {
    const char *longest = after_prefix(text, "0..");
    int64_t multiple = c->op->sizes[SIZE_LENGTH].multiple;
    c->every_length = longest;
    if (!parse_size(longest ? longest : text, &c->n))
        return false;
    c->n = c->n < LARGEST_STEP ? roundup(c->n, multiple) : c->n;
    return true;
}

static bool set_size(struct test_case *c, int size, char *text) {
    int64_t multiple = c->op->sizes[size].multiple;
    return parse_size(text, &c->sizes[size]) &&
           (c->sizes[size] > 0 || FAIL("it must be at least 1")) &&
           (c->sizes[size] % multiple == 0 || FAIL("it must be a multiple of %" PRId64, multiple));
}

static bool set_outer(struct test_case *c, char *text) {
    return set_size(c, SIZE_OUTER, text);
}

static bool set_chunk(struct test_case *c, char *text) {
    const struct dtype *dtype = c->op->dtype;
    int64_t *chunk = &c->sizes[SIZE_CHUNK];
    return parse_bytes(text, dtype, chunk) &&
           ((*chunk > 0 && *chunk % dtype->size == 0) ||
            FAIL("a chunk is one or more whole %s items", dtype->name));
}

static bool set_counts(struct test_case *c, char *text) {
    struct counts *counts = &c->counts;
    char *dots = strstr(text, "..");
    if (strcasecmp(text, "sparse") == 0 || strcasecmp(text, "skewed") == 0) {
        *counts = (struct counts){strcasecmp(text, "sparse") ? COUNTS_SKEWED : COUNTS_SPARSE, 0, 0};
        return true;
    }
    if (dots)
        *dots = '\0';
    counts->kind = dots ? COUNTS_RANGE : COUNTS_SHARED;
    if (!parse_size(text, &counts->low) || !parse_size(dots ? dots + 2 : text, &counts->high))
        return *text == '-' || isdigit((unsigned char)*text)
                   ? false
                   : FAIL("a count is a number, a range such as 0..7, sparse or skewed");
    return !dots || (counts->low <= counts->high && counts->high > 0) ||
           FAIL("a range of counts rises, and ends above 0");
}

/* One value leaves the inputs that are usually scalars as they are. */
static bool set_stride(struct test_case *c, char *text) {
    char *fields[MAX_OPERANDS] = {0};
    int inputs[MAX_OPERANDS], strided = op_strided_inputs(c->op, inputs);
    int count = split_per_operand(text, strided, c->op, fields);
    for (int i = 0; count && i < strided; i++) {
        const struct operand *operand = &c->op->operands[inputs[i]];
        AUTO_FREE char *field = copy_text(fields[count > 1 ? i : 0]);
        if (!parse_bytes(field, operand->dtype, &c->steps[inputs[i]]))
            return false;
        if (count == 1 && !usual_step(operand))
            c->steps[inputs[i]] = 0;
    }
    return count;
}

static bool is_strided_output(const struct op *op, int operand) {
    return op->operands[operand].role == ROLE_OUTPUT && op->operands[operand].strided;
}

static bool set_out_stride(struct test_case *c, char *text) {
    EACH_OUTPUT (i, c->op) {
        AUTO_FREE char *field = copy_text(text);
        if (is_strided_output(c->op, i) &&
            !parse_bytes(field, c->op->operands[i].dtype, &c->steps[i]))
            return false;
    }
    return true;
}

static bool set_offset(struct test_case *c, char *text) {
    char *fields[MAX_OPERANDS] = {0};
    int count = split_per_operand(text, c->op->count, c->op, fields);
    for (int i = 0; count && i < c->op->count; i++) {
        int64_t offset;
        if (!parse_integer_in(fields[count > 1 ? i : 0], 0, BUFFER_ALIGNMENT - 1, &offset))
            return false;
        c->offsets[i] = (int)offset;
    }
    return count;
}

static bool set_in_place(struct test_case *c, char *text) {
    const char *names[MAX_OPERANDS];
    int inputs[MAX_OPERANDS], count = 0;
    EACH_INPUT (i, c->op)
        if (op_can_share(c->op, i)) {
            inputs[count] = i;
            names[count++] = c->op->operands[i].name;
        }
    int found = find_name(text, names, (size_t)count, "input");
    c->in_place = found < 0 ? NONE : inputs[found];
    return found >= 0;
}

static bool set_data(struct test_case *c, char *text) {
    int kind = find_name(text, data_names, COUNT_OF(data_names), "kind of data");
    c->data = kind < 0 ? DATA_ORDINARY : (enum data_kind)kind;
    return kind >= 0;
}

static bool set_seed(struct test_case *c, char *text) {
    return parse_element(text, DTYPE(u64), &c->seed);
}

/* Where a prototype shows no step, the only stride is the one that it has. */
static bool keep_contiguous(struct test_case *c, char *text) {
    return strcmp(text, "1") == 0 || FAIL("the prototype of %s has no such step", c->op->name);
}

static bool is_declared(const struct op *op) {
    return op->needs;
}

static bool always(const struct op *op) {
    return op;
}

static bool has_rows(const struct op *op) {
    return op->size_count > 1;
}

static bool has_strided_input(const struct op *op) {
    return op_strided_inputs(op, (int[MAX_OPERANDS]){0});
}

static bool has_strided_output(const struct op *op) {
    return is_strided_output(op, op->output);
}

static bool has_sharer(const struct op *op) {
    EACH_INPUT (i, op)
        if (op_can_share(op, i))
            return true;
    return false;
}

static const struct setter {
    const char *key;
    bool (*applies)(const struct op *op);
    bool (*set)(struct test_case *c, char *text);
} setters[] = {
    {"n", always, set_length},
    {"outer", has_rows, set_outer},
    {"chunk", op_has_counts, set_chunk},
    {"count", op_has_counts, set_counts},
    {"stride", has_strided_input, set_stride},
    {"out", has_strided_output, set_out_stride},
    {"stride", is_declared, keep_contiguous},
    {"out", is_declared, keep_contiguous},
    {"offset", always, set_offset},
    {"inplace", has_sharer, set_in_place},
    {"data", always, set_data},
    {"seed", always, set_seed},
};

static const struct setter *find_setter(const struct op *op, const char *key) {
    for (size_t i = 0; i < COUNT_OF(setters); i++)
        if (strcasecmp(key, setters[i].key) == 0 && setters[i].applies(op))
            return &setters[i];
    return NULL;
}

bool case_takes(const struct op *op, const char *key) {
    return find_setter(op, key);
}

bool case_set(struct test_case *c, const char *key, const char *value) {
    const struct op *op = c->op;
    const struct setter *setter = find_setter(op, key);
    AUTO_FREE char *text = copy_text(value);
    for (int size = 1; size < op->size_count && !op_has_counts(op); size++)
        if (strcasecmp(key, op->sizes[size].name) == 0)
            return set_size(c, size, text);
    if (!setter)
        return FAIL("%s takes no '%.200s'", op->name, key);
    if (!setter->set(c, text))
        return false;
    if (c->in_place != NONE) {
        c->steps[op->output] = c->steps[c->in_place];
        c->offsets[op->output] = c->offsets[c->in_place];
    }
    return true;
}

bool case_set_all(struct test_case *c, const char *parameters) {
    AUTO_FREE char *copy = copy_text(parameters);
    for (char *rest = copy, *value; (value = next_field(&rest, "/"));) {
        const char *key = next_field(&value, ":");
        if (strcasecmp(key, "input") == 0)
            return FAIL("that case was made from files: give them with --input");
        if (!case_set(c, key, value ? value : ""))
            return false;
    }
    return true;
}

bool case_parse(const char *name, struct test_case *c) {
    AUTO_FREE char *copy = copy_text(name);
    char *rest = copy;
    const struct op *op = op_take_from_name(&rest);
    if (!op)
        return false;
    if (!rest || !after_prefix(rest, "n:"))
        return FAIL("a case name starts like sqrt/f32/n:1000");
    *c = case_default(op, 0);
    return case_set_all(c, rest) && case_check(c);
}

static void append_sizes(char **name, const struct test_case *c) {
    const struct op *op = c->op;
    for (int size = 1; size < op->size_count; size++)
        if (c->sizes[size] != op->sizes[size].usual) {
            append_text(name, "/%s:", op->sizes[size].name);
            append_bytes(name, "", c->sizes[size],
                         op_has_counts(op) && size == SIZE_CHUNK ? op->dtype : DTYPE(u8));
        }
}

static void append_counts(char **name, struct counts counts) {
    if (counts.kind == COUNTS_SPARSE || counts.kind == COUNTS_SKEWED)
        append_text(name, "/count:%s", counts.kind == COUNTS_SPARSE ? "sparse" : "skewed");
    else
        append_text(name, "/count:%" PRId64, counts.low);
    if (counts.kind == COUNTS_RANGE)
        append_text(name, "..%" PRId64, counts.high);
}

static void append_strides(char **name, const struct test_case *c) {
    const struct operand *operands = c->op->operands;
    int inputs[MAX_OPERANDS] = {0}, count = op_strided_inputs(c->op, inputs), first = inputs[0];
    bool shared = true;
    for (int k = 1; k < count; k++) {
        int i = inputs[k];
        shared &=
            c->steps[i] * operands[first].dtype->size == c->steps[first] * usual_step(&operands[i]);
    }
    if (!shared || c->steps[first] != usual_step(&operands[first]))
        for (int k = 0; k < (shared ? 1 : count); k++)
            append_bytes(name, k ? ":" : "/stride:", c->steps[inputs[k]],
                         operands[inputs[k]].dtype);
    int out = c->op->output;
    if (c->in_place == NONE && has_strided_output(c->op) &&
        c->steps[out] != usual_step(&operands[out]))
        append_bytes(name, "/out:", c->steps[out], operands[out].dtype);
}

static void append_offsets(char **name, const struct test_case *c) {
    bool shared = true;
    EACH_OPERAND (i, c->op)
        shared &= c->offsets[i] == c->offsets[0];
    if (!shared || c->offsets[0])
        for (int i = 0; i < (shared ? 1 : c->op->count); i++)
            append_text(name, "%s%d", i ? ":" : "/offset:", c->offsets[i]);
}

char *case_name(const struct test_case *c, const char *impl) {
    const struct op *op = c->op;
    char *name = format_text("%s/%s%s%s/n:%s%" PRId64, op->name, op->dtype->name, impl ? "/" : "",
                             impl ? impl : "", c->every_length ? "0.." : "", c->n);
    if (!c->given)
        append_sizes(&name, c);
    if (!c->given && op_has_counts(op))
        append_counts(&name, c->counts);
    append_strides(&name, c);
    append_offsets(&name, c);
    if (c->in_place != NONE)
        append_text(&name, "/inplace:%s", op->operands[c->in_place].name);
    if (c->data != DATA_ORDINARY)
        append_text(&name, "/data:%s", data_names[c->data]);
    if (c->seed)
        append_text(&name, "/seed:%" PRIu64, c->seed);
    if (c->given)
        append_text(&name, "/input:%.16s", c->given->hash.hex);
    return name;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

bool case_is_new(struct seen_cases *seen, const struct test_case *c) {
    char *name = case_name(c, NULL);
    bool added = *(char **)tsearch(name, &seen->tree, compare_names) == name;
    if (!added)
        free(name);
    return added;
}

void seen_cases_free(struct seen_cases *seen) {
    tdestroy(seen->tree, free);
}
