"""Bit comparison that gives way only where NumPy disagrees with itself.

In these six classes NumPy's answer changes with an element's position, the array's length or the
CPU, so kbench's own rule decides, and NumPy can only confirm that the answer is of the right kind.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
CLASSES = {
    1: "add or multiply of two NaNs",
    2: "f32 or f64 fmax or fmin of +0 and -0",
    3: "f32 or f64 fmax or fmin of two NaNs",
    4: "f32 or f64 fmax or fmin of a signalling NaN and a number",
    5: "f32 or f64 max or min of a NaN, or of both zeros",
    6: "sum with two or more sources of NaN",
}


@dataclass
class Tally:
    cases: int = 0
    elements: int = 0
    lenient: Counter[int] = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)


def bits(array: Array) -> Array:
    """Complex numbers give two words each."""
    size = array.real.itemsize
    return np.ascontiguousarray(array).reshape(-1).view(f"u{size}")


def _is_signalling(x: Array) -> Array:
    quiet_bit = 1 << np.finfo(x.dtype).nmant - 1
    return np.asarray(np.isnan(x) & (x.view(f"u{x.itemsize}") & quiet_bit == 0))


def _sources_of_nan(x: Array) -> int:
    x = x.astype("f4") if x.dtype.kind == "V" else x
    nans = np.isnan(x)
    return int(nans.sum()) + int(np.isnan(np.where(nans, 0, x).sum()))


def unsettled(op: str, inputs: list[Array]) -> Iterator[tuple[int, Array, list[Any]]]:
    """Each class that applies: its number, the results in it, and the values allowed there."""
    a, b = inputs[0], inputs[-1]
    if a.dtype.kind not in "fV":  # bf16's is V
        return
    wide = a.itemsize > 2
    if op in ("add", "multiply"):
        yield 1, np.isnan(a) & np.isnan(b), [np.nan]
    if op in ("fmax", "fmin") and wide:
        yield 2, (a == 0) & (b == 0) & (np.signbit(a) != np.signbit(b)), [0]
        yield 3, np.isnan(a) & np.isnan(b), [np.nan]
        yield 4, _is_signalling(a) & ~np.isnan(b), [np.nan, b]
        yield 4, _is_signalling(b) & ~np.isnan(a), [np.nan, a]
    if op in ("max", "min") and wide:
        both_zeros = len(set(np.signbit(a[a == 0]))) == 2
        yield 5, np.asarray(np.isnan(a).any()), [np.nan]
        yield 5, np.asarray(both_zeros and getattr(np, op)(a) == 0), [0]
    if op == "sum":
        yield 6, np.asarray(_sources_of_nan(a) >= 2), [np.nan]


def _is_one_of(x: Array, values: list[Any]) -> Array:
    return np.asarray(np.any([(x == v) | np.isnan(x) & np.isnan(v) for v in values], axis=0))


def compare(
    name: str, op: str, inputs: list[Array], ours: Array, numpy: Array, tally: Tally
) -> None:
    tally.elements += ours.size
    if (ours.dtype, ours.shape) != (numpy.dtype, numpy.shape):
        tally.disagreements.append(
            f"{name}: {ours.dtype} {ours.shape}, but NumPy gives {numpy.dtype} {numpy.shape}"
        )
        return
    differs = bits(ours) != bits(numpy)
    for number, where, allowed in unsettled(op, inputs):
        excused = differs & where & _is_one_of(ours, allowed) & _is_one_of(numpy, allowed)
        tally.lenient[number] += int(excused.sum())
        differs &= ~excused
    if differs.any():
        first = differs.argmax()
        tally.disagreements.append(
            f"{name}: {differs.sum()} of {differs.size} differ; number {first} is "
            f"{bits(ours)[first]:x}, but NumPy gives {bits(numpy)[first]:x}"
        )
