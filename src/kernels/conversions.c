/* The conversions' driver. Their operands differ in size, so it is compiled once for each ISA, with
 * bytes for lanes. Only contiguous operands have loops here; others pass through a buffer. */
#include "kernels/loops/map.h"
#include "kernels/names.h"
#include "kernels/ops/convert.h"

#define PARAMETERS char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *strategy
#define EACH_VECTOR(k, formats, format)                                                            \
    UNROLLED                                                                                       \
    for (ptrdiff_t k = 0; k < MOST_BATCH_VECTORS; k++)                                             \
        if (k < batch_vectors(formats, format))

enum {
    BUFFERED_ELEMENTS = 512, /* both buffers then take at most 6 KiB of the first cache */
    LEAST_BUFFERED = 16      /* fewer strided elements go singly */
};

INLINE void convert_batch(struct formats formats, const char *x, char *out,
                          struct memory_hints hints) {
    vec in[MOST_BATCH_VECTORS], results[MOST_BATCH_VECTORS];
    const bool widens = item_bytes(formats.from) == 2 || formats.to == FORMAT_f64;
    EACH_VECTOR (k, formats, formats.from) {
        if (FOLLOWS_STRATEGY && hints.input_distance && k * VEC_BYTES % LINE_BYTES == 0)
            __builtin_prefetch(x + k * VEC_BYTES + hints.input_distance);
        in[k] = (widens ? load_in_halves : load)(x + k * VEC_BYTES);
    }
    EACH_VECTOR (k, formats, formats.to)
        results[k] = op_convert(formats, in, (int)k);
    EACH_VECTOR (k, formats, formats.to) {
        (hints.streaming ? store_streaming : store)(out + k * VEC_BYTES, results[k]);
        keep_memory_order();
    }
}

/* Converts the batches that start in elements [from, to). */
INLINE void convert_range(struct formats formats, const char *x, char *out, ptrdiff_t from,
                          ptrdiff_t to, struct memory_hints hints) {
    UNROLLED_BY(2)
    for (ptrdiff_t i = from; i < to; i += batch_elements(formats))
        convert_batch(formats, x + i * item_bytes(formats.from), out + i * item_bytes(formats.to),
                      hints);
}

/* The same, as the strategy asks. The order of visits counts the output's bytes. */
INLINE void convert_routed(struct formats formats, const char *x, char *out, ptrdiff_t from,
                           ptrdiff_t to, size_t bytes, const struct strategy *strategy) {
    const ptrdiff_t size = item_bytes(formats.to);
    struct memory_hints hints = {.streaming = VEC_X86 && bytes >= strategy->streaming_bytes &&
                                              (uintptr_t)(out + from * size) % VEC_BYTES == 0,
                                 .input_distance =
                                     input_distance_for(strategy, bytes, item_bytes(formats.from))};
    struct visit_order order =
        plan_visits(from * size, to * size, fronts_for(strategy, bytes), from * size, BURST_BYTES);
    EACH_SEGMENT (order)
        convert_range(formats, x, out, order.from / size, order.to / size, hints);
    if (hints.streaming)
        finish_streaming();
}

/* For at least one batch. The first and the last overlap the body, whose stores start a line. */
INLINE void convert_dense(struct formats formats, const char *x, char *out, ptrdiff_t n,
                          const struct strategy *strategy) {
    const struct memory_hints none = {0};
    const ptrdiff_t size = item_bytes(formats.to), last = n - batch_elements(formats);
    size_t bytes = (size_t)(n * (item_bytes(formats.from) + size));
    ptrdiff_t from = 0;
    if (n >= 8 * LINE_BYTES / size) {
        from = (ptrdiff_t)(-(uintptr_t)out % LINE_BYTES) / size;
        convert_range(formats, x, out, 0, from, none);
    }
    if (FOLLOWS_STRATEGY &&
        UNLIKELY(bytes >= strategy->streaming_bytes || bytes >= strategy->fronts_bytes))
        convert_routed(formats, x, out, from, last, bytes, strategy);
    else
        convert_range(formats, x, out, from, last, none);
    convert_batch(formats, x + last * item_bytes(formats.from), out + last * size, none);
}

INLINE void convert_singly(struct formats formats, char **args, ptrdiff_t n,
                           const ptrdiff_t *steps) {
    const char *x = args[0];
    char *out = args[1];
    ROLLED
    for (ptrdiff_t i = 0; i < n; i++) {
        uint64_t bits = 0;
        __builtin_memcpy(&bits, x + i * steps[0], (size_t)item_bytes(formats.from));
        const vec in[MOST_BATCH_VECTORS] = {(vec)(vec_u64){bits}};
        bits = ((vec_u64)op_convert(formats, in, 0))[0];
        __builtin_memcpy(out + i * steps[1], &bits, (size_t)item_bytes(formats.to));
    }
}

#if VEC_MASKS
/* For contiguous elements, fewer than a batch. */
INLINE void convert_short(struct formats formats, const char *x, char *out, ptrdiff_t n) {
    vec in[MOST_BATCH_VECTORS];
    const char *end = out + n * item_bytes(formats.to);
    EACH_VECTOR (k, formats, formats.from)
        in[k] = load_before(x + n * item_bytes(formats.from), x + k * VEC_BYTES);
    EACH_VECTOR (k, formats, formats.to)
        if (out + k * VEC_BYTES < end)
            store_before(end, out + k * VEC_BYTES, op_convert(formats, in, (int)k));
}
#endif

/* The absolute value of an unsigned integer is a copy, and those kernels have every layout. */
static void copy_items(char *to, ptrdiff_t to_step, char *from, ptrdiff_t from_step, ptrdiff_t n,
                       ptrdiff_t size, void *strategy) {
    kbench_kernel *copy = size == 2   ? KERNEL_NAME(VEC_ISA, abs, u16)
                          : size == 4 ? KERNEL_NAME(VEC_ISA, abs, u32)
                                      : KERNEL_NAME(VEC_ISA, abs, u64);
    copy((char *[]){from, to}, &n, (const ptrdiff_t[]){from_step, to_step}, strategy);
}

/* `kernel` sees only contiguous operands. */
OUTLINE void convert_buffered(PARAMETERS, kbench_kernel *kernel, struct formats formats) {
    _Alignas(LINE_BYTES) char buffers[2][8 * BUFFERED_ELEMENTS];
    const ptrdiff_t sizes[] = {item_bytes(formats.from), item_bytes(formats.to)};
    for (ptrdiff_t i = 0; i < dims[0]; i += BUFFERED_ELEMENTS) {
        ptrdiff_t n = dims[0] - i < BUFFERED_ELEMENTS ? dims[0] - i : BUFFERED_ELEMENTS;
        char *x = args[0] + i * steps[0], *out = args[1] + i * steps[1];
        char *dense[] = {steps[0] == sizes[0] ? x : buffers[0],
                         steps[1] == sizes[1] ? out : buffers[1]};
        if (dense[0] != x)
            copy_items(dense[0], sizes[0], x, steps[0], n, sizes[0], strategy);
        kernel(dense, &n, sizes, strategy);
        if (dense[1] != out)
            copy_items(out, steps[1], dense[1], sizes[1], n, sizes[1], strategy);
    }
}

INLINE void convert(struct formats formats, kbench_kernel *kernel, PARAMETERS) {
    bool dense = steps[0] == item_bytes(formats.from) && steps[1] == item_bytes(formats.to);
    if (LIKELY(dense && dims[0] >= batch_elements(formats)))
        convert_dense(formats, args[0], args[1], dims[0], strategy);
#if VEC_MASKS
    else if (dense)
        convert_short(formats, args[0], args[1], dims[0]);
#endif
    else if (dims[0] < LEAST_BUFFERED) /* as is any contiguous call that gets this far */
        convert_singly(formats, args, dims[0], steps);
    else
        convert_buffered(args, dims, steps, strategy, kernel, formats);
}

#define DEFINE_KERNEL(to, kind, from)                                                              \
    void KERNEL_NAME(VEC_ISA, to_##to, from)(PARAMETERS) {                                         \
        convert((struct formats){FORMAT_##from, FORMAT_##to}, KERNEL_NAME(VEC_ISA, to_##to, from), \
                args, dims, steps, strategy);                                                      \
    }
KBENCH_NOT_F16(DEFINE_KERNEL, f16, CONVERSION)
KBENCH_NOT_BF16(DEFINE_KERNEL, bf16, CONVERSION)
KBENCH_NOT_F32(DEFINE_KERNEL, f32, CONVERSION)
KBENCH_NOT_F64(DEFINE_KERNEL, f64, CONVERSION)
