#include "call/arena.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/error.h"
#include "core/number.h"

enum { SMALL_BYTES = 1 << 19, HUGE_PAGE = 1 << 21, REMOTE_SLOTS = 1 << 16 };

static bool refused(size_t bytes) {
    return FAIL("the system refused to map %s: %s", bytes_label((double)bytes).text,
                strerror(errno));
}

/* Inaccessible addresses: `size` of them on a huge page's boundary, with a guard on each side. */
static char *reserve(size_t size) {
    size_t padded = size + 2 * GUARD_BYTES;
    char *mapped = mmap(NULL, padded + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t skipped = -((uintptr_t)mapped + GUARD_BYTES) % HUGE_PAGE;
    munmap(mapped, skipped);
    munmap(mapped + skipped + padded, HUGE_PAGE - skipped);
    return mapped + skipped + GUARD_BYTES;
}

static void unreserve(char *start, size_t size) {
    if (start)
        munmap(start - GUARD_BYTES, size + 2 * GUARD_BYTES);
}

static bool map_twice(struct region *region) {
    int file = memfd_create("kbench", MFD_CLOEXEC), flags = MAP_SHARED | MAP_FIXED;
    char *writable = reserve(SMALL_BYTES), *read_only = reserve(SMALL_BYTES);
    bool mapped = file >= 0 && writable && read_only && ftruncate(file, SMALL_BYTES) == 0 &&
                  mmap(writable, SMALL_BYTES, PROT_READ | PROT_WRITE, flags, file, 0) == writable &&
                  mmap(read_only, SMALL_BYTES, PROT_READ, flags, file, 0) == read_only;
    if (mapped) {
        *region = (struct region){writable, SMALL_BYTES, read_only - writable};
    } else {
        unreserve(writable, SMALL_BYTES);
        unreserve(read_only, SMALL_BYTES);
    }
    close(file);
    return mapped;
}

/* The small region is a file, which a limit on the size of files can rule out. */
const struct region *arena_open(struct arena *arena, size_t bytes) {
    if (bytes <= SMALL_BYTES && (arena->small.start || map_twice(&arena->small)))
        return &arena->small;
    return arena_open_large(arena, bytes);
}

const struct region *arena_open_large(struct arena *arena, size_t bytes) {
    struct region *large = &arena->large;
    if (bytes > large->size || !large->start) {
        arena_release_large(arena);
        size_t size = roundup(MAX(bytes, 1), HUGE_PAGE);
        char *start = reserve(size);
        if (start) {
            *large = (struct region){start, size, 0};
            madvise(start, size, MADV_HUGEPAGE);
        }
        arena->locked = true;
    }
    if (!large->start ||
        (arena->locked && mprotect(large->start, large->size, PROT_READ | PROT_WRITE) != 0)) {
        (void)refused(bytes);
        return NULL;
    }
    arena->locked = false;
    return large;
}

void arena_lock(struct arena *arena, const struct region *region) {
    if (region == &arena->large)
        arena->locked = mprotect(region->start, region->size, PROT_READ) == 0;
}

void arena_release_large(struct arena *arena) {
    unreserve(arena->large.start, arena->large.size);
    arena->large = (struct region){0};
}

void arena_release(struct arena *arena) {
    arena_release_large(arena);
    if (arena->small.start)
        unreserve(arena->small.start + arena->small.to_read_only, SMALL_BYTES);
    unreserve(arena->small.start, SMALL_BYTES);
    arena->small = (struct region){0};
}

void *allocate_array(size_t bytes) {
    void *array;
    bool huge = bytes >= (size_t)2 * HUGE_PAGE;
    if (posix_memalign(&array, huge ? HUGE_PAGE : 64, MAX(bytes, 1)) != 0) {
        set_failure("there is not enough memory for an array of %s",
                    bytes_label((double)bytes).text);
        return NULL;
    }
    if (huge)
        madvise(array, bytes, MADV_HUGEPAGE); /* as NumPy does */
    return array;
}

/* Above AddressSanitizer's shadow memory and below where Linux loads programs. */
char *remote_address(int operand) {
    return (char *)(0x210000000000 + ((uintptr_t)operand << 42));
}

bool map_remote(char *at, size_t bytes, int protection) {
    char *mapped = mmap(at, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == at)
        return true;
    if (mapped == MAP_FAILED)
        return refused(bytes);
    munmap(mapped, bytes);
    return FAIL("the system refused the address %p", (void *)at);
}

static uintptr_t *remote_pages; /* that touch_remote() mapped: a hash set, at most half full */
static size_t remote_count;

static void forget_remote(void) {
    if (remote_count)
        memset(remote_pages, 0, REMOTE_SLOTS * sizeof *remote_pages);
    remote_count = 0;
}

void trim_remote(void) {
    if (remote_count <= REMOTE_SLOTS / 4)
        return;
    for (size_t slot = 0; slot < REMOTE_SLOTS; slot++)
        if (remote_pages[slot])
            munmap((void *)remote_pages[slot], (size_t)getpagesize());
    forget_remote();
}

bool touch_remote(char *at, size_t bytes) {
    if (!remote_pages) {
        if (!(remote_pages = calloc(REMOTE_SLOTS, sizeof *remote_pages)))
            return refused(REMOTE_SLOTS * sizeof *remote_pages);
        pthread_atfork(NULL, NULL, forget_remote);
    }
    size_t page_size = (size_t)getpagesize();
    for (uintptr_t page = (uintptr_t)at & -page_size; page < (uintptr_t)at + bytes;
         page += page_size) {
        size_t slot = page * 0x9e3779b97f4a7c15 >> 48;
        while (remote_pages[slot] && remote_pages[slot] != page)
            slot = (slot + 1) % REMOTE_SLOTS;
        if (remote_pages[slot])
            continue;
        if (remote_count == REMOTE_SLOTS / 2)
            return FAIL("too many distant pages are mapped");
        if (!map_remote((char *)page, page_size, PROT_READ | PROT_WRITE))
            return false;
        madvise((void *)page, page_size, MADV_DONTFORK); /* thousands would slow every fork */
        remote_pages[slot] = page;
        remote_count++;
    }
    return true;
}
