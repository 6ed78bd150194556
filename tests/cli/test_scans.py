"""Users' ops whose faults show only on text, on inputs that nearly match, or at some sizes."""

import os
from pathlib import Path

import pytest
from conftest import ROOT
from plugins import build, with_status

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("KBENCH_SANITIZED")), reason="these need the full depth"
)

OPS = {
    "escapes": ("marks", "size_t {}(size_t n, const uint8_t s[n])"),
    "pairs": ("marks", "int {}(size_t n, const uint8_t s[n])"),
    "same": ("marks", "int {}(size_t n, const uint8_t a[n], const uint8_t b[n])"),
    "lines": ("marks", "size_t {}(size_t n, const uint8_t s[n])"),
    "mismatch": ("sizes", "size_t {}(size_t n, const uint8_t a[n], const uint8_t b[n])"),
    "halved": ("large", "void {}(size_t n, const uint8_t x[n], uint8_t y[n])"),
    "nonzero": ("paths", "size_t {}(size_t n, const float x[n])"),
    "take": (
        "rows",
        "void {}(size_t n, size_t m, const int32_t t[m], const uint16_t i[n], int32_t y[n])",
    ),
    "decode": (
        "rows",
        "void {}(size_t n, size_t m, const int32_t t[m], const uint16_t i[n], int32_t y[n])",
    ),
    "differ": ("marks", "size_t {}(size_t n, const uint8_t a[n], const uint8_t b[n])"),
    "unpack": ("large", "void {}(size_t n, const uint8_t x[3*n], uint8_t y[n])"),
    "argmax": ("large", "size_t {}(size_t n, const float x[n])"),
    "histogram": ("paths", "void {}(size_t n, const uint8_t x[n], uint64_t h[256])"),
    "columns": ("rows", "void {}(size_t n, size_t m, const uint8_t a[n][m], uint32_t s[m])"),
    "argmin": ("large", "size_t {}(size_t n, const int16_t x[n])"),
    "flip": ("rows", "void {}(size_t n, size_t m, const int32_t a[n][m], int32_t b[m][n])"),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("scans") / "libs.so", ROOT / "tests/manifests/scans.c")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("op", OPS)
def test_the_fault_is_found(kbench, library, op, seed):
    check, prototype = OPS[op]
    Path("scans.kbench").write_text(
        f"library {library}\nop {op}\n{prototype.format(op + '_faulty')}\nreference {op}\n"
    )
    options = ("--manifest", "scans.kbench", "--case", f"*/check:{check}", "--seed", seed)
    failure, *_ = with_status(kbench.report("verify", *options, code=1), "failed")
    assert "gives a wrong value" in failure["detail"] or "unwritten" in failure["detail"]
