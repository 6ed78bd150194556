"""A failure is put down to its real cause, and no advice hides it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from plugins import ROOT, build, build_text, with_status

SANITIZED = bool(os.environ.get("KBENCH_SANITIZED"))


@pytest.fixture(scope="module")
def verify(kbench, tmp_path_factory):
    """What is printed about one kernel of misleading.c."""
    source = ROOT / "tests/faults/misleading.c"
    library = build(tmp_path_factory.mktemp("misleading") / "libmine.so", source)

    def verify(kernel, check=None):
        op, dtype = kernel.split("/")
        chosen = ("--case", f"*/check:{check}") if check else ("--quick",)
        options = ("--plugin", library, "--op", op, "--dtype", dtype, *chosen)
        return kbench("verify", *options, code=1).stdout

    return verify


def titles(output):
    return re.findall(r"^FAILED \S+\n  (.*)", output, re.MULTILINE)


@pytest.mark.parametrize(
    ("kernel", "title", "evidence"),
    [
        ("rint/f32", "particular values: rint gives a wrong value", "8388609"),
        ("subtract/i32", "scalar operand: gives a wrong value", "code of its own"),
        ("subtract/i64", "scalar operand: gives a wrong value", "code of its own"),
        ("negative/i32", "stride: crashed with SIGSEGV", "x has a step of -4 bytes"),
        ("negative/u32", "alignment: writes out of bounds, past the end of out", "4 bytes past"),
        ("abs/i16", "stride: writes in the gaps between the elements of out", "n = 32;"),
        ("max/f64", "wrong result: gives a wrong value", "n = 1;"),
        ("sum/f32", "old contents of the output: is right only if its output starts as zeros", ""),
        ("sum/i64", "old contents of the output: is right only if its output starts as zeros", ""),
    ],
)
def test_a_bug_is_named_and_not_excused(verify, kernel, title, evidence):
    output = verify(kernel)
    assert title in titles(output)
    assert evidence in output
    assert "--relax" not in output


@pytest.mark.parametrize("kernel", ["max/f64", "sum/f32", "sum/i64"])
def test_a_wrong_start_is_no_tail_and_no_unwritten_output(verify, kernel):
    assert not re.search("tail|unwritten", verify(kernel))


@pytest.mark.parametrize(
    ("kernel", "word"), [("negative/u16", "contiguous"), ("negative/i16", "contiguous-output")]
)
def test_a_layout_that_the_kernel_never_meant_to_take_is_excused(verify, kernel, word):
    assert set(re.findall(r"--relax (\S+),", verify(kernel))) == {word}


@pytest.mark.skipif(SANITIZED, reason="too slow under the sanitizers")
def test_a_path_is_named_by_its_edge_and_layout(verify):
    (title,) = titles(verify("negative/u8", "paths"))
    assert title.endswith("only from 2,097,152 elements, with the output at stride 2")


def test_a_limit_without_a_branch_is_no_path(verify):
    output = verify("negative/i8", "sizes")
    assert "n = 65536;" in output
    assert "narrow counter" in output
    assert "only from" not in output


def test_a_wrong_nan_hides_nothing_and_a_stray_write_comes_first(verify):
    assert titles(verify("floor/f32", "lengths")) == [
        "memory: writes out of bounds, past the end of out",
        "tail: leaves output unwritten",
        "NaN: floor gives a wrong value",
    ]


def test_a_rounding_error_hides_nothing(verify):
    output = verify("deg2rad/f32", "lengths")
    assert re.search(r"leaves output unwritten\n  Smallest failing call: n = 37;", output)
    assert "NaN" not in output


def test_a_layout_that_stops_the_checks_hides_nothing(verify):
    output = verify("ceil/f32", "strides")
    assert {"stride", "NaN"} <= {title.split(":")[0] for title in titles(output)}
    assert "--relax" not in output


def test_wrong_values_of_different_ops_are_different_failures(kbench):
    wrong = "{ COPY if (d[0] == 5) a[1][0] += 3; }"
    source = f"""KERNEL(kbench_abs_u8) {wrong}
        KERNEL(kbench_negative_u8) {{
            for (ptrdiff_t i = 0; i < d[0]; i++) a[1][i * s[1]] = 3 * (d[0] == 5) - a[0][i * s[0]];
        }}"""
    plugins = [f"--plugin={build_text(name, source)}" for name in ("one", "two")]
    output = kbench("verify", *plugins, "--case", "*/check:lengths", "--quick", code=1).stdout
    assert titles(output) == ["tail: gives a wrong value"] * 2
    for op in ("abs", "negative"):
        assert re.search(
            rf"FAILED {op}/u8/one/.*?The same in:\n    {op}/u8/two/", output, re.DOTALL
        )


@pytest.mark.skipif(not shutil.which("rustc"), reason="there is no rustc")
def test_a_panic_is_told_once_and_in_its_failure(kbench):
    Path("lib.rs").write_text("""#[no_mangle]
    pub unsafe extern "C" fn kbench_abs_u8(a: *const *mut u8, d: *const isize, s: *const isize) {
        assert!(*d < 7, "too long");
        for i in 0..*d { *(*a.add(1)).offset(i * *s.add(1)) = *(*a).offset(i * *s); }
    }""")
    subprocess.run(["rustc", "--crate-type=cdylib", "-Cpanic=abort", "lib.rs"], check=True)
    done = kbench("verify", "--plugin", "liblib.so", "--quick", code=1)
    assert re.search(r"SIGABRT\n.* n = 7;.*\n  It printed:\n(    > .*\n)*.*too long", done.stdout)
    assert (done.stdout + done.stderr).count("too long") == 1


def test_a_replay_says_when_it_may_depend_on_the_whole_environment(kbench):
    source = "extern char **environ; KERNEL(kbench_abs_u8) { if (!*environ) COPY }"
    done = kbench("verify", "--plugin", build_text("env", source), "--size", 9, code=1)
    assert "the replay may depend on it" in done.stdout


@pytest.mark.parametrize("op", ["exp", "hypot", "where"])
def test_an_op_without_a_kernel_is_not_taken_for_another(kbench, op):
    done = kbench("verify", "--op", op, "--dtype", "f32", "--quick", code=None)
    assert "did you mean" not in (done.stdout + done.stderr).lower()


def test_over_read_is_not_taken_for_order(kbench):
    assert "order" not in kbench.refuses("verify", "--relax", "over-read")


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_unreached_code_is_listed_by_file_and_line(kbench, compiler):
    Path("mine.c").write_text("""volatile int seen;
        void kbench_abs_u8(char **a, const long *d, const long *s, void *data) {
            if (data == (void *)77)
                seen = 1;
            for (long i = 0; i < d[0]; i++) a[1][i * s[1]] = a[0][i * s[0]];
        }""")
    subprocess.run([compiler, "-g", "-O1", "-shared", "-fPIC", "mine.c", "-olib.so"], check=True)
    report = kbench.report("verify", "--plugin", "lib.so", "--quick", "--paths")
    notes = "\n".join(result.get("note", "") for result in report["results"])
    assert re.search(
        r"Not reached: lib.so\+0x\w+ \(kbench_abs_u8\+0x\w+\) at \S*mine.c:4$", notes, re.MULTILINE
    )


MANIFEST = """library ./libmine.so
op mine
    %s
    reference right
    contract %s
"""


def manifest_failures(kbench, prototype, contract, body):
    """`body` defines both functions, and is faulty where `bad`."""
    result, parameters = re.fullmatch(r"(\w+) wrong(.*)", prototype).groups()
    parameters = re.sub(r"(\w+)\[[^]]*\]", r"*\1", parameters.replace("inout ", ""))
    functions = (
        f"{result} {name}{parameters} {{ int bad = {bad}; {body} }}"
        for bad, name in enumerate(("right", "wrong"))
    )
    build_text("mine", "\n".join(functions))
    Path("mine.kbench").write_text(MANIFEST % (prototype, contract))
    report = kbench.report("verify", "--manifest", "mine.kbench", "--quick", code=1)
    return "\n".join(result["detail"] for result in with_status(report, "failed"))


@pytest.mark.parametrize(
    ("prototype", "body", "told", "untold"),
    [
        (
            "void wrong(const short in[n], char low[n], int high[n], int n)",
            "for (int i = 0; i < n; i++) low[i] = in[i], high[i] = (in[i] >> 8) + (bad && i == 4);",
            r"Wrong at index 4 of high .*\n  in +=",
            r"\bout\b",
        ),
        (
            "int wrong(const int v[n], int n)",
            "int at = 0; for (int i = 0; i < n; i++) if (v[i] > v[at] || (bad && v[i] == v[at])) "
            "at = i; return at;",
            r"equal or small values: mine .*\n.* n = 2;.*\n  v\[0\] .*\n  v\[1\] .*\nThe result:",
            "size-dependent|tail",
        ),
        (
            "int wrong(int k, const int v[n], int n)",
            "int all = n >= 40; for (int i = 0; i < n; i++) all &= !v[i]; return k ^ (bad && all);",
            r"\n  k += .*\n  v\[0..39\] = 0x00000000",
            "more",
        ),
        (
            "void wrong(int n, const int x[n:incx], int incx, inout int y[n:incy], int incy)",
            "for (long i = 0; i < n; i++) y[i * (bad ? 1 : incy)] ^= x[i * incx];",
            "y has a step of 8 bytes",
            "--relax",
        ),
    ],
    ids=["several outputs", "ties", "one value throughout", "a step parameter"],
)
def test_a_manifests_op_is_described_in_its_own_words(kbench, prototype, body, told, untold):
    details = manifest_failures(kbench, prototype, "max-n=5000", body)
    assert re.search(told, details), details
    assert not re.search(untold, details), details
