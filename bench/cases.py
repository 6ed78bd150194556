"""What is timed: the description of a case, and the standard matrix."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

FLOATS = ("f16", "f32", "f64")
INTEGERS = ("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64")
UNARY = (
    *("sqrt", "negative", "abs", "square", "floor", "ceil", "rint", "trunc"),
    *("reciprocal", "deg2rad", "rad2deg"),
)
BINARY = ("maximum", "minimum", "fmax", "fmin", "add", "subtract", "multiply", "divide")
REDUCTIONS = ("sum", "max", "min")
EXPRESSIONS = {
    "normalize": "clip(nan_to_num(x)*0.3+0.4, 0, 1)",
    "norm": "sqrt(x*x + y*y)",
    "dot": "sum(x*y)",
}
# These families are no part of the standard matrix, or of its means.
APART = ("bf16", "convert")
SMALL, MEDIUM, LARGE = 1_000, 100_000, 16_000_000


@dataclass(frozen=True)
class Case:
    family: str
    op: str  # an op of kbench, or a key of EXPRESSIONS
    dtype: str  # for repeat, the chunk's size, as in "12B"
    n: int  # for repeat, the chunks in the output
    strides: tuple[int, ...] = (1,)  # one for each of x and y, in items; 0 makes it a scalar
    out_stride: int = 1
    in_place: bool = False
    data: str = "ordinary"
    offset: int = 0  # bytes from a cache line's start to each buffer
    count: int | str = 0  # repeat's shared count, or how each is drawn: "0..7", "sparse", "skewed"
    row: int = 0  # repeat's chunks in each source row; 0 for a single row

    @property
    def name(self) -> str:
        """Lists every parameter that is not at its default."""
        strided = any(stride != 1 for stride in self.strides)
        parts = {
            f"stride:{':'.join(map(str, self.strides))}": strided,
            f"out:{self.out_stride}": self.out_stride != 1,
            "inplace": self.in_place,
            f"count:{self.count}": self.op == "repeat",
            f"row:{self.row}": self.row != 0,
            f"offset:{self.offset}": self.offset != 0,
            f"data:{self.data}": self.data != "ordinary",
        }
        shown = [part for part, wanted in parts.items() if wanted]
        return "/".join([self.op, self.dtype, f"n:{self.n}", *shown])

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the inputs that are, or could be, arrays."""
        return ("x", "y")[: len(self.strides)]

    @property
    def converts(self) -> bool:
        return self.op.startswith("to_")

    @property
    def out_dtype(self) -> str:
        return self.op.removeprefix("to_") if self.converts else self.dtype

    @property
    def reduces(self) -> bool:
        return self.op in (*REDUCTIONS, "dot")


def _rows() -> Iterator[Case]:
    for dtype in FLOATS:
        yield from (Case("unary", op, dtype, 0) for op in UNARY)
    for dtype in FLOATS:
        for stride in (2, 3, 16, -1):
            yield from (Case("strided", op, dtype, 0, (stride,)) for op in ("sqrt", "negative"))
    for dtype in FLOATS:
        yield Case("nan_to_num", "nan_to_num", dtype, 0, data="specials")
    for dtype in FLOATS:
        for op in ("maximum", "fmax"):
            yield Case("select", op, dtype, 0, (1, 1), data="specials")
        yield Case("select", "clip", dtype, 0, data="specials")
    yield from (Case("select", "maximum", dtype, 0, (1, 1)) for dtype in ("i32", "u8"))
    yield from (Case("reduce", "sum", dtype, 0) for dtype in FLOATS)
    yield Case("reduce", "max", "f16", 0)
    counts: tuple[int | str, ...] = (2, 3, 8, 100, "0..7")
    for chunk in (1, 4, 8, 12, 16):
        yield from (Case("repeat", "repeat", f"{chunk}B", 0, count=count) for count in counts)
    yield from (Case("fused", "normalize", dtype, 0, data="specials") for dtype in FLOATS)
    for dtype in ("f32", "f64"):
        yield from (Case("fused", op, dtype, 0, (1, 1)) for op in ("norm", "dot"))


def _has_twin_in_memory(row: Case) -> bool:
    """Whether another row already shows the same behaviour once memory sets the pace."""
    if row.op == "negative":
        return row.strides[0] in (3, 16)
    return row.op in ("abs", "ceil", "rint", "trunc", "rad2deg")


def standard_matrix() -> list[Case]:
    """Each row at a size for L1, for L2 or L3, and for main memory."""
    return [
        replace(row, n=n)
        for n in (SMALL, MEDIUM, LARGE)
        for row in _rows()
        if n != LARGE or not _has_twin_in_memory(row)
    ]


def format_cases() -> list[Case]:
    """bf16, and every conversion."""
    formats = ("bf16", *FLOATS)
    rows = [Case("bf16", op, "bf16", 0, (1, 1)) for op in ("add", "multiply", "divide", "maximum")]
    rows += [Case("bf16", op, "bf16", 0) for op in ("sqrt", "floor", "sum", "max")]
    rows += [Case("convert", f"to_{b}", a, 0) for a in formats for b in formats if a != b]
    return [replace(row, n=n) for n in (SMALL, MEDIUM, LARGE) for row in rows]


def call_cases() -> list[Case]:
    """Eight elements, where the cost of the call itself shows."""
    one_input = ("sqrt", "negative", "nan_to_num", "clip", "sum", "max")
    return [
        Case("call", op, dtype, 8, (1,) if op in one_input else (1, 1))
        for op in (*one_input, "add", "maximum")
        for dtype in FLOATS
    ]
