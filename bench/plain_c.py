"""The loop that anyone would write in C, with its stride or count as a constant."""

from bench.cases import Case
from bench.operands import Operands

FLAGS = ("-O3", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off")
HEADER = """#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <tgmath.h>
"""
TYPES = {"f16": "_Float16", "f32": "float", "f64": "double", "i32": "int32_t", "u8": "uint8_t"}
LARGEST = {"f16": "__FLT16_MAX__", "f32": "__FLT_MAX__", "f64": "__DBL_MAX__"}
FINITE = "x != x ? 0 : x > LARGEST ? LARGEST : x < -LARGEST ? -LARGEST : x"
# Each leaves its result in r. T is the dtype, and W is the type that its arithmetic is done in.
STATEMENTS = {
    **{op: f"r = {op}((W)x)" for op in ("sqrt", "floor", "ceil", "rint", "trunc")},
    "negative": "r = -x",
    "abs": "r = fabs((W)x)",
    "square": "r = x * x",
    "reciprocal": "r = 1 / x",
    "deg2rad": "r = x * ((W)M_PI / 180)",
    "rad2deg": "r = x * (180 / (W)M_PI)",
    "nan_to_num": f"r = {FINITE}",
    "add": "r = x + y",
    "maximum": "r = x > y || x != x ? x : y",
    "fmax": "r = x > y || y != y ? x : y",
    "clip": "r = x < -1 ? -1 : x; r = r > 1 ? 1 : r",
    **{f"to_{dtype}": "r = x" for dtype in LARGEST},
    "sum": "r += x",
    "max": "r = i == 0 || x > r || x != x ? x : r",
    "normalize": f"r = {FINITE}; r *= (T)0.3; r += (T)0.4; r = r < 0 ? 0 : r; r = r > 1 ? 1 : r",
    "norm": "r = sqrt(x * x + y * y)",
    "dot": "r += x * y",
}


def _arithmetic(case: Case) -> str:
    loads = ", ".join(
        f"{name} = {name}s[i * {stride}]"
        for name, stride in zip(case.inputs, case.strides, strict=True)
    )
    return f"""
typedef {TYPES[case.dtype]} T;
typedef {TYPES[case.out_dtype]} R;
typedef {TYPES["f32" if case.dtype == "f16" else case.dtype]} W;
#define LARGEST {LARGEST.get(case.dtype, "")}
void kernel(char **args, const ptrdiff_t *dims) {{
    const T *xs = (T *)args[0], *ys = (T *)args[1];
    R *restrict out = (R *)args[OUT];
    {"W" if case.reduces else "R"} r = 0;
    for (ptrdiff_t i = 0, n = dims[0]; i < n; i++) {{
        T {loads};
        {STATEMENTS[case.op]};
        {"" if case.reduces else "out[i] = r;"}
    }}
    {"*out = r;" if case.reduces else ""}
}}"""


def _repeat(case: Case, operands: Operands) -> str:
    shared = isinstance(case.count, int)
    part = {1: "uint8_t", 4: "uint32_t"}.get(operands.out.itemsize, "uint64_t")
    summing = "for (ptrdiff_t i = 0; i < n; i++) sum += counts[i]; if (sum != dims[3]) return;"
    return f"""
typedef {part} T;
enum {{ PARTS = {operands.dims[2]} / sizeof(T) }};
void kernel(char **args, const ptrdiff_t *dims) {{
    const T *restrict x = (T *)args[0];
    const int64_t *restrict counts = (int64_t *)args[1];
    T *restrict out = (T *)args[OUT];
    ptrdiff_t n = dims[1], sum = 0;
    {"" if shared else summing}
    for (ptrdiff_t i = 0; i < n; i++)
        for (int64_t j = 0; j < {case.count if shared else "counts[i]"}; j++)
            for (int part = 0; part < PARTS; part++)
                *out++ = x[i * PARTS + part];
}}"""


def source(case: Case, operands: Operands) -> str:
    """A C file that defines `kernel`, for a case of the standard matrix."""
    body = _repeat(case, operands) if case.op == "repeat" else _arithmetic(case)
    return f"{HEADER}#define OUT {len(operands.inputs)}{body}\n"
