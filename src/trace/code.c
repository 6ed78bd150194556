#include "trace/code.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"
#include "engine/library.h"

/* In the order of loading, which is the same in every worker. */
static struct segment { uintptr_t start, end; } * segments;
static size_t segment_count;

/* kbench's own libraries come first, and the handler of breakpoints uses them. */
static size_t own_objects;

static int count_object(struct dl_phdr_info *object, size_t size, void *count) {
    (void)object, (void)size;
    ++*(size_t *)count;
    return 0;
}

__attribute__((constructor)) static void count_own_objects(void) {
    dl_iterate_phdr(count_object, &own_objects);
}

static int add_object(struct dl_phdr_info *object, size_t size, void *count) {
    count_object(object, size, count);
    if (*(size_t *)count <= own_objects || is_system_library(object->dlpi_name))
        return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + header->p_vaddr, end = start + header->p_memsz;
        uintptr_t page = start & -(uintptr_t)getpagesize();
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_X))
            continue;
        if (mprotect((void *)page, end - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
            return errno;
        APPEND(segments, segment_count, (struct segment){start, end});
    }
    return 0;
}

bool code_make_writable(void) {
    size_t count = 0;
    int error = dl_iterate_phdr(add_object, &count);
    return !error || FAIL("the system does not let breakpoints be set: %s", strerror(error));
}

static const struct segment *segment_of(uintptr_t address) {
    for (size_t i = 0; i < segment_count; i++)
        if (address >= segments[i].start && address + breakpoint_size <= segments[i].end)
            return &segments[i];
    return NULL;
}

bool is_users_code(uintptr_t address) {
    return segment_of(address);
}

bool is_same_code(uintptr_t a, uintptr_t b) {
    return segment_of(a) && segment_of(a) == segment_of(b);
}

struct code code_read(uintptr_t address) {
    const struct segment *segment = segment_of(address);
    struct code code = {
        address, segment ? MIN(segment->end - address, LONGEST_INSTRUCTION) : 0, {0}};
    memcpy(code.bytes, (const void *)address, code.size);
    return code;
}

/* In one store, since another thread may be running this code. */
void code_write(uintptr_t address, const uint8_t *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, breakpoint_size);
    if (breakpoint_size == sizeof word)
        *(volatile uint32_t *)address = word;
    else
        *(volatile uint8_t *)address = *bytes;
    __builtin___clear_cache((char *)address, (char *)address + breakpoint_size);
}

uint64_t code_key(uintptr_t address) {
    const struct segment *segment = segment_of(address);
    return (uint64_t)(segment - segments) << 40 | (address - segment->start);
}
