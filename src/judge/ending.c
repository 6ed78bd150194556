#include "judge/ending.h"

#include <stdio.h>

struct label ending_label(struct ending ending) {
    struct label label = {"returned"};
    const char *signal_name = sigabbrev_np(ending.code);
    if (ending.kind == ENDED_BY_SIGNAL)
        snprintf(label.text, sizeof label.text, "crashed with SIG%s",
                 signal_name ? signal_name : "RT");
    else if (ending.kind == ENDED_BY_EXIT)
        snprintf(label.text, sizeof label.text, "called exit(%d)", ending.code);
    else if (ending.kind == ENDED_BY_TIME)
        snprintf(label.text, sizeof label.text, "did not return in time");
    return label;
}
