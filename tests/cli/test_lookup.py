"""kbench_lookup(), through which a library offers what it cannot export."""

import pytest
from plugins import build_text

KERNELS = """#include <string.h>
static KERNEL(right) { COPY }
static KERNEL(unstrided) { memmove(a[1], a[0], d[0]); }
#define GIVE(wanted, what) if (strcmp(name, wanted) == 0) return (void *)(what);
"""


def offering(body, exports=""):
    text = f"{KERNELS}{exports}\nvoid *kbench_lookup(const char *name) {{ {body} return NULL; }}"
    return ("--plugin", build_text("mine", text), "--size", 9, "--stride", 2)


def test_a_static_function_is_judged(kbench):
    kbench("verify", *offering('GIVE("kbench_abs_u8", right)'))
    kbench("verify", *offering('GIVE("kbench_abs_u8", unstrided)'), code=1)


def test_it_is_asked_before_the_exports(kbench):
    export = "KERNEL(kbench_abs_u8) { COPY }"
    kbench("verify", *offering('GIVE("kbench_abs_u8", unstrided)', export), code=1)
    kbench("verify", *offering("", export))


def test_its_contract_replaces_an_exported_one(kbench):
    body = 'GIVE("kbench_abs_u8", unstrided) GIVE("kbench_contract", "abs: not-in-place")'
    done = kbench("verify", *offering(body, 'const char kbench_contract[] = "x";'), code=1)
    assert "not-in-place" in done.stdout


@pytest.mark.parametrize(("body", "cause"), [("abort();", "SIGABRT"), ("", "no kernel")])
def test_a_useless_one_is_refused(kbench, body, cause):
    assert cause in kbench.refuses("verify", *offering(body))
