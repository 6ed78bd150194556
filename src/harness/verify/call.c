#include "harness/verify/call.h"

#include <stdio.h>

#include "core/machine.h"
#include "core/memory.h"
#include "harness/fp_state.h"

/* A signalling NaN as an f64, and in its low f32 and f16. */
#define POISON 0xfff4fd01ff81fd01

enum { PAD_WORDS = 16 };

/* The assembly below knows these offsets. */
struct frame {
    kbench_kernel *call;
    const void *arguments[4];
    uint64_t poison;
    uint64_t pad[PAD_WORDS]; /* at 48: the stack above the return address, after the call */
    uint64_t status;         /* at 176: x86's flags register, and its x87 status above that */
    uint64_t registers[19];  /* at 184: loaded before the call, stored after it */
};

void call_in_frame(struct frame *frame) __attribute__((visibility("hidden")));

#if defined(__x86_64__)

static const char *const register_names[] = {"rbx", "rbp", "r12", "r13", "r14", "r15"};

__asm__(".pushsection .text\n"
        ".type call_in_frame, @function\n"
        "call_in_frame:\n"
        "    .irp r, rbx, rbp, r12, r13, r14, r15, rdi\n"
        "    push %\\r\n"
        "    .endr\n"
        "    sub $2176, %rsp\n"
        "    movq 40(%rdi), %xmm0\n"
        "    punpcklqdq %xmm0, %xmm0\n"
        "    mov $2176, %eax\n"
        "1:  .irp at, -16, -32, -48, -64\n"
        "    movaps %xmm0, \\at(%rsp, %rax)\n"
        "    .endr\n"
        "    sub $64, %eax\n"
        "    jnz 1b\n"
        "    add $2048, %rsp\n"
        "    .irp i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps %xmm0, %xmm\\i\n"
        "    .endr\n"
        "    mov 184(%rdi), %rbx; mov 192(%rdi), %rbp; mov 200(%rdi), %r12\n"
        "    mov 208(%rdi), %r13; mov 216(%rdi), %r14; mov 224(%rdi), %r15\n"
        "    mov (%rdi), %rax; mov 32(%rdi), %rcx; mov 24(%rdi), %rdx\n"
        "    mov 16(%rdi), %rsi; mov 8(%rdi), %rdi\n"
        "    call *%rax\n"
        "    mov 128(%rsp), %rdi\n"
        "    mov %rbx, 184(%rdi); mov %rbp, 192(%rdi); mov %r12, 200(%rdi)\n"
        "    mov %r13, 208(%rdi); mov %r14, 216(%rdi); mov %r15, 224(%rdi)\n"
        "    .irp at, 0, 16, 32, 48, 64, 80, 96, 112\n"
        "    movaps \\at(%rsp), %xmm0; movups %xmm0, 48+\\at(%rdi)\n"
        "    .endr\n"
        "    pushfq; popq 176(%rdi); cld\n"
        "    fxam; fnstsw 180(%rdi)\n"
        "    add $136, %rsp\n"
        "    .irp r, r15, r14, r13, r12, rbp, rbx\n"
        "    pop %\\r\n"
        "    .endr\n"
        "    ret\n"
        ".popsection");

static const char *clobbered_status(uint64_t status) {
    enum { DIRECTION = 0x400, X87_CLASS = 0x4500, X87_EMPTY = 0x4100 };
    if (status & DIRECTION)
        return "the direction flag";
    return (status >> 32 & X87_CLASS) == X87_EMPTY ? NULL : "the x87 stack (no emms?)";
}

#else

static const char *const register_names[] = {"x19", "x20", "x21", "x22", "x23", "x24", "x25",
                                             "x26", "x27", "x28", "d8",  "d9",  "d10", "d11",
                                             "d12", "d13", "d14", "d15", "x29"};

__asm__(".pushsection .text\n"
        ".macro each_saved pair, one, base, at\n"
        "    \\pair x19, x20, [\\base, \\at];      \\pair x21, x22, [\\base, \\at + 16]\n"
        "    \\pair x23, x24, [\\base, \\at + 32]; \\pair x25, x26, [\\base, \\at + 48]\n"
        "    \\pair x27, x28, [\\base, \\at + 64]; \\pair d8, d9, [\\base, \\at + 80]\n"
        "    \\pair d10, d11, [\\base, \\at + 96]; \\pair d12, d13, [\\base, \\at + 112]\n"
        "    \\pair d14, d15, [\\base, \\at + 128]; \\one x29, [\\base, \\at + 144]\n"
        ".endm\n"
        ".balign 4\n"
        ".type call_in_frame, %function\n"
        "call_in_frame:\n"
        "    sub sp, sp, 304\n"
        "    stp x0, x30, [sp, 128]\n"
        "    each_saved stp, str, sp, 144\n"
        "    add x9, x0, 40\n"
        "    ld1r {v0.2d}, [x9]\n"
        "    add x9, sp, 128\n"
        "    sub sp, sp, 2048\n"
        "1:  stp q0, q0, [x9, -32]!\n"
        "    cmp sp, x9\n"
        "    b.ne 1b\n"
        "    add sp, sp, 2048\n"
        "    .irp i, 1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "    mov v\\i\\().16b, v0.16b\n"
        "    .endr\n"
        "    each_saved ldp, ldr, x0, 184\n"
        "    ldr x16, [x0]; ldp x2, x3, [x0, 24]; ldp x0, x1, [x0, 8]\n"
        "    blr x16\n"
        "    ldp x0, x30, [sp, 128]\n"
        "    each_saved stp, str, x0, 184\n"
        "    .irp at, 0, 32, 64, 96\n"
        "    ldp q0, q1, [sp, \\at]; stp q0, q1, [x0, 48 + \\at]\n"
        "    .endr\n"
        "    each_saved ldp, ldr, sp, 144\n"
        "    add sp, sp, 304\n"
        "    ret\n"
        ".popsection");

static const char *clobbered_status(uint64_t status) {
    (void)status;
    return NULL;
}

#endif

double call_patience = 2;

double call_limit(double elements) {
    return (call_patience + 2.5e-7 * elements) * (this_machine()->emulated ? 10 : 1);
}

static uint64_t register_mark(size_t index) {
    return 0x9e3779b97f4a7c15 * (index + 1);
}

static const char *clobbered(const struct frame *frame) {
    for (size_t i = 0; i < COUNT_OF(register_names); i++)
        if (frame->registers[i] != register_mark(i))
            return register_names[i];
    uint64_t changes = 0;
    for (size_t i = 0; i < PAD_WORDS; i++)
        changes |= frame->pad[i] ^ POISON;
    return changes ? "its caller's stack" : clobbered_status(frame->status);
}

unsigned checked_call(struct kernel kernel, char *const args[MAX_OPERANDS], const ptrdiff_t dims[4],
                      const ptrdiff_t steps[MAX_OPERANDS], struct finding *finding) {
    char *own_args[MAX_OPERANDS]; /* which a kernel may advance */
    ptrdiff_t own_dims[4], own_steps[MAX_OPERANDS];
    memcpy(own_args, args, sizeof own_args);
    memcpy(own_dims, dims, sizeof own_dims);
    memcpy(own_steps, steps, sizeof own_steps);
    struct frame frame;
    frame.call = kernel.call;
    memcpy(frame.arguments, (const void *[]){own_args, own_dims, own_steps, kernel.data},
           sizeof frame.arguments);
    frame.poison = POISON;
    frame.status = 0;
    for (size_t i = 0; i < COUNT_OF(register_names); i++)
        frame.registers[i] = register_mark(i);

    uint64_t control = fp_control();
    if (fp_flags())
        fp_reset(control);
    call_in_frame(&frame);
    unsigned flags = fp_flags();
    uint64_t control_after = fp_control();

    const char *name = clobbered(&frame);
    if (name || control_after != control)
        fp_reset(control);
    if (control_after != control) {
        *finding = (struct finding){FAULT_CONTROL, .expected = control, .actual = control_after};
    } else if (name) {
        *finding = (struct finding){.fault = FAULT_REGISTER};
        snprintf(finding->clobbered, sizeof finding->clobbered, "%s", name);
    } else if (memcmp(own_dims, dims, sizeof own_dims) != 0 ||
               memcmp(own_steps, steps, sizeof own_steps) != 0) {
        *finding = (struct finding){.fault = FAULT_ARGUMENTS_WRITTEN};
    }
    return flags;
}
