/* The list of golden cases. Rows are only ever added, under a new GOLDEN_REVISION. */
#include "core/memory.h"
#include "core/text.h"
#include "harness/case_name.h"
#include "harness/golden.h"

#define OF(kind) (1U << KIND_##kind)
#define ELEMENTWISE (OF(UNARY) | OF(BINARY) | OF(CLIP) | OF(NAN_TO_NUM))
#define STRIDED (ELEMENTWISE | OF(REDUCTION))

#define ON(dtype) (1U << DTYPE_##dtype)
#define ANY (~0U)
#define FLOATS (ON(f16) | ON(f32) | ON(f64))
#define NARROW (ON(f16) | ON(i8) | ON(u8) | ON(i16) | ON(u16))
#define EACH_SIZE (ON(u8) | ON(f16) | ON(f32) | ON(f64) | ON(c128))

static const struct row {
    int revision;
    unsigned kinds, dtypes;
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
    {1, OF(UNARY) | OF(CLIP) | OF(NAN_TO_NUM), ANY, "n:1031/inplace:x/data:special"},
    {1, OF(BINARY), ANY, "n:1031/inplace:b/data:special"},
    {1, OF(BINARY), ANY, "n:1031/stride:0:1/data:special"},
    {1, OF(BINARY), ANY, "n:1031/stride:1:0/data:special"},
    {1, OF(CLIP), ANY, "n:4099/stride:1:1:1/data:special"},
    {1, OF(CLIP), ANY, "n:1031/stride:1:0:1/data:special"},
    {1, OF(REDUCTION), ANY, "n:0..300"},
    {1, OF(REDUCTION), FLOATS, "n:0..40/data:zeros"},
    {1, OF(REPEAT), ANY, "n:1000/count:3"},
    {1, OF(REPEAT), ANY, "n:100000/count:3"},
    {1, OF(REPEAT), EACH_SIZE, "n:1000/count:100"},
    {1, OF(REPEAT), EACH_SIZE, "n:100000/count:100"},
    {1, OF(REPEAT), EACH_SIZE, "n:1000/count:0..7"},
    {1, OF(REPEAT), EACH_SIZE, "n:100000/count:0..7"},
    {1, OF(REPEAT), EACH_SIZE, "n:0..300/count:2"},
    {1, OF(REPEAT), EACH_SIZE, "n:0..300/count:0..7"},
    {1, OF(REPEAT), EACH_SIZE, "n:1000/count:0"},
    {1, OF(REPEAT), EACH_SIZE, "n:1000/count:1"},
    {1, OF(REPEAT), EACH_SIZE, "n:4099/count:8/offset:1"},
    {1, OF(REPEAT), EACH_SIZE, "n:4099/count:sparse"},
    {1, OF(REPEAT), EACH_SIZE, "n:4099/count:skewed"},
    {1, OF(REPEAT), EACH_SIZE, "n:4099/outer:37/count:5"},
    {1, OF(REPEAT), EACH_SIZE, "n:4099/outer:5/chunk:3/count:0..7"},
    {1, OF(REPEAT), EACH_SIZE, "n:20000/chunk:67/count:2"},
    {1, OF(REPEAT), ON(u8) | ON(f32), "n:16000000/count:3"},
};

struct case_list golden_cases(const struct formula *op, int revision) {
    struct case_list cases = {0};
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
        for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
            if (row->revision > revision || !(row->kinds >> op->kind & 1) ||
                !(row->dtypes >> dtype->id & 1) || !formula_has_dtype(op, dtype))
                continue;
            AUTO_FREE char *name = format_text("%s/%s/%s", op->name, dtype->name, row->parameters);
            struct test_case c;
            require(case_parse(name, NULL, &c));
            APPEND(cases.items, cases.count, c);
        }
    return cases;
}
