"""What a run records, as it stands in the JSON file, and the ratios that follow from it."""

import statistics
from collections.abc import Iterable
from typing import TypedDict

FORMAT = "kbench-peers"
LIBRARY_NAMES = ("numpy", "torch", "jax", "numba", "numexpr")
VARIANT_NAMES = ("scalar", "portable", "sse4", "avx2", "avx512", "neon")


class Entry(TypedDict):
    form: str  # the call that was timed
    same_bits: bool | None  # as kbench; None for the ceiling
    ns: list[float]  # per call, in each round


class Result(TypedDict):
    name: str
    family: str
    n: int
    stops_early: bool  # it need not touch its data, so it has no ceiling and is in no mean
    entries: dict[str, Entry]


class Run(TypedDict):
    format: str
    setup: dict[str, str]  # the CPU, and everything's version
    results: list[Result]


def nanoseconds(result: Result, name: str = "kbench") -> float:
    return statistics.median(result["entries"][name]["ns"])


def paired_ratio(theirs: list[float], ours: list[float]) -> float:
    """The median over the rounds that both took part in."""
    return statistics.median(a / b for a, b in zip(theirs, ours, strict=False))


def speedup(result: Result, name: str) -> float:
    """How many times faster kbench is."""
    return paired_ratio(result["entries"][name]["ns"], result["entries"]["kbench"]["ns"])


def best_of(result: Result, names: Iterable[str]) -> str | None:
    present = [name for name in names if name in result["entries"]]
    return min(present, key=lambda name: speedup(result, name), default=None)


def mean_speedup(results: list[Result], names: Iterable[str]) -> float | None:
    """The geometric mean, over the best of the named contestants in each case."""
    ratios = [
        speedup(r, best) for r in results if not r["stops_early"] and (best := best_of(r, names))
    ]
    return statistics.geometric_mean(ratios) if ratios else None


def merge(runs: list[Run]) -> Run:
    """Joins slices of one benchmark. A case that was run twice keeps its later result."""
    setup: dict[str, str] = {}
    for run in runs:
        if run.get("format") != FORMAT:
            raise ValueError("not a file that scripts/peers wrote")
        for key, value in run["setup"].items():
            if setup.setdefault(key, value) != value:
                raise ValueError(f"the runs differ in {key}: {setup[key]} and {value}")
    results = {result["name"]: result for run in runs for result in run["results"]}
    return Run(format=FORMAT, setup=setup, results=list(results.values()))
