"""Draws kernels with a path from some length in some layout: a faulty one, and its right twin.

python3 tests/cli/threshold_kernels.py build/kbench COUNT SEED    prints how many verify catches
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

TYPES = {"u8": "uint8_t", "u16": "uint16_t", "u32": "uint32_t", "u64": "uint64_t"}
DENSE = "sa == S && sb == S && so == S"
LAYOUTS = {
    "any": "1",
    "contiguous": DENSE,
    "misaligned": f"{DENSE} && (uintptr_t)out % 64",
    "in place": f"{DENSE} && out == a",
    "in place and misaligned": f"{DENSE} && out == b && (uintptr_t)out % 32",
    "scalar": "sa == S && sb == 0 && so == S",
    "scalar first": "sa == 0 && sb == S && so == S",
    "strided input": "sa == 2 * S",
    "strided output": "so == 2 * S",
    "reversed input": "sb == -S",
    "reversed output": "so == -S",
}

# Each is the long path's body; BAD is 1 or 0.
FAULTS = {
    "drops the tail": "BLOCKS; if (!BAD) run(i, n);",
    "skips an element": "BLOCKS; run(i + (BAD && i < n), n);",
    "overruns": "BLOCKS; run(i, n + (BAD && i < n));",
    "loses a last whole block": "for (; i + B < n; i += B) run(i, i + B); "
    "run(i, BAD ? i + (n - i) % B : n);",
    "loses half a block": "BLOCKS; if (BAD && n - i == B / 2) return; run(i, n);",
    "advances too far": "for (; i + B <= n; i += B + BAD) run(i, i + B); run(i, n);",
    "counts blocks in a byte": "ptrdiff_t k = n / (B / 16); "
    "for (k = BAD ? (uint8_t)(k + 255) : k; k--; i += B / 16) run(i, i + B / 16); "
    "run(n - n % (B / 16), n);",
}

SOURCE = """#include <stddef.h>
#include <stdint.h>
#include <string.h>
typedef {type} T;
enum {{ S = sizeof(T), B = {block}, BAD = {bad} }};
#define BLOCKS for (; i + B <= n; i += B) run(i, i + B)
#define run(from, to) add(a, b, out, sa, sb, so, from, to)

__attribute__((noinline)) static void add(char *a, char *b, char *out, ptrdiff_t sa, ptrdiff_t sb,
                                          ptrdiff_t so, ptrdiff_t from, ptrdiff_t to) {{
    for (T x, y; from < to; from++) {{
        memcpy(&x, a + from * sa, S);
        memcpy(&y, b + from * sb, S);
        x += y;
        memcpy(out + from * so, &x, S);
    }}
}}

void kbench_add_{dtype}(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {{
    char *a = args[0], *b = args[1], *out = args[2];
    ptrdiff_t n = dims[0], sa = steps[0], sb = steps[1], so = steps[2], i = 0;
    (void)data;
    if ({condition}) {{
        {body}
    }} else {{
        run(0, n);
    }}
}}
"""


def draw(rng, highest=10**8):
    """Gives a description, the faulty source and the right one."""
    threshold = int(1000 * (highest / 1000) ** rng.random())
    dtype, layout, fault = (rng.choice(list(table)) for table in (TYPES, LAYOUTS, FAULTS))
    block = 1 << rng.randint(4, min(14, threshold.bit_length() - 3))
    size = rng.choice(
        ["n >= {0}", "n * S > {0} * (ptrdiff_t)S", "n >= {0} && n < 3 * {0}", "n / 64 > {0} / 64"]
    ).format(threshold)
    tests = [size, LAYOUTS[layout]]
    rng.shuffle(tests)
    parts = {"type": TYPES[dtype], "dtype": dtype, "block": block, "body": FAULTS[fault]}
    sources = (SOURCE.format(**parts, condition=" && ".join(tests), bad=bad) for bad in (1, 0))
    return f"add/{dtype}, {layout}, where {size}, in blocks of {block}: {fault}", *sources


def verdict(kbench, source, *options):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "libdrawn.so")
        compiler = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library]
        subprocess.run(compiler, input=source, text=True, check=True)
        command = [kbench, "verify", "--plugin", library, *options]
        return subprocess.run(command, capture_output=True, check=False).returncode


def is_caught(kbench, source):
    """One check alone is quicker, and makes the same calls as it does among the others."""
    return verdict(kbench, source, "--case", "*/check:paths") == 1 or verdict(kbench, source) == 1


def main(kbench, count, seed):
    rng = random.Random(int(seed))
    caught = alarms = 0
    for done in range(1, int(count) + 1):
        description, faulty, right = draw(rng)
        missed, alarm = not is_caught(kbench, faulty), verdict(kbench, right) != 0
        caught, alarms = caught + (not missed), alarms + alarm
        outcome = "MISSED" if missed else "FALSE ALARM" if alarm else "ok"
        print(f"{caught} of {done} caught, {alarms} twins failed; {outcome}: {description}")


if __name__ == "__main__":
    main(*sys.argv[1:])
