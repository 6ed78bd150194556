"""Writes glibc.kbench: libm's functions that kbench knows, and their x86-64 forms in libmvec."""

import ctypes
from pathlib import Path

FUNCTIONS = """exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh
asinh acosh atanh erf erfc cbrt atan2 hypot pow"""

# glibc's tests accept at most 9 ulp of libm. Its wiki gives libmvec 4, and lets it raise flags.
SCALAR = "ulp=9"
VECTOR = "ulp=4 flags"

# The vector ABI's letter, the width in bits, and the CPU that it stands for.
ISAS = [("b", 128, ""), ("d", 256, "avx2+fma"), ("e", 512, "avx512f+avx512dq")]


def main() -> None:
    libmvec = ctypes.CDLL("libmvec.so.1")
    scalars, vectors = ["library libm.so.6"], ["\nlibrary libmvec.so.1"]
    for name in FUNCTIONS.split():
        inputs = 2 if name in ("atan2", "hypot", "pow") else 1
        for real, suffix, bits in (("float", "f", 32), ("double", "", 64)):
            scalars += [f"\nop {name}", f"    {real} {name}{suffix}({', '.join([real] * inputs)})"]
            scalars += [f"    contract {SCALAR}"]
            for letter, width, cpu in ISAS:
                start, end = "_ZGV", f"N{width // bits}{'v' * inputs}_{name}{suffix}"
                if not hasattr(libmvec, start + letter + end):
                    continue
                vector = f"__m{width}{'' if suffix else 'd'}"
                parameters = ", ".join([vector] * inputs)
                vectors += [f"\nop {name}", f"    {vector} {start}{{{letter}}}{end}({parameters})"]
                vectors += [f"    contract {VECTOR}" + (f" cpu={cpu}" if cpu else "")]
    Path("glibc.kbench").write_text("\n".join(scalars + vectors) + "\n")


if __name__ == "__main__":
    main()
