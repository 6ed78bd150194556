#include "timing/verdict.h"

#include <math.h>

#include "core/memory.h"

/* Every look at the samples is another chance to be fooled, so there are few, each with half as
 * many samples again as the last, and they share the chance of error. */
enum { MOST_LOOKS = 10 };

static double alpha_of(struct verdict_rule rule) {
    return 0.05 / (double)rule.cases / MOST_LOOKS;
}

size_t first_look(struct verdict_rule rule) {
    return (size_t)ceil(log2(2 / alpha_of(rule)));
}

/* Only a regression must be proven beyond the threshold. Once one is ruled out, the median tells
 * faster from unchanged. */
static enum verdict look(struct evidence *evidence, struct verdict_rule rule) {
    struct interval logs = median_interval(evidence->log_ratios, evidence->count, alpha_of(rule));
    evidence->ratio = interval_exp(logs);
    double limit = log1p(rule.threshold);
    if (logs.low > limit)
        return VERDICT_SLOWER;
    if (logs.high > limit)
        return VERDICT_NONE;
    if (logs.median >= -limit)
        return VERDICT_UNCHANGED;
    return logs.high < 0 ? VERDICT_FASTER : VERDICT_NONE;
}

void evidence_add(struct evidence *evidence, struct verdict_rule rule, double ratio) {
    APPEND(evidence->log_ratios, evidence->count, log(ratio));
    if (evidence->count < first_look(rule) || evidence->count < evidence->next_look)
        return;
    evidence->next_look = evidence->count + evidence->count / 2;
    evidence->verdict = look(evidence, rule);
    if (evidence->verdict == VERDICT_SLOWER && !evidence->confirming) {
        evidence_free(evidence);
        *evidence = (struct evidence){.confirming = true, .ratio = evidence->ratio};
    } else if (!evidence->verdict &&
               (double)evidence->count >= (double)first_look(rule) * pow(1.5, MOST_LOOKS - 2)) {
        evidence->verdict = VERDICT_UNDECIDED;
    }
}

void evidence_close(struct evidence *evidence, struct verdict_rule rule) {
    if (evidence->verdict)
        return;
    enum verdict verdict =
        evidence->count >= first_look(rule) ? look(evidence, rule) : VERDICT_NONE;
    bool unconfirmed = verdict == VERDICT_SLOWER && !evidence->confirming;
    evidence->verdict = verdict && !unconfirmed ? verdict : VERDICT_UNDECIDED;
}

void evidence_free(struct evidence *evidence) {
    free(evidence->log_ratios);
    evidence->log_ratios = NULL;
}
