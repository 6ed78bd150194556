/* void frame_call(struct frame *frame), for the System V ABI. */
#include "arch/frame.h"

#define ABOVE 128  /* the bytes of frame->stack */
#define BELOW 2048 /* the bytes of the callee's own stack that are poisoned */

    .text
    .globl frame_call
    .hidden frame_call
    .type frame_call, @function
frame_call:
    .irp r, rbx, rbp, r12, r13, r14, r15, rdi
    push %\r
    .endr
    movabs $POISON, %r10
    movq %r10, %xmm0
    punpcklqdq %xmm0, %xmm0

    sub $ABOVE + BELOW, %rsp
    mov $BELOW, %eax
1:  .irp at, -16, -32, -48, -64
    movaps %xmm0, \at(%rsp, %rax)
    .endr
    sub $64, %eax
    jnz 1b
    add $BELOW, %rsp
    .irp at, 0, 16, 32, 48, 64, 80, 96, 112
    movups FRAME_STACK + \at(%rdi), %xmm1
    movaps %xmm1, \at(%rsp)
    .endr

    cmpq $32, FRAME_VECTOR_BYTES(%rdi)
    jb .Lsse
    je .Lavx
    vpbroadcastq %r10, %zmm8
    .irp i, 9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmovaps %zmm8, %zmm\i
    .endr
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    vbroadcastsd FRAME_FLOATS + 8 * \i(%rdi), %zmm\i
    kmovw %r10d, %k\i
    .endr
    jmp .Lcall
.Lavx:
    vinsertf128 $1, %xmm0, %ymm0, %ymm8
    .irp i, 9, 10, 11, 12, 13, 14, 15
    vmovaps %ymm8, %ymm\i
    .endr
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    vbroadcastsd FRAME_FLOATS + 8 * \i(%rdi), %ymm\i
    .endr
    jmp .Lcall
.Lsse:
    .irp i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm0, %xmm\i
    .endr
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movlps FRAME_FLOATS + 8 * \i(%rdi), %xmm\i
    .endr

.Lcall:
    .set at, FRAME_SAVED
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov at(%rdi), %\r
    .set at, at + 8
    .endr
    mov (%rdi), %r11
    .set at, FRAME_INTEGERS + 40
    .irp r, r9, r8, rcx, rdx, rsi, rdi
    mov at(%rdi), %\r
    .set at, at - 8
    .endr
    mov %r10, %rax
    call *%r11

    mov ABOVE(%rsp), %rdi
    mov %rax, FRAME_RETURNED(%rdi)
    mov %rdx, FRAME_RETURNED + 8(%rdi)
    cmpq $32, FRAME_VECTOR_BYTES(%rdi)
    jb 2f
    vzeroupper
2:  movq %xmm0, FRAME_RETURNED + 16(%rdi)
    movq %xmm1, FRAME_RETURNED + 24(%rdi)
    .set at, FRAME_SAVED
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov %\r, at(%rdi)
    .set at, at + 8
    .endr
    .irp at, 0, 16, 32, 48, 64, 80, 96, 112
    movaps \at(%rsp), %xmm0
    movups %xmm0, FRAME_STACK + \at(%rdi)
    .endr

    /* The status is the flags register, with the x87 status word in its upper half. */
    pushfq
    popq FRAME_STATUS(%rdi)
    cld
    fxam
    fnstsw FRAME_STATUS + 4(%rdi)

    add $ABOVE + 8, %rsp
    .irp r, r15, r14, r13, r12, rbp, rbx
    pop %\r
    .endr
    ret
    .size frame_call, . - frame_call

    .section .note.GNU-stack, "", @progbits
