/* An operand of any length in a few megabytes of memory.
 *
 * Its addresses are left unmapped. When a kernel touches one, the fault handler maps a window there
 * and fills it from a short image that repeats. Older windows are taken away again, and an output's
 * are compared with the answer's image as they go. */
#pragma once

#include "call/view.h"

enum { WINDOW_BYTES = 2 << 20, PAGED_SLOTS = 24, WIDEST_PAGED_STEP = 512 };

struct paged_operand {
    int slot;             /* two that are open at once need different ones */
    struct view view;     /* its address is set by paged_open() */
    int64_t gap;          /* the bytes between it and the guard page */
    bool at_end;          /* that page is after it, not before */
    unsigned char filler; /* what lies between and around the elements */

    struct view initial; /* a tile of the elements' values before the call */
    bool inverted;       /* with every bit inverted */
    struct view answer;  /* a tile of their values after it; with no dtype, they are read-only */

    /* Amends elements whose values do not repeat, given the index of the first. May be NULL. */
    void (*amend)(const void *context, int operand, struct view elements, int64_t first);
    const void *context;
    int operand;
};

struct paged;

/* NULL and a failure if the system refuses the memory. */
struct paged *paged_open(struct paged_operand *operand);
void paged_close(struct paged *paged);

/* Back to the initial values. */
void paged_reset(struct paged *paged);

/* The lowest address that may be touched, and how many bytes follow. */
char *paged_start(const struct paged *paged, int64_t *size);

/* Calls `passes` on runs of elements that differ from the answer, or whose gaps do, until one
 * fails. A run starts at the index `first`, where the tiles start too. */
void paged_visit_differences(struct paged *paged,
                             bool (*passes)(void *context, struct view run, int64_t first),
                             void *context);

/* For the handler of SIGSEGV: whether the access can now be tried again. */
bool paged_mend(uintptr_t address);

/* Gives back the memory of windows that no open operand needs. */
void paged_trim(void);
