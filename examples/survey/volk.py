"""Writes volk.kbench and volk-shim.c from VOLK's header, for the implementations of this CPU.

VOLK exports one function for each kernel, which takes the implementation's name. The shim gives
each a symbol. The reference is VOLK's own generic code, as in VOLK's tests.
"""

import ctypes
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

HEADER = Path("/usr/include/volk/volk.h")

# No prototype shows their arrays: a table of pointers, or lengths that are powers of two.
LEFT_OUT = "16i_branch_4_state_8 *polar* *conv_k7*"
LEFT_OUT += " 32f_null_32f"  # which does nothing

# Puppets are wrappers for VOLK's tests. This one keeps the rotator's phases on the unit circle.
PUPPETS = {"32fc_s32fc_x2_rotator_32fc": "32fc_s32fc_rotatorpuppet_32fc"}

# Pointers that are not an input of n items, or the first one's output of n items.
ONE_RESULT = "*dot_prod* *accumulator* *index_m* *stddev* *noise_floor* *popcnt *sum_of_poly*"
ONE_RESULT += " 16i_max_star_16i"
EXTENTS = {
    "*byteswap": {"intsToSwap": "inout n"},
    "32f_s32f_normalize": {"vecBuffer": "inout n"},
    "*fm_detect*": {"saveValue": "inout 1"},
    "*square_dist*": {"src0": "const 1"},
    "*sum_of_poly*": {"center_point_array": "const 5", "cutoff": "const 1"},
    "*max_star_horizontal*": {"target": "n/2"},
    "*permute_and_scalar_add": {"scalars": "const 4"},
}
TYPES = {"lv_32fc_t": "c64", "lv_16sc_t": "int16_t", "lv_8sc_t": "int8_t"}

# VOLK documents a tolerance only for expfast. The others are those of its tests, in
# lib/kernel_tests.h. These leave out exp and invsqrt, which get that of sin and sqrt.
TOLERANCES = {
    "*expfast*": "rel=0.07",
    "32fc_magnitude_32f *conjugate_dot_prod*": "rel=0.1",
    "*stddev_and_mean* 32fc_accumulator* *rotator*": "rel=1e-3",
    "*log2*": "abs=1e-5",
    "*dot_prod_32f* *accumulator* *noise_floor* *stddev* *sum_of_poly* *_x2_pow_*": "rel=0.01",
    "32f_*sin_32f 32f_*cos_32f 32f_*tan*_32f 32f_*sqrt_32f 32f_exp_32f": "rel=0.01",
    "*": "rel=1e-6",
}
# The tests compare values, not bits, and stop asking for a relative error below 1e-30.
BY_VALUE = "nan-bits zero-sign abs=1e-36"

# They draw floats from -1 to 1, with a scalar of 327. Kernels that round at most once, or that
# saturate, get every finite value instead.
EVERY_FINITE = "32f_x2_add_* 32f_x2_m* *subtract* 32f_x2_divide* 64f_* 32f_64f_* 32f_s32f_add_*"
EVERY_FINITE += " 32f_s32f_multiply* 32f*_convert_* *slicer* 32f_index_* 32fc_32f_add* 32fc_x2_add*"
EVERY_FINITE += " 32fc_deinterleave* 32f_x2_interleave* 32fc_conjugate_32fc 32fc_32f_multiply*"
FACTORS = ("scalar", "normalizeFactor", "normalizationFactor", "rbw")

# They draw shorts from -7 to 7. Here integers go as far as the generic code does not overflow.
INTEGERS = {"*max_star*": 16383, "16ic_magnitude_16i": 23169, "16ic_x2_multiply*": 127}
INTEGERS |= {"16ic_x2_dot_prod*": 7, "8ic_x2_multiply_conjugate_16ic": 127}

MORE_WORDS = {
    "*index_m* 16i_max_star_16i *noise_floor* *stddev_and_mean*": "min-n=1",
    "*power_32f*": "power=1..4",
    "*log2*": "aVector=0..1",
    "*mod_range*": "lower_bound=-0.5..-0.1 upper_bound=0.1..0.5",
    "*fm_detect*": "bound=1..4",
    "*permute_and_scalar_add": "max-n=32767",
    "16ic_x2_dot_prod*": "max-n=334",  # a longer sum may saturate, in some orders only
    "*rotator*": "max-n=131071",  # the tests' length; the phase drifts as it grows
    # No relative tolerance holds for a sum that cancels.
    "32f*dot_prod* *_32fc_dot_prod* *accumulator* *stddev* *sum_of_poly* *noise_floor*": "order",
    "*conjugate_add*": "order",
}

# C, by the names of the parameters.
PREPARE = {
    "16i_permute_and_scalar_add": """
    for (unsigned i = 0; i < n; i++)
        permute_indexes[i] = (unsigned short)permute_indexes[i] % n;""",
}
# Of several equal magnitudes, VOLK may name any. So each answer is moved to the first of them.
TIES = "32fc_index_m*"
FIRST_OF_EQUALS = """
static float square(lv_32fc_t z) { return crealf(z) * crealf(z) + cimagf(z) * cimagf(z); }
static unsigned first_of_equals(unsigned index, const lv_32fc_t *z, unsigned n) {
    for (unsigned i = 0; i < index && index < n; i++)
        if (square(z[i]) == square(z[index]))
            return i;
    return index;
}"""


class Description(ctypes.Structure):
    _fields_ = (
        ("names", ctypes.POINTER(ctypes.c_char_p)),
        ("needs", ctypes.c_void_p),
        ("aligned", ctypes.POINTER(ctypes.c_bool)),
        ("count", ctypes.c_size_t),
    )


@dataclass
class Parameter:
    type: str
    is_pointer: bool
    name: str


def matches(kernel: str, globs: str) -> bool:
    return any(fnmatch(kernel, glob) for glob in globs.split())


def implementations(volk: ctypes.CDLL, kernel: str) -> dict[str, bool]:
    """Each one's name, and whether it needs aligned arrays."""
    describe = volk[f"volk_{kernel}_get_func_desc"]
    describe.restype = Description
    found = describe()
    return {found.names[i].decode(): found.aligned[i] for i in range(found.count)}


def output_count(kernel: str) -> int:
    """A name ends with its outputs' type, and their number if there are several."""
    several = re.search(r"_x(\d)$", kernel)
    return int(several[1]) if several else 1


def declare(kernel: str, position: int, it: Parameter) -> str:
    if not it.is_pointer:
        return f"{TYPES.get(it.type, it.type)} {it.name}"
    usual = "1" if matches(kernel, ONE_RESULT) else "n"
    usual = usual if position < output_count(kernel) else "const n"
    special = (extents for glob, extents in EXTENTS.items() if matches(kernel, glob))
    *role, extent = next(special, {}).get(it.name, usual).split()
    if it.type.endswith("sc_t"):
        extent = "2" if extent == "1" else "2*n"
    return " ".join([*role, TYPES.get(it.type, it.type), f"{it.name}[{extent}]"])


def contract(kernel: str, parameters: list[Parameter]) -> str:
    def is_float(it: Parameter) -> bool:
        return it.type in ("float", "double", "lv_32fc_t")

    words = []
    if is_float(parameters[0]):
        words += [BY_VALUE, next(it for globs, it in TOLERANCES.items() if matches(kernel, globs))]
    if any(map(is_float, parameters[1:])):
        everything = matches(kernel, EVERY_FINITE)
        words += ["flags", "finite" if everything else "domain=-1..1"]
        words += [f"{it.name}=1..327" for it in parameters if it.name in FACTORS and not everything]
    for most in (most for globs, most in INTEGERS.items() if matches(kernel, globs)):
        words += [f"{it.name}=-{most}..{most}" for it in parameters[1:] if it.is_pointer]
    words += [more for globs, more in MORE_WORDS.items() if matches(kernel, globs)]
    return " ".join({word.partition("=")[0]: word for word in " ".join(words).split()}.values())


def main() -> None:
    volk = ctypes.CDLL("libvolk.so")
    manifest, code = ["library ./volk-shim.so"], ["#include <volk/volk.h>", FIRST_OF_EQUALS]
    pattern = r"void volk_(\w+)_manual\((.*), const char\* impl_name\)"
    for kernel, text in re.findall(pattern, HEADER.read_text()):
        is_unwanted = kernel in PUPPETS or ("puppet" in kernel and kernel not in PUPPETS.values())
        if is_unwanted or matches(kernel, LEFT_OUT):
            continue
        text = text.replace("num_points", "n")
        parameters = [
            Parameter(kind.strip(), bool(star), name)
            for kind, star, name in re.findall(r"(?:const )?(\w[\w ]*?)(\*?) +(\w+)(?:, |$)", text)
        ]
        names = implementations(volk, kernel)
        arguments = ", ".join(it.name for it in parameters)
        reference = min(names, key=lambda name: ("generic" not in name, names[name], len(name)))
        for name in names:
            call = f'volk_{kernel}_manual({arguments}, "{name}");'
            if matches(kernel, TIES):
                call += f" *target = first_of_equals(*{arguments});"
            code += [f"void volk_{kernel}__{name}({text}) {{ {call} }}"]
        declared = ", ".join(declare(kernel, i, it) for i, it in enumerate(parameters))
        manifest += [f"\nop {kernel}", f"    void volk_{kernel}__*({declared})"]
        manifest += [f"    reference volk_{kernel}__{reference}"]
        if kernel in PREPARE:
            code += [f"void prepare_{kernel}({text}) {{{PREPARE[kernel]}\n}}"]
            manifest += [f"    prepare prepare_{kernel}"]
        if words := contract(kernel, parameters):
            manifest += [f"    contract {words}"]
        aligned = [name for name in names if names[name] and name != reference]
        manifest += [f"    contract {n}: aligned={volk.volk_get_alignment()}" for n in aligned]
    Path("volk.kbench").write_text("\n".join(manifest) + "\n")
    Path("volk-shim.c").write_text("\n".join(code) + "\n")


if __name__ == "__main__":
    main()
