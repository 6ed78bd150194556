"""The buffers of a case, which every contestant shares."""

import math
from dataclasses import dataclass, field
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from bench.cases import Case

Array = NDArray[Any]
CACHE_LINE = 64
# Values recur after this many: too long for a branch predictor, and quick to generate.
PERIOD = 1_000_003


@dataclass
class Operands:
    inputs: dict[str, Array]  # in the kernel's order; scalars are 0-d
    out: Array
    dims: tuple[int, ...]
    dense: dict[str, Array] = field(default_factory=dict)  # the buffers that strided inputs view


def numpy_dtype(name: str) -> np.dtype[Any]:
    code: Any = ml_dtypes.bfloat16 if name == "bf16" else f"{name[0]}{int(name[1:]) // 8}"
    dtype: np.dtype[Any] = np.dtype(code)
    return dtype


def _allocate(items: int, dtype: np.dtype[Any], offset: int) -> Array:
    size = items * dtype.itemsize
    raw = np.empty(size + 2 * CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE + offset
    return raw[start : start + size].view(dtype)


def _tile(buffer: Array, values: Array) -> Array:
    for start in range(0, len(buffer), PERIOD):
        part = buffer[start : start + PERIOD]
        part[:] = values[: len(part)]
    return buffer


def _values(case: Case, dtype: np.dtype[Any], count: int, rng: np.random.Generator) -> Array:
    if dtype.kind in "iu":
        return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)
    values = rng.uniform(0.25, 4, count)
    if case.data == "negatives":
        values = -values
    elif case.op != "sqrt":
        values *= rng.choice((-1, 1), count)
    share, replacements = {
        "specials": (0.01, (np.nan, np.nan, np.inf, -np.inf)),
        "nans": (0.5, (np.nan,)),
        "zeros": (0.5, (0.0,)),
    }.get(case.data, (0, (0.0,)))
    chosen = rng.random(count) < share
    values[chosen] = rng.choice(replacements, chosen.sum())
    return values.astype(dtype)


def _scalar_parameters(op: str, dtype: np.dtype[Any]) -> dict[str, Array]:
    values: dict[str, float] = {}
    if op == "clip":
        values = {"lo": -1, "hi": 1} if dtype.kind == "f" else {"lo": 10, "hi": 100}
    if op == "nan_to_num":
        largest = float(np.finfo(dtype).max)
        values = {"nan": 0, "posinf": largest, "neginf": -largest}
    return {name: np.array(value, dtype) for name, value in values.items()}


def _arithmetic(case: Case, rng: np.random.Generator) -> Operands:
    dtype = numpy_dtype(case.dtype)
    inputs, dense = {}, {}
    for name, stride in zip(case.inputs, case.strides, strict=True):
        items = max(1, case.n * abs(stride))
        values = _values(case, dtype, min(items, PERIOD), rng)
        dense[name] = _tile(_allocate(items, dtype, case.offset), values)
        inputs[name] = dense[name][::stride] if stride else dense[name].reshape(())
    if case.reduces:
        widens = case.op == "sum" and dtype.kind in "iu"
        out = np.zeros((), f"{dtype.kind}8" if widens else dtype)
    elif case.in_place:
        out = inputs["x"]
    else:
        items = case.n * abs(case.out_stride)
        out = _allocate(items, numpy_dtype(case.out_dtype), case.offset)[:: case.out_stride]
    return Operands(inputs | _scalar_parameters(case.op, dtype), out, (case.n,), dense)


def _draw_counts(kind: str, length: int, rng: np.random.Generator) -> Array:
    if kind == "sparse":
        return (rng.random(length) < 0.05) * rng.integers(1, 4, length)
    if kind == "skewed":
        return np.minimum(rng.zipf(2, length), 1000)
    return rng.integers(0, int(kind.removeprefix("0..")) + 1, length)


def _repeat(case: Case, rng: np.random.Generator) -> Operands:
    """The source is outer x n x parts, of the widest dtype that divides the chunk."""
    chunk = int(case.dtype.removesuffix("B"))
    part_bytes = math.gcd(chunk, 16)
    dtype = np.dtype("c16" if part_bytes == 16 else f"i{part_bytes}")
    parts = chunk // part_bytes
    count = case.count
    mean = count if isinstance(count, int) else _draw_counts(count, 100_000, rng).mean()
    sources = max(1, round(case.n / max(mean, 1)))
    n = case.row or sources
    outer = max(1, sources // n)
    counts = np.asarray(count if isinstance(count, int) else _draw_counts(count, n, rng), np.int64)
    total = int(np.broadcast_to(counts, n).sum())
    x = _allocate(outer * n * parts, dtype, case.offset)
    _tile(x, rng.integers(0, 127, min(len(x), PERIOD)))
    out = _allocate(outer * total * parts, dtype, case.offset).reshape(outer, total, parts)
    inputs = {"x": x.reshape(outer, n, parts), "counts": counts}
    return Operands(inputs, out, (outer, n, chunk, total))


def make_operands(case: Case) -> Operands:
    rng = np.random.default_rng(0)
    return _repeat(case, rng) if case.op == "repeat" else _arithmetic(case, rng)
