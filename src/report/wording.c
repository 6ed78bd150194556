#include "report/wording.h"

#include <math.h>
#include <stdio.h>

#include "core/text.h"
#include "report/fields.h"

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
    return format_text("%s/%s/%s", result->op, result->dtype, result->impl);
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
