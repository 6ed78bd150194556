"""Ops that kbench has never heard of, from tests/manifests: each right kernel passes, and each
faulty one fails for its own reason."""

import os
import shlex
import subprocess

import pytest
from conftest import ROOT
from plugins import build, with_status

FOLDER = ROOT / "tests/manifests"
DEPTH = ["--quick"] if os.environ.get("KBENCH_SANITIZED") else []

# A check that must find the fault, and what its diagnosis must say.
FAULTS = {
    "remainder": ("values", "n = 8;"),
    "any": ("values", "n = 64;"),
    "saturate": ("lengths", "n = 16;"),
    "distance": ("lengths", "n = 2;"),
    "pool": ("lengths", "n = 10; rows = 1;"),
    "argmax": ("values", "gives a wrong value"),
    "softmax": ("lengths", "n = 1;"),
    "cdot": ("lengths", "n = 9;"),
    "quantise": ("values", "of q"),
    "gather": ("rows", "n = 1; m = "),
    "axpy": ("strides", "n = 32; y has a step of 8 bytes"),
    "scan": ("sizes", "n = 16385;"),
    "normalise": ("values", "gives a wrong value"),
    "fir": ("rows", "n = 1; taps = 9;"),
    "signs": ("lengths", "n = 1;"),
    "negative": ("sizes", "n = 65536;"),
    "maximum": ("lengths", "n = 7;"),
    "dot": ("large", "n = 1048577;"),
    "half_dot": ("lengths", "n = 16;"),
    "abs": ("strides", "x has a step of 24 bytes"),
}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    library = build(
        tmp_path_factory.mktemp("ops") / "libk.so", FOLDER / "kernels.c", "-march=native"
    )
    return ["--manifest", FOLDER / "kernels.kbench", "--plugin", library]


def test_every_right_kernel_passes(kbench, options):
    report = kbench.report("verify", *options, "--impl", "right", *DEPTH)
    checked = {result["op"] for result in with_status(report, "ok") if result["impl"] == "right"}
    assert checked == set(FAULTS)


@pytest.mark.parametrize("op", FAULTS)
def test_the_fault_is_found_and_replays(kbench, options, op):
    check, symptom = FAULTS[op]
    selectors = ["--impl", "faulty", "--case", f"{op}/*/check:{check}"]
    failure, *_ = with_status(kbench.report("verify", *options, *selectors, code=1), "failed")
    assert symptom in failure["detail"].replace(",", "")
    assert "--relax" not in failure["detail"], "a word would hide the bug"
    replay = subprocess.run(shlex.split(failure["replay"]), capture_output=True, text=True)
    assert replay.returncode == 1, replay.stdout + replay.stderr


def test_every_op_is_timed_on_data_within_its_contract(kbench, options):
    report = kbench.report("run", *options, "--impl", "right", "--size", "1k", "--time", 0.001)
    timed = [result for result in report["results"] if result["impl"] == "right" and "ns" in result]
    assert {result["op"] for result in timed} == set(FAULTS)
    may_stop_early = {"any", "argmax", "cdot"}  # as far as a reference function shows
    assert all(result["of_ceiling"] > 0 for result in timed if result["op"] not in may_stop_early)
