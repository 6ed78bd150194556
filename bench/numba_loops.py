"""The loops that Numba compiles, as Python source, for the cases of the standard matrix."""

from bench.cases import Case
from bench.operands import Operands

FINITE = "T(0) if x != x else min(max(x, -LARGEST), LARGEST)"
VALUES = {
    "square": "x * x",
    "reciprocal": "T(1) / x",
    "nan_to_num": FINITE,
    "maximum": "x if x > y or x != x else y",
    "fmax": "x if x > y or y != y else y",
    "clip": "T(-1) if x < -1 else T(1) if x > 1 else x",
    "sum": "x",
    "normalize": f"min(max(({FINITE}) * T(0.3) + T(0.4), T(0)), T(1))",
    "norm": "np.sqrt(x * x + y * y)",
    "dot": "x * y",
}


def _arithmetic(case: Case) -> str:
    value = VALUES.get(case.op, f"np.{case.op}(x)")
    loads = "; ".join(f"{name} = {name}s[i]" for name in case.inputs)
    return f"""
    total = T(0)
    for i in range(len(xs)):
        {loads}
        {"total +=" if case.reduces else "outs[i] ="} {value}
    {"outs[()] = total" if case.reduces else ""}
"""


def _repeat(case: Case, parts: int) -> str:
    shared = isinstance(case.count, int)
    # Unsigned indices spare Numba its test for negative ones.
    return f"""
    {"" if shared else f"assert countss.sum() * {parts} == len(outs)"}
    at = 0
    for i in range(len(xs) // {parts}):
        for _ in range({case.count if shared else "countss[i]"}):
            for part in range({parts}):
                outs[np.uint64(at + part)] = xs[np.uint64(i * {parts} + part)]
            at += {parts}
"""


def source(case: Case, operands: Operands, arrays: list[str]) -> str:
    """A module that defines `loop`, whose parameters are the named arrays."""
    dtype = operands.out.dtype
    body = _repeat(case, operands.out.shape[2]) if case.op == "repeat" else _arithmetic(case)
    return f"""import numba
import numpy as np
T = np.{dtype.name}
{"LARGEST = np.finfo(T).max" if dtype.kind == "f" else ""}
@numba.njit(cache=True, error_model="numpy")
def loop({", ".join(f"{name}s" for name in arrays)}):{body}"""
