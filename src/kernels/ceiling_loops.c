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
        UNROLLED_BY(2)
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

/* Where read_up_to would be after reading up to `limit`. */
INLINE ptrdiff_t resume_at(struct stream stream, ptrdiff_t limit) {
    if (stream.step > VEC_BYTES)
        return (limit + stream.step - 1) / stream.step * stream.step;
    return (limit & -4 * VEC_BYTES) + (ptrdiff_t)(-(uintptr_t)stream.start % VEC_BYTES);
}

enum { BLOCK_BYTES = 256 };

INLINE void write_block(char *out, bool streaming) {
    vec block[BLOCK_BYTES / VEC_BYTES];
    UNROLLED
    for (int k = 0; k < BLOCK_BYTES / VEC_BYTES; k++)
        block[k] = splat(1);
    store_block(out, block, BLOCK_BYTES / VEC_BYTES, streaming, false);
}

/* Goes through `bytes` of an aligned output, or of none, in the kernels' order, and reads each
 * input's share beside each block. */
INLINE void move_streams(const struct stream *inputs, int count, char *out, ptrdiff_t bytes,
                         ptrdiff_t block_bytes, bool streaming) {
    ptrdiff_t blocks = bytes / block_bytes, at[MAX_INPUTS], share[MAX_INPUTS];
    for (int k = 0; k < count; k++) {
        share[k] = inputs[k].bytes / blocks;
    }
    struct visit_order order = plan_visits(0, blocks * block_bytes, 1, 0, block_bytes);
    EACH_SEGMENT (order) {
        ptrdiff_t block = order.from / block_bytes;
        for (int k = 0; k < count; k++)
            at[k] = resume_at(inputs[k], block * share[k]);
        for (; block < order.to / block_bytes; block++) {
            for (int k = 0; k < count; k++)
                read_up_to(inputs[k], &at[k], (block + 1) * share[k]);
            if (out)
                write_block(out + block * BLOCK_BYTES, streaming);
        }
    }
    for (int k = 0; k < count; k++)
        read_up_to(inputs[k], &at[k], inputs[k].bytes);
}

static void read_streams(const struct stream *inputs, int count, ptrdiff_t bytes) {
    if (bytes >= BURST_BYTES && count > 1) {
        move_streams(inputs, count, NULL, bytes, BURST_BYTES, false);
    } else {
        for (int k = 0; k < count; k++)
            read_up_to(inputs[k], &(ptrdiff_t){resume_at(inputs[k], 0)}, inputs[k].bytes);
    }
}

/* So short an output is still in the store queue while the inputs are read. */
enum { SHORT_BYTES = 128 * VEC_BYTES };

INLINE void write_rest(struct stream out, ptrdiff_t at) {
    const vec ones = constant(1); /* or GCC calls memset */
    UNROLLED_BY(4)
    for (; at + VEC_BYTES <= out.bytes; at += VEC_BYTES)
        store(out.start + at, ones);
}

static void move_long(const struct stream *inputs, int count, struct stream out, bool streaming) {
    ptrdiff_t skew = (ptrdiff_t)(-(uintptr_t)out.start % LINE_BYTES), bytes = out.bytes - skew;
    if (count == 1)
        move_streams(inputs, 1, out.start + skew, bytes, BLOCK_BYTES, streaming);
    else
        move_streams(inputs, count, out.start + skew, bytes, BLOCK_BYTES, streaming);
    if (streaming)
        finish_streaming();
    write_rest(out, out.bytes - bytes % BLOCK_BYTES);
}

INLINE void move_bytes(const struct stream *inputs, int count, struct stream out, bool streaming) {
    if (out.bytes > SHORT_BYTES) {
        move_long(inputs, count, out, streaming);
        return;
    }
    write_rest(out, (ptrdiff_t)(-(uintptr_t)out.start % VEC_BYTES));
    for (int k = 0; k < count; k++)
        read_up_to(inputs[k], &(ptrdiff_t){0}, inputs[k].bytes);
}

/* A strided output is written an element at a time, and its gaps are left alone. */
static void move_to_strided(const struct stream *inputs, int count, char *out, ptrdiff_t step,
                            ptrdiff_t n) {
    enum { BLOCK = 32 };
    ptrdiff_t at[MAX_INPUTS], share[MAX_INPUTS],
        ahead = step <= LINE_BYTES / 2 ? 2 * BURST_BYTES : 0;
    for (int k = 0; k < count; k++) {
        at[k] = 0;
        share[k] = inputs[k].bytes / (n / BLOCK + 1);
    }
    for (ptrdiff_t i = 0, block = 1; i < n; block++) {
        for (int k = 0; k < count; k++)
            read_up_to(inputs[k], &at[k], block * share[k]);
        ptrdiff_t end = n - i < BLOCK ? n : i + BLOCK;
        for (; i + 8 <= end; i += 8) {
            char *p = out + i * step;
            __builtin_prefetch(p + ahead);
            UNROLLED
            for (int k = 0; k < 8; k++)
                *lane_address(&p, k, step) = 1;
        }
        for (; i < end; i++)
            out[i * step] = 1;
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
    const struct strategy strategy = {"", streaming ? 0 : SIZE_MAX, SIZE_MAX, 1, 0};
    map_dense((struct plan){.op = mix, .inputs = count}, args, out.bytes, steps, &strategy);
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
        read_streams(inputs, count, n * job->item_bytes);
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
    if (out.bytes > 0)
        move_bytes(inputs, steps[1] == 0 ? 1 : 2, out, job->streaming);
}
