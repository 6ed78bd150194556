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
    unsigned kernel;   /* of those in the sweep */
    const char *place; /* in the parent, for an unreached branch that is to be listed */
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
    for (size_t i = 0; i < site_count; i++) {
        if (sites[i]->is_branch)
            APPEND(branches, count,
                   (struct branch){code_key(sites[i]->address), sites[i]->reached,
                                   kernel_of(sweep, sites[i]), NULL});
        if (sites[i]->is_branch && !sites[i]->reached && sweep->lists_paths)
            send_place(sweep, sites[i]->address);
    }
    if (count)
        mailbox_send(sweep->mailbox, SENT_BRANCHES, sweep->first_subject, branches,
                     count * sizeof *branches);
    trace_stop();
}

void coverage_add(struct coverage *coverage, const struct message *message) {
    enum { KEY_DIGITS = 16 };
    const struct branch *sent = (const void *)message->bytes;
    for (size_t i = 0; message->kind == SENT_BRANCHES && i < message->length / sizeof *sent; i++)
        APPEND(coverage->branches, coverage->count, sent[i]);
    if (message->kind == SENT_UNREACHED) {
        AUTO_FREE char *key = format_text("%.*s", KEY_DIGITS, message->bytes);
        APPEND(
            coverage->branches, coverage->count,
            (struct branch){strtoull(key, NULL, 16), false, UINT_MAX, message->bytes + KEY_DIGITS});
    }
}

static int by_key(const void *left, const void *right) {
    const struct branch *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* Code that several kernels share is put down to the first. */
void coverage_conclude(struct coverage *coverage, struct result *results, size_t count) {
    if (coverage->count)
        qsort(coverage->branches, coverage->count, sizeof *coverage->branches, by_key);
    for (size_t i = 0; i < coverage->count;) {
        struct branch it = coverage->branches[i];
        for (; i < coverage->count && coverage->branches[i].key == it.key; i++) {
            it.reached |= coverage->branches[i].reached;
            it.kernel = MIN(it.kernel, coverage->branches[i].kernel);
            it.place = it.place ?: coverage->branches[i].place;
        }
        struct result *result = &results[MIN(it.kernel, count - 1)];
        result->branches.found++;
        result->branches.reached += it.reached;
        if (it.place && !it.reached)
            append_text(&result->note, "%sNot reached: %s", result->note ? "\n" : "", it.place);
    }
    free(coverage->branches);
}
