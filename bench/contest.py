"""Runs one case: checks every contestant's bits against kbench's, then times them all."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from bench import native, timing
from bench.cases import Case
from bench.libraries import LIBRARIES
from bench.operands import Array, Operands, make_operands
from bench.results import Entry, Result, paired_ratio
from bench.timing import Form

Contestant = Callable[[Case, Operands], list[Form]]
FAR_BEHIND = 1.4


def choose_contestants(peers: list[str], variants: list[str]) -> dict[str, Contestant]:
    others: dict[str, Contestant] = {
        **LIBRARIES,
        "c": native.plain_c_forms,
        "scalar": native.reference_forms,
        "ceiling": native.ceiling_forms,
    }
    return {
        "kbench": native.kbench_forms,
        **{name: others[name] for name in peers},
        **{name: functools.partial(native.kbench_forms, variant=name) for name in variants},
    }


def _bits(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _compute(form: Form, case: Case, operands: Operands) -> Array:
    """The form's answer. Its first call also compiles, so this comes before any timing."""
    if case.in_place:
        saved = operands.out.copy()
        form.run(1)
        answer = operands.out.copy()
        operands.out[...] = saved
        return answer
    operands.out[...] = 111  # So that no answer is left over from another contestant.
    returned: Any = form.run(1)
    if str(getattr(returned, "dtype", "")) == "torch.bfloat16":  # NumPy cannot take it as it is.
        return np.asarray(returned.float()).astype(operands.out.dtype)
    return operands.out if returned is None else np.asarray(returned)


def _stops_early(case: Case, operands: Operands) -> bool:
    """The first NaN ends a max or a min, and an empty repeat never starts."""
    if case.op in ("max", "min"):
        return bool(np.isnan(operands.inputs["x"]).any())
    return operands.out.size == 0


def _ceiling_finalists(ways: list[Form]) -> dict[str, tuple[Form, float]]:
    """The best way with each kind of store, unless it is far behind. Each kind has its own heats,
    since it leaves the caches in a state that slows the others for many calls."""
    kinds: dict[str, list[Form]] = {}
    for way in ways:
        kind = next((word for word in ("streaming", "memcpy") if word in way.text), "cached")
        kinds.setdefault(kind, []).append(way)
    best = {kind: timing.fastest(forms) for kind, forms in kinds.items()}
    least = min((seconds for _, seconds in best.values()), default=0)
    return {kind: entry for kind, entry in best.items() if entry[1] < FAR_BEHIND * least}


def run_case(case: Case, contestants: dict[str, Contestant], effort: int) -> Result:
    operands = make_operands(case)
    forms = {name: make_forms(case, operands) for name, make_forms in contestants.items()}
    if stops_early := _stops_early(case, operands):
        forms.pop("ceiling", None)
    expected = _bits(_compute(forms["kbench"][0], case, operands)).copy()
    same_bits = {
        name: all(np.array_equal(_bits(_compute(f, case, operands)), expected) for f in choices)
        for name, choices in forms.items()
        if name != "ceiling"
    }
    finalists = _ceiling_finalists(forms.pop("ceiling", []))
    entries = {name: timing.fastest(choices) for name, choices in forms.items() if choices}
    samples = timing.race(entries | finalists, effort)
    if finalists:
        best = min(finalists, key=lambda name: paired_ratio(samples[name], samples["kbench"]))
        entries["ceiling"], samples["ceiling"] = finalists[best], samples[best]
    return Result(
        name=case.name,
        family=case.family,
        n=case.n,
        stops_early=stops_early,
        entries={
            name: Entry(form=form.text, same_bits=same_bits.get(name), ns=samples[name])
            for name, (form, _) in entries.items()
        },
    )
