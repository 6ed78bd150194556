/* Random changes to a call, from which a search for a kernel's paths goes on. A result may be a
 * call that is not valid for the op, which a sweep then leaves out. */
#pragma once

#include "verify/variations.h"

/* Numbers that a kernel was seen to compare something with. Starts zeroed. */
struct constants {
    int64_t values[128];
    int count;
};

/* Adds those of the tracer's hits from number `from` on. */
void note_constants(struct constants *constants, size_t from);

enum { KINDS_OF_CHANGE = 20 };

/* Which kinds of change take a call off one path. Starts zeroed. */
struct experience {
    double stayed[KINDS_OF_CHANGE], left[KINDS_OF_CHANGE];
    unsigned latest; /* a bit for each kind in the latest call */
};

/* Several changes at once to the call's sizes, layout and values, mostly such as stay on its path.
 */
struct call mutated(struct sweep *sweep, const struct constants *constants,
                    struct experience *experience, struct call call);
void learn(struct experience *experience, bool stayed);

/* The same sizes and addresses, with other values. */
struct call revalued(struct sweep *sweep, struct call call);

/* The same length, with much of the layout and the scalars drawn afresh. */
struct call redrawn(struct sweep *sweep, const struct constants *constants, struct call call);

/* Moves each operand by whole numbers, unless the layout is about where they are. */
struct call shifted(struct sweep *sweep, struct call call);
