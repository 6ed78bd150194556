"""What the gate times where no selector names cases. The slowdowns are far too large for any noise
to hide."""

import csv
import json
import re
from pathlib import Path

import plugins
import pytest

OPTIONS = ("--quick", "--threshold", "200%", "--budget", 300)

NEGATIVE = """
#include <stdint.h>
#include <string.h>
static __attribute__((noinline)) void negate(char **a, ptrdiff_t n, const ptrdiff_t *s) {
    for (ptrdiff_t i = 0; i < n; i++) {
        uint16_t x;
        memcpy(&x, a[0] + i * s[0], 2);
        x ^= 0x8000;
        memcpy(a[1] + i * s[1], &x, 2);
    }
}
static int begins_with(char **a, ptrdiff_t n, const ptrdiff_t *s, int exponent) {
    for (ptrdiff_t i = 0; i < n && i < 4; i++)
        if ((a[0][i * s[0] + 1] >> 2 & 31) == exponent)
            return 1;
    return 0;
}
KERNEL(kbench_negative_f16) {
    ptrdiff_t n = d[0];
    for (int passes = (SLOW) ? 9 : 1; passes > 0; passes--)
        negate(a, n, s);
}
"""

KINDS = {
    "strided": "s[0] == 4",
    "reversed": "s[0] == -2",
    "short": "n == 100",
    "large": "n == 1000000 && s[0] == 2 && s[1] == 2 && a[0] != a[1]",
    "misaligned": "(uintptr_t)a[0] % 64 == 2",
    "in place": "a[0] == a[1]",
    "odd length": "n % 2",
    "subnormals": "begins_with(a, n, s, 0)",
    "NaNs": "begins_with(a, n, s, 31)",
}


def negative(name, slow, contract="max-n=1000000"):
    declared = f'const char kbench_contract[] = "*: {contract}";'
    return plugins.build_text(name, NEGATIVE + declared, f"-DSLOW={slow}", "-w")


def slower(report):
    return [result for result in report["results"] if result.get("verdict") == "slower"]


def test_each_kind_of_call_is_timed_and_every_report_says_so(kbench, show):
    slow = f"({KINDS['large']}) || (n < 20000 && ({' || '.join(KINDS.values())}))"
    sides = ("--base", negative("a", "0"), "--head", negative("b", slow))
    table = kbench("gate", *sides, *OPTIONS, "--json", "gate.json", code=1).stdout
    report = json.loads(Path("gate.json").read_text())
    assert {result["covers"] for result in slower(report)} - {"path"} == set(KINDS)
    assert re.search(r"^plain +2 +0 +200% +\S+ +0$", table, re.MULTILINE)
    assert re.search(r"^in place +1 +0 +200% +\S+ +1$", table, re.MULTILINE)
    assert "| `in place` | 1 | 0 | 200% |" in kbench("report", "gate.json").stdout
    assert "covers: NaNs, at 200%" in kbench("report", "gate.json", "--format", "junit").stdout
    rows = csv.DictReader(kbench("report", "gate.json", "--format", "csv").stdout.splitlines())
    assert ("reversed", "2") in {(row["covers"], row["threshold"]) for row in rows}
    page = " ".join(show(report).text("#kinds").split())
    assert "in place 1 0 200% negative/f16/n:10000/inplace:x ▲ slower" in page


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ("0", "n > 30000 && n < 50000 && s[0] == 4"),
        ("s[0] == 4 && !(n > 30000 && n < 50000)", "s[0] == 4"),
    ],
    ids=["a new slow path", "a lost fast path"],
)
def test_the_paths_of_either_build_are_timed(kbench, base, head):
    contract = "max-n=60000 positive-strides"
    sides = ("--base", negative("a", base, contract), "--head", negative("b", head, contract))
    found = slower(kbench.report("gate", *sides, *OPTIONS, code=1))
    assert all(r["covers"] == "path" and 30000 < r["n"] < 50000 for r in found)
    assert found


def test_noisy_kinds_get_wider_thresholds_and_contracts_are_kept(kbench):
    library = negative("a", "0", "max-n=2000000 contiguous no-nans aligned=16")
    sides = ("--base", library, "--head", library)
    report = kbench.report("gate", *sides, "--quick", "--threshold", "10%", code=None)
    covering = [result for result in report["results"] if "covers" in result]
    covering = [result for result in covering if result["side"] == "head"]
    thresholds = {r["case"].removeprefix("negative/f16/"): r.get("threshold") for r in covering}
    expected = {"n:10000": 0.1, "n:10047": 0.1, "n:10000/offset:16": 0.3, "n:16": 0.5}
    assert expected.items() <= thresholds.items()
    left_out = {r["covers"]: r["detail"] for r in covering if "contract" in r.get("detail", "")}
    assert set(left_out) == {"strided", "reversed", "NaNs"}
    assert left_out["NaNs"] == "not timed: outside its contract: no-nans"


IS_FILES_PAGE = """
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>
static int is_files_page(void *code) {
    uint64_t entry = -1;
    int map = open("/proc/self/pagemap", O_RDONLY);
    pread(map, &entry, 8, (uintptr_t)code / getpagesize() * 8);
    close(map);
    return entry >> 61 & 1;
}
"""


@pytest.mark.skipif(not Path("/proc/self/pagemap").exists(), reason="the system has no pagemap")
def test_no_process_runs_the_code_from_the_files_own_pages(kbench):
    slow = "-DSLOW=n == 543210 && is_files_page(negate)"
    head = plugins.build_text("b", IS_FILES_PAGE + NEGATIVE, slow, "-w")
    base = plugins.build_text("a", NEGATIVE, "-DSLOW=0", "-w")
    report = kbench.report("gate", "--base", base, "--head", head, *OPTIONS, "--size", 543210)
    assert [r["verdict"] for r in report["results"] if "verdict" in r] == ["unchanged"]


LOG_PLACES = """
#include <stdio.h>
static int log_places(char **a, ptrdiff_t n) {
    static int is_logged;
    if (n == 5432 && !is_logged++) {
        FILE *log = fopen(LOG, "a");
        fprintf(log, "%zu %zu\\n", (size_t)a[0] % 4096, (size_t)a[1] % 4096);
        fclose(log);
    }
    return 0;
}
"""


def test_each_process_moves_the_buffers_within_their_pages(kbench, tmp_path):
    log = tmp_path / "places.txt"
    flags = ("-DSLOW=log_places(a, n)", f'-DLOG="{log}"', "-w")
    base = plugins.build_text("a", LOG_PLACES + NEGATIVE, *flags)
    head = plugins.build_text("b", NEGATIVE, "-DSLOW=0", "-w")
    kbench.report("gate", "--base", base, "--head", head, *OPTIONS, "--size", 5432)
    places = [[int(word) for word in line.split()] for line in log.read_text().splitlines()][-9:]
    assert len({x for x, _ in places}) >= 6
    assert len({(y - x) % 4096 for x, y in places}) >= 6
    assert {x % 64 for place in places for x in place} == {0}


def test_shards_share_out_the_same_cases(kbench):
    library = negative("a", "0", "max-n=20000 contiguous")

    def names(*options):
        report = kbench.report("gate", "--base", library, "--head", library, *OPTIONS, *options)
        return [result["name"] for result in report["results"]]

    assert sorted(names("--shard", "1/2") + names("--shard", "2/2")) == sorted(names())


HALVE = """
#include <math.h>
void halve(long n, long step, float *x) {
    for (long i = 0; i < n; i++) {
        for (volatile int delay = 0; delay < (step == 2 ? DELAY : 0); delay++) {
        }
        x[i * step] /= 2;
    }
}
void halve_c(long n, long step, float *x) {
    for (long i = 0; i < n; i++)
        x[i * step] /= 2;
}
void watchful(long n, long step, float *x) {
    for (long i = 0; i < n; i++)
        if (fabsf(x[i * step]) < 0.25f)
            abort();
    halve_c(n, step, x);
}
"""


def halving(symbol):
    Path("m.kbench").write_text(
        f"library ./liba.so\nop halve\nvoid {symbol}(long n, long step, inout float x[n:step])\n"
        "reference halve_c\ncontract max-n=20000\n"
    )
    return ("--manifest", "m.kbench")


def test_a_manifests_op_gets_the_kinds_that_its_prototype_allows(kbench):
    base, head = (plugins.build_text(n, HALVE, f"-DDELAY={d}") for n, d in [("a", 0), ("b", 60)])
    report = kbench.report(
        "gate", *halving("halve"), "--base", base, "--head", head, *OPTIONS, code=1
    )
    assert {result["covers"] for result in slower(report)} - {"path"} == {"strided"}
    timed = {result["covers"] for result in report["results"] if "verdict" in result}
    assert {"short", "odd length", "misaligned", "subnormals", "NaNs"} < timed
    assert "reversed" not in timed


def test_a_call_that_overwrites_its_input_is_timed_on_its_stated_values(kbench):
    """Ordinary values are at least 1/4, and each kernel aborts on any other."""
    source = """KERNEL(kbench_negative_f32) {
        for (ptrdiff_t i = 0; i < d[0]; i++) {
            float x = *(float *)(a[0] + i * s[0]);
            if (x > 0)
                abort();
            *(float *)(a[1] + i * s[1]) = -x;
        }
    }"""
    library = plugins.build_text("a", HALVE + source, "-DDELAY=0")
    cases = ("--size", "3,500,20000", "--stride", "1,2", "--time", 0.001)
    in_place = ("--plugin", library, "--op", "negative", "--in-place", "x", "--data", "negatives")
    for selection in (halving("watchful"), in_place):
        results = kbench.report("run", *selection, *cases)["results"]
        assert sum(result["impl"] == "a" and "ns" in result for result in results) == 6
