"""Common ways to write a kernel pass under an honest contract, which excuses no real bug."""

import os
import shutil

import pytest
from plugins import ROOT, build, with_status

INSTRUMENTED = bool(os.environ.get("KBENCH_INSTRUMENTED"))
EXPRESSIONS = {"DOT": "sum(x*y)", "AXPY": "a*x + y"}


@pytest.fixture(scope="module")
def libraries(kbench, tmp_path_factory):
    """The right one and the faulty one."""
    folder = tmp_path_factory.mktemp("honest")
    names = [
        f"-D{macro}={kbench('list', '--cases', '--expr', text).stdout.split('/')[0]}"
        for macro, text in EXPRESSIONS.items()
    ]
    source = ROOT / "tests/faults/honest.c"
    return [build(folder / f"lib{i}.so", source, f"-DFAULTY={i}", *names) for i in range(2)]


@pytest.mark.parametrize(
    ("selection", "check", "evidence"),
    [
        (("--op", "negative"), "sizes", "n = 65536;"),
        (("--op", "maximum"), "lengths", "n = 7;"),
        (("--op", "abs"), "strides", "x has a step of 24 bytes"),
        (("--op", "square"), "values", "x        = 0xffff"),
        (("--expr", EXPRESSIONS["DOT"], "--dtype", "f32"), "lengths", "n = 16;"),
        (("--expr", EXPRESSIONS["DOT"], "--dtype", "f16"), "lengths", "n = 16;"),
        (("--expr", EXPRESSIONS["AXPY"]), "strides", "a is a scalar"),
    ],
    ids=["unsigned n", "a > b", "gather", "table", "fused dot", "f16 dot", "fused axpy"],
)
def test_the_kernel_passes_and_its_bug_does_not(kbench, libraries, selection, check, evidence):
    right, faulty = (("--plugin", library, *selection) for library in libraries)
    depth = ["--quick"] if INSTRUMENTED or "--expr" in selection else []  # manifests' go deep
    assert "1 of 1 kernel right" in kbench("verify", *right, *depth).stdout
    report = kbench.report("verify", *faulty, "--case", f"*/check:{check}", code=1)
    details = "\n".join(result["detail"] for result in with_status(report, "failed"))
    assert evidence in details
    assert "--relax" not in details


def test_a_kernel_that_mishandles_nans_is_timed_and_gated(kbench, libraries):
    right, faulty = libraries
    options = ("--op", "maximum", "--size", 2007)
    report = kbench.report("run", "--plugin", f"mine={right}", *options, "--time", 0.001)
    assert all("ns" in result for result in report["results"] if result["impl"] == "mine")
    gate = ("gate", "--base", right, *options, "--quick", "--threshold", "500%", "--budget", 120)
    assert "unchanged" in kbench(*gate, "--head", shutil.copy(right, "new.so")).stdout
    assert "Wrong at index" in kbench(*gate, "--head", faulty, code=1).stdout
