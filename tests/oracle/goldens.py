"""Recomputes every golden case from the inputs that kbench dumps."""

import ctypes
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tests.oracle.expressions import compare_expression
from tests.oracle.leniency import Array, Tally, compare


class _Hash(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


def _xxh128(data: bytes) -> str:
    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    function.restype = _Hash
    value = function(data, ctypes.c_size_t(len(data)))
    return f"{value.high:016x}{value.low:016x}"


def _arrays(path: Path) -> Iterator[Array]:
    """A sweep's file holds an array for each length."""
    with path.open("rb") as file:
        while file.peek(1):
            yield np.load(file)


def _recompute(op: str, operands: dict[str, Array]) -> Array:
    if op == "repeat":
        return np.repeat(operands["src"], operands["counts"], axis=1)
    if op == "clip":
        return np.asarray(np.clip(operands["x"], operands["lo"], operands["hi"]))
    if op == "nan_to_num":
        fills: list[Any] = [operands[name] for name in ("nan", "posinf", "neginf")]
        return np.asarray(np.nan_to_num(operands["x"], True, *fills))
    # Any other op has NumPy's name, and the operands x, or a and b.
    return np.asarray(getattr(np, op)(*operands.values()))


def _check_case(name: str, folder: Path, golden_hash: str, expression: str, tally: Tally) -> None:
    op = name.partition("/")[0]
    files = {path.stem: _arrays(path) for path in sorted(folder.glob("*.npy"))}
    checked = []
    for arrays in zip(*files.values(), strict=True):
        operands = dict(zip(files, arrays, strict=True))
        ours = operands.pop("out")
        if expression:
            compare_expression(name, expression, operands, ours, tally)
        else:
            compare(name, op, list(operands.values()), ours, _recompute(op, operands), tally)
        checked.append(ours.tobytes())
    if _xxh128(b"".join(checked)) != golden_hash:
        tally.disagreements.append(f"{name}: the golden hash is not that of the checked output")
    tally.cases += 1


def check_golden_file(kbench: Path, path: Path, tally: Tally) -> None:
    lines = path.read_text().splitlines()[1:]
    expression = lines.pop(0).removeprefix("# ") if lines[0].startswith("#") else ""
    hashes = {name: golden_hash for golden_hash, name in map(str.split, lines)}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [kbench, "golden", "dump", folder, "--op", path.stem],
            stdout=subprocess.DEVNULL,
            check=True,
        )
        dumped = {str(file.parent.relative_to(folder)) for file in Path(folder).rglob("out.npy")}
        for name in sorted(dumped ^ hashes.keys()):
            tally.disagreements.append(f"{name}: in only one of {path.name} and kbench's own list")
        for name in sorted(dumped & hashes.keys()):
            _check_case(name, Path(folder, name), hashes[name], expression, tally)
