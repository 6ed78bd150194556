/* The memory that this process holds, to see whether a kernel adds to it. */
#pragma once

#include <stdint.h>

/* The bytes that malloc has handed out. It needs no system call. */
int64_t heap_in_use(void);

/* The bytes in use on the heap, and in all mappings. Only a change in it means anything. */
int64_t process_footprint(void);
