#include "ops/op.h"

#include <math.h>
#include <sys/param.h>

#include "core/text.h"

int op_strided_inputs(const struct op *op, int list[MAX_OPERANDS]) {
    int count = 0;
    EACH_INPUT (i, op)
        if (op->operands[i].strided)
            list[count++] = i;
    return count;
}

bool same_dimension(struct dimension a, struct dimension b) {
    return a.size == b.size && a.times * b.over == b.times * a.over && a.plus == b.plus &&
           a.other_times == b.other_times && (!a.other_times || a.other == b.other);
}

bool op_can_share(const struct op *op, int input) {
    const struct operand *in = &op->operands[input], *out = &op->operands[op->output];
    bool alike = in->role == ROLE_INPUT && out->role == ROLE_OUTPUT && in->dtype == out->dtype &&
                 in->rank == out->rank && in->rank > 0;
    for (int i = 0; i < in->rank && alike; i++)
        alike = same_dimension(in->shape[i], out->shape[i]);
    return alike;
}

bool op_has_one_length(const struct op *op) {
    const struct dimension length = {SIZE_LENGTH, 1, .over = 1};
    EACH_OPERAND (i, op)
        if (op->operands[i].rank > 1 ||
            (op->operands[i].rank == 1 && !same_dimension(op->operands[i].shape[0], length)))
            return false;
    return true;
}

bool op_can_fold(const struct op *op) {
    return op->elementwise && op->count == 3 && op->inputs == 2 && op->operands[0].strided &&
           op_can_share(op, 0) && op_can_share(op, 1) && !op->expression;
}

int64_t dimension_length(struct dimension dimension, const int64_t *sizes) {
    if (dimension.size == NONE)
        return dimension.times;
    int64_t scaled = MAX(sizes[dimension.size] * dimension.times + dimension.plus +
                             sizes[dimension.other] * dimension.other_times,
                         0);
    return dimension.over == 1 ? scaled : scaled / dimension.over;
}

double operand_elements(const struct operand *operand, const int64_t *sizes) {
    double elements = 1;
    for (const struct dimension *it = operand->shape; it < operand->shape + operand->rank; it++) {
        double scaled = (it->size == NONE ? 1 : (double)sizes[it->size]) * (double)it->times +
                        (double)it->plus + (double)sizes[it->other] * (double)it->other_times;
        elements *= scaled < 0 ? 0 : it->over == 1 ? scaled : floor(scaled / (double)it->over);
    }
    return elements;
}

char *op_symbol(const struct op *op) {
    return op->serves_all_dtypes ? copy_text(op->name)
                                 : format_text("%s_%s", op->name, op->dtype->name);
}
