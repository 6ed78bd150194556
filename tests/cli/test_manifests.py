"""What a manifest's op gets from each command, and what a mistake in one gets."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from plugins import build_text, with_status

TWICE = "void twice_*(const int32_t x[n], int32_t y[n], int n)"
SOURCE = """#include <string.h>
#define LOOP(name, body) \\
    void name(const int32_t *x, int32_t *y, int n) { for (int i = 0; i < n; i++) { body; } }
#define TWICE y[i] = (int32_t)(2u * (uint32_t)x[i])
LOOP(twice_c, TWICE)
LOOP(twice_sse, TWICE)
"""
TAILLESS = "LOOP(twice_avx, if (i < n / 8 * 8) TWICE)\n"


def manifest(*lines, source="", prototype=TWICE, reference="reference twice_c"):
    build_text("mine", SOURCE + source)
    head = ["library ./libmine.so", "op twice", prototype, reference]
    Path("mine.kbench").write_text("\n".join([*head, *lines, ""]))
    return ("--manifest", "mine.kbench")


def failing(report):
    return {result["impl"] for result in with_status(report, "failed")}


def test_a_pattern_names_the_implementations_and_leaves_out_the_reference(kbench):
    report = kbench.report("verify", *manifest(source=TAILLESS), "--quick", code=1)
    assert {result["impl"] for result in report["results"]} == {"sse", "avx"}
    assert failing(report) == {"avx"}


def test_list_shows_its_kernels_and_no_other_op(kbench):
    kernels, _ = kbench("list", *manifest()).stdout.split("CPU:")
    assert kernels.splitlines()[1:] == ["  i32: twice"]


def test_a_contract_for_one_implementation_leaves_the_others_alone(kbench):
    source = TAILLESS + TAILLESS.replace("avx", "neon")
    options = manifest("contract a*: multiple-of=8", source=source)
    assert failing(kbench.report("verify", *options, "--quick", code=1)) == {"neon"}


def test_the_way_it_is_saved_makes_no_difference(kbench):
    clean = kbench.report("verify", *manifest(), "--quick")["results"]
    Path("mine.kbench").write_bytes(
        b"\xef\xbb\xbf# mine\r\n\r\n\tLibrary ./libmine.so \r\nOP twice # doubles\r\n"
        b"extern void\r\ntwice_*(const int32_t x[restrict n], /* out */\r\n"
        b" int32_t y[n], int n);\r\n"
        b"\r\n  Reference twice_c;"
    )
    assert kbench.report("verify", "--manifest", "mine.kbench", "--quick")["results"] == clean


def test_a_library_is_found_from_the_manifests_folder(kbench, monkeypatch):
    manifest()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    kbench("verify", "--manifest", "../mine.kbench", "--quick")


def test_a_known_failure_is_reported_and_cannot_rot(kbench):
    done = kbench("verify", *manifest("known-failure avx *", source=TAILLESS), "--quick")
    assert "known" in done.stdout
    only = ("--case", "*/*/check:lengths")
    kbench("verify", *manifest("known-failure avx values", source=TAILLESS), *only, code=1)
    report = kbench.report("verify", *manifest("known-failure sse lengths"), *only, code=1)
    assert "it passes now" in with_status(report, "failed")[0]["detail"]


def test_golden_hashes_pin_the_reference(kbench):
    options = (*manifest(), "--golden", "goldens")
    kbench("golden", "update", *options)
    assert "6 results matched a golden" in kbench("verify", *options, "--quick").stdout
    build_text("mine", SOURCE.replace("2u *", "3u *"))
    assert "golden" in kbench("verify", *options, "--quick", code=1).stdout
    Path("goldens/twice.txt").unlink()
    assert kbench("verify", *options, "--quick", code=None).returncode != 0


def test_input_output_and_dump(kbench):
    x = np.arange(-6, 6, dtype=np.int32).reshape(3, 4)
    np.save("given.npy", x)
    kbench("run", *manifest(), "--input", "given.npy", "--output", "y.npy", "--no-time")
    assert np.array_equal(np.load("y.npy"), 2 * x)
    kbench("run", *manifest(), "--size", 9, "--dump", "dump", "--no-time")
    (inputs,), (outputs,) = (list(Path("dump").rglob(f"{name}.npy")) for name in "xy")
    assert np.load(inputs).shape == (9,)
    assert np.array_equal(np.load(outputs), 2 * np.load(inputs))


def test_an_input_outside_the_contract_is_no_pass(kbench):
    np.save("x.npy", np.array([3, 10], np.int32))
    assert "zero checks" in kbench.refuses("run", *manifest("contract x=0..9"), "--input", "x.npy")


def test_a_size_is_worked_out_from_an_extent_that_adds(kbench):
    source = """void delta_c(const int32_t *x, int32_t *y, int n) {
        for (int i = 0; i < n; i++) y[i] = (uint32_t)x[i + 1] - x[i];
    }
    __asm__(".globl delta_same\\n.set delta_same, delta_c");"""
    prototype = "void delta_*(const int32_t x[n+1], int32_t y[n], int n)"
    options = manifest(source=source, prototype=prototype, reference="reference delta_c")
    np.save("x.npy", np.array([1, 4, 9, 16], np.int32))
    kbench("run", *options, "--input", "x.npy", "--output", "y.npy", "--no-time")
    assert np.load("y.npy").tolist() == [3, 5, 7]


def test_a_contiguous_prototype_has_stride_1_and_no_other(kbench):
    kbench("run", *manifest(), "--size", 9, "--stride", 1, "--no-time")
    assert "no such step" in kbench.refuses("run", *manifest(), "--stride", 2)


def test_shards_add_up_to_the_whole(kbench):
    options = ("verify", *manifest(source="LOOP(twice_avx, TWICE)"), "--quick")
    whole = [result["name"] for result in kbench.report(*options)["results"]]
    shards = [kbench.report(*options, "--shard", f"{i}/2")["results"] for i in (1, 2)]
    assert all(shards)
    assert sorted(result["name"] for shard in shards for result in shard) == sorted(whole)


@pytest.mark.skipif(bool(os.environ.get("KBENCH_INSTRUMENTED")), reason="too slow there")
def test_exhaustive_finds_one_pair(kbench):
    source = """#define ADD(name, wrong) void name(const uint16_t *a, const uint16_t *b, \\
        uint16_t *out, int n) { for (int i = 0; i < n; i++) out[i] = a[i] + b[i] + (wrong); }
        ADD(plus_c, 0) ADD(plus_rare, (a[i] == 0xb17e) & (b[i] == 0x5a17))"""
    build_text("mine", source, "-O3", "-march=native")
    Path("m.kbench").write_text(
        "library ./libmine.so\nop plus\nreference plus_c\n"
        "void plus_*(const u16 a[n], const u16 b[n], u16 y[n], int n)\n"
    )
    only = ("--case", "*/*/check:every-value", "--exhaustive")
    assert "0xb17e" in kbench("verify", "--manifest", "m.kbench", *only, code=1).stdout


def test_the_gate_pairs_each_implementation(kbench):
    options = (*manifest(), "--quick", "--size", "10k", "--threshold", 100)
    slow = "LOOP(twice_avx, for (volatile int k = 0; k < 40; k++); TWICE)"
    build_text("old", SOURCE + "LOOP(twice_avx, TWICE)")
    for source in (slow, TAILLESS, ""):
        build_text("new", SOURCE + source)
        sides = ("--base", "./libold.so", "--head", "./libnew.so")
        assert failing(kbench.report("gate", *options, *sides, code=1)) == {"head.avx"}


def test_thousands_of_implementations(kbench):
    aliases = [f'__asm__(".globl twice_{i}\\n.set twice_{i}, twice_sse");' for i in range(3000)]
    options = manifest(source="\n".join(aliases) + TAILLESS)
    report = kbench.report("verify", *options, "--impl", "299?,avx", "--quick", code=1)
    assert len({result["impl"] for result in report["results"]}) == 11
    assert failing(report) == {"avx"}


def test_lookup_serves_static_functions(kbench):
    source = """static LOOP(hidden, if (i) TWICE)
        void *kbench_lookup(const char *name) {
            return strcmp(name, "twice_hidden") ? 0 : hidden;
        }"""
    options = manifest(source=source, prototype=TWICE.replace("*", "{sse,hidden}"))
    assert failing(kbench.report("verify", *options, "--quick", code=1)) == {"hidden"}


def test_the_registers_are_still_checked(kbench):
    source = """__asm__(".text\\n.globl twice_rude\\n.type twice_rude, @function\\n"
                        "twice_rude: xor %ebx, %ebx\\n jmp twice_c@PLT");"""
    options = (*manifest(source=source), "--impl", "rude", "--quick")
    assert "rbx" in kbench("verify", *options, code=1).stdout


def test_the_upper_half_of_an_int_is_junk(kbench):
    source = """void twice_wide(const int32_t *x, int32_t *y, long n) {
        for (long i = 0; i < n; i++) TWICE;
    }"""
    kbench("verify", *manifest(source=source), "--impl", "wide", "--quick", code=1)


# Each line, with ^ before the place that the caret must show, and the cause.
MISTAKES = [
    ("void ^thrice_*(const int32_t x[n], int32_t y[n], int n)", "matches no function"),
    ("void twice_sse(const int32_t ^*x, int32_t y[n], int n)", "write const int32_t x[n]"),
    ("void twice_sse(const ^int33_t x[n], int32_t y[n], int n)", "did you mean 'int32_t'"),
    ("void twice_sse(const int32_t x[^m], int32_t y[n], int n)", "unknown size 'm'"),
    ("void twice_sse(^const float x[n], int32_t y[n], int n)", "x is f32, but in the reference"),
    ("void ^twice_sse(const int32_t x[n], int n)", "it has no output"),
    ("void twice_sse(const int32_t x[n*n^+1], int32_t y[n], int n)", "a sum starts with one size"),
    ("void twice_sse(const int32_t ^*x[n], int32_t y[n], int n)", "takes the place of the *"),
    ("^uLong twice_sse(const int32_t x[n], int n)", "write what it stands for"),
    ("contract ^aligned = 32", "have no spaces"),
    ("contract finite ^oder", "did you mean 'order'"),
    ("contract ^z=0..9", "no input called z"),
    ("contract ^avx9: finite", "matches none of the op's implementations: sse"),
    ("known-failure sse ^lenghts", "did you mean 'lengths'"),
    ("^refrence twice_c", "did you mean 'reference'"),
    ("^reference twice_c", "has such a line already, line 4"),
]


def assert_points_at(done, number, marked, cause):
    head, line, caret = done.stderr.splitlines()
    column = marked.index("^")
    assert head.startswith(f"kbench: mine.kbench:{number}:{column + 1}: ") and cause in head
    assert line.strip() == marked.replace("^", "")
    assert caret.index("^") - (len(line) - len(line.lstrip())) == column


@pytest.mark.parametrize(("line", "cause"), MISTAKES)
def test_a_mistake_gets_its_line_and_a_caret(kbench, line, cause):
    assert_points_at(kbench("verify", *manifest(line.replace("^", "")), code=2), 5, line, cause)


@pytest.mark.parametrize(
    ("line", "body", "cause"),
    [
        ("reference ^bad", "y[i] = x[i + 1]", "past the end of x"),
        ("reference ^bad", "abort()", "SIGABRT"),
        ("reference ^bad", "static int calls; y[i] = calls++", "is not deterministic"),
        ("reference ^absent", "", "absent"),
        ("reference = (x + x) ^// 2", "", "an expression has no //"),
        ("reference = x + ^z", "", "no input called z"),
    ],
)
def test_a_bad_reference_blames_no_kernel(kbench, line, body, cause):
    options = manifest(source=f"LOOP(bad, {body})", reference=line.replace("^", ""))
    assert_points_at(kbench("verify", *options, code=2), 4, line, cause)


def test_an_unknown_op_asks_for_a_reference(kbench):
    assert "needs a line such as" in kbench("verify", *manifest(reference=""), code=2).stderr


def test_reports_take_its_results(kbench):
    kbench("run", *manifest(), "--size", 100, "--time", 0.001, "--json", "r.json")
    assert json.loads(Path("r.json").read_text())["results"]
    for form in ("csv", "markdown", "junit", "html"):
        assert "twice" in kbench("report", "r.json", "--format", form).stdout
