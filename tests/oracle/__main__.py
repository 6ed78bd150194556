"""The command line of scripts/oracle."""

import argparse
import sys
from pathlib import Path

import ml_dtypes
import numpy as np

from tests.oracle.expressions import check_expression
from tests.oracle.goldens import check_golden_file
from tests.oracle.leniency import CLASSES, Tally

ROOT = Path(__file__).parents[2]


def _print(title: str, tally: Tally) -> None:
    print(
        f"{title}: {tally.cases:,} checked, with {tally.elements:,} elements; "
        f"{len(tally.disagreements)} disagreements; lenient on {tally.lenient.total():,} elements"
    )
    for number, description in CLASSES.items():
        print(f"  {tally.lenient[number]:6,}  {description}")
    for disagreement in tally.disagreements:
        print(f"DISAGREES {disagreement}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/oracle")
    add = parser.add_argument
    add("--op", metavar="LIST", help="only these ops' golden files")
    add("--golden", type=Path, default=ROOT / "golden", metavar="DIR")
    add("--expressions", type=int, default=60, metavar="COUNT", help="random ones (default 60)")
    add("--seed", type=int, default=0, help="of the first expression")
    options = parser.parse_args()
    files = sorted(options.golden.glob("*.txt"))
    if options.op:
        files = [options.golden / f"{op}.txt" for op in options.op.split(",")]
    if not files or not all(file.is_file() for file in files):
        parser.error(f"{options.golden} has no golden file for {options.op or 'any op'}")

    np.seterr(all="ignore")
    print(f"NumPy {np.__version__}, ml_dtypes {ml_dtypes.__version__}")
    kbench, goldens, expressions = ROOT / "build" / "kbench", Tally(), Tally()
    for file in files:
        check_golden_file(kbench, file, goldens)
    _print("Golden cases", goldens)
    for seed in range(options.seed, options.seed + options.expressions):
        check_expression(kbench, seed, expressions)
    _print("Random expressions", expressions)
    return 1 if goldens.disagreements or expressions.disagreements or not goldens.cases else 0


if __name__ == "__main__":
    sys.exit(main())
