#include "report/run_details.h"

#include <sys/param.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "report/fields.h"
#include "report/table.h"

enum { NAME_WIDTH = 16 };

static void print_result_notes(FILE *out, const struct result *result) {
    if (result->relaxed)
        fprintf(out, "    relaxed: %s\n", result->relaxed);
    print_indented(out, 4, result->detail);
    print_indented(out, 4, result->note);
    if (result->replay)
        fprintf(out, "    replay: %s\n", result->replay);
}

void print_details_head(FILE *out, bool timed) {
    print_machine_line(out, timed);
    fputc('\n', out);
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

void print_case_details(FILE *out, struct results results, double ceiling_ns) {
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
