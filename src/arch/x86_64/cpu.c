#include "arch/cpu.h"

#include <cpuid.h>
#include <string.h>

#include "core/text.h"

void describe_cpu(struct machine *machine) {
    unsigned brand[13] = {0};
    for (unsigned leaf = 0x80000002, *word = brand; leaf <= 0x80000004; leaf++, word += 4)
        __cpuid(leaf, word[0], word[1], word[2], word[3]);
    char *rest = (char *)brand;
    /* Virtual machines give many generations one brand, such as "AMD EPYC". */
    unsigned id, vendor[3];
    __cpuid(1, id, vendor[0], vendor[1], vendor[2]);
    bool virtual = vendor[1] >> 31;
    snprintf(machine->cpu, sizeof machine->cpu, "%.48s (family %u, model %u)",
             next_field(&rest, ""), (id >> 8 & 0xf) + (id >> 20 & 0xff),
             (id >> 4 & 0xf) | (id >> 12 & 0xf0));
    __cpuid(0x40000000, id, vendor[0], vendor[1], vendor[2]);
    machine->emulated = virtual && memcmp(vendor, "TCGTCGTCGTCG", sizeof vendor) == 0;

    char *end = stpcpy(machine->features, "sse2");
#define NOTE_FEATURE(name) end = stpcpy(end, __builtin_cpu_supports(name) ? " " name : "")
    NOTE_FEATURE("ssse3");
    NOTE_FEATURE("sse4.1");
    NOTE_FEATURE("sse4.2");
    NOTE_FEATURE("avx");
    NOTE_FEATURE("avx2");
    NOTE_FEATURE("fma");
    NOTE_FEATURE("avx512f");
    NOTE_FEATURE("avx512bw");
    NOTE_FEATURE("avx512dq");
    NOTE_FEATURE("avx512vl");
    NOTE_FEATURE("avx512vbmi");
    NOTE_FEATURE("avx512vbmi2");
}

bool fault_was_write(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_ERR] & 2;
}
