"""The HTML dashboard, in headless Chromium."""

import pytest
import sample_reports as samples
from sample_reports import failure, report, result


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
    page.back()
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


def words(page, selector):
    return " ".join(page.text(selector).split())


def test_a_gate_states_its_outcome_and_threshold(show):
    made = report(
        samples.duel("abs/f32/n:9", "unchanged", 1.49), command="kbench gate --threshold 80"
    )
    page = show(made)
    assert page.text("#changes .headline") == "✓ Gate passed at 80%"
    assert "+49.0%" in page.text("#changes li")
    assert "Gate passed at 80%" in page.text("#gate h2")
    assert show(samples.gate_report()).text("#changes .headline") == "✕ Gate failed at 5%"
    page = show(samples.untimed_gate_report())
    assert page.text("#changes .headline") == "? Gate undecided at 80%"
    page.enter("#choose-figure", "passed")
    assert words(page, "#heatmap tbody") == "abs ✓ 1 clip ?"


@pytest.mark.parametrize("ratio", [1.494501, 1.494499, 1.49450000001])
def test_a_change_is_rounded_once(show, ratio):
    page = show(report(samples.duel("abs/f32/n:9", "slower", ratio), command="kbench gate"))
    assert page.text("#gate tbody b") == f"{100 * (ratio - 1):+.1f}%"


def test_a_case_is_found_by_the_name_that_the_page_shows(show):
    page = show(report([result("repeat/f16/n:1000/count:0..7", ns=99), result(ns=9)]))
    page.enter("#search", page.text("#headroom li code"), "input")
    assert page.text("#matching") == "1 of 2 results"


def test_the_ceiling_card_gives_a_time_and_an_implementation(show):
    assert show(samples.timing_report()).text("#headroom li small") == "avx2, 125 ns, worst of 3"


def test_cards_put_a_plug_in_first_and_say_what_they_leave_out(show):
    paces = {"scalar": 900, "portable": 800, "sse4": 700, "avx2": 600, "avx512": 500, "mine": 650}
    cases = [f"op{i}/f32/n:1000" for i in range(7)]
    results = [result(case, impl, ns) for case in cases for impl, ns in paces.items()]
    page = show(report(results))
    assert words(page, "#health li") == "mine ✓ 7"
    assert page.text("#health .more") == "Show more (1 left)"
    assert page.text("#headroom li small") == "mine, 650 ns"
    assert page.text("#headroom .more") == "Show more (9 left)"


@pytest.mark.parametrize("release", ["0.2", "0.3"])
def test_a_tune_report_names_its_winner(show, kbench, release):
    results = [
        result(impl=name, ns=ns)
        for name, ns in (("avx2-x8", 99), ("avx2-x1", 100), ("sse4-x1", 200))
    ]
    facts = {"command": "kbench tune"}
    if release == "0.2":
        results.append(result(impl="tuned", detail="avx2-x1"))
    else:
        results[1]["winner"], facts["job"] = True, "tune"
    page = show(report(results, **facts))
    assert (
        words(page, "#tuning tbody")
        == "sqrt/f32/n:1000 avx2-x1 100 ns 3 2.0\N{MULTIPLICATION SIGN}"
    )
    assert "avx2-x1 (winner)" in kbench("report", "report-0.json").stdout


def test_machines_stand_side_by_side_and_charts_name_theirs(show):
    page = show(report([result(impl="neon", ns=150)], samples.ARM), report([result(ns=100)], day=1))
    assert "Test CPU, x86_64" in page.text("#machines th:nth-child(2)")
    assert "Other CPU, aarch64" in page.text("#machines th:nth-child(3)")
    assert (
        words(page, "#machines tbody") == "sqrt/f32/n:1000 100 ns avx2, fastest 150 ns neon, +50.0%"
    )
    for section in ("throughput", "heatmap"):
        assert "Test CPU, x86_64" in page.text(f"#{section} h3")


def test_a_step_leads_to_its_chart_when_the_newest_run_timed_nothing(show):
    verification = report([result()], day=99, commit="c99", command="kbench verify")
    page = show(*samples.history(16, 20, stepped), verification)
    page.element("#changes li a", "e.click()")
    assert page.text("#history h3") == "op0/f32/avx2/n:100000/stride:2 on Test CPU, x86_64"


def test_a_link_lifts_the_filters_that_hide_its_failure(show):
    page = show(samples.verify_report(), fragment="dtype=f32&q=nothing&op=abs")
    page.element("#health li a", "e.click()")
    assert failure()["detail"] in page.text("#failures")
    assert page.evaluate("location.hash") == "#op=abs&pick=abs/f16/avx2/n:17"


def test_enter_keeps_the_focus(show):
    page = show(samples.timing_report())
    page.press_enter("#results th:nth-child(3) a")
    assert page.evaluate("document.activeElement.textContent") == "Time ↑"
    page.press_enter("#results .more")
    assert page.evaluate("document.activeElement.rowIndex") == 16
    page.press_enter("#headroom li a")
    assert page.evaluate("document.activeElement.id") == "throughput"
    page.enter("#choose-ops", "abs")
    page.press_enter("#clear")
    assert page.evaluate("document.activeElement.id") == "filters"


def test_a_hidden_line_is_kept_in_the_address(show):
    page = show(samples.timing_report(), height=1600)
    box, frame = "chart.legend.legendHitBoxes[1]", "e.getBoundingClientRect()"
    spot = f"[{frame}.x + {box}.left + 9, {frame}.y + {box}.top + 5]"
    page.mouse(*chart(page, "throughput", spot), click=True)
    page.await_paint()
    assert page.evaluate("location.hash") == "#hide=sse4"
    page.open("index.html", "hide=sse4")
    assert chart(page, "throughput", "[0, 1].map(i => chart.isDatasetVisible(i))") == [True, False]


def test_back_undoes_a_whole_search_and_nothing_else(show):
    page = show(samples.timing_report())
    page.enter("#choose-ops", "abs")
    for text in ("a", "av", "avx"):
        page.enter("#search", text, "input")
    page.back()
    assert page.evaluate("location.hash") == "#op=abs"
    assert page.element("#search", "e.value") == ""


def test_an_unknown_run_is_said_to_be_so(show):
    page = show(*samples.history(3, 1, stepped), fragment="run=gone")
    assert (
        page.text("#unknown") == "These reports have no run “gone”. This is c2 on Test CPU, x86_64."
    )
    page.enter("#choose-run", "c1")
    assert page.element("#unknown", "e.hidden")
