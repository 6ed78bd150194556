/* A library's own function. It knows nothing of kbench. */
#pragma once

#include <stddef.h>

void my_sqrt(const float *in, float *out, size_t n);
