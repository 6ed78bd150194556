#include "kernels/cpu.h"

#include <stdbool.h>
#include <string.h>

#include "kernels/variants.h"

static size_t usable_cache = (size_t)32 << 20;
static enum cpu_design design;

size_t streaming_threshold(void) {
    return usable_cache;
}

enum cpu_design cpu_design(void) {
    return design;
}

#ifdef __x86_64__
#include <cpuid.h>

static bool has_f16c; /* Clang 14's __builtin_cpu_supports does not know it */

/* The largest cache that a leaf in the format of Intel's leaf 4 describes, or 0. The C library's
 * figure is no use: on AMD it adds up caches that one core cannot reach. */
static size_t largest_cache(unsigned leaf) {
    size_t largest = 0;
    unsigned type = 0, shape = 0, sets = 0, unused = 0;
    for (unsigned i = 0; i < 8 && __get_cpuid_count(leaf, i, &type, &shape, &sets, &unused); i++) {
        if (type % 32 == 0)
            break;
        size_t ways = (shape >> 22) + 1, partitions = (shape >> 12) % 1024 + 1;
        size_t bytes = ways * partitions * (shape % 4096 + 1) * ((size_t)sets + 1);
        largest = bytes > largest ? bytes : largest;
    }
    return largest;
}

/* From the signature in leaf 1. Zen 4 shares Zen 3's family, and has the other models. */
static enum cpu_design amd_design(unsigned signature) {
    unsigned family = (signature >> 8) % 16 + (signature >> 20) % 256;
    unsigned model_group = (signature >> 16) % 16;
    if (family == 0x19 && model_group != 1 && model_group <= 5)
        return CPU_ZEN_3;
    return family == 0x1a ? CPU_ZEN_5 : CPU_OTHER;
}

/* It runs before the dispatchers' constructors. */
__attribute__((constructor(101))) static void examine_cpu(void) {
    __builtin_cpu_init();
    unsigned signature = 0, features = 0, unused = 0;
    has_f16c = __get_cpuid(1, &signature, &unused, &features, &unused) && (features & bit_F16C);
    design = __builtin_cpu_is("amd") ? amd_design(signature) : CPU_OTHER;
    size_t cache = largest_cache(__builtin_cpu_is("amd") ? 0x8000001d : 4);
    /* Larger caches are shared by so many cores that one cannot count on more. */
    if (cache > 0 && cache < usable_cache)
        usable_cache = cache;
    usable_cache -= usable_cache / 8; /* a cache never fills evenly */
}

const char *cpu_missing_feature(const char *flags) {
#define FEATURE(name)                                                                              \
    { name, __builtin_cpu_supports(name) }
    const struct {
        const char *name;
        bool present;
    } features[] = {FEATURE("ssse3"),       FEATURE("sse4.1"),   FEATURE("sse4.2"),
                    FEATURE("popcnt"),      FEATURE("avx2"),     FEATURE("fma"),
                    {"f16c", has_f16c},     FEATURE("avx512f"),  FEATURE("avx512bw"),
                    FEATURE("avx512dq"),    FEATURE("avx512vl"), FEATURE("avx512vbmi"),
                    FEATURE("avx512vbmi2"), FEATURE("bmi2")};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (!features[i].present && strstr(flags, features[i].name))
            return features[i].name;
    return NULL;
}
#else
/* Elsewhere every variant uses the architecture's baseline. */
const char *cpu_missing_feature(const char *flags) {
    (void)flags;
    return NULL;
}
#endif
