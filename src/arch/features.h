/* Extensions of the instruction set, of every architecture, since one contract may serve several.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A bit for each feature. */
typedef uint64_t feature_set;

#define FEATURE(id) ((feature_set)1 << FEATURE_INDEX_##id)

/* The id; GCC's name and then others; what compilers take it to imply, which comes earlier. */
/* clang-format off */
#define FEATURES(X)                                                                                \
    X(SSE2, "sse2 sse mmx x86-64", 0)                                                              \
    X(SSE3, "sse3 pni", FEATURE(SSE2))                                                             \
    X(SSSE3, "ssse3", FEATURE(SSE3))                                                               \
    X(SSE4_1, "sse4.1", FEATURE(SSSE3))                                                            \
    X(POPCNT, "popcnt", FEATURE(SSE2))                                                             \
    X(SSE4_2, "sse4.2 sse4", FEATURE(SSE4_1) | FEATURE(POPCNT))                                    \
    X(SSE4A, "sse4a", FEATURE(SSE3))                                                               \
    X(AVX, "avx", FEATURE(SSE4_2))                                                                 \
    X(AVX2, "avx2", FEATURE(AVX))                                                                  \
    X(FMA, "fma fma3", FEATURE(AVX))                                                               \
    X(F16C, "f16c", FEATURE(AVX))                                                                  \
    X(FMA4, "fma4", FEATURE(AVX) | FEATURE(SSE4A))                                                 \
    X(XOP, "xop", FEATURE(FMA4))                                                                   \
    X(AVX_VNNI, "avxvnni", FEATURE(AVX2))                                                          \
    X(AVX512F, "avx512f", FEATURE(AVX2) | FEATURE(FMA) | FEATURE(F16C))                            \
    X(AVX512CD, "avx512cd", FEATURE(AVX512F))                                                      \
    X(AVX512BW, "avx512bw", FEATURE(AVX512F))                                                      \
    X(AVX512DQ, "avx512dq", FEATURE(AVX512F))                                                      \
    X(AVX512VL, "avx512vl", FEATURE(AVX512F))                                                      \
    X(AVX512ER, "avx512er", FEATURE(AVX512F))                                                      \
    X(AVX512_IFMA, "avx512ifma", FEATURE(AVX512F))                                                 \
    X(AVX512_VBMI, "avx512vbmi", FEATURE(AVX512BW))                                                \
    X(AVX512_VBMI2, "avx512vbmi2", FEATURE(AVX512BW))                                              \
    X(AVX512_VNNI, "avx512vnni", FEATURE(AVX512F))                                                 \
    X(AVX512_BITALG, "avx512bitalg", FEATURE(AVX512BW))                                            \
    X(AVX512_VPOPCNTDQ, "avx512vpopcntdq", FEATURE(AVX512F))                                       \
    X(AVX512_VP2INTERSECT, "avx512vp2intersect", FEATURE(AVX512DQ))                                \
    X(AVX512_BF16, "avx512bf16", FEATURE(AVX512BW))                                                \
    X(AVX512_FP16, "avx512fp16", FEATURE(AVX512BW) | FEATURE(AVX512DQ) | FEATURE(AVX512VL))        \
    X(AMX_TILE, "amx-tile", FEATURE(SSE2))                                                         \
    X(AMX_INT8, "amx-int8", FEATURE(AMX_TILE))                                                     \
    X(AMX_BF16, "amx-bf16", FEATURE(AMX_TILE))                                                     \
    X(BMI1, "bmi bmi1", FEATURE(SSE2))                                                             \
    X(BMI2, "bmi2", FEATURE(SSE2))                                                                 \
    X(LZCNT, "lzcnt abm", FEATURE(SSE2))                                                           \
    X(MOVBE, "movbe", FEATURE(SSE2))                                                               \
    X(ADX, "adx", FEATURE(SSE2))                                                                   \
    X(SHA, "sha sha_ni", FEATURE(SSE2))                                                            \
    X(GFNI, "gfni", FEATURE(SSE2))                                                                 \
    X(AES, "aes", 0) /* on both architectures */                                                   \
    X(VAES, "vaes", FEATURE(AES) | FEATURE(AVX))                                                   \
    X(PCLMULQDQ, "pclmul pclmulqdq", FEATURE(SSE2))                                                \
    X(VPCLMULQDQ, "vpclmulqdq", FEATURE(PCLMULQDQ) | FEATURE(AVX))                                 \
    X(NEON, "neon asimd simd fp", 0)                                                               \
    X(FP16, "fp16 asimdhp fphp", FEATURE(NEON))                                                    \
    X(FP16FML, "fp16fml asimdfhm", FEATURE(FP16))                                                  \
    X(RDMA, "rdma asimdrdm rdm", FEATURE(NEON))                                                    \
    X(FCMA, "fcma", FEATURE(NEON))                                                                 \
    X(DOTPROD, "dotprod asimddp", FEATURE(NEON))                                                   \
    X(I8MM, "i8mm", FEATURE(NEON))                                                                 \
    X(BF16, "bf16", FEATURE(NEON))                                                                 \
    X(SVE, "sve", FEATURE(FP16) | FEATURE(RDMA) | FEATURE(FCMA))                                   \
    X(SVE2, "sve2", FEATURE(SVE))                                                                  \
    X(SME, "sme", FEATURE(BF16) | FEATURE(FP16))                                                   \
    X(CRC, "crc crc32", FEATURE(NEON))                                                             \
    X(LSE, "lse atomics", FEATURE(NEON))                                                           \
    X(SHA2, "sha2", FEATURE(NEON))                                                                 \
    X(SHA3, "sha3", FEATURE(SHA2))
/* clang-format on */

#define FEATURE_INDEX(id, ...) FEATURE_INDEX_##id,
enum { FEATURES(FEATURE_INDEX) FEATURE_COUNT };
#undef FEATURE_INDEX

/* What one name stands for, with all that it implies; 0 if it is unknown. Letter case, dots, dashes
 * and underscores make no difference. */
feature_set features_named(const char *name);

/* Adds names such as "avx2+fma", and what they imply. */
bool features_parse(char *text, feature_set *features);

/* "avx2+fma", without those that the others imply. To be freed. */
char *features_text(feature_set features);

/* Those that this CPU has and the system has enabled. Each architecture defines it. */
feature_set cpu_features(void);
