"""Reading reports, and merging them."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import sample_reports as samples
from sample_reports import report, result, save

QUICK_RUN = ["run", "--op", "abs,repeat", "--dtype", "f16,u8", "--size", "99,1k"]


def closed(schema):
    """The schema with no room for a field that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


@pytest.fixture(scope="module")
def schema(root):
    schema = json.loads((root / "docs/report.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(closed(schema))


def merge(kbench, *files):
    return json.loads(kbench("report", *files, "--format", "json").stdout)


def split(merged):
    reports = [{"format": "kbench-report", "version": 1, **s} for s in merged["sources"]]
    for made in reports:
        made["results"] = []
    for item in merged["results"]:
        reports[item.pop("source")]["results"].append(item)
    return reports


@pytest.mark.parametrize("command", ["run", "verify", "gate"])
def test_real_reports_fit_the_schema_and_read_back(kbench, schema, command):
    options = {
        "run": ["--size", "1k", "--time", "0.001"],
        "verify": ["--plugin", kbench.library, "--relax", "contiguous"],
        "gate": ["--base", kbench.library, "--head", kbench.library, "--budget", "0.2"],
    }[command]
    kbench(command, "--op", "abs", "--dtype", "i64", *options, "--json", "r.json", code=None)
    text = Path("r.json").read_text()
    schema.validate(json.loads(text))
    assert json.loads(text)["results"]
    assert kbench("report", "r.json", "--format", "json").stdout == text


def test_a_report_of_the_first_release_opens_whole(kbench, root, schema):
    """Never regenerate this file: it is the promise that old reports stay readable."""
    path = root / "tests/data/report-v1.json"
    stored = json.loads(path.read_text())
    schema.validate(stored)
    assert merge(kbench, path) == stored
    fields = {key for item in stored["results"] for key in item}
    assert {"ns", "ratio", "verdict", "checks", "relaxed", "detail", "replay", "source"} <= fields


def test_a_gate_records_its_job_threshold_kernels_and_sides(kbench):
    sides = ["--base", kbench.library, "--head", kbench.library]
    options = ["--op=repeat", "--size", "9", "--quick", "--threshold", "80", "--budget", "1e-6"]
    made = kbench.report("gate", "--jobs", "1", *options, "--label=x", *sides, code=3)
    assert made["run"]["threshold"] == 0.8
    assert made["run"]["job"].startswith("gate --op repeat --size 9 --quick --threshold 80 --b")
    assert "--label" not in made["run"]["job"]
    found = {(item["kernel"], item["side"], item["impl"]) for item in made["results"]}
    assert found == {("repeat", "base", "base"), ("repeat", "head", "head")}


def test_options_may_follow_files_and_hold_any_text(kbench, monkeypatch):
    monkeypatch.setenv("POSIXLY_CORRECT", "1")
    kbench("run", "--case", "abs/f32/n:9", "--no-time", "--label", "!#:+", "--json", "!#:+")
    assert "!#:+" in kbench("report", "!#:+", "--format", "csv").stdout
    assert "did you mean '--format'" in kbench.refuses("report", "!#:+", "--forma", "csv")
    assert "missing argument" in kbench.refuses("report", "!#:+", "--format")
    assert "takes no value" in kbench.refuses("compare", "--all=1")


def test_merging_loses_nothing_and_merges_again(kbench, schema):
    rng = random.Random(5)
    awkward = [result(ns=rng.lognormvariate(0, 30), checks=5000000000000001) for _ in range(200)]
    reports = [
        samples.gate_report(commit="a"),
        samples.verify_report(machine=samples.EMULATED, label="é", seed=str(2**64 - 1)),
        samples.traced_report(),
        report(awkward, shard="2/2"),
        report([], shard="1/2"),
        *map(samples.hostile_report, samples.HOSTILE),
    ]
    files = save(reports)
    kbench("report", *files[:5], "--output", "first.json")
    merged = merge(kbench, "first.json", *files[5:])
    schema.validate(merged)
    assert merged == merge(kbench, *files)
    assert split(merged) == reports


def test_four_shards_through_gnu_parallel_make_one_run(kbench):
    whole = kbench.report(*QUICK_RUN, "--no-time")
    command = [kbench.path, *QUICK_RUN, "--no-time", "--shard", "{}/4", "--json", "s{}.json"]
    subprocess.run(["parallel", "--will-cite", "-q", *command, ":::", *"1234"], check=True)
    merged = merge(kbench, *Path().glob("s?.json"))
    assert {item["source"] for item in merged["results"]} == {0, 1, 2, 3}
    assert merged["run"]["shard"] is None

    def hashes(made):
        return sorted((item["name"], item["hash"]) for item in made["results"])

    assert hashes(merged) == hashes(whole)
    assert "shard 3/4 is missing" in kbench.refuses("report", "s1.json", "s2.json", "s4.json")
    shutil.copy("s2.json", "again.json")
    error = kbench.refuses("report", *Path().glob("s?.json"), "again.json")
    assert "shard 2/4 is doubled, in s2.json and again.json" in error


def shard(text, job="run --op abs", **facts):
    name = text.replace("/", " of ")
    return report([], shard=text, command=f"kbench {job} --shard {text} '--json={name}'", **facts)


OTHER_X86 = samples.X86 | {"cpu": "Another x86"}


@pytest.mark.parametrize(
    "reports",
    [
        [shard("1/2"), shard("2/2", machine=OTHER_X86)],
        [shard(s, machine=m) for s in ("1/2", "2/2") for m in (samples.X86, OTHER_X86)],
        [shard(s, machine=m) for s in ("1/2", "2/2") for m in (samples.X86, samples.ARM)],
        [shard(s, job) for s in ("2/2", "1/2") for job in ("run", "verify")],
        [shard(s, commit=commit) for s in ("1/2", "2/2") for commit in "ab"],
        [shard("1/2", "run --jobs 8"), shard("2/2", "run")],
    ],
)
def test_whole_sets_of_shards_merge(kbench, reports):
    assert len(merge(kbench, *save(reports))["sources"]) == len(reports)


@pytest.mark.parametrize(
    ("reports", "words"),
    [
        ([shard("2/2")], "shard 1/2 is missing for 'run --op abs'"),
        ([shard("1/1000000")], "shard 2/1000000 and 999998 more are missing"),
        ([shard("1/2"), shard("1/2")], "doubled"),
        ([shard("1/2"), shard("2/2"), shard("2/2", machine=OTHER_X86)], "doubled"),
        ([shard("1/2"), shard("2/2", "run --op sqrt")], "missing"),
        ([shard("1/2"), shard("2/2", machine=samples.ARM)], "missing"),
        ([shard("1/2", commit="a"), shard("2/2", commit="b")], "commit a"),
        ([shard("1/2"), shard("2/3"), shard("3/3")], "missing"),
    ],
)
def test_shards_of_different_runs_do_not_fill_a_gap(kbench, reports, words):
    assert words in kbench.refuses("report", *save(reports))


CLEAN = json.dumps(samples.timing_report(), indent=1)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN.replace("\n", "\n\n") + "\n\n",
        CLEAN.replace(result()["hash"], result()["hash"].upper()),
        json.dumps(json.loads(CLEAN), sort_keys=True),
        CLEAN.replace('"status"', '"added_later": [1], "status"'),
    ],
    ids=["crlf", "bom", "blank lines", "upper-case hex", "sorted keys", "unknown field"],
)
def test_files_as_people_save_them_read_the_same(kbench, text):
    done = kbench("report", "-", "--format", "json", input=text)
    assert json.loads(done.stdout) == json.loads(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (CLEAN[:-40], "truncated"),
        ("name,time\n", "not a kbench report"),
        ('{"results": [{"command": "ls"}]}', "not a kbench report"),
        ('{"results": [7], "format": "kbench-report", "version": 2}', "version 2 is newer"),
        (CLEAN + CLEAN, "more text follows"),
        (CLEAN.replace('"machine":', '"machine"'), "invalid JSON at line 4"),
        (CLEAN.replace('"ok"', '"fine"'), """result 1: "status": 'fine' is not one of 'ok',"""),
        (CLEAN.replace(":00Z", ":00+05:30"), '"date": expected a time in UTC'),
        (CLEAN.replace('"median": 250.0', '"median": 1e999'), 'result 2: "ns": "median"'),
        (CLEAN.replace('"n": 1000,', '"n": -1,'), '"n"'),
        (CLEAN.replace('"impl"', '"source": 1, "impl"'), "no such source"),
        (CLEAN.replace('"cpu"', '"CPU"'), '"cpu" is missing'),
        (CLEAN.replace('"shard": null', '"shard": "5/4"'), '"shard"'),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_report_is_refused_with_its_file_and_cause(kbench, text, cause):
    Path("bad.json").write_text(text)
    Path("good.json").write_text(CLEAN)
    Path("kept.html").write_text("kept")
    error = kbench.refuses("report", "good.json", "bad.json", "--output", "kept.html")
    assert "bad.json: " in error
    assert cause in error
    assert Path("kept.html").read_text() == "kept"
    assert kbench.refuses("compare", "good.json", "bad.json") == error


def test_bad_usage(kbench):
    (path,) = save([samples.timing_report()])
    assert "at least one file" in kbench.refuses("report")
    assert "did you mean 'junit'" in kbench.refuses("report", path, "--format", "xunit")
    assert "absent.json" in kbench.refuses("report", "absent.json")
    assert "cannot write" in kbench.refuses("report", path, "--output", "no/such/folder.md")
    assert "cannot write" in kbench.refuses("report", path, "--output", "/dev/full")


def test_a_history_can_be_merged_into_itself(kbench):
    first, second = save([samples.timing_report(commit=commit) for commit in "ab"])
    kbench("report", first, second, "--output", first)
    assert [s["run"]["commit"] for s in json.loads(first.read_text())["sources"]] == ["a", "b"]
