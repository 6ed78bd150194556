/* The memory that this process holds, to see whether a kernel adds to it. */
#pragma once

#include <stdint.h>

/* The bytes in use on the heap, and in all mappings. Only a change in it means anything. */
int64_t process_footprint(void);
