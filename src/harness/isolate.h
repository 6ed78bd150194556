/* Runs code that may crash, hang or exit in child processes. Children die with their parent, and
 * what they print goes to standard error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/number.h"

enum ending_kind { ENDED_WELL, ENDED_BY_SIGNAL, ENDED_BY_EXIT, ENDED_BY_TIME };
enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_MISALIGNED };

/* ENDED_WELL only if the function returned: exit(0) is ENDED_BY_EXIT. */
struct ending {
    enum ending_kind kind;
    int code; /* the signal or the exit status */
    enum access access;
    uintptr_t address; /* of a bad read or write */
};

/* "crashed with SIGSEGV", "called exit(3)" or "did not return in time". */
struct label ending_label(struct ending ending);

/* Zeroed memory that children forked later share with their parent. */
void *shared_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void shared_free(void *memory, size_t count, size_t size);

/* Calls `work` in a child. It may use `seconds` of CPU time, or five times that by the clock, so
 * that a busy machine is not taken for a hang; 0 sets no limit. */
struct ending isolate(void (*work)(void *context), void *context, double seconds);

/* In a child: starts the time limit afresh. It makes no system call. Elsewhere it does nothing. */
void isolate_allow(double seconds);

/* In a child: `mend` sees each bad address first, in a signal handler, and returns whether the
 * access can be tried again. NULL removes it. */
void isolate_mend_faults(bool (*mend)(uintptr_t address));

/* Tasks that a few children take in order. A child lasts until a task ends badly. */
struct pool {
    size_t tasks;
    int workers;
    void *context;

    /* In child number `worker`, with no time limit until it sets one. */
    void (*work)(void *context, size_t task, int worker);

    /* In the parent, when a task ends badly. Returns whether a new child should try it again. */
    bool (*ended)(void *context, size_t task, int worker, struct ending ending);

    /* In the parent, many times a second; may be NULL. */
    void (*progress)(void *context, size_t task);
};

void isolate_pool(const struct pool *pool);
