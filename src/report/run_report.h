/* Saves the results of the command now running as a JSON report. */
#pragma once

#include "result/result.h"

struct run_facts {
    const char *command;        /* the command line, quoted for a shell */
    const char *job;            /* the same without the program and the incidental options */
    const char *commit, *label; /* or NULL */
    uint64_t seed;
    int shard, shards;
    double threshold; /* of a gate; else 0 */
};

/* Adds the machine, the build and the date. `path` may be "-". */
bool save_run_report(const char *path, const struct run_facts *facts,
                     const struct results *results);
