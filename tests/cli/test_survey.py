"""A slice of docs/survey.md: verdicts on real libraries, and programs that confirm them."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

SURVEY = ROOT / "examples/survey"
pytestmark = [
    pytest.mark.skipif(
        bool(os.environ.get("KBENCH_INSTRUMENTED")), reason="the default preset runs the survey"
    ),
    pytest.mark.skipif(
        not Path("/usr/lib/x86_64-linux-gnu/libvolk.so.2.5").exists(),
        reason="the faults are those of Debian 12's packages for x86-64",
    ),
]
FEATURES = Path("/proc/cpuinfo").read_text().split()


def needs(feature):
    return pytest.mark.skipif(feature not in FEATURES, reason=f"this CPU lacks {feature}")


@pytest.fixture
def survey(kbench):
    """Gives the kernels that were judged and those that failed, by the survey's own summary."""

    def survey(library, *options, **variables):
        env = os.environ | {"KBENCH": str(kbench.path)} | variables
        command = [SURVEY / "run.sh", library, "--quick", "--json", "report.json", *options]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 1, done.stdout + done.stderr
        said = subprocess.check_output(["python3", SURVEY / "summary.py", "report.json"], text=True)
        failures = re.findall(r"^- (\S+) \((.*?)\):", said, re.MULTILINE)
        failed = {f"{op}/{impl}" for op, impls in failures for impl in impls.split(", ")}
        return int(re.search(r"(\d+) kernels", said)[1]), failed

    return survey


def declared(library, pattern):
    return len(set(re.findall(pattern, Path(f"{library}.kbench").read_text(), re.MULTILINE)))


def confirm(name, **variables):
    """Runs a stand-alone program, which has nothing of kbench's."""
    library = name.partition("_")[0].replace("glibc", "m")
    flags = ["-w", "-mavx2"] if library == "sleef" else ["-w"]
    source = SURVEY / f"faults/{name}.c"
    subprocess.run(["cc", *flags, source, "-o", name, f"-l{library}", "-lm"], check=True)
    env = os.environ | variables
    return subprocess.run(f"./{name}", env=env, capture_output=True, text=True, check=False)


@needs("avx")
def test_volk(survey):
    ops = "32f_x2_add_32f,16i_max_star_16i,32f_invsqrt_32f,32fc_x2_dot_prod_32fc"
    judged, failed = survey("volk", "--op", ops, "--impl", "u_orc,a_ssse3,u_avx")
    assert judged == 5
    assert failed == {
        "32f_x2_add_32f/f32/u_orc",
        "16i_max_star_16i/i16/a_ssse3",
        "32f_invsqrt_32f/f32/u_avx",
    }
    assert declared("volk", r"^op (.*)") == 121
    assert "after: 0\n" in confirm("volk_orc_flush").stdout
    assert confirm("volk_max_star").stdout == "0\n"
    assert "1/sqrt(0): inf and 1.98" in confirm("volk_invsqrt").stdout


@needs("avx2")
def test_sleef(survey):
    ops = "exp,log1p,modf_fraction"
    judged, failed = survey("sleef", "--op", ops, "--dtype", "f32", "--impl", "*avx2")
    assert (judged, failed) == (3, {"log1p/f32/u10avx2"})
    assert "(FLT_MAX)) = inf, not 88.7" in confirm("sleef_values").stdout


@needs("avx2")
def test_openblas(survey):
    core = {"OPENBLAS_CORETYPE": "Haswell"}
    judged, failed = survey("openblas", "--op", "caxpy,isamax,sscal,cdotu", **core)
    assert (judged, failed) == (4, {"sscal/f32/openblas", "cdotu/c64/openblas"})
    assert declared("openblas", r"cblas_(\w+)\(") == 46
    assert "sscal: NaN * 1 = 0" in confirm("openblas_scal", **core).stdout
    assert confirm("openblas_dot", **core).returncode == -signal.SIGSEGV


@needs("avx512vl")
def test_openblas_with_avx512(survey):
    core = {"OPENBLAS_CORETYPE": "SkylakeX"}
    assert survey("openblas", "--op", "sum", **core) == (2, {"sum/f32/cblas_ssum"})
    assert set(confirm("openblas_ssum", **core).stdout.split()) == {"0", "1", "3"}


def test_glibc(survey):
    """Only the search for the worst error finds this one."""
    judged, failed = survey("glibc", "--op", "exp,cos", "--impl", "m")
    assert (judged, failed) == (4, {"cos/f64/m"})
    assert "cos: 2.7283828795270944e-17, not 2.72838287952063e-17" in confirm("glibc_trig").stdout
