"""kbench run on a user's own .npy files, with NumPy as the judge."""

import io
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.fixture
def compute(kbench):
    def run(op, *inputs, options=(), refused=False):
        args = ["run", "--no-time", "--op", op, "--output", "y.npy", *options]
        for index, value in enumerate(inputs):
            is_array = isinstance(value, np.ndarray)
            if is_array:
                np.save(f"{index}.npy", value)
            args += ["--input", f"{index}.npy" if is_array else value]
        if refused:
            return kbench.refuses(*args)
        kbench(*args)
        return np.load("y.npy")

    return run


def assert_same(actual, expected):
    expected = np.asarray(expected)
    expected = expected.astype(expected.dtype.newbyteorder("<"))
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("seed", range(70))
def test_random_repeats(compute, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.choice([0, 1, 2, 3, 5, 7, 7, 40], rng.integers(0, 4)))
    dtype = np.dtype(DTYPES[seed % len(DTYPES)]).newbyteorder(rng.choice(["<", ">"]))
    x = np.array(rng.integers(0, 100, shape), dtype, order=rng.choice(["C", "F"]))
    axis = None if rng.random() < 0.3 else int(rng.integers(-max(x.ndim, 1), max(x.ndim, 1)))
    length = x.size if axis is None or x.ndim == 0 else x.shape[axis]
    counts = rng.integers(0, 6, [(), (1,), (length,), (length,)][rng.integers(4)])
    saved = np.array(counts, rng.choice(["i1", "u2", ">i4", "i8", "u8"]))
    options = [] if axis is None else ["--axis", axis]
    assert_same(compute("repeat", x, saved, options=options), np.repeat(x, counts, axis))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_format_versions(compute, version):
    x = np.arange(6, dtype="f4").reshape(2, 3)
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, x, version)
    assert_same(compute("sqrt", "x.npy"), np.sqrt(x))


@pytest.mark.parametrize("orders", ["CC", "FF", "CF", "FC"])
def test_memory_orders(compute, orders):
    a = np.arange(24, dtype="f8").reshape(2, 3, 4).copy(orders[0])
    b = (a**2).astype(">f8").copy(orders[1])
    assert_same(compute("subtract", a, b), a - b)


def test_scalars_bounds_and_fills(compute):
    x = np.array([np.nan, -np.inf, -2, -0.0, 0.5, 7, np.inf], "f2")
    assert_same(compute("subtract", 1, x[1:]), np.float16(1) - x[1:])
    assert_same(compute("multiply", x[1:], np.array(2, "f2")), x[1:] * np.float16(2))
    assert_same(compute("add", x[2:], np.array(0.5, "f2")), x[2:] + np.float16(0.5))
    assert_same(compute("clip", x, -1, 1), np.array([np.nan, -1, -1, -0.0, 0.5, 1, 1], "f2"))
    assert_same(compute("clip", x, "none", 1), np.minimum(x, np.float16(1)))
    assert_same(compute("clip", x, "hi=1"), np.minimum(x, np.float16(1)))
    assert_same(compute("clip", x, -1, "None"), np.maximum(x, np.float16(-1)))
    assert_same(compute("clip", x), x)
    assert_same(compute("nan_to_num", x), np.nan_to_num(x))
    assert_same(compute("nan_to_num", x, 5, "none", -9), np.nan_to_num(x, nan=5, neginf=-9))
    z = np.array([complex(np.nan, 1), complex(2, np.inf)], "c8")
    assert_same(compute("nan_to_num", z, "posinf=3"), np.nan_to_num(z, posinf=3))
    assert_same(compute("sqrt", 4, options=["--dtype", "f32"]), np.float32(2))
    assert_same(compute("negative", np.array(3, "i2")), np.int16(-3))


def test_reductions_give_a_0d_array(compute):
    assert_same(compute("sum", np.full((3, 100), 255, "u1")), np.uint64(76500))
    assert_same(compute("sum", np.zeros((0, 3), "f4")), np.float32(0))
    assert_same(compute("min", np.array([[3, -4], [5, 0]], "i1")), np.int8(-4))
    cancelling = np.array([[1e8, 1], [-1e8, 0]], "f4")
    assert_same(compute("sum", cancelling), np.float32(0))
    assert_same(compute("sum", np.asfortranarray(cancelling)), np.float32(1))


def test_a_long_array_is_computed_and_saved_in_pieces(compute):
    """Several threads' pieces and several of the writer's, with a part of each left over."""
    x = np.arange(9_000_001, dtype="i4")
    assert_same(compute("subtract", 7, x, options=("--impl", "portable")), 7 - x)


def test_pipes(kbench):
    saved = io.BytesIO()
    np.save(saved, np.arange(3))
    args = ["run", "--no-time", "--op", "repeat", "--input", "-", "--input", 2, "--output", "-"]
    done = kbench(*args, input=saved.getvalue(), text=False)
    assert np.load(io.BytesIO(done.stdout)).tolist() == [0, 0, 1, 1, 2, 2]
    assert b"truncated" in kbench(*args, input=saved.getvalue()[:-1], text=False, code=2).stderr


def test_different_inputs_get_different_names(kbench):
    def name(x, *rest):
        np.save("x.npy", x)
        report = kbench.report("run", "--no-time", "--op", "repeat", "--input", "x.npy", *rest)
        return report["results"][0]["case"]

    x = np.arange(4).reshape(2, 2)
    names = [name(x, "--input", 2, "--axis", 0), name(x, "--input", 2, "--axis", 1)]
    assert len({*names, name(x + 1, "--input", 2, "--axis", 0)}) == 3


THREE = np.arange(3, dtype="f4")


@pytest.mark.parametrize(
    ("op", "inputs", "options", "cause"),
    [
        ("repeat", [THREE, np.array([-1, -1, 2])], [], "negative"),
        ("repeat", [THREE, -1], [], "negative"),
        ("repeat", [THREE, np.array([1, 2])], [], "2 counts, but there are 3"),
        ("repeat", [THREE, THREE], [], "counts are integers"),
        ("repeat", [THREE, np.ones((3, 1), int)], [], "2 dimensions"),
        ("repeat", [THREE, 2**62], [], "overflows"),
        ("repeat", [THREE, np.array([2**63], "u8")], [], "overflows"),
        ("repeat", [THREE, 2**50], [], "of memory"),
        ("repeat", [THREE, 1.5], [], "cannot hold 1.5"),
        ("repeat", [THREE, 2], ["--axis", 1], "--axis"),
        ("repeat", [THREE], [], "needs an --input for counts"),
        ("add", [THREE, THREE[:2]], [], "shape (2,)"),
        ("add", [THREE, THREE.astype("f8")], [], "holds f64"),
        ("add", [THREE.astype("u1"), 256], [], "u8 cannot hold 256"),
        ("add", [THREE, np.array(1j)], [], "holds c128"),
        ("add", [THREE.astype("f2"), np.array(0.1)], [], "holds f64"),
        ("nan_to_num", [THREE, np.array(1)], [], "holds i64"),
        ("add", [THREE, "a=1"], [], "given twice"),
        ("add", [THREE, "c=1"], [], "names are a, b"),
        ("sqrt", [THREE, THREE], [], "one input too many"),
        ("sqrt", [THREE], ["--dtype", "f16"], "--dtype is f16"),
        ("sqrt", [THREE], ["--size", 3], "leave those selectors out"),
        ("sqrt", [np.arange(3)], [], "sqrt has no i64"),
        ("sqrt", ["absent.npy"], [], "cannot read absent.npy"),
        ("sqrt", ["."], [], "Is a directory"),
        ("sqrt", [np.array([{}])], [], "pickled"),
        ("sqrt", [np.zeros(2, "f4,f4")], [], "structured"),
        ("sqrt,abs", [THREE], [], "exactly one --op"),
        ("sum", [THREE], ["--axis", 0], "takes no --axis"),
        ("max", [THREE[:0]], [], "empty"),
        ("nan_to_num", [THREE, THREE], [], "is a scalar"),
    ],
)
def test_bad_inputs_leave_the_output_alone(compute, op, inputs, options, cause):
    Path("y.npy").write_text("precious")
    assert cause in compute(op, *inputs, options=options, refused=True)
    assert Path("y.npy").read_text() == "precious"


def test_files_that_are_not_whole_arrays(compute):
    np.save("x.npy", THREE)
    np.savez("x.npz", THREE)
    whole = Path("x.npy").read_bytes()
    for content, cause in [
        (whole[:-1], "truncated"),
        (whole[:20], "truncated"),
        (whole[:6] + b"\x04" + whole[7:], "version, 4"),
        (b"", "not a .npy"),
        (b"1,2,3\n4,5,6\n", "not a .npy"),
        (pickle.dumps(THREE), "pickle"),
        (Path("x.npz").read_bytes(), ".npz archive"),
    ]:
        Path("bad.npy").write_bytes(content)
        assert cause in compute("sqrt", "bad.npy", refused=True)


def test_every_spelling_of_a_dtype_reads_as_in_numpy(kbench):
    codes = [order + code for code in "?bBhHiIlLqQpPefdFD" for order in ("", "<", ">")]
    names = "half single double float int uint intc long ulonglong short ubyte bool complex"
    names += " float32 uint16 complex64 bool_ csingle =f4 |b1"
    for spelling in [*map(repr, codes + names.split()), "u'<f4'"]:
        header = f"{{u'descr': {spelling}, 'fortran_order': False, 'shape': (2,)}}\n".encode()
        start = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little")
        Path("x.npy").write_bytes(start + header + bytes([0, 1] * 16))
        repeat = ["--op", "repeat", "--input", "x.npy", "--input", "1", "--impl", "scalar"]
        kbench("run", *repeat, "--no-time", "--output", "y.npy")
        expected, actual = np.load("x.npy"), np.load("y.npy")
        assert actual.dtype == expected.dtype.newbyteorder("="), spelling
        assert actual.tobytes() == expected.astype(actual.dtype).tobytes(), spelling


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_dump_never_replaces_an_input(kbench, link):
    x = np.arange(6, dtype="f4").reshape(2, 3)
    np.save("mine.npy" if link else "x.npy", x)
    if link:
        link("mine.npy", "x.npy")
    before = Path("x.npy").read_bytes()
    options = ("run", "--op", "sum", "--no-time", "--input", "mine.npy" if link else "x.npy")
    assert "would replace one of the inputs" in kbench.refuses(*options, "--dump", ".")
    assert Path("x.npy").read_bytes() == before
    assert not Path("out.npy").exists()
    kbench(*options, "--dump", "elsewhere")
    assert_same(np.load("elsewhere/x.npy"), x)


def test_an_input_that_is_named_as_the_output_is_replaced(kbench):
    np.save("x.npy", np.array([4, 9], "f4"))
    kbench("run", "--op", "sqrt", "--no-time", "--input", "x.npy", "--output", "x.npy")
    assert np.load("x.npy").tolist() == [2, 3]


def test_only_the_dispatched_variant_is_checked_for_an_untimed_answer(kbench, monkeypatch):
    def checked(*options):
        report = kbench.report("run", "--op", "sqrt", "--input", "x.npy", *options)
        return {result["impl"] for result in report["results"]}

    np.save("x.npy", np.array([4, 9], "f4"))
    every = checked("--no-time")
    assert len(every) > 2
    assert checked("--output", "y.npy", "--time", "0.001") == every
    monkeypatch.setenv("KBENCH_ISA", "portable")
    assert checked("--output", "y.npy", "--no-time") == {"scalar", "portable"}


def as_bf16(*bits):
    """As NumPy saves an array of ml_dtypes.bfloat16."""
    return np.array(bits, "<u2").view("V2")


def test_raw_items_need_a_dtype(compute):
    x = as_bf16(0x4080, 0x0002, 0xBF80, 0x7F85)
    assert "--dtype bf16" in compute("sqrt", x, refused=True)
    roots = compute("sqrt", x, options=["--dtype", "bf16"])
    assert_same(roots, as_bf16(0x4000, 0x1E80, 0xFFC0, 0x7FC5))
    assert "holds bf16" in compute("add", np.ones(4, "f2"), x, refused=True)


def test_conversions_change_the_dtype(compute):
    x = np.array([[1 + 2**-8 + 2**-40, 1 + 2**-8], [-(2.0**-133), 1e39]], order="F")
    assert_same(compute("to_bf16", x), as_bf16(0x3F81, 0x3F80, 0x8001, 0x7F80).reshape(2, 2))
    wide = compute("to_f32", as_bf16(0x0001, 0xFF81), options=["--dtype", "bf16"])
    assert_same(wide.view("u4"), np.array([0x10000, 0xFFC10000], "u4"))
    assert "it takes f16, bf16, f64" in compute("to_f32", np.ones(3, "f4"), refused=True)


def test_no_conversion_is_generated_or_runs_in_place(kbench):
    assert "one dtype" in kbench("run", "--expr", "to_f16(x) + 1", code=2).stderr
    assert "one dtype" in kbench.refuses("tune", "--op", "to_f16", "--dtype", "f32", "--size", "1k")
    kbench.refuses("run", "--case", "to_f16/bf16/n:100/inplace:x")
