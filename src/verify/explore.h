/* Tests a path of a kernel in depth, and then each path that those calls turn up. A call that
 * runs new code has found one. */
#pragma once

#include "verify/mutation.h"

/* Costs are in bytes of operands. */
#define DEAR_CALL (256.0 * MIB)
#define VAST_CALL (8192.0 * MIB)

double call_cost(const struct call *call);

/* Starts zeroed but for its sweep. */
struct explorer {
    struct sweep *sweep;
    struct constants constants;
    struct found_path {
        struct call call;          /* that ran new code */
        size_t first_hit, end_hit; /* the tracer's, in that code */
        bool is_tried;
        struct experience experience;
    } * found;
    size_t found_count, followed;
};

/* For the path that starts at the call's length: calls that cost `budget` together at full effort,
 * and at least so many. */
void explore(struct explorer *explorer, struct call start, double budget, int least);

/* Shares a further budget among the paths found so far that only long calls take. */
void deepen_long_paths(struct explorer *explorer);

/* One call of so many bytes in this layout, for a narrow counter or running sum. */
void try_stretched_to(struct explorer *explorer, struct call call, int64_t bytes);

/* A call near the start of the path, with an odd tail. */
struct call call_on_path(struct call start);
