#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codegen/cache.h"
#include "core/memory.h"
#include "temporary_cache.h"
#include "unit.h"

static bool has(const char *name) {
    AUTO_FREE char *path = cache_find(name);
    return path;
}

TEST(an_entry_comes_back_unless_it_is_damaged) {
    assert_false(has("entry"));
    for (off_t kept = 0; kept < 40; kept++) {
        assert_succeeds(cache_save_text("entry", "contents"));
        AUTO_FREE char *text = cache_load_text("entry"), *path = cache_find("entry");
        assert_string_equal(text, "contents");
        int file = open(path, O_WRONLY);
        assert_int_equal(pwrite(file, "#", 1, kept), 1);
        assert_null(cache_load_text("entry"));
        assert_int_equal(ftruncate(file, kept), 0);
        assert_null(cache_load_text("entry"));
        close(file);
    }
}

TEST(the_least_recently_used_go_first_and_winners_last) {
    const char *names[] = {"a.tuned", "b.so", "c.so", "d.so"};
    struct stat status;
    for (int i = 0; i < 4; i++) {
        assert_succeeds(cache_save_text(names[i], "contents"));
        AUTO_FREE char *path = cache_find(names[i]);
        assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{i, 0}, {i, 0}}, 0), 0);
        assert_int_equal(stat(path, &status), 0);
    }
    assert_true(has("b.so"));
    cache_trim(2 * status.st_blocks * 512);
    assert_true(has("a.tuned") && has("b.so"));
    assert_false(has("c.so") || has("d.so"));
}

TEST(a_folder_that_others_can_write_in_is_not_used) {
    struct stat status;
    assert_succeeds(cache_save_text("entry", "contents"));
    assert_int_equal(stat(cache_folder(), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    assert_int_equal(chmod(cache_folder(), 0777), 0);
    assert_fails_with(has("entry"), "only you can write");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_entry_comes_back_unless_it_is_damaged, make_cache,
                                        remove_cache),
        cmocka_unit_test_setup_teardown(the_least_recently_used_go_first_and_winners_last,
                                        make_cache, remove_cache),
        cmocka_unit_test_setup_teardown(a_folder_that_others_can_write_in_is_not_used, make_cache,
                                        remove_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
