"""Recomputes every golden case from the inputs that kbench dumps."""

import ctypes
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from tests.oracle.expressions import compare_expression
from tests.oracle.formats import FLOATS, convert, load, with_f16_rules
from tests.oracle.leniency import Array, Tally, compare


class _Hash(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


def _xxh128(data: bytes) -> str:
    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    function.restype = _Hash
    value = function(data, ctypes.c_size_t(len(data)))
    return f"{value.high:016x}{value.low:016x}"


def _recompute(op: str, operands: dict[str, Array]) -> Array:
    if op == "repeat":
        return np.repeat(operands["src"], operands["counts"], axis=1)
    if op.startswith("to_"):
        return convert(operands["x"], FLOATS[op.removeprefix("to_")])
    operands = with_f16_rules(operands)
    if op == "clip":
        return np.asarray(np.clip(operands["x"], operands["lo"], operands["hi"]))
    if op == "nan_to_num":
        fills: list[Any] = [operands[name] for name in ("nan", "posinf", "neginf")]
        return np.asarray(np.nan_to_num(operands["x"], True, *fills))
    # Any other op has NumPy's name, and the operands x, or a and b.
    return np.asarray(getattr(np, op)(*operands.values()))


def _check_case(case: Any, folder: Path, golden_hash: str, expression: str, tally: Tally) -> None:
    name, op = case["name"], case["op"]
    checked = []
    for call in case["calls"]:
        operands = {it["name"]: load(folder / it["file"]) for it in call["operands"]}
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
        dumped = {c["name"]: c for c in json.loads(Path(folder, "index.json").read_text())["cases"]}
        for name in sorted(dumped.keys() ^ hashes.keys()):
            tally.disagreements.append(f"{name}: in only one of {path.name} and kbench's own list")
        for name in sorted(dumped.keys() & hashes.keys()):
            _check_case(dumped[name], Path(folder), hashes[name], expression, tally)
