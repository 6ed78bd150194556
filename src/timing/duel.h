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
};

struct duel_plan {
    struct verdict_rule rule;
    double budget_seconds;
};

/* Gives the results their times, and the head's their verdicts. A confirmed regression fails. */
void run_duels(const struct duel_plan *plan, const struct duel *duels, size_t count,
               struct results *results);
