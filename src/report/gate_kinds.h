/* What a gate covered: its cases, by kind of call. */
#pragma once

#include "core/number.h"
#include "result/result.h"

struct gate_kind {
    const char *name;
    size_t timed, left_out, slower;
    double least_threshold, most_threshold;
    double worst_ratio; /* 0 if none was timed */
};

struct gate_kinds {
    struct gate_kind *items; /* to be freed; none if selectors named the cases */
    size_t count;
};

struct gate_kinds gate_kinds_of(const struct results *results);

/* "5%" or "15% to 50%"; empty if none was timed. */
struct label thresholds_label(const struct gate_kind *kind);
