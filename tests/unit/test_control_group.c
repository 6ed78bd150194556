#include "unit.h"

#include <limits.h>

#include "core/control_group.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "temporary_cache.h"

/* The files are pairs of a path and its text, and end with NULL. */
static struct group_caps caps_with(const char *name, const char *groups, const char *const *files) {
    AUTO_FREE char *root = format_text("%s/%s", getenv("XDG_CACHE_HOME"), name);
    AUTO_FREE char *list = format_text("%s/groups", root);
    assert_succeeds(make_directories(root, 0700) && write_text_file(list, groups));
    for (; *files; files += 2) {
        AUTO_FREE char *path = format_text("%s/%s", root, files[0]);
        AUTO_FREE char *folder = format_text("%.*s", (int)(basename(path) - path - 1), path);
        assert_succeeds(make_directories(folder, 0700) && write_text_file(path, files[1]));
    }
    return control_group_caps(list, root);
}

TEST(version_2_takes_the_least_cap_above_the_process) {
    struct group_caps caps = caps_with(
        "two", "0::/a/b\n",
        (const char *[]){"a/memory.max", "2000000\n", "a/b/memory.max", "max\n", "a/cpu.max",
                         "max 100000\n", "a/b/cpu.max", "150000 100000\n", NULL});
    assert_int_equal(caps.memory, 2000000);
    assert_int_equal(caps.cores, 2);
}

/* A container sees its own group as the root, under a path that is the host's. */
TEST(version_1_has_a_folder_for_each_controller) {
    struct group_caps caps =
        caps_with("one", "5:cpu,cpuacct:/docker/x\n4:memory:/docker/x\n1:name=systemd:/\n",
                  (const char *[]){"memory/memory.limit_in_bytes", "536870912\n",
                                   "cpu,cpuacct/cpu.cfs_quota_us", "50000\n",
                                   "cpu,cpuacct/cpu.cfs_period_us", "100000\n", NULL});
    assert_int_equal(caps.memory, 536870912);
    assert_int_equal(caps.cores, 1);
}

TEST(no_quota_is_no_cap) {
    struct group_caps caps = caps_with("none", "5:cpu:/\n",
                                       (const char *[]){"cpu/cpu.cfs_quota_us", "-1\n",
                                                        "cpu/cpu.cfs_period_us", "100000\n", NULL});
    assert_true(caps.memory == UINT64_MAX);
    assert_int_equal(caps.cores, INT_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_least_cap_above_the_process),
        cmocka_unit_test(version_1_has_a_folder_for_each_controller),
        cmocka_unit_test(no_quota_is_no_cap)};
    return cmocka_run_group_tests(tests, make_cache, remove_cache);
}
