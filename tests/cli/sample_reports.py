"""Made-up reports, for testing what reads them. None of these times was measured."""

import hashlib
import json
import random
from datetime import datetime, timedelta
from pathlib import Path

X86 = {
    "cpu": "Test CPU",
    "features": "sse4.2 avx2",
    "caches": {"l1": 32768, "l2": 524288, "l3": 33554432},
    "cores": 2,
    "os": "Linux 6.1.0 x86_64",
    "emulated": False,
}
ARM = {**X86, "cpu": "Other CPU", "features": "neon", "os": "Linux 6.1.0 aarch64"}
EMULATED = {**ARM, "emulated": True}

HOSTILE = [
    "</script><script>window.broken = 1</script><!--",
    '=HYPERLINK("x"), \'single\' "double" | bar \\| `tick` ``` [a](b) @you &amp; ]]> {{data}}',
    "<img src=x onerror=window.broken=1>\n# two | lines",
]


def result(case="sqrt/f32/n:1000", impl="avx2", ns=None, **fields):
    op, dtype, rest = case.split("/", 2)
    n = int(rest.split("/")[0].removeprefix("n:"))
    made = {"name": f"{op}/{dtype}/{impl}/{rest}", "case": case, "op": op, "dtype": dtype}
    made |= {"impl": impl, "n": n, "status": "ok", "golden": "match"}
    made["hash"] = hashlib.sha256(case.encode()).hexdigest()[:32]
    if ns:
        made["ns"] = {"median": ns, "low": ns * 0.99, "high": ns * 1.01}
        made |= {"bytes_per_second": 8e9 * n / ns, "of_ceiling": n / 20 / ns, "speedup": n / ns}
    return made | fields


def failure(case="abs/f16/n:17", impl="avx2", **fields):
    found = {"status": "failed", "golden": "mismatch", "hash": "0" * 32}
    found["detail"] = "wrong value at index 16, lane 0\nexpected 3c00 (1), got bc00 (-1)"
    found["replay"] = f"kbench verify --case {case} --impl {impl}"
    return result(case, impl, **found | fields)


def duel(case, verdict, ratio):
    """The two results that the gate records for a case."""
    status = "failed" if verdict == "slower" else "ok"
    interval = {"median": ratio, "low": ratio - 0.01, "high": ratio + 0.01}
    if verdict == "could not tell":
        interval |= {"low": 0, "high": None}
    head = result(case, "head", 1000 * ratio, status=status, verdict=verdict, ratio=interval)
    return [result(case, "base", 1000), head]


def report(results, machine=X86, day=0, **run):
    date = (datetime(2020, 1, 1) + timedelta(days=day)).isoformat() + "Z"
    facts = {"date": date, "seed": "0", "command": "kbench run"}
    return {
        "format": "kbench-report",
        "version": 1,
        "machine": machine,
        "build": {"version": "0.1.0", "compiler": "GCC 12.2.0", "flags": "-O3"},
        "run": facts | {"commit": None, "label": None, "shard": None} | run,
        "results": results,
    }


def timing_report(**facts):
    cases = [(f"{op}/f32/n:{n}", n) for op in ("sqrt", "abs") for n in (1000, 100000, 16000000)]
    pace = {"scalar": 1, "sse4": 0.25, "avx2": 0.125}
    results = [
        result(case, impl, n * pace[impl] * (1 if "sqrt" in case else 0.5))
        for case, n in cases
        for impl in pace
    ]
    return report(results, **facts)


def verify_report(**facts):
    golden_fault = {"name": "sqrt.txt", "case": "sqrt.txt", "op": "sqrt", "dtype": "any", "n": 0}
    results = [
        result("abs/f32/n:64", checks=5000),
        result("abs/f32/n:65", checks=700),
        result("sqrt/f32/n:64", relaxed="ulp=1"),
        result("sqrt/f32/n:9/stride:2", status="skipped", detail="contiguous only", hash=None),
        failure(),
        failure(impl="golden", detail="sqrt.txt is damaged", hash=None) | golden_fault,
    ]
    return report(results, **{"command": "kbench verify"} | facts)


def gate_report(**facts):
    results = [
        *duel("abs/f32/n:10000", "unchanged", 1.0),
        *duel("add/f32/n:10000", "faster", 0.5),
        *duel("sqrt/f32/n:10000", "slower", 1.25),
        *duel("sum/f32/n:10000", "could not tell", 1.04),
    ]
    return report(results, **{"command": "kbench gate"} | facts)


def hostile_report(text):
    results = [
        result(f"sqrt/f32/n:{n}", text, n, relaxed=text, name=f"{text}/n:{n}") for n in (10, 1000)
    ]
    results += [failure(impl=text, detail=text, replay=text, name=text)]
    machine = X86 | {"cpu": text}
    return report(results, machine, label=text, commit=text, command=f"kbench {text}")


def history(runs, series, level, noise=0.02, machine=X86):
    """Yields a report for each run. level(run, series) scales each time."""
    rng = random.Random(1)
    for run in range(runs):
        results = [
            result(
                f"op{i // 20}/f32/n:{10 ** (3 + i % 5)}/stride:{1 + i // 5 % 4}",
                ns=10 ** (2 + i % 5) * level(run, i) * rng.lognormvariate(0, noise),
            )
            for i in range(series)
        ]
        yield report(results, machine, day=run, commit=f"c{run}")


def save(reports, folder="."):
    paths = []
    for number, made in enumerate(reports):
        paths.append(Path(folder, f"report-{number}.json"))
        paths[-1].write_text(json.dumps(made))
    return paths


def untimed_gate_report(**facts):
    """A gate that timed one kernel, and could compare no case of another."""
    outside = {"status": "skipped", "detail": "outside its contract: array-bounds", "hash": None}
    clips = [result("clip/f32/n:10000", side, **outside) for side in ("base", "head")]
    results = [*duel("abs/f32/n:10000", "unchanged", 1.0), *clips]
    return report(results, **{"command": "kbench gate '--threshold=80%'"} | facts)


def traced_report(**facts):
    """A verification with the fields that came in release 0.3, and a check that could not run."""
    own = {"kernel": "abs/f32", "checks": 9}
    branches = {"reached": 0, "found": 41, "distinct": 41}
    results = [
        result("abs/f32/n:1", **own, branches=branches, note="calls memcpy"),
        result("abs/f32/n:2", **own, error={"ulp": 0.5016, "at": "-0x1.ce651ep-8"}),
        result("abs/f32/n:3", **own, status="refused", detail="no memory", hash=None),
    ]
    return report(results, **{"command": "kbench verify", "job": "verify"} | facts)
