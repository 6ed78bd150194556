"""The x86 binary on emulated CPUs, where an instruction that the CPU lacks would kill it."""

import json
import os
import platform
import subprocess

import pytest

pytestmark = [
    pytest.mark.skipif(platform.machine() != "x86_64", reason="these CPUs are x86"),
    pytest.mark.skipif(bool(os.environ.get("KBENCH_SANITIZED")), reason="QEMU cannot run ASan"),
]
VARIANTS = ["portable", "sse4", "avx2", "avx512"]
on_each_cpu = pytest.mark.parametrize(
    ("cpu", "best"), [("qemu64", "portable"), ("Nehalem", "sse4"), ("Haswell", "avx2")]
)


def emulate(cpu, *command, code=0, **options):
    command = ["qemu-x86_64", "-cpu", cpu, *command]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def library_user(kbench, root, tmp_path_factory):
    program = tmp_path_factory.mktemp("user") / "main"
    source, search = root / "tests/downstream/main.c", f"-Wl,-rpath,{kbench.library.parent}"
    command = ["cc", f"-I{root}/include", source, kbench.library, search, "-o", program]
    subprocess.run(command, check=True)
    return program


@on_each_cpu
def test_the_best_variant_verifies(kbench, cpu, best):
    done = emulate(cpu, kbench.path, "verify", "--quick", "--impl", best, "--json", "-")
    results = json.loads(done.stdout)["results"]
    assert best in {result["impl"] for result in results if result["status"] == "ok"}


@on_each_cpu
def test_only_what_the_cpu_has_is_run(kbench, cpu, best):
    done = emulate(cpu, kbench.path, "run", "--case", "sqrt/f16/n:1000", "--json", "-")
    ran = {result["impl"] for result in json.loads(done.stdout)["results"]}
    too_new = VARIANTS.index(best) + 1
    assert ran & set(VARIANTS) == set(VARIANTS[:too_new])
    refusal = emulate(cpu, kbench.path, "run", "--impl", VARIANTS[too_new], code=2)
    assert "lacks" in refusal.stderr


@on_each_cpu
@pytest.mark.parametrize("cap", ["", "avx512"])
def test_the_library_dispatches_to_the_best_variant(library_user, cpu, best, cap):
    assert emulate(cpu, library_user, env=os.environ | {"KBENCH_ISA": cap}).stdout == f"{best}\n"


def test_the_cap_lowers_the_variant(library_user):
    capped = os.environ | {"KBENCH_ISA": "sse4"}
    assert emulate("Haswell", library_user, env=capped).stdout == "sse4\n"
