"""What `kbench report` converts to, read back with each format's own parser."""

import csv
import io
import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
import sample_reports as samples
from sample_reports import failure, report, result, save


@pytest.fixture
def convert(kbench):
    return lambda name, *reports: kbench("report", *save(reports), "--format", name).stdout


def rendered(markdown):
    """As GitHub's own renderer shows it."""
    command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"]
    done = subprocess.run(command, input=markdown, text=True, capture_output=True, check=True)
    return ET.fromstring(f"<body>{done.stdout}</body>")


def table_rows(markdown):
    return [["".join(cell.itertext()) for cell in row] for row in rendered(markdown).iter("tr")]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text), strict=True))


def test_markdown_of_a_run(convert):
    text = convert("markdown", samples.timing_report(commit="0123456789abcdef", label="v1"))
    assert text.startswith("## ✅ kbench: 18 passed\n\n`v1 (0123456789)` on `Test CPU, x86_64`")
    assert ["sqrt/f32/n:1000", "avx2", "125 ns", "64.0", "8.0x", "40%"] in table_rows(text)


def test_markdown_of_a_gate(convert):
    text = convert("markdown", samples.gate_report())
    assert "❌ kbench: 1 slower, 1 could not tell, 2 passed" in text
    assert table_rows(text)[1:] == [
        ["sqrt/f32/n:10000", "slower", "1.00 us", "1.25 us", "+25.0%", "+24.0% to +26.0%"],
        ["sum/f32/n:10000", "could not tell", "1.00 us", "1.04 us", "+4.0%", "unbounded"],
        ["add/f32/n:10000", "faster", "1.00 us", "500 ns", "-50.0%", "-51.0% to -49.0%"],
    ]


def test_markdown_of_a_verification(convert):
    text = convert("markdown", samples.verify_report())
    assert "❌ kbench: 2 failed, 3 passed, 1 skipped" in text
    assert failure()["detail"] in text
    assert failure()["replay"] in text
    assert ["ulp=1", "1", "sqrt/f32/avx2/n:64"] in table_rows(text)
    assert ["contiguous only", "1", "sqrt/f32/avx2/n:9/stride:2"] in table_rows(text)


def test_one_bug_is_told_once_and_hides_no_other(convert):
    made = report([*(failure(f"abs/f16/n:{n}") for n in range(30)), failure(impl="sse4")])
    markdown = convert("markdown", made)
    assert "`abs/f16/avx2/n:0` and 29 more of this kernel" in markdown
    assert "`abs/f16/sse4/n:17`" in markdown
    assert markdown.count("index 16") == 2
    failures = ET.fromstring(convert("junit", made)).iter("failure")
    assert [element.text.count("index 16") for element in failures] == [1, 1]


def test_nothing_checked_is_no_pass(convert):
    assert convert("markdown", report([])).startswith("## ❔ kbench: no results")


def test_a_kernel_that_a_gate_never_timed_is_no_pass(convert):
    text = convert("markdown", samples.untimed_gate_report())
    assert text.startswith("## ❔ kbench: 1 kernel not timed")
    assert "**undecided** at 80%" in text
    assert "- `clip/f32`" in text
    assert "✅" not in text
    junit = ET.fromstring(convert("junit", samples.untimed_gate_report()))
    assert junit.get("errors") == "1"
    assert "1 kernel not timed" in junit.find(".//testcase[@name='gate']/error").get("message")


def test_a_refused_check_is_no_pass(convert):
    made = samples.traced_report()
    text = convert("markdown", made)
    assert text.startswith("## ❔ kbench: 1 refused by the system, 2 passed")
    assert ["no memory", "1", "abs/f32/avx2/n:3"] in table_rows(text)
    assert "no memory" in ET.fromstring(convert("junit", made)).findtext(".//error")


def test_branches_notes_and_errors(convert):
    rows = table_rows(convert("markdown", samples.traced_report()))
    assert ["abs/f32/avx2", "0", "41"] in rows
    assert ["calls memcpy", "1", "abs/f32/avx2/n:1"] in rows
    first, second, _ = csv_rows(convert("csv", samples.traced_report()))
    assert (first["branches_reached"], first["branches_found"]) == ("0", "41")
    assert (second["error_ulp"], second["error_at"]) == ("0.5016", "'-0x1.ce651ep-8")


def test_old_reports_get_their_kernels_and_sides(convert):
    plain = report([result("repeat/f16/n:9", "base", 5)])
    rows = csv_rows(convert("csv", plain, samples.gate_report()))
    found = [(row["kernel"], row["side"]) for row in rows[:3]]
    assert found == [("repeat", ""), ("abs/f32", "base"), ("abs/f32", "head")]
    assert convert("markdown", plain).startswith("## ✅ kbench: 1 passed")


def test_markdown_fits_a_comment_and_puts_bad_news_first(convert):
    failures = [failure(impl=f"lib{n}", detail="é" * 5000) for n in range(100)]
    broken = [report(failures, day=day, label=f"broken{day}") for day in range(20)]
    fine = [samples.timing_report(day=100 + day, label="fine") for day in range(20)]
    text = convert("markdown", *broken, *fine)
    assert len(text.encode()) < 65536
    assert "2000 failed" in text
    assert "`broken19`" in text.split("###")[1]
    assert "\ufffd" not in text


def test_csv(convert):
    rows = csv_rows(convert("csv", samples.gate_report(commit="abc"), samples.verify_report()))
    assert len(rows) == 14
    assert all(None not in row and None not in row.values() for row in rows)
    slower = next(row for row in rows if row["verdict"] == "slower")
    wanted = {"ns_median": "1250", "ratio_low": "1.24", "commit": "abc", "emulated": "false"}
    assert wanted.items() <= slower.items()
    assert [row["detail"] for row in rows if row["dtype"] == "f16"] == [failure()["detail"]]


def test_junit(convert):
    root = ET.fromstring(convert("junit", samples.verify_report(), samples.gate_report()))
    tests = {test.get("name"): test for test in root.iter("testcase")}
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["12", "3", "1"]
    assert len(tests) == 12
    assert len(tests["abs/f32/avx2"]) == 0
    assert failure()["detail"] in tests["abs/f16/avx2"].findtext("failure")
    assert failure()["replay"] in tests["abs/f16/avx2"].findtext("failure")
    assert "relaxed: ulp=1" in tests["sqrt/f32/avx2"].findtext("system-out")
    assert "contiguous only" in tests["sqrt/f32/avx2"].findtext("system-out")
    assert "slower: +25.0%" in tests["sqrt/f32/head/n:10000"].find("failure").get("message")
    assert "could not tell" in tests["sum/f32/head/n:10000"].find("skipped").get("message")
    assert float(tests["add/f32/head/n:10000"].get("time")) == 500e-9


def test_junit_keeps_machines_and_reruns_apart(convert):
    reports = [report([failure()]), report([result("abs/f16/n:17")]), report([], samples.ARM)]
    root = ET.fromstring(convert("junit", *reports))
    assert len({suite.get("name") for suite in root}) == 3
    assert len({(test.get("classname"), test.get("name")) for test in root.iter("testcase")}) == 2
    assert root.get("failures") == "1"


def test_google_benchmarks_own_compare_tool_reads_gbench(convert):
    for name, level in (("old", 1), ("new", 1.5)):
        runs = samples.history(9, 2, lambda *_, level=level: level)
        Path(f"{name}.json").write_text(convert("gbench", *runs))
    tool = [sys.executable, "/usr/share/benchmark/compare.py", "--no-color", "-d", "diff.json"]
    subprocess.run([*tool, "benchmarks", "old.json", "new.json"], check=True)
    row = json.loads(Path("diff.json").read_text())[0]
    assert row["name"] == "op0/f32/avx2/n:1000/stride:1"
    assert [m["time"] for m in row["measurements"]] == pytest.approx([0.5] * 9)
    assert row["utest"]["have_optimal_repetitions"]
    assert row["utest"]["time_pvalue"] < 0.001


def test_bencher_and_gha_have_the_newest_time_of_each_name(convert):
    reports = [report([result(ns=200), failure()], day=2), report([result(ns=100)], day=1)]
    name = "sqrt/f32/avx2/n:1000"
    latency = {"value": 200, "lower_value": 198, "upper_value": 202}
    assert json.loads(convert("bencher", *reports)) == {name: {"latency": latency}}
    variants = [{"measures": {"latency": latency}}]
    assert json.loads(convert("bencher_v1", *reports)) == {name: variants}
    (row,) = json.loads(convert("gha", *reports))
    assert {"name": name, "unit": "ns", "value": 200, "range": "± 2.00"}.items() <= row.items()


def test_trackers_keep_machines_apart(convert):
    reports = [report([result(ns=100)], machine) for machine in (samples.X86, samples.ARM)]
    assert len(json.loads(convert("bencher", *reports))) == 2


def test_trackers_say_when_there_are_no_times(kbench):
    done = kbench("report", *save([samples.verify_report()]), "--format", "gha")
    assert json.loads(done.stdout) == []
    assert "have none" in done.stderr


@pytest.mark.parametrize("name", ["markdown", "junit", "gbench", "bencher", "gha"])
def test_emulated_times_are_marked(convert, name):
    def mentions(machine):
        return convert(name, samples.timing_report(machine=machine)).count("emulat")

    assert mentions(samples.EMULATED) > mentions(samples.ARM)


@pytest.mark.parametrize("text", samples.HOSTILE)
def test_labels_stay_text(convert, text):
    made = samples.hostile_report(text)
    assert json.loads(convert("json", made))["run"]["label"] == text
    assert json.loads(convert("gbench", made))["context"]["label"] == text
    assert f"{text}/n:10" in json.loads(convert("bencher", made))
    assert text in json.loads(convert("gha", made))[0]["extra"]

    row = csv_rows(convert("csv", made))[0]
    assert row["label"] == ("'" + text if text.startswith("=") else text)

    junit = ET.fromstring(convert("junit", made))
    assert junit.find(".//property[@name='label']").get("value") == text
    assert text in junit.findtext(".//failure")

    markdown = convert("markdown", made)
    tags = {element.tag for element in rendered(markdown).iter()}
    assert not tags & {"script", "img", "a", "h1"}
    assert table_rows(markdown)[-1][:3] == ["sqrt/f32/n:1000", text.replace("\n", " "), "1.00 us"]
    assert text in rendered(markdown).findtext("pre/code")


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " =", "\t@"])
def test_a_spreadsheet_sees_no_formula(convert, start):
    (row,) = csv_rows(convert("csv", report([result()], label=f"{start}1")))
    assert row["label"] == f"'{start}1"


def test_bytes_that_are_not_text_leave_the_formats_valid(kbench):
    label = os.fsdecode(b"a\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbf\x01\x1b[31m\xc3\xa9\xe2\x82")
    kbench("run", "--case", "abs/f32/n:9", "--no-time", "--label", label, "--json", "r.json")
    saved = json.loads(Path("r.json").read_bytes())["run"]["label"]
    assert saved.replace("\ufffd", "") == "a\x01\x1b[31mé"
    junit = ET.fromstring(kbench("report", "r.json", "--format", "junit").stdout)
    assert "␁␛[31mé" in junit.find(".//property[@name='label']").get("value")
    for name in ("markdown", "csv", "html"):
        assert "\x1b" not in kbench("report", "r.json", "--format", name).stdout


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.HTML", "<!DOCTYPE"), ("a.xml", "<?xml"), ("a.csv", "name,"), ("summary", "## ")],
)
def test_the_outputs_extension_chooses_the_format(kbench, name, start):
    kbench("report", *save([samples.timing_report()]), "--output", name)
    assert Path(name).read_text().startswith(start)
