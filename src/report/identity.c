#include "report/identity.h"

#include "core/text.h"

const char *report_architecture(const struct report *report) {
    const char *space = strrchr(report->machine.os, ' ');
    return space ? space + 1 : report->machine.os;
}

char *report_machine(const struct report *report) {
    return format_text("%s, %s%s", report->machine.cpu, report_architecture(report),
                       report->machine.emulated ? ", emulated" : "");
}
