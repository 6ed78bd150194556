"""The contract word `cpu=`."""

import json
import platform
from pathlib import Path

import pytest
from plugins import build_text

OWN, FOREIGN = ("sse2", "sve2") if platform.machine() == "x86_64" else ("neon", "avx2")

ONE_OF_EACH = f"""
const char kbench_contract[] = "abs: cpu={OWN}; negative: cpu={FOREIGN}";
KERNEL(kbench_abs_u8) {{ COPY }}
KERNEL(kbench_negative_u8) {{ abort(); }}"""


@pytest.mark.parametrize("command", ["verify", "run", "gate"])
def test_a_kernel_for_another_cpu_is_skipped(kbench, command):
    mine, old = build_text("mine", ONE_OF_EACH), build_text("old", ONE_OF_EACH)
    options = {
        "verify": ("--plugin", mine, "--quick"),
        "run": ("--plugin", mine, "--size", 100, "--time", 0.001),
        "gate": ("--base", old, "--head", mine, "--quick", "--size", 2000, "--threshold", "500%"),
    }[command]
    budget = ("--budget", 120) if command == "gate" else ()
    done = kbench(command, *options, *budget, "--json", "r.json")
    assert f"this CPU lacks {FOREIGN}" in done.stdout
    report = json.loads(Path("r.json").read_text())
    own = [r for r in report["results"] if r["impl"] in ("mine", "head")]
    assert {(r["op"], r["status"]) for r in own} == {("abs", "ok"), ("negative", "skipped")}


def test_nothing_but_skips_is_no_pass(kbench):
    options = ("--plugin", build_text("mine", ONE_OF_EACH), "--op", "negative")
    assert "another CPU" in kbench.refuses("verify", *options)
    assert "another CPU" in kbench.refuses("run", *options)


def test_an_unknown_feature_is_an_error(kbench):
    error = kbench.refuses("verify", "--relax", "cpu=avx2+avx512wb")
    assert "unknown CPU feature 'avx512wb'; did you mean 'avx512bw'" in error
