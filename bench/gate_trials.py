"""Runs the gate many times on libraries whose true difference is known, and counts its verdicts.

Every second run has another core kept busy.
"""

import argparse
import contextlib
import json
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SELECTION = ["--op", "sqrt,abs,nan_to_num,maximum,clip,add,sum,repeat", "--dtype", "f16,f32,f64"]
PLANTED = ["sqrt_f32", "abs_f32", "sqrt_f16", "abs_f64"]
TRIALS = ["copy", "relinked", "soname", "slow10", "slow3"]

# Copies buffers larger than the caches, so that it competes for them and for memory too.
BUSY_LOOP = "b = bytearray(64 << 20)\nwhile True: c = bytes(b); sum(range(300000))"


@dataclass
class Pair:
    base: Path
    head: Path
    planted: str = ""
    threshold: str = "5%"


@dataclass
class Run:
    exit_code: int
    seconds: float
    cases: int
    caught: bool
    false_alarm: bool
    planted_ratios: list[float]


def shim(path: Path, inner: Path, planted: str = "", *defines: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    source = [f"-I{ROOT}/include", f"{ROOT}/bench/gate_shim.c", f'-DPLANTED="{planted}"', *defines]
    linking = [f"-Wl,--no-as-needed,-soname,{path.name},-rpath,{inner.parent}", str(inner)]
    flags = ["-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-falign-functions=64"]
    subprocess.run(["cc", *flags, *source, *linking, "-o", str(path)], check=True)
    return path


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


def make_pairs(trial: str, build: Path, work: Path) -> list[Pair]:
    library = build / "libkbench.so"
    if trial == "copy":
        return [Pair(library, Path(shutil.copy(library, work / "copy.so")))]
    if trial == "relinked":
        return [Pair(library, relink(build, work))]
    if trial == "soname":
        base, *heads = (
            shim(work / name / "shim.so", shim(work / name / "libinner.so", library, "abs_f32", d))
            for name, d in [("a", "-DWRONG=0"), ("b", "-DWRONG=1"), ("c", "-DEXTRA_PERCENT=10")]
        )
        return [Pair(base, head, "abs_f32") for head in heads]
    percent, threshold = (10, "5%") if trial == "slow10" else (3, "1%")
    base = shim(work / "base.so", library)
    extra = f"-DEXTRA_PERCENT={percent}"
    return [Pair(base, shim(work / f"{k}.so", library, k, extra), k, threshold) for k in PLANTED]


@contextlib.contextmanager
def busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", BUSY_LOOP]) as process:
        try:
            yield
        finally:
            process.kill()


def gate(build: Path, pair: Pair) -> Run:
    libraries = ["--base", str(pair.base), "--head", str(pair.head)]
    options = ["--threshold", pair.threshold, "--json", "-", *SELECTION]
    start = time.monotonic()
    done = subprocess.run([build / "kbench", "gate", *libraries, *options], capture_output=True)
    seconds = time.monotonic() - start
    if not done.stdout:
        sys.exit(done.stderr.decode())
    results = json.loads(done.stdout)["results"]
    planted = [r for r in results if f"{r['op']}_{r['dtype']}" == pair.planted]
    failed = [r for r in results if r["status"] == "failed"]
    return Run(
        done.returncode,
        seconds,
        cases=sum(r["impl"] == "base" for r in results),
        caught=done.returncode == 1 and any(r in planted for r in failed),
        false_alarm=any(r not in planted for r in failed),
        planted_ratios=[r["ratio"]["median"] for r in planted if "ratio" in r],
    )


def summarise(trial: str, runs: list[Run]) -> str:
    codes = ", ".join(f"exit {c}: {sum(r.exit_code == c for r in runs)}" for c in (0, 1, 3))
    seconds = [run.seconds for run in runs]
    line = (
        f"{trial}: {len(runs)} runs of {runs[0].cases} cases; {codes}; "
        f"false alarms: {sum(r.false_alarm for r in runs)}; "
        f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    )
    if ratios := [ratio for run in runs for ratio in run.planted_ratios]:
        line += f"; caught and named: {sum(run.caught for run in runs)}"
        line += f", measured as {statistics.median(ratios) - 1:+.1%}"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--trial", action="append", choices=TRIALS, help="default: all")
    options = parser.parse_args()
    for trial in options.trial or TRIALS:
        with tempfile.TemporaryDirectory() as work:
            pairs = make_pairs(trial, options.build, Path(work))
            runs = []
            for index in range(options.runs):
                with busy_core() if index % 2 else contextlib.nullcontext():
                    runs.append(gate(options.build, pairs[index // 2 % len(pairs)]))
            print(summarise(trial, runs), flush=True)


if __name__ == "__main__":
    main()
