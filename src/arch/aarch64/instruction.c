#include "arch/instruction.h"

#include <string.h>

enum { WORD = 4, LINK_REGISTER = 30, ZERO_REGISTER = 31 };

const uint8_t breakpoint_bytes[] = {0x00, 0x00, 0x20, 0xd4}; /* brk #0 */
const size_t breakpoint_size = sizeof breakpoint_bytes;

/* An instruction is of the first kind whose `bits` it has under `mask`. */
static const struct {
    uint32_t mask, bits;
    enum flow flow;
    int low, width; /* of the distance to its target, in words */
} kinds[] = {{0xfc000000, 0x14000000, FLOW_JUMP, 0, 26},         /* b */
             {0xfc000000, 0x94000000, FLOW_CALL, 0, 26},         /* bl */
             {0xff000000, 0x54000000, FLOW_BRANCH, 5, 19},       /* b.cond */
             {0x7e000000, 0x34000000, FLOW_BRANCH, 5, 19},       /* cbz, cbnz */
             {0x7e000000, 0x36000000, FLOW_BRANCH, 5, 14},       /* tbz, tbnz */
             {0xfffffc1f, 0xd61f0000, FLOW_COMPUTED_JUMP, 0, 1}, /* br */
             {0xfffffc1f, 0xd63f0000, FLOW_COMPUTED_CALL, 0, 1}, /* blr */
             {0xfefff800, 0xd63f0800, FLOW_ON, 0, 1},      /* blraa and the like, which come back */
             {0xfe000000, 0xd6000000, FLOW_END, 0, 1},     /* ret, and jumps by signed pointers */
             {0xffe0001f, 0xd4200000, FLOW_END, 0, 1},     /* brk */
             {0xffff0000, 0x00000000, FLOW_END, 0, 1},     /* udf */
             {0x7f800000, 0x71000000, FLOW_COMPARE, 0, 1}, /* subs with a constant */
             {0x7fe00000, 0x6b000000, FLOW_COMPARE, 0, 1}, /* subs with a register shifted left */
             {0x7fe00c10, 0x7a400000, FLOW_COMPARE, 0, 1}, /* ccmp with a register */
             {0, 0, FLOW_ON, 0, 1}};

static uint32_t word_of(const struct code *code) {
    uint32_t word;
    memcpy(&word, code->bytes, sizeof word);
    return word;
}

static uint32_t field(uint32_t word, int low, int width) {
    return word >> low & ((1U << width) - 1);
}

struct machine_instruction decode_instruction(const struct code *code) {
    uint32_t word = word_of(code);
    size_t k = 0;
    while ((word & kinds[k].mask) != kinds[k].bits)
        k++;
    uintptr_t sign = (uintptr_t)1 << (kinds[k].width - 1);
    uintptr_t words = (field(word, kinds[k].low, kinds[k].width) ^ sign) - sign;
    return (struct machine_instruction){kinds[k].flow, code->address + WORD,
                                        code->address + WORD * words};
}

uintptr_t breakpoint_address(const ucontext_t *context) {
    return context->uc_mcontext.pc;
}

void resume_at(ucontext_t *context, uintptr_t address) {
    context->uc_mcontext.pc = address;
}

static uint64_t register_value(const ucontext_t *context, uint32_t word, int low) {
    uint32_t number = field(word, low, 5);
    return number == ZERO_REGISTER ? 0 : context->uc_mcontext.regs[number];
}

uintptr_t take_computed(const struct code *code, ucontext_t *context) {
    uintptr_t target = register_value(context, word_of(code), 5);
    if (decode_instruction(code).flow == FLOW_COMPUTED_CALL)
        context->uc_mcontext.regs[LINK_REGISTER] = code->address + WORD;
    resume_at(context, target);
    return target;
}

void read_compared(const struct code *code, const ucontext_t *context, int64_t values[2]) {
    uint32_t word = word_of(code), kind = field(word, 24, 7);
    uint64_t first = register_value(context, word, 5), second = register_value(context, word, 16);
    if (kind == 0x71)
        second = (uint64_t)field(word, 10, 12) << 12 * field(word, 22, 1);
    else if (kind == 0x6b)
        second <<= field(word, 10, 6);
    values[0] = word >> 31 ? (int64_t)first : (int32_t)first;
    values[1] = word >> 31 ? (int64_t)second : (int32_t)second;
}

/* The first row that matches counts. Atomics are left out, since compilers link in code that uses
 * them only where the CPU has them. */
static const struct {
    uint32_t mask, bits;
    struct requirement requirement;
} extensions[] = {{0xff20fc00, 0x45009800, {FEATURE(SVE) | FEATURE(I8MM), "a matrix multiply"}},
                  {0xffe0fc00, 0x44807800, {FEATURE(SVE) | FEATURE(I8MM), "usdot"}},
                  {0xffe0f800, 0x44a01800, {FEATURE(SVE) | FEATURE(I8MM), "usdot or sudot"}},
                  {0xff60f800, 0x64608000, {FEATURE(SVE) | FEATURE(BF16), "bfdot or bfmlal"}},
                  {0xff60f000, 0x64604000, {FEATURE(SVE) | FEATURE(BF16), "bfdot or bfmlal"}},
                  {0xffe0fc00, 0x6460e400, {FEATURE(SVE) | FEATURE(BF16), "bfmmla"}},
                  {0xfeffe000, 0x648aa000, {FEATURE(SVE) | FEATURE(BF16), "bfcvt"}},
                  {0xff80f800, 0x44800000, {FEATURE(SVE), "a dot product"}},
                  {0xfe000000, 0x44000000, {FEATURE(SVE2), "integer arithmetic of SVE2"}},
                  {0xff20f800, 0x04203800, {FEATURE(SVE2), "a bitwise select or the like"}},
                  {0xff20f000, 0x04206000, {FEATURE(SVE2), "an unpredicated multiply"}},
                  {0x1e000000, 0x04000000, {FEATURE(SVE), "one of SVE"}},
                  {0x9e000000, 0x80000000, {FEATURE(SME), "one of SME"}},
                  {0xbfe0fc00, 0x0e809c00, {FEATURE(I8MM), "usdot"}},
                  {0xbf40f400, 0x0f00f000, {FEATURE(I8MM), "usdot or sudot"}},
                  {0xdfe0f400, 0x4e80a400, {FEATURE(I8MM), "a matrix multiply"}},
                  {0x9fe0fc00, 0x0e809400, {FEATURE(DOTPROD), "a dot product"}},
                  {0x9fc0f400, 0x0f80e000, {FEATURE(DOTPROD), "a dot product"}},
                  {0xbf60fc00, 0x2e40fc00, {FEATURE(BF16), "bfdot or bfmlal"}},
                  {0xbf40f400, 0x0f40f000, {FEATURE(BF16), "bfdot or bfmlal"}},
                  {0xffe0fc00, 0x6e40ec00, {FEATURE(BF16), "bfmmla"}},
                  {0xbffffc00, 0x0ea16800, {FEATURE(BF16), "bfcvtn"}},
                  {0xfffffc00, 0x1e634000, {FEATURE(BF16), "bfcvt"}},
                  {0xbf60fc00, 0x0e20ec00, {FEATURE(FP16FML), "fmlal or fmlsl"}},
                  {0xbf60fc00, 0x2e20cc00, {FEATURE(FP16FML), "fmlal2 or fmlsl2"}},
                  {0xbfc0b400, 0x0f800000, {FEATURE(FP16FML), "fmlal or fmlsl"}},
                  {0xbfc0b400, 0x2f808000, {FEATURE(FP16FML), "fmlal2 or fmlsl2"}},
                  {0xaf20f400, 0x2e008400, {FEATURE(RDMA), "sqrdmlah or sqrdmlsh"}},
                  {0xaf00d400, 0x2f00d000, {FEATURE(RDMA), "sqrdmlah or sqrdmlsh"}},
                  {0xbf20c400, 0x2e00c400, {FEATURE(FCMA), "fcmla or fcadd"}},
                  {0xbf009400, 0x2f001000, {FEATURE(FCMA), "fcmla"}},
                  {0xffff7c00, 0x1ee24000, {0, "fcvt"}}, /* every CPU converts halves */
                  {0x7ec00000, 0x1ec00000, {FEATURE(FP16), "arithmetic on halves"}},
                  {0x9f60c400, 0x0e400400, {FEATURE(FP16), "arithmetic on halves"}},
                  {0x9f7e0c00, 0x0e780800, {FEATURE(FP16), "arithmetic on halves"}},
                  {0x9fc03400, 0x0f001000, {FEATURE(FP16), "arithmetic on halves"}},
                  {0xdf60c400, 0x5e400400, {FEATURE(FP16), "arithmetic on halves"}},
                  {0xdf7e0c00, 0x5e780800, {FEATURE(FP16), "arithmetic on halves"}},
                  {0xdfc03400, 0x5f001000, {FEATURE(FP16), "arithmetic on halves"}},
                  {0xaf7fcc00, 0x0e30c800, {FEATURE(FP16), "a reduction of halves"}},
                  {0xbff8fc00, 0x0f00fc00, {FEATURE(FP16), "fmov of halves"}},
                  {0x7fe0e000, 0x1ac04000, {FEATURE(CRC), "crc32"}},
                  {0, 0, {0, ""}}};

struct requirement instruction_requirement(const struct code *code) {
    size_t k = 0;
    while ((word_of(code) & extensions[k].mask) != extensions[k].bits)
        k++;
    return extensions[k].requirement;
}
