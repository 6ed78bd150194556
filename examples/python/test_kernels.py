"""Run with pytest. Each test plants a bug in a copy of a kernel, finds it, and times the original.

KBENCH names the program, and KBENCH_OPTIONS may hold options for `verify`, such as --quick.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest
from kbench_python import HERE, build_plugin

OPTIONS = os.environ.get("KBENCH_OPTIONS", "").split()
BUGS = {
    "numba": ("largest = x[0]", "largest = 0", "0x00000000"),
    "numpy": ("np.negative(x,", "np.subtract(0, x,", "signed zero"),
}


def kbench(command: str, plugin: Path, *options: str, expected: int = 0) -> Any:
    """Gives the results of the JSON report. pytest shows the text if the test fails."""
    report = plugin.with_suffix(".json")
    program = os.environ.get("KBENCH", "kbench")
    done = subprocess.run([program, command, f"--plugin={plugin}", f"--json={report}", *options])
    assert done.returncode == expected
    return json.loads(report.read_text())["results"]


@pytest.mark.parametrize("library", BUGS)
def test_a_planted_bug_is_found(library: str, tmp_path: Path) -> None:
    pytest.importorskip(library)
    right, wrong, diagnosis = BUGS[library]
    planted = tmp_path / "planted.py"
    planted.write_text((HERE / f"{library}_kernels.py").read_text().replace(right, wrong))
    results = kbench("verify", build_plugin(planted, tmp_path), *OPTIONS, expected=1)
    assert any(diagnosis in r["detail"] for r in results if r["status"] == "failed")


@pytest.mark.parametrize("library", BUGS)
def test_the_kernel_is_right_and_is_timed(library: str, tmp_path: Path) -> None:
    pytest.importorskip(library)
    plugin = build_plugin(HERE / f"{library}_kernels.py", tmp_path)
    kbench("verify", plugin, *OPTIONS)
    results = kbench("run", plugin, "--size=100k", "--stride=1")
    assert any(r["impl"] == f"{library}_kernels" and "ns" in r for r in results)
