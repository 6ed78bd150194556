/* Kernels for unaligned arrays crash on them. The argument, 0 to 4, chooses one. */
#include <stdlib.h>
#include <volk/volk.h>

int main(int count, char **arguments) {
    static _Alignas(64) float in[64], out[64];
    int which = count > 1 ? atoi(arguments[1]) : 0;
    lv_16sc_t *pairs = (lv_16sc_t *)((short *)in + 1);
    if (which == 0)
        volk_32fc_32f_dot_prod_32fc_manual((void *)out, (void *)in, in + 1, 16, "u_avx2_fma");
    if (which == 1 || which == 2)
        volk_32f_s32f_s32f_mod_range_32f_manual(out + 1, in, -1, 1, 4,
                                                which == 1 ? "u_sse" : "u_sse2");
    if (which == 3)
        volk_16ic_deinterleave_16i_x2_manual((short *)out, (short *)out + 64, pairs, 16, "u_orc");
    if (which == 4)
        volk_16ic_deinterleave_real_8i_manual((int8_t *)out, pairs, 16, "u_orc");
}
