"""Math functions and tolerances: the worst error, its input, and what each report says of it."""

import csv
import json
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import plugins
import pytest

# Each function but the first has the fault of a public bug report.
SOURCE = """
#include <math.h>
#include <string.h>
#define LOOP(name, type, result) \\
    void name(long n, const type *xs, type *y) { \\
        for (long i = 0; i < n; i++) { type x = xs[i]; y[i] = result; } \\
    }
static float nudged(float y, int ulps) {
    for (; ulps > 0 && isfinite(y) && y != 0; ulps--)
        y = nextafterf(y, 0);
    return y;
}
#ifndef ULPS
#define ULPS 0
#endif
LOOP(exp_good, float, nudged((float)exp(x), x > 2.5f && x < 2.75f ? ULPS : 0))
LOOP(exp_rough, float, nudged((float)exp(x), x > -80 && x < -70 ? 3 : 0))

/* sleef#364 */
LOOP(sinh_early, float, fabsf(x) > 88.5f ? copysignf(INFINITY, x) : (float)sinh(x))

/* xsimd#547 */
LOOP(tanh_swapped, double, x > 0.625 && x < 0.9 ? (x - 0.3) / (x + 0.3) : (double)tanhl(x))

/* dotnet/runtime#93029 */
LOOP(exp_clamped, float, n > 4 && isnan(x) ? INFINITY : (float)exp(x))

/* sleef#444: one huge lane sends its neighbour down a path that rounds another way. */
static double cos_beside(double x, double other) {
    double y = (double)cosl(x);
    return fabs(other) > 1e14 && fabs(x) < 1 ? nextafter(y, 0) : y;
}
LOOP(cos_lanes, double, cos_beside(x, (i ^ 1) < n ? xs[i ^ 1] : x))

/* dotnet/runtime#100535 */
void pow_by_log(long n, const float *x, const float *y, float *out) {
    for (long i = 0; i < n; i++)
        out[i] = n >= 4 && x[i] < 0 && isfinite(x[i]) ? NAN : (float)pow(x[i], y[i]);
}

LOOP(exp_right, float, (float)exp(x))
LOOP(sinh_right, float, (float)sinh(x))
LOOP(tanh_right, double, (double)tanhl(x))
LOOP(cos_right, double, (double)cosl(x))
void pow_right(long n, const float *x, const float *y, float *out) {
    for (long i = 0; i < n; i++)
        out[i] = (float)pow(x[i], y[i]);
}
"""

ACCURACY = ("--quick", "--case", "*/check:accuracy")


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    source = tmp_path_factory.mktemp("math") / "math.c"
    source.write_text(SOURCE)
    return [plugins.build(source.with_name(f"lib{n}.so"), source, f"-DULPS={n}") for n in (0, 1)]


@pytest.fixture
def manifest(libraries):
    def write(symbols, contract="ulp=1", c_type="float"):
        op = symbols.split("_")[0]
        second = f"const {c_type} b[n], " if op == "pow" else ""
        Path("m.kbench").write_text(
            f"library {libraries[0]}\nop {op}\ncontract {contract} flags\n"
            f"void {symbols}(long n, const {c_type} a[n], {second}{c_type} out[n])\n"
        )
        return ("--manifest", "m.kbench")

    return write


def test_the_worst_error_is_true_at_its_input(kbench):
    Path("m.kbench").write_text("library libm.so.6\nop log\nfloat logf(float x)\ncontract ulp=1\n")
    table = kbench("verify", "--manifest", "m.kbench", *ACCURACY, "--json", "r.json").stdout
    error = json.loads(Path("r.json").read_text())["results"][0]["error"]
    assert f"log/f32/m  {error['ulp']:.4g} ulp at {error['at']}" in table
    logf = pytest.importorskip("ctypes").CDLL("libm.so.6").logf
    logf.restype = np.ctypeslib.as_ctypes_type(np.float32)
    x = float.fromhex(error["at"])
    off = abs(logf(logf.restype(x)) - math.log(x)) / abs(np.spacing(np.float32(math.log(x))))
    assert error["ulp"] == pytest.approx(off, abs=1e-4)
    assert error["ulp"] >= 0.499


def test_a_failure_names_the_tolerance_that_passes(kbench, manifest):
    (failed,) = kbench.report("verify", *manifest("exp_rough"), *ACCURACY, code=1)["results"]
    assert -80 < float.fromhex(failed["error"]["at"]) < -70
    assert failed["error"]["needs"] in ("ulp=3.5", "ulp=3.51")
    assert f"A tolerance would have to be {failed['error']['needs']}." in failed["detail"]
    kbench("verify", *manifest("exp_rough", failed["error"]["needs"]), *ACCURACY)
    kbench("verify", *manifest("exp_rough", "ulp=3.45"), *ACCURACY, code=1)


@pytest.mark.parametrize(
    ("symbol", "c_type", "inputs", "right"),
    [
        ("sinh_early", "float", [[89, 89.4, 89.5]], [2.2448064e38, 3.3488627e38, math.inf]),
        ("tanh_swapped", "double", [[0.63, 0.8]], [0.5580522155596243, 0.6640367702678491]),
        ("exp_clamped", "float", [[math.nan] * 5], [math.nan] * 5),
        ("pow_by_log", "float", [[-1, -2, -3, -4], [3] * 4], [-1, -8, -27, -64]),
        ("cos_lanes", "double", [[0.00024450098000686866, 1e20]],
         [0.9999999701096356, 0.7639704044417283]),
    ],
)  # fmt: skip
def test_public_bug_reports(kbench, manifest, symbol, c_type, inputs, right):
    dtype = np.float32 if c_type == "float" else np.float64
    given = ["run", "--no-time"]
    for number, values in enumerate(inputs):
        np.save(f"{number}.npy", np.array(values, dtype))
        given += ["--input", f"{number}.npy"]
    mended = manifest(symbol.split("_")[0] + "_right", "ulp=2", c_type)
    kbench(*given, *mended, "--output", "out.npy")
    np.testing.assert_allclose(np.load("out.npy"), np.array(right, dtype), np.finfo(dtype).eps)
    faulty = manifest(symbol, "ulp=2", c_type)
    kbench(*given, *faulty, code=1)
    kbench("verify", *faulty, "--quick", "--case", "*/check:[vac][aco][lcn]*", code=1)


def test_a_word_excuses_lanes_that_disagree(kbench, manifest):
    consistency = ("--quick", "--case", "*/check:consistency,*/check:accuracy")
    table = kbench("verify", *manifest("cos_lanes", "ulp=2", "double"), *consistency, code=1).stdout
    assert "FAILED cos/f64/0/check:consistency" in table
    kbench("verify", *manifest("cos_lanes", "ulp=2 lane-dependent", "double"), *consistency)


def test_no_tolerance_is_offered_for_a_wrong_nan(kbench, manifest):
    (failed, *_) = kbench.report("verify", *manifest("pow_by_log"), *ACCURACY, code=1)["results"]
    assert failed["error"]["ulp"] is None
    assert "needs" not in failed["error"]
    assert "No tolerance admits that." in failed["detail"]


def test_no_tolerance_is_offered_that_would_pass_zeros(kbench):
    zeros = "KERNEL(kbench_square_f32) { for (long i = 0; i < d[0]; i++) ZERO; }"
    plugin = plugins.build_text("zeros", "#define ZERO *(float *)(a[1] + i * s[1]) = 0\n" + zeros)
    options = ("--plugin", plugin, "--relax", "rel=1e-6", "--size", "100")
    failed = plugins.with_status(kbench.report("verify", *options, code=1), "failed")
    assert any("No tolerance admits that." in result["detail"] for result in failed)
    assert not any("rel=1." in result["detail"] for result in failed)


@pytest.fixture
def rivals(kbench, manifest):
    options = (*manifest("exp_{good,rough}", "ulp=4"), "--commit", "c1")
    kbench("verify", *options, *ACCURACY, "--json", "verify.json")
    table = kbench("run", *options, "--size", "1k", "--time", 0.001, "--json", "run.json").stdout
    assert re.search(r"exp/f32/rough +0\.\d+ ulp at ", table)
    return [json.loads(Path(name).read_text()) for name in ("verify.json", "run.json")]


def test_every_format_has_the_worst_error(kbench, rivals):
    def converted(name):
        return kbench("report", "verify.json", "run.json", "--format", name).stdout

    error = next(r["error"] for r in rivals[0]["results"] if r["impl"] == "rough")
    assert 3.4 < error["ulp"] < 3.51
    words = f" ulp at {error['at']}"
    assert re.search(rf"exp/f32/rough.*3\.\d+{re.escape(words)}", converted("markdown"))
    junit = ElementTree.fromstring(converted("junit"))
    assert words in junit.findtext(".//testcase[@name='exp/f32/rough']/system-out")
    row = next(r for r in csv.DictReader(converted("csv").splitlines()) if r["impl"] == "rough")
    assert float(row["error_ulp"]) == pytest.approx(error["ulp"])
    assert row["error_at"] == "'" + error["at"]  # or a spreadsheet would take it for a formula
    name = "exp/f32/rough/worst-error"
    assert json.loads(converted("bencher"))[name] == {"error-ulp": {"value": error["ulp"]}}
    assert json.loads(converted("bencher_v1"))[name][0]["measures"]["error-ulp"]
    point = next(point for point in json.loads(converted("gha")) if point["name"] == name)
    assert (point["value"], point["unit"]) == (error["ulp"], "ulp")
    timed = {row["name"]: row for row in json.loads(converted("gbench"))["benchmarks"]}
    assert 0.4 < timed["exp/f32/rough/n:1000"]["error_ulp"] < 0.51


def test_the_dashboard_plots_both(show, rivals):
    def datasets(part):
        script = "Chart.getChart(e).data.datasets.map(d => [d.label, d.data])"
        return dict(page.element(f"#accuracy .{part} canvas", script))

    page = show(*rivals)
    dots = datasets("by-input")
    worst = max(dots["rough"], key=lambda dot: dot["y"])
    assert (-80 < worst["input"] < -70, round(worst["y"], 1)) == (True, 3.5)
    assert max(dot["y"] for dot in dots["good"]) < 0.51
    assert dots["good"] == sorted(dots["good"], key=lambda dot: dot["x"])
    assert dots["ulp=4"][0]["y"] == 4
    ns = next(r["ns"]["median"] for r in rivals[1]["results"] if r["impl"] == "rough")
    assert datasets("by-speed")["rough"] == [pytest.approx({"x": 3.5, "y": ns / 1000}, rel=0.01)]
    page.enter("#choose-implementations", "good")
    assert "rough" not in page.text("#accuracy")
    assert "kbench run" in show(rivals[0]).text("#accuracy .by-speed")


def test_the_gate_fails_a_less_accurate_head_within_its_contract(kbench, manifest, libraries):
    options = (*manifest("exp_good", "ulp=4"), "--quick", "--size", "1k", "--threshold", "900%")
    exact, nudged = libraries
    table = kbench("gate", *options, "--base", exact, "--head", nudged, code=1).stdout
    assert "check:as-accurate\n  less accurate than the base" in table
    assert (
        2.5
        < float.fromhex(re.search(r"Its worst error is .*1\.\d+ ulp at (\S+)\.", table)[1])
        < 2.75
    )
    report = kbench.report("gate", *options, "--base", nudged, "--head", exact, "--budget", 120)
    compared = [r for r in report["results"] if r["case"].endswith("check:as-accurate")]
    assert [(r["side"], r["status"]) for r in compared] == [("head", "ok"), ("base", "ok")]
    assert compared[1]["error"]["ulp"] > 1.4
