#include "report/markdown_tables.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/fields.h"
#include "report/gate_kinds.h"
#include "report/groups.h"
#include "report/wording.h"
#include "report/worst_errors.h"

enum {
    DIAGNOSED = 5,
    GATES = 4,
    ROWS = 15,
    ERROR_ROWS = 100,
    LONGEST_CELL = 120,
    LONGEST_BLOCK = 1500
};

struct picked {
    const struct result **items;
    size_t count;
};

char *clipped_text(const char *text, size_t limit) {
    if (strnlen(text, limit + 1) <= limit)
        return copy_text(text);
    while (limit > 0 && (text[limit] & 0xc0) == 0x80)
        limit--;
    return format_text("%.*s…", (int)limit, text);
}

const char *outcome_sign(enum outcome outcome) {
    return outcome == OUTCOME_FAILED ? "❌" : outcome == OUTCOME_PASSED ? "✅" : "❔";
}

static void print_cell(FILE *out, const char *text) {
    AUTO_FREE char *clipped = clipped_text(text, LONGEST_CELL);
    fputs("| ", out);
    print_markdown_cell(out, clipped);
    fputc(' ', out);
}

static void print_figure(FILE *out, double value, int decimals, const char *unit) {
    if (value > 0)
        fprintf(out, "| %.*f%s ", decimals, fmin(value, 1e9), unit);
    else
        fputs("| ", out);
}

static void print_rest(FILE *out, size_t count, size_t shown) {
    if (count > shown)
        fprintf(out, "\n…and %zu more.\n", count - shown);
}

/* Highest rank first. */
static int by_rank(const void *left, const void *right, void *rank_pointer) {
    double (*rank)(const struct result *) = *(__typeof__(&rank))rank_pointer;
    const struct result *a = *(const struct result *const *)left;
    const struct result *b = *(const struct result *const *)right;
    return rank(a) != rank(b) ? ORDER(rank(b), rank(a)) : strverscmp(a->name, b->name);
}

static void sort_picked(struct picked *picked, double (*rank)(const struct result *)) {
    qsort_r(picked->items, picked->count, sizeof(struct result *), by_rank, &rank);
}

/* One bug fails many checks, so a kernel's first failure stands for the rest. */
static void print_diagnosis(FILE *out, const struct group *kernel) {
    const struct result *result = kernel->members[0];
    AUTO_FREE char *name = clipped_text(result->name, LONGEST_CELL);
    AUTO_FREE char *reason = result_reason(result);
    AUTO_FREE char *block = clipped_text(reason, LONGEST_BLOCK);
    if (result->replay && strlen(result->replay) <= LONGEST_BLOCK)
        append_text(&block, "\n\nreplay: %s", result->replay);
    fputs("\n❌ ", out);
    print_markdown_code(out, name);
    if (kernel->count > 1)
        fprintf(out, " and %zu more of this kernel", kernel->count - 1);
    fputs("\n\n", out);
    print_markdown_block(out, block);
}

static void print_failure_row(FILE *out, const struct group *kernel) {
    AUTO_FREE char *reason = result_reason(kernel->members[0]);
    reason[strcspn(reason, "\n")] = '\0';
    print_cell(out, kernel->members[0]->name);
    print_cell(out, reason);
    fprintf(out, "| %zu |\n", kernel->count);
}

void print_markdown_failures(FILE *out, const struct revision *revision) {
    struct groups kernels = {0};
    for (size_t i = 0; i < revision->count; i++) {
        const struct result *result = revision->results[i];
        if (result->status != STATUS_FAILED || is_regression(result))
            continue;
        AUTO_FREE char *name = result_kernel(result);
        groups_add(&kernels, name, result);
    }
    if (kernels.count)
        fputs("\n#### Failures\n", out);
    for (size_t i = 0; i < MIN(kernels.count, DIAGNOSED + ROWS); i++) {
        if (i == DIAGNOSED)
            fputs("\n| Also failed | Why | Failures |\n|---|---|--:|\n", out);
        (i < DIAGNOSED ? print_diagnosis : print_failure_row)(out, &kernels.items[i]);
    }
    print_rest(out, kernels.count, DIAGNOSED + ROWS);
    groups_free(&kernels);
}

static struct picked moved_cases(const struct report *gate) {
    struct picked moved = {allocate(gate->results.count, sizeof(struct result *)), 0};
    EACH_RESULT (result, gate) {
        if (result->verdict != VERDICT_NONE && result->verdict != VERDICT_UNCHANGED)
            moved.items[moved.count++] = result;
    }
    return moved;
}

/* Slower, then undecided, then faster; the largest change first in each. */
static double urgency(const struct result *result) {
    int kind = 2 * (result->verdict == VERDICT_SLOWER) + (result->verdict == VERDICT_UNDECIDED);
    return kind + tanh(fabs(log(result->ratio.median ?: 1))) / 2;
}

static void print_time(FILE *out, const struct result *result) {
    fprintf(out, "| %s ", result && is_timed(result) ? duration_label(result->ns.median).text : "");
}

static void print_verdicts(FILE *out, const struct report *gate) {
    struct picked moved = moved_cases(gate);
    sort_picked(&moved, urgency);
    if (moved.count)
        fputs("\n| Case | Verdict | Base | Head | Change in time | Interval |\n"
              "|---|---|--:|--:|--:|--:|\n",
              out);
    for (size_t i = 0; i < MIN(moved.count, ROWS); i++) {
        const struct result *head = moved.items[i];
        const char *stress = head->verdict == VERDICT_SLOWER ? "**" : "";
        print_cell(out, head->case_name);
        fprintf(out, "| %s%s%s ", stress, verdict_words[head->verdict], stress);
        print_time(out, gate_base_of(&gate->results, head));
        print_time(out, head);
        if (head->ratio.median > 0)
            fprintf(out, "| %s | %s |\n", change_label(head->ratio.median).text,
                    change_range_label(head->ratio).text);
        else
            fputs("| | |\n", out);
    }
    print_rest(out, moved.count, ROWS);
    free(moved.items);
}

static void print_kinds(FILE *out, const struct report *gate) {
    struct gate_kinds kinds = gate_kinds_of(&gate->results);
    if (kinds.count)
        fputs("\n| Kind of call | Timed | Left out | Threshold | Worst change | Slower |\n"
              "|---|--:|--:|--:|--:|--:|\n",
              out);
    for (const struct gate_kind *it = kinds.items; it < kinds.items + MIN(kinds.count, ROWS);
         it++) {
        print_cell(out, it->name);
        fprintf(out, "| %zu | %zu | %s | %s | %zu |\n", it->timed, it->left_out,
                thresholds_label(it).text,
                it->worst_ratio > 0 ? change_label(it->worst_ratio).text : "", it->slower);
    }
    free(kinds.items);
}

static void print_untimed_kernels(FILE *out, const struct report *gate) {
    struct names untimed = untimed_kernels(&gate->results);
    for (size_t i = 0; i < MIN(untimed.count, ROWS); i++) {
        AUTO_FREE char *name = clipped_text(untimed.items[i], LONGEST_CELL);
        fputs(i ? "- " : "\nNo case could be compared for:\n\n- ", out);
        print_markdown_code(out, name);
        fputc('\n', out);
    }
    print_rest(out, untimed.count, ROWS);
    names_free(&untimed);
}

void print_markdown_gates(FILE *out, const struct revision *revision) {
    size_t gates = 0;
    for (enum outcome outcome = OUTCOME_FAILED; outcome != OUTCOME_EMPTY; outcome--)
        for (size_t i = 0; i < revision->report_count; i++) {
            const struct report *gate = revision->reports[i];
            if (!is_gate(gate) || outcome_of(&gate->results) != outcome || gates++ >= GATES)
                continue;
            AUTO_FREE char *headline = gate_headline(&gate->results, gate->run.threshold);
            fprintf(out, "\n#### Gate\n\n%s **%s** %s.\n", outcome_sign(outcome),
                    outcome_words[outcome], headline);
            print_untimed_kernels(out, gate);
            print_verdicts(out, gate);
            print_kinds(out, gate);
        }
    print_rest(out, gates, GATES);
}

void print_markdown_errors(FILE *out, const struct revision *revision) {
    struct groups kernels = {0};
    for (size_t i = 0; i < revision->count; i++)
        add_if_measured(&kernels, revision->results[i]);
    if (kernels.count)
        fputs("\n#### Accuracy\n\n| Kernel | Worst error | Needs |\n|---|---|---|\n", out);
    for (size_t i = 0; i < MIN(kernels.count, ERROR_ROWS); i++) {
        struct measured_error worst = worst_error_of(&kernels.items[i]);
        AUTO_FREE char *text = describe_errors(&worst);
        print_cell(out, kernels.items[i].key);
        print_cell(out, text);
        if (worst.needs)
            print_cell(out, worst.needs);
        fputs(worst.needs ? "|\n" : "| |\n", out);
    }
    print_rest(out, kernels.count, ERROR_ROWS);
    groups_free(&kernels);
}

static double share_unreached(const struct result *result) {
    return 1 - (double)result->branches.reached / (double)result->branches.found;
}

void print_markdown_branches(FILE *out, const struct revision *revision) {
    struct picked traced = {allocate(revision->count, sizeof(struct result *)), 0};
    double reached = 0, found = 0;
    for (size_t i = 0; i < revision->count; i++) {
        const struct result *result = revision->results[i];
        if (!result->branches.found)
            continue;
        traced.items[traced.count++] = result;
        reached += (double)result->branches.distinct_reached;
        found += (double)result->branches.distinct;
    }
    sort_picked(&traced, share_unreached);
    if (traced.count)
        fprintf(out,
                "\n#### Branches\n\nThe checks reached %.0f of %.0f branches.\n"
                "\n| Kernel | Reached | Found |\n|---|--:|--:|\n",
                reached, found);
    for (size_t i = 0; i < MIN(traced.count, ROWS); i++) {
        AUTO_FREE char *kernel = result_kernel(traced.items[i]);
        print_cell(out, kernel);
        fprintf(out, "| %" PRId64 " | %" PRId64 " |\n", traced.items[i]->branches.reached,
                traced.items[i]->branches.found);
    }
    print_rest(out, traced.count, ROWS);
    free(traced.items);
}

/* Results with the same reason share a row. */
static void print_reasons(FILE *out, const char *heading, const struct groups *reasons) {
    if (reasons->count)
        fprintf(out, "\n| %s | Results | Such as |\n|---|--:|---|\n", heading);
    for (size_t i = 0; i < MIN(reasons->count, ROWS); i++) {
        print_cell(out, reasons->items[i].key);
        fprintf(out, "| %zu ", reasons->items[i].count);
        print_cell(out, reasons->items[i].members[0]->name);
        fputs("|\n", out);
    }
    print_rest(out, reasons->count, ROWS);
}

void print_markdown_leniency(FILE *out, const struct revision *revision) {
    struct groups relaxed = {0}, skipped = {0}, refused = {0}, notes = {0};
    for (size_t i = 0; i < revision->count; i++) {
        const struct result *result = revision->results[i];
        if (result->relaxed)
            groups_add(&relaxed, result->relaxed, result);
        if (result->note)
            groups_add(&notes, result->note, result);
        if (!is_judged(result)) {
            AUTO_FREE char *reason = result_reason(result);
            groups_add(result->status == STATUS_REFUSED ? &refused : &skipped, reason, result);
        }
    }
    if (refused.count || relaxed.count || skipped.count)
        fputs("\n#### Not held to the full check\n", out);
    print_reasons(out, "Refused by the system", &refused);
    print_reasons(out, "Relaxed", &relaxed);
    print_reasons(out, "Skipped", &skipped);
    if (notes.count)
        fputs("\n#### Notes\n", out);
    print_reasons(out, "Note", &notes);
    groups_free(&notes);
    groups_free(&refused);
    groups_free(&relaxed);
    groups_free(&skipped);
}

/* A gate's times stand in its own table. Among ties, tune's winner counts as the fastest. */
static struct picked fastest_of_each_case(const struct revision *revision) {
    struct picked best = {allocate(revision->count, sizeof(struct result *)), 0};
    struct names cases = {0};
    for (size_t i = 0; i < revision->count; i++) {
        const struct result *result = revision->results[i];
        if (!is_timed(result) || result->verdict || is_gate_base(result))
            continue;
        const struct result **slot = &best.items[name_number(&cases, result->case_name)];
        if (!*slot || result->winner ||
            (!(*slot)->winner && result->ns.median < (*slot)->ns.median))
            *slot = result;
    }
    best.count = cases.count;
    names_free(&cases);
    return best;
}

static double gap_to_ceiling(const struct result *result) {
    return result->of_ceiling > 0 ? 1 / result->of_ceiling : 0;
}

void print_markdown_times(FILE *out, const struct revision *revision) {
    struct picked best = fastest_of_each_case(revision);
    if (best.count > ROWS) {
        sort_picked(&best, gap_to_ceiling);
        fprintf(out, "\n#### Furthest from the ceiling, of %zu timed cases\n", best.count);
    } else if (best.count) {
        fputs("\n#### Times\n", out);
    }
    if (best.count)
        fputs("\n| Case | Fastest | Time | GB/s | Over scalar | Of ceiling |\n"
              "|---|---|--:|--:|--:|--:|\n",
              out);
    for (size_t i = 0; i < MIN(best.count, ROWS); i++) {
        const struct result *result = best.items[i];
        print_cell(out, result->case_name);
        AUTO_FREE char *impl = format_text("%s%s", result->impl, result->winner ? " (winner)" : "");
        print_cell(out, impl);
        print_time(out, result);
        print_figure(out, result->bytes_per_second / 1e9, 1, "");
        print_figure(out, result->speedup, 1, "x");
        print_figure(out, 100 * result->of_ceiling, 0, "%");
        fputs("|\n", out);
    }
    free(best.items);
}
