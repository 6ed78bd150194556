#include "core/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"

static char *read_system_file(const char *path) {
    return read_file(path, 1 << 24, NULL);
}

#ifdef __x86_64__
static void describe_cpu(struct machine *machine) {
    unsigned brand[13] = {0};
    for (unsigned leaf = 0x80000002, *word = brand; leaf <= 0x80000004; leaf++, word += 4)
        __cpuid(leaf, word[0], word[1], word[2], word[3]);
    char *rest = (char *)brand;
    /* Virtual machines give many generations one brand, such as "AMD EPYC". */
    unsigned id, vendor[3];
    __cpuid(1, id, vendor[0], vendor[1], vendor[2]);
    bool virtual = vendor[1] >> 31;
    snprintf(machine->cpu, sizeof machine->cpu, "%.48s (family %u, model %u)",
             next_field(&rest, ""), (id >> 8 & 0xf) + (id >> 20 & 0xff),
             (id >> 4 & 0xf) | (id >> 12 & 0xf0));
    __cpuid(0x40000000, id, vendor[0], vendor[1], vendor[2]);
    machine->emulated = virtual && memcmp(vendor, "TCGTCGTCGTCG", sizeof vendor) == 0;

    char *end = stpcpy(machine->features, "sse2");
#define NOTE_FEATURE(name) end = stpcpy(end, __builtin_cpu_supports(name) ? " " name : "")
    NOTE_FEATURE("ssse3");
    NOTE_FEATURE("sse4.1");
    NOTE_FEATURE("sse4.2");
    NOTE_FEATURE("avx");
    NOTE_FEATURE("avx2");
    NOTE_FEATURE("fma");
    NOTE_FEATURE("avx512f");
    NOTE_FEATURE("avx512bw");
    NOTE_FEATURE("avx512dq");
    NOTE_FEATURE("avx512vl");
    NOTE_FEATURE("avx512vbmi");
    NOTE_FEATURE("avx512vbmi2");
}
#else
static void describe_cpu(struct machine *machine) {
    AUTO_FREE char *id =
        read_system_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    unsigned long long midr = id ? strtoull(id, NULL, 16) : 0;
    snprintf(machine->cpu, sizeof machine->cpu, "ARM (implementer 0x%02llx, part 0x%03llx)",
             midr >> 24 & 0xff, midr >> 4 & 0xfff);
    snprintf(machine->features, sizeof machine->features, "neon");
}
#endif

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
    return &machine;
}

/* A cap on any group above the process's own binds it too. */
static uint64_t control_group_limit(void) {
    uint64_t limit = UINT64_MAX;
    AUTO_FREE char *groups = read_system_file("/proc/self/cgroup");
    char *rest = groups ? strstr(groups, "0::/") : NULL;
    if (!rest)
        return limit;
    AUTO_FREE char *group = format_text("%s/", next_field(&rest, "\n") + 3);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        AUTO_FREE char *path = format_text("/sys/fs/cgroup%s/memory.max", group);
        AUTO_FREE char *text = read_system_file(path);
        uint64_t cap = text ? strtoull(text, NULL, 10) : 0;
        if (cap)
            limit = MIN(limit, cap);
    }
    return limit;
}

uint64_t memory_limit(void) {
    static uint64_t limit;
    if (limit)
        return limit;
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t group = control_group_limit();
    limit = MIN(MIN(physical, group), MIN(space.rlim_cur, data.rlim_cur));
    return limit;
}
