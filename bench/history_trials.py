"""Measures histories of 12 commits, and counts how often the dashboard blames the right one.

In a planted history one kernel is 20% slower from the seventh commit. In every second history
another process keeps a core and the memory busy. Histories already in FOLDER are only judged.
"""

import argparse
import contextlib
import json
import re
import subprocess
from pathlib import Path

from bench.gate_trials import ROOT, busy_core

KERNELS = ["sqrt", "abs", "reciprocal"]
COMMITS = 12
FIRST_SLOW = 6
SELECTION = ["--op", ",".join(KERNELS), "--dtype", "f32", "--size", "1k,100k", "--stride", "1"]


def library(folder: Path, commit: int, planted: str) -> Path:
    path = folder / f"{planted or 'plain'}-{commit}.so"
    if not path.exists():
        flags = ["-O3", "-fno-math-errno", "-falign-functions=64", "-falign-loops=64"]
        defines = [f'-DPLANTED="{planted}"', f'-DPADDING="{1 + 7 * commit}"']
        source = ROOT / "bench/history_kernels.c"
        subprocess.run(["cc", *flags, *defines, "-shared", "-fPIC", source, "-o", path], check=True)
    return path


def measure(kbench: Path, history: Path, planted: str, busy: bool) -> None:
    plugins = [library(history.parent, i, planted * (i >= FIRST_SLOW)) for i in range(COMMITS)]
    reports = [history.with_name(f"commit-{i}.json") for i in range(COMMITS)]
    with busy_core() if busy else contextlib.nullcontext():
        for commit, (plugin, report) in enumerate(zip(plugins, reports, strict=True)):
            options = [
                "--plugin",
                f"mine={plugin}",
                "--commit",
                f"r{commit}",
                "--json",
                str(report),
            ]
            command = [str(kbench), "run", *SELECTION, "--time", "0.02", *options]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    subprocess.run([kbench, "report", *reports, "--output", history], check=True)


def blamed(kbench: Path, history: Path) -> set[tuple[str, str, int]]:
    """The op, implementation and commit of each step in the dashboard."""
    page = subprocess.check_output([kbench, "report", history, "--format", "html"], text=True)
    data = json.loads(re.findall(r'id="data">(.*?)</script>', page, re.DOTALL)[0])
    steps = [(data["series"][series], revision) for series, revision, *_ in data["steps"]]
    return {(op, impl, revision) for (_, _, op, _, impl, *_), revision in steps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", type=int, default=20, help="histories of each kind")
    options = parser.parse_args()
    kbench = options.build / "kbench"
    options.folder.mkdir(parents=True, exist_ok=True)
    for kind in ("planted", "unchanged"):
        right = 0
        for run in range(options.runs):
            planted = KERNELS[run % len(KERNELS)] if kind == "planted" else ""
            history = options.folder.resolve() / f"{kind}-{run}.json"
            if not history.exists():
                measure(kbench, history, planted, busy=run % 2 == 1)
            found = blamed(kbench, history)
            if found == ({(planted, "mine", FIRST_SLOW)} if planted else set()):
                right += 1
            else:
                print(f"{history.name}: {sorted(found) or 'no step'}")
        print(f"{kind}: {right} of {options.runs} right")


if __name__ == "__main__":
    main()
