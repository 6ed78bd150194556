/* Where an instruction is, in words. */
#pragma once

#include <stdint.h>

/* "libmine.so+0x11ca (negate+0xca) at mine.c:42", with as much of that as the library tells. The
 * offset is the one that addr2line takes. In a worker that has loaded the library. To be freed. */
char *code_place(uintptr_t address);
