#include "report/table.h"

#include <sys/param.h>

#include "arch/machine.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/progress.h"
#include "core/text.h"
#include "report/fields.h"

enum { NAME_WIDTH = 16 };

void print_colored(FILE *out, enum color color, const char *text) {
    if (wants_color(out))
        fprintf(out, "\033[%dm%s\033[0m", (int)color, text);
    else
        fputs(text, out);
}

static const enum color outcome_colors[] = {[OUTCOME_EMPTY] = COLOR_YELLOW,
                                            [OUTCOME_PASSED] = COLOR_GREEN,
                                            [OUTCOME_UNDECIDED] = COLOR_YELLOW,
                                            [OUTCOME_FAILED] = COLOR_RED};

void print_outcome(FILE *out, enum outcome outcome) {
    static const char *const words[] = {[OUTCOME_EMPTY] = "NOTHING CHECKED",
                                        [OUTCOME_PASSED] = "PASSED",
                                        [OUTCOME_UNDECIDED] = "UNDECIDED",
                                        [OUTCOME_FAILED] = "FAILED"};
    print_colored(out, outcome_colors[outcome], words[outcome]);
}

void print_indented(FILE *out, int indent, const char *text) {
    while (text && *text) {
        int length = (int)strcspn(text, "\n");
        fprintf(out, "%*s%.*s\n", indent, "", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_result_notes(FILE *out, const struct result *result) {
    if (result->relaxed)
        fprintf(out, "    relaxed: %s\n", result->relaxed);
    print_indented(out, 4, result->detail);
    print_indented(out, 4, result->note);
    if (result->replay)
        fprintf(out, "    replay: %s\n", result->replay);
}

void print_table_head(FILE *out, bool timed) {
    const struct machine *machine = this_machine();
    fprintf(out, "%s%s\n\n", machine->cpu,
            machine->emulated && timed ? ", emulated: these times mean nothing" : "");
    AUTO_FREE char *head =
        timed ? format_text("  %-*s %10s %8s %9s %11s  check\n", NAME_WIDTH, "implementation",
                            "time", "GB/s", "speed-up", "of ceiling")
              : format_text("  %-*s  check\n", NAME_WIDTH, "implementation");
    print_colored(out, COLOR_DIM, head);
}

static void print_figures(FILE *out, const struct result *result) {
    if (result->ns.median == 0) {
        fprintf(out, " %10s %8s %9s %11s", "-", "-", "-", "-");
        return;
    }
    fprintf(out, " %10s %8.1f", duration_label(result->ns.median).text,
            result->bytes_per_second / 1e9);
    if (result->speedup > 0)
        fprintf(out, " %8.1fx", result->speedup);
    else
        fprintf(out, " %9s", "-");
    fprintf(out, " %10.0f%%", 100 * result->of_ceiling);
}

static void print_row(FILE *out, const struct result *result, bool timed) {
    fprintf(out, "  %-*s", NAME_WIDTH, result->impl);
    if (timed)
        print_figures(out, result);
    fputs("  ", out);
    if (result->status == STATUS_FAILED)
        print_colored(out, COLOR_RED, "FAILED");
    else if (!is_judged(result))
        print_colored(out, COLOR_YELLOW, status_words[result->status]);
    else
        print_colored(out, COLOR_GREEN,
                      result->golden == GOLDEN_MATCH ? "ok, golden" : "ok, no golden");
    fputc('\n', out);
    print_result_notes(out, result);
}

void print_table_case(FILE *out, struct results results, double ceiling_ns) {
    if (results.count == 0)
        return;
    print_colored(out, COLOR_BOLD, results.items[0].case_name);
    fputc('\n', out);
    double bytes = 0;
    for (const struct result *result = results.items; result < results.items + results.count;
         result++) {
        print_row(out, result, ceiling_ns > 0);
        bytes = MAX(bytes, result->bytes_per_second * result->ns.median / 1e9);
    }
    if (ceiling_ns > 0) {
        AUTO_FREE char *row = format_text("  %-*s %10s %8.1f\n", NAME_WIDTH, "(ceiling)",
                                          duration_label(ceiling_ns).text, bytes / ceiling_ns);
        print_colored(out, COLOR_DIM, row);
    }
}

void print_table_foot(FILE *out, const struct results *results, size_t cases) {
    size_t failed = results_with_status(results, STATUS_FAILED);
    size_t skipped = results_with_status(results, STATUS_SKIPPED);
    AUTO_FREE char *line =
        format_text("%zu case%s: %zu results ok, %zu failed", cases, plural(cases),
                    results_with_status(results, STATUS_OK), failed);
    if (skipped)
        append_text(&line, ", %zu skipped", skipped);
    size_t refused = results_with_status(results, STATUS_REFUSED);
    if (refused)
        append_text(&line, ", %zu refused by the system", refused);
    fputc('\n', out);
    print_colored(out, outcome_colors[outcome_of(results)], line);
    fputc('\n', out);
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].status == STATUS_OK && results->items[i].golden == GOLDEN_NONE) {
            fputs("A case with no golden hash was checked against the reference alone.\n", out);
            break;
        }
}
