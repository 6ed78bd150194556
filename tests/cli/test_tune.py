"""kbench tune, the implementation `tuned`, and emitted files."""

import ctypes
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from plugins import build_text

# Reads x from standard input, and writes the result to standard output.
MAIN = """
#include <stdio.h>
void my_clean_f32(const float *x, float lo, float *out, size_t n);
int main(void) {
    static float x[4096];
    size_t n = fread(x, sizeof *x, 4096, stdin);
    my_clean_f32(x, 0, x, n);
    return fwrite(x, sizeof *x, n, stdout) != n;
}
"""
CLEAN = "clip(x*x - 0.1*x, int, 1)"


def build(source, *options, compiler="cc"):
    (flags,) = re.findall(r"Compiler flags: (.*)", Path(source).read_text())
    flags = [flag for flag in flags.split() if compiler == "cc" or not flag.startswith("-m")]
    subprocess.run([compiler, "-Wall", "-Wextra", "-Werror", *flags, source, *options], check=True)


@pytest.fixture(scope="module")
def clean(kbench, tmp_path_factory):
    """One tune on a user's array: its folder, its options and what it printed."""
    folder = tmp_path_factory.mktemp("clean")
    x = np.random.default_rng(0).standard_normal(3001).astype("f4")
    x[:6] = np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0
    np.save(folder / "x.npy", x)
    options = ["--expr", CLEAN, "--input", f"x={folder}/x.npy", "--input", "int=0"]
    table = kbench("tune", *options, "--details", "--emit", folder / "my-clean.c").stdout
    kbench("run", *options, "--no-time", "--impl", "scalar", "--output", folder / "expected.npy")
    return folder, options, table


def test_the_table_ranks_widths_factors_and_stores(clean):
    rows = re.findall(r"^  (\S+) +[\d.]+ [nu]s +([\d.]+)x(.*)$", clean[2], re.MULTILINE)
    assert {re.search(r"-x(\d+)", row[0])[1] for row in rows} == {"1", "2", "4", "8", "16"}
    assert os.uname().machine != "x86_64" or "sse4-x4-stream" in [row[0] for row in rows]
    assert rows[0][1] == "1.000"
    (winner,) = [row for row in rows if "winner" in row[2]]
    assert float(winner[1]) <= 1.021
    assert f"The winner is {winner[0]}, at " in clean[2]


def test_tune_fits_a_screen_and_ends_with_the_winner_and_how_to_emit_it(kbench):
    lines = kbench("tune", "--op", "abs", "--size", "1k", "--json", "r.json").stdout.splitlines()
    assert len(lines) <= 24
    (winner,) = [r for r in json.loads(Path("r.json").read_text())["results"] if r.get("winner")]
    assert re.match(rf"The winner is {winner['impl']}, at [\d.]+ [nu]s a call", lines[-4])
    assert lines[-1] == "  kbench tune --op abs --size 1k --emit kernel.c"


def test_tuned_serves_its_layout_and_size_class_only(kbench, clean):
    results = kbench.report("run", *clean[1], "--impl", "tuned", "--no-time")["results"]
    assert [(r["impl"], r["status"]) for r in results] == [("scalar", "ok"), ("tuned", "ok")]
    run = ["run", "--expr", CLEAN, "--impl", "tuned", "--no-time"]
    assert "1 of 2 cases" in kbench(*run, "--stride", "1:0", "--size", "2900,1M").stderr
    assert "kbench tune" in kbench.refuses(*run, "--size", "2900")


@pytest.mark.parametrize("how", ["as stated", "without the flags", "for ARM"])
def test_an_emitted_file_gives_the_same_bits(clean, how):
    folder, source = clean[0], clean[0] / "my-clean.c"
    Path("main.c").write_text(MAIN)
    if how == "for ARM":
        build(source, "main.c", "-static", compiler="aarch64-linux-gnu-gcc")
    elif how == "as stated":
        build(source, "main.c")
    else:
        subprocess.run(["cc", "-O3", "-march=native", source, "main.c"], check=True)
    command = ["qemu-aarch64", "./a.out"] if how == "for ARM" else ["./a.out"]
    x = np.load(folder / "x.npy").tobytes()
    output = subprocess.run(command, input=x, capture_output=True, check=True).stdout
    assert output == np.load(folder / "expected.npy").tobytes()


def test_an_emitted_file_builds_for_other_cpus(clean):
    source = clean[0] / "my-clean.c"
    if os.uname().machine == "x86_64":
        build(source, "-march=icelake-server", "-fsyntax-only")


def test_an_emitted_reduction_is_a_function_and_a_plug_in(kbench):
    report = kbench.report("tune", "--expr", "sum(x*y)", "--size", "1k", "--emit", "dot.c")
    assert any(r["impl"] == "tuned" and r.get("checks") for r in report["results"])
    build("dot.c", "-shared", "-fPIC", "-o", "dot.so")
    dot = ctypes.CDLL("./dot.so").dot_f32
    dot.restype = ctypes.c_float
    x = np.arange(100, dtype="f4")
    assert dot(x.ctypes, x.ctypes, ctypes.c_size_t(100)) == 328350
    kbench("verify", "--quick", "--expr", "sum(x*y)", "--plugin", "./dot.so")
    libraries = ("--base", "./dot.so", "--head", "./dot.so", "--quick", "--budget", 0.1)
    report = kbench.report("gate", "--expr", "sum(x*y)", "--size", "1k", *libraries, code=None)
    assert [r["impl"] for r in report["results"] if "ns" in r] == ["base", "head"]


def test_an_op_races_its_built_in_kernel(kbench):
    options = ["--op", "repeat", "--dtype", "f32", "--count", "3", "--size", "3k"]
    table = kbench("tune", *options, "--impl", "portable", "--show-ir").stdout
    assert re.search(r"^  portable .* built-in", table, re.MULTILINE)
    assert "spread(" in table
    assert kbench.report("run", *options, "--impl", "tuned", "--no-time")["results"][1]["hash"]


def test_verify_takes_a_kernel_that_was_tuned_for_one_size(kbench):
    kernel = ("--op", "abs", "--dtype", "u8")
    kbench("tune", *kernel, "--size", "1k", "--impl", "portable")
    crash = "KERNEL(kbench_abs_u8) { if (d[0] == 5) abort(); COPY }"
    impls = ("--impl", "tuned,bad", "--plugin", build_text("bad", crash))
    cases = ("--case", "*/check:lengths,*/check:large,*/check:random")
    report = kbench.report("verify", *kernel, *impls, *cases, code=1)
    assert {r["name"].removeprefix("abs/u8/"): r["status"] for r in report["results"]} == {
        "tuned/check:lengths": "ok",
        "tuned/check:random": "ok",
        "bad/check:lengths": "failed",
        "bad/check:large": "ok",
        "bad/check:random": "failed",
    }


def test_a_miscompiled_candidate_is_reported_and_not_picked(kbench):
    Path("bad-cc").write_text('#!/bin/sh\nsed "/r[0-9]* + 7)/s/store(/(void)(/" | cc "$@"\n')
    Path("bad-cc").chmod(0o755)
    env = os.environ | {"CC": f"{Path('bad-cc').resolve()}"}
    done = kbench("tune", "--expr", "-x", "--size", "1k", "--impl", "portable", env=env, code=1)
    assert re.findall(r"^  (\S+) +FAILED", done.stdout, re.MULTILINE) == [
        "portable-x8",
        "portable-x16",
    ]
    assert re.search(r"The winner is portable-x[124],", done.stdout)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "needs --op"),
        (["--op", "abs", "--size", "1k,2k", "--emit", "f.c"], "2 cases"),
        (["--op", "abs", "--emit", "missing/f.c"], "cannot write"),
        (["--op", "abs", "--impl", "scalar"], "scalar is not one"),
        (["--op", "abs", "--size", "0"], "at least one element"),
        (["--op", "nan_to_num", "--dtype", "c64"], "not c64"),
    ],
)
def test_bad_usage_is_refused(kbench, args, words):
    assert words in kbench.refuses("tune", *args)
