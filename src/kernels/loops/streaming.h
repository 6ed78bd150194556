/* The footprint, in bytes, from which stores bypass the caches. */
#pragma once

#include <stddef.h>

#if defined(KBENCH_BUILT_IN)
extern __attribute__((visibility("hidden"))) size_t streaming_bytes; /* from the machine's caches */
#define STREAMING_BYTES streaming_bytes
#elif !defined(STREAMING_BYTES)
#define STREAMING_BYTES ((size_t)32 << 20)
#endif
