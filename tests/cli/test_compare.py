"""kbench compare."""

import pytest
import sample_reports as samples
from sample_reports import failure, report, result, save

ABS = "abs/f16/n:17"
OTHER_HASH = "f" * 32


@pytest.fixture
def compare(kbench):
    def run(old, new, *options, code=0, machine=samples.X86):
        files = save([report(old), report(new, machine)])
        return kbench("compare", *files, *options, code=code).stdout

    return run


def test_two_real_runs_agree(kbench):
    for name in ("old.json", "new.json"):
        kbench("run", "--case", "abs/f32/n:999", "--time", "0.001", "--json", name)
    assert "OK: 0 failed, 0 changed, 0 vanished" in kbench("compare", "old.json", "new.json").stdout


def test_times_are_shown_but_decide_nothing(compare):
    text = compare([result(ns=100)], [result(ns=900), result(ABS)])
    assert "100 ns ->    900 ns  +800.0%  sqrt/f32/avx2/n:1000" in text
    assert "Times decide nothing" in text
    assert "kbench gate" in text
    assert "1 with the same hash, 1 new" in text


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ([result()], [result(hash=OTHER_HASH)], f"{result()['hash']} -> {OTHER_HASH}"),
        ([result()], [result(), result(impl="mine", hash=OTHER_HASH)], "1 changed"),
        ([result(relaxed="ulp=1")], [result(relaxed="ulp=1", hash=OTHER_HASH)], "1 changed"),
        ([result(ABS)], [failure(ABS)], failure()["replay"]),
        ([failure(ABS)], [failure(ABS)], "1 failed"),
        ([result(), result(ABS)], [result()], "Vanished (1):\n  abs/f16/avx2/n:17"),
        ([result(), result(impl="sse4")], [result()], "1 vanished"),
        ([result(), failure(ABS)], [result()], "1 vanished"),
        ([result()], [result(status="skipped")], "1 vanished"),
        ([result()], [], "1 vanished"),
    ],
)
def test_what_fails(compare, old, new, words):
    assert words in compare(old, new, code=1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([failure(ABS)], [result(ABS)]),
        ([result(), result(ABS, covers="path")], [result()]),
        ([result(), failure(impl="golden", hash=None)], [result()]),
        ([result()], [result(), result(impl="mine", relaxed="ulp=1", hash=OTHER_HASH)]),
    ],
)
def test_a_mended_failure_or_a_new_relaxed_kernel_passes(compare, old, new):
    assert "OK" in compare(old, new)


def test_another_machine_answers_for_the_cases_but_not_the_variants(compare):
    old = [result(impl=impl, ns=100) for impl in ("scalar", "avx2")]
    new = [result(impl=impl, ns=100) for impl in ("scalar", "neon")]
    text = compare(old, new, machine=samples.ARM)
    assert "1 old result of variants that the new machine lacks" in text
    assert "different machines" in text
    assert "1 vanished" in compare([*old, result(impl="mine")], new, machine=samples.ARM, code=1)
    assert "1 vanished" in compare([*old, result(ABS)], new, machine=samples.ARM, code=1)
    wrong = [new[0], result(impl="neon", hash=OTHER_HASH)]
    assert "1 changed" in compare(old, wrong, machine=samples.ARM, code=1)


def test_emulated_times_are_left_out(compare):
    text = compare([result(ns=100)], [result(ns=900)], machine=samples.EMULATED)
    assert "emulation" in text
    assert "900" not in text


def test_long_lists_are_cut_unless_asked_for(compare):
    old = [result(f"abs/f16/n:{n}") for n in range(30)]
    assert "and 10 more" in compare(old, [], code=1)
    assert compare(old, [], "--all", code=1).count("abs/f16/avx2") == 30


def test_nothing_to_compare_is_no_pass(kbench):
    empty, full = save([report([]), samples.timing_report()])
    assert "no results" in kbench.refuses("compare", empty, full)
    assert "two reports" in kbench.refuses("compare", full)


def test_a_refused_check_is_no_pass(kbench):
    refused = result(status="refused", detail="no memory", hash=None)
    output = kbench("compare", *save([report([result()]), report([refused])]), code=3).stdout
    assert "no memory" in output
    assert "UNDECIDED: 0 failed, 0 changed, 0 vanished" in output
