"""`golden dump`, read as a port in another language would read it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest


def dump(kbench, *selectors):
    kbench("golden", "dump", "d", *selectors)
    return json.loads(Path("d/index.json").read_text())["cases"]


def load(operand):
    with Path("d", operand["file"]).open("rb") as file:
        array = np.load(file)
        assert file.read() == b"", "more than one array"
    assert array.size == operand["length"]
    return array


@pytest.mark.parametrize("op", ["subtract", "repeat", "max", "expr_a74518e76a30"])
def test_the_index_leads_to_arrays_with_the_golden_hashes(kbench, root, op):
    lines = (root / "golden" / f"{op}.txt").read_text().splitlines()
    stored = {line.split()[1]: line.split()[0] for line in lines if "/f64/" in line}
    cases = dump(kbench, "--op", op, "--dtype", "f64")
    assert {case["name"]: case["hash"] for case in cases} == stored
    for case in cases:
        arrays = [[load(it) for it in call["operands"]] for call in case["calls"]]
        outputs = b"".join(call[-1].tobytes() for call in arrays)
        assert (
            subprocess.check_output(["xxhsum", "-H2"], input=outputs)[:32].decode() == case["hash"]
        )


def test_a_sweep_has_a_call_for_each_length(kbench):
    (case,) = dump(kbench, "--case", "negative/i16/n:0..70/*")
    assert [call["sizes"] for call in case["calls"]] == [{"n": n} for n in range(71)]
    x, out = map(load, case["calls"][70]["operands"])
    assert (x.size, out.tobytes()) == (70, (-x).tobytes())


@pytest.mark.parametrize(
    ("parameters", "layouts"),
    [
        ("stride:3/out:-2/data:special", [(12, 0, None), (12, 0, None), (-8, 0, None)]),
        ("stride:19B/offset:1/data:nans", [(19, 1, None), (19, 1, None), (4, 1, None)]),
        ("inplace:b/data:special", [(4, 0, None), (4, 0, None), (4, 0, "b")]),
        ("stride:0:1/data:special", [(0, 0, None), (4, 0, None), (4, 0, None)]),
    ],
)
def test_the_index_has_the_layout(kbench, parameters, layouts):
    (case,) = dump(kbench, "--case", f"add/f32/n:1031/{parameters}")
    operands = case["calls"][0]["operands"]
    assert [it["role"] for it in operands] == ["input", "input", "output"]
    assert [(it["step"], it["offset"], it.get("in_place")) for it in operands] == layouts


def test_parameters_choose_among_the_golden_cases(kbench):
    selectors = ("--op", "sqrt", "--dtype", "f32", "--size", "1k", "--stride", "2,-1")
    names = ["sqrt/f32/n:1000/stride:2", "sqrt/f32/n:1000/stride:-1"]
    assert [case["name"] for case in dump(kbench, *selectors)] == names
    assert kbench("list", "--cases", *selectors).stdout.split() == names
    assert len(list(Path("d").rglob("*.npy"))) == 4


@pytest.mark.parametrize("selector", ["--size=1001", "--seed=1", "--case=sqrt/f32/n:7"])
def test_a_selection_of_no_golden_case_is_refused(kbench, selector):
    assert "no golden case" in kbench.refuses("golden", "dump", "d", selector)
    assert not Path("d").exists()


def test_update_takes_no_part_of_a_file(kbench):
    assert "--op" in kbench.refuses("golden", "update", "--dtype", "f32")
