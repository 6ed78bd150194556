/* The link names of the built-in kernels, such as avx2_sqrt_f32, and their order in a table. */
#pragma once

#include "kbench.h"

#define NAME_PASTE(isa, op, dtype) isa##_##op##_##dtype
#define KERNEL_NAME(isa, op, dtype) NAME_PASTE(isa, op, dtype)

/* KBENCH_OPS(EACH_KERNEL) expands the macro KERNEL(op, kind, dtype) for every op and dtype. */
#define EACH_KERNEL(op, kind, dtypes, aliases) KBENCH_##dtypes(KERNEL, op, kind)

#define KERNEL(op, kind, dtype) SLOT_##op##_##dtype,
enum kernel_slot { KBENCH_OPS(EACH_KERNEL) SLOT_repeat, SLOT_sum_counts, SLOT_ceiling, SLOT_COUNT };
#undef KERNEL

#ifdef VEC_ISA
#include "kernels/vec/types.h"

#pragma GCC visibility push(hidden)
#define KERNEL(op, kind, dtype) kbench_kernel KERNEL_NAME(VEC_ISA, op, dtype);
KBENCH_OPS(EACH_KERNEL)
#undef KERNEL

/* A variant hands the calls that its width does not help to the one below. */
#if LANE_BITS == 16 && !LANE_IS_FLOAT /* measured: sse4 gathers these in two thirds of the time */
#define BELOW_avx512 sse4
#else
#define BELOW_avx512 avx2
#endif
#define BELOW_avx2 sse4
#define BELOW_sse4 portable
#define BELOW_neon portable
#define BELOW_portable portable
#define BELOW_PASTE(isa) BELOW_##isa
#define BELOW(isa) BELOW_PASTE(isa)
#define KERNEL(op, kind, dtype) kbench_kernel KERNEL_NAME(BELOW(VEC_ISA), op, dtype);
KBENCH_OPS(EACH_KERNEL)
#undef KERNEL

kbench_kernel KERNEL_NAME(VEC_ISA, repeat, bytes), KERNEL_NAME(VEC_ISA, sum, counts),
    KERNEL_NAME(VEC_ISA, ceiling, bytes);
#pragma GCC visibility pop
#endif
