"""Models the kernels' hot loops in llvm-mca, for CPUs that are not at hand.

Usage: python3 -m bench.model BUILD VARIANT CPU [GLOB]
It needs llvm-objdump and llvm-mca on the PATH. GLOB picks functions, such as "*sqrt*f32".
"""

import fnmatch
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DTYPES = ("f16", "f32", "f64", "i8", "i32")
PASSES = 100
REGISTER_BYTES = {"z": 64, "y": 32, "x": 16, "q": 16}
Line = tuple[int, str]


def _functions(path: Path) -> Iterator[tuple[str, list[Line]]]:
    text = subprocess.check_output(["llvm-objdump", "-d", "--no-show-raw-insn", path], text=True)
    for name, body in re.findall(
        r"^\w+ <(\S+)>:\n(.*?)(?:\n\n|\Z)", text, re.MULTILINE | re.DOTALL
    ):
        lines = re.findall(r"^ *(\w+):\s+(.*?)(?:\s+(?:<|# |//).*)?$", body, re.MULTILINE)
        yield name, [(int(address, 16), instruction) for address, instruction in lines]


def _is_branch(instruction: str) -> bool:
    return bool(re.match(r"j|call|ret|b\b|bl\b|[ct]bn?z", instruction))


def _innermost_loops(lines: list[Line]) -> Iterator[list[str]]:
    """Their bodies without branches, each of which is taken to fall through."""
    start_after = -1
    for address, instruction in lines:
        target = re.search(r"0x(\w+)$", instruction) if _is_branch(instruction) else None
        if target and int(target[1], 16) <= address:
            start = int(target[1], 16)
            if start > start_after and not re.match(r"jmp|call|bl?\s", instruction):
                yield [i for a, i in lines if start <= a < address and not _is_branch(i)]
            start_after = address


def _bytes_stored(body: list[str]) -> int:
    """By whole-vector stores, other than to the stack."""
    total = 0
    for instruction in body:
        if store := re.match(r"v?mov(?:dq|up)\w*\s+%([xyz])mm\d+, \S*\((?!%rsp|%rbp)", instruction):
            total += REGISTER_BYTES[store[1]]
        elif store := re.match(r"st(u?r|p)\s+q[^[]*\[x", instruction):
            total += REGISTER_BYTES["q"] * (2 if store[1] == "p" else 1)
    return total


def _cycles(body: list[str], variant: str, cpu: str) -> tuple[float, float]:
    """For one pass: as simulated, and as the ports alone would allow."""
    triple = "aarch64" if variant == "neon" else "x86_64"
    command = ["llvm-mca", f"-mtriple={triple}", f"-mcpu={cpu}", f"-iterations={PASSES}"]
    report = subprocess.check_output(command, input="\n".join(body), text=True)
    total, ports = re.findall(r"(?:Total Cycles|Block RThroughput): +(\S+)", report)
    return float(total) / PASSES, float(ports)


def main(build: str, variant: str, cpu: str, glob: str = "*") -> None:
    print("function\tcycles for 64 bytes\tbound by ports")
    for dtype in DTYPES:
        path = Path(build, f"src/kernels/CMakeFiles/kbench_{variant}_{dtype}.dir/kernels.c.o")
        for symbol, lines in _functions(path):
            name = f"{symbol.removeprefix(f'{variant}_').removesuffix(f'_{dtype}')}/{dtype}"
            body = max(filter(_bytes_stored, _innermost_loops(lines)), key=len, default=None)
            if body and fnmatch.fnmatch(name, glob):
                figures = (64 * c / _bytes_stored(body) for c in _cycles(body, variant, cpu))
                print(name, *(f"{cycles:.1f}" for cycles in figures), sep="\t")


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
