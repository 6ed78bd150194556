"""Makes a kbench plug-in of a Python file. Copy this file and host.c into your tests.

The Python file names its kernels and its contract as a library would export them. A kernel is
anything with the `address` of an inner loop: a Numba cfunc, or a function under @array_kernel.
"""

import ctypes
import functools
import importlib.util
import json
import os
import subprocess
import sys
import sysconfig
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
WORDS = ctypes.POINTER(ctypes.c_ssize_t)
INNER_LOOP = ctypes.CFUNCTYPE(None, WORDS, WORDS, WORDS, ctypes.c_void_p)


def build_plugin(kernels: Path, folder: Path) -> Path:
    """The plug-in reads `kernels` whenever it is loaded, so an edit needs no new build."""
    plugin = folder.resolve() / f"lib{kernels.stem}.so"
    macros = {
        "KERNELS": kernels.resolve(),
        "HELPER_FOLDER": HERE,
        "PYTHON_EXECUTABLE": sys.executable,
    }
    libraries, version = sysconfig.get_config_vars("LIBDIR", "LDVERSION")
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", f"{HERE}/host.c", f"-o{plugin}"]
    command += [f"-D{k}={json.dumps(str(v), ensure_ascii=False)}" for k, v in macros.items()]
    command += [f"-I{sysconfig.get_path('include')}", f"-L{libraries}", f"-lpython{version}"]
    subprocess.run([*command, f"-Wl,-rpath,{libraries}"], check=True)
    return plugin


def array_kernel(*dtypes: str) -> Callable[[Callable[..., object]], SimpleNamespace]:
    """For an elementwise function of arrays with these dtypes, which fills the last of them.

    The arrays are views of kbench's own memory, so they have its strides and its guard pages.
    """
    types = [np.dtype(dtype).str for dtype in dtypes]

    def view(dtype: str, address: int, n: int, step: int) -> Any:
        layout = {"data": (address, False), "typestr": dtype, "shape": (n,), "strides": (step,)}
        return np.asarray(SimpleNamespace(__array_interface__=layout))

    def wrap(function: Callable[..., object]) -> SimpleNamespace:
        def loop(args: Any, dims: Any, steps: Any, _data: int) -> None:
            try:
                function(*(view(t, args[i], dims[0], steps[i]) for i, t in enumerate(types)))
            except BaseException:  # ctypes would print it and carry on
                traceback.print_exc()
                os.abort()

        callback = INNER_LOOP(loop)
        return SimpleNamespace(address=ctypes.cast(callback, ctypes.c_void_p).value, keep=callback)

    return wrap


@functools.cache
def exports(kernels: str) -> dict[str, Any]:
    """A gate loads two files of one name into one Python, so the module is named by its path."""
    name = f"kernels_{zlib.crc32(os.fsencode(kernels))}"
    spec = importlib.util.spec_from_file_location(name, kernels)
    if spec is None or spec.loader is None:
        raise ImportError(f"{kernels} is not a Python file")
    sys.path.insert(0, os.path.dirname(kernels))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


@functools.cache
def c_string(text: str) -> Any:
    return ctypes.create_string_buffer(text.encode())


def lookup(kernels: str, name: str) -> int:
    """What host.c's kbench_lookup() returns. It runs in kbench's workers."""
    found = exports(kernels).get(name)
    if isinstance(found, str):
        return ctypes.addressof(c_string(found))
    return 0 if found is None else int(found.address)
