#include "engine/footprint.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

int64_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

/* It reads without stdio, which would allocate. The heap's spare room does not count. */
int64_t process_footprint(void) {
    char text[32] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    int64_t pages = read(file, text, sizeof text - 1) > 0 ? strtoll(text, NULL, 10) : 0;
    if (file >= 0)
        close(file);
    struct mallinfo2 heap = mallinfo2();
    return (pages ? pages * getpagesize() - (int64_t)heap.arena : (int64_t)heap.hblkhd) +
           (int64_t)heap.uordblks;
}
