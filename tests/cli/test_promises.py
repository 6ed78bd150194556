"""What a verdict promises: it is earned, and it depends on nothing but the kernel."""

import os
import re
import resource
from pathlib import Path

import pytest
from plugins import ROOT, build, build_text, with_status

SANITIZED = bool(os.environ.get("KBENCH_SANITIZED"))
needs_plain_build = pytest.mark.skipif(SANITIZED, reason="ASan needs terabytes, and much time")

OTHERS = [f"{op}_{t}" for op in ("add", "subtract", "multiply") for t in ("i8", "u8", "i16", "u16")]


def kit(name, text):
    Path(f"{name}.c").write_text(f'#include "kit.h"\n{text}')
    return build(f"lib{name}.so", f"{name}.c", f"-I{ROOT}/tests/faults")


def failures(report):
    return [r["detail"] for r in with_status(report, "failed")]


@needs_plain_build
def test_a_kernel_gets_the_same_calls_in_any_company(kbench):
    source = """UNARY(negative, i32) {
        right(c, 0, c.n * 4 >= 4 << 20 && c.n * 4 < 16 << 20 ? c.n / 16 * 16 : c.n);
    }"""
    source += "".join(
        f"BINARY({name.replace('_', ', ')}) {{ right(c, 0, c.n); }}" for name in OTHERS
    )
    options = ("verify", "--plugin", kit("band", source), "--case", "negative/*/check:*")
    alone = kbench.report(*options, "--op", "negative", "--jobs", 1, code=1)
    among = kbench.report(*options, "--jobs", 64, code=1)
    assert alone["results"] == among["results"]


@needs_plain_build
def test_many_jobs_leave_out_no_large_call(kbench):
    source = "UNARY(negative, u8) { right(c, 0, c.n >= 64 << 20 ? c.n / 64 * 64 : c.n); }"
    options = ("--plugin", kit("stream", source), "--jobs", 64)
    assert "size-dependent path" in failures(kbench.report("verify", *options, code=1))[0]


@needs_plain_build
def test_a_check_that_the_system_refused_is_no_pass(kbench):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (20000 << 10, 20000 << 10))

    plugin = build_text("odd", "KERNEL(kbench_abs_u8) { COPY if (d[0] == 77) a[1][0]++; }")
    done = kbench("verify", "--plugin", plugin, code=None, preexec_fn=cap)
    assert done.returncode in (1, 3)
    right = build_text("right", "KERNEL(kbench_abs_u8) { COPY }")
    done = kbench("verify", "--plugin", right, code=3, preexec_fn=cap)
    assert "PASSED" not in done.stdout
    assert "refused" in done.stdout + done.stderr


REORDERED_SUM = """const char kbench_contract[] = "sum: order nan-bits zero-sign flags";
REDUCTION(sum, %s) {
    double lanes[4] = {0};
    for (ptrdiff_t i = 0; i < c.n; i++)
        lanes[i %% 4] += %s ? 0 : as_float(c.t, get(c, 0, i));
    put(c, 0, from_float(c.t, (float)(lanes[0] + lanes[1] + lanes[2] + lanes[3])));
}"""


@pytest.mark.parametrize("dtype", ["f32", "f16"])
@pytest.mark.parametrize("dropped", ["i >= c.n - c.n / 4", "i == c.n - 1", "true", "false"])
def test_order_does_not_excuse_a_long_sum_that_drops_elements(kbench, dtype, dropped):
    plugin = ("--plugin", kit("sum", REORDERED_SUM % (dtype, f"c.n > 4000000 && {dropped}")))
    code = int(dropped != "false")
    kbench("run", *plugin, "--impl", "sum", "--size", "5M", "--stride", 1, "--no-time", code=code)
    if not SANITIZED and dropped != "true":
        kbench("verify", *plugin, "--case", "*/check:large", code=code)


def test_gate_times_a_kernel_on_cases_that_its_contract_allows(kbench):
    source = """const char kbench_contract[] = "clip: array-bounds;abs: multiple-of=7;*: max-n=70";
    UNARY(abs, u8) { right(c, 0, c.n); }
    CLIP(u8) {
        for (int i = 0; i < %d; i++) { right(c, 0, c.n); __asm__ volatile("" ::: "memory"); }
    }
    """
    source = source.replace("clip: array-bounds", "clip: array-bounds not-in-place")
    libraries = ("--base", kit("old", source % 1), "--head", kit("new", source % 30))
    report = kbench.report(
        "gate", *libraries, "--quick", "--threshold", "300%", "--budget", 120, code=1
    )
    verdicts = {(r["op"], r["verdict"]) for r in report["results"] if "verdict" in r}
    assert verdicts == {("abs", "unchanged"), ("clip", "slower")}


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        ("sqrt/f32/check:lengths,sqrt/f32/check:stirdes", "check:stirdes matches no check"),
        ("sqrt/f32/check:lengths,sqrt/f32/check:every-value", "without --exhaustive"),
        ("sqrt/f32/check:lengths,sqrt/f32/n:7*/stirde:*", "matches no case"),
        ("sqrt/f32/n:1000*,sqrt/i8/*", "sqrt/i8/* matches no case"),
    ],
)
def test_no_part_of_a_selection_vanishes(kbench, cases, cause):
    assert cause in kbench.refuses("verify", "--case", cases)


@pytest.mark.parametrize("shard", ["1/1", "1/2", "2/2", "3/3"])
@pytest.mark.parametrize(
    "selection",
    [("verify", "--case", "*/check:alignment"), ("verify", "--stride", 2), ("run", "--stride", 2)],
)
def test_no_shard_passes_a_selection_that_is_all_skipped(kbench, selection, shard):
    plugin = build_text(
        "dense",
        'const char kbench_contract[] = "*: contiguous aligned"; KERNEL(kbench_abs_u8) { COPY }',
    )
    assert "zero checks" in kbench.refuses(*selection, "--plugin", plugin, "--shard", shard)


@pytest.mark.parametrize("ranges", ["a=1..99", "b=1..99", "a=0..9,b=5..99", "a=1..99,b=1..99"])
def test_a_range_on_an_input_fails_no_right_kernel(kbench, ranges):
    options = ("--op", "add", "--dtype", "u8,f32", "--impl", "portable", "--quick")
    kbench("verify", *options, "--relax", ranges)


def hints(report):
    return set(re.findall(r"--relax (\S+),", "\n".join(failures(report))))


def test_no_tolerance_is_suggested_for_an_exact_op(kbench):
    source = """UNARY(rint, f32) { RIGHT_EXCEPT(get(c, 0, i) == 0x4b000001, 0x4b000000); }"""
    assert not hints(kbench.report("verify", "--plugin", kit("rint", source), "--quick", code=1))


@pytest.mark.parametrize(("also", "expected"), [("", {"nan-bits"}), ("c.n -= c.n == 1000;", set())])
def test_a_word_is_suggested_only_if_everything_passes_with_it(kbench, also, expected):
    source = f"""UNARY(floor, f32) {{
        {also}
        RIGHT_EXCEPT(bits_are_nan(c.t, get(c, 0, i)), get(c, 0, i));
    }}"""
    options = ("--plugin", kit("floor", source), "--case", "*/check:values", "--quick")
    report = kbench.report("verify", *options, code=1)
    assert hints(report) == expected
    assert not expected or "stops checking the sign, payload and quiet bit" in failures(report)[0]


@pytest.mark.parametrize(("block", "code"), [(1, 0), (4, 1)])
def test_the_ufunc_promise_is_checked(kbench, block, code):
    """A block that is loaded before it is stored misses the results inside it."""
    source = f"""BINARY(maximum, i32) {{
        for (ptrdiff_t from = 0; from < c.n; from += {block}) {{
            bits results[4];
            for (ptrdiff_t i = from; i < c.n && i < from + {block}; i++)
                results[i - from] = answer(c, i);
            for (ptrdiff_t i = from; i < c.n && i < from + {block}; i++)
                put(c, i, results[i - from]);
        }}
    }}"""
    options = ("verify", "--plugin", kit("blocks", source), "--quick")
    kbench(*options)
    report = kbench.report(*options, "--relax", "ufunc", code=code)
    assert [r["case"] for r in with_status(report, "failed")] == ["maximum/i32/check:ufunc"][:code]


def test_libkbench_makes_the_ufunc_promise(kbench):
    options = ("--plugin", kbench.library, "--quick", "--case", "add/f32/check:ufunc")
    assert kbench.report("verify", *options)["results"][0]["checks"] > 100


@pytest.mark.parametrize(
    ("option", "typed"), [("--op", "matmul"), ("--op", "where"), ("--relax", "under-write")]
)
def test_a_name_that_is_no_slip_gets_no_guess(kbench, option, typed):
    assert "did you mean" not in kbench.refuses("verify", option, typed)
