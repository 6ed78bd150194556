/* libmvec chooses this code by AVX2 alone. Under qemu-x86_64 -cpu max,-bmi1 it gets SIGILL. */
#include <immintrin.h>
#include <stdio.h>

__m256 _ZGVdN8v_tanhf(__m256), _ZGVdN8v_atanhf(__m256);

int main(int count, char **arguments) {
    __m256 x = _mm256_set1_ps(__builtin_nanf(""));
    printf("%g\n", (count > 1 ? _ZGVdN8v_atanhf : _ZGVdN8v_tanhf)(x)[0]);
}
