/* Varies an op's other sizes, such as its rows or the length of a table, against its length. */
#include <sys/param.h>

#include "verify/checks.h"

/* Of all the sizes multiplied, which is the work of a matrix product. */
enum { MOST_WORK = 1 << 24 };

int rows_slices(const struct sweep *sweep) {
    return sweep->op->size_count > 1;
}

/* A few rows meet every short length; more rows meet three lengths at random. */
static void try_rows(struct sweep *sweep, int size, int64_t rows) {
    for (int turn = 0; turn < (rows <= 33 ? 34 : 3); turn++) {
        struct call call = turn % 2 ? at_end(sweep->plain) : sweep->plain;
        for (int other = 1; other < call.op->size_count; other++)
            call.sizes[other] = 1 + sweep_random(sweep, 9);
        call.sizes[size] = rows;
        call.n = rows <= 33 ? turn : 1 + sweep_random(sweep, 40);
        if (sweep_affords(sweep, 0, 1))
            sweep_layout(sweep, call);
    }
}

/* Past a narrow count or index. Half again as long, so that a random index often lies past it.
 * The length leaves something for each step of a tail. */
static void try_one_long_size(struct sweep *sweep, int size, int64_t power) {
    struct call call = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
    int64_t work = call.sizes[size] = (power + power / 2 + sweep_random(sweep, 64)) | 1;
    for (int other = 1; other < call.op->size_count; other++)
        work *= other == size ? 1 : MAX(call.sizes[other], 1);
    bool has_matrix = false;
    EACH_OPERAND (i, call.op)
        has_matrix |= call.op->operands[i].rank > 1;
    call.n = has_matrix ? MIN(MOST_WORK / 4 / work, 127) | 3 : MIN(2 * MOST_WORK / work, 256) | 63;
    sweep_layout(sweep, call);
}

/* Rows whose size is a power of two fall in one set of a cache, which invites a path of its own. */
static void try_round_size(struct sweep *sweep, int size, int64_t power) {
    struct call call = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
    double work = 1;
    for (int other = 0; other < call.op->size_count; other++) {
        call.sizes[other] = other == size ? power : 17 + 2 * sweep_random(sweep, 32);
        work *= (double)call.sizes[other];
    }
    if (work <= MOST_WORK)
        sweep_layout(sweep, call);
}

/* A loop that works in tiles has more than one only where every size is long. */
static void try_all_sizes_long(struct sweep *sweep, int64_t power) {
    struct call call = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
    double work = 1;
    for (int size = 0; size < call.op->size_count; size++) {
        call.sizes[size] = power + (sweep_random(sweep, 4) ? sweep_random(sweep, power / 2) : 0);
        work *= (double)call.sizes[size];
    }
    if (work <= (call.op->size_count > 2 ? MOST_WORK * 4 : MOST_WORK / 4))
        sweep_layout(sweep, call);
}

/* Narrow running sums are emptied every so many rows, and the rest may join the last lot. */
static void try_full_sums(struct sweep *sweep, int size, int64_t power) {
    struct call call = sweep->plain;
    for (int other = 0; other < call.op->size_count; other++)
        call.sizes[other] = call.op->size_count > 2 ? 35 : 67;
    for (int64_t over = 1; over < 64; over = 2 * over + 1) {
        call.sizes[size] = power + over;
        try_extremes(sweep, call);
    }
}

/* Every size has blocks and tails of its own, and they meet in the corners. */
void check_rows(struct sweep *sweep) {
    const struct op *op = sweep->op;
    for (int size = 1; size < op->size_count; size++)
        for (int64_t rows = 0; rows <= 2 * op_block(op) + 1; rows++)
            try_rows(sweep, size, rows);
    sweep->weighs_own_calls = true;
    int64_t longest = sweep->depth == DEPTH_QUICK ? 1 << 8 : 1 << 20;
    for (int size = 1; size < op->size_count; size++)
        for (int64_t power = 1 << 8; power <= longest; power *= 4)
            try_one_long_size(sweep, size, power);
    for (int size = 0; size < op->size_count; size++)
        for (int64_t power = 128; power <= MIN(longest, 1 << 13); power *= 2)
            try_round_size(sweep, size, power);
    for (int size = 0; size < op->size_count && is_integer(op_main_dtype(op)); size++)
        for (int64_t power = 128; power <= MIN(longest, 1024); power *= 2)
            try_full_sums(sweep, size, power);
    for (int64_t power = 32; power <= MIN(longest / 4, 1024); power *= 2)
        for (int turn = 0; turn < MAX(512 / power, 1); turn++)
            try_all_sizes_long(sweep, power);
}
