#include "core/dtypes.h"

#include "core/text.h"

#define DTYPE_ROW(name, numpy_name, kind, size, fraction_bits, part)                               \
    {DTYPE_##name, #name, numpy_name, kind, size, fraction_bits, &dtypes[DTYPE_##part]},
const struct dtype dtypes[DTYPE_COUNT] = {DTYPES(DTYPE_ROW)};

const struct dtype *dtype_find(const char *name) {
#define DTYPE_SPELLINGS(name, numpy_name, ...) #name, numpy_name,
    static const char *const spellings[] = {DTYPES(DTYPE_SPELLINGS) "half", "single", "double"};
    int index = find_name(name, spellings, sizeof spellings / sizeof *spellings, "dtype");
    if (index < 0)
        return NULL;
    static const enum dtype_id by_c_name[] = {DTYPE_f16, DTYPE_f32, DTYPE_f64};
    return &dtypes[index < 2 * DTYPE_COUNT ? index / 2 : (int)by_c_name[index - 2 * DTYPE_COUNT]];
}
