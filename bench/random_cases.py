"""Cases that nobody tuned for: all that the standard matrix leaves out, drawn from a seed."""

import math
from dataclasses import replace
from random import Random

from bench.cases import BINARY, FLOATS, INTEGERS, REDUCTIONS, UNARY, Case

INTEGER_OPS = {"negative", "abs", "square", "clip", *BINARY, *REDUCTIONS} - {"divide"}
# Run in place again and again, any other op would drift to zero or infinity while it is timed.
STEADY_OPS = {"negative", "abs", "floor", "ceil", "rint", "trunc", "reciprocal", "clip"}
STEADY_OPS |= {"maximum", "minimum", "fmax", "fmin"}
STRIDES = (2, 3, 4, 5, 6, 7, 8, 9, -1, -2, 33, 1000)
MOST_ITEMS_SPANNED = 16_000_000


def _size(random: Random) -> int:
    if random.random() < 0.2:
        return random.randint(1, 300)
    return int(math.exp(random.uniform(math.log(300), math.log(8e6))))


def _repeat(random: Random) -> Case:
    chunk = random.choice((1, 2, 4, 8, 16, random.randint(3, 40)))
    counts: list[int | str] = [random.randint(0, 8), random.randint(1, 70), "sparse", "skewed"]
    counts.append(f"0..{random.randint(1, 70)}")
    row = random.choice((0, 0, random.randint(1, 12)))
    return Case(
        "repeat", "repeat", f"{chunk}B", _size(random), count=random.choice(counts), row=row
    )


def _with_layout(case: Case, random: Random) -> Case:
    layout = random.choice(("dense", "strided", "strided", "output", "scalar", "in place"))
    if layout == "strided":
        first = random.choice(STRIDES)
        strides = [first, random.choice((1, first, random.choice(STRIDES)))][: len(case.strides)]
        random.shuffle(strides)
        return replace(case, strides=tuple(strides))
    if layout == "output" and not case.reduces and case.op != "nan_to_num":
        return replace(case, out_stride=random.choice(STRIDES))
    if layout == "scalar" and case.op in BINARY:
        return replace(case, strides=random.choice(((0, 1), (1, 0))))
    steady = case.op in STEADY_OPS or case.dtype in INTEGERS
    return replace(case, in_place=layout == "in place" and steady and not case.reduces)


def _arithmetic(random: Random, family: str, op: str) -> Case:
    dtype = random.choice(random.choice((FLOATS, INTEGERS)) if op in INTEGER_OPS else FLOATS)
    data = random.choice(("ordinary", "ordinary", "specials", "nans", "zeros", "negatives"))
    case = Case(family, op, dtype, _size(random), (1, 1) if op in BINARY else (1,))
    case = _with_layout(case, random)
    widest = max(abs(stride) for stride in (*case.strides, case.out_stride))
    n = min(case.n, MOST_ITEMS_SPANNED // widest)
    return replace(case, n=n, data=data if dtype in FLOATS else "ordinary")


def random_cases(count: int, seed: int) -> list[Case]:
    random = Random(seed)
    families = {"unary": UNARY, "binary": BINARY, "reduce": REDUCTIONS, "repeat": ("repeat",)}
    families |= {op: (op,) for op in ("clip", "nan_to_num")}
    cases = []
    for family in random.choices(list(families), weights=(5, 6, 3, 4, 1, 1), k=count):
        op = random.choice(families[family])
        case = _repeat(random) if op == "repeat" else _arithmetic(random, family, op)
        # malloc, and so NumPy, aligns to 16 bytes only.
        cases.append(replace(case, offset=random.choice((0, 16, 32, 48))))
    return cases
