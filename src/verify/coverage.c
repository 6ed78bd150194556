#include "verify/coverage.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "trace/source.h"
#include "trace/tracer.h"

struct branch {
    uint64_t key;
    bool reached;
    unsigned kernel; /* of those in the sweep */

    /* Set in the parent. */
    const struct library *library;
    struct result *results; /* of the sweep's kernels */
    const char *place;      /* of an unreached branch that is to be listed */
};

bool is_traced(const struct sweep *sweep) {
    return sweep->kernels->function.library ||
           (sweep->kernels->takes_strategy && sweep->follows_paths);
}

void coverage_start(const struct sweep *sweep) {
    const struct function *function = &sweep->kernels->function;
    bool traced =
        sweep->stage->unpaged ? FAIL("it blocks signals") : trace_start(function->address);
    if (!traced && !sweep->scores->calls) {
        AUTO_FREE char *note = format_text(
            "Its branches were not counted%s: %s.",
            sweep->contract.words & WORD_CPU ? ", nor its instructions held to cpu=" : "",
            last_failure());
        sweep_note(sweep, 0, note);
    }
}

static void send_place(const struct sweep *sweep, uintptr_t address) {
    AUTO_FREE char *place = code_place(address);
    AUTO_FREE char *text = format_text("%016" PRIx64 "%s", code_key(address), place);
    mailbox_send_text(sweep->mailbox, SENT_UNREACHED, sweep->first_subject, text);
}

static unsigned kernel_of(const struct sweep *sweep, const struct site *site) {
    unsigned k = (unsigned)sweep->count - 1;
    while (k > 0 && trace_owner(sweep->kernels[k].function.address) != site->owner)
        k--;
    return k;
}

void coverage_send(const struct sweep *sweep) {
    AUTO_FREE struct branch *branches = NULL;
    size_t count = 0, site_count = 0;
    struct site *const *sites = trace_survey(&site_count);
    for (size_t i = 0; i < site_count; i++)
        if (sites[i]->is_branch)
            APPEND(branches, count,
                   (struct branch){code_key(sites[i]->address), sites[i]->reached,
                                   .kernel = kernel_of(sweep, sites[i])});
    if (count)
        mailbox_send(sweep->mailbox, SENT_BRANCHES, sweep->first_subject, branches,
                     count * sizeof *branches);
    for (size_t i = 0; i < site_count && sweep->lists_paths; i++)
        if (sites[i]->is_branch && !sites[i]->reached)
            send_place(sweep, sites[i]->address);
    trace_stop();
}

void coverage_add(struct coverage *coverage, const struct message *message,
                  const struct library *library, struct result *results) {
    enum { KEY_DIGITS = 16 };
    const struct branch *sent = (const void *)message->bytes;
    for (size_t i = 0; message->kind == SENT_BRANCHES && i < message->length / sizeof *sent; i++)
        APPEND(
            coverage->branches, coverage->count,
            (struct branch){sent[i].key, sent[i].reached, sent[i].kernel, library, results, NULL});
    if (message->kind == SENT_UNREACHED) {
        AUTO_FREE char *key = format_text("%.*s", KEY_DIGITS, message->bytes);
        APPEND(coverage->branches, coverage->count,
               (struct branch){strtoull(key, NULL, 16), false, UINT_MAX, library, results,
                               message->bytes + KEY_DIGITS});
    }
}

static int order_of(uintptr_t a, uintptr_t b) {
    return (a > b) - (a < b);
}

static int by_address(const struct branch *a, const struct branch *b) {
    return order_of((uintptr_t)a->library, (uintptr_t)b->library) ?: order_of(a->key, b->key);
}

static int by_address_and_kernel(const void *left, const void *right) {
    const struct branch *a = left, *b = right;
    return by_address(a, b)
               ?: order_of((uintptr_t)a->results, (uintptr_t)b->results)
                      ?: order_of(a->kernel, b->kernel);
}

/* For all that was sent of one branch. Among kernels that are checked together, it is put down to
 * the first. */
static void count_branch(const struct branch *first, const struct branch *end) {
    bool reached_by_any = false;
    const char *place = NULL;
    for (const struct branch *it = first; it < end;) {
        const struct branch *own = it;
        bool reached = false;
        for (; it < end && it->results == own->results; it++) {
            reached |= it->reached;
            place = place ?: it->place;
        }
        own->results[own->kernel].branches.found++;
        own->results[own->kernel].branches.reached += reached;
        reached_by_any |= reached;
    }
    struct result *result = &first->results[first->kernel];
    result->branches.distinct++;
    result->branches.distinct_reached += reached_by_any;
    if (place && !reached_by_any)
        append_text(&result->note, "%sNot reached: %s", result->note ? "\n" : "", place);
}

void coverage_conclude(struct coverage *coverage) {
    struct branch *all = coverage->branches;
    if (!all)
        return;
    qsort(all, coverage->count, sizeof *all, by_address_and_kernel);
    for (size_t first = 0, end = 0; first < coverage->count; first = end) {
        while (end < coverage->count && by_address(&all[first], &all[end]) == 0)
            end++;
        count_branch(all + first, all + end);
    }
    free(all);
}
