"""Proves the verifier: every planted fault gets the right diagnosis, and no right kernel fails."""

import os
import re
import shlex
import subprocess

import pytest
from plugins import ROOT, build, with_status

FOLDER = ROOT / "tests" / "faults"
SOURCES = [FOLDER / name for name in ("layouts.c", "values.c", "state.c")]
SANITIZED = bool(os.environ.get("KBENCH_SANITIZED"))


def planted_faults():
    faults = {}
    for source in SOURCES:
        found = re.findall(r"Expect: (.*) \*/\n(\w+)[( ](.*)", source.read_text())
        for pattern, macro, rest in found:
            words = re.findall(r"[a-z]\w*", rest)
            if macro in ("CLIP", "NAN_TO_NUM"):
                words.insert(0, macro.lower())
            elif macro == "void":
                words = words[0].split("_")[1:]
            faults["/".join(words[:2])] = pattern
    return faults


ALL_FAULTS = planted_faults()
FAULTS = dict(list(ALL_FAULTS.items())[:: 5 if SANITIZED else 1])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("faults")


def expected_among(failures, kernel):
    return [r for r in failures if re.search(FAULTS[kernel], r["detail"], re.DOTALL)]


@pytest.fixture(scope="module")
def diagnoses(kbench, folder):
    """A check makes the same calls whatever else is selected. So a kernel goes on to the dearer
    ones only while it lacks its diagnosis."""
    library = build(folder / "libfaults.so", *SOURCES)
    failures = {kernel: [] for kernel in FAULTS}
    for checks in ("lengths", "values lanes", "alignment strides [fo]* threads", "*"):
        left = [kernel for kernel in FAULTS if not expected_among(failures[kernel], kernel)]
        if not left:
            break
        cases = ",".join(f"{kernel}/check:{check}" for kernel in left for check in checks.split())
        options = ("--plugin", library, "--case", cases, "--timeout", 0.2)
        for result in with_status(kbench.report("verify", *options, code=1), "failed"):
            failures[f"{result['op']}/{result['dtype']}"].append(result)
    return failures


def test_each_marker_names_its_own_kernel():
    assert len(ALL_FAULTS) == sum(source.read_text().count("Expect: ") for source in SOURCES) >= 40


@pytest.mark.parametrize("kernel", FAULTS)
def test_fault_is_diagnosed_and_replays(diagnoses, kernel):
    failures = diagnoses[kernel]
    matching = expected_among(failures, kernel)
    assert matching, "\n\n".join(r["detail"] for r in failures) or "it passed"
    command = [*shlex.split(matching[0]["replay"]), "--timeout", "0.2"]
    replay = subprocess.run(command, capture_output=True, text=True, check=False)
    assert replay.returncode == 1
    assert matching[0]["detail"].split(":")[0] in replay.stdout


def test_the_named_relaxation_excuses_the_call(diagnoses):
    advised = {
        (result["replay"], advice[1])
        for failures in diagnoses.values()
        for result in failures[:1]
        if (advice := re.search(r"passes .* with --relax (\S+),", result["detail"]))
    }
    assert advised
    for replay, word in advised:
        command = [*shlex.split(replay), "--relax", word]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0 or "outside its contract" in done.stderr, command


@pytest.fixture(scope="module")
def repeat(folder):
    return build(folder / "librepeat.so", FOLDER / "repeat.c")


@pytest.mark.parametrize(
    ("fault", "check", "pattern"),
    [
        ("zeros", "counts", r"writes out of bounds, past the end of out.*chunk = 4 .*a count each"),
        ("one count", "counts", r"^counts: leaves output unwritten.*chunk = 2 .*0031  49"),
        ("wide counts", "sizes", r"^counts: leaves output unwritten.*6553[67]"),
        ("vectors", "sizes", r"^counts: leaves output unwritten.*chunk = 2 .*a count each"),
        ("rows", "chunks", r"^rows: .*outer = 3;"),
        ("past the source", "chunks", r"reads out of bounds, past the end of src.*chunk = 3 "),
        ("chunk", "chunks", r"^chunk: leaves output unwritten.*chunk = 41 "),
        ("floats", "lengths", r"gives a wrong value.*chunk = 4 "),
    ],
)
def test_repeat_fault_is_diagnosed(kbench, repeat, fault, check, pattern):
    options = {"code": 1, "env": {**os.environ, "FAULT": fault}}
    report = kbench.report("verify", "--plugin", repeat, "--case", f"*/check:{check}", **options)
    detail = with_status(report, "failed")[0]["detail"]
    assert re.search(pattern, detail, re.DOTALL), detail


@pytest.mark.parametrize("count", ["1..4", "sparse", "skewed"])
def test_guards_see_a_repeat_with_counts_like_the_cases(kbench, repeat, count):
    options = ("--plugin", repeat, "--chunk", 41, "--size", "41k", "--count", count)
    report = kbench.report("verify", *options, code=1, env={**os.environ, "FAULT": "chunk"})
    assert [r["status"] for r in report["results"] if "guards" in r["case"]] == ["failed"]


def test_no_relaxation_lets_a_repeat_change_bytes(kbench, repeat):
    options = ("--plugin", repeat, "--case", "repeat/f32/n:999/count:3/data:special", "--no-time")
    kbench("run", *options, "--relax", "nan-bits", code=1, env={**os.environ, "FAULT": "floats"})


def test_right_repeat_passes(kbench, repeat):
    assert "1 of 1 kernel right" in kbench("verify", "--plugin", repeat, "--quick").stdout


def test_right_kernels_pass(kbench, folder):
    library = build(folder / "libcorrect.so", FOLDER / "correct.c")
    depth = ["--quick"] if SANITIZED else []
    report = kbench.report("verify", "--plugin", library, *depth)
    assert len({(r["op"], r["dtype"]) for r in with_status(report, "ok")}) == 22
    assert all("outside its contract" in r["detail"] for r in with_status(report, "skipped"))
    square = {r.get("relaxed") for r in report["results"] if r["op"] == "square"}
    assert square == {"not-in-place contiguous aligned=16"}


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ("sum/f32", "order"),  # a dropped element
        ("sum/f16", "order"),  # running sums in f16
        ("sqrt/f32", "contiguous aligned not-in-place nan-bits zero-sign flags ulp=1000"),
        ("ceil/f32", "contiguous item-aligned"),
        ("maximum/f32", "nan-bits signalling-nans"),
    ],
)
def test_a_relaxation_excuses_nothing_else(kbench, folder, kernel, words):
    library = folder / "libstill.so"
    if not library.exists():
        build(library, FOLDER / "despite_contracts.c")
    case = f"{kernel}/check:lengths"
    assert kbench("verify", "--plugin", library, "--case", case, "--relax", words, code=1)


@pytest.mark.skipif(SANITIZED, reason="too slow under the sanitizers")
def test_exhaustive_finds_one_value_and_a_narrow_index(kbench, folder):
    library = build(folder / "librare.so", FOLDER / "exhaustive_only.c")
    cases = "negative/f32/check:every-value,add/f16/check:every-value,*/u8/check:long"
    report = kbench.report("verify", "--plugin", library, "--exhaustive", "--case", cases, code=1)
    failed = {r["case"]: r["detail"] for r in with_status(report, "failed")}
    assert "x        = 0x01a2b3c4" in failed["negative/f32/check:every-value"]
    assert "b        = 0x0123" in failed["add/f16/check:every-value"]
    assert failed["abs/u8/check:long"].startswith("32-bit length: ")
    assert failed["max/u8/check:long"].startswith("32-bit length: ")
    assert [r["case"] for r in with_status(report, "ok")] == ["negative/u8/check:long"]
