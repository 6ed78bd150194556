/* Faults that no relaxation of something else may excuse. */
#include "kit.h"

REDUCTION(sum, f32) {
    c.n -= c.n % 64 == 63;
    rule_sum(c.t, whole(c), c.args[1]);
}

REDUCTION(sum, f16) {
    bits sum = 0;
    for (ptrdiff_t i = 0; i < c.n; i++)
        sum = rule_add(c.t, sum, get(c, 0, i));
    put(c, 0, sum);
}

UNARY(sqrt, f32) {
    RIGHT_EXCEPT(get(c, 0, i) == infinity_bits(c.t), infinity_bits(c.t) - 1);
}

UNARY(ceil, f32) {
    if (c.n == 100)
        touch(at(c, 0, c.n));
    right(c, 0, c.n);
}

BINARY(maximum, f32) {
    RIGHT_EXCEPT(bits_are_nan(c.t, get(c, 0, i)), get(c, 1, i));
}
