#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/comparison.h"
#include "report/escape.h"
#include "report/wording.h"

enum { LISTED = 20 };

static void print_failure(FILE *out, const struct pair *pair) {
    AUTO_FREE char *reason = result_reason(pair->new);
    print_plain_text(out, pair->new->name, "  ");
    fputs("\n    ", out);
    print_plain_text(out, reason, "    ");
    if (pair->new->replay) {
        fputs("\n    replay: ", out);
        print_plain_text(out, pair->new->replay, "    ");
    }
}

static void print_hashes(FILE *out, const struct pair *pair) {
    print_plain_text(out, pair->new->name, "  ");
    fprintf(out, "\n    %s -> %s", pair->old->hash.hex, pair->new->hash.hex);
}

static void print_old_name(FILE *out, const struct pair *pair) {
    print_plain_text(out, pair->old->name, "  ");
}

static void print_times(FILE *out, const struct pair *pair) {
    double old = pair->old->ns.median, new = pair->new->ns.median;
    fprintf(out, "%9s -> %9s %8s  ", duration_label(old).text, duration_label(new).text,
            change_label(new / old).text);
    print_plain_text(out, pair->new->name, "  ");
}

static void print_list(FILE *out, const char *title, const struct pairs *pairs, bool all,
                       void (*print_pair)(FILE *, const struct pair *)) {
    if (!pairs->count)
        return;
    fprintf(out, "%s (%zu):\n", title, pairs->count);
    size_t shown = all ? pairs->count : MIN(pairs->count, LISTED);
    for (size_t i = 0; i < shown; i++) {
        fputs("  ", out);
        print_pair(out, &pairs->items[i]);
        fputc('\n', out);
    }
    if (shown < pairs->count)
        fprintf(out, "  and %zu more, which --all lists\n", pairs->count - shown);
    fputc('\n', out);
}

static void print_timing(FILE *out, const struct comparison *comparison, bool all) {
    const struct pairs *timed = &comparison->timed;
    print_list(out, "Times, the largest change first", timed, all, print_times);
    double logs = 0;
    for (size_t i = 0; i < timed->count; i++)
        logs += log(timed->items[i].new->ns.median) - log(timed->items[i].old->ns.median);
    if (timed->count)
        fprintf(out, "Geometric mean of the times: %s.\n",
                change_label(exp(logs / (double)timed->count)).text);
    if (comparison->other_machine)
        fputs("The times come from different machines.\n", out);
    if (comparison->emulated)
        fputs("Times measured under emulation mean nothing, and are left out.\n", out);
    if (timed->count || comparison->emulated)
        fputs(
            "Times decide nothing here: between separate runs, memory placement and load move a\n"
            "time more than most regressions do. 'kbench gate' times two builds side by side.\n\n",
            out);
}

void print_comparison(FILE *out, const struct comparison *comparison, bool all) {
    print_timing(out, comparison, all);
    print_list(out, "Refused by the system", &comparison->refused, all, print_failure);
    print_list(out, "Vanished", &comparison->vanished, all, print_old_name);
    print_list(out, "Changed hashes", &comparison->changed, all, print_hashes);
    print_list(out, "Failed", &comparison->failed, all, print_failure);
    if (comparison->not_runnable)
        fprintf(out, "Not compared: %zu old result%s of variants that the new machine lacks.\n",
                comparison->not_runnable, plural(comparison->not_runnable));
    enum outcome outcome = comparison_outcome(comparison);
    fprintf(out, "%s: %zu failed, %zu changed, %zu vanished; %zu with the same hash, %zu new.\n",
            outcome == OUTCOME_PASSED   ? "OK"
            : outcome == OUTCOME_FAILED ? "FAILED"
                                        : "UNDECIDED",
            comparison->failed.count, comparison->changed.count, comparison->vanished.count,
            comparison->same_hashes, comparison->added);
}
