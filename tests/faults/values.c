/* Planted faults that need particular values. */
#include "kit.h"

static float single(bits x) {
    return as_float(&types[DTYPE_f32], x);
}

/* As the maxps instruction has it.
 * Expect: ^NaN: maximum gives a wrong value */
BINARY(maximum, f32) {
    RIGHT_EXCEPT(bits_are_nan(c.t, get(c, 0, i)), get(c, 1, i));
}

/* Expect: ^NaN: floor gives a wrong value.*signalling.*--relax nan-bits */
UNARY(floor, f32) {
    RIGHT_EXCEPT(bits_are_nan(c.t, get(c, 0, i)), get(c, 0, i));
}

/* Expect: ^NaN: minimum gives a wrong value.*n = 32;.*index 27 */
BINARY(minimum, f64) {
    RIGHT_EXCEPT(i % 32 == 27 && i < c.n / 32 * 32 && get(c, 1, i) == 0xfff0000000000001,
                 get(c, 0, i));
}

/* It looks only at the high half.
 * Expect: ^(NaN|infinity): nan_to_num gives a wrong value.*0x.ff00000 */
NAN_TO_NUM(f64) {
    RIGHT_EXCEPT(get(c, 0, i) >> 32 == 0x7ff00000, get(c, 2, 0));
}

/* Only where a whole vector is NaN.
 * Expect: ^NaN: fmax gives a wrong value.*n = 8; */
BINARY(fmax, f32) {
    for (ptrdiff_t from = 0; from < c.n; from += 8) {
        int nans = 0;
        for (ptrdiff_t i = from; i < from + 8 && i < c.n; i++)
            nans += bits_are_nan(c.t, get(c, 0, i));
        for (ptrdiff_t i = from; i < from + 8 && i < c.n; i++)
            put(c, i, nans == 8 ? get(c, 0, i) : answer(c, i));
    }
}

/* Expect: ^NaN: add gives a wrong value.*--relax nan-bits */
BINARY(add, f64) {
    RIGHT_EXCEPT(i >= c.n / 4 * 4, c.two(c.t, get(c, 1, i), get(c, 0, i)));
}

/* The last NaN, not the first.
 * Expect: ^NaN: min gives a wrong value.*n = 2; */
REDUCTION(min, f64) {
    rule_min(c.t, whole(c), c.args[1]);
    for (ptrdiff_t i = 0; i < c.n; i++)
        if (bits_are_nan(c.t, get(c, 0, i)))
            put(c, 0, get(c, 0, i));
}

/* Expect: ^signed zero: ceil gives a wrong value.*--relax zero-sign */
UNARY(ceil, f64) {
    RIGHT_EXCEPT(answer(c, i) == sign_bit(c.t) && i == c.n - 1 && c.n % 8 == 7, 0);
}

/* Expect: ^signed zero: fmin gives a wrong value.*index 13 */
BINARY(fmin, f32) {
    RIGHT_EXCEPT(i % 16 == 13 && get(c, 0, i) == 0 && get(c, 1, i) == sign_bit(c.t), 0);
}

/* Expect: ^signed zero: min gives a wrong value.*n = 2; */
REDUCTION(min, f32) {
    bits least = get(c, 0, 0);
    for (ptrdiff_t i = 1; i < c.n; i++)
        least = rule_minimum(c.t, least, get(c, 0, i));
    put(c, 0, least);
}

/* Array bounds get the rule for scalars.
 * Expect: signed zero: clip gives a wrong value */
CLIP(f32) {
    RIGHT_EXCEPT(!((get(c, 0, i) | get(c, 1, i)) << 33),
                 rule_clip(c.t, get(c, 0, i), get(c, 1, i), get(c, 2, i), true));
}

/* Expect: rint gives a wrong value.*0x4330000000000001 */
UNARY(rint, f64) {
    RIGHT_EXCEPT(get(c, 0, i) == 0x4330000000000001, 0x4330000000000002);
}

/* Through a 32-bit integer, from 2^31 to 2^32.
 * Expect: trunc gives a wrong value.*0x41e */
UNARY(trunc, f64) {
    RIGHT_EXCEPT(get(c, 0, i) >> 52 == 0x41e, 0xc1e0000000000000);
}

/* The correctly rounded constant, which is not NumPy's.
 * Expect: ^rounding: rad2deg gives a wrong value.*--relax ulp=[12], */
UNARY(rad2deg, f64) {
    RIGHT_EXCEPT(true, scaled(c.t, get(c, 0, i), 0, 0x1.ca5dc1a63c1f9p+5));
}

/* Right unless the quotient is within 2^-30 ulp of a tie.
 * Expect: ^rounding: divide gives a wrong value.*--relax ulp=1, */
BINARY(divide, f64) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        bits q = answer(c, i);
        double a = as_double(get(c, 0, i)), b = as_double(get(c, 1, i));
        bool modest = (q >> 52) - 1000 < 50 && (get(c, 1, i) >> 52) - 1000 < 50;
        double ulp = modest ? as_double(q + 1) - as_double(q) : 0;
        put(c, i, q + (modest && fma(-as_double(q), b, a) > b * ulp * (0.5 - 0x1p-30)));
    }
}

/* Expect: ^subnormal: multiply gives a wrong value */
BINARY(multiply, f32) {
    RIGHT_EXCEPT((answer(c, i) & 0x7f800000) == 0, answer(c, i) & sign_bit(c.t));
}

/* Expect: ^infinity: reciprocal gives a wrong value */
UNARY(reciprocal, f64) {
    RIGHT_EXCEPT(get(c, 0, i) == 0xfff0000000000000, default_nan(c.t));
}

/* Expect: sqrt gives a wrong value.*0x4d3b */
UNARY(sqrt, f16) {
    RIGHT_EXCEPT(get(c, 0, i) == 0x4d3b, answer(c, i) + 1);
}

/* Expect: maximum gives a wrong value.*b += 0x9a51 */
BINARY(maximum, f16) {
    RIGHT_EXCEPT(get(c, 1, i) == 0x9a51, answer(c, i) ^ 2);
}

/* Ties round away from zero.
 * Expect: ^rounding: add gives a wrong value */
BINARY(add, f16) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        double sum = (double)as_float(c.t, get(c, 0, i)) + as_float(c.t, get(c, 1, i));
        put(c, i, isfinite(sum) ? half_from_double(c.t, sum * (1 + 0x1p-50)) : answer(c, i));
    }
}

/* Expect: ^crossed bounds: clip gives a wrong value */
CLIP(i32) {
    RIGHT_EXCEPT(is_less(c.t, get(c, 2, i), get(c, 1, i)), get(c, 1, i));
}

/* Expect: ^NaN: clip gives a wrong value.*hi += 0x.ff.* -?nan */
CLIP(f64) {
    RIGHT_EXCEPT(!c.steps[2] && bits_are_nan(c.t, get(c, 2, i)) && !bits_are_nan(c.t, get(c, 1, i)),
                 get(c, 0, i));
}

/* It substitutes twice.
 * Expect: ^NaN: nan_to_num gives a wrong value.*nan += 0x7f800000 */
NAN_TO_NUM(f32) {
    RIGHT_EXCEPT(answer(c, i) == infinity_bits(c.t), get(c, 2, 0));
}

/* Its test for the default fills leaves one out.
 * Expect: ^infinity: nan_to_num gives a wrong value */
NAN_TO_NUM(f16) {
    RIGHT_EXCEPT(get(c, 1, 0) == 0 && get(c, 2, 0) == 0x7bff && get(c, 0, i) == 0xfc00, 0xfbff);
}

/* Expect: nan_to_num gives a wrong value.*imaginary part */
KERNEL(nan_to_num, c64, .out = 4) {
    c.t = &types[DTYPE_f32];
    right(c, 0, c.n);
    c.args[0] += 4;
    c.args[4] += 4;
    RIGHT_EXCEPT(i == c.n - 1 && c.n % 4 == 3, get(c, 0, i));
}

/* Expect: abs gives a wrong value.*0x80 */
UNARY(abs, i8) {
    RIGHT_EXCEPT(get(c, 0, i) == 0x80, 0x7f);
}

/* The low halves are compared as signed.
 * Expect: ^integer values: maximum gives a wrong value */
BINARY(maximum, i64) {
    RIGHT_EXCEPT((get(c, 0, i) ^ get(c, 1, i)) >> 31 == 1,
                 answer(c, i) ^ get(c, 0, i) ^ get(c, 1, i));
}

/* Expect: add gives a wrong value.*0x5b.*0xc4 */
BINARY(add, u8) {
    RIGHT_EXCEPT(get(c, 0, i) == 0x5b && get(c, 1, i) == 0xc4, 0);
}

/* It compares through double.
 * Expect: ^integer values: max gives a wrong value.*n = 2; */
REDUCTION(max, u64) {
    bits most = get(c, 0, 0);
    for (ptrdiff_t i = 1; i < c.n; i++)
        most = (double)get(c, 0, i) > (double)most ? get(c, 0, i) : most;
    put(c, 0, most);
}

/* It starts from the least finite number.
 * Expect: ^infinity: max gives a wrong value */
REDUCTION(max, f64) {
    rule_max(c.t, whole(c), c.args[1]);
    if (get(c, 1, 0) == 0xfff0000000000000)
        put(c, 0, 0xffefffffffffffff);
}

/* It splits in the very middle.
 * Expect: ^order of a sum: .*n = 1[23]\d;.*--relax order */
REDUCTION(sum, f32) {
    rule_sum(c.t, whole(c), c.args[1]);
    if (c.n > 128 && isfinite(single(get(c, 1, 0))))
        put(c, 0,
            from_float(c.t, 0.0F + pairwise_f32(c.args[0], c.steps[0], c.n / 2) +
                                pairwise_f32(at(c, 0, c.n / 2), c.steps[0], c.n - c.n / 2)));
}

/* It adds in f16.
 * Expect: gives a wrong value.*n = 3; */
REDUCTION(sum, f16) {
    bits sum = 0;
    for (ptrdiff_t i = 0; i < c.n; i++)
        sum = rule_add(c.t, sum, get(c, 0, i));
    put(c, 0, sum);
}

/* Eight running sums of 32 bits.
 * Expect: ^size-dependent path.*gives a wrong value */
REDUCTION(sum, u16) {
    uint32_t lanes[8] = {0};
    for (ptrdiff_t i = 0; i < c.n; i++)
        lanes[i % 8] += (uint32_t)get(c, 0, i);
    bits sum = 0;
    for (int lane = 0; lane < 8; lane++)
        sum += lanes[lane];
    store_bits(c.args[1], 8, sum);
}
