#include "core/control_group.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"

enum { LARGEST_FILE = 1 << 20 };

/* Number `index` on the file's line. A missing file, "max" and -1 all mean no cap, and give 0. */
static double read_number(const char *folder, const char *name, int index) {
    AUTO_FREE char *path = format_text("%s/%s", folder, name);
    AUTO_FREE char *text = read_file(path, LARGEST_FILE, NULL);
    char *rest = text, *field = NULL;
    for (int i = 0; i <= index; i++)
        field = next_field(&rest, " ");
    return field ? fmax(strtod(field, NULL), 0) : 0;
}

static void apply_folder(struct group_caps *caps, const char *folder) {
    double memory = read_number(folder, "memory.max", 0);
    double quota = read_number(folder, "cpu.max", 0), period = read_number(folder, "cpu.max", 1);
    if (period == 0) {
        quota = read_number(folder, "cpu.cfs_quota_us", 0);
        period = read_number(folder, "cpu.cfs_period_us", 0);
    }
    if (memory == 0)
        memory = read_number(folder, "memory.limit_in_bytes", 0);
    if (memory > 0 && memory < (double)caps->memory)
        caps->memory = (uint64_t)memory;
    if (quota > 0 && period > 0 && quota / period < caps->cores)
        caps->cores = (int)ceil(quota / period);
}

/* Each line is "id:controllers:path". Version 2 names no controller; version 1 has a folder for
 * each set of them. A cap on any group above the process's own binds it too. */
struct group_caps control_group_caps(const char *groups_file, const char *root) {
    struct group_caps caps = {UINT64_MAX, INT_MAX};
    AUTO_FREE char *groups = read_file(groups_file, LARGEST_FILE, NULL);
    for (char *lines = groups, *line; (line = next_field(&lines, "\n"));) {
        next_field(&line, ":");
        const char *controllers = next_field(&line, ":");
        if (!line ||
            (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")))
            continue;
        AUTO_FREE char *path = format_text("%s/", strcmp(line, "/") ? line : "");
        for (char *slash; (slash = strrchr(path, '/'));) {
            *slash = '\0';
            AUTO_FREE char *folder = format_text("%s/%s%s", root, controllers, path);
            apply_folder(&caps, folder);
        }
    }
    return caps;
}
