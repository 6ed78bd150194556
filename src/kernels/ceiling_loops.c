/* The ceiling at one vector width. Compiled once for each ISA; VEC_DTYPE is u8. */
#include <stdlib.h>

#include "kernels/ceiling.h"
#include "kernels/loops/map.h"
#include "kernels/names.h"

/* An operand's bytes, walked upwards whatever its step. */
struct stream {
    char *start;
    ptrdiff_t bytes;
    ptrdiff_t step; /* from one access to the next: VEC_BYTES, or more for a byte at a time */
};

static struct stream stream_of(char *first, ptrdiff_t n, ptrdiff_t step, ptrdiff_t item_bytes) {
    ptrdiff_t distance = labs(step);
    return (struct stream){step < 0 ? first + (n - 1) * step : first,
                           (n - 1) * distance + item_bytes,
                           distance > VEC_BYTES ? distance : VEC_BYTES};
}

/* Reads the stream from *at up to `limit`. */
INLINE void read_up_to(struct stream stream, ptrdiff_t *at, ptrdiff_t limit) {
    typedef vec loose_vec __attribute__((aligned(1), may_alias));
    const char *p = stream.start + *at, *end = stream.start + limit;
    if (stream.step > VEC_BYTES) {
        UNROLLED_TWICE
        for (; p < end; p += stream.step)
            (void)*(const volatile char *)p;
    } else {
        for (; end - p >= 4 * (ptrdiff_t)VEC_BYTES; p += 4 * (ptrdiff_t)VEC_BYTES) {
            UNROLLED
            for (int k = 0; k < 4; k++)
                (void)((const volatile loose_vec *)p)[k];
        }
    }
    *at = p - stream.start;
}

enum { BLOCK_VECTORS = 8, BLOCK_BYTES = BLOCK_VECTORS * VEC_BYTES };

/* Reads the inputs in step with the blocks of a contiguous output, or of none. */
INLINE void move_streams(const struct stream *inputs, int count, char *out, ptrdiff_t blocks,
                         bool streaming) {
    ptrdiff_t at[MAX_INPUTS], limit[MAX_INPUTS], share[MAX_INPUTS];
    for (int k = 0; k < count; k++) {
        limit[k] = 0;
        at[k] =
            inputs[k].step > VEC_BYTES ? 0 : (ptrdiff_t)(-(uintptr_t)inputs[k].start % VEC_BYTES);
        share[k] = inputs[k].bytes / blocks;
    }
    for (; blocks > 0; blocks--) {
        for (int k = 0; k < count; k++)
            read_up_to(inputs[k], &at[k], limit[k] += share[k]);
        if (out == NULL)
            continue;
        UNROLLED
        for (int k = 0; k < BLOCK_VECTORS; k++, out += VEC_BYTES)
            put(out, 1, splat(1), streaming);
    }
    for (int k = 0; k < count; k++)
        read_up_to(inputs[k], &at[k], inputs[k].bytes);
}

static void move_bytes(const struct stream *inputs, int count, struct stream out, bool streaming) {
    ptrdiff_t skew = (ptrdiff_t)(-(uintptr_t)out.start % VEC_BYTES);
    ptrdiff_t blocks = (out.bytes - skew) / BLOCK_BYTES;
    if (blocks <= 0)
        move_streams(inputs, count, NULL, 1, false);
    else if (count == 1 && !streaming)
        move_streams(inputs, 1, out.start + skew, blocks, false);
    else if (count == 1)
        move_streams(inputs, 1, out.start + skew, blocks, true);
    else
        move_streams(inputs, count, out.start + skew, blocks, streaming);
    if (streaming)
        finish_streaming();
    ptrdiff_t at = blocks > 0 ? skew + blocks * BLOCK_BYTES : 0;
    for (; at + VEC_BYTES <= out.bytes; at += VEC_BYTES)
        store(out.start + at, splat(1));
}

/* A strided output is written an element at a time, and its gaps are left alone. */
static void move_to_strided(const struct stream *inputs, int count, char *out, ptrdiff_t step,
                            ptrdiff_t n) {
    enum { BLOCK = 32 };
    ptrdiff_t at[MAX_INPUTS] = {0}, share[MAX_INPUTS];
    for (int k = 0; k < count; k++)
        share[k] = inputs[k].bytes / (n / BLOCK + 1);
    for (ptrdiff_t i = 0, block = 1; i < n; block++) {
        for (int k = 0; k < count; k++)
            read_up_to(inputs[k], &at[k], block * share[k]);
        ptrdiff_t end = n - i < BLOCK ? n : i + BLOCK;
        _Pragma("GCC unroll 4") for (; i < end; i++) out[i * step] = 1;
    }
}

INLINE vec mix_one(const vec *in) {
    return in[0];
}

INLINE vec mix_two(const vec *in) {
    return in[0] | in[1];
}

INLINE vec mix_three(const vec *in) {
    return in[0] | in[1] | in[2];
}

/* Contiguous operands go through the kernels' own driver. */
INLINE void move_dense(vec_op *mix, int count, const struct stream *inputs, struct stream out,
                       bool streaming) {
    static const ptrdiff_t steps[] = {1, 1, 1, 1};
    char *args[4];
    for (int k = 0; k < count; k++)
        args[k] = inputs[k].start;
    args[count] = out.start;
    if (streaming)
        map_dense((struct plan){mix, count, .stores = STORES_STREAMING}, args, out.bytes, steps);
    else
        map_dense((struct plan){mix, count, .stores = STORES_CACHED}, args, out.bytes, steps);
}

static void move_elements(const struct ceiling_job *job, char **args, ptrdiff_t n,
                          const ptrdiff_t *steps) {
    struct stream inputs[MAX_INPUTS];
    int count = 0;
    bool dense = true;
    for (int k = 0; k < job->inputs; k++) {
        if (steps[k] != 0)
            inputs[count++] = stream_of(args[k], n, steps[k], job->item_bytes);
        dense &= steps[k] == 0 || labs(steps[k]) == job->item_bytes;
    }
    ptrdiff_t step = steps[job->inputs];
    struct stream out = stream_of(args[job->inputs], n, step, job->item_bytes);
    if (job->shape == CEILING_REDUCTION)
        move_streams(inputs, count, NULL, count > 1 ? n * job->item_bytes / 1024 + 1 : 1, false);
    else if (labs(step) != job->item_bytes)
        move_to_strided(inputs, count, out.start, labs(step), n);
    else if (dense && count == 1)
        move_dense(mix_one, 1, inputs, out, job->streaming);
    else if (dense && count == 2)
        move_dense(mix_two, 2, inputs, out, job->streaming);
    else if (dense && count == 3)
        move_dense(mix_three, 3, inputs, out, job->streaming);
    else
        move_bytes(inputs, count, out, job->streaming);
}

void KERNEL_NAME(VEC_ISA, ceiling, bytes)(char **args, const ptrdiff_t *dims,
                                          const ptrdiff_t *steps, void *data) {
    const struct ceiling_job *job = data;
    if (job->shape != CEILING_REPEAT) {
        if (dims[0] > 0)
            move_elements(job, args, dims[0], steps);
        return;
    }
    const struct stream inputs[] = {{args[0], dims[0] * dims[1] * dims[2], VEC_BYTES},
                                    {args[1], dims[1] * steps[1], VEC_BYTES}};
    struct stream out = {args[2], dims[0] * dims[3] * dims[2], VEC_BYTES};
    move_bytes(inputs, steps[1] == 0 ? 1 : 2, out, job->streaming);
}
