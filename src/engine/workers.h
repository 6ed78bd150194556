/* Workers: child processes, for code that may crash, hang or exit. They die with their parent, and
 * what they print goes to standard error. */
#pragma once

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

#include "judge/ending.h"

enum { LAST_WORDS = 2048 };

/* A task that ended its worker. */
struct death {
    size_t task;
    int worker;
    struct ending ending;
    char words[LAST_WORDS]; /* the last that it printed, which has not gone to standard error */
};

/* Tasks that a few workers take in order. */
struct pool {
    size_t tasks;
    int workers;
    void *context;

    /* In worker number `worker`, with no time limit until it sets one. */
    void (*work)(void *context, size_t task, int worker);

    /* In the parent. Returns whether a new worker should try the task again. */
    bool (*ended)(void *context, const struct death *death);

    /* In the parent, many times a second; may be NULL. */
    void (*progress)(void *context, size_t task);

    /* One process only does tasks with one owner, such as a library; may be NULL. */
    const void *(*owner)(void *context, size_t task);

    /* In each new worker, before its first task; may be NULL. */
    void (*start)(void *context, int worker);

    bool silent; /* what the workers print is dropped, but for their last words */
};

/* As many as `jobs`, if there are the tasks and the memory for that. */
int pool_workers(int jobs, size_t tasks);

void pool_run(const struct pool *pool);

/* A pool of one task, with a time limit as for worker_allow(). Its ending is ENDED_WELL if all
 * went well. */
struct death in_worker(void (*work)(void *context), void *context, double seconds, bool silent);

/* Calls `work` in a worker, with no time limit until it sets one, and brings its failure back. If
 * the worker dies, the failure reads "<who> crashed with SIGSEGV <when>". */
bool try_in_worker(bool (*work)(void *context), void *context, const char *who, const char *when);

/* Zeroed memory that workers started later share with their parent. */
void *shared_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void shared_free(void *memory, size_t count, size_t size);

/* Starts the time limit afresh: `seconds` of CPU time, or five times that by the clock, so that a
 * busy machine is not taken for a hang; 0 sets no limit. It makes no system call. Outside a worker
 * it does nothing. */
void worker_allow(double seconds);

/* Waits until the pool's workers together have room for this one to use so much memory. Fails if
 * the machine has less. */
bool worker_reserve(int64_t bytes);

/* Ends this process, and has a new one start on the same task. */
_Noreturn void worker_start_over(void);

/* Sees each signal that would end the worker, and returns whether it has dealt with it. */
typedef bool signal_hook(int number, const siginfo_t *info, ucontext_t *context);
void worker_hook_signals(signal_hook *hook);

/* Puts the worker's handlers back, after foreign code may have replaced them. */
void worker_catch_signals(void);
