"""bf16 and the conversions, from ml_dtypes and NumPy.

kbench gives bf16 the rules that NumPy gives f16. ml_dtypes decides every number that an op on bf16
gives. Where it departs from those rules, which docs/semantics.md lists, NumPy's f32 stands in.
"""

from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from tests.oracle.leniency import Array

BF16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = {"f16": np.dtype("f2"), "bf16": BF16, "f32": np.dtype("f4"), "f64": np.dtype("f8")}
LARGEST = 255 * 2.0**120


def load(file: Path) -> Array:
    """A .npy file holds bf16 as raw items."""
    array = np.asarray(np.load(file))
    return array.view(BF16) if array.dtype.kind == "V" else array


def _upper_half(x: Array) -> Array:
    return np.asarray(np.asarray(x, "f4").view("u4") >> 16, "u2").view(BF16)


def _odd_f32(x: Array) -> Array:
    """ml_dtypes rounds to f32 first. That does no harm to a number that was rounded to odd."""
    near = np.asarray(x, "f4")
    other = np.nextafter(near, np.where(x > near, np.inf, -np.inf).astype("f4"))
    return np.where((near == x) | (near.view("u4") & 1 == 1), near, other)


def convert(x: Array, to: np.dtype[Any]) -> Array:
    """Some casts leave a NaN signalling, so an exact product quiets it first."""
    wide = np.asarray(x.astype("f8") * 1)
    if to != BF16:
        return wide.astype(to)
    return np.where(np.isnan(wide), _upper_half(wide), _odd_f32(wide).astype(BF16))


def _compute(op: str, *operands: Any) -> Array:
    arrays = [np.asarray(x) for x in operands]
    arrays = [x if x.dtype == BF16 else convert(x, BF16) for x in arrays]
    first, wide = arrays[0], [x.astype("f4") for x in arrays]
    if op == "nan_to_num":
        fills: list[Any] = wide[1:]
        return _upper_half(np.nan_to_num(wide[0], True, *fills))
    if op == "sum":
        return convert(np.asarray(np.sum(wide[0])), BF16)
    result = np.asarray(getattr(np, op)(*arrays))
    if op in ("max", "min"):
        return np.asarray(first[np.argmax(np.isnan(first) | (first == result))])
    if op in ("maximum", "minimum", "fmax", "fmin"):
        return np.where(first == arrays[1], first, result)
    in_f32 = _upper_half(getattr(np, op)(*wide))
    return np.where(np.isnan(result) | ((first == 0) & (op == "sign")), in_f32, result)


def _clip(x: Array, *bounds: Any, **named: Any) -> Array:
    low, high = bounds or (named.get("min"), named.get("max"))
    raised = np.asarray(x) if low is None else _compute("maximum", x, low)
    return raised if high is None else _compute("minimum", raised, high)


def _nan_to_num(
    x: Array, _copy: bool = True, nan: Any = 0, posinf: Any = LARGEST, neginf: Any = -LARGEST
) -> Array:
    return _compute("nan_to_num", x, nan, posinf, neginf)


class _Bfloat(np.ndarray[Any, Any]):
    """An array on which NumPy's functions and Python's operators go by _compute."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_: Any) -> Array:
        return _compute(ufunc.__name__, *inputs).view(_Bfloat)

    def __pow__(self, exponent: Any, _modulus: None = None) -> Array:
        """NumPy takes these short cuts for its own floats, and pow() differs at -0 and -inf."""
        return _compute({2: "square", 0.5: "sqrt", -1: "reciprocal"}[exponent], self).view(_Bfloat)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Array:
        if function is np.clip:
            return _clip(*args, **kwargs).view(_Bfloat)
        if function is np.nan_to_num:
            return _nan_to_num(*args, **kwargs).view(_Bfloat)
        return _compute(function.__name__, *args, **kwargs).view(_Bfloat)


def with_f16_rules(operands: dict[str, Array]) -> dict[str, Array]:
    return {name: x.view(_Bfloat) if x.dtype == BF16 else x for name, x in operands.items()}
