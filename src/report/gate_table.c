#include "report/gate_table.h"

#include "arch/machine.h"
#include "core/memory.h"
#include "core/number.h"
#include "report/fields.h"
#include "report/findings.h"
#include "report/gate_kinds.h"
#include "report/table.h"
#include "report/wording.h"
#include "report/worst_errors.h"

enum { MOST_UNCHANGED_LISTED = 10 };

static void print_verdict(FILE *out, const struct result *base, const struct result *head) {
    static const enum color colors[] = {[VERDICT_FASTER] = COLOR_GREEN,
                                        [VERDICT_SLOWER] = COLOR_RED,
                                        [VERDICT_UNCHANGED] = COLOR_DIM,
                                        [VERDICT_UNDECIDED] = COLOR_YELLOW};
    print_colored(out, colors[head->verdict], verdict_words[head->verdict]);
    fprintf(out, "  %s\n", strcmp(head->impl, "head") == 0 ? head->case_name : head->name);
    if (!base || !is_timed(head))
        return;
    fprintf(out, "    %s -> %s", duration_label(base->ns.median).text,
            duration_label(head->ns.median).text);
    if (head->ratio.median > 0)
        fprintf(out, ", paired %+.1f%% (%+.1f%% to %+.1f%%)", 100 * (head->ratio.median - 1),
                100 * (head->ratio.low - 1), 100 * (head->ratio.high - 1));
    if (head->threshold > 0)
        fprintf(out, "; %s%sat %g%%", head->covers ?: "", head->covers ? ", " : "",
                100 * head->threshold);
    fputc('\n', out);
}

static void print_kinds(FILE *out, const struct results *results) {
    struct gate_kinds kinds = gate_kinds_of(results);
    if (kinds.count)
        print_colored(out, COLOR_DIM,
                      "kind of call  timed  left out   threshold  worst change  slower\n");
    else
        fputs("Only the selected cases were timed: no other kind of call, and no path.\n", out);
    for (const struct gate_kind *it = kinds.items; it < kinds.items + kinds.count; it++)
        fprintf(out, "%-12s %6zu %9zu %11s %13s %7zu\n", it->name, it->timed, it->left_out,
                thresholds_label(it).text,
                it->worst_ratio > 0 ? change_label(it->worst_ratio).text : "", it->slower);
    free(kinds.items);
}

static void print_untimed_kernels(FILE *out, const struct results *results) {
    struct names untimed = untimed_kernels(results);
    for (size_t i = 0; i < untimed.count; i++) {
        print_colored(out, COLOR_YELLOW, "Not timed");
        fprintf(out, " %s: no case could be compared\n", untimed.items[i]);
    }
    names_free(&untimed);
}

void print_gate_table(FILE *out, const struct results *results, double threshold) {
    struct tally tally = {0};
    tally_add(&tally, results);
    bool lists_unchanged = tally.unchanged <= MOST_UNCHANGED_LISTED;
    for (const struct result *r = results->items; r < results->items + results->count; r++)
        if (r->verdict && (lists_unchanged || r->verdict != VERDICT_UNCHANGED) &&
            !this_machine()->emulated)
            print_verdict(out, gate_base_of(results, r), r);
    print_failures(out, results);
    print_leniency(out, results);
    print_worst_errors(out, results);
    print_untimed_kernels(out, results);
    if (this_machine()->emulated)
        fputs("This CPU is emulated, so nothing was timed.\n", out);
    else if (tally.timed)
        print_kinds(out, results);
    if (tally.undecided && !this_machine()->emulated)
        fputs("A larger --budget or --threshold may settle the open verdicts.\n", out);
    AUTO_FREE char *headline = gate_headline(results, threshold);
    print_outcome(out, tally_outcome(&tally));
    fprintf(out, " %s\n", headline);
}
