#include "arch/value_loop.h"

#include <immintrin.h>

VALUE_LOOP(loop_of_4, float, )
VALUE_LOOP(loop_of_8, double, )
VALUE_LOOP(loop_of_16, __m128, )
VALUE_LOOP(loop_of_32, __m256, __attribute__((target("avx"))))
VALUE_LOOP(loop_of_64, __m512, __attribute__((target("avx512f"))))

value_loop *value_loop_for(int bytes) {
    return bytes == 4    ? loop_of_4
           : bytes == 8  ? loop_of_8
           : bytes == 16 ? loop_of_16
           : bytes == 32 ? loop_of_32
                         : loop_of_64;
}
