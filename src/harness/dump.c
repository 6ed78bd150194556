#include "harness/dump.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "harness/case_name.h"
#include "harness/given.h"

static struct shape shape_of(const struct operands *operands, int operand) {
    const struct test_case *c = &operands->of;
    const ptrdiff_t *dims = operands->dims;
    bool repeat = c->op->kind == KIND_REPEAT;
    if (operands->views[operand].step == 0)
        return (struct shape){0};
    if (c->given && (operand == c->op->inputs || !(repeat || c->op->reduction)))
        return c->given->out_shape;
    if (repeat && operand != 1)
        return (struct shape){3, {dims[0], dims[operand ? 3 : 1], dims[2] / c->dtype->size}, false};
    return (struct shape){1, {operands->views[operand].length}, false};
}

bool save_output(const struct operands *operands, const char *path) {
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    struct shape shape = shape_of(operands, operands->of.op->inputs);
    npy_write(file.stream, &shape, operands_output(operands));
    return output_commit(&file);
}

static bool dump_operand(const struct test_case *c, int operand, const char *path) {
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    struct test_case member = *c;
    for (member.n = case_shortest(c); member.n <= c->n; member.n++) {
        struct operands operands;
        if (!operands_create(&operands, &member)) {
            output_discard(&file);
            return false;
        }
        if (operand == c->op->inputs)
            operands_call(&operands, impl_kernel(reference_impl(), c));
        struct shape shape = shape_of(&operands, operand);
        npy_write(file.stream, &shape, operands.views[operand]);
        operands_free(&operands);
    }
    return output_commit(&file);
}

bool dump_case(const struct test_case *c, const char *folder, bool nested) {
    AUTO_FREE char *name = case_name(c, NULL);
    AUTO_FREE char *place = nested ? format_text("%s/%s", folder, name) : copy_text(folder);
    for (int i = 0; i < c->op->inputs; i++)
        if (strcmp(c->op->input_names[i], "out") == 0)
            return FAIL("out.npy is for the result, so give the input 'out' another name");
    if (!make_directories(place, 0777))
        return false;
    for (int i = 0; i <= c->op->inputs; i++) {
        AUTO_FREE char *path = format_text("%s/%s.npy", place, formula_operand_name(c->op, i));
        if (!dump_operand(c, i, path))
            return false;
    }
    return true;
}
