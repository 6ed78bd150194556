/* One long job over an array, shared among threads. */
#pragma once

#include <stdint.h>

/* Does elements [from, from + length). It may run beside itself, on other elements. */
typedef void piece_of_work(void *context, int64_t from, int64_t length);

/* Covers [0, length) once, on the caller's thread and up to `threads` - 1 others, which have all
 * ended when it returns. A short job, or one for which the system refuses threads, takes fewer. */
void work_in_pieces(int64_t length, int threads, piece_of_work *work, void *context);
