"""What the dashboard makes of many commits, builds and machines."""

import pytest
import sample_reports as samples
from sample_reports import failure, report, result

RARE = samples.X86 | {"cpu": "Rare CPU"}


def commits(times, **facts):
    """A run for each time. None is a commit that timed only another kernel."""
    return [
        report(
            [result(ns=ns) if ns else result("abs/f32/n:9", ns=5)], day=i, commit=f"c{i}", **facts
        )
        for i, ns in enumerate(times)
    ]


def steps(page):
    rows = "[...document.querySelectorAll('#steps tbody tr')]"
    return page.evaluate(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")


def test_labels_are_separate_series(show):
    page = show(*commits([100] * 8, label="gcc"), *commits([200] * 4 + [240] * 4, label="clang"))
    assert steps(page) == [["sqrt/f32/avx2/n:1000", "▲ +20.0%", "clang (c3)", "clang (c4)"]]
    assert page.element("#history", "e.querySelectorAll('canvas').length") == 2


def test_a_label_that_names_one_run_does_not_split_the_history(show):
    runs = commits([100] * 4 + [120] * 4)
    for number, run in enumerate(runs):
        run["run"]["label"] = f"v{number}"
    assert steps(show(*runs))[0][2:] == ["v3 (c3)", "v4 (c4)"]


def test_last_before_is_the_last_run_that_timed_the_kernel(show):
    assert steps(show(*commits([100] * 4 + [None] * 2 + [120] * 4)))[0][2:] == ["c3", "c6"]


def test_a_large_slowdown_in_the_last_two_commits_is_mentioned(show):
    page = show(*commits([100] * 8 + [200] * 2))
    assert page.text("#changes .headline") == "1 new slowdown"
    assert "since c8" in page.text("#changes li")


@pytest.mark.parametrize(("sixth", "blamed"), [(140, {"c6"}), (120, {"c5", "c6"})])
def test_a_clear_case_settles_where_a_doubtful_one_stepped(show, sixth, blamed):
    runs = commits([100] * 6 + [120] * 6)
    for run, ns in zip(runs, [100] * 5 + [sixth] + [120] * 6, strict=True):
        run["results"].append(result("sqrt/f32/n:2000", ns=ns))
    assert {step[3] for step in steps(show(*runs))} == blamed


def test_a_slower_machine_is_no_step(show):
    runs = commits([100] * 6 + [130] * 6)
    for run in runs:
        run["results"][0] |= {"speedup": 8, "of_ceiling": 0.5}
    assert steps(show(*runs)) == []


def test_the_same_kbench_cannot_have_changed_its_own_kernels(show):
    runs = commits([100] * 6 + [110] * 6)
    for run in runs:
        run["build"]["id"] = "same"
    assert steps(show(*runs)) == []
    runs[6]["build"]["id"] = "another"
    assert len(steps(show(*runs))) == 1


@pytest.mark.parametrize(
    ("machine", "newer", "headline"),
    [
        (RARE, 0, "1 failed"),
        (RARE, 1, "Nothing failed"),
        (samples.ARM, 2, "1 failed"),
        (samples.ARM, 3, "Nothing failed"),
    ],
)
def test_an_old_failure_on_a_rare_cpu_is_history(show, machine, newer, headline):
    page = show(report([failure()], machine, commit="c0"), *commits([100] * (1 + newer)))
    assert headline in page.text("#health .headline")
    assert ("has not run since c0 failed" in page.text("#health")) == (headline != "1 failed")


@pytest.mark.parametrize("commit", [None, "c0"])
@pytest.mark.parametrize(
    ("again", "headline"),
    [({}, "Nothing failed"), ({"relaxed": "ulp=1"}, "1 failed"), ({"checks": 8}, "1 failed")],
)
def test_a_plug_in_that_is_mended_and_verified_again(show, commit, again, headline):
    broken = report([failure(impl="mine", checks=9)], commit=commit, command="kbench verify")
    passed = result("abs/f16/n:17", "mine", **{"checks": 99} | again)
    mended = report([passed], day=1, commit=commit, command="kbench verify --op abs")
    assert headline in show(broken, mended).text("#health .headline")
