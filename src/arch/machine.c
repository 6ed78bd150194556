#include "arch/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "arch/cpu.h"
#include "core/control_group.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

static char *read_system_file(const char *path) {
    return read_file(path, 1 << 24, NULL);
}

static long cache_figure(int index, const char *name) {
    AUTO_FREE char *path =
        format_text("/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, name);
    AUTO_FREE char *text = read_system_file(path);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Linux lists a level's data cache before its instruction cache, in KiB. */
static void describe_caches(struct machine *machine) {
    long level;
    for (int index = 0; (level = cache_figure(index, "level")) > 0; index++)
        if (level <= CACHE_LEVELS && !machine->caches[level - 1])
            machine->caches[level - 1] = 1024 * cache_figure(index, "size");
}

/* An emulator that runs one program passes it off as /proc/self/exe, but forgets the thread. */
static bool runs_inside_another_program(void) {
    char claimed[PATH_MAX] = "", actual[PATH_MAX] = "";
    return readlink("/proc/self/exe", claimed, sizeof claimed - 1) > 0 &&
           readlink("/proc/thread-self/exe", actual, sizeof actual - 1) > 0 &&
           strcmp(claimed, actual) != 0;
}

const struct machine *this_machine(void) {
    static struct machine machine;
    if (machine.cores)
        return &machine;
    describe_cpu(&machine);
    describe_caches(&machine);
    machine.emulated |= runs_inside_another_program();
    struct utsname system;
    uname(&system);
    snprintf(machine.os, sizeof machine.os, "%s %s %s", system.sysname, system.release,
             system.machine);
    cpu_set_t allowed;
    machine.cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    machine.cores = MIN(machine.cores, control_group_caps(PROCESS_GROUPS, GROUP_ROOT).cores);
    return &machine;
}

uint64_t memory_limit(void) {
    static uint64_t limit;
    if (limit)
        return limit;
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t group = control_group_caps(PROCESS_GROUPS, GROUP_ROOT).memory;
    limit = MIN(MIN(physical, group), MIN(space.rlim_cur, data.rlim_cur));
    return limit;
}

bool memory_holds(double bytes) {
    if (bytes >= 0x1p63)
        return FAIL("its size overflows 64 bits");
    return bytes <= (double)memory_limit() ||
           FAIL("it needs %s of memory, and there is %s", bytes_label(bytes).text,
                bytes_label((double)memory_limit()).text);
}
