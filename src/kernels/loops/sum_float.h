/* The sum of floats in NumPy's order: a tree of halves, whose leaves of up to 128 elements keep
 * eight running sums over groups of eight. One leaf is a chain of dependent additions, so several
 * run at once. */
#pragma once

#include "kernels/loops/search.h"

#if LANE_IS_FLOAT
typedef ulane sum_bits;

enum { GROUP = 8, LEAF = 128 };

/* A group of eight reals is held in GROUP_PARTS vectors of this type. */
#if VEC_BYTES * 8 / REAL_BITS >= 8
#define PART_LANES 8
#elif VEC_BYTES * 8 / REAL_BITS == 4
#define PART_LANES 4
#else
#define PART_LANES 2
#endif
#define EACH_PART_LANE(f) VEC_JOIN(LIST_, PART_LANES)(f, 0)
typedef real_lane part __attribute__((vector_size(PART_LANES * sizeof(real_lane))));
typedef VEC_JOIN(VEC_JOIN(int, REAL_BITS), _t) part_indices
    __attribute__((vector_size(sizeof(part))));
enum { GROUP_PARTS = GROUP / PART_LANES, MAX_LEAVES = GROUP_PARTS > 2 ? 2 : 4 };

INLINE part part_of(real reals) {
#define REAL_LANE(i) reals[i]
    return (part){EACH_PART_LANE(REAL_LANE)};
}

INLINE real low_reals(vec v) {
#if LANE_IS_HALF
    return widen_low(v);
#else
    return v;
#endif
}

#if VEC_BYTES * 8 / LANE_BITS > 8
/* Eight elements, repeated to fill a vector. */
INLINE vec load_group(const char *p, ptrdiff_t step) {
    typedef lane eight __attribute__((vector_size(GROUP * sizeof(lane))));
    typedef uint64_t words __attribute__((vector_size(GROUP * sizeof(lane))));
    words group =
        step == LANE_BYTES ? UNALIGNED(words, p) : (words)(eight){LIST_8(STRIDED_LANE, 0)};
#define GROUP_WORD(i) group[(i) % LANE_BYTES]
    return (vec)(vec_u64){EACH_64(GROUP_WORD)};
}

INLINE vec fetch_group(const struct source *source, int layout, ptrdiff_t i) {
#define GROUP_STEP (layout == LAYOUT_DENSE ? LANE_BYTES : source->step[k])
    RETURN_RESULT(source, k, load_group(source->start[k] + i * GROUP_STEP, GROUP_STEP));
}
#else
#define fetch_group fetch
#endif

INLINE void add_group(part *sums, const struct source *source, int layout, ptrdiff_t i) {
#if LANE_IS_HALF && PART_LANES == 4
    vec halves = fetch_group(source, layout, i);
    sums[0] += widen_low(halves);
    sums[1] += widen_high(halves);
#else
    UNROLLED for (ptrdiff_t k = 0; k < GROUP_PARTS; k++) sums[k] +=
        part_of(low_reals(fetch_group(source, layout, i + k * PART_LANES)));
#endif
}

/* The sums of neighbouring lanes: first a's, then b's. */
INLINE part add_pairs(part a, part b) {
#define EVEN_LANE(i) (2 * (i))
#define ODD_LANE(i) (2 * (i) + 1)
    return SHUFFLE(part_indices, a, b, EACH_PART_LANE(EVEN_LANE)) +
           SHUFFLE(part_indices, a, b, EACH_PART_LANE(ODD_LANE));
}

/* Joins each leaf's eight sums as a tree. Leaf k's total ends up in the k-th lane overall. */
INLINE void join_groups(part *sums, int leaves) {
    UNROLLED for (int level = 0; level < 3; level++) {
        int count = leaves * GROUP_PARTS >> level;
        if (count <= 1)
            sums[0] = add_pairs(sums[0], sums[0]);
        UNROLLED for (ptrdiff_t k = 0; k < count / 2; k++) sums[k] =
            add_pairs(sums[2 * k], sums[2 * k + 1]);
    }
}

INLINE real_lane add_singly(real_lane sum, const struct source *source, ptrdiff_t i,
                            ptrdiff_t end) {
    ROLLED for (; i < end; i++) sum += low_reals(fetch_one(source, i))[0];
    return sum;
}

/* Sums a node of n elements that splits evenly into 1, 2 or 4 leaves. */
INLINE real_lane sum_leaves(const struct source *source, int layout, ptrdiff_t start, ptrdiff_t n,
                            int leaves) {
    ptrdiff_t groups = (ptrdiff_t)((size_t)n / GROUP), half = groups >> 1;
    ptrdiff_t cuts[5] = {0, half >> 1, half, half + ((groups - half) >> 1), groups};
    ptrdiff_t spacing = 4 / leaves, common = cuts[spacing];
    part sums[MAX_LEAVES * GROUP_PARTS];
    UNROLLED for (int k = 0; k < leaves * GROUP_PARTS; k++) sums[k] = -(part){0};
    ROLLED for (ptrdiff_t g = 0; g < common; g++) {
        UNROLLED for (ptrdiff_t k = 0; k < leaves; k++) add_group(
            &sums[k * GROUP_PARTS], source, layout, start + (cuts[k * spacing] + g) * GROUP);
    }
    /* The first leaf is the shortest, and no other has more than one group over. */
    UNROLLED for (ptrdiff_t k = 1; k < leaves; k++) {
        ptrdiff_t g = cuts[k * spacing] + common;
        if (g < cuts[(k + 1) * spacing])
            add_group(&sums[k * GROUP_PARTS], source, layout, start + g * GROUP);
    }
    join_groups(sums, leaves);
#define LEAF_SUM(k) sums[(k) / PART_LANES][(k) % PART_LANES]
    real_lane sum = add_singly(LEAF_SUM(leaves - 1), source, start + groups * GROUP, start + n);
    if (leaves > 1)
        sum = LEAF_SUM(leaves - 2) + sum;
    return leaves > 2 ? (LEAF_SUM(0) + LEAF_SUM(1)) + sum : sum;
}

INLINE ptrdiff_t left_half(ptrdiff_t n) {
    return (n >> 1) & -GROUP;
}

INLINE bool has_two_leaves(ptrdiff_t n) {
    return n > LEAF && n - left_half(n) <= LEAF;
}

/* Walks the tree with a stack, since a function that is always inlined cannot recurse. */
INLINE real_lane sum_tree(const struct source *source, int layout, ptrdiff_t n) {
    ptrdiff_t right_sizes[64], start = 0; /* 0 once the right half is under way */
    real_lane left_sums[64];
    bool fours = MAX_LEAVES == 4 && layout == LAYOUT_DENSE;
    for (int depth = 0;;) {
        real_lane sum;
        ptrdiff_t left = left_half(n);
        if (fours && left > LEAF && has_two_leaves(n - left)) {
            sum = sum_leaves(source, layout, start, n, MAX_LEAVES);
        } else if (has_two_leaves(n)) {
            sum = sum_leaves(source, layout, start, n, 2);
        } else if (n <= LEAF) {
            sum = sum_leaves(source, layout, start, n, 1);
        } else {
            right_sizes[depth++] = n - left;
            n = left;
            continue;
        }
        start += n;
        for (; depth > 0 && right_sizes[depth - 1] == 0; depth--)
            sum = left_sums[depth - 1] + sum;
        if (depth == 0)
            return sum;
        left_sums[depth - 1] = sum;
        n = right_sizes[depth - 1];
        right_sizes[depth - 1] = 0;
    }
}

INLINE sum_bits sum_of(const struct source *source, int layout, ptrdiff_t n) {
    real_lane sum = 0 + sum_tree(source, layout, n);
    if (UNLIKELY(__builtin_isnan(sum)))
        return find_nan(source, layout, 0, n) | QUIET_BIT;
#if LANE_IS_HALF
    return first_lane(narrow((real){sum}, (real){sum}));
#else
    return first_lane((vec){sum});
#endif
}
#endif
