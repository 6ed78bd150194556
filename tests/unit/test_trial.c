/* The parts of a trial that depend on the CPU, so that the ARM build tests them too. */
#include "unit.h"

#include <fenv.h>

#include "core/memory.h"
#include "verify/diagnosis.h"

static enum sin { NO_SIN, ROUNDING, FLAG, OVER_READ, UNDER_WRITE } sin_of_copy;

static void copy(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    for (ptrdiff_t i = 0; i < dims[0]; i++)
        args[1][i * steps[1]] = args[0][i * steps[0]];
    if (sin_of_copy == ROUNDING)
        fesetround(FE_UPWARD);
    if (sin_of_copy == FLAG)
        feraiseexcept(FE_OVERFLOW);
    if (sin_of_copy == OVER_READ && dims[0] > 2)
        (void)*(volatile char *)(args[0] + dims[0] + 6);
    if (sin_of_copy == UNDER_WRITE && dims[0] > 2)
        args[1][-3] = 0;
}

void clobber_integer(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data);
void clobber_other(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data);
#if defined(__x86_64__)
__asm__(".text\nclobber_integer: inc %r15; ret\nclobber_other: std; ret");
#else
__asm__(".text\n.balign 4\nclobber_integer: mov x28, 0; ret\nclobber_other: movi d15, 0; ret");
#endif

static struct diagnosis diagnosed(kbench_kernel *function, enum sin sin) {
    struct diagnosis diagnosis = {.kernel.function.address = function};
    sin_of_copy = sin;
    assert_succeeds(probe_parse("abs/u8/probe:40/at-end:1", &diagnosis.call));
    diagnosis.kernel.op = diagnosis.call.op;
    diagnose_all(&diagnosis, 1, 1);
    return diagnosis;
}

TEST(a_right_kernel_has_nothing_to_repeat) {
    assert_false(diagnosed(copy, NO_SIN).repeats);
}

TEST(what_a_callee_must_keep_is_checked) {
    assert_int_equal(diagnosed(clobber_integer, NO_SIN).finding.fault, FAULT_REGISTER);
    assert_int_equal(diagnosed(clobber_other, NO_SIN).finding.fault, FAULT_REGISTER);
    assert_int_equal(diagnosed(copy, ROUNDING).finding.fault, FAULT_CONTROL);
    assert_int_equal(diagnosed(copy, FLAG).finding.fault, FAULT_FLAGS);
}

TEST(a_stray_access_is_shrunk_and_measured) {
    struct diagnosis read = diagnosed(copy, OVER_READ), write = diagnosed(copy, UNDER_WRITE);
    assert_int_equal(read.finding.fault, FAULT_STRAY_READ);
    assert_int_equal(read.call.n, 3);
    assert_int_equal(read.reach, 7);
    assert_int_equal(write.finding.operand, 1);
    assert_int_equal(write.reach, -3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_right_kernel_has_nothing_to_repeat),
                                       cmocka_unit_test(what_a_callee_must_keep_is_checked),
                                       cmocka_unit_test(a_stray_access_is_shrunk_and_measured)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
