#include "kbench.h"
#include "unit.h"

static ptrdiff_t total, bytes;

static enum kbench_status size_of(ptrdiff_t outer, ptrdiff_t n, ptrdiff_t chunk,
                                  const int64_t *counts, ptrdiff_t length) {
    return kbench_repeat_size(outer, n, chunk, counts, length, &total, &bytes);
}

TEST(one_count_is_shared) {
    assert_int_equal(size_of(2, 5, 4, (int64_t[]){3}, 1), KBENCH_OK);
    assert_int_equal(total, 15);
    assert_int_equal(bytes, 120);
}

TEST(counts_add_up_and_a_negative_one_is_found_anywhere) {
    int64_t counts[40];
    for (ptrdiff_t n = 0; n < 40; n++) {
        for (ptrdiff_t i = 0; i < n; i++)
            counts[i] = i;
        assert_int_equal(size_of(3, n, 2, counts, n), KBENCH_OK);
        assert_int_equal(total, n * (n - 1) / 2);
        assert_int_equal(bytes, 6 * total);
        for (ptrdiff_t i = 0; i < n; i++) {
            counts[i] = -1;
            assert_int_equal(size_of(3, n, 2, counts, n), KBENCH_NEGATIVE_COUNT);
            counts[i] = i;
        }
    }
}

TEST(overflow_is_refused_even_if_it_wraps_to_zero) {
    const int64_t huge = (int64_t)1 << 62;
    assert_int_equal(size_of(1, 1, 4, &huge, 1), KBENCH_OVERFLOW);
    assert_int_equal(size_of(1, 4, 1, &huge, 1), KBENCH_OVERFLOW);
    assert_int_equal(size_of(4, 1, 1, &huge, 1), KBENCH_OVERFLOW);
    assert_int_equal(size_of(1, 4, 1, (int64_t[]){huge, huge, huge, huge}, 4), KBENCH_OVERFLOW);
    assert_int_equal(size_of(1, 3, 1, (int64_t[]){huge, 0, huge - 1}, 3), KBENCH_OK);
    assert_int_equal(bytes, PTRDIFF_MAX);
}

TEST(bad_shapes_are_refused) {
    const int64_t counts[] = {1, 1};
    assert_int_equal(size_of(1, 3, 1, counts, 2), KBENCH_WRONG_NUMBER_OF_COUNTS);
    assert_int_equal(size_of(-1, 2, 1, counts, 2), KBENCH_NEGATIVE_SIZE);
    assert_int_equal(size_of(1, -1, 1, counts, 1), KBENCH_NEGATIVE_SIZE);
    assert_int_equal(size_of(1, 2, -1, counts, 2), KBENCH_NEGATIVE_SIZE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_count_is_shared),
        cmocka_unit_test(counts_add_up_and_a_negative_one_is_found_anywhere),
        cmocka_unit_test(overflow_is_refused_even_if_it_wraps_to_zero),
        cmocka_unit_test(bad_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
