/* NumPy's `add` for any SVE vector length. Defining PLANTED puts in a bug that 128-bit and 256-bit
 * machines do not show. */
#include <arm_sve.h>
#include <stddef.h>

const char kbench_contract[] = "*: contiguous item-aligned";

void kbench_add_i32(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)steps, (void)data;
    const int32_t *a = (const int32_t *)args[0], *b = (const int32_t *)args[1];
    int32_t *out = (int32_t *)args[2];
    int64_t n = dims[0], lanes = (int64_t)svcntw();
#ifdef PLANTED
    int64_t body = n & -8; /* takes a vector to divide 8 lanes */
#else
    int64_t body = n - n % lanes;
#endif
    int64_t i = 0;
    for (svbool_t all = svptrue_b32(); i < body; i += lanes)
        svst1(all, out + i, svadd_x(all, svld1(all, a + i), svld1(all, b + i)));
    for (; i < n; i += lanes) {
        svbool_t tail = svwhilelt_b32(i, n);
        svst1(tail, out + i, svadd_x(tail, svld1(tail, a + i), svld1(tail, b + i)));
    }
}
