#include "../kernels/primitives.h"
#include "kernels/variants.h"
#include "unit.h"

/* The linker marks the ends of the section. */
extern const struct primitive_check first_check[] __asm__("__start_primitive_checks");
extern const struct primitive_check checks_end[] __asm__("__stop_primitive_checks");

TEST(primitives_do_what_they_say_on_every_back_end) {
    int failures = 0;
    for (int i = 0; i < variant_count(); i++) {
        const struct variant *variant = variant_at(i);
        if (variant_missing_feature(variant)) {
            print_message("skipped %s: this CPU lacks %s\n", variant->name,
                          variant_missing_feature(variant));
            continue;
        }
        int widths = 0;
        for (const struct primitive_check *check = first_check; check < checks_end; check++) {
            if (strcmp(check->isa, variant->name) != 0)
                continue;
            const char *failure = check->run();
            if (failure)
                print_error("%s %s: %s\n", check->isa, check->dtype, failure);
            failures += failure != NULL;
            widths++;
        }
        assert_int_equal(widths, 4);
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives_do_what_they_say_on_every_back_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
