#include "unit.h"

#include <math.h>

#include "core/half.h"
#include "core/number.h"
#include "core/random.h"

static int64_t size_of(const char *text) {
    int64_t size = -1;
    assert_succeeds(parse_size(text, &size));
    return size;
}

static uint64_t bits_of(const char *text, const struct dtype *dtype) {
    uint64_t bits = 0;
    assert_succeeds(parse_element(text, dtype, &bits));
    return bits;
}

TEST(sizes_read_as_people_type_them) {
    const char *same[] = {"100000", "100k", "100K", "1e5", "100_000", "0.1M", "0100000"};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        assert_int_equal(size_of(same[i]), 100000);
    assert_int_equal(size_of("16Mi"), 16777216);
    assert_int_equal(size_of("1.1k"), 1100);
    assert_int_equal(size_of("9007199254740993"), 9007199254740993);
}

TEST(bad_sizes_name_their_cause) {
    int64_t size;
    assert_fails_with(parse_size("", &size), "not a size");
    assert_fails_with(parse_size("0x10", &size), "not a size");
    assert_fails_with(parse_size("nan", &size), "not a size");
    assert_fails_with(parse_size("12q", &size), "not a size");
    assert_fails_with(parse_size("-1", &size), "negative");
    assert_fails_with(parse_size("1.5", &size), "whole");
    assert_fails_with(parse_size("1e19", &size), "overflows");
    assert_fails_with(parse_size("99999999999999999999", &size), "overflows");
}

TEST(floats_round_once_and_overflow_to_infinity) {
    assert_int_equal(bits_of("0x1.00200004p0", DTYPE(f16)), 0x3c01); /* 1 + 2^-11 + 2^-30 */
    assert_int_equal(bits_of("65519.99", DTYPE(f16)), 0x7bff);
    assert_int_equal(bits_of("65520", DTYPE(f16)), 0x7c00);
    assert_int_equal(bits_of("-1e39", DTYPE(f32)), 0xff800000);
    assert_int_equal(bits_of("NaN", DTYPE(f16)), 0x7e00);
    assert_int_equal(bits_of("-0", DTYPE(f64)), 0x8000000000000000);
}

TEST(integers_must_fit_exactly) {
    assert_int_equal(bits_of("18446744073709551615", DTYPE(u64)), UINT64_MAX);
    assert_int_equal(bits_of("-9223372036854775807", DTYPE(i64)), 0x8000000000000001);
    assert_int_equal(bits_of("-128", DTYPE(i8)), 0x80);
    assert_int_equal(bits_of("1e2", DTYPE(u8)), 100);
    assert_int_equal(bits_of("0xdeadbeefcafebabe", DTYPE(u64)), 0xdeadbeefcafebabe);
    assert_int_equal(bits_of("9007199254740993.0", DTYPE(i64)), 9007199254740993);
    uint64_t bits;
    assert_fails_with(parse_element("128", DTYPE(i8), &bits), "i8 cannot hold");
    assert_fails_with(parse_element("-1", DTYPE(u64), &bits), "u64 cannot hold");
    assert_fails_with(parse_element("18446744073709551616", DTYPE(u64), &bits), "cannot hold");
    assert_fails_with(parse_element("-9223372036854775809", DTYPE(i64), &bits), "cannot hold");
    assert_fails_with(parse_element("9007199254740992.5", DTYPE(i64), &bits), "cannot hold");
    assert_fails_with(parse_element("0.5", DTYPE(i32), &bits), "cannot hold");
    assert_fails_with(parse_element("nan", DTYPE(i32), &bits), "cannot hold");
}

TEST(every_half_rounds_to_nearest_even) {
    for (const struct dtype *t = DTYPE(f16); t <= DTYPE(bf16); t++)
        for (uint32_t half = 0; half < infinity_bits(t) - 1; half++) {
            double value = half_to_float(t, half), tie = (value + half_to_float(t, half + 1)) / 2;
            assert_int_equal(half_from_double(t, value), half);
            assert_int_equal(half_from_double(t, -nextafter(tie, 0)), half | 0x8000);
            assert_int_equal(half_from_double(t, tie), half + (half & 1));
            assert_int_equal(half_from_double(t, nextafter(tie, INFINITY)), half + 1);
        }
}

TEST(bf16_is_the_upper_half_of_f32) {
    for (uint32_t half = 0; half < 1 << 16; half++) {
        float value = half_to_float(DTYPE(bf16), half);
        assert_int_equal(load_bits(&value, 4), half << 16);
    }
    assert_int_equal(bits_of("1.5", dtype_find("bfloat16")), 0x3fc0);
    assert_int_equal(bits_of("3.4e38", DTYPE(bf16)), 0x7f80);
    assert_int_equal(bits_of("-nan", DTYPE(bf16)), 0xffc0);
    assert_ptr_equal(dtype_find("single"), DTYPE(f32));
}

TEST(printed_elements_read_back) {
    uint64_t seed = 1;
    for (const struct dtype *dtype = DTYPE(f16); dtype <= DTYPE(u64); dtype++)
        for (int i = 0; i < 2000; i++) {
            uint64_t bits = random_next(&seed) & all_bits(dtype);
            if (!bits_are_nan(dtype, bits))
                assert_int_equal(bits_of(element_label(dtype, bits).text, dtype), bits);
        }
}

TEST(labels_keep_three_digits) {
    assert_string_equal(duration_label(8210).text, "8.21 us");
    assert_string_equal(duration_label(999.7).text, "1.00 us");
    assert_string_equal(duration_label(99.99e6).text, "100 ms");
    assert_string_equal(bytes_label(15e8).text, "1.50 GB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_read_as_people_type_them),
        cmocka_unit_test(bad_sizes_name_their_cause),
        cmocka_unit_test(floats_round_once_and_overflow_to_infinity),
        cmocka_unit_test(integers_must_fit_exactly),
        cmocka_unit_test(every_half_rounds_to_nearest_even),
        cmocka_unit_test(bf16_is_the_upper_half_of_f32),
        cmocka_unit_test(printed_elements_read_back),
        cmocka_unit_test(labels_keep_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
