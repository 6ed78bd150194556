/* The list of golden cases. Rows are only ever added, under a new GOLDEN_REVISION. */
#include "call/admission.h"
#include "call/case_name.h"
#include "core/memory.h"
#include "core/text.h"
#include "golden/golden.h"

/* What an op's description must show for a row to apply. */
enum trait {
    ELEMENTWISE = 1,
    ONE_ARRAY = 2, /* elementwise, and any other input is a setting */
    TWO_ARRAYS = 4,
    BOUNDED = 8,
    REDUCES = 16,
    COUNTED = 32,
    OTHER_SHAPE = 64,
    MAPPING_EXPRESSION = 128,
    REDUCING_EXPRESSION = 256,
    DECLARED = 512, /* whether that is elementwise is only found by trial, so it must not matter */
    EXPRESSION = MAPPING_EXPRESSION | REDUCING_EXPRESSION,
    STRIDED = ELEMENTWISE | REDUCES
};

static unsigned traits_of(const struct op *op) {
    unsigned traits = ELEMENTWISE;
    int arrays = 0;
    if (op->needs)
        return OTHER_SHAPE | DECLARED;
    if (op->expression)
        return op->elementwise ? MAPPING_EXPRESSION : REDUCING_EXPRESSION;
    if (!op->elementwise)
        return op_has_counts(op) ? COUNTED : op_reduces(op) ? REDUCES : OTHER_SHAPE;
    EACH_INPUT (i, op) {
        arrays += usual_step(&op->operands[i]) != 0;
        traits |= is_bound(&op->operands[i]) ? BOUNDED : 0;
    }
    return traits | (arrays == 1 ? ONE_ARRAY : arrays == 2 ? TWO_ARRAYS : 0);
}

#define ON(dtype) (1U << DTYPE_##dtype)
#define ANY (~0U)
#define FLOATS (ON(f16) | ON(bf16) | ON(f32) | ON(f64))
#define NARROW (ON(f16) | ON(bf16) | ON(i8) | ON(u8) | ON(i16) | ON(u16))
#define EACH_SIZE (ON(u8) | ON(f16) | ON(f32) | ON(f64) | ON(c128))

static const struct row {
    int revision;
    unsigned traits, dtypes;
    const char *parameters;
} rows[] = {
    {1, STRIDED, ANY, "n:0..70/data:special"},
    {1, STRIDED, ANY, "n:1000"},
    {1, STRIDED, ANY, "n:100000"},
    {1, STRIDED, FLOATS, "n:1000/stride:2"},
    {1, STRIDED, FLOATS, "n:100000/stride:2"},
    {1, STRIDED, FLOATS, "n:1000/stride:-1"},
    {1, STRIDED, FLOATS, "n:100000/stride:-1"},
    {1, STRIDED, ANY, "n:4099/data:bits"},
    {1, STRIDED, ANY, "n:1031/stride:19B/offset:1/data:nans"},
    {1, ELEMENTWISE, NARROW, "n:65536/data:counting"},
    {1, ELEMENTWISE, ANY, "n:1031/stride:3/out:-2/data:special"},
    {1, ONE_ARRAY, ANY, "n:1031/inplace:x/data:special"},
    {1, TWO_ARRAYS, ANY, "n:1031/inplace:b/data:special"},
    {1, TWO_ARRAYS, ANY, "n:1031/stride:0:1/data:special"},
    {1, TWO_ARRAYS, ANY, "n:1031/stride:1:0/data:special"},
    {1, BOUNDED, ANY, "n:4099/stride:1:1:1/data:special"},
    {1, BOUNDED, ANY, "n:1031/stride:1:0:1/data:special"},
    {1, REDUCES, ANY, "n:0..300"},
    {1, REDUCES, FLOATS, "n:0..40/data:zeros"},
    {1, COUNTED, ANY, "n:1000/count:3"},
    {1, COUNTED, ANY, "n:100000/count:3"},
    {1, COUNTED, EACH_SIZE, "n:1000/count:100"},
    {1, COUNTED, EACH_SIZE, "n:100000/count:100"},
    {1, COUNTED, EACH_SIZE, "n:1000/count:0..7"},
    {1, COUNTED, EACH_SIZE, "n:100000/count:0..7"},
    {1, COUNTED, EACH_SIZE, "n:0..300/count:2"},
    {1, COUNTED, EACH_SIZE, "n:0..300/count:0..7"},
    {1, COUNTED, EACH_SIZE, "n:1000/count:0"},
    {1, COUNTED, EACH_SIZE, "n:1000/count:1"},
    {1, COUNTED, EACH_SIZE, "n:4099/count:8/offset:1"},
    {1, COUNTED, EACH_SIZE, "n:4099/count:sparse"},
    {1, COUNTED, EACH_SIZE, "n:4099/count:skewed"},
    {1, COUNTED, EACH_SIZE, "n:4099/outer:37/count:5"},
    {1, COUNTED, EACH_SIZE, "n:4099/outer:5/chunk:3/count:0..7"},
    {1, COUNTED, EACH_SIZE, "n:20000/chunk:67/count:2"},
    {1, COUNTED, ON(u8) | ON(f32), "n:16000000/count:3"},
    {1, OTHER_SHAPE, ANY, "n:0..70"},
    {1, OTHER_SHAPE, ANY, "n:1000"},
    {1, OTHER_SHAPE, ANY, "n:1031/data:special"},
    {1, OTHER_SHAPE, ANY, "n:4099/data:zeros"},
    {1, DECLARED, ANY, "n:100000"},
    {1, DECLARED, ANY, "n:4099/data:bits"},
    {1, DECLARED, ANY, "n:1031/stride:3"},
    {1, EXPRESSION, FLOATS | ON(i8) | ON(i32) | ON(u64), "n:1000"},
    {1, EXPRESSION, ON(f32), "n:100000"},
    {1, MAPPING_EXPRESSION, FLOATS, "n:1031/stride:-2/data:special"},
    {1, REDUCING_EXPRESSION, FLOATS, "n:4099/stride:-2"},
};

/* bf16 and the conversions came later, and take up the earlier rows from their own revision on. */
static int first_revision(const struct op *op) {
    bool converts = op->formula && op->elementwise && op->operands[op->output].dtype != op->dtype;
    return op->dtype == DTYPE(bf16) || converts ? 2 : 1;
}

/* False if it cannot be made to, or is then one of the earlier cases. */
static bool suit_reference(struct test_case *c, struct case_list earlier) {
    contract_fit_case(c->op->needs, c);
    AUTO_FREE char *name = case_name(c, NULL);
    for (size_t i = 0; i < earlier.count; i++) {
        AUTO_FREE char *other = case_name(&earlier.items[i], NULL);
        if (strcmp(name, other) == 0)
            return false;
    }
    return case_check(c) && !contract_objections_to_case(c->op->needs, c);
}

/* A row that names a stride or an operand which the op lacks does not apply. */
struct case_list golden_cases(const struct family *family, int revision) {
    struct case_list cases = {0};
    EACH_OP (op, family)
        for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
            if (row->revision > revision || first_revision(op) > revision ||
                !(row->traits & traits_of(op)) || !(row->dtypes >> op->dtype->id & 1))
                continue;
            struct test_case c = case_default(op, 0);
            if (case_set_all(&c, row->parameters) &&
                (op->needs ? suit_reference(&c, cases) : case_check(&c)))
                APPEND(cases.items, cases.count, c);
        }
    return cases;
}
