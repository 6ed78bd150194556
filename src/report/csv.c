/* One row a result, with the facts of its run. */
#include <inttypes.h>
#include <math.h>

#include "core/memory.h"
#include "report/escape.h"
#include "report/fields.h"
#include "report/formats.h"

static void print_texts(FILE *out, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        print_csv_text(out, texts[i]);
        fputc(',', out);
    }
}
#define PRINT_TEXTS(out, ...)                                                                      \
    print_texts(out, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static void print_figure(FILE *out, double figure) {
    if (figure > 0 && isfinite(figure))
        print_json_number(out, figure);
    fputc(',', out);
}

static void print_figures(FILE *out, const struct result *result) {
    const double figures[] = {result->ns.median,        result->ns.low,     result->ns.high,
                              result->bytes_per_second, result->of_ceiling, result->speedup,
                              result->ratio.median,     result->ratio.low,  result->ratio.high,
                              (double)result->checks};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        print_figure(out, figures[i]);
}

static void print_row(FILE *out, const struct report *report, const struct result *result) {
    PRINT_TEXTS(out, result->name, result->case_name, result->op, result->dtype, result->impl);
    fprintf(out, "%" PRId64 ",", result->n);
    PRINT_TEXTS(out, status_words[result->status], result->hash.hex, golden_words[result->golden]);
    print_figures(out, result);
    PRINT_TEXTS(out, verdict_words[result->verdict], result->relaxed, result->detail,
                result->replay);
    PRINT_TEXTS(out, report->run.date, report->run.commit, report->run.label, report->machine.cpu,
                report->machine.os, report->build.compiler);
    PRINT_TEXTS(out, report->machine.emulated ? "true" : "false", result->kernel,
                side_words[result->side], result->note, result->error.in[MEASURE_ULP].at);
    if (has_error(result))
        fprintf(out, "%.9g", result->error.in[MEASURE_ULP].size);
    if (result->branches.found)
        fprintf(out, ",%" PRId64 ",%" PRId64 ",", result->branches.reached, result->branches.found);
    else
        fputs(",,,", out);
    for (int measure = MEASURE_REL; measure < MEASURES; measure++) {
        print_figure(out, result->error.in[measure].size);
        PRINT_TEXTS(out, result->error.in[measure].at);
    }
    PRINT_TEXTS(out, result->error.needs);
    print_figure(out, result->threshold);
    print_csv_text(out, result->covers);
    fputc('\n', out);
}

void print_csv_report(FILE *out, const struct history *history) {
    fputs("name,case,op,dtype,impl,n,status,hash,golden,"
          "ns_median,ns_low,ns_high,bytes_per_second,of_ceiling,speedup,"
          "ratio_median,ratio_low,ratio_high,checks,verdict,relaxed,detail,replay,"
          "date,commit,label,cpu,os,compiler,emulated,"
          "kernel,side,note,error_at,error_ulp,branches_reached,branches_found,"
          "error_rel,error_rel_at,error_abs,error_abs_at,error_needs,threshold,covers\n",
          out);
    for (size_t i = 0; i < history->archive->count; i++) {
        const struct report *report = &history->archive->reports[i];
        EACH_RESULT (result, report)
            print_row(out, report, result);
    }
}
