#include "trace/code.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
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

static int add_segment(uintptr_t start, uintptr_t end) {
    uintptr_t page = start & -(uintptr_t)getpagesize();
    if (mprotect((void *)page, end - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return errno;
    APPEND(segments, segment_count, (struct segment){start, end});
    return 0;
}

struct object_search {
    uintptr_t function;
    size_t count;
};

/* A system library is traced only if the function is its own. Of those that kbench has loaded for
 * itself, the handler does without libm alone. */
static int add_object(struct dl_phdr_info *object, size_t size, void *context) {
    struct object_search *search = context;
    count_object(object, size, &search->count);
    if (search->count <= own_objects && !after_prefix(basename(object->dlpi_name), "libm.so"))
        return 0;
    int error = 0;
    for (int i = 0; i < object->dlpi_phnum && !error; i++) {
        const Elf64_Phdr *header = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + header->p_vaddr, end = start + header->p_memsz;
        bool has_function = search->function >= start && search->function < end;
        if (header->p_type == PT_LOAD && header->p_flags & PF_X &&
            (has_function || !is_system_library(object->dlpi_name)))
            error = add_segment(start, end);
    }
    return error;
}

/* Between these lies kbench's own code, without the stubs by which the handler too calls libc. */
extern const char own_code_start[] __asm__("_start"), own_code_end[] __asm__("_fini");

bool code_make_writable(uintptr_t function) {
    uintptr_t start = (uintptr_t)own_code_start, end = (uintptr_t)own_code_end;
    segment_count = 0;
    int error = function >= start && function < end
                    ? add_segment(start, end)
                    : dl_iterate_phdr(add_object, &(struct object_search){function, 0});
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
