/* void frame_call(struct frame *frame), for the AAPCS64. */
#include "arch/frame.h"

#define ABOVE 128  /* the bytes of frame->stack */
#define BELOW 2048 /* the bytes of the callee's own stack that are poisoned */
#define OWN 176    /* the frame's address, the return address and our caller's registers */

.macro each_saved pair, one, base, at
    \pair x19, x20, [\base, \at]
    \pair x21, x22, [\base, \at + 16]
    \pair x23, x24, [\base, \at + 32]
    \pair x25, x26, [\base, \at + 48]
    \pair x27, x28, [\base, \at + 64]
    \pair d8, d9, [\base, \at + 80]
    \pair d10, d11, [\base, \at + 96]
    \pair d12, d13, [\base, \at + 112]
    \pair d14, d15, [\base, \at + 128]
    \one x29, [\base, \at + 144]
.endm

    .text
    .balign 4
    .globl frame_call
    .hidden frame_call
    .type frame_call, %function
frame_call:
    sub sp, sp, ABOVE + OWN
    stp x0, x30, [sp, ABOVE]
    each_saved stp, str, sp, ABOVE + 16
    ldr x10, =POISON
    dup v16.2d, x10

    mov x9, sp
    sub sp, sp, BELOW
1:  stp q16, q16, [x9, -32]!
    cmp sp, x9
    b.ne 1b
    add sp, sp, BELOW
    add x9, x0, FRAME_STACK
    .irp at, 0, 32, 64, 96
    ldp q0, q1, [x9, \at]
    stp q0, q1, [sp, \at]
    .endr

    .irp i, 17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    mov v\i\().16b, v16.16b
    .endr
    add x9, x0, FRAME_FLOATS
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    ld1r {v\i\().2d}, [x9], 8
    .endr
    each_saved ldp, ldr, x0, FRAME_SAVED
    .irp i, 8, 9, 10, 11, 12, 13, 14, 15
    mov v\i\().d[1], x10
    .endr
    ldr x16, [x0]
    ldp x6, x7, [x0, FRAME_INTEGERS + 48]
    ldp x4, x5, [x0, FRAME_INTEGERS + 32]
    ldp x2, x3, [x0, FRAME_INTEGERS + 16]
    ldp x0, x1, [x0, FRAME_INTEGERS]
    blr x16

    ldp x9, x30, [sp, ABOVE]
    stp x0, x1, [x9, FRAME_RETURNED]
    stp d0, d1, [x9, FRAME_RETURNED + 16]
    each_saved stp, str, x9, FRAME_SAVED
    add x9, x9, FRAME_STACK
    .irp at, 0, 32, 64, 96
    ldp q0, q1, [sp, \at]
    stp q0, q1, [x9, \at]
    .endr
    each_saved ldp, ldr, sp, ABOVE + 16
    add sp, sp, ABOVE + OWN
    ret
    .size frame_call, . - frame_call

    .section .note.GNU-stack, "", %progbits
