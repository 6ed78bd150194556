#include "report/identity.h"

#include "core/memory.h"
#include "core/text.h"

const char *report_architecture(const struct report *report) {
    const char *space = strrchr(report->machine.os, ' ');
    return space ? space + 1 : report->machine.os;
}

char *report_machine(const struct report *report) {
    return format_text("%s, %s%s", report->machine.cpu, report_architecture(report),
                       report->machine.emulated ? ", emulated" : "");
}

/* Past one word, as shell_quote() writes them, and the spaces after it. */
static const char *after_word(const char *at) {
    for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
        if (*at == '\'')
            quoted = !quoted;
        else if (*at == '\\' && !quoted && at[1])
            at++;
    }
    return at + strspn(at, " ");
}

/* Past an option that does not bear on the selection, and its value; or NULL. */
static const char *after_incidental_option(const char *word) {
    static const char *const options[] = {"--shard", "--jobs", "--commit", "--label",
                                          "--json",  "--dump", "--emit",   "--output"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *rest = after_prefix(word + (*word == '\''), options[i]);
        if (rest && *rest == '=')
            return after_word(word);
        if (rest && *rest == ' ')
            return after_word(after_word(word));
    }
    return NULL;
}

char *report_job(const struct report *report) {
    char *job = allocate(strlen(report->run.command) + 1, 1);
    char *end = job;
    for (const char *word = after_word(report->run.command); *word;) {
        const char *next = after_incidental_option(word);
        if (!next) {
            next = after_word(word);
            end = mempcpy(end, word, next - word);
        }
        word = next;
    }
    while (end > job && end[-1] == ' ')
        *--end = '\0';
    return job;
}
