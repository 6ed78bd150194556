/* Makes a failing call simpler for as long as it fails in the same way. */
#pragma once

#include "verify/diagnosis.h"

enum { LONG_CALL = 1 << 16, MOST_ATTEMPTS = 2048, MOST_ROUTES = 192, ROUTE_WORDS = 1023 };

/* The code that a call ran: a bit for each address, which those about 64 KiB apart share. */
struct route {
    uint64_t words[ROUTE_WORDS];
};

/* It lies in shared memory. An attempt may end its worker, and then the parent logs how. The next
 * worker starts from the beginning, takes what is logged as done, and so goes on from there. */
struct shrinker {
    struct diagnosis best;
    struct stage stage;
    size_t next, logged;
    double spent; /* elements, in long attempts */
    struct finding log[MOST_ATTEMPTS];
    size_t next_route;
    struct route routes[MOST_ROUTES];
    bool wants_words; /* if this attempt ends its worker, what it printed goes into the diagnosis */
};

/* Calls the kernel. False if the call is invalid or outside its contract. */
bool attempt(struct shrinker *shrinker, const struct call *call, struct finding *finding);

/* The same, and gives the code that ran; NULL if the call was not made or could not be traced. Its
 * breakpoints stay, and would harm a kernel that blocks signals, so such attempts come last. */
const struct route *attempt_traced(struct shrinker *shrinker, const struct call *call,
                                   struct finding *finding);

/* Whether the call was made, and all was well. */
bool passes(struct shrinker *shrinker, struct call call);

/* Part number `index` of an input, without setting the call out. */
uint64_t input_value(struct shrinker *shrinker, const struct call *call, int operand,
                     int64_t index);

struct call with_plain_values(struct call call);

void shrink(struct shrinker *shrinker);
