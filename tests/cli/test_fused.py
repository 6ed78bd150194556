"""`order` lets a fused multiply-add differ from its reference, even where a product overflows."""

from pathlib import Path

import pytest
from plugins import build_text, with_status

# The real part of y += a * x: its products cancel for positive inputs too.
KERNELS = """
#include <math.h>
#define LOOP(name, value) void name(int n, T a, T b, const T *x, const T *z, T *y) { \\
    for (int i = 0; i < n; i++) y[i] += value; }
LOOP(plain, a * x[i] - b * z[i])
LOOP(real_fused, FMA(a, x[i], -b * z[i]))
LOOP(real_hides_nans, isnan(x[i]) ? 0 : FMA(a, x[i], -b * z[i]))
LOOP(real_overflows_early, fabs(a * x[i]) > 1e30 ? a * x[i] * INFINITY : a * x[i] - b * z[i])
"""


@pytest.mark.parametrize(("real", "fma"), [("float", "fmaf"), ("double", "fma")])
def test_overflowing_products(kbench, real, fma):
    build_text("real", KERNELS, f"-DT={real}", f"-DFMA={fma}")
    Path("real.kbench").write_text(
        "library ./libreal.so\nop real\n"
        "void real_*(int n, T a, T b, const T x[n], const T z[n], inout T y[n])\n".replace(
            "T", real
        )
        + "reference plain\ncontract order nan-bits zero-sign flags\n"
    )
    report = kbench.report("verify", "--manifest", "real.kbench", "--quick", code=1)
    passed = {result["impl"] for result in with_status(report, "ok")}
    failed = {result["impl"] for result in with_status(report, "failed")}
    assert "fused" in passed
    assert failed == {"hides_nans", "overflows_early"}
