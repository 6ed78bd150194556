#include "report/gate_kinds.h"

#include <math.h>
#include <stdio.h>

#include "core/memory.h"
#include "report/names.h"

struct gate_kinds gate_kinds_of(const struct results *results) {
    struct gate_kinds kinds = {0};
    struct names names = {0};
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        if (!r->covers || r->side == SIDE_BASE)
            continue;
        size_t number = name_number(&names, r->covers);
        if (number >= kinds.count)
            APPEND(kinds.items, kinds.count,
                   (struct gate_kind){r->covers, .least_threshold = INFINITY});
        struct gate_kind *kind = &kinds.items[number];
        if (r->ns.median == 0) {
            kind->left_out++;
            continue;
        }
        kind->timed++;
        kind->slower += r->verdict == VERDICT_SLOWER;
        kind->least_threshold = fmin(kind->least_threshold, r->threshold);
        kind->most_threshold = fmax(kind->most_threshold, r->threshold);
        kind->worst_ratio = fmax(kind->worst_ratio, r->ratio.median);
    }
    names_free(&names);
    return kinds;
}

struct label thresholds_label(const struct gate_kind *kind) {
    struct label label = {""};
    if (kind->timed)
        snprintf(label.text, sizeof label.text,
                 kind->least_threshold < kind->most_threshold ? "%g%% to %g%%" : "%g%%",
                 100 * kind->least_threshold, 100 * kind->most_threshold);
    return label;
}
