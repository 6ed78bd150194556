/* Decides, as samples come in, whether one case got slower. */
#pragma once

#include "result/result.h"

struct verdict_rule {
    double threshold; /* 0.05 for 5% */
    size_t cases;     /* judged together, among which the chance of error is shared */
};

/* Starts as all zero. */
struct evidence {
    double *log_ratios; /* head over base, one for each process */
    size_t count;
    size_t looks, next_look;
    bool confirming;       /* it looked slower once, and these samples are the fresh rerun */
    enum verdict verdict;  /* VERDICT_NONE while it is open */
    struct interval ratio; /* as of the last look */
};

/* With fewer samples, not even ones that all agree give an interval. */
size_t first_look(void);

void evidence_add(struct evidence *evidence, struct verdict_rule rule, double ratio);

/* When the budget is spent: one last look, and VERDICT_UNDECIDED if that does not settle it. */
void evidence_close(struct evidence *evidence, struct verdict_rule rule);

void evidence_free(struct evidence *evidence);
