#include "report/identity.h"

#include "core/memory.h"
#include "core/text.h"

const char *report_architecture(const struct report *report) {
    const char *space = strrchr(report->machine.os, ' ');
    return space ? space + 1 : report->machine.os;
}

char *report_machine(const struct report *report) {
    return format_text("%s, %s%s", report->machine.cpu, report_architecture(report),
                       report->machine.emulated ? ", emulated" : "");
}

static bool is_simd_variant(const char *impl) {
    static const char *const variants[] = {"sse4", "avx2", "avx512", "neon"};
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (strcmp(impl, variants[i]) == 0)
            return true;
    return false;
}

bool is_variant(const char *impl) {
    return is_simd_variant(impl) || strcmp(impl, "portable") == 0;
}

bool is_built_in(const struct result *result) {
    return is_variant(result->impl) || strcmp(result->impl, "scalar") == 0;
}

bool needs_cpu_features(const struct result *result) {
    return is_simd_variant(result->impl);
}
