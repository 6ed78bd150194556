#include "verify/typical_layouts.h"

#include "core/memory.h"

struct listing {
    struct sweep *sweep;
    struct call *calls;
    size_t count;
};

static bool same_layout(const struct call *a, const struct call *b) {
    return memcmp(a->sizes, b->sizes, sizeof a->sizes) == 0 &&
           memcmp(a->steps, b->steps, sizeof a->steps) == 0 &&
           memcmp(a->gaps, b->gaps, sizeof a->gaps) == 0 &&
           memcmp(&a->counts, &b->counts, sizeof a->counts) == 0 && a->at_end == b->at_end &&
           a->in_place == b->in_place && a->twins == b->twins;
}

static void offer(struct listing *listing, struct call call) {
    struct layout layout;
    call.n = BLOCK_BYTES;
    struct call fitted = call;
    for (size_t i = 0; i < listing->count; i++)
        if (same_layout(&listing->calls[i], &call))
            return;
    if (sweep_admits(listing->sweep, &fitted, &layout))
        APPEND(listing->calls, listing->count, call);
}

static void offer_counts(struct listing *listing) {
    const int64_t chunks[] = {1, 2, 4, 8, 12, 16, 100};
    const struct counts counts[] = {{COUNTS_SHARED, 1, 1},   {COUNTS_SHARED, 2, 2},
                                    {COUNTS_SHARED, 3, 3},   {COUNTS_SHARED, 4, 4},
                                    {COUNTS_SHARED, 37, 37}, {COUNTS_RANGE, 0, 4}};
    struct call call = listing->sweep->plain;
    offer(listing, varied(listing->sweep, call, VARY_ODD_ADDRESS));
    for (size_t i = 0; i < COUNT_OF(chunks) * COUNT_OF(counts); i++) {
        call.sizes[SIZE_CHUNK] = chunks[i / COUNT_OF(counts)];
        call.counts = counts[i % COUNT_OF(counts)];
        offer(listing, call);
    }
    call.sizes[SIZE_OUTER] = MANY_ROWS; /* which may share the work on counts that vary */
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        call.sizes[SIZE_CHUNK] = chunks[i];
        offer(listing, call);
    }
}

static void offer_for_operand(struct listing *listing, int operand) {
    const int64_t strides[] = {0, 2, -1};
    struct call plain = listing->sweep->plain;
    const struct op *op = plain.op;
    for (size_t i = 0; i < COUNT_OF(strides) && can_stride(&plain, operand); i++) {
        struct call call = plain;
        set_stride(&call, operand, (struct stride){strides[i], 0});
        if (call_has_array(&plain, operand) && (strides[i] || operand < op->output))
            offer(listing, call);
        for (int other = 0; other < op->output && !strides[i]; other++)
            if (call_has_array(&call, other) && operand < op->output) {
                offer(listing, in_place(call, other));
                offer(listing, varied(listing->sweep, call, VARY_INPUTS_BACKWARDS));
            }
    }
    if (operand < op->output && call_has_array(&plain, operand)) {
        offer(listing, in_place(plain, operand));
        offer(listing, in_place(varied(listing->sweep, plain, VARY_MISALIGNED), operand));
        offer(listing, in_place(varied(listing->sweep, plain, VARY_STRIDE_2), operand));
    }
}

struct call *typical_layouts(struct sweep *sweep, size_t *count) {
    struct listing listing = {.sweep = sweep};
    offer(&listing, sweep->plain);
    if (op_has_counts(sweep->op)) {
        offer_counts(&listing);
    } else {
        EACH_OPERAND (i, sweep->op)
            offer_for_operand(&listing, i);
        for (int variation = 0; variation < VARY_AT_END; variation++)
            offer(&listing, varied(sweep, sweep->plain, (enum variation)variation));
    }
    *count = listing.count;
    return listing.calls;
}

struct call *typical_layouts_of_both_forms(struct sweep *sweep, size_t *count) {
    size_t second_count = 0;
    struct sweep second = *sweep;
    struct call *layouts = typical_layouts(sweep, count);
    AUTO_FREE struct call *more =
        make_second_form(&second.plain) ? typical_layouts(&second, &second_count) : NULL;
    for (size_t i = 0; i < second_count; i++)
        APPEND(layouts, *count, more[i]);
    return layouts;
}
