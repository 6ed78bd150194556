#include "verify/known_failures.h"

#include <fnmatch.h>

#include "core/memory.h"
#include "core/text.h"
#include "verify/checks.h"

static bool matches(const char *glob, const char *check) {
    return fnmatch(glob, check, FNM_CASEFOLD) == 0;
}

bool names_a_check(const char *globs) {
    AUTO_FREE char *copy = copy_text(globs);
    for (char *rest = copy, *glob; (glob = next_field(&rest, ","));) {
        struct nearest nearest = {.typed = glob};
        const struct check *check = checks;
        for (; check->name && !matches(glob, check->name); check++)
            nearest_offer(&nearest, check->name);
        if (!check->name) {
            set_unknown_failure(&nearest, "check");
            return false;
        }
    }
    return true;
}

static bool is_known(const struct kernel *kernel, const char *check) {
    AUTO_FREE char *copy = copy_text(kernel->known_failures);
    for (char *rest = copy, *glob; (glob = next_field(&rest, ","));)
        if (matches(glob, check))
            return true;
    return false;
}

void excuse_if_known(struct result *result, const struct kernel *kernel, const char *check) {
    if (!kernel->known_failures || result->status != STATUS_FAILED)
        return;
    bool known = check && is_known(kernel, check);
    for (const struct check *any = checks; any->name && !check; any++)
        known |= any->unless != WORD_SINGLE_THREAD && is_known(kernel, any->name);
    if (known)
        result_conclude(result, STATUS_SKIPPED, format_text("known failure: %s", result->detail));
}

void fail_mended(const struct kernel *kernel, const struct checked *checked, size_t count,
                 bool all_checks) {
    AUTO_FREE char *copy = copy_text(kernel->known_failures);
    for (char *rest = copy, *glob; (glob = next_field(&rest, ","));) {
        struct result *passed = NULL;
        bool lasts = !all_checks && strpbrk(glob, "*?[");
        for (const struct checked *it = checked; it < checked + count; it++)
            if (matches(glob, it->check)) {
                lasts |= it->failed || it->result->status == STATUS_REFUSED;
                passed = passed ?: it->result->status == STATUS_OK ? it->result : NULL;
            }
        if (passed && !lasts)
            result_conclude(
                passed, STATUS_FAILED,
                format_text("known failure: it passes now, so remove the line for '%s'", glob));
    }
}
