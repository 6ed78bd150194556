/* A call as the CPU sees it: a function, and what its registers and stack hold before and after. */
#pragma once

/* A signalling NaN as an f64, and in its low f32 and f16. */
#define POISON 0xfff4fd01ff81fd01

/* Where the assembly finds each member of a struct frame. */
#define FRAME_INTEGERS 8
#define FRAME_FLOATS 72
#define FRAME_STACK 136
#define FRAME_RETURNED 264
#define FRAME_VECTOR_BYTES 296
#define FRAME_STATUS 304
#define FRAME_SAVED 312

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FLOAT_REGISTERS = 8, STACK_WORDS = 16, MOST_SAVED_REGISTERS = 19 };

struct frame {
    void *function;
    uint64_t integers[8]; /* the argument registers; the first `integer_registers` exist */
    uint64_t floats[FLOAT_REGISTERS];
    uint64_t stack[STACK_WORDS];          /* above the return address; read back after the call */
    uint64_t returned[4];                 /* two integer registers, then two float registers */
    uint64_t vector_bytes;                /* how much of each unused vector register to poison */
    uint64_t status;                      /* for frame_clobbered() */
    uint64_t saved[MOST_SAVED_REGISTERS]; /* loaded before the call, and stored after it */
};

#define FRAME_HAS(member, offset)                                                                  \
    _Static_assert(offsetof(struct frame, member) == (offset), #member)
FRAME_HAS(integers, FRAME_INTEGERS);
FRAME_HAS(floats, FRAME_FLOATS);
FRAME_HAS(stack, FRAME_STACK);
FRAME_HAS(returned, FRAME_RETURNED);
FRAME_HAS(vector_bytes, FRAME_VECTOR_BYTES);
FRAME_HAS(status, FRAME_STATUS);
FRAME_HAS(saved, FRAME_SAVED);

extern const int integer_registers;

/* Whether both parts of a complex f32 go in one register. */
extern const bool packs_complex_floats;

/* The registers that a callee must preserve, as in `saved`. Ends with NULL. */
extern const char *const saved_register_names[];

/* Every other vector register, and the stack below the call, hold POISON, so that a function that
 * computes on what it never set fails every time. */
void frame_call(struct frame *frame);

/* The name of some other state that the call left changed, or NULL. */
const char *frame_clobbered(const struct frame *frame);

/* The widest `vector_bytes` that this CPU allows. */
int widest_vector_bytes(void);

/* Calls it, and tells whether it left the upper halves of the vector registers in use. That is no
 * fault, but slows the caller's SSE code on some x86 CPUs. */
bool frame_call_leaves_vectors_dirty(struct frame *frame);
#endif
