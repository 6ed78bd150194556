/* What a container allows this process, under version 1 or 2 of Linux's control groups. */
#pragma once

#include <stdint.h>

#define PROCESS_GROUPS "/proc/self/cgroup"
#define GROUP_ROOT "/sys/fs/cgroup"

/* Each is its type's largest value where there is no cap. */
struct group_caps {
    uint64_t memory;
    int cores; /* the CPU quota, rounded up */
};

/* `groups_file` lists the process's groups, whose folders are below `root`. */
struct group_caps control_group_caps(const char *groups_file, const char *root);
