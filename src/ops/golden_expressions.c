#include "ops/golden_expressions.h"

#include "core/error.h"
#include "core/memory.h"
#include "ops/built_in.h"

/* Each is also valid Python, and means the same there. Rows are only ever added. */
static const char *const texts[] = {
    "a*x + y",
    "sqrt(x*x + y*y)",
    "clip(nan_to_num(x), 0, 1)",
    "sum(x*y)",
    "max(abs(x - y))",
    /* Precedence, order and grouping. */
    "x - y - z / x / 3 * -y",
    "-x**2 + 3 * (y - x) - (z - 7)",
    "x**0.5 + y**-1",
    /* Numbers fold as in Python, and round once where they meet an array. */
    "2*3*x*0.1*3 + (1 / 3 - 2**-11) * y + 1_000e-3 * pi",
    /* Keywords, and absent bounds. */
    "clip(x, None, 0x10) - clip(y, min=2) + np.clip(x, y, z)",
    "nan_to_num(x / y, neginf=-2, nan=0.5)",
    "min(floor(x) + fmax(rint(y), trunc(z)) * sign(ceil(x)) - minimum(y, deg2rad(z)))",
};

const struct family *register_golden_expression(size_t number) {
    if (number >= COUNT_OF(texts))
        return NULL;
    const struct family *family = register_expression(texts[number]);
    require(family);
    return family;
}
