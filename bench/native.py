"""The contestants that are machine code: kbench, its other variants, plain C and the ceiling."""

import ctypes
import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from bench import plain_c
from bench.cases import EXPRESSIONS, Case
from bench.operands import Operands
from bench.paths import BUILD, ROOT, WORK
from bench.results import VARIANT_NAMES
from bench.timing import Form

COMPILER = shlex.split(os.environ.get("CC", "gcc"))
ARCHITECTURE = "-march=x86-64-v3" if os.environ.get("KBENCH_ISA") == "avx2" else "-march=native"
ALIGNMENT = ("-falign-functions=64", "-falign-loops=64")


def _work_file(key: str, suffix: str) -> Path:
    return WORK / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}{suffix}"


@functools.cache
def _build_stamp() -> str:
    return hashlib.sha256((BUILD / "kbench").read_bytes()).hexdigest()


@functools.cache
def _compile(source: str, flags: tuple[str, ...]) -> ctypes.CDLL:
    command = [*COMPILER, "-shared", "-fPIC", *ALIGNMENT, *flags, "-x", "c", "-", "-lm"]
    path = _work_file(f"{command}{source}", ".so")
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}")
        subprocess.run([*command, "-o", partial], input=source, text=True, check=True)
        partial.rename(path)
    return ctypes.CDLL(str(path))


def _compile_from_tree(*files: str) -> ctypes.CDLL:
    source = "".join(f'#include "{ROOT / file}"\n' for file in files) + f"// {_build_stamp()}"
    flags = ("-O3", "-D_GNU_SOURCE", "-ffp-contract=off", "-fno-math-errno", "-Wl,-Bsymbolic")
    return _compile(source, (*flags, f"-I{ROOT}/include", f"-I{ROOT}/src"))


def _timer() -> ctypes.CDLL:
    return _compile_from_tree("bench/timer.c")


def _dims_and_steps(operands: Operands) -> tuple[object, object]:
    steps = [a.strides[0] if a.ndim else 0 for a in (*operands.inputs.values(), operands.out)]
    dims = operands.dims
    return (ctypes.c_ssize_t * len(dims))(*dims), (ctypes.c_ssize_t * len(steps))(*steps)


def _form(text: str, kernel: object, operands: Operands, data: object = None) -> Form:
    arrays = [*operands.inputs.values(), operands.out]
    args = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
    dims, steps = _dims_and_steps(operands)
    call_many = _timer().call_many

    def run(calls: int) -> None:
        call_many(ctypes.c_long(calls), kernel, args, dims, steps, data)

    return Form(text, run)


@functools.cache
def _libkbench(variant: str | None = None) -> ctypes.CDLL:
    """The library as it dispatches here, or a copy of it that is capped at a variant."""
    if variant is None:
        return ctypes.CDLL(str(BUILD / "libkbench.so"))
    copy = _work_file(f"{variant}{os.getpid()}", ".so")
    shutil.copy(BUILD / "libkbench.so", copy)
    os.putenv("KBENCH_ISA", variant)  # Read once, as the library loads.
    library = ctypes.CDLL(str(copy))
    os.putenv("KBENCH_ISA", os.environ.get("KBENCH_ISA", ""))
    copy.unlink()
    return library


def _dispatched(library: ctypes.CDLL) -> str:
    library.kbench_variant.restype = ctypes.c_char_p
    return str(library.kbench_variant().decode())


def variants() -> list[str]:
    """The variants that run here, slowest first, up to the one that libkbench dispatches to."""
    names = VARIANT_NAMES[1 : VARIANT_NAMES.index(_dispatched(_libkbench())) + 1]
    return [name for name in names if _dispatched(_libkbench(name)) == name]


def _tuned_kernel(case: Case) -> tuple[str, object]:
    """Compiles the file that `kbench tune` emits, with the flags that the file states."""
    options = ["--expr", EXPRESSIONS[case.op], "--dtype", case.dtype, "--size", str(case.n)]
    path = _work_file(f"{options}{ARCHITECTURE}{_build_stamp()}", ".c")
    if not path.exists():
        command = [str(BUILD / "kbench"), "tune", *options, "--emit", str(path)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    source = path.read_text()
    (flags,) = re.findall(r"^\W*Compiler flags: (.*)$", source, re.MULTILINE)
    (name,) = re.findall(r"^\W*(kbench_\w+)\(args, dims, steps, NULL\)$", source, re.MULTILINE)
    return f"kbench tune {shlex.join(options)}", _compile(source, tuple(flags.split()))[name]


def _built_in_form(text: str, kernel: object, case: Case, operands: Operands) -> Form:
    if isinstance(case.count, int):
        return _form(text, kernel, operands)
    functions = (_libkbench().kbench_repeat_size, kernel)
    addresses = (ctypes.cast(f, ctypes.c_void_p) for f in functions)  # type: ignore[arg-type]
    data = (ctypes.c_void_p * 2)(*addresses)
    return _form(f"kbench_repeat_size, {text}", _timer().sum_then_repeat, operands, data)


def kbench_forms(case: Case, operands: Operands, variant: str | None = None) -> list[Form]:
    if case.op in EXPRESSIONS:
        return [_form(*_tuned_kernel(case), operands)]
    name = "kbench_repeat" if case.op == "repeat" else f"kbench_{case.op}_{case.dtype}"
    return [_built_in_form(name, _libkbench(variant)[name], case, operands)]


def reference_forms(case: Case, operands: Operands) -> list[Form]:
    parts = ("dtypes", "error", "progress", "text", "memory")
    core = (f"src/core/{name}.c" for name in parts)
    library = _compile_from_tree("src/reference/reference.c", "src/reference/formula.c", *core)
    for function in (library.formula_find, library.dtype_find, library.reference_kernel):
        function.restype = ctypes.c_void_p
    op = ctypes.c_void_p(library.formula_find(case.op.encode()))
    dtype = library.dtype_find(b"u8" if case.op == "repeat" else case.dtype.encode())
    kernel = ctypes.c_void_p(library.reference_kernel(op, ctypes.c_void_p(dtype)))
    return [_built_in_form("reference_kernel", kernel, case, operands)]


def plain_c_forms(case: Case, operands: Operands) -> list[Form]:
    if "bf16" in (case.dtype, case.out_dtype):  # GCC 12 has no such type on x86.
        return []
    flags = (*plain_c.FLAGS, ARCHITECTURE)
    kernel = _compile(plain_c.source(case, operands), flags).kernel
    return [_form(shlex.join([*COMPILER, *flags]), kernel, operands)]


def ceiling_forms(case: Case, operands: Operands) -> list[Form]:
    if case.in_place:  # The ceiling would leave meaningless bytes in the input.
        return []
    ceiling = ctypes.CDLL(str(BUILD / "libkbench_ceiling.so"))
    ceiling.ceiling_way_suits.restype = ctypes.c_bool
    ceiling.ceiling_way_name.restype = ctypes.c_char_p
    job_bytes = ctypes.c_size_t.in_dll(_timer(), "ceiling_job_bytes").value
    shape = (case.op == "repeat", case.reduces, len(operands.inputs))
    item_bytes = (operands.inputs["x"].itemsize, operands.out.itemsize)
    forms = []
    for way in range(ceiling.ceiling_ways()):
        job = ctypes.create_string_buffer(job_bytes)
        _timer().describe_ceiling(job, *shape, *item_bytes, way)
        if ceiling.ceiling_way_suits(job, *_dims_and_steps(operands)):
            name = ceiling.ceiling_way_name(way).decode()
            forms.append(_form(name, ceiling.ceiling_loop, operands, job))
    return forms
