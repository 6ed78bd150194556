#include "arch/features.h"

#include <sys/platform/x86.h>

/* The ids are the C library's. */
feature_set cpu_features(void) {
#define HAS(id) (x86_cpu_active(x86_cpu_##id) ? FEATURE(id) : 0)
    return HAS(SSE2) | HAS(SSE3) | HAS(SSSE3) | HAS(SSE4_1) | HAS(POPCNT) | HAS(SSE4_2) |
           HAS(SSE4A) | HAS(AVX) | HAS(AVX2) | HAS(FMA) | HAS(F16C) | HAS(FMA4) | HAS(XOP) |
           HAS(AVX_VNNI) | HAS(AVX512F) | HAS(AVX512CD) | HAS(AVX512BW) | HAS(AVX512DQ) |
           HAS(AVX512VL) | HAS(AVX512ER) | HAS(AVX512_IFMA) | HAS(AVX512_VBMI) | HAS(AVX512_VBMI2) |
           HAS(AVX512_VNNI) | HAS(AVX512_BITALG) | HAS(AVX512_VPOPCNTDQ) |
           HAS(AVX512_VP2INTERSECT) | HAS(AVX512_BF16) | HAS(AVX512_FP16) | HAS(AMX_TILE) |
           HAS(AMX_INT8) | HAS(AMX_BF16) | HAS(BMI1) | HAS(BMI2) | HAS(LZCNT) | HAS(MOVBE) |
           HAS(ADX) | HAS(SHA) | HAS(GFNI) | HAS(AES) | HAS(VAES) | HAS(PCLMULQDQ) |
           HAS(VPCLMULQDQ);
}
