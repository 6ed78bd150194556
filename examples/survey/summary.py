"""Usage: summary.py REPORT... Prints what each report of `kbench verify` covers and what failed."""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Kernels = dict[tuple[str, str], list[Any]]


def judged_kernels(path: Path) -> Kernels:
    """The results of each op and implementation."""
    kernels: Kernels = defaultdict(list)
    for result in json.loads(path.read_text())["results"]:
        if result["status"] != "skipped":
            kernels[f"{result['op']}/{result['dtype']}", result["impl"]].append(result)
    return kernels


def print_failures(title: str, kernels: Kernels) -> None:
    failures: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (op, impl), results in kernels.items():
        bad = [result for result in results if result["status"] != "ok"]
        if bad:
            failures[op, bad[0].get("detail", "").partition("\n")[0]].append(impl)
    ops, failed = len({op for op, _ in kernels}), sum(map(len, failures.values()))
    print(f"## {title}: {ops} ops, {len(kernels)} kernels, of which {failed} did not pass\n")
    for (op, cause), impls in failures.items():
        print(f"- {op} ({', '.join(impls)}): {cause}")


def print_errors(kernels: Kernels) -> None:
    """Only those from exact values: the others say as much about the reference."""
    figures: dict[str, list[str]] = defaultdict(list)
    for (op, impl), results in kernels.items():
        errors = [result.get("error", {}) for result in results]
        if ulps := [it["ulp"] for it in errors if it.get("from") == "exact value"]:
            figures[op].append(f"{impl} {max(math.inf if it is None else it for it in ulps):.4g}")
    if figures:
        print("\n| op | worst error seen, in ulp |\n|---|---|")
    for op, row in figures.items():
        print(f"| {op} | {', '.join(row)} |")


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        kernels = judged_kernels(path)
        print_failures(path.stem, kernels)
        print_errors(kernels)
        print()


if __name__ == "__main__":
    main()
