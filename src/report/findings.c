#include "report/findings.h"

#include "core/memory.h"
#include "core/text.h"
#include "report/groups.h"
#include "report/report.h"
#include "report/table.h"
#include "report/wording.h"

enum { MOST_LISTED = 12 };

static struct groups by_kernel(const struct group *group) {
    struct groups kernels = {0};
    size_t i = 0;
    do {
        AUTO_FREE char *kernel = result_kernel(group->members[i]);
        groups_add(&kernels, kernel, group->members[i]);
    } while (++i < group->count);
    return kernels;
}

static char *first_line(const char *text) {
    return format_text("%.*s", (int)strcspn(text, "\n"), text);
}

static void print_rest(FILE *out, size_t count) {
    if (count > MOST_LISTED)
        fprintf(out, "    and %zu more, which --json lists\n", count - MOST_LISTED);
}

static void print_other_checks(FILE *out, struct group kernel) {
    if (kernel.count > 1)
        fputs("  It fails these likewise:\n", out);
    for (size_t i = 1; i < kernel.count && i <= MOST_LISTED; i++)
        fprintf(out, "    %s\n", kernel.members[i]->name);
    print_rest(out, kernel.count - 1);
}

/* Each other kernel once, with its replay if that is another. */
static void print_other_kernels(FILE *out, struct groups kernels) {
    const char *told = kernels.items[0].members[0]->replay;
    if (kernels.count > 1)
        fputs("  The same in:\n", out);
    for (size_t i = 1; i < kernels.count && i <= MOST_LISTED; i++) {
        const struct result *result = kernels.items[i].members[0];
        fprintf(out, "    %s\n", result->name);
        if (result->replay && !(told && strcmp(result->replay, told) == 0))
            fprintf(out, "      replay: %s\n", result->replay);
    }
    print_rest(out, kernels.count - 1);
}

static void print_cause(FILE *out, const struct group *cause) {
    const struct result *first = cause->members[0];
    struct groups kernels = by_kernel(cause);
    print_colored(out, COLOR_RED, "FAILED");
    fprintf(out, " %s\n", first->name);
    print_indented(out, 2, first->detail);
    if (first->replay)
        fprintf(out, "  replay: %s\n", first->replay);
    print_other_checks(out, kernels.items[0]);
    print_other_kernels(out, kernels);
    fputc('\n', out);
    groups_free(&kernels);
}

/* A failed case tells nothing new about a kernel that a sweep has diagnosed, so it is only named.
 * Sweeps come first among the results, and only they count their calls. The gravest is shown first.
 */
void print_failures(FILE *out, const struct results *results) {
    struct groups causes = {0}, cases = {0};
    struct names diagnosed = {0};
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        if (r->status != STATUS_FAILED || is_regression(r))
            continue;
        AUTO_FREE char *kernel = result_kernel(r), *cause = first_line(r->detail);
        if (r->is_wrong_value)
            append_text(&cause, "\n%s", r->op);
        if (r->checks)
            name_number(&diagnosed, kernel);
        if (!r->checks && names_have(&diagnosed, kernel))
            groups_add(&cases, "", r);
        else
            groups_add(&causes, cause, r);
    }
    for (int severity = 0, left = (int)causes.count; left; severity++)
        for (size_t i = 0; i < causes.count; i++)
            if (causes.items[i].members[0]->severity == severity) {
                print_cause(out, &causes.items[i]);
                left--;
            }
    for (const struct group *all = cases.items; all < cases.items + cases.count; all++) {
        fputs("Those kernels also fail these cases:\n", out);
        for (size_t i = 0; i < all->count && i < MOST_LISTED; i++)
            fprintf(out, "    %s\n", all->members[i]->name);
        print_rest(out, all->count);
        fputc('\n', out);
    }
    groups_free(&causes);
    names_free(&diagnosed);
    groups_free(&cases);
}

static void print_reason(FILE *out, const char *heading, const char *first, size_t count,
                         const char *reason) {
    print_colored(out, COLOR_YELLOW, heading);
    fprintf(out, " %s", first);
    if (count > 1)
        fprintf(out, " and %zu more", count - 1);
    fprintf(out, ": %s\n", reason);
}

void print_leniency(FILE *out, const struct results *results) {
    struct groups relaxed = {0}, skipped = {0}, refused = {0}, notes = {0};
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        if (r->relaxed)
            groups_add(&relaxed, r->relaxed, r);
        if (r->note)
            groups_add(&notes, r->note, r);
        if (!is_judged(r)) {
            AUTO_FREE char *reason = first_line(r->detail);
            groups_add(r->status == STATUS_REFUSED ? &refused : &skipped, reason, r);
        }
    }
    for (const struct group *it = relaxed.items; it < relaxed.items + relaxed.count; it++) {
        struct groups kernels = by_kernel(it);
        print_reason(out, "Relaxed", kernels.items[0].key, kernels.count, it->key);
        groups_free(&kernels);
    }
    for (const struct group *it = skipped.items; it < skipped.items + skipped.count; it++)
        print_reason(out, "Skipped", it->members[0]->name, it->count, it->key);
    for (const struct group *it = refused.items; it < refused.items + refused.count; it++)
        print_reason(out, "Refused", it->members[0]->name, it->count, it->key);
    for (const struct group *it = notes.items; it < notes.items + notes.count; it++) {
        struct groups kernels = by_kernel(it);
        print_reason(out, "Note", kernels.items[0].key, kernels.count, it->key);
        groups_free(&kernels);
    }
    groups_free(&notes);
    groups_free(&refused);
    groups_free(&relaxed);
    groups_free(&skipped);
}
