"""What an install delivers, and how other projects build on it."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("KBENCH_INSTRUMENTED")), reason="such a build is never installed"
)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(kbench, tmp_path_factory):
    """Installed in one place and then moved, so that nothing in it can rely on a path."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", kbench.path.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_libraries_export_what_the_header_declares_and_nothing_else(prefix):
    header = run("cc", "-E", "-P", prefix / "include/kbench.h")
    declared = set(re.findall(r"\bkbench_\w+(?=[;(\[])", header))
    declared -= {"kbench_kernel", "kbench_lookup"}  # a type, and a function for plug-ins alone
    assert len(declared) > 150
    for library, which in (("libkbench.so", "--dynamic"), ("libkbench.a", "--extern-only")):
        symbols = run("nm", "--defined-only", which, prefix / "lib" / library)
        assert set(re.findall(r"^\w+ \w (\S+)$", symbols, re.MULTILINE)) == declared


def test_the_shared_library_is_versioned(prefix):
    assert "[libkbench.so.0]" in run("readelf", "--dynamic", prefix / "lib/libkbench.so")


def test_the_man_page_and_completion_come_from_the_program(prefix, kbench):
    assert run("zcat", prefix / "share/man/man1/kbench.1.gz") == kbench("help", "--man").stdout
    completion = prefix / "share/bash-completion/completions/kbench"
    assert completion.read_text() == kbench("help", "--bash-completion").stdout


@pytest.mark.parametrize("static", [[], ["--static"]])
def test_pkg_config(prefix, root, static):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run("pkg-config", *static, "--cflags", "--libs", "kbench", env=environment)
    run("cc", *static, root / "tests/downstream/main.c", *shlex.split(flags))
    run("./a.out", env={} if static else {"LD_LIBRARY_PATH": str(prefix / "lib")})


def test_find_package_and_kbench_add_test(prefix, root):
    run("cmake", "-GNinja", root / "tests/downstream", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("ninja")
    output = subprocess.run(["ctest", "--output-on-failure"], capture_output=True, text=True).stdout
    assert dict(re.findall(r"Test +#\d+: (\w+) \W+(\w+)", output)) == {
        "uses_shared": "Passed",
        "uses_static": "Passed",
        "kbench_right_shared": "Passed",
        "kbench_right_static": "Passed",
        "kbench_wrong": "Failed",
        "kbench_plain": "Passed",
    }
    assert "negative/u8" in output


def test_fetch_content(root):
    """Compiling every kernel again would take minutes, so kbench's own part is only planned."""
    options = [f"-DKBENCH_SOURCE={root}", "-DCMAKE_C_FLAGS=-flto -ffast-math"]
    Path("chart.umd.js").write_text("// by any name")
    options += [f"-DKBENCH_CHART_JS={Path.cwd()}/chart.umd.js"]
    run("cmake", "-GNinja", root / "tests/downstream", *options)
    run("ninja", "right_shared", "right_static_kbench_plugin")
    plan = run("ninja", "-t", "commands", "all").splitlines()
    compiles = [line for line in plan if f"-c {root}/src/" in line and line.endswith(".c")]
    assert compiles
    assert all(re.search("-ffast-math .*-O2 -fno-fast-math -fno-lto", line) for line in compiles)
    assert not any("-fvisibility" in line for line in plan if "downstream/negative.c" in line)
    assert '"chart.min.js"' in Path("_deps/kbench-build/src/dashboard_files.c").read_text()
    tests = json.loads(run("ctest", "--show-only=json-v1"))["tests"]
    assert len(tests) == 6
    assert "_deps/kbench-build/kbench" in Path("CTestTestfile.cmake").read_text()


def configure(root, *options):
    command = ["cmake", "-GNinja", "-B", "build", "-S", root, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_library_alone_needs_no_other_package(root, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", "/nonexistent")
    assert configure(root, "-DKBENCH_BUILD_PROGRAM=OFF").returncode == 0
    assert "libkbench.so" in run("ninja", "-C", "build", "-t", "commands", "all")


def test_chart_js_is_optional_and_must_be_a_plain_script(root):
    done = configure(root, "-DKBENCH_CHART_JS=/nonexistent")
    assert done.returncode == 0
    assert "will not write dashboards" in " ".join(done.stderr.split())
    dist = Path("package/dist").resolve()
    dist.mkdir(parents=True)
    (dist / "chart.js").write_text("import { a } from './chunks/helpers.js';\nexport { a };\n")
    (dist / "chart.umd.min.js").write_text("// version 4")
    done = configure(root, f"-DKBENCH_CHART_JS={dist}/chart.js")
    assert "is an ES module" in " ".join(done.stderr.split())
    assert (
        configure(root, "-UKBENCH_CHART_JS", f"-DCMAKE_PREFIX_PATH={dist.parent}").returncode == 0
    )
    assert Path("build/src/chart.min.js").read_text() == "// version 4"


def test_the_debian_package(kbench):
    run("cpack", "--config", kbench.path.parent / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path.cwd().glob("kbench_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    for needed in ("libc6 ", "libcjson1", "libmpfr6", "libsimde-dev", "gcc"):
        assert needed in depends
    run("dpkg-deb", "--extract", package, "files")
    installed = Path("files/usr/bin/kbench").resolve()
    run(installed, "run", "--expr", "x + 1", "--dtype", "f32", "--size", "9", "--json", "run.json")
    assert "Chart.js" in run(installed, "report", "run.json", "--format", "html")
    assert Path("files/usr/share/doc/kbench/NOTICE").is_file()
