"""The examples in other languages, each of which finds a planted bug and times the fix."""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from plugins import COPY, build_text

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("KBENCH_INSTRUMENTED")), reason="the default preset runs the examples"
)
needs_rust = pytest.mark.skipif(not shutil.which("rustc"), reason="there is no rustc")


def run(kbench, *command):
    env = os.environ | {"KBENCH": str(kbench.path), "KBENCH_OPTIONS": "--quick"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_rust
def test_rust(kbench, root):
    said = run(kbench, root / "examples/rust/run.sh", "--quick")
    assert "NaN: maximum gives a wrong value" in said
    assert "PASSED on 1 case" in said


@needs_rust
def test_a_rust_str_is_no_contract(kbench):
    Path("lib.rs").write_text('#[no_mangle] pub static kbench_contract: &str = "*: contiguous";')
    subprocess.run(["rustc", "--crate-type=cdylib", "lib.rs", "-olib.so"], check=True)
    assert "[u8; N]" in kbench.refuses("verify", "--plugin", "lib.so")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the clones are for x86")
def test_clangs_target_clones(kbench):
    clones = '__attribute__((target_clones("avx2", "default"))) KERNEL(kbench_abs_u8) { COPY }'
    Path("clones.c").write_text(COPY.replace('"kbench.h"', "<stddef.h>") + clones)
    subprocess.run(["clang", "-shared", "-fPIC", "clones.c", "-olib.so"], check=True)
    assert "abs/u8" in kbench("verify", "--plugin", "lib.so", "--size", 99).stdout


@pytest.mark.skipif(
    not (os.environ.get("DOTNET_ROOT") or shutil.which("dotnet")),
    reason="there is no .NET SDK; docs/languages.md says how to get one",
)
def test_csharp(kbench, root):
    shutil.copytree(root / "examples/csharp", "example")
    said = run(kbench, "example/run.sh", "--quick")
    assert "in place: gives a wrong value" in said
    assert "PASSED on 1 case" in said


@pytest.mark.parametrize("library", ["numpy", "numba"])
def test_python(kbench, root, library):
    if not importlib.util.find_spec(library):
        pytest.skip(f"there is no {library}")
    shutil.copytree(root / "examples/python", "example")
    tests = ("example", "-k", library, "--basetemp", "scratch")
    assert "2 passed" in run(kbench, sys.executable, "-m", "pytest", *tests)


@pytest.fixture
def python_plugin(root, monkeypatch):
    """Builds <folder>/kernels.py, whose negative/i8 has the given body."""
    monkeypatch.syspath_prepend(root / "examples/python")
    from kbench_python import build_plugin

    def build(folder, body):
        Path(folder).mkdir()
        Path(folder, "kernels.py").write_text(
            "from kbench_python import array_kernel\n@array_kernel('i1', 'i1')\n"
            f"def kbench_negative_i8(x, out): {body}\n"
        )
        return build_plugin(Path(folder, "kernels.py"), Path(folder))

    return build


def test_numpys_own_loops(kbench, root):
    script = ("env", f"PYTHON={sys.executable}", root / "examples/numpy/verify.sh")
    said = run(kbench, *script, "--quick", "--op", "subtract", "--dtype", "i16")
    assert "PASSED: 1 of 1 kernel right" in said


def test_a_python_exception_is_a_failure(kbench, python_plugin):
    plugin = python_plugin("raises", "out[:] = -x; x[9]")
    assert "IndexError" in kbench("verify", "--plugin", plugin, "--size", 9, code=1).stdout


def test_python_files_of_one_name_are_kept_apart(kbench, python_plugin):
    plugins = [f"--plugin={n}={python_plugin(n, f'out[:] = -x; print({n!r})')}" for n in "ab"]
    options = ("--impl", "a,b", "--size", 9, "--stride", 1, "--time", 0.001)
    printed = kbench("run", *plugins, *options).stderr.split()
    assert {"a", "b"} <= set(printed[len(printed) // 2 :])


def test_a_slow_start_does_not_spend_the_gates_budget(kbench):
    """A verdict takes nine processes, and each sleeps for 0.3 s but works for milliseconds."""
    source = "__attribute__((constructor)) void start(void) { usleep(150000); }"
    old, new = (build_text(name, source + "KERNEL(kbench_abs_u8) { COPY }") for name in "ab")
    options = ("--quick", "--size", 2000, "--threshold", "500%", "--budget", 2)
    assert "1 unchanged" in kbench("gate", "--base", old, "--head", new, *options).stdout
