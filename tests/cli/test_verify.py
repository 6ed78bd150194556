"""kbench verify's selectors, goldens and reports. test_faults.py tests what it catches."""

import shutil
from pathlib import Path

import pytest
from plugins import build_text, with_status

SOME = ("verify", "--quick", "--op", "sqrt,sum,repeat", "--dtype", "f32")


def outcomes(report):
    return sorted((r["name"], r["status"], r.get("hash")) for r in report["results"])


def test_sweeps_and_golden_cases_are_all_there(kbench):
    report = kbench.report(*SOME)
    names = [result["name"] for result in report["results"]]
    assert len(names) == len(set(names))
    assert not with_status(report, "skipped")
    assert {"sqrt/f32/portable/check:lengths", "repeat/u8/portable/check:counts"} <= set(names)
    goldens = kbench("list", "--cases", *SOME[2:]).stdout.split()
    assert {r["case"] for r in report["results"] if r["golden"] == "match"} == set(goldens)
    assert all(r["checks"] > 0 for r in report["results"] if "/check:" in r["name"])


def test_shards_and_jobs_change_no_result(kbench):
    shards = [kbench.report(*SOME, "--shard", f"{i}/3", "--jobs", i) for i in (1, 2, 3)]
    assert sorted(row for shard in shards for row in outcomes(shard)) == outcomes(
        kbench.report(*SOME)
    )
    assert "PASSED" not in kbench(*SOME, "--shard", "999/1000").stdout


def first_digit_changed(line):
    return ("0" if line[0] != "0" else "1") + line[1:]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (first_digit_changed, "the golden hash is"),
        (lambda line: "", "has no line"),
        (lambda line: line + line.replace("n:1000", "n:1001"), "stale"),
        (lambda line: line[5:], "damaged"),
    ],
)
def test_a_bad_golden_line_fails_and_is_named(kbench, root, edit, cause):
    shutil.copytree(root / "golden", "golden")
    lines = Path("golden/sqrt.txt").read_text().splitlines(keepends=True)
    edited = [edit(line) if line.endswith(" sqrt/f32/n:1000\n") else line for line in lines]
    Path("golden/sqrt.txt").write_text("".join(edited))
    output = kbench("verify", "--quick", "--op", "sqrt", "--golden", "golden", code=1).stdout
    assert cause in output
    assert "/n:100" in output


def test_parameters_choose_cases_and_their_guard_pages(kbench):
    source = "KERNEL(kbench_abs_u8) { COPY (void)*(volatile char *)(a[0] + d[0] * s[0] - 1); }"
    plugin = ("--plugin", build_text("wide", source), "--size", 50)
    report = kbench.report("verify", *plugin, "--stride", "1,3", code=1)
    assert {r["name"]: r["status"] for r in report["results"]} == {
        "abs/u8/wide/n:50": "ok",
        "abs/u8/wide/n:50/check:guards": "ok",
        "abs/u8/wide/n:50/stride:3": "ok",
        "abs/u8/wide/n:50/stride:3/check:guards": "failed",
    }


def test_a_layout_too_wide_for_guard_pages_is_a_reported_skip(kbench):
    options = ("--op", "abs", "--dtype", "f32", "--size", 12001, "--stride", 5000)
    skipped = with_status(kbench.report("verify", *options, "--impl", "portable"), "skipped")
    assert [r["case"] for r in skipped] == ["abs/f32/n:12001/stride:5000/check:guards"]


def test_case_takes_checks_and_probes(kbench):
    def cases(pattern):
        report = kbench.report("verify", "--quick", "--impl", "portable", "--case", pattern)
        return [result["case"] for result in report["results"]]

    assert cases("sqrt/f*/check:far") == [f"sqrt/f{bits}/check:far" for bits in (16, 32, 64)]
    assert cases("add/i8/probe:9/steps:1:-3:2") == ["add/i8/probe:9/steps:1:-3:2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--case", "*/check:nothing"), "matches no check"),
        (("--case", "add/i8/probe:9/steps:1:1:0"), "not a call that a kernel must take"),
        (("--case", "add/i8/probe:9/stesp:1:1:1"), "did you mean 'steps'"),
        (("--relax", "nan-bit"), "did you mean 'nan-bits'"),
        (("--relax", "ulp"), "as in ulp=1"),
        (("--quick", "--exhaustive"), "do not go together"),
        (("--timeout", 0), "--timeout"),
    ],
)
def test_bad_usage(kbench, options, cause):
    assert cause in kbench.refuses("verify", *options)


def test_failures_with_one_cause_are_shown_once(kbench):
    short = "{ ptrdiff_t n = d[0] / 4 * 4; d = &n; COPY }"
    library = build_text("short", f"KERNEL(kbench_abs_u8) {short}")
    output = kbench("verify", f"--plugin=a={library}", f"--plugin=b={library}", "--quick", code=1)
    assert output.stdout.count("tail: leaves output unwritten") == 1
    assert "The same in:\n    abs/u8/b/check:lengths\n      replay: " in output.stdout


def test_an_expression_is_swept(kbench):
    report = kbench.report("verify", "--expr", "max(a - b*c)", "--dtype", "f32", "--quick")
    assert {"lengths", "overlap", "1000"} <= {r["case"].split(":")[-1] for r in report["results"]}
