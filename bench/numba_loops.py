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
    "to_f32": "x",
    "to_f64": "x",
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


def _repeat_without_branches(parts: int) -> str:
    """Always writes eight copies, and lets the next run overwrite the excess."""
    return f"""
    assert countss.sum() * {parts} == len(outs)
    at = 0
    for i in range(len(xs) // {parts}):
        count = countss[i]
        for part in range({parts}):
            x = xs[np.uint64(i * {parts} + part)]
            if count <= 8 and at + {8 * parts} <= len(outs):
                for copy in range(8):
                    outs[np.uint64(at + copy * {parts} + part)] = x
            else:
                for copy in range(count):
                    outs[np.uint64(at + copy * {parts} + part)] = x
        at += count * {parts}
"""


def sources(case: Case, operands: Operands, arrays: list[str]) -> dict[str, str]:
    """Modules that define `loop`, whose parameters are the named arrays, by a name for each."""
    dtype = operands.out.dtype
    if case.op != "repeat":
        bodies = {"loop": _arithmetic(case)}
    else:
        bodies = {"loop": _repeat(case, operands.out.shape[2])}
        if not isinstance(case.count, int):
            bodies["branch_free_loop"] = _repeat_without_branches(operands.out.shape[2])
    head = f"""import numba
import numpy as np
T = np.{dtype.name}
{"LARGEST = np.finfo(T).max" if dtype.kind == "f" else ""}
@numba.njit(cache=True, error_model="numpy")
def loop({", ".join(f"{name}s" for name in arrays)}):"""
    return {name: head + body for name, body in bodies.items()}
