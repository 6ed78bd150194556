#include "arch/features.h"

#include <sys/auxv.h>

#ifndef HWCAP2_SME /* before glibc 2.37 */
#define HWCAP2_SME (1 << 23)
#endif

feature_set cpu_features(void) {
#define HAS(word, name, id) (getauxval(AT_##word) & word##_##name ? FEATURE(id) : 0)
    return HAS(HWCAP, ASIMD, NEON) | HAS(HWCAP, ASIMDHP, FP16) | HAS(HWCAP, ASIMDFHM, FP16FML) |
           HAS(HWCAP, ASIMDRDM, RDMA) | HAS(HWCAP, FCMA, FCMA) | HAS(HWCAP, ASIMDDP, DOTPROD) |
           HAS(HWCAP2, I8MM, I8MM) | HAS(HWCAP2, BF16, BF16) | HAS(HWCAP, SVE, SVE) |
           HAS(HWCAP2, SVE2, SVE2) | HAS(HWCAP2, SME, SME) | HAS(HWCAP, CRC32, CRC) |
           HAS(HWCAP, ATOMICS, LSE) | HAS(HWCAP, AES, AES) | HAS(HWCAP, SHA2, SHA2) |
           HAS(HWCAP, SHA3, SHA3);
}
