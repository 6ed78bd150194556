#include "kernels/strategy.h"

#include <stdlib.h>
#include <strings.h>

#include "kernels/cpu.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIB ((size_t)1 << 20)
#define NEVER SIZE_MAX

const struct strategy plain_strategy = {"plain", NEVER, NEVER, 1, 0, 0, 0, NEVER, NEVER};

/* A trick is on only where it was measured to win. Both CPUs had a last cache of 32 MiB. */
static const struct {
    enum cpu_design design;
    struct strategy strategy;
} measured[] = {
    /* name, streaming_bytes, fronts_bytes, fronts, input_distance, output_distance,
     * cached_distance, cached_from, cached_to */
    {CPU_ZEN_3, {"zen3", 28 * MIB, 7 * MIB, 4, 0, 1024, 0, NEVER, NEVER}},
    {CPU_ZEN_5, {"zen5", 28 * MIB, NEVER, 1, 12288, 0, 1536, 9 * MIB / 4, 14 * MIB}},
};

static const struct strategy for_testing[] = {
    {"always-all", 0, 0, 4, 4096, 1024, 0, NEVER, NEVER},
    {"always-streaming", 0, NEVER, 1, 4096, 1024, 0, NEVER, NEVER},
    {"always-fronts", NEVER, 0, 4, 0, 0, 0, NEVER, NEVER},
    {"always-prefetching", NEVER, NEVER, 1, 0, 0, 1536, 0, NEVER},
};

int strategy_count(void) {
    return COUNT(for_testing);
}

const struct strategy *strategy_at(int index) {
    return &for_testing[index];
}

const struct strategy *strategy_named(const char *name) {
    for (int i = 0; i < COUNT(measured); i++)
        if (strcasecmp(name, measured[i].strategy.name) == 0)
            return &measured[i].strategy;
    for (int i = 0; i < COUNT(for_testing); i++)
        if (strcasecmp(name, for_testing[i].name) == 0)
            return &for_testing[i];
    return strcasecmp(name, plain_strategy.name) == 0 ? &plain_strategy : NULL;
}

const struct strategy *strategy_default(void) {
    const char *forced = getenv("KBENCH_STRATEGY");
    if (forced && strategy_named(forced))
        return strategy_named(forced);
    for (int i = 0; i < COUNT(measured); i++)
        if (measured[i].design == cpu_design())
            return &measured[i].strategy;
    return &plain_strategy;
}
