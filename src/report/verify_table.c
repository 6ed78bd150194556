#include "report/verify_table.h"

#include <inttypes.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/table.h"

enum { MOST_LISTED = 12 };

/* Results that are shown together. */
struct group {
    char *key;
    const struct result **members;
    size_t count;
};

struct groups {
    struct group *items;
    size_t count;
};

static struct group *find_group(struct groups groups, const char *key) {
    for (size_t i = groups.count; i-- > 0;) /* results come in runs */
        if (strcmp(groups.items[i].key, key) == 0)
            return &groups.items[i];
    return NULL;
}

static void add_to_group(struct groups *groups, const char *key, const struct result *result) {
    if (!find_group(*groups, key))
        APPEND(groups->items, groups->count, (struct group){.key = copy_text(key)});
    struct group *group = find_group(*groups, key);
    APPEND(group->members, group->count, result);
}

static void free_groups(struct groups groups) {
    for (size_t i = 0; i < groups.count; i++) {
        free(groups.items[i].key);
        free(groups.items[i].members);
    }
    free(groups.items);
}

/* Repeat has one kernel for all dtypes. */
static char *kernel_of(const struct result *result) {
    return strcmp(result->op, "repeat") == 0
               ? format_text("repeat/%s", result->impl)
               : format_text("%s/%s/%s", result->op, result->dtype, result->impl);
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

/* Each other kernel once, with its replay. */
static void print_other_kernels(FILE *out, struct groups kernels) {
    if (kernels.count > 1)
        fputs("  The same in:\n", out);
    for (size_t i = 1; i < kernels.count && i <= MOST_LISTED; i++) {
        const struct result *result = kernels.items[i].members[0];
        fprintf(out, "    %s\n", result->name);
        if (result->replay)
            fprintf(out, "      replay: %s\n", result->replay);
    }
    print_rest(out, kernels.count - 1);
}

static void print_cause(FILE *out, const struct group *cause) {
    const struct result *first = cause->members[0];
    struct groups kernels = {0};
    for (size_t i = 0; i < cause->count; i++) {
        AUTO_FREE char *kernel = kernel_of(cause->members[i]);
        add_to_group(&kernels, kernel, cause->members[i]);
    }
    print_colored(out, COLOR_RED, "FAILED");
    fprintf(out, " %s\n", first->name);
    print_indented(out, 2, first->detail);
    if (first->replay)
        fprintf(out, "  replay: %s\n", first->replay);
    if (kernels.count) {
        print_other_checks(out, kernels.items[0]);
        print_other_kernels(out, kernels);
    }
    fputc('\n', out);
    free_groups(kernels);
}

/* A failed case tells nothing new about a kernel that a sweep has diagnosed, so it is only named.
 * Sweeps come first among the results, and only they count their calls. */
static void print_failures(FILE *out, const struct results *results) {
    struct groups causes = {0}, diagnosed = {0}, cases = {0};
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        if (r->status != STATUS_FAILED)
            continue;
        AUTO_FREE char *kernel = kernel_of(r), *cause = first_line(r->detail);
        if (r->checks)
            add_to_group(&diagnosed, kernel, r);
        if (!r->checks && find_group(diagnosed, kernel))
            add_to_group(&cases, "", r);
        else
            add_to_group(&causes, cause, r);
    }
    for (size_t i = 0; i < causes.count; i++)
        print_cause(out, &causes.items[i]);
    for (const struct group *all = cases.items; all < cases.items + cases.count; all++) {
        fputs("Those kernels also fail these cases:\n", out);
        for (size_t i = 0; i < all->count && i < MOST_LISTED; i++)
            fprintf(out, "    %s\n", all->members[i]->name);
        print_rest(out, all->count);
        fputc('\n', out);
    }
    free_groups(causes);
    free_groups(diagnosed);
    free_groups(cases);
}

static void print_excuses(FILE *out, const char *heading, struct groups groups, bool by_kernel) {
    for (const struct group *group = groups.items; group < groups.items + groups.count; group++) {
        struct groups names = {0};
        for (size_t i = 0; i < group->count; i++) {
            const struct result *result = group->members[i];
            AUTO_FREE char *name = by_kernel ? kernel_of(result) : copy_text(result->name);
            add_to_group(&names, name, result);
        }
        print_colored(out, COLOR_YELLOW, heading);
        fprintf(out, " %s", names.items[0].key);
        if (names.count > 1)
            fprintf(out, " and %zu more", names.count - 1);
        fprintf(out, ": %s\n", group->key);
        free_groups(names);
    }
    free_groups(groups);
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void print_verdict(FILE *out, const struct results *results) {
    struct groups kernels = {0}, failed = {0};
    int64_t calls = 0;
    size_t goldens = 0, failures = results_with_status(results, STATUS_FAILED);
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        AUTO_FREE char *kernel = kernel_of(r);
        calls += r->checks ? r->checks : r->hash.hex[0] != '\0';
        goldens += r->golden == GOLDEN_MATCH;
        if (r->status != STATUS_SKIPPED && strcmp(r->impl, "golden") != 0)
            add_to_group(&kernels, kernel, r);
        if (r->status == STATUS_FAILED && strcmp(r->impl, "golden") != 0)
            add_to_group(&failed, kernel, r);
    }
    if (!failures && !kernels.count) {
        fputs("Nothing was checked in this shard.\n", out);
        return;
    }
    print_colored(out, failures ? COLOR_RED : COLOR_GREEN, failures ? "FAILED" : "PASSED");
    fprintf(out, ": %zu of %zu kernel%s right. %zu checks passed, %zu failed, %zu skipped.\n",
            kernels.count - failed.count, kernels.count, plural(kernels.count),
            results_with_status(results, STATUS_OK), failures,
            results_with_status(results, STATUS_SKIPPED));
    fprintf(out, "%" PRId64 " call%s judged; %zu result%s matched a golden hash.\n", calls,
            plural((size_t)calls), goldens, plural(goldens));
    free_groups(kernels);
    free_groups(failed);
}

void print_verification(FILE *out, const struct results *results) {
    struct groups relaxed = {0}, skipped = {0};
    print_failures(out, results);
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        if (r->relaxed)
            add_to_group(&relaxed, r->relaxed, r);
        if (r->status == STATUS_SKIPPED)
            add_to_group(&skipped, r->detail, r);
    }
    print_excuses(out, "Relaxed", relaxed, true);
    print_excuses(out, "Skipped", skipped, false);
    print_verdict(out, results);
}
