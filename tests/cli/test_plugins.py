"""Loading plug-ins, and what run and verify make of ones that misbehave."""

import os
import platform
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from plugins import build_text, with_status

RIGHT = "KERNEL(kbench_abs_u8) { COPY }\n"
BRIEFLY = ("--size", 100)


def test_verify_list_and_run_take_a_plugin(kbench):
    build_text("mine", RIGHT)
    output = kbench("verify", "--plugin", "libmine.so", "--quick").stdout
    assert "Plug-in mine (libmine.so) has:\n  abs/u8\n" in output
    assert "--quick" in output
    assert "Plug-in other" in kbench("list", "--plugin", "other=libmine.so").stdout
    report = kbench.report("run", "--plugin", "libmine.so", *BRIEFLY, "--time", 0.001)
    assert {"mine", "scalar", "portable"} <= {r["impl"] for r in report["results"] if "ns" in r}


def test_libkbench_is_a_plugin(kbench):
    report = kbench.report("verify", "--plugin", kbench.library, "--quick", "--dtype", "f32")
    assert {r["impl"] for r in report["results"]} == {"kbench"}
    assert not with_status(report, "skipped")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("int nothing;", "exports no kernel"),
        (RIGHT + "KERNEL(kbench_sqtr_f32) {}", "did you mean 'kbench_sqrt_f32'"),
        ("KERNEL(kbench_sqrt_i32) {}", "unknown export 'kbench_sqrt_i32'"),
        ("KERNEL(Kbench_abs_u8) {}", "did you mean 'kbench_abs_u8'"),
        ("KERNEL(_Z13kbench_abs_u8PPcPKlS2_Pv) {}", 'extern "C"'),
        ('int table __asm__("kbench_abs_u8") = 1;', "is not a function"),
        ("void absent(void); KERNEL(kbench_abs_u8) { absent(); }", "undefined symbol: absent"),
        (RIGHT + 'const char kbench_contract[] = "abs: contigous";', "did you mean 'contiguous'"),
        (RIGHT + 'const char kbench_contract[] = "abz/u8: flags";', "unknown op 'abz'"),
        (RIGHT + 'const char kbench_contract[] = "contiguous";', "expected a line such as"),
        (RIGHT + 'const char *p __asm__("kbench_contract") = "*: flags";', "must be an array"),
        (RIGHT + "__attribute__((constructor)) void f(void) { exit(0); }", "called exit(0)"),
        (RIGHT + "__attribute__((constructor)) void f(void) { abort(); }", "SIGABRT"),
        (RIGHT + 'const char kbench_contract[] = "sum: order";', "matches no kernel"),
        (RIGHT + 'const char kbench_contract[] = "abs: y=0..1";', "no input called y"),
    ],
)
def test_a_bad_library_is_refused(kbench, source, cause):
    assert cause in kbench.refuses("verify", "--plugin", build_text("bad", source))


def test_a_bad_file_or_name_is_refused(kbench):
    library = build_text("mine", RIGHT)
    Path("text.so").write_text("not a library\n" * 20)
    assert "No such file" in kbench.refuses("verify", "--plugin", "absent.so")
    assert "invalid ELF" in kbench.refuses("verify", "--plugin", "text.so")
    assert "not a file" in kbench.refuses("verify", "--plugin", ".")
    assert "name" in kbench.refuses("verify", "--plugin", f"a b={library}")
    assert "is taken" in kbench.refuses("verify", "--plugin", library, "--plugin", library)
    assert "is taken" in kbench.refuses("run", "--plugin", f"portable={library}")
    nine = [f"--plugin=p{i}={library}" for i in range(9)]
    assert "limit of 8" in kbench.refuses("verify", *nine)


def test_a_missing_kernel_matters_only_when_named(kbench):
    plugin = ("--plugin", build_text("mine", RIGHT), "--quick")
    kbench("verify", *plugin, "--op", "abs")
    assert "sqrt" in kbench.refuses("verify", *plugin, "--op", "abs,sqrt")
    assert "kbench_abs_i8" in kbench.refuses("verify", *plugin, "--op", "abs", "--dtype", "u8,i8")
    assert "no check" in kbench.refuses("verify", *plugin, "--dtype", "c64")


def shim_over(folder, inner):
    Path(folder).mkdir()
    library = build_text("inner", inner, "-Wl,-soname,libinner.so")
    shutil.move(library, folder)
    shim = "KERNEL(work); KERNEL(kbench_abs_u8) { work(a, d, s, data); }"
    return build_text(folder, shim, f"-L{folder}", "-linner", f"-Wl,-rpath,$ORIGIN/{folder}")


def test_each_plugin_gets_its_own_dependencies_and_only_its_own_kernels(kbench):
    good = shim_over("good", "KERNEL(work) { COPY } KERNEL(kbench_negative_u8) {}")
    bad = shim_over("bad", "KERNEL(work) {}")
    report = kbench.report("verify", "--plugin", good, "--plugin", bad, *BRIEFLY, code=1)
    outcomes = {(r["op"], r["impl"], r["status"]) for r in report["results"]}
    assert outcomes == {("abs", "good", "ok"), ("abs", "bad", "failed")}
    shutil.rmtree("good")
    assert "libinner.so" in kbench.refuses("verify", "--plugin", good)


@pytest.mark.parametrize("command", ["verify", "run"])
def test_a_constructor_that_changes_the_control_bits_fails(kbench, command):
    constructor = "__attribute__((constructor)) void f(void) { fesetround(FE_UPWARD); }"
    library = build_text("fast", f"#include <fenv.h>\n{RIGHT}{constructor}")
    report = kbench.report(command, "--plugin", library, *BRIEFLY, code=1)
    failed = with_status(report, "failed")
    assert {r["impl"] for r in failed} == {"fast"}
    assert "loading the library changes the control bits" in failed[0]["detail"]


@pytest.mark.parametrize(
    ("body", "symptom"),
    [
        ("COPY exit(0);", "called exit(0)"),
        ("COPY *(volatile char *)8 = 0;", "crashed with SIGSEGV"),
        ("for (;;) {}", "did not return"),
        ("COPY a[1][d[0] + 2] = 0;", "reaches 3 bytes past the end of out"),
        ("COPY a[0][5]++;", "writes to its input"),
        ("COPY a[1][7]++;", "Wrong at index 7"),
    ],
)
def test_run_survives_a_bad_kernel_and_times_the_rest(kbench, body, symptom):
    bad = build_text("bad", f"KERNEL(kbench_abs_u8) {{ {body} }}")
    plugins = ("--plugin", bad, "--plugin", build_text("good", RIGHT), "--timeout", 0.1)
    report = kbench.report("run", *plugins, *BRIEFLY, "--stride", 1, "--time", 0.001, code=1)
    for result in report["results"]:
        assert ("ns" in result) == (result["status"] == "ok") == (result["impl"] != "bad")
    assert symptom in with_status(report, "failed")[0]["detail"]


def test_run_honours_a_contract(kbench):
    source = """const char kbench_contract[] = "negative/f32: contiguous ulp=1";
    KERNEL(kbench_negative_f32) {
        for (ptrdiff_t i = 0; i < d[0]; i++) ((int *)a[1])[i] = ((int *)a[0])[i] ^ 0x80000001;
    }"""
    options = ("--size", "100k", "--stride", "1,2", "--impl", "near", "--no-time")
    report = kbench.report("run", "--plugin", build_text("near", source), *options)
    near = [r for r in report["results"] if r["impl"] == "near"]
    assert [(r["status"], r["golden"]) for r in near] == [("ok", "none"), ("skipped", "none")]
    assert {r["relaxed"] for r in near} == {"contiguous ulp=1"}
    assert "zero checks" in kbench.refuses("verify", "--plugin", "libnear.so", "--stride", 2)


def test_what_a_plugin_prints_stays_out_of_the_report(kbench):
    source = """void talk(void) { puts("hello"); fflush(stdout); }
    __attribute__((constructor)) void f(void) { talk(); }
    KERNEL(kbench_abs_u8) { talk(); COPY }"""
    assert kbench.report("verify", "--plugin", build_text("chatty", source), *BRIEFLY)["results"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_kbench(kbench, number):
    source = """KERNEL(kbench_abs_u8) {
        FILE *file = fopen("pid.new", "w");
        fprintf(file, "%d", getpid());
        fclose(file);
        rename("pid.new", "pid");
        pause();
    }"""
    command = [kbench.path, "verify", "--plugin", build_text("stuck", source), "--jobs", "1"]
    with subprocess.Popen([*command, "--json", "r.json"], stdout=subprocess.PIPE) as process:
        while not Path("pid").exists():
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid, number)
        process.communicate(timeout=60)
    status = Path("/proc", Path("pid").read_text(), "status")
    deadline = time.monotonic() + 30
    while status.exists() and "zombie" not in status.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert not list(Path().glob("r.json*"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the example's variants are for x86")
def test_the_example_passes(kbench, root):
    shutil.copytree(root / "examples" / "plugin", "example")
    subprocess.run(["make", "-s", "-C", "example"], check=True)
    variants = ["sse2", "avx2"] if "avx2" in Path("/proc/cpuinfo").read_text() else ["sse2"]
    plugins = [f"--plugin=example/libmine_{variant}.so" for variant in variants]
    output = kbench("verify", *plugins, "--quick").stdout
    assert f"PASSED: {len(variants)} of {len(variants)}" in output
