"""The HTML dashboard, in headless Chromium."""

from pathlib import Path

import pytest
import sample_reports as samples
from browser import Browser
from sample_reports import failure, report, result, save


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(kbench, browser):
    """Opens the reports' dashboard, which must then have no error and fetch nothing."""

    def show(*reports, **view):
        kbench("report", *save(reports), "--output", "index.html")
        browser.open("index.html", **view)
        return browser

    yield show
    assert not browser.errors()
    requests = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")]
    page = Path("index.html").resolve().as_uri()
    assert {url for url in requests if not url.startswith("data:")} == {page}


def chart(page, section, script):
    return page.element(f"#{section} canvas", f"(chart => {script})(Chart.getChart(e))")


def stepped(run, series):
    return 1.3 if series == 7 and run >= 10 else 1


def test_a_run(show):
    page = show(samples.timing_report())
    assert "Nothing failed" in page.text("#health")
    assert "40% at worst" in page.text("#headroom")
    assert "sqrt/f32/n:" in page.text("#headroom li")
    lines = dict(chart(page, "throughput", "chart.data.datasets.map(d => [d.label, d.data[0].y])"))
    assert lines == pytest.approx({"scalar": 8, "sse4": 32, "avx2": 64, "ceiling": 160})
    assert page.text("#heatmap tbody").split() == ["abs", "80%", "sqrt", "40%"]
    bands = "cacheBands(currentView().fastest, revisions[0].facts.machine.caches)[0]"
    assert page.evaluate(bands) == {"name": "L1", "size": "32 KiB", "end": 4096}


def test_failures_come_with_their_diagnosis_and_no_filter_hides_them(show):
    page = show(samples.verify_report())
    assert "2 failed" in page.text("#health")
    assert failure()["detail"] in page.text("#failures")
    assert failure()["replay"] in page.text("#failures")
    assert "ulp=1" in page.text("#leniency")
    assert "contiguous only" in page.text("#leniency")
    page.enter("#choose-dtypes", "f32")
    assert "2 failed" in page.text("#health")
    assert "The filters hide 2 failures" in page.text("#failures")


def test_one_bug_is_told_once_and_hides_no_other(show):
    page = show(report([*(failure(f"abs/f16/n:{n}") for n in range(30)), failure(impl="sse4")]))
    lines = " ".join(page.text("#health ul").split())
    assert lines == "abs/f16/avx2 ✕ 30 failed abs/f16/sse4/n:17 ✕ 1 failed"
    assert page.element("#failures", "e.querySelectorAll('pre').length") == 2


def test_a_gate(show):
    page = show(samples.gate_report(), samples.timing_report())
    assert "1 slower" in page.text("#health .headline")
    assert "+25.0%" in page.text("#changes li")
    first = " ".join(page.text("#gate tbody tr").split())
    assert first == "sqrt/f32/n:10000 ▲ slower +25.0% +24.0% to +26.0% 1.00 µs 1.25 µs"


def test_an_undecided_run_gets_no_tick(show):
    page = show(samples.untimed_gate_report())
    assert page.text("#health .headline") == "? Could not tell"
    assert page.text("#health li").split() == ["clip/f32", "?", "not", "timed"]
    page = show(samples.traced_report())
    assert page.text("#health .headline") == "? Could not tell"
    assert "0 of 41 branches reached" in page.text("#health")
    assert "no memory" in page.text("#leniency")


def test_it_opens_on_the_machine_that_fails(show):
    page = show(samples.verify_report(machine=samples.ARM), samples.timing_report(day=1))
    assert page.element("#choose-machine", "e.value") == "Other CPU, aarch64"
    page.enter("#choose-machine", "Test CPU, x86_64")
    assert "2 failed" in page.text("#health")


def test_a_mended_failure_is_history(show):
    page = show(report([failure()], commit="a"), report([result()], day=1, commit="b"))
    assert "Nothing failed" in page.text("#health")
    assert "lacks 1 result" in page.text("#changes")
    page.element("#health > p:last-child a", "e.click()")
    assert "1 failed" in page.text("#health")


def test_another_build_of_the_same_commit_is_not_history(show):
    gcc = report([failure()], commit="a", label="gcc")
    page = show(gcc, report([result()], day=1, commit="a", label="clang"))
    assert "1 failed" in page.text("#health")


def test_a_changed_hash(show):
    page = show(report([result()]), report([result(hash="f" * 32)], day=1))
    assert "1 output changed" in page.text("#changes")


def test_filters_are_kept_in_the_address(show):
    page = show(samples.timing_report())
    page.enter("#choose-ops", "abs")
    page.enter("#search", "AVX2 n:1000", "input")
    assert page.text("#matching") == "2 of 18 results"
    fragment = page.evaluate("location.hash")
    assert fragment == "#op=abs&q=AVX2+n:1000"
    page.open("index.html", fragment)
    assert page.text("#matching") == "2 of 18 results"
    page.element("#clear", "e.click()")
    assert page.text("#matching") == "18 results"
    page.evaluate("new Promise(done => (addEventListener('popstate', done), history.back()))")
    assert page.element("#search", "e.value") == "AVX2 n:1000"


def test_a_stale_address_still_opens(show):
    fragment = "machine=gone&run=gone&op=gone&pick=gone&metric=gone&size=7&sort=gone"
    assert "No result matches" in show(samples.timing_report(), fragment=fragment).text("#results")


def test_the_heat_map_leads_to_the_chart_and_the_table_sorts(show):
    page = show(samples.timing_report())
    page.element("#heatmap tbody a", "e.click()")
    assert page.element("#throughput select", "e.value") == "abs/f32"
    page.enter("#choose-figure", "speedup")
    assert page.text("#heatmap tbody td") == "16\N{MULTIPLICATION SIGN}"
    for _ in range(2):
        page.element("#results th:nth-child(3) a", "e.click()")
    assert "sqrt/f32/scalar/n:16000000" in page.text("#results tbody tr")


def test_history_marks_a_lasting_step_on_its_own_machine(show):
    flat = samples.history(16, 20, lambda *_: 2, machine=samples.ARM)
    page = show(*flat, *samples.history(16, 20, stepped))
    assert page.text("#changes .headline") == "1 lasting step"
    assert "op0/f32/avx2/n:100000/stride:2" in page.text("#changes li")
    assert "since c10" in page.text("#changes li")
    assert page.element("#history", "e.querySelectorAll('canvas').length") == 2
    median, low, high = chart(page, "history", "chart.data.datasets.map(d => d.data)")
    assert len(median) == 16
    assert all(a < b < c for a, b, c in zip(low, median, high, strict=True))
    page.enter("#choose-machine", "Other CPU, aarch64")
    assert page.text("#changes .headline") == "No lasting step"
    assert "Test CPU, x86_64 has 1 step" in page.text("#changes")


def test_a_point_tells_its_figures_and_opens_its_run(show):
    page = show(*samples.history(16, 20, stepped, noise=0), height=1600)

    def point(section, index):
        spot = f"chart.getDatasetMeta(0).data[{index}]"
        box = "e.getBoundingClientRect()"
        return chart(page, section, f"[{box}.x + {spot}.x, {box}.y + {spot}.y]")

    page.mouse(*point("throughput", 0))
    assert chart(page, "throughput", "chart.tooltip.title") == ["1,000 elements"]
    page.mouse(*point("history", 3))
    assert chart(page, "history", "chart.tooltip.body[0].lines") == ["10.0 µs (9.90 µs to 10.1 µs)"]
    page.mouse(*point("history", 3), click=True)
    page.await_paint()
    assert page.element("#choose-run", "e.value") == "c3"


def test_emulated_times_are_marked_and_rank_nothing(show):
    page = show(*samples.history(16, 20, stepped, machine=samples.EMULATED))
    assert page.element("#emulated", "!e.hidden")
    assert "emulated" in page.text("#throughput h2")
    assert page.text("#headroom .headline") == "Emulated"
    assert "lasting" not in page.text("#changes")


def test_an_empty_report_is_no_pass(show):
    assert "Nothing was checked" in show(report([])).text("#health")


@pytest.mark.parametrize("text", samples.HOSTILE)
def test_labels_stay_text(show, text):
    page = show(samples.hostile_report(text), samples.hostile_report(text))
    assert page.evaluate("window.broken") is None
    assert page.evaluate("document.images.length") == 0
    for part in ("#where", "#failures pre", "#leniency", "#sources"):
        assert text in page.element(part, "e.textContent")


def test_it_fits_a_phone_and_follows_the_dark_scheme(show):
    reports = [samples.verify_report(label="x" * 90), samples.gate_report(label="x" * 90)]
    page = show(*samples.history(8, 20, stepped), *reports, width=360, scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.element("body", "getComputedStyle(e).backgroundColor") == "rgb(14, 17, 22)"
    page.enter("#choose-run", "x" * 90)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
