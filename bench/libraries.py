"""How each Python library computes a case, in its best forms. Each is imported on first use."""

import functools
import hashlib
import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from bench import numba_loops
from bench.cases import EXPRESSIONS, Case
from bench.operands import Array, Operands
from bench.paths import WORK
from bench.timing import Form


def _forms(expressions: list[str], names: dict[str, Any]) -> list[Form]:
    """Compiles each expression into a loop of its own, so that no wrapper's call is timed."""
    forms = []
    for text in expressions:
        scope = dict(names)
        loop = f"def run(calls):\n for _ in range(calls - 1): {text}\n return {text}"
        exec(loop, scope)
        forms.append(Form(text, scope["run"]))
    return forms


def _repeat_names(case: Case, operands: Operands) -> dict[str, Any]:
    """Repeat's operands without axes of length 1, which only slow libraries down."""
    x, out = operands.inputs["x"], operands.out
    outer, n, parts = x.shape
    before, after = (outer,) * (outer > 1), (parts,) * (parts > 1)
    names: dict[str, Any] = {"x": x.reshape(*before, n, *after), "axis": len(before)}
    if not isinstance(case.count, int):
        return names | {"counts": operands.inputs["counts"]}
    column = x.reshape(*before, n, 1, *after)
    grid = out.reshape(*before, n, case.count, *after)
    return names | {"counts": case.count, "column": column, "grid": grid}


def _step_by_step(case: Case, module: str) -> list[str]:
    """Fused expressions, with temporaries and without. NumPy and PyTorch spell them alike."""
    templates = {
        "normalize": [
            "{m}.clip({m}.nan_to_num(x) * 0.3 + 0.4, 0, 1, out=out)",
            "{m}.clip({m}.add({m}.multiply({m}.nan_to_num(x), 0.3, out=out), 0.4, out=out),"
            " 0, 1, out=out)",
        ],
        "norm": [
            "{m}.sqrt(x * x + y * y, out=out)",
            "{m}.sqrt({m}.add({m}.multiply(x, x, out=out), y * y, out=out), out=out)",
        ],
    }
    return [template.format(m=module) for template in templates.get(case.op, [])]


def numpy_forms(case: Case, operands: Operands) -> list[Form]:
    if case.op == "repeat":
        names = _repeat_names(case, operands)
        broadcast = ["np.copyto(grid, column)"] if "grid" in names else []
        return _forms(["x.repeat(counts, axis)", *broadcast], names | {"np": np})
    if case.converts:
        return _forms(
            ["np.copyto(out, x, 'unsafe')"], operands.inputs | {"np": np, "out": operands.out}
        )
    expressions = _step_by_step(case, "np") or {
        "nan_to_num": ["np.nan_to_num(x)"],
        "square": ["np.square(x, out=out)", "np.multiply(x, x, out=out)"],
        "clip": ["x.clip(lo, hi, out=out)"],
        "sum": ["np.add.reduce(x)"],
        "max": ["np.maximum.reduce(x)"],
        "min": ["np.minimum.reduce(x)"],
        "dot": ["np.add.reduce(x * y)"],
    }.get(case.op, [f"np.{case.op}({', '.join(case.inputs)}, out=out)"])
    return _forms(expressions, operands.inputs | {"np": np, "out": operands.out})


def _tensor(torch: Any, array: Array) -> Any:
    if array.dtype.name == "bfloat16":  # PyTorch does not know ml_dtypes.
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def torch_forms(case: Case, operands: Operands) -> list[Form]:
    torch = importlib.import_module("torch")
    names: dict[str, Any] = operands.inputs | {"out": operands.out}
    arguments = ", ".join(case.inputs)
    if case.strides[0] < 0:  # PyTorch has no negative strides.
        names["x"], arguments = operands.dense["x"], "x.flip(0)"
    if case.op == "repeat":
        names = _repeat_names(case, operands)
        expressions = ["x.repeat_interleave(counts, axis)"]
        expressions += ["grid.copy_(column)"] if "grid" in names else []
    elif case.converts:
        expressions = ["out.copy_(x)"]
    else:
        expressions = _step_by_step(case, "torch") or {
            "square": ["torch.square(x, out=out)", "torch.mul(x, x, out=out)"],
            "rint": ["torch.round(x, out=out)"],
            "clip": ["torch.clamp(x, -1, 1, out=out)"],
            "sum": ["x.sum()"],
            "max": ["x.max()", "x.amax()"],
            "dot": ["(x * y).sum()"],
        }.get(case.op, [f"torch.{case.op}({arguments}, out=out)"])
    tensors = {k: _tensor(torch, v) for k, v in names.items() if isinstance(v, np.ndarray)}
    return _forms(expressions, names | tensors | {"torch": torch})


def jax_forms(case: Case, operands: Operands) -> list[Form]:
    jax = importlib.import_module("jax")
    arrays = operands.dense  # JAX has no views, so the slicing is compiled with the op.
    if case.op == "repeat":
        names = _repeat_names(case, operands)
        arrays, body = {"x": names["x"]}, f"repeat(x, {case.count}, 0)"
        if not isinstance(case.count, int):
            arrays["counts"] = names["counts"]
            body = f"repeat(x, counts, 0, total_repeat_length={operands.dims[3]})"
    elif case.converts:
        body = f"x.astype({operands.out.dtype.name})"
    else:
        arguments = ", ".join(f"{name}[::{case.strides[0]}]" for name in case.inputs)
        bounds = ", -1, 1" if case.op == "clip" else ""
        body = EXPRESSIONS.get(case.op, f"{case.op}({arguments}{bounds})")
    bodies = [body, "x * x"] if case.op == "square" else [body]
    parameters = ", ".join(arrays)
    # Aligned NumPy buffers are shared with JAX, not copied.
    shared = {name: jax.device_put(array, may_alias=True) for name, array in arrays.items()}
    forms = []
    for text in bodies:
        function = jax.jit(eval(f"lambda {parameters}: {text}", dict(vars(jax.numpy))))
        (form,) = _forms([f"f({parameters}).block_until_ready()"], shared | {"f": function})
        forms.append(Form(f"jit({text})", form.run))
    return forms


@functools.cache
def _import_source(source: str) -> Any:
    """Numba keeps compiled code between runs only for functions that are in a file."""
    name = f"loop_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    path = WORK / f"{name}.py"
    if not path.exists():
        path.write_text(source)
    if str(WORK) not in sys.path:
        sys.path.append(str(WORK))
    importlib.invalidate_caches()
    return importlib.import_module(name)


def numba_forms(case: Case, operands: Operands) -> list[Form]:
    if {case.dtype, case.out_dtype} & {"f16", "bf16"}:  # Numba has neither on CPUs.
        return []
    names = {name: operands.inputs[name] for name in case.inputs} | {"out": operands.out}
    if case.op == "repeat":
        names = {name: array.reshape(-1) for name, array in (names | operands.inputs).items()}
    sources = numba_loops.sources(case, operands, list(names))
    loops = {name: _import_source(source).loop for name, source in sources.items()}
    return _forms([f"{name}({', '.join(names)})" for name in loops], names | loops)


def numexpr_forms(case: Case, operands: Operands) -> list[Form]:
    if case.op not in EXPRESSIONS or case.dtype == "f16":
        return []
    text, names = EXPRESSIONS[case.op], dict(operands.inputs)
    if case.op == "normalize":
        finite = "where(x != x, 0, minimum(maximum(x, -largest), largest))"
        text = f"minimum(maximum({finite} * a + b, 0), 1)"
        constants = {"a": 0.3, "b": 0.4, "largest": float(np.finfo(operands.out.dtype).max)}
        names |= {name: np.array(value, operands.out.dtype) for name, value in constants.items()}
    call = f"evaluate({text!r}, names{'' if case.reduces else ', out=out'})"
    evaluate = importlib.import_module("numexpr").evaluate
    return _forms([call], {"evaluate": evaluate, "names": names, "out": operands.out})


LIBRARIES: dict[str, Callable[[Case, Operands], list[Form]]] = {
    "numpy": numpy_forms,
    "torch": torch_forms,
    "jax": jax_forms,
    "numba": numba_forms,
    "numexpr": numexpr_forms,
}
