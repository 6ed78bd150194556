"""Runs random expressions through `kbench run --expr`, and through eval on NumPy arrays."""

import ast
import subprocess
import tempfile
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from tests.oracle.formats import FLOATS, load, with_f16_rules
from tests.oracle.leniency import Array, Tally, compare, unsettled

UNARY = (
    *("sqrt", "negative", "abs", "square", "floor", "ceil", "rint", "trunc", "reciprocal"),
    *("deg2rad", "rad2deg", "nan_to_num"),
)
OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
BINARY = (*OPERATORS, *OPERATORS, "maximum", "minimum", "fmax", "fmin")
NUMBERS = ("0", "1", "2", "0.1", "-0.0", "-2.5", "1e-7", "65519", "(1 / 3)", "(0.1 + 0.2 * 3)")
LENGTH = 1031


class _Generator:
    """Writes an expression, and remembers the operands of each binary op in it."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.steps: list[tuple[str, str, str]] = []

    def array(self, depth: int) -> str:
        choice = self.random.random()
        if depth == 0:
            return self.random.choice("xyz")
        first = self.array(depth - 1)
        if choice < 0.05:
            return f"(-{first})"
        if choice < 0.35:
            return f"{self.random.choice(UNARY)}({first})"
        if choice < 0.45:
            return f"clip({first}, {self.operand(depth)}, {self.operand(depth)})"
        op = self.random.choice(BINARY)
        a, b = self.random.sample([first, self.operand(depth)], 2)
        self.steps.append((op, a, b))
        return f"({a} {OPERATORS[op]} {b})" if op in OPERATORS else f"{op}({a}, {b})"

    def operand(self, depth: int) -> str:
        if self.random.random() < 0.35:
            return self.random.choice(NUMBERS)
        return self.array(self.random.randrange(depth))


def _values(dtype: np.dtype[Any], with_specials: bool, rng: np.random.Generator) -> Array:
    values = rng.uniform(-9, 9, LENGTH).astype(dtype)
    if with_specials:
        values[::5] = np.frombuffer(rng.bytes(values[::5].nbytes), dtype)
        values[::4] = rng.choice([0.0, -0.0, np.inf, -np.inf, np.nan, 0.5], len(values[::4]))
    return values


def _evaluate(text: str, inputs: dict[str, Array]) -> Array:
    return np.asarray(eval(text, vars(np) | {"np": np} | with_f16_rules(inputs)))


def _settled(steps: list[tuple[str, str, str]], inputs: dict[str, Array], tally: Tally) -> Array:
    """Where a step is in one of the six classes, nothing can be asked of the steps after it."""
    keep = np.ones(inputs["x"].shape, bool)
    for op, *texts in steps:
        operands = [_evaluate(text, inputs).astype(inputs["x"].dtype) for text in texts]
        for number, where, _ in unsettled(op, operands):
            tally.lenient[number] += int((keep & where).sum())
            keep &= ~where
    return keep


def _steps_of(text: str) -> list[tuple[str, str, str]]:
    """The binary ops in an expression, as Python's own parser finds them."""
    operators = {ast.Add: "add", ast.Mult: "multiply"}
    steps = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.BinOp) and type(node.op) in operators:
            steps.append(
                (operators[type(node.op)], ast.unparse(node.left), ast.unparse(node.right))
            )
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in BINARY:
            steps.append(
                (ast.unparse(node.func), ast.unparse(node.args[0]), ast.unparse(node.args[1]))
            )
    return steps


def compare_expression(
    name: str, text: str, inputs: dict[str, Array], ours: Array, tally: Tally
) -> None:
    """Compares a golden case. A reduction's cases have no NaN, so no step of one is left open."""
    expected = _evaluate(text, inputs)
    if ours.ndim == 0 or ours.shape != expected.shape:
        compare(name, "", [expected], ours, expected, tally)
        return
    keep = _settled(_steps_of(text), inputs, tally)
    compare(name, "", [expected], ours[keep], expected[keep], tally)


def _run(kbench: Path, text: str, inputs: dict[str, Array]) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(kbench), "run", "--no-time", f"--expr={text}", "--output", "out.npy"]
        command += ["--dtype", inputs["x"].dtype.name]
        for name in inputs.keys() & compile(text, "", "eval").co_names:
            np.save(Path(folder, name), inputs[name])
            command += ["--input", f"{name}={name}.npy"]
        subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        return load(Path(folder, "out.npy"))


def check_expression(kbench: Path, seed: int, tally: Tally) -> None:
    random, rng = Random(seed), np.random.default_rng(seed)
    generator = _Generator(random)
    body = generator.array(random.randint(2, 4))
    reduction = random.choice(("", "", "", "", "", "sum", "sum", "max", "min"))
    text, dtype = f"{reduction}({body})", list(FLOATS.values())[seed % len(FLOATS)]
    inputs = {name: _values(dtype, not reduction, rng) for name in "xyz"}
    keep = _settled(generator.steps, inputs, tally)
    if keep.sum() < 2:
        return
    inputs = {name: values[keep] for name, values in inputs.items()}
    name = f"seed {seed}, {text} on {dtype}"
    tally.cases += 1
    try:
        ours = _run(kbench, text, inputs)
    except subprocess.CalledProcessError as error:
        tally.disagreements.append(f"{name}: {error.stderr.strip() or error.stdout}")
    else:
        compare(name, reduction, [_evaluate(body, inputs)], ours, _evaluate(text, inputs), tally)
