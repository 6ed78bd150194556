"""Faults that no fixed grid of calls shows, and the account of what was reached."""

import os
import random
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from plugins import build, build_text, with_status
from threshold_kernels import draw

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("KBENCH_SANITIZED")), reason="ASan has its own heap, and is slow"
)

LOOP = "for (ptrdiff_t i = 0; i < n; i++) a[1][i * s[1]] = a[0][i * s[0]];"
DROPS_TAIL = f"ptrdiff_t n = d[0]; if (s[1] == 2 && n >= 2097152) n &= ~15; {LOOP}"


def check(kbench, plugin, name, *options, code=0):
    return kbench.report(
        "verify", "--plugin", plugin, "--case", f"*/check:{name}", *options, code=code
    )


def failure(kbench, plugin, name):
    return with_status(check(kbench, plugin, name, code=1), "failed")[0]["detail"]


def kernel(body, before="", *options):
    return build_text("mine", f"{before}\nKERNEL(kbench_abs_u8) {{ {body} }}", *options)


@pytest.mark.parametrize("seed", range(6))
def test_a_drawn_fault_is_caught_and_its_twin_passes(kbench, seed):
    _, faulty, right = draw(random.Random(seed), highest=10**7)
    for name, source, code in (("faulty", faulty, 1), ("right", right, 0)):
        Path(f"{name}.c").write_text(source)
        check(kbench, build(f"lib{name}.so", f"{name}.c"), "paths", code=code)


@pytest.mark.parametrize("options", [("-O0",), ("-O3", "-s"), ("-fcf-protection=none", "-Os")])
def test_the_edge_and_layout_are_named_and_never_excused(kbench, options):
    detail = failure(kbench, kernel(DROPS_TAIL, "", *options), "paths")
    assert "n = 2097153; out has a step of 2 bytes" in detail
    assert "contiguous" not in detail


def test_a_threshold_with_no_branch_is_found(kbench):
    body = f"ptrdiff_t n = d[0]; n -= (n > 5000000) & (s[0] == -1); {LOOP}"
    assert "n = 5000001; x has a step of -1" in failure(kbench, kernel(body), "paths")


def test_paths_are_followed_through_pointers_and_past_memcpy(kbench):
    before = f"""#include <string.h>
        static KERNEL(inner) {{ {DROPS_TAIL} }}
        static KERNEL((*volatile chosen)) = inner;"""
    body = """volatile size_t size = 8; ptrdiff_t n[1]; memcpy(n, d, size);
        chosen(a, n, s, data);"""
    assert "n = 2097153" in failure(kbench, kernel(body, before), "paths")


def test_unreached_code_is_counted_and_listed(kbench):
    plugin = kernel('if (data == (void *)77) puts("never"); COPY')
    results = kbench.report("verify", "--plugin", plugin, "--quick", "--paths")["results"]
    (traced,) = (result for result in results if "branches" in result)
    assert traced["branches"]["reached"] == traced["branches"]["found"] - 1
    assert traced["note"].count("Not reached: libmine.so+0x") == 1
    assert "Reached " in kbench("verify", "--plugin", plugin, "--quick").stdout


def test_code_that_kernels_share_counts_once(kbench):
    shared = """__attribute__((noipa)) static void greet(int who) {
        if (who == 1) sched_yield(); if (who == 77) puts("never"); }"""
    source = f"""#include <sched.h>\n{shared}
        KERNEL(kbench_abs_u8) {{ greet(0); COPY }}
        KERNEL(kbench_rint_f16) {{ greet(1); }}"""
    options = ("verify", "--plugin", build_text("mine", source), "--quick", "--paths")
    traced = [r for r in kbench.report(*options, code=1)["results"] if "branches" in r]
    first, second = (result["branches"] for result in traced)
    assert first["distinct"] == first["found"] and second["distinct"] == 1  # its entry
    assert first["distinct_reached"] == first["distinct"] - 1 > first["reached"]
    assert sum(result.get("note", "").count("Not reached") for result in traced) == 1
    total = first["distinct"] + 1
    assert f"Reached {total - 1} of {total} branches" in kbench(*options, code=1).stdout


def test_the_same_seed_gives_the_same_paths(kbench):
    apart = "(size_t)(a[1] - a[0]) >= (size_t)d[0] && (size_t)(a[0] - a[1]) >= (size_t)d[0]"
    plugin = kernel(f"if (d[0] > 70000 && {apart}) sched_yield(); COPY", "#include <sched.h>")
    first, second = (check(kbench, plugin, "paths", "--paths")["results"] for _ in range(2))
    assert first == second
    assert "Path from n = 70,001; contiguous and aligned" in first[0]["note"]


def test_a_kernel_that_allocates_by_its_length_passes(kbench):
    body = """char *copy = calloc(d[0] + 1, 1);
        for (ptrdiff_t i = 0; i < d[0]; i++) copy[i] = a[0][i * s[0]];
        for (ptrdiff_t i = 0; i < d[0]; i++) a[1][i * s[1]] = copy[i];
        free(copy);"""
    plugin = kernel(body)
    check(kbench, plugin, "paths")
    check(kbench, plugin, "leaks")


@pytest.mark.parametrize(
    ("condition", "name"),
    [
        ("a[0] == a[1]", "leaks"),
        ("d[0] > 400000", "paths"),
        ("(d[0] > 5000) & (d[0] % 32 == 0) & (s[0] == 2)", "paths"),
    ],
)
def test_a_leak_is_caught(kbench, condition, name):
    plugin = kernel(f"if ({condition}) kept = malloc(24); COPY", "static void *volatile kept;")
    assert failure(kbench, plugin, name).startswith("leak")


def test_a_plan_that_is_kept_by_the_address_of_the_counts_is_caught(kbench):
    source = """#include <string.h>
        static __thread struct { char *at; ptrdiff_t n, total; int64_t counts[4096]; } plan;
        KERNEL(kbench_repeat) {
            char *from = a[0], *counts = a[1], *to = a[2];
            if (s[1] && d[0] >= 4 && d[1] >= 64 && d[1] <= 4096 && d[2] == 4) {
                if (plan.at != counts || plan.n != d[1] || plan.total != d[3] || MENDED)
                    memcpy(plan.counts, counts, 8 * d[1]);
                plan.at = counts, plan.n = d[1], plan.total = d[3], counts = (char *)plan.counts;
            }
            for (ptrdiff_t i = 0; i < d[0] * d[1]; i++, from += d[2])
                for (int64_t left = *(int64_t *)(counts + i % d[1] * s[1]); left--; to += d[2])
                    memcpy(to, from, d[2]);
        }"""
    assert "hidden state" in failure(kbench, build_text("mine", source, "-DMENDED=0"), "paths")
    check(kbench, build_text("mended", source, "-DMENDED=1"), "paths")


def test_storing_back_the_gaps_is_caught(kbench):
    body = """for (ptrdiff_t i = 0; i < d[0]; i++) {
        volatile char *to = a[1] + i * s[1];
        char kept = s[1] == 2 && i + 1 < d[0] ? to[1] : 0;
        to[0] = a[0][i * s[0]];
        if (s[1] == 2 && i + 1 < d[0]) to[1] = kept;
    }"""
    assert "stores back bytes beside" in failure(kbench, kernel(body), "neighbours")


TABLE = """#include <pthread.h>
    #include <time.h>
    static volatile char table[256], ready;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static void fill(void) { for (int i = 0; i < 256; i++) table[i] = i; }"""
LOOK_UP = "for (ptrdiff_t i = 0; i < d[0]; i++) a[1][i * s[1]] = table[a[0][i * s[0]] & 255];"


@pytest.mark.parametrize("microseconds", [0, 30000])
def test_a_race_on_the_first_call_is_caught_in_a_slow_thread(kbench, microseconds):
    dawdle = f"for (clock_t end = clock() + {microseconds}; clock() < end;);"
    plugin = kernel(f"if (!ready) ready = 1, fill(); else {dawdle} {LOOK_UP}", TABLE)
    assert "make the first call at once" in failure(kbench, plugin, "first-call")


SPIN_LOCK = """static char held;
    while (__atomic_test_and_set(&held, __ATOMIC_ACQUIRE));
    if (!ready) ready = 1, fill();
    __atomic_clear(&held, __ATOMIC_RELEASE);"""


@pytest.mark.parametrize("setting_up", ["pthread_once(&once, fill);", SPIN_LOCK])
def test_setting_up_under_a_lock_passes(kbench, setting_up):
    check(kbench, kernel(f"{setting_up} {LOOK_UP}", TABLE), "first-call")


def test_scratch_that_only_a_long_path_shares_is_caught(kbench):
    body = """if (d[0] < 200000 || s[0] != 2) { COPY return; }
        for (ptrdiff_t from = 0; from < d[0]; from += 4096) {
            ptrdiff_t n = d[0] - from < 4096 ? d[0] - from : 4096;
            for (ptrdiff_t i = 0; i < n; i++) scratch[i] = a[0][(from + i) * 2];
            for (ptrdiff_t i = 0; i < n; i++) a[1][(from + i) * s[1]] = scratch[i];
        }"""
    plugin = kernel(body, "static volatile char scratch[4096];")
    assert "two threads" in failure(kbench, plugin, "paths")


def test_a_byte_sum_in_32_bit_lanes_is_caught(kbench):
    source = """KERNEL(kbench_sum_u8) {
        uint32_t lanes[16] = {0}; uint64_t sum = 0;
        for (ptrdiff_t i = 0; i < d[0]; i++) lanes[i & 15] += (uint8_t)a[0][i * s[0]];
        for (int i = 0; i < 16; i++) sum += lanes[i];
        __builtin_memcpy(a[1], &sum, 8);
    }"""
    assert "size-dependent" in failure(kbench, build_text("sum", source), "paths")


def test_a_copy_on_the_stack_is_caught(kbench):
    body = """if (s[0] != -1) { COPY return; }
        volatile char copy[d[0] + 1];
        for (ptrdiff_t i = 0; i < d[0]; i++) copy[i] = a[0][-i];
        for (ptrdiff_t i = 0; i < d[0]; i++) a[1][i * s[1]] = copy[i];"""
    usual = (8 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1])
    options = ("verify", "--plugin", kernel(body), "--case", "*/check:paths")
    kbench(*options, code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, usual))


def test_a_kernel_that_overruns_its_own_heap_block_fails(kbench):
    body = """static char *volatile block;
        if (!block) block = malloc(1 << 18);
        for (ptrdiff_t i = 0; i < d[0]; i++) block[i] = a[0][i * s[0]];
        for (ptrdiff_t i = 0; i < d[0]; i++) a[1][i * s[1]] = block[i];"""
    check(kbench, kernel(body), "paths", code=1)


def test_the_paths_for_array_bounds_are_followed_too(kbench):
    source = """KERNEL(kbench_clip_u8) {
        ptrdiff_t n = s[1] && s[2] && d[0] > 20000000 ? d[0] - 1 : d[0];
        for (ptrdiff_t i = 0; i < n; i++) {
            uint8_t x = a[0][i * s[0]], low = a[1][i * s[1]], high = a[2][i * s[2]];
            x = x < low ? low : x;
            a[3][i * s[3]] = x > high ? high : x;
        }
    }"""
    (result,) = check(kbench, build_text("clip", source), "paths", code=1)["results"]
    assert "n = 20000001" in result["detail"]
    assert "note" not in result


def test_a_nan_that_only_the_head_of_a_long_path_ignores_is_caught(kbench):
    source = """const char kbench_contract[] = "*: nan-bits zero-sign flags";
    KERNEL(kbench_min_f32) {
        ptrdiff_t head = d[0] >= 3000 ? -(uintptr_t)a[0] % 64 / 4 : 0;
        float x, least = __builtin_inff();
        for (ptrdiff_t i = 0; i < d[0]; i++) {
            __builtin_memcpy(&x, a[0] + i * s[0], 4);
            if (x < least || (x != x && (i == 0 || i >= head || s[0] != 4))) least = x;
        }
        __builtin_memcpy(a[1], &least, 4);
    }"""
    assert "NaN" in failure(kbench, build_text("min", source), "paths")


@pytest.mark.parametrize(
    ("condition", "symptom"),
    [
        (
            "d[0] > 3000000 && s[0] == 4 && s[1] == 3",
            "x has a step of 4 bytes; out has a step of 3",
        ),
        ("d[0] > 900000 && a[0] == a[1] && (size_t)a[1] % 32 && d[0] % 4096 == 0", "out is x"),
        ("s[0] == 3 && d[0] == 777 && a[0][0] == 0", "n = 777"),
    ],
)
def test_a_path_for_several_conditions_together_is_found(kbench, condition, symptom):
    body = f"int wrong = {condition}; COPY if (wrong) a[1][0] ^= 1;"
    assert symptom in failure(kbench, kernel(body, "", "-O0"), "paths")


def test_a_long_path_meets_a_guard_page_in_every_layout(kbench):
    body = "COPY if (d[0] > 30000000) (void)*(volatile char *)(a[0] + (s[1] == 2) * d[0] * s[0]);"
    assert "past the end of x" in failure(kbench, kernel(body), "paths")


@pytest.mark.parametrize("scalar", ["0", "1"])
def test_a_scalar_may_be_an_element_of_the_other_input(kbench, scalar):
    source = """KERNEL(kbench_subtract_u8) {
        int same = a[0] == a[1] && s[1 - SCALAR] == 1 && s[SCALAR] == 0 && BAD;
        for (ptrdiff_t i = 0; i < d[0]; i++)
            a[2][i * s[2]] = same ? 0 : a[0][i * s[0]] - a[1][i * s[1]];
    }""".replace("SCALAR", scalar)
    check(kbench, build_text("right", source, "-DBAD=0"), "overlap")
    assert "starts where" in failure(kbench, build_text("wrong", source, "-DBAD=1"), "overlap")


def test_a_race_in_setting_up_a_long_path_is_caught(kbench):
    body = f"if (d[0] < 500000) {{ COPY return; }} if (!ready) ready = 1, fill(); {LOOK_UP}"
    assert "two threads" in failure(kbench, kernel(body, TABLE), "paths")


def test_stopping_one_short_of_the_least_value_is_caught(kbench):
    source = """KERNEL(kbench_min_i8) {
        signed char least = 127;
        for (ptrdiff_t i = 0; i < d[0] && (i % 4096 || least > -127); i++)
            least = (signed char)a[0][i * s[0]] < least ? a[0][i * s[0]] : least;
        *a[1] = least;
    }"""
    assert "-127" in failure(kbench, build_text("min", source), "sizes")


def test_a_sum_that_overflows_in_one_layout_is_caught(kbench):
    source = """KERNEL(kbench_sum_u16) {
        uint32_t lanes[16] = {0}; uint64_t sum = 0; uint16_t x;
        for (ptrdiff_t i = 0; i < d[0]; i++) {
            __builtin_memcpy(&x, a[0] + i * s[0], 2);
            if (s[0] == 4) lanes[i & 15] += x; else sum += x;
        }
        for (int i = 0; i < 16; i++) sum += lanes[i];
        __builtin_memcpy(a[1], &sum, 8);
    }"""
    assert "step of 4 bytes" in failure(kbench, build_text("sum", source), "paths")


PAIRWISE_SUM = """const char kbench_contract[] = "*: nan-bits item-aligned";
    static float sum(const char *x, ptrdiff_t n, ptrdiff_t step, ptrdiff_t shift) {
        ptrdiff_t i = 0, half = n / 16 * 8 + shift;
        if (n > 128) return sum(x, half, step, 0) + sum(x + half * step, n - half, step, 0);
        float r[8] = {0};
        for (; i < n / 8 * 8; i++) r[i % 8] += *(const float *)(x + i * step);
        float total = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]));
        for (; i < n; i++) total += *(const float *)(x + i * step);
        return total;
    }
    KERNEL(kbench_sum_f32) {
        ptrdiff_t n = d[0], wrong = (n > 3000000) & (n / 8 % 8 == EIGHTS);
        *(float *)a[1] = sum(a[0], n, s[0], 8 * wrong);
    }"""


@pytest.mark.parametrize("eights", range(9))
def test_a_long_sum_that_splits_wrongly_at_one_remainder_is_caught(kbench, eights):
    plugin = build_text("sum", PAIRWISE_SUM, f"-DEIGHTS={eights}")
    check(kbench, plugin, "paths", code=int(eights < 8))


@pytest.mark.parametrize(
    "wrong", ["(size_t)a[2] % 4 == 3", "(b == 1u << 31) & !x", "(x == ~0u >> 1) & (i < 16)"]
)
def test_a_long_path_meets_odd_addresses_and_special_values(kbench, wrong):
    source = """KERNEL(kbench_add_u32) {
        for (ptrdiff_t i = 0; i < d[0]; i++) {
            uint32_t x, b;
            __builtin_memcpy(&x, a[0] + i * s[0], 4);
            __builtin_memcpy(&b, a[1] + i * s[1], 4);
            if (d[0] > 20000 && s[1] == 0) { x += WRONG; __asm__ volatile(""); }
            x += b;
            __builtin_memcpy(a[2] + i * s[2], &x, 4);
        }
    }""".replace("WRONG", wrong)
    assert "b is a scalar" in failure(kbench, build_text("add", source), "paths")


def test_a_sticky_bit_that_overlooks_one_place_is_caught(kbench):
    source = """const char kbench_contract[] = "*: finite flags";
    KERNEL(kbench_to_f32_f64) {
        for (ptrdiff_t i = 0; i < d[0]; i++) {
            union { double value; uint64_t bits; } x;
            __builtin_memcpy(&x, a[0] + i * s[0], 8);
            x.bits -= ((x.bits & 0x1fffffff) == 0x10002000) * 0x2000;
            __builtin_memcpy(a[1] + i * s[1], &(float){(float)x.value}, 4);
        }
    }"""
    assert "n = 1" in failure(kbench, build_text("narrow", source), "values")


CXX = f"""#include <cstddef>
#include <functional>
#include <memory>
struct Loop {{ virtual void run(char **, const ptrdiff_t *, const ptrdiff_t *) = 0; }};
struct Copy : Loop {{
    void run(char **a, const ptrdiff_t *d, const ptrdiff_t *s) override {{ {DROPS_TAIL} }}
}};
std::unique_ptr<Loop> loop(new Copy);
extern "C" void kbench_abs_u8(char **a, const ptrdiff_t *d, const ptrdiff_t *s, void *) {{
    std::function<void()> call = [&] {{ loop->run(a, d, s); }};
    try {{ call(); }} catch (...) {{ }}
}}"""
RUST = """#[no_mangle]
pub unsafe extern "C" fn kbench_abs_u8(a: &[*mut u8; 2], &n: &isize, s: &[isize; 2]) {
    let n = if s[1] == 2 && n >= 2097152 { n & !15 } else { n };
    (0..n).for_each(|i| *a[1].offset(i * s[1]) = *a[0].offset(i * s[0]));
}"""
CALLS_MEMCPY = f"""#include <stddef.h>
#include <string.h>
void kbench_abs_u8(char **a, const ptrdiff_t *d, const ptrdiff_t *s) {{
    if (s[0] == 1 && s[1] == 1) {{ if (a[0] != a[1]) memcpy(a[1], a[0], d[0]); return; }}
    {DROPS_TAIL}
}}"""


@pytest.mark.parametrize(
    ("file", "source", "command"),
    [
        ("a.cc", CXX, "c++ -O2 -shared -fPIC"),
        ("a.rs", RUST, "rustc -O --crate-type=cdylib"),
        ("a.c", CALLS_MEMCPY, "cc -O2 -shared -fPIC"),
        ("a.c", CALLS_MEMCPY, "cc -O3 -shared -fPIC -s -fno-asynchronous-unwind-tables"),
    ],
    ids=["C++", "Rust", "memcpy", "stripped"],
)
def test_any_library_is_traced(kbench, file, source, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"there is no {command.split()[0]}")
    Path(file).write_text(source)
    subprocess.run([*command.split(), file, "-o", "liba.so"], check=True)
    result, *_ = check(kbench, "./liba.so", "paths", code=1)["results"]
    assert "n = 2097153; out has a step of 2 bytes" in result["detail"]
    assert result["branches"]["reached"] >= 4


def test_a_function_of_the_systems_math_library_is_traced(kbench):
    Path("m.kbench").write_text(
        "library libm.so.6\nop exp\nfloat expf(float x)\ncontract ulp=1 nan-bits flags\n"
    )
    report = kbench.report("verify", "--manifest", "m.kbench", "--case", "*/check:paths")
    assert report["results"][0]["branches"]["reached"] >= 4


def test_each_built_in_variant_is_traced_whatever_came_before(kbench):
    options = ("verify", "--op", "max,min", "--dtype", "u16", "--case", "*/check:paths")
    one, two = (kbench.report(*options, "--jobs", jobs)["results"] for jobs in ("1", "2"))
    assert one == two
    assert len(one) >= 4
    assert all(r["branches"]["found"] >= r["branches"]["reached"] > 10 for r in one)


def test_32_bit_offsets_on_a_long_path_are_caught(kbench):
    body = """if (d[0] < 300 || s[1] != 1) { COPY return; }
        for (ptrdiff_t i = 0; i < d[0]; i++) a[1][i] = a[0][(int32_t)(i * s[0])];"""
    check(kbench, kernel(body), "paths", code=1)


def test_an_element_lost_between_two_halves_is_caught(kbench):
    source = """KERNEL(kbench_max_u8) {
        uint8_t most = 0;
        ptrdiff_t half = d[0] > 300000 ? d[0] / 2 : 0;
        for (ptrdiff_t i = 0; i < d[0]; i = i + 1 == (half & ~15) ? half : i + 1)
            most = (uint8_t)a[0][i * s[0]] > most ? a[0][i * s[0]] : most;
        *a[1] = most;
    }"""
    check(kbench, build_text("max", source), "paths", code=1)


def test_a_remainder_is_tried_at_the_alignment_of_its_path(kbench):
    body = """COPY if (d[0] > 9000000 && s[1] == 1 && (size_t)a[1] % 64)
        if (d[0] % 8192 == 4096) a[1][0] ^= 1;"""
    check(kbench, kernel(body, "", "-O0"), "paths", code=1)
