"""The contract word `cpu=`."""

import json
import platform
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from plugins import build_text

OWN, FOREIGN = ("sse2", "sve2") if platform.machine() == "x86_64" else ("neon", "avx2")

ONE_OF_EACH = f"""
const char kbench_contract[] = "abs: cpu={OWN}; negative: cpu={FOREIGN}";
KERNEL(kbench_abs_u8) {{ COPY }}
KERNEL(kbench_negative_u8) {{ abort(); }}"""


@pytest.mark.parametrize("command", ["verify", "run", "gate"])
def test_a_kernel_for_another_cpu_is_skipped(kbench, command):
    mine, old = build_text("mine", ONE_OF_EACH), build_text("old", ONE_OF_EACH)
    options = {
        "verify": ("--plugin", mine, "--quick"),
        "run": ("--plugin", mine, "--size", 100, "--time", 0.001),
        "gate": ("--base", old, "--head", mine, "--quick", "--size", 2000, "--threshold", "500%"),
    }[command]
    budget = ("--budget", 120) if command == "gate" else ()
    done = kbench(command, *options, *budget, "--json", "r.json")
    assert f"this CPU lacks {FOREIGN}" in done.stdout
    report = json.loads(Path("r.json").read_text())
    own = [r for r in report["results"] if r["impl"] in ("mine", "head")]
    assert {(r["op"], r["status"]) for r in own} == {("abs", "ok"), ("negative", "skipped")}


def test_nothing_but_skips_is_no_pass(kbench):
    options = ("--plugin", build_text("mine", ONE_OF_EACH), "--op", "negative")
    assert "another CPU" in kbench.refuses("verify", *options)
    assert "another CPU" in kbench.refuses("run", *options)


def test_an_unknown_feature_is_an_error(kbench):
    error = kbench.refuses("verify", "--relax", "cpu=avx2+avx512wb")
    assert "unknown CPU feature 'avx512wb'; did you mean 'avx512bw'" in error


needs_avx2 = pytest.mark.skipif(
    " avx2 " not in Path("/proc/cpuinfo").read_text(), reason="this CPU lacks AVX2"
)

# The wider instruction is in a helper that only some calls reach.
STRAYS = """#include <immintrin.h>
static volatile __m128i sink;
__attribute__((noinline, target("%s"))) static void helper(void) {
    sink = %s;
}
KERNEL(kbench_abs_u8) { if (%s) helper(); COPY }"""
VARIABLE_SHIFT = ("avx2", "_mm_sllv_epi32(sink, sink)")


@needs_avx2
@pytest.mark.parametrize(
    ("condition", "call"),
    [
        ("d[0] > 40", "n = 41; contiguous"),
        ("s[1] == 3", "out has a step of 3 bytes"),
        ("d[0] >= 300000", "only from 300,000 elements"),
    ],
)
def test_an_instruction_beyond_the_contract_fails(kbench, condition, call):
    plugin = build_text("mine", STRAYS % (*VARIABLE_SHIFT, condition), "-g")
    options = ("--plugin", plugin, "--case", "*/check:lengths,*/check:strides,*/check:paths")
    output = kbench("verify", *options, "--relax", "cpu=sse4.1", code=1).stdout
    assert "needs avx, which is beyond its cpu=sse4.1" in output
    assert call in output
    line = Path("mine.c").read_text().splitlines().index(f"    sink = {VARIABLE_SHIFT[1]};") + 1
    assert re.search(rf"instruction is vmovdqa, in libmine.so\+0x\w+ at \S*mine.c:{line}\.", output)
    replay = shlex.split(re.search("replay: (.*)", output)[1])
    assert subprocess.run(replay, capture_output=True, check=False).returncode == 1


@needs_avx2
@pytest.mark.parametrize(
    ("target", "value", "cpu", "missing"),
    [
        (*VARIABLE_SHIFT, "avx2", None),
        (*VARIABLE_SHIFT, "x86-64-v3", None),
        (*VARIABLE_SHIFT, "avx", "avx2"),
        ("sse4.1", "_mm_mullo_epi32(sink, sink)", "avx", None),
        ("sse4.1", "_mm_mullo_epi32(sink, sink)", "ssse3", "sse4.1"),
        ("fma", "(__m128i)_mm_fmadd_ps((__m128)sink, (__m128)sink, (__m128)sink)", "avx2", "fma"),
    ],
)
def test_a_feature_brings_only_what_it_implies(kbench, target, value, cpu, missing):
    plugin = build_text("mine", STRAYS % (target, value, "d[0] > 40"))
    options = ("--plugin", plugin, "--quick", "--relax", f"cpu={cpu}")
    output = kbench("verify", *options, code=int(bool(missing))).stdout
    assert re.findall(r"needs (\S+), which", output)[:1] == ([missing] if missing else [])


@needs_avx2
def test_code_that_never_runs_and_the_c_librarys_are_not_held_to_it(kbench):
    condition = "memchr(a, 1, 8 + d[0] % 8) == (void *)1"
    plugin = build_text("mine", "#include <string.h>\n" + STRAYS % (*VARIABLE_SHIFT, condition))
    kbench("verify", "--plugin", plugin, "--quick", "--relax", "cpu=sse2")
