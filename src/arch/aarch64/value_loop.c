#include "arch/value_loop.h"

#include <arm_neon.h>

VALUE_LOOP(loop_of_4, float, )
VALUE_LOOP(loop_of_8, double, )
VALUE_LOOP(loop_of_16, float32x4_t, )

value_loop *value_loop_for(int bytes) {
    return bytes == 4 ? loop_of_4 : bytes == 8 ? loop_of_8 : loop_of_16;
}
