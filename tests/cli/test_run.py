"""kbench run and list on generated cases, and the selectors."""

import contextlib
import json
import os
import pty
import re
import statistics
import subprocess
from pathlib import Path

import numpy as np
import plugins
import pytest
from plugins import build_text


def cases_of(kbench, *selectors):
    report = kbench.report("run", "--no-time", "--impl", "scalar", *selectors)
    return [result["case"] for result in report["results"]]


def test_every_variant_is_checked_and_timed(kbench):
    report = kbench.report("run", "--op", "repeat", "--dtype", "u8", "--size", "1k", "--count", 3)
    running = re.findall(r"^  (\w+) +runs here", kbench("list").stdout, re.MULTILINE)
    assert [result["impl"] for result in report["results"]] == ["scalar", *running]
    for result in report["results"]:
        assert result["name"] == f"repeat/u8/{result['impl']}/n:1000/count:3"
        assert (result["status"], result["golden"]) == ("ok", "match")
        assert 0 < result["ns"]["low"] <= result["ns"]["median"] <= result["ns"]["high"]
        moved = 333 + 8 + 999
        assert result["bytes_per_second"] * result["ns"]["median"] == pytest.approx(
            moved * 1e9, rel=1e-3
        )
        assert result["of_ceiling"] > 0


def lines_of(kbench, *command, code=0):
    """What the command prints, which must be plain and fit a terminal."""
    text = kbench(*command, code=code).stdout
    assert "\x1b" not in text
    assert max(len(line) for line in text.splitlines() if "replay:" not in line) <= 80
    return text.splitlines()


def test_the_table_has_a_row_for_each_case_and_ends_with_conclusions(kbench):
    lines = lines_of(kbench, "run", "--op", "repeat", "--time", 1e-4, "--json", "r.json")
    results = json.loads(Path("r.json").read_text())["results"]
    assert len(lines) <= 50
    rows = [line.split()[0] for line in lines if line.startswith("repeat/")]
    assert rows == list(dict.fromkeys(result["case"] for result in results))
    assert lines[2].split()[1:-1] == list(dict.fromkeys(result["impl"] for result in results))
    text = "\n".join(lines)
    fastest = re.search(r"^(\w+) is the fastest", text, re.MULTILINE)[1]
    leads = re.findall(r"([\d.]+) ± [\d.]+ times (?:faster than|as fast as) (\w+)", text)
    assert {fastest, *(impl for _, impl in leads)} == {result["impl"] for result in results}

    def mean(impl):
        return statistics.geometric_mean(r["ns"]["median"] for r in results if r["impl"] == impl)

    for factor, impl in leads:
        assert float(factor) == pytest.approx(mean(impl) / mean(fastest), abs=0.006)
    assert "Furthest from the ceiling" in text
    assert lines[-1].startswith(f"PASSED on {len(rows)} cases")


def test_a_crowded_table_still_fits_and_explains_a_failure(kbench):
    wrong = build_text("wrong", "KERNEL(kbench_abs_u8) { }")
    plugins = [f"--plugin=a_long_name_{i}={wrong}" for i in range(3)]
    case = "abs/u8/n:1000/stride:-2/out:3/offset:1/data:special"
    lines = lines_of(kbench, "run", "--case", case, *plugins, "--no-time", code=1)
    assert any(line.split()[-3:] == ["FAILED"] * 3 for line in lines)
    assert any("replay:" in line for line in lines)
    assert lines[-1].startswith("FAILED on 1 case: 3 failed")


def test_details_give_every_figure_and_own_up_to_missing_goldens(kbench):
    options = ["--op", "sqrt", "--dtype", "f16", "--size", "77", "--time", 0.001, "--details"]
    table = "\n".join(lines_of(kbench, "run", *options))
    assert all(words in table for words in ("GB/s", "no golden", "(ceiling)", "0 matched a golden"))


def test_list_fits_a_screen_and_ends_with_the_variant(kbench):
    lines = lines_of(kbench, "list")
    assert len(lines) <= 24
    assert re.fullmatch(r"On this CPU, libkbench uses \w+\.", lines[-1])


@pytest.mark.parametrize(("no_color", "colored"), [("", True), ("1", False)])
def test_colour_on_a_terminal(kbench, no_color, colored):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    kbench("run", "--case", "abs/i8/n:5", capture_output=False, stdout=theirs, env=environment)
    os.close(theirs)
    text = b""
    with contextlib.suppress(OSError):  # a terminal gives its text in pieces, and then EIO
        while piece := os.read(ours, 4096):
            text += piece
    assert b"PASSED" in text
    assert (b"\x1b[32m" in text) == colored


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        (
            "--op Absolute,round --dtype FLOAT32 --size 1e3 --stride 1",
            "abs/f32/n:1000 rint/f32/n:1000",
        ),
        (
            "--op add --dtype f32 --size 8 --stride 12B,2:1 --stride 0:-1,3",
            "add/f32/n:8/stride:3 add/f32/n:8/stride:2:1 add/f32/n:8/stride:0:-1",
        ),
        ("--op sqrt,add --dtype f16,u8 --size 8 --stride 1", "sqrt/f16/n:8 add/f16/n:8 add/u8/n:8"),
        (
            "--dtype c64 --size 6 --stride 2 --count 3",
            "repeat/c64/n:6/count:3 nan_to_num/c64/n:6/stride:2",
        ),
        ("--size 24 --chunk 12 --count 2", "repeat/u8/n:24/chunk:12/count:2"),
        ("--case sqrt/f64/n:3/data:special --seed 010", "sqrt/f64/n:3/data:special/seed:10"),
        ("--case SQRT/f16/*counting", "sqrt/f16/n:65536/data:counting"),
        ("--case sqrt/f32/portable/n:9", "sqrt/f32/n:9"),
    ],
)
def test_selectors(kbench, selectors, expected):
    assert cases_of(kbench, *selectors.split()) == expected.split()


def test_shards_split_a_selection_evenly(kbench):
    selectors = ["--op", "add,sum,repeat", "--size", "3,50"]
    shards = [cases_of(kbench, *selectors, "--shard", f"{i}/4") for i in range(1, 5)]
    assert sorted(case for shard in shards for case in shard) == sorted(
        cases_of(kbench, *selectors)
    )
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


def test_the_seed_changes_the_data(kbench):
    def hash_with(seed):
        report = kbench.report("run", "--no-time", "--case", "abs/f32/n:9", "--seed", seed)
        return report["results"][0]["hash"]

    assert hash_with(1) == hash_with(1) != hash_with(2)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("rnu", "did you mean 'run'"),
        ("run --opp sqrt", "did you mean '--op'"),
        ("run --op", "missing argument"),
        ("run sqrt", "takes only options"),
        ("--op sqrt", "a command comes before"),
        ("run --op sqtr", "did you mean 'sqrt'"),
        ("run --op=", "--op is empty"),
        ("run --dtype flaot16", "did you mean 'float16'"),
        ("run --op sqrt --dtype i32", "sqrt has no i32 kernel"),
        ("run --op sqrt --dtype f32,i32", "sqrt has no i32 kernel"),
        ("run --impl protable", "did you mean 'portable'"),
        ("run --impl avx2,neon", "this CPU cannot run"),
        ("run --op repeat --count -1", "negative"),
        ("run --op repeat --count 4611686018427387904 --dtype f32", "overflows"),
        ("run --op repeat --count sparse --size 1e15", "of memory"),
        ("run --op sqrt --size 1k,1e30", "overflows"),
        ("run --op sqrt --size 1k,100T", "of memory"),
        ("run --op sqrt --size 1M --stride 1G", "of memory"),
        ("run --op sqrt --count 3", "applies to none"),
        ("run --op sqrt,add --stride 1:2", "sqrt takes 1, not 2"),
        ("run --op max --size 0", "empty array"),
        ("run --op sqrt --data nan", "did you mean 'nans'"),
        ("run --case nothing*", "matches no case"),
        ("run --case sqrt/f32/n:8 --size 9", "fixes the size"),
        ("run --shard 0/4", "I from 1 to N"),
        ("run --jobs 0", "--jobs"),
        ("run --time soon", "--time takes seconds"),
        ("run --op sqrt --json missing/r.json", "cannot write missing/r.json"),
        ("run --op sqrt --json .", "Is a directory"),
        ("run --op sqrt --output y.npy", "saves one array"),
        ("run --op sqrt --golden missing", "golden folder"),
        ("run --case abs/i8/n:5 --output y --json ./y", "cannot both go to y"),
        ("run --case abs/i8/n:5 --output - --json /dev/fd/1", "both go to standard output"),
        ("tune --op abs --emit y --json y", "--emit and --json cannot both"),
        ("run --case abs/i8/n:5 --golden=", "--golden is empty"),
        ("run --case abs/i8/n:5 --dump=", "--dump is empty"),
        ("golden update --op floor --golden=", "--golden is empty"),
        ("verify --op abs --case */check:strides --size 100", "has its own sizes and layouts"),
        ("list --cases --case nothing*", "matches no golden case"),
    ],
)
def test_bad_usage_gets_one_line(kbench, command, cause):
    assert cause in kbench.refuses(*command.split())
    assert os.listdir() == []


def test_an_unset_variable_is_not_the_root_folder(kbench):
    assert "empty" in kbench.refuses("golden", "dump", "", "--op", "floor")


@pytest.mark.parametrize("words", ["", "run --op", "run --size", "run --input", "run", "report"])
def test_an_error_shows_control_characters_on_its_one_line(kbench, words):
    op = ["--op", "abs"] * words.endswith("input")
    assert "a␊b␍␛[31m" in kbench.refuses(*words.split(), "a\nb\r\x1b[31m", *op)


def test_an_error_wipes_the_progress_line(kbench):
    ours, theirs = pty.openpty()
    os.makedirs("d/abs/i8/n:3/x.npy")
    command = ("run", "--op", "abs", "--dtype", "i8", "--stride", 1, "--size", "1,2,3")
    streams = {"capture_output": False, "stdout": subprocess.DEVNULL, "stderr": theirs}
    kbench(*command, "--time", 0.2, "--dump", "d", code=2, env={"TERM": "xterm"}, **streams)
    with open(ours, "rb") as terminal:
        assert b"n:3\r\x1b[Kkbench: cannot write" in terminal.readline()


def test_the_last_value_of_an_option_counts_and_an_empty_label_is_none(kbench):
    options = ("--seed", 1, "--seed", 2, "--label", "a", "--label", "", "--commit", "")
    run = kbench.report("run", "--no-time", "--case", "abs/i8/n:5", *options)["run"]
    assert (run["seed"], run["label"], run["commit"]) == ("2", None, None)


def test_dump_saves_what_was_hashed(kbench):
    case = "subtract/f32/n:50/stride:-3:0/out:2"
    result = kbench.report("run", "--no-time", "--case", case, "--dump", "d")["results"][0]
    a, b, out = (np.load(f"d/{name}.npy") for name in ("a", "b", "out"))
    assert (a.shape, b.shape) == ((50,), ())
    assert out.tobytes() == (a - b).tobytes()
    printed = subprocess.check_output(["xxhsum", "-H2"], input=out.tobytes())
    assert printed.split()[0].decode() == result["hash"]


def test_dump_gives_several_cases_a_folder_each(kbench):
    kbench("run", "--no-time", "--size", 60, "--count", "2,0..7", "--chunk", 3, "--dump", "d")
    for count in ("2", "0..7"):
        folder = f"d/repeat/u8/n:60/chunk:3/count:{count}"
        src, counts, out = (np.load(f"{folder}/{name}.npy") for name in ("src", "counts", "out"))
        assert out.shape == (1, 20, 3)
        assert np.array_equal(out, np.repeat(src, counts, axis=1))


@pytest.mark.parametrize(
    ("data", "test", "share"),
    [
        ("ordinary", np.isfinite, 1),
        ("nans", np.isfinite, 0.5),
        ("zeros", np.logical_not, 0.9),
        ("negatives", np.signbit, 1),
        ("subnormals", lambda x: (x != 0) & (abs(x) < np.finfo(x.dtype).tiny), 1),
    ],
)
def test_kinds_of_data(kbench, data, test, share):
    kbench("run", "--no-time", "--case", f"floor/f16/n:10k/data:{data}", "--dump", ".")
    assert test(np.load("x.npy")).mean() == pytest.approx(share, abs=0.03)


def test_a_plugin_that_exits_while_being_timed_is_no_pass(kbench):
    source = "KERNEL(kbench_abs_u8) { static int calls; if (++calls == 20) exit(0); COPY }"
    late = plugins.build_text("late", source)
    results = kbench.report("run", "--plugin", late, "--case", "abs/u8/n:9", code=1)["results"]
    failed = [result for result in results if result["status"] == "failed"]
    assert [result["impl"] for result in failed] == ["late"]
    assert "exit(0)" in failed[0]["detail"]
