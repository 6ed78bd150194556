/* Runs a kernel in two threads at once, to expose scratch memory that they share.
 *
 * Free-running threads seldom meet inside a window a few instructions wide, and never on one core.
 * So a timer stops the first thread wherever it happens to be, and the second makes a whole call
 * on other data before the first goes on. */
#pragma once

#include "verify/sweep.h"

/* False, with the sweep refused, if there can be no second thread. */
bool second_thread_start(struct sweep *sweep);
void second_thread_stop(void);

/* Another call with the same layout: other values, and another length and count where it can. */
struct call counterpart(struct call call);

/* Sets the call out for this thread, and its counterpart for the second. */
bool second_thread_stage(struct sweep *sweep, struct call call);

/* For the staged calls and a sweep of one kernel: interrupts this thread up to so many times. */
void second_thread_race(struct sweep *sweep, int interruptions);

/* Lets the second thread make its call now, and waits unless a lock holds it up. Safe in a signal
 * handler. */
void second_thread_call(const struct kernel *kernel);

/* Waits for that call to end, and has the sweep fail if it went wrong. */
void second_thread_finish(struct sweep *sweep);
