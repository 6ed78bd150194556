"""libkbench's binary kernels, registered as real NumPy ufuncs, beside NumPy's own."""

import ctypes
import functools
import importlib
import os

import numpy as np
import pytest

FLOATS = ("f16", "f32", "f64")
INTEGERS = ("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64")
OPS = ("add", "subtract", "multiply", "divide", "maximum", "minimum", "fmax", "fmin")
KERNELS = [(op, t) for op in OPS for t in FLOATS + (INTEGERS if op != "divide" else ())]
# PyUFunc_Zero, PyUFunc_One and PyUFunc_None; the others are PyUFunc_ReorderableNone.
IDENTITIES = {"add": 0, "multiply": 1, "subtract": -1, "divide": -1}
SHAPES = [(1,), (2,), (9,), (130,), (20011,), (3, 1000), (1000, 3), (17, 33, 70)]


def numpy_dtype(name):
    return np.dtype(f"{name[0]}{int(name[1:]) // 8}")


def from_func_and_data():
    """PyUFunc_FromFuncAndData, which is entry 1 of NumPy's table of ufunc functions."""
    core = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
    capsule = importlib.import_module(f"{core}._multiarray_umath")._UFUNC_API
    pointer, number, text = ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p
    open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(pointer), ctypes.py_object, text)
    table = open_capsule(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, None)
    parameters = (pointer, pointer, text, number, number, number, number, text, text, number)
    return ctypes.PYFUNCTYPE(ctypes.py_object, *parameters)(table[1])


@functools.cache
def register(library, op, dtype):
    """The ufunc, and the arrays that NumPy points into for as long as it lives."""
    kernel = ctypes.CDLL(str(library))[f"kbench_{op}_{dtype}"]
    loops = (ctypes.c_void_p * 1)(ctypes.cast(kernel, ctypes.c_void_p))
    data = (ctypes.c_void_p * 1)(1)  # The kernels must ignore it.
    types = bytes([numpy_dtype(dtype).num] * 3)
    identity = IDENTITIES.get(op, -2)
    ufunc = from_func_and_data()(loops, data, types, 1, 2, 1, identity, b"kbench", b"", 0)
    return ufunc, (loops, data, types)


def values(op, dtype, shape, rng):
    """Without the zeros and NaNs on which NumPy disagrees with itself. Products stay in range."""
    if dtype.kind != "f":
        return (rng.integers(0, 2**63, shape) | 1).astype(dtype)
    spread = 0.02 if op in ("multiply", "divide") else 2
    return (np.exp(rng.uniform(-spread, spread, shape)) * rng.choice((-1, 1), shape)).astype(dtype)


@pytest.mark.skipif(
    bool(os.environ.get("KBENCH_SANITIZED")), reason="Python cannot load a sanitized library"
)
@pytest.mark.parametrize(("op", "name"), KERNELS)
def test_methods_give_numpys_bits_along_each_axis(kbench, op, name):
    ours, theirs = register(kbench.library, op, name)[0], getattr(np, op)
    dtype, rng = numpy_dtype(name), np.random.default_rng(1)

    def compare(method, *args, **options):
        with np.errstate(all="ignore"):
            got, wanted = (
                getattr(f, method)(*args, dtype=dtype, **options) for f in (ours, theirs)
            )
        assert got.tobytes() == wanted.tobytes(), (method, args[0].shape, args[0].strides, options)

    for shape in SHAPES:
        whole = values(op, dtype, shape, rng)
        for x in (whole, whole.T, whole[::-1], whole[..., ::2]):
            compare("__call__", x, x[::-1])
            for axis, length in enumerate(x.shape):
                compare("reduce", x, axis=axis)
                compare("reduce", x, axis=axis, initial=3)
                compare("accumulate", x, axis=axis)
                compare("reduceat", x, np.sort(rng.integers(0, length, 5)), axis=axis)
            if op not in ("subtract", "divide"):
                compare("reduce", x, axis=None)
