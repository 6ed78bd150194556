/* The checks of an op with counts, whose paths depend on the chunk's size, the counts and the rows.
 */
#include <sys/param.h>

#include "core/memory.h"
#include "kernels/strategy.h"
#include "verify/checks.h"

enum { TWO_BLOCKS = 2 * BLOCK_BYTES + 1 };

static const int64_t vector_chunks[] = {1, 2, 4, 8, 16};

static struct call with_counts(const struct sweep *sweep, int64_t chunk, struct counts counts) {
    struct call call = sweep->plain;
    call.sizes[SIZE_CHUNK] = chunk;
    call.counts = counts;
    return call;
}

static struct counts shared(int64_t count) {
    return (struct counts){COUNTS_SHARED, count, count};
}

static struct counts range(int64_t low, int64_t high) {
    return (struct counts){COUNTS_RANGE, low, high};
}

/* Roughly the bytes of output that one chunk of each row gives. */
static int64_t run_bytes(const struct call *call) {
    int64_t mean = (call->counts.low + call->counts.high) / 2;
    mean /= call->counts.kind == COUNTS_SPARSE ? 8 : call->counts.kind == COUNTS_SKEWED ? 32 : 1;
    return MAX(call->sizes[SIZE_OUTER] * call->sizes[SIZE_CHUNK] * MAX(mean, 1), 1);
}

static void try_anywhere(struct sweep *sweep, struct call call) {
    call.first = sweep_random(sweep, 1 << 30);
    if (sweep_random(sweep, 4) == 0)
        call.pattern = PATTERN_SPECIAL;
    sweep_try(sweep, &call);
}

static void try_both_ends(struct sweep *sweep, struct call call, double weight) {
    int64_t cost = call.n * run_bytes(&call) / MAX(call.sizes[SIZE_CHUNK], 1);
    for (int end = 0; end < 2; end++) {
        call.at_end = end ? all_operands(call.op) : 0;
        if (sweep_affords(sweep, cost, weight))
            try_anywhere(sweep, call);
    }
}

static void try_lengths(struct sweep *sweep, struct call call, double weight) {
    for (call.n = 0; call.n <= MAX(TWO_BLOCKS / MAX(call.sizes[SIZE_CHUNK], 1), 9); call.n++)
        try_both_ends(sweep, call, weight);
}

void check_count_lengths(struct sweep *sweep) {
    const struct counts each[] = {
        range(1, 1),  range(0, 1),           range(0, 3), range(0, 7),
        range(1, 40), {COUNTS_SPARSE, 1, 9}, range(0, 0), {COUNTS_SKEWED, 0, 300}};
    try_lengths(sweep, sweep->plain, 4);
    for (size_t i = 0; i < COUNT_OF(vector_chunks); i++) {
        for (int64_t count = 0; count <= 17; count++)
            try_lengths(sweep, with_counts(sweep, vector_chunks[i], shared(count)),
                        count <= 4 ? 1 : 0.25);
        for (size_t j = 0; j < COUNT_OF(each); j++)
            try_lengths(sweep, with_counts(sweep, vector_chunks[i], each[j]), 0.5);
    }
}

static void try_count(struct sweep *sweep, int64_t chunk, int64_t count) {
    double weight = count <= 130 ? 4 : 1;
    struct call call = with_counts(sweep, chunk, shared(count));
    for (call.n = 1; call.n <= 3; call.n++)
        try_both_ends(sweep, call, 2 * weight);
    call.n = 4 + sweep_random(sweep, 64);
    try_both_ends(sweep, call, 2 * weight);
    call.n = 2100 / chunk + sweep_random(sweep, 512); /* enough for a table of shuffles to pay */
    if (count * chunk <= 260)
        try_both_ends(sweep, call, 128);

    for (int place = 0; place < 4; place++) { /* first, last, anywhere and everywhere */
        call = with_counts(sweep, chunk, range(place % 2, 3));
        call.n = 1 + sweep_random(sweep, place == 3 ? 8 : 80);
        int64_t at = place == 1 ? call.n - 1 : place == 2 ? sweep_random(sweep, call.n) : 0;
        call_plant(&call, sweep->op->counts, at, place == 3 ? call.n : 1, (uint64_t)count);
        try_both_ends(sweep, call, weight * 16 / (double)(16 + count));
    }
}

/* Runs of zeros at either end leave a kernel that stores ahead with nowhere to store. */
static void try_zeros(struct sweep *sweep, int64_t chunk) {
    for (int64_t zeros = 1; zeros <= 70; zeros++)
        for (int side = 1; side <= 3; side++) {
            struct call call = with_counts(sweep, chunk, range(1, 1 + sweep_random(sweep, 9)));
            call.n = zeros + sweep_random(sweep, 100);
            call.sizes[SIZE_OUTER] = 1 + sweep_random(sweep, 2);
            call_plant(&call, sweep->op->counts, 0, side & 1 ? zeros : 0, 0);
            call_plant(&call, sweep->op->counts, call.n - zeros, side & 2 ? zeros : 0, 0);
            try_both_ends(sweep, call, 4);
        }
}

void check_counts(struct sweep *sweep) {
    const int64_t chunks[] = {1, 2, 4, 8, 16, 3, 12, 32};
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        for (int64_t count = 0; count <= MAX(TWO_BLOCKS / chunks[i], 70); count++)
            try_count(sweep, chunks[i], count);
        try_zeros(sweep, chunks[i]);
    }
}

static void try_chunk(struct sweep *sweep, int64_t chunk) {
    const struct counts kinds[] = {shared(0),
                                   shared(1),
                                   shared(2),
                                   shared(3),
                                   shared(4),
                                   shared(7),
                                   shared(33),
                                   range(0, 3),
                                   range(1, 9),
                                   range(0, 70),
                                   {COUNTS_SPARSE, 1, 9}};
    const int64_t outers[] = {1, 2, 3, 17, 0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        for (size_t j = 0; j < COUNT_OF(outers); j++) {
            struct call call = with_counts(sweep, chunk, kinds[i]);
            call.sizes[SIZE_OUTER] = outers[j];
            const int64_t lengths[] = {1, 2 + sweep_random(sweep, 7),
                                       9 + sweep_random(sweep, 1 + 1024 / MAX(chunk, 1))};
            for (size_t k = 0; k < COUNT_OF(lengths); k++) {
                call.n = lengths[k];
                try_both_ends(sweep, call, chunk > 64 ? 0.25 : 1);
            }
        }
}

void check_chunks(struct sweep *sweep) {
    const int64_t larger[] = {96,  100, 127, 128, 129,  255,  256,
                              257, 511, 512, 513, 1025, 4096, 4099};
    for (int64_t chunk = 0; chunk <= 72; chunk++)
        try_chunk(sweep, chunk);
    for (size_t i = 0; i < COUNT_OF(larger); i++)
        try_chunk(sweep, larger[i]);
}

static struct call random_counts(struct sweep *sweep, int64_t bytes) {
    int64_t high = 1 + sweep_random(sweep, (int64_t)2 << sweep_random(sweep, 8));
    const struct counts kinds[] = {shared(high),
                                   shared(high),
                                   range(0, high),
                                   range(high / 2, high),
                                   {COUNTS_SPARSE, 1, high},
                                   {COUNTS_SKEWED, 0, 16 * high}};
    int64_t chunk =
        sweep_random(sweep, 3) ? 1 << sweep_random(sweep, 5) : 1 + sweep_random(sweep, 80);
    struct call call = with_counts(sweep, chunk, kinds[sweep_random(sweep, COUNT_OF(kinds))]);
    if (sweep_random(sweep, 8) == 0)
        call = sweep->plain;
    int64_t chunks = 1 + bytes / run_bytes(&call), rows = sweep_random(sweep, 4);
    call.n = rows == 0 ? 1 + sweep_random(sweep, 12) : rows == 1 ? 1 + chunks / 3 : chunks;
    call.sizes[SIZE_OUTER] = 1 + (chunks - 1) / call.n;
    call.at_end = sweep_random(sweep, 2) * all_operands(call.op);
    return call;
}

void check_count_alignment(struct sweep *sweep) {
    for (int offset = 1; offset < BUFFER_ALIGNMENT; offset++)
        for (int64_t operands = 1; operands < 8; operands++)
            for (int turn = 0; turn < sweep->effort / 32; turn++) {
                struct call call = random_counts(sweep, 16 << sweep_random(sweep, 10));
                EACH_OPERAND (operand, call.op)
                    call_align(&call, operand, operands >> operand & 1 ? offset : 0);
                try_anywhere(sweep, call);
            }
}

void check_count_random(struct sweep *sweep) {
    for (int turn = 0; turn < 24 * sweep->effort; turn++) {
        struct call call = random_counts(sweep, sweep_random(sweep, 64 << sweep_random(sweep, 9)));
        for (int operand = 0; operand < call.op->count && turn % 2; operand++)
            call.gaps[operand] = sweep_random(sweep, 4096) & (turn % 4 == 1 ? -16 : -1);
        try_anywhere(sweep, call);
    }
}

/* One count, one chunk or one number of rows that does not fit in 16 bits. */
static void try_wide_numbers(struct sweep *sweep, int64_t wide) {
    struct call count = with_counts(sweep, 1 << sweep_random(sweep, 3), shared(wide));
    struct call one_count = with_counts(sweep, 1, range(0, 3));
    struct call chunk = with_counts(sweep, wide, shared(2)),
                rows = with_counts(sweep, 1, range(1, 2));
    count.n = chunk.n = rows.n = 2;
    one_count.n = 40;
    call_plant(&one_count, sweep->op->counts, sweep_random(sweep, one_count.n), 1, (uint64_t)wide);
    rows.sizes[SIZE_OUTER] = wide;
    try_anywhere(sweep, count);
    try_anywhere(sweep, one_count);
    count.sizes[SIZE_OUTER] = one_count.sizes[SIZE_OUTER] = 2;
    try_anywhere(sweep, count);
    try_anywhere(sweep, one_count);
    try_anywhere(sweep, chunk);
    try_anywhere(sweep, rows);
}

/* A run of over 2^16 vectors, past a narrow count of them and past any cap on a doubling copy. */
static void try_long_runs(struct sweep *sweep) {
    static const int64_t chunks[] = {1, 2, 3, 4, 8, 12, 16, 24, 32, 100};
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        int64_t count = 4 * MIB / chunks[i] + 64 + sweep_random(sweep, 64);
        struct call all = with_counts(sweep, chunks[i], shared(count));
        struct call one = with_counts(sweep, chunks[i], range(0, 3));
        all.n = 2;
        one.n = 3;
        call_plant(&one, sweep->op->counts, sweep_random(sweep, one.n), 1, (uint64_t)count);
        try_anywhere(sweep, all);
        try_anywhere(sweep, one);
    }
}

void check_count_sizes(struct sweep *sweep) {
    int64_t last = sweep->depth == DEPTH_QUICK ? MIB / 16 : MIB;
    for (int64_t bytes = 2048; bytes <= last; bytes *= 2)
        for (int turn = 0; turn < 4 + sweep->effort * 4096 / (double)(bytes + 16384); turn++) {
            struct call call = random_counts(sweep, bytes + sweep_random(sweep, bytes / 2));
            try_anywhere(sweep, turn % 3 ? call : varied(sweep, call, VARY_ODD_ADDRESS));
        }
    for (int bits = 15; bits <= 16; bits++)
        for (int nudge = -1; nudge <= 1; nudge++)
            try_wide_numbers(sweep, (1 << bits) + nudge);
    if (sweep->depth > DEPTH_QUICK)
        try_long_runs(sweep);
}

void check_count_large(struct sweep *sweep) {
    for (int turn = 0; turn < 2 * sweep->effort && takes_strategies(sweep); turn++) {
        struct call call = random_counts(sweep, 64 << sweep_random(sweep, 11));
        call.strategy = 1 + turn / 2 % strategy_count();
        try_anywhere(sweep, turn % 2 ? call : varied(sweep, call, VARY_ODD_ADDRESS));
    }
    if (!sweep->takes_long_calls)
        return;
    int64_t last = largest_array(sweep) + largest_array(sweep) / 32;
    for (int64_t bytes = 2 * MIB; bytes < last && falls_to_slice(sweep, 1); bytes *= 2)
        for (int turn = 0; turn < (sweep->depth == DEPTH_EXHAUSTIVE ? 16 : 1); turn++)
            try_anywhere(sweep, random_counts(sweep, bytes + 99));
    const struct call calls[] = {
        with_counts(sweep, 2, shared(3)), with_counts(sweep, 8, range(0, 7)),
        with_counts(sweep, 4, shared(100)), with_counts(sweep, 100, shared(2)),
        with_counts(sweep, 16, range(0, 300))};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        struct call call = calls[i];
        call.n = (last / run_bytes(&call)) | 1;
        call.at_end = i % 2 ? 0 : all_operands(call.op);
        if (falls_to_slice(sweep, (int)i))
            sweep_try(sweep, &call);
    }
}
