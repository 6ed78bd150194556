/* Times two builds against each other over many fresh processes. */
#pragma once

#include "load/impl.h"
#include "timing/verdict.h"

enum { BASE, HEAD, SIDES };

/* One case, which both plug-ins are known to get right. */
struct duel {
    struct test_case of;
    struct impl *impls[SIDES];
    size_t results[SIDES]; /* where its results are in the list */
    double threshold;

    /* Setting its arrays out takes longer than timing it, so each round counts as a sample. It is
     * skipped if both kernels are too slow for the budget. */
    bool is_large;
};

struct duel_plan {
    size_t cases;   /* in all shards, among which the chance of error is shared */
    size_t kernels; /* among whose large cases the budget is shared */
    double budget_seconds;
    bool makes_up_for_waits; /* time in which other programs had the CPU is not taken from that */
};

/* Gives the results their times, and the head's their verdicts. A confirmed regression fails. */
void run_duels(const struct duel_plan *plan, const struct duel *duels, size_t count,
               struct results *results);
