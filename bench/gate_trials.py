"""Runs the gate many times on libraries whose true difference is known, and counts its verdicts.

Every second run has another core kept busy.
"""

import argparse
import contextlib
import json
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RUNS = {"copy": 40, "relinked": 40, "kinds": 20, "slow10": 40, "slow3": 8, "soname": 4}

# The runs of a trial take these in turn.
KERNELS = "sqrt/f32 abs/f16 nan_to_num/f64 maximum/f32 clip/f16 add/f64 sum/f32 max/f64 repeat/u8"
# Not abs/f64: its extra work stays in the cache, and takes only half of its share of the time.
PLANTED = ["sqrt/f32", "abs/f32", "sqrt/f16", "sqrt/f64"]

# The kernels of gate_kinds.c, and the kind of call on which each is slow.
KINDS = {
    "negative/i32": "strided",
    "negative/u32": "reversed",
    "negative/i64": "short",
    "negative/u64": "large",
    "abs/i32": "misaligned",
    "sign/i32": "in place",
    "sign/u32": "odd length",
    "abs/f32": "subnormals",
    "negative/f32": "NaNs",
}

# Copies buffers larger than the caches, so that it competes for them and for memory too.
BUSY_LOOP = "b = bytearray(64 << 20)\nwhile True: c = bytes(b); sum(range(300000))"


@dataclass
class Pair:
    base: Path
    head: Path
    options: list[str] = field(default_factory=list)
    # For each faulty kernel, the kind of call that must be found slower; or "" if it is wrong.
    planted: dict[str, str] = field(default_factory=dict)


@dataclass
class Run:
    trial: str
    number: int
    exit_code: int
    seconds: float
    timing_seconds: float
    cases: int
    left_out: int
    caught: list[str]
    ratios: list[float]
    false_alarms: list[str]
    undecided: list[str]


def compile_library(path: Path, source: str, *options: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    flags = ["-O3", "-D_GNU_SOURCE", "-shared", "-fPIC", "-falign-functions=64"]
    command = ["cc", *flags, f"-I{ROOT}/include", f"{ROOT}/bench/{source}", *options]
    subprocess.run([*command, "-o", str(path)], check=True)
    return path


def shim(path: Path, inner: Path, *defines: str) -> Path:
    linking = f"-Wl,--no-as-needed,-soname,{path.name},-rpath,{inner.parent}"
    return compile_library(path, "gate_shim.c", *defines, linking, str(inner))


def relink(build: Path, work: Path) -> Path:
    """The same objects in the opposite order, with unrelated code between them."""
    commands = subprocess.check_output(["ninja", "-t", "commands", "kbench_shared"], cwd=build)
    link = shlex.split(next(c for c in commands.decode().splitlines() if " -shared " in c))
    objects = []
    for index, name in enumerate(word for word in reversed(link) if word.endswith(".o")):
        filler = work / f"filler{index}.s"
        filler.write_text(f'.text\n.fill {index * 1237 % 5000}\n.section .note.GNU-stack,""\n')
        objects += [str(filler), name]
    path = work / "relinked.so"
    subprocess.run(["cc", "-shared", "-Wl,-Bsymbolic", *objects, "-o", path], cwd=build, check=True)
    return path


def slowed(library: Path, work: Path, kernel: str, percent: int, threshold: str) -> Pair:
    name = kernel.replace("/", "_")
    base, head = (
        shim(work / f"{name}_{n}.so", library, f"-DKERNEL=kbench_{name}", f"-DEXTRA_PERCENT={n}")
        for n in (0, percent)
    )
    return Pair(base, head, ["--threshold", threshold], {kernel: "plain"})


def make_pairs(trial: str, build: Path, work: Path) -> list[Pair]:
    library = build / "libkbench.so"
    if trial in ("copy", "relinked"):
        other = Path(shutil.copy(library, work)) if trial == "copy" else relink(build, work)
        kernels = [kernel.split("/") for kernel in KERNELS.split()]
        return [Pair(library, other, ["--op", op, "--dtype", dtype]) for op, dtype in kernels]
    if trial == "kinds":
        base, head = (
            compile_library(work / f"{n}.so", "gate_kinds.c", f"-DPASSES={n}") for n in (1, 3)
        )
        return [Pair(base, head, ["--quick"], KINDS)]
    if trial == "soname":
        base, wrong, slow = (
            shim(work / name / "shim.so", shim(work / name / "libinner.so", library, flag))
            for name, flag in [("a", "-DWRONG=0"), ("b", "-DWRONG=1"), ("c", "-DEXTRA_PERCENT=10")]
        )
        return [Pair(base, wrong, [], {"abs/f32": ""}), Pair(base, slow, [], {"abs/f32": "plain"})]
    percent, threshold = (10, "5%") if trial == "slow10" else (3, "1%")
    return [slowed(library, work, kernel, percent, threshold) for kernel in PLANTED]


@contextlib.contextmanager
def busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", BUSY_LOOP]) as process:
        try:
            yield
        finally:
            process.kill()


def gate(build: Path, pair: Pair, trial: str, number: int) -> Run:
    command = [str(build / "kbench"), "gate", "--base", str(pair.base), "--head", str(pair.head)]
    with tempfile.TemporaryDirectory() as work:
        report = Path(work, "gate.json")
        start = time.monotonic()
        done = subprocess.run(
            [*command, *pair.options, "--json", str(report)], capture_output=True, text=True
        )
        seconds = time.monotonic() - start
        if not report.exists():
            sys.exit(done.stderr)
        results = json.loads(report.read_text())["results"]
    timing = re.search(r"Timing took (\S+) s", done.stdout)
    failed = [r for r in results if r["status"] == "failed"]
    caught = [r for r in failed if pair.planted.get(r["kernel"]) == r.get("covers", "")]
    is_kinds = trial == "kinds"
    return Run(
        trial,
        number,
        done.returncode,
        seconds,
        timing_seconds=float(timing[1]) if timing else 0,
        cases=sum("verdict" in r for r in results),
        left_out=sum(r["status"] == "skipped" and "covers" in r for r in results),
        caught=sorted({r["covers"] if is_kinds else "the kernel" for r in caught}),
        ratios=[r["ratio"]["median"] for r in caught if "ratio" in r],
        false_alarms=[
            r["name"]
            for r in failed
            if r["kernel"] not in pair.planted or (is_kinds and r.get("covers") == "plain")
        ],
        undecided=[r["name"] for r in results if r.get("verdict") == "could not tell"],
    )


def summarise(trial: str, runs: list[Run]) -> str:
    codes = ", ".join(f"exit {c}: {sum(r.exit_code == c for r in runs)}" for c in (0, 1, 3))
    seconds = [run.seconds for run in runs]
    line = (
        f"{trial}: {len(runs)} runs, {sum(r.number % 2 for r in runs)} of them busy, "
        f"of {min(r.cases for r in runs)} to {max(r.cases for r in runs)} cases; {codes}; "
        f"false alarms: {sum(bool(r.false_alarms) for r in runs)}; "
        f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    )
    line += f"; timing took at most {max(run.timing_seconds for run in runs):.1f} s"
    if caught := Counter(name for run in runs for name in run.caught):
        line += "; caught " + ", ".join(f"{name} in {count}" for name, count in caught.items())
    if ratios := [ratio for run in runs for ratio in run.ratios]:
        line += f"; measured as {statistics.median(ratios) - 1:+.1%}"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--runs", type=int, help="of each trial")
    parser.add_argument("--trial", action="append", choices=RUNS, help="default: all")
    parser.add_argument("--load", choices=["idle", "busy"], help="only that half of the runs")
    parser.add_argument("--record", type=Path, help="keep the runs in this file, and go on from it")
    parser.add_argument("--seconds", type=float, default=1e9, help="start no run after so long")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    lines = options.record.read_text() if options.record and options.record.exists() else ""
    recorded = [Run(**json.loads(line)) for line in lines.splitlines()]
    loads = {"idle": [0], "busy": [1], None: [0, 1]}[options.load]
    for trial in options.trial or RUNS:
        runs = [run for run in recorded if run.trial == trial]
        due = set(range(options.runs or RUNS[trial])) - {run.number for run in runs}
        pairs: list[Pair] = []
        with tempfile.TemporaryDirectory() as work:
            for number in sorted(due):
                if number % 2 not in loads or time.monotonic() > deadline:
                    continue
                pairs = pairs or make_pairs(trial, options.build, Path(work))
                with busy_core() if number % 2 else contextlib.nullcontext():
                    runs.append(gate(options.build, pairs[number // 2 % len(pairs)], trial, number))
                if options.record:
                    with options.record.open("a") as record:
                        print(json.dumps(asdict(runs[-1])), file=record)
        if runs:
            print(summarise(trial, runs), flush=True)


if __name__ == "__main__":
    main()
