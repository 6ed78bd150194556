"""The command line of scripts/peers."""

import argparse
import fnmatch
import importlib.metadata
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from bench import native
from bench.cases import Case, call_cases, format_cases, standard_matrix
from bench.chart import chart
from bench.contest import choose_contestants, run_case
from bench.paths import BUILD, WORK
from bench.random_cases import random_cases
from bench.results import FORMAT, LIBRARY_NAMES, VARIANT_NAMES, Result, Run, merge
from bench.summary import summary

MATRIX_PEERS = (*LIBRARY_NAMES, "c", "ceiling")
RANDOM_PEERS = ("numpy", "scalar", "ceiling")
EXAMPLES = """examples:
  scripts/peers --json peers.json --markdown docs/peers.md --chart docs/peers.svg
  scripts/peers --family repeat --case '*/n:100000/*' --peers numpy,ceiling --verbose
  scripts/peers --random 200 --seed 7
  KBENCH_ISA=avx2 scripts/peers         caps kbench, the libraries and plain C at AVX2
  scripts/peers --shard 1/2 --json a.json; scripts/peers --shard 2/2 --json b.json
  scripts/peers --merge a.json b.json
"""


def _words(text: str) -> list[str]:
    return text.lower().split(",")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/peers",
        description="Times libkbench beside other libraries, paired, on one thread.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--family", type=_words, metavar="LIST", help="only these families")
    add("--case", type=_words, metavar="GLOBS", help="only cases whose names match")
    add("--shard", default="1/1", metavar="I/N", help="only every Nth case, from the Ith")
    add("--random", type=int, metavar="COUNT", help="unseen cases, not the standard matrix")
    add("--seed", type=int, default=0, help="of the random cases")
    add("--peers", type=_words, metavar="LIST", help=f"some of {','.join(MATRIX_PEERS)}")
    add("--effort", type=int, default=1, metavar="N", help="take N times the samples")
    add("--list", action="store_true", help="print the cases' families and names, and stop")
    add("--merge", nargs="+", type=Path, metavar="JSON", help="join earlier runs; time nothing")
    add("--verbose", action="store_true", help="print every case")
    add("--json", type=Path, metavar="FILE", help="write every sample")
    add("--markdown", type=Path, metavar="FILE", help="write the tables, with every case")
    add("--chart", type=Path, metavar="FILE", help="write the means as SVG")
    return parser


def _select(options: argparse.Namespace) -> list[Case]:
    if options.random is None:
        cases = standard_matrix() + format_cases() + call_cases()
    else:
        cases = random_cases(options.random, options.seed)
    cases = [
        case
        for case in cases
        if case.family in (options.family or [case.family])
        and any(fnmatch.fnmatch(case.name.lower(), glob) for glob in options.case or ["*"])
    ]
    shard = re.fullmatch(r"(\d+)/(\d+)", options.shard)
    if not shard or not 1 <= int(shard[1]) <= int(shard[2]):
        raise ValueError(f"--shard {options.shard} is not I/N, with I from 1 to N")
    if not (cases := cases[int(shard[1]) - 1 :: int(shard[2])]):
        raise ValueError("no case matches")
    return cases


def _first_line(*command: str) -> str:
    return subprocess.check_output(command, text=True).splitlines()[0]


def _setup(peers: list[str]) -> dict[str, str]:
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    model = f" (family {cpu['cpu family']}, model {cpu['model']})" if "model" in cpu else ""
    return {
        "CPU": cpu.get("model name", os.uname().machine) + model,
        "kbench": _first_line(str(BUILD / "kbench"), "--version"),
        "variant": native.variants()[-1],
        "compiler": _first_line(*native.COMPILER, "--version"),
    } | {name: importlib.metadata.version(name) for name in peers if name in LIBRARY_NAMES}


def _measure(cases: list[Case], options: argparse.Namespace) -> Run:
    is_random = options.random is not None
    offered = RANDOM_PEERS if is_random else MATRIX_PEERS
    peers = options.peers or list(offered)
    if unknown := set(peers) - set(offered):
        raise ValueError(f"no peer {', '.join(unknown)} here; choose from {','.join(offered)}")
    WORK.mkdir(exist_ok=True)
    # Before any library starts its threads, so that none can use a second core.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    np.seterr(all="ignore")
    contestants = choose_contestants(peers, native.variants()[:-1] if is_random else [])
    # On 8 elements, a library's time is all Python's.
    in_c = {name: make for name, make in contestants.items() if name in ("kbench", "c")}
    run = Run(format=FORMAT, setup=_setup(peers), results=[])
    for index, case in enumerate(cases):
        if sys.stderr.isatty():
            print(f"{index + 1}/{len(cases)} {case.name}\033[K", end="\r", file=sys.stderr)
        rivals = in_c if case.family == "call" else contestants
        run["results"].append(run_case(case, rivals, max(1, options.effort)))
    return run


def _authorities(result: Result) -> tuple[str, ...]:
    """Those whose bits must be kbench's. ml_dtypes sums in bf16, and rounds f64 twice."""
    departs = result["name"].startswith(("sum/bf16/", "to_bf16/f64/"))
    return VARIANT_NAMES if departs else ("numpy", *VARIANT_NAMES)


def _report(run: Run, options: argparse.Namespace) -> int:
    print(summary(run, options.verbose), end="")
    if options.json:
        options.json.write_text(json.dumps(run) + "\n")
    if options.markdown:
        heading = "# Peer benchmark results\n\nWritten by `scripts/peers --markdown`. "
        options.markdown.write_text(heading + summary(run, every_case=True))
    if options.chart:
        options.chart.write_text(chart(run))
    wrong = [
        f"{result['name']}: kbench and {name} give different bits"
        for result in run["results"]
        for name, entry in result["entries"].items()
        if entry["same_bits"] is False and name in _authorities(result)
    ]
    print(*wrong, sep="\n", end="\n" if wrong else "", file=sys.stderr)
    return 1 if wrong else 0


def main() -> int:
    options = _parser().parse_args()
    for path in (options.json, options.markdown, options.chart):
        if path and (path.is_dir() or not os.access(path.parent, os.W_OK)):
            raise ValueError(f"cannot write {path}")
    if options.merge:
        return _report(merge([json.loads(path.read_text()) for path in options.merge]), options)
    cases = _select(options)
    if options.list:
        print(*(f"{case.family}\t{case.name}" for case in cases), sep="\n")
        return 0
    return _report(_measure(cases, options), options)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        print(f"peers: {error}", file=sys.stderr)
        sys.exit(2)
