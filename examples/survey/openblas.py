"""Writes openblas.kbench: level 1 of CBLAS, with Netlib's BLAS as the reference."""

import sysconfig
from pathlib import Path

NETLIB = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/blas/libblas.so.3"

# BLAS leaves the order of operations open. Of NaNs and infinities it says nothing, so only the
# routines that copy or scale are given any.
X, Y = "T x[n:incx], int incx", "T y[n:incy], int incy"
ROUNDS = "finite order nan-bits zero-sign flags"
SCALES = "order nan-bits zero-sign flags"

# T is the first letter's type, and R its real part. A is alpha, passed by address if complex.
ROUTINES = [
    ("sasum dasum scasum dzasum", f"R(int n, const {X})", ROUNDS),
    ("snrm2 dnrm2 scnrm2 dznrm2", f"R(int n, const {X})", ROUNDS),
    ("isamax idamax icamax izamax", f"size_t(int n, const {X})", "finite flags"),
    ("sdot ddot", f"T(int n, const {X}, const {Y})", ROUNDS),
    ("dsdot", f"double(int n, const {X}, const {Y})", ROUNDS),
    ("sdsdot", f"T(int n, A, const {X}, const {Y})", ROUNDS),
    ("cdotu_sub cdotc_sub", f"void(int n, const {X}, const {Y}, T dot[1])", ROUNDS),
    ("zdotu_sub zdotc_sub", f"void(int n, const {X}, const {Y}, T dot[1])", ROUNDS),
    ("saxpy daxpy caxpy zaxpy", f"void(int n, A, const {X}, inout {Y})", ROUNDS),
    ("sscal dscal cscal zscal", f"void(int n, A, inout {X})", SCALES),
    ("csscal zdscal", f"void(int n, R alpha, inout {X})", SCALES),
    ("scopy dcopy ccopy zcopy", f"void(int n, const {X}, {Y})", ""),
    ("sswap dswap cswap zswap", f"void(int n, inout {X}, inout {Y})", ""),
    ("srot drot csrot zdrot", f"void(int n, inout {X}, inout {Y}, R c, R s)", ROUNDS),
    ("srotm drotm", f"void(int n, inout {X}, inout {Y}, const T p[5])", ROUNDS),
]
TYPES = {"s": ("f32", "f32"), "d": ("f64", "f64"), "c": ("c64", "f32"), "z": ("c128", "f64")}
ARRAYS = {"dsdot": "s", "scasum": "c", "scnrm2": "c", "dzasum": "z", "dznrm2": "z"}

# OpenBLAS's own addition, which kbench has a reference for.
SUMS = """
op sum
    float cblas_ssum(int n, const float x[n:incx], int incx)
    double cblas_dsum(int n, const double x[n:incx], int incx)
    contract finite order nan-bits zero-sign flags
"""


def prototype(name: str, shape: str) -> str:
    item, real = TYPES[ARRAYS.get(name, name.removeprefix("i")[0])]
    shape = shape.replace("A", "T alpha" if item == real else "const T alpha[1]")
    return shape.replace("T", item).replace("R", real).replace("(", f" cblas_{name}(")


def main() -> None:
    lines = ["library libopenblas.so.0"]
    for names, shape, words in ROUTINES:
        for name in names.split():
            lines += [f"\nop {name.removesuffix('_sub')}", f"    {prototype(name, shape)}"]
            lines += [f"    reference cblas_{name} from {NETLIB}"]
            lines += [f"    contract {words}"] if words else []
    Path("openblas.kbench").write_text("\n".join(lines) + "\n" + SUMS)


if __name__ == "__main__":
    main()
