/* The assembler of the architecture being built encodes each instruction, so that the decoder is
 * held to an independent source. */
#include "arch/instruction.h"
#include "core/memory.h"
#include "unit.h"

/* The features that an instruction needs, and its text. */
/* clang-format off */
#ifdef __aarch64__
#define PREAMBLE ".arch armv8.6-a+sve2+fp16+fp16fml+crc+i8mm+bf16\n"
#define SAMPLES(X)                                                                                 \
    X("", "add x0, x1, x2") X("", "fadd v0.4s, v1.4s, v2.4s") X("", "fmla v0.2d, v1.2d, v2.d[1]")  \
    X("", "fmul v0.4s, v1.4s, v2.s[3]") X("", "fcvt s0, h1") X("", "fcvt h0, d1")                  \
    X("", "fcvtl v0.4s, v1.4h") X("", "fcvtn v0.4h, v1.4s") X("", "mul v0.8h, v1.8h, v2.h[7]")     \
    X("", "add v0.8h, v1.8h, v2.8h") X("", "sqdmulh v0.8h, v1.8h, v2.8h") X("", "ldr h0, [x1]")    \
    X("", "ld1 {v0.16b}, [x0]") X("", "tbl v0.16b, {v1.16b}, v2.16b") X("", "udiv x0, x1, x2")     \
    X("", "umlal v0.4s, v1.4h, v2.h[1]") X("", "movi v0.16b, #1") X("", "fmov v0.4s, #1.0")        \
    X("", "frinta v0.2d, v1.2d") X("", "ushr v0.8h, v1.8h, #3") X("", "fmadd d0, d1, d2, d3")      \
    X("fp16", "fadd v0.8h, v1.8h, v2.8h") X("fp16", "fadd h0, h1, h2")                             \
    X("fp16", "fsqrt v0.8h, v1.8h") X("fp16", "fmla v0.8h, v1.8h, v2.h[3]")                        \
    X("fp16", "fmadd h0, h1, h2, h3") X("fp16", "fmaxv h0, v1.8h") X("fp16", "fabd h0, h1, h2")    \
    X("fp16", "fcvtzs w0, h1") X("fp16", "frecpe h0, h1") X("fp16", "fmov v0.8h, #1.0")            \
    X("fp16fml", "fmlal v0.4s, v1.4h, v2.4h") X("fp16fml", "fmlsl2 v0.4s, v1.4h, v2.h[1]")         \
    X("dotprod", "sdot v0.4s, v1.16b, v2.16b") X("dotprod", "udot v0.4s, v1.16b, v2.4b[2]")        \
    X("i8mm", "smmla v0.4s, v1.16b, v2.16b") X("i8mm", "usdot v0.4s, v1.16b, v2.16b")              \
    X("i8mm", "sudot v0.4s, v1.16b, v2.4b[1]") X("bf16", "bfdot v0.4s, v1.8h, v2.8h")              \
    X("bf16", "bfmlalt v0.4s, v1.8h, v2.h[2]") X("bf16", "bfmmla v0.4s, v1.8h, v2.8h")             \
    X("bf16", "bfcvtn v0.4h, v1.4s") X("bf16", "bfcvt h0, s1")                                     \
    X("rdma", "sqrdmlah v0.8h, v1.8h, v2.8h") X("rdma", "sqrdmlsh v0.4s, v1.4s, v2.s[1]")          \
    X("fcma", "fcmla v0.4s, v1.4s, v2.4s, #90") X("fcma", "fcadd v0.2d, v1.2d, v2.2d, #270")       \
    X("fcma", "fcmla v0.4s, v1.4s, v2.s[1], #0") X("crc", "crc32cx w0, w1, x2")                    \
    X("sve", "ptrue p0.s") X("sve", "ld1w z0.s, p0/z, [x0]") X("sve", "cntw x0")                   \
    X("sve", "fadd z0.s, z1.s, z2.s") X("sve", "sdot z0.s, z1.b, z2.b")                            \
    X("sve", "udot z0.s, z1.b, z2.b[1]") X("sve", "whilelo p0.s, x0, x1")                          \
    X("sve2", "mul z0.s, z1.s, z2.s") X("sve2", "smlalb z0.s, z1.h, z2.h")                         \
    X("sve2", "bsl z0.d, z0.d, z1.d, z2.d") X("i8mm+sve", "smmla z0.s, z1.b, z2.b")                \
    X("bf16+sve", "bfdot z0.s, z1.h, z2.h") X("bf16+sve", "bfmmla z0.s, z1.h, z2.h")               \
    X("bf16+sve", "bfmlalb z0.s, z1.h, z2.h") X("bf16+sve", "bfcvt z0.h, p0/m, z1.s")
#else
#define PREAMBLE ""
#define SAMPLES(X)                                                                                 \
    X("", "addps %xmm0, %xmm1") X("", "cmovl %eax, %ebx") X("", "endbr64") X("", "sfence")         \
    X("", "tzcnt %eax, %ebx") X("", "prefetcht0 (%rax)") X("", "paddq %xmm0, %xmm1")               \
    X("sse3", "haddps %xmm0, %xmm1") X("ssse3", "pshufb %xmm0, %xmm1")                             \
    X("sse4.1", "roundps $1, %xmm0, %xmm1") X("sse4.2", "pcmpgtq %xmm0, %xmm1")                    \
    X("popcnt", "popcnt %eax, %ebx") X("lzcnt", "lzcnt %eax, %ebx")                                \
    X("bmi", "andn %eax, %ebx, %ecx") X("bmi2", "shlx %eax, %ebx, %ecx")                           \
    X("movbe", "movbe (%rax), %ebx") X("avx", "vaddps %xmm0, %xmm1, %xmm2") X("avx", "vzeroupper") \
    X("avx2", "vpaddd %ymm0, %ymm1, %ymm2") X("avx2", "vbroadcastss %xmm0, %ymm1")                 \
    X("avx2", "vgatherdps %ymm0, (%rax,%ymm1,4), %ymm2")                                           \
    X("fma", "vfmadd231ps %ymm0, %ymm1, %ymm2") X("f16c", "vcvtph2ps %xmm0, %ymm1")                \
    X("avx512f", "vaddps %zmm0, %zmm1, %zmm2") X("avx512f", "kmovw %k1, %eax")                     \
    X("avx512vl", "vaddps %ymm16, %ymm1, %ymm2") X("avx512bw", "kmovq %k1, %rax")                  \
    X("avx512bw+avx512vl", "vmovdqu8 %ymm0, %ymm1") X("avx512dq", "vandps %zmm0, %zmm1, %zmm2")    \
    X("avx512vbmi", "vpermb %zmm0, %zmm1, %zmm2") X("avx512vbmi2", "vpcompressb %zmm0, %zmm1")     \
    X("avx512vnni", "vpdpbusd %zmm0, %zmm1, %zmm2")                                                \
    X("avx512bf16", "vcvtneps2bf16 %zmm0, %ymm1") X("gfni", "gf2p8mulb %xmm0, %xmm1")
#endif
/* clang-format on */

#define ASSEMBLE(features, text) text "\n.balign 16, 0\n"
__asm__(".pushsection .rodata\n" PREAMBLE
        ".balign 16\n.globl samples\nsamples:\n" SAMPLES(ASSEMBLE) ".popsection");
extern const uint8_t samples[][LONGEST_INSTRUCTION];

#define ROW(features, text) {features, text},
static const struct { const char *features, *text; } rows[] = {SAMPLES(ROW)};

TEST(each_instruction_needs_its_extension) {
    int wrong = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct code code = {.size = LONGEST_INSTRUCTION};
        memcpy(code.bytes, samples[i], code.size);
        AUTO_FREE char *needed = features_text(instruction_requirement(&code).features);
        if (strcmp(needed ?: "", rows[i].features) != 0) {
            print_error("%s needs '%s', not '%s'\n", rows[i].text, rows[i].features, needed ?: "");
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_instruction_needs_its_extension)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
