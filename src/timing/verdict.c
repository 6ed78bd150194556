#include "timing/verdict.h"

#include <math.h>

#include "core/memory.h"

/* Every look at the samples is another chance to be fooled, so there are few, each with half as
 * many samples again as the last, and they share the chance of error. */
enum { MOST_LOOKS = 12 };

static const double alpha_of_look = 0.05 / MOST_LOOKS;

size_t first_look(void) {
    return (size_t)ceil(log2(2 / alpha_of_look));
}

static struct interval interval_at(struct evidence *evidence, double alpha) {
    return median_interval(evidence->log_ratios, evidence->count, alpha);
}

/* Any one case can raise a false alarm, so all cases share the chance of claiming a change. A false
 * pass needs the very case that is slower to err, so ruling a slowdown out shares nothing. */
static enum verdict look(struct evidence *evidence, struct verdict_rule rule) {
    struct interval alone = interval_at(evidence, alpha_of_look),
                    shared = interval_at(evidence, alpha_of_look / (double)rule.cases);
    double limit = log1p(rule.threshold);
    bool is_unchanged = alone.high <= limit && alone.median >= -limit;
    evidence->ratio = interval_exp(is_unchanged || isinf(shared.high) ? alone : shared);
    if (is_unchanged)
        return VERDICT_UNCHANGED;
    if (shared.low > limit)
        return VERDICT_SLOWER;
    return shared.median < -limit && shared.high < 0 ? VERDICT_FASTER : VERDICT_NONE;
}

void evidence_add(struct evidence *evidence, struct verdict_rule rule, double ratio) {
    APPEND(evidence->log_ratios, evidence->count, log(ratio));
    if (evidence->count < first_look() || evidence->count < evidence->next_look)
        return;
    evidence->next_look = evidence->count + evidence->count / 2;
    evidence->verdict = look(evidence, rule);
    if (evidence->verdict == VERDICT_SLOWER && !evidence->confirming) {
        evidence_free(evidence);
        *evidence = (struct evidence){.confirming = true, .ratio = evidence->ratio};
    } else if (!evidence->verdict && ++evidence->looks == MOST_LOOKS) {
        evidence->verdict = VERDICT_UNDECIDED;
    }
}

void evidence_close(struct evidence *evidence, struct verdict_rule rule) {
    if (evidence->verdict)
        return;
    enum verdict verdict = evidence->count >= first_look() ? look(evidence, rule) : VERDICT_NONE;
    bool unconfirmed = verdict == VERDICT_SLOWER && !evidence->confirming;
    evidence->verdict = verdict && !unconfirmed ? verdict : VERDICT_UNDECIDED;
}

void evidence_free(struct evidence *evidence) {
    free(evidence->log_ratios);
    evidence->log_ratios = NULL;
}
