/* How a process that ran a kernel came to its end. */
#pragma once

#include <stdint.h>

#include "core/number.h"

enum ending_kind { ENDED_WELL, ENDED_BY_SIGNAL, ENDED_BY_EXIT, ENDED_BY_TIME };
enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_MISALIGNED };

/* ENDED_WELL only if the work returned: exit(0) is ENDED_BY_EXIT. */
struct ending {
    enum ending_kind kind;
    int code; /* the signal or the exit status */
    enum access access;
    uintptr_t address; /* of a bad read or write */
    bool uncaught;     /* the signal never reached its handler, as when a thread blocks it */
};

/* "crashed with SIGSEGV", "called exit(3)" or "did not return in time". */
struct label ending_label(struct ending ending);
