#include "report/verify_table.h"

#include <inttypes.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/findings.h"
#include "report/names.h"
#include "report/table.h"
#include "report/wording.h"
#include "report/worst_errors.h"

static void print_verdict(FILE *out, const struct results *results) {
    struct names kernels = {0}, failed = {0};
    int64_t calls = 0;
    size_t goldens = 0, failures = results_with_status(results, STATUS_FAILED);
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        AUTO_FREE char *kernel = result_kernel(r);
        calls += r->checks ? r->checks : r->hash.hex[0] != '\0';
        goldens += r->golden == GOLDEN_MATCH;
        if (is_judged(r) && r->role == RESULT_OF_KERNEL)
            name_number(&kernels, kernel);
        if ((r->status == STATUS_FAILED || r->status == STATUS_REFUSED) &&
            r->role == RESULT_OF_KERNEL) {
            name_number(&kernels, kernel);
            name_number(&failed, kernel);
        }
    }
    if (outcome_of(results) == OUTCOME_EMPTY) {
        fputs("Nothing was checked in this shard.\n", out);
        return;
    }
    print_outcome(out, outcome_of(results));
    fprintf(out, ": %zu of %zu kernel%s right. %zu checks passed, %zu failed, %zu skipped",
            kernels.count - failed.count, kernels.count, plural(kernels.count),
            results_with_status(results, STATUS_OK), failures,
            results_with_status(results, STATUS_SKIPPED));
    if (results_with_status(results, STATUS_REFUSED))
        fprintf(out, ", %zu refused", results_with_status(results, STATUS_REFUSED));
    fputs(".\n", out);
    fprintf(out, "%" PRId64 " call%s judged; %zu result%s matched a golden hash.\n", calls,
            plural((size_t)calls), goldens, plural(goldens));
    names_free(&kernels);
    names_free(&failed);
}

/* The whole, and the kernel of which least was seen. */
static void print_branches(FILE *out, const struct results *results) {
    const struct result *least = NULL;
    int64_t reached = 0, found = 0;
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        reached += r->branches.distinct_reached;
        found += r->branches.distinct;
        if (r->branches.found && (!least || r->branches.reached * least->branches.found <
                                                least->branches.reached * r->branches.found))
            least = r;
    }
    if (!least)
        return;
    fprintf(out, "Reached %" PRId64 " of %" PRId64 " branch%s", reached, found,
            found == 1 ? "" : "es");
    if (reached < found && least->branches.found < found)
        fprintf(out, "; least in %s, %" PRId64 " of %" PRId64, least->kernel,
                least->branches.reached, least->branches.found);
    fputs(reached < found ? ". --paths lists the rest.\n" : ".\n", out);
}

void print_verification(FILE *out, const struct results *results) {
    print_failures(out, results);
    print_leniency(out, results);
    print_worst_errors(out, results);
    print_branches(out, results);
    print_verdict(out, results);
}
