/* Which environment variables a library reads, since a failure may repeat only with those. */
#pragma once

#include <stdbool.h>

enum { MOST_VARIABLES = 32, LONGEST_VARIABLE = 64 };

/* In shared memory, for all workers that load one library. */
struct variables_read {
    _Atomic int count;
    char names[MOST_VARIABLES][LONGEST_VARIABLE];
    bool incomplete; /* it may have read others */
};

/* From now on, notes there each variable that is set and that getenv() is asked for. */
void watch_environment(struct variables_read *variables);
