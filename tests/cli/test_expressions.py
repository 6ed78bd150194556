"""--expr under run and verify, the compiler and the cache."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

SMALL = ["--size", "100", "--no-time"]


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)
    return str(Path(name).resolve())


def with_env(**changes):
    return {name: value for name, value in (os.environ | changes).items() if value is not None}


@pytest.fixture
def counted(tmp_path):
    """An environment with an empty cache, and a compiler that adds a line to `calls`."""
    compiler = script("counting-cc", f'echo >> {tmp_path}/calls; exec cc "$@"')
    return with_env(XDG_CACHE_HOME=str(tmp_path / "cache"), CC=compiler)


def compiles(kbench, env, text="x + 1"):
    Path("calls").write_text("")
    kbench("run", "--expr", text, *SMALL, env=env)
    return len(Path("calls").read_text())


def test_named_inputs_give_numpys_array(kbench):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, 7, 301)).astype("f4")
    x[0, :3] = np.nan, np.inf, -np.inf
    np.save("x.npy", x)
    np.save("y.npy", y)
    text = "np.clip(np.nan_to_num(x, posinf=9) * a + y / 3, -1, None)"
    inputs = ["--input", "y=y.npy", "--input", "a=0.1", "--input", "x=x.npy"]
    kbench("run", "--expr", text, *inputs, "--output", "r.npy", "--no-time")
    expected = np.maximum(np.nan_to_num(x, posinf=9) * np.float32(0.1) + y / np.float32(3), -1)
    result = np.load("r.npy")
    assert (result.shape, result.tobytes()) == (expected.shape, expected.tobytes())


def test_an_integer_sum_wraps_each_step_and_then_widens(kbench):
    x = np.arange(1000).astype("i1")
    np.save("x.npy", x)
    kbench("run", "--expr", "sum(x*x - 3)", "--input", "x.npy", "--output", "r.npy", "--no-time")
    result = np.load("r.npy")
    assert (result.dtype, result.shape, result) == (np.int64, (), np.sum(x * x - np.int8(3)))


def test_run_takes_the_dispatched_variant_and_names_replay(kbench):
    results = kbench.report("run", "--expr", "sum(x*y)", "--stride", "2:0", *SMALL)["results"]
    assert [r["status"] for r in results] == ["ok", "ok"]
    assert results[0]["name"] == "expr_82a44599352a/f32/scalar/n:100/stride:2:0"
    again = kbench.report("run", "--expr", "np.sum(x * y)", "--case", results[1]["name"])["results"]
    assert again[1]["hash"] == results[1]["hash"]


def test_verify_passes_generated_code(kbench):
    depth = ["--quick"] if os.environ.get("KBENCH_INSTRUMENTED") else []
    results = kbench.report("verify", "--expr", "1 / (x*1e30*y)", "--dtype", "f32", *depth)[
        "results"
    ]
    assert {r["status"] for r in results} <= {"ok", "skipped"}
    assert sum(r.get("checks", 0) for r in results if r["impl"] == "portable") > 1000


@pytest.mark.parametrize(("text", "dtype"), [("sum(x*y)", "f64"), ("max(x - y)", "f16")])
def test_verify_passes_generated_reductions(kbench, text, dtype):
    kbench("verify", "--expr", text, "--dtype", dtype, "--quick")


def test_verify_passes_a_reduction_of_equal_inputs(kbench):
    kbench("verify", "--expr", "min(x*y)", "--dtype", "f32", "--case", "*/check:random")


def test_only_a_relaxed_float_sum_is_unrolled(kbench):
    command = ["run", "--expr", "sum(x*y)", "--show-ir", *SMALL]
    exact, relaxed = kbench(*command).stdout, kbench(*command, "--relax", "order").stdout
    assert "declined to unroll" in exact
    assert "at a time" not in exact
    assert "4 at a time" in relaxed
    assert "Relaxed " in relaxed and ": order\n" in relaxed


def test_a_bad_expression_gets_a_caret(kbench):
    assert kbench("run", "--expr", "sqrt(x*x + *y)", code=2).stderr.splitlines() == [
        "kbench: --expr: column 12: expected a number, a name or '(', not '*'",
        "  sqrt(x*x + *y)",
        "             ^",
    ]
    assert kbench("run", "--expr", "x / 2", "--dtype", "i32", code=2).stderr.endswith("\n    ^\n")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--expr", "x", "--op", "abs"], "not both"),
        (["--expr", "x + y", "--input", "x=1"], "--input for y"),
        (["--expr", "max(x)", "--size", "0"], "empty"),
        (["--expr", "out + x", "--dump", "arrays"], "another name"),
        (["--op", "abs", "--show-ir"], "--show-ir"),
    ],
)
def test_bad_usage_is_refused(kbench, args, words):
    assert words in kbench.refuses("run", *args)


def test_the_cache_saves_compiles_and_mends_itself(kbench, counted):
    cache = Path("cache/kbench")
    assert [compiles(kbench, counted, text) for text in ("x + 1", "x+(2-1)", "x + 2")] == [3, 0, 1]
    assert cache.stat().st_mode & 0o777 == 0o700
    for entry in cache.iterdir():
        with entry.open("r+b") as file:
            file.seek(entry.stat().st_size // 2)
            file.write(b"damage")
    assert [compiles(kbench, counted), compiles(kbench, counted)] == [3, 0]
    os.utime("counting-cc", (0, 0))
    assert compiles(kbench, counted) == 3


def test_runs_share_an_empty_cache(kbench, counted):
    command = [kbench.path, "run", "--expr", "x + 1", *SMALL]
    runs = [subprocess.Popen(command, env=counted, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    suffixes = sorted(path.suffix for path in Path("cache/kbench").iterdir())
    assert suffixes == [".gch", ".h", ".o", ".so"]


@pytest.mark.parametrize(("home", "cause"), [(None, "HOME is set"), ("/dev/null", "/dev/null")])
def test_it_works_without_a_cache(kbench, tmp_path, home, cause):
    env = with_env(HOME=home, XDG_CACHE_HOME=None, TMPDIR=str(tmp_path))
    assert cause in kbench("run", "--expr", "sum(x)", *SMALL, env=env).stderr
    assert not list(tmp_path.iterdir())


def test_only_generating_needs_a_compiler(kbench):
    env = with_env(CC=None, PATH="/nowhere")
    assert "needs a C compiler" in kbench.refuses("run", "--expr", "x + 1", env=env)
    assert "needs a C compiler" in kbench.refuses("tune", "--op", "abs", env=env)
    kbench("run", "--expr", "x + 1", "--impl", "scalar", *SMALL, env=env)
    kbench("run", "--op", "abs", *SMALL, env=env)


def test_a_failing_compiler_is_quoted(kbench):
    env = with_env(CC=script("bad-cc", "echo 'x.c:1: error: out of tea' >&2; exit 1"))
    assert "error: out of tea" in kbench.refuses("run", "--expr", "x + 1", env=env)


def test_an_interrupt_leaves_no_half_made_entry(kbench, counted):
    Path("calls").write_text("")
    command = [kbench.path, "run", "--expr", "x + 1", *SMALL]
    run = subprocess.Popen(command, env=counted, stdout=subprocess.DEVNULL, start_new_session=True)
    while not Path("calls").read_text() and run.poll() is None:
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait() == -signal.SIGINT
    assert [path.suffix for path in Path("cache/kbench").iterdir()] == [".h"]
