#include "report/wording.h"

#include <math.h>
#include <stdio.h>

#include "core/text.h"
#include "report/fields.h"
#include "report/outcome.h"

struct label change_label(double ratio) {
    struct label label;
    snprintf(label.text, sizeof label.text, "%+.1f%%", 100 * (ratio - 1));
    return label;
}

struct label change_range_label(struct interval ratio) {
    struct label label = {"unbounded"};
    if (isfinite(ratio.high))
        snprintf(label.text, sizeof label.text, "%.24s to %.24s", change_label(ratio.low).text,
                 change_label(ratio.high).text);
    return label;
}

char *result_kernel(const struct result *result) {
    return format_text("%s/%s", kernel_or_op(result), result->impl);
}

char *result_reason(const struct result *result) {
    if (result->detail && *result->detail)
        return copy_text(result->detail);
    if (result->verdict && result->ratio.median > 0)
        return format_text("%s: %s (%s)", verdict_words[result->verdict],
                           change_label(result->ratio.median).text,
                           change_range_label(result->ratio).text);
    if (result->golden == GOLDEN_MISMATCH)
        return copy_text("the output differs from its golden hash");
    return copy_text(result->verdict ? verdict_words[result->verdict]
                                     : status_words[result->status]);
}

char *gate_headline(const struct results *results, double threshold) {
    struct tally tally = {0};
    tally_add(&tally, results);
    char *text = format_text(
        "at %g%%: %zu faster, %zu slower, %zu unchanged, %zu could not tell, %zu wrong or missing",
        100 * threshold, tally.faster, tally.slower, tally.unchanged, tally.undecided, tally.wrong);
    if (tally.untimed_kernels)
        append_text(&text, ", %zu kernel%s not timed", tally.untimed_kernels,
                    plural(tally.untimed_kernels));
    if (tally.refused)
        append_text(&text, ", %zu refused by the system", tally.refused);
    return text;
}
