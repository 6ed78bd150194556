#include "harness/case.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/error.h"

enum { LONGEST_SWEEP = 4096 };

struct test_case case_default(const struct formula *op, const struct dtype *dtype, int64_t n) {
    struct test_case c = {.op = op, .dtype = dtype, .n = n, .in_place = NOT_IN_PLACE};
    if (op->kind == KIND_REPEAT) {
        c.outer = 1;
        c.chunk = dtype->size;
        c.counts = (struct counts){COUNTS_SHARED, 3, 3};
        return c;
    }
    bool has_parameters = op->kind == KIND_CLIP || op->kind == KIND_NAN_TO_NUM;
    for (int i = 0; i < (has_parameters ? 1 : op->inputs); i++)
        c.steps[i] = dtype->size;
    c.steps[op->inputs] = op->reduction ? 0 : dtype->size;
    return c;
}

bool case_check(const struct test_case *c) {
    const struct formula *op = c->op;
    if (!formula_check_dtype(op, c->dtype))
        return false;
    if (c->n == 0 && formula_needs_elements(op))
        return FAIL("%s of an empty array has no answer", op->reduction->name);
    if (c->every_length && c->n > LONGEST_SWEEP)
        return FAIL("a sweep of every length stops at %d, not %" PRId64, LONGEST_SWEEP, c->n);
    if (op->kind != KIND_REPEAT && !op->reduction && labs(c->steps[op->inputs]) < c->dtype->size)
        return FAIL("an output's stride must be at least one item");
    return true;
}

int64_t case_shortest(const struct test_case *c) {
    return c->every_length ? formula_needs_elements(c->op) : c->n;
}
