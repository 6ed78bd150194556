"""Writes sleef.kbench and sleef-shim.c from SLEEF's header, for three x86-64 instruction sets.

The shim takes apart the results that are pairs, and holds the references that libm lacks.
"""

import ctypes
import re
import sysconfig
from pathlib import Path

HEADER = Path(f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}/sleef.h")
LIBRARY, SHIM = "libsleef.so.3", "./sleef-shim.so"
ISAS = {"sse2": "sse2", "avx2": "avx2+fma", "avx512f": "avx512f"}

RENAMED = {"fabs": ["abs"], "fastsin": ["sin"], "fastcos": ["cos"], "fastpow": ["pow"]}
RENAMED |= {"lgamma": ["lgamma", "lgamma_negative"]}  # which has another bound
PAIRS = {"sincos": ("sin", "cos"), "sincospi": ("sinpi", "cospi"), "modf": ("fraction", "whole")}

# What kbench has no op for, in C over x, y and z. The q functions work in 113 bits.
REFERENCES = {
    "sinpi": "x == truncq(x) && isfinite(x) ? 0 * x : sinq(M_PIq * fmodq(x, 2))",
    "cospi": "fabsq(fmodq(x, 1)) == 0.5 ? 0 : cosq(M_PIq * fmodq(x, 2))",
    "lgamma": "lgammaq(x)",
    "lgamma_negative": "lgammaq(x)",
    "tgamma": "tgammaq(x)",
    "fraction": "modf(x, &(double){0})",
    "whole": "trunc(x)",
    "frfrexp": "frexp(x, &(int){0})",
    "expfrexp": "x == 0 ? 0 : ilogb(x) + 1",
    "ilogb": "isnan(x) ? __INT_MAX__ : ilogb(x)",  # C99 allows either extreme for a NaN
    "ldexp": "ldexp(x, y)",
    "round": "round(x)",
    "fma": "fma(x, y, z)",
    **{f: f"{f}(x, y)" for f in ("copysign", "fdim", "fmod", "nextafter", "remainder")},
}

# What SLEEF's reference manual says beyond the bound in each name, for float and for double. It
# leaves out the fast functions, for which the words are those of SLEEF's tests.
TINY = ("abs=1.17549435e-38", "abs=2.2250738585072014e-308")
MANUAL = {
    "sinpi|cospi": ("domain=-1e7..1e7 zero-sign", "domain=-1e9..1e9 zero-sign"),
    "sinpi_u05|cospi_u05|atan2_u10": TINY,
    "sinh|cosh": ("domain=-88.5..88.5", "domain=-709..709"),
    "sinh_u35|cosh_u35": ("domain=-88..88", "domain=-709..709"),
    "asinh|acosh": ("ulp=1.001 domain=-1.84e19..1.84e19", "domain=-1.34e154..1.34e154"),
    "tanh_u10|atanh": ("ulp=1.0001", ""),
    "exp10_u10": ("ulp=1.09", "ulp=1.09"),
    "hypot_u05": ("ulp=0.5001", "ulp=0.5001"),
    "erfc": (TINY[0], f"domain=-1.7e308..26.2 {TINY[1]}"),
    "lgamma": ("domain=0..4e36", "domain=0..2e305"),
    "lgamma_negative": ("domain=-3.4e38..0 abs=1e-8", "domain=-1.7e308..0 abs=1e-15"),
    "sin_u3500|cos_u3500": ("abs=2e-6", ""),
    "pow_u3500": ("x=0.1..25 y=-25..25", ""),
    "fma": (f"domain=-1e16..1e16 ulp=1 {TINY[0]}", "domain=-1e149..1e149"),
    "fmod|remainder": ("x=-1e19..1e19 y=1e-19..1e38", "x=-1e150..1e150 y=1e-150..1e308"),
    "fmax|fmin": ("zero-sign signalling-nans", "zero-sign signalling-nans"),  # as in C99
    "expfrexp": ("finite", "finite"),  # as in C99
}


def contract(op: str, bound: str, is_double: bool) -> str:
    """`bound` is in tenths of an ulp. From a rounded reference, the error is a whole number."""
    words = ["nan-bits", "flags"]
    if bound:
        ulps = int(bound) / 10
        words += [f"ulp={int(ulps + 0.501) if op in REFERENCES or op == 'sqrt' else ulps}"]
    for names, more in MANUAL.items():
        if {op, f"{op}_u{bound}"} & set(names.split("|")):
            words += more[is_double].split()
    return " ".join({word.partition("=")[0]: word for word in words}.values())


def prototype(name: str, types: list[str]) -> str:
    """The first type is the result's."""
    parameters = (f"{kind} {letter}" for kind, letter in zip(types[1:], "xyz", strict=False))
    return f"{types[0]} {name}({', '.join(parameters)})"


def take_part(symbol: str, name: str, vector: str, part: int, cpu: str) -> list[str]:
    return [
        f"struct {symbol} {{ {vector} parts[2]; }} {symbol}({vector});",
        f'__attribute__((target("{cpu.replace("+", ",")}"))) {prototype(name, [vector] * 2)} '
        f"{{ return {symbol}(x).parts[{part}]; }}",
    ]


def main() -> None:
    sleef = ctypes.CDLL(LIBRARY)
    entries: dict[tuple[str, str, str], list[str]] = {}
    code = [f"#include <{name}.h>" for name in ("immintrin", "quadmath", "tgmath")]
    pattern = (
        rf"CONST (\w+) (Sleef_([a-z0-9]+?)([fd])(\d+)_((?:u(\d+))?({'|'.join(ISAS)})))\((.*)\)"
    )
    for found in re.findall(pattern, HEADER.read_text()):
        result, symbol, function, letter, lanes, impl, bound, isa, parameters = found
        if not hasattr(sleef, symbol):  # the header declares a few that were never built
            continue
        real, types = "double" if letter == "d" else "float", [result, *parameters.split(", ")]
        for part, op in enumerate(PAIRS.get(function) or RENAMED.get(function, [function])):
            library, title, stem, name = LIBRARY, op, symbol.removesuffix(impl), impl
            if function in PAIRS:
                library, stem, name = SHIM, f"{op}_{real}_", f"{function}_{impl}"
                title, types[0] = f"{function}_{op}" if op in REFERENCES else op, types[1]
                code += take_part(symbol, stem + name, types[1], part, ISAS[isa])
            lines = entries.setdefault((library, title, real), [])
            if op in REFERENCES and not lines:
                scalars = ["int" if it.endswith("i") else real for it in types]
                reference = prototype(f"{op}_of_{real}", scalars)
                code += [f"{reference} {{ return {REFERENCES[op]}; }}"]
                lines += [f"reference {reference} from {SHIM}"]
            vectors = [f"int32x{lanes}_t" if it.endswith("i") else it for it in types]
            lines += [prototype(f"{stem}{{{name}}}", vectors)]
            lines += [f"contract {name}: {contract(op, bound, letter == 'd')} cpu={ISAS[isa]}"]
    manifest = (
        "\n    ".join([f"library {library}\nop {title}", *lines])
        for (library, title, _), lines in entries.items()
    )
    Path("sleef.kbench").write_text("\n\n".join(manifest) + "\n")
    Path("sleef-shim.c").write_text("\n".join(dict.fromkeys(code)) + "\n")


if __name__ == "__main__":
    main()
