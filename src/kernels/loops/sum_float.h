/* The sum of floats in NumPy's order: a tree of halves, whose leaves of up to 128 elements keep
 * eight running sums over groups of eight. One leaf is a chain of dependent additions, so the four
 * quarters of the tree are summed at once. That also gives the prefetcher four streams. */
#pragma once

#include "kernels/loops/search.h"
#include "kernels/ops/real.h"

#if LANE_IS_FLOAT
typedef ulane sum_bits;

enum { GROUP = 8, LEAF = 128, QUARTERS = 4 };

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
enum { GROUP_PARTS = GROUP / PART_LANES, REAL_PARTS = VEC_BYTES * 8 / REAL_BITS / PART_LANES };

INLINE part part_at(real reals, ptrdiff_t which) {
#if VEC_BYTES * 8 / REAL_BITS > PART_LANES
    return (part)half_of_reals(reals, which);
#else
    (void)which;
    return reals;
#endif
}

#if MANY_LANES
/* Eight elements, repeated to fill a vector. */
INLINE vec load_group(const char *p, ptrdiff_t step) {
    typedef lane eight __attribute__((vector_size(GROUP * sizeof(lane))));
    if (step == LANE_BYTES)
        return (vec)load_repeated(p, sizeof(eight));
    lane lanes[GROUP];
    read_lanes(lanes, GROUP, __builtin_constant_p(step) ? p : opaque_offset(p, 0), step);
    eight group = {LIST_8(READ_LANE, 0)};
    return (vec)load_repeated((const char *)&group, sizeof group);
}

#endif

INLINE void add_group(part *sums, const struct source *source, int layout, ptrdiff_t i) {
#if MANY_LANES
    ptrdiff_t step = layout == LAYOUT_ANY ? source->step[0] : layout * LANE_BYTES;
    const char *p = source->start[0] + i * step;
#if LANE_IS_HALF
    sums[0] +=
        layout == LAYOUT_DENSE ? (part)widen_eight(p) : part_at(widen_low(load_group(p, step)), 0);
#else
    sums[0] += layout == LAYOUT_DENSE ? UNALIGNED(part, p) : part_at(load_group(p, step), 0);
#endif
#elif LANE_IS_HALF
    vec halves = fetch(source, layout, i);
    sums[0] += widen_low(halves);
    sums[1] += widen_high(halves);
#else
    UNROLLED
    for (ptrdiff_t k = 0; k < GROUP_PARTS; k++)
        sums[k] += fetch(source, layout, i + k * PART_LANES);
#endif
}

/* The elements that add_stretch takes. Where a vector holds several groups, loading
 * each on its own would waste the other lanes. */
INLINE ptrdiff_t stretch_of(int layout) {
    return MANY_LANES && layout != LAYOUT_DENSE ? LANES : GROUP;
}

INLINE void add_stretch(part *sums, const struct source *source, int layout, ptrdiff_t i) {
    if (stretch_of(layout) == GROUP) {
        add_group(sums, source, layout, i);
        return;
    }
    vec v = fetch(source, layout, i);
#if LANE_IS_HALF
    const real reals[] = {widen_low(v), widen_high(v)};
#else
    const real reals[] = {v};
#endif
    UNROLLED
    for (ptrdiff_t k = 0; k < LANES / GROUP; k++)
        sums[0] += part_at(reals[k / REAL_PARTS], k % REAL_PARTS);
}

/* Shuffles are cheapest inside 16 bytes, a "cell". */
typedef real_lane cell __attribute__((vector_size(16)));
enum { CELL_LANES = sizeof(cell) / sizeof(real_lane), QUARTER_CELLS = QUARTERS / CELL_LANES };

/* In each cell, the sums of neighbouring lanes: first a's, then b's. */
INLINE part add_pairs(part a, part b) {
#define EVEN_LANE(i)                                                                               \
    ((i) / CELL_LANES * CELL_LANES + 2 * (i) % CELL_LANES + 2 * (i) / CELL_LANES % 2 * PART_LANES)
#define ODD_LANE(i) (EVEN_LANE(i) + 1)
    return SHUFFLE(part_indices, a, b, EACH_PART_LANE(EVEN_LANE)) +
           SHUFFLE(part_indices, a, b, EACH_PART_LANE(ODD_LANE));
}

/* Joins each leaf's eight sums as a tree. Lane k gets the leaf at sums[k * spacing]. */
INLINE cell join_leaves(const part *sums, ptrdiff_t spacing) {
    cell cells[GROUP / CELL_LANES];
    UNROLLED
    for (ptrdiff_t k = 0; k < GROUP_PARTS; k++) {
        part pairs = add_pairs(sums[k], sums[k + spacing]);
        if (CELL_LANES == 4)
            pairs = add_pairs(pairs, add_pairs(sums[k + 2 * spacing], sums[k + 3 * spacing]));
        UNROLLED
        for (ptrdiff_t c = 0; c < PART_LANES / CELL_LANES; c++)
            __builtin_memcpy(&cells[k * PART_LANES / CELL_LANES + c], (const char *)&pairs + 16 * c,
                             16);
    }
#if REAL_BITS == 64
    return (cells[0] + cells[1]) + (cells[2] + cells[3]);
#else
    return cells[0] + cells[1];
#endif
}

INLINE real_lane add_singly(real_lane sum, const struct source *source, ptrdiff_t i,
                            ptrdiff_t end) {
    ROLLED
    for (; i < end; i++)
        sum += real_at(source->start[0] + i * source->step[0]);
    return sum;
}

INLINE void add_groups(part *sums, const struct source *source, int layout, ptrdiff_t i,
                       ptrdiff_t end) {
    ROLLED
    for (; i + GROUP <= end; i += GROUP)
        add_group(sums, source, layout, i);
}

INLINE real_lane sum_leaf(const struct source *source, int layout, ptrdiff_t n) {
    part sums[GROUP_PARTS];
    UNROLLED
    for (int k = 0; k < GROUP_PARTS; k++)
        sums[k] = -(part){0};
    add_groups(sums, source, layout, 0, n);
    return add_singly(join_leaves(sums, 0)[0], source, n & -GROUP, n);
}

#define EACH_QUARTER(q)                                                                            \
    UNROLLED                                                                                       \
    for (ptrdiff_t q = 0; q < QUARTERS; q++)

/* The same node in each quarter of the tree. Sizes are in elements. */
struct nodes {
    ptrdiff_t size[QUARTERS];
    cell sum[QUARTER_CELLS];
};

#define SUM_OF(nodes, q) (nodes).sum[(q) / CELL_LANES][(q) % CELL_LANES]

INLINE ptrdiff_t least_size(const struct nodes *leaves) {
    ptrdiff_t size = LEAF;
    EACH_QUARTER (q)
        size = leaves->size[q] < size ? leaves->size[q] : size;
    return size;
}

/* Adds n elements from each cursor to that quarter's sums, which are still -0. */
INLINE void add_in_step(part *sums, const struct source *source, int layout,
                        const ptrdiff_t *cursor, ptrdiff_t n) {
#if ISA_IS(avx512) && REAL_BITS == 32
    if (layout == LAYOUT_DENSE) { /* a vector holds the sums of two quarters */
        real pairs[] = {-(real){0}, -(real){0}};
        const char *p = source->start[0], *end = p + n * LANE_BYTES;
#if !LANE_IS_F16
        /* Whole vectors take fewer loads, so more of the memory is in flight. */
        ROLLED
        for (; end - p >= VEC_BYTES; p += VEC_BYTES) {
            UNROLLED
            for (ptrdiff_t k = 0; k < 2; k++) {
                vec a = load_once(p + cursor[2 * k] * LANE_BYTES),
                    b = load_once(p + cursor[2 * k + 1] * LANE_BYTES);
                UNROLLED
                for (int group = 0; group < LANES / GROUP; group++)
                    pairs[k] += pair_groups(a, b, group);
            }
        }
#endif
        ROLLED
        for (; p < end; p += sizeof(lane[GROUP])) {
            pairs[0] += load_two_groups(p + cursor[0] * LANE_BYTES, p + cursor[1] * LANE_BYTES);
            pairs[1] += load_two_groups(p + cursor[2] * LANE_BYTES, p + cursor[3] * LANE_BYTES);
        }
        EACH_QUARTER (q)
            sums[q] = part_at(pairs[q / 2], q % 2);
        return;
    }
#endif
    ROLLED
    for (ptrdiff_t i = 0; i < n; i += stretch_of(layout)) {
        EACH_QUARTER (q) {
            add_stretch(&sums[q * GROUP_PARTS], source, layout, cursor[q] + i);
        }
    }
}

/* Sums a leaf from each quarter, and moves each quarter's cursor past it. */
INLINE void sum_leaves(const struct source *source, int layout, ptrdiff_t *cursor,
                       struct nodes *leaves) {
    ptrdiff_t common = least_size(leaves) & -stretch_of(layout);
    part sums[QUARTERS * GROUP_PARTS];
    UNROLLED
    for (int k = 0; k < QUARTERS * GROUP_PARTS; k++)
        sums[k] = -(part){0};
    add_in_step(sums, source, layout, cursor, common);
    EACH_QUARTER (q) {
        if (UNLIKELY(leaves->size[q] != common))
            add_groups(&sums[q * GROUP_PARTS], source, layout, cursor[q] + common,
                       cursor[q] + leaves->size[q]);
        cursor[q] += leaves->size[q];
    }
    UNROLLED
    for (ptrdiff_t c = 0; c < QUARTER_CELLS; c++)
        leaves->sum[c] = join_leaves(&sums[c * CELL_LANES * GROUP_PARTS], GROUP_PARTS);
    /* Only the array's last leaf can end in less than a group. */
    if (UNLIKELY(cursor[3] & (GROUP - 1)))
        SUM_OF(*leaves, 3) = add_singly(SUM_OF(*leaves, 3), source, cursor[3] & -GROUP, cursor[3]);
}

/* A leaf "splits" into an empty node and itself. The sum of nothing is -0, which changes no sum. */
INLINE ptrdiff_t left_size(ptrdiff_t n) {
    return (n >> 1) & -GROUP & (LEAF - n) >> 63;
}

INLINE bool are_leaves(const struct nodes *nodes) {
    ptrdiff_t room = 0;
    EACH_QUARTER (q)
        room |= LEAF - nodes->size[q];
    return room >= 0;
}

/* The quarters of a tree of n elements. Each cursor gets its quarter's first element. */
INLINE struct nodes split_in_quarters(ptrdiff_t n, ptrdiff_t *cursor) {
    ptrdiff_t half = left_size(n), first = left_size(half), third = left_size(n - half);
    cursor[0] = 0, cursor[1] = first, cursor[2] = half, cursor[3] = half + third;
    return (struct nodes){.size = {first, half - first, third, n - half - third}};
}

INLINE real_lane join_quarters(const struct nodes *all) {
    return (SUM_OF(*all, 0) + SUM_OF(*all, 1)) + (SUM_OF(*all, 2) + SUM_OF(*all, 3));
}

/* Only where each line takes several instructions: other loops keep enough loads in flight. */
INLINE bool gains_by_prefetching(int layout) {
    return FOLLOWS_STRATEGY && (LANE_IS_HALF || (LANE_BITS == 32 && layout != LAYOUT_DENSE));
}

/* Walks the quarters in step, with a stack: a function that is always inlined cannot recurse. */
INLINE real_lane sum_tree(const struct source *source, int layout, ptrdiff_t n, ptrdiff_t ahead) {
    ptrdiff_t cursor[QUARTERS];
    struct nodes now = split_in_quarters(n, cursor);
    struct nodes stack[64];  /* the sizes of right children, and the sums of left ones */
    uint64_t went_right = 0; /* a bit for each level, the deepest lowest */
    for (struct nodes *top = stack;;) {
        for (; !are_leaves(&now); top++, went_right <<= 1) {
            EACH_QUARTER (q) {
                top->size[q] = now.size[q] - left_size(now.size[q]);
                now.size[q] = left_size(now.size[q]);
            }
        }
        if (gains_by_prefetching(layout) && UNLIKELY(ahead)) {
            EACH_QUARTER (q)
                read_ahead(source, layout, cursor[q], now.size[q], ahead);
        }
        sum_leaves(source, layout, cursor, &now);
        for (; went_right & 1; went_right >>= 1) {
            top--;
            UNROLLED
            for (int c = 0; c < QUARTER_CELLS; c++)
                now.sum[c] += top->sum[c];
        }
        if (top == stack)
            return join_quarters(&now);
        went_right |= 1;
        UNROLLED
        for (int c = 0; c < QUARTER_CELLS; c++)
            top[-1].sum[c] = now.sum[c];
        EACH_QUARTER (q)
            now.size[q] = top[-1].size[q];
    }
}

INLINE real_lane sum_array(int layout, const char *p, ptrdiff_t step, ptrdiff_t n,
                           ptrdiff_t ahead) {
    struct source source;
    struct picker picker;
    open_array(&source, p, step);
    if (layout == LAYOUT_ANY)
        attach_pickers(&source, &picker, n);
    if (layout != LAYOUT_DENSE && n <= LEAF)
        return sum_leaf(&source, layout, n);
    return sum_tree(&source, layout, n, ahead);
}

#define SUM_IN_LAYOUT(name, layout)                                                                \
    OUTLINE real_lane name(const char *p, ptrdiff_t step, ptrdiff_t n, ptrdiff_t ahead) {          \
        return sum_array(layout, p, step, n, ahead);                                               \
    }
SUM_IN_LAYOUT(sum_long_dense, LAYOUT_DENSE)
SUM_IN_LAYOUT(sum_backwards, -1)
SUM_IN_LAYOUT(sum_strided, LAYOUT_ANY)

/* A sum that is a NaN gives the first of the array, quieted. */
OUTLINE ulane nan_of_sum(const char *p, ptrdiff_t step, ptrdiff_t n) {
    return find_in_array(p, step, n, INFINITY_BITS + 1, SIGN_BIT - 1, DEFAULT_NAN_BITS) | QUIET_BIT;
}

OUTLINE void store_any_sum(char *out, real_lane start, const char *p, ptrdiff_t step, ptrdiff_t n,
                           const struct strategy *strategy) {
    /* Each quarter gets half the distance. */
    ptrdiff_t ahead = input_distance_for(strategy, touched(step, n), distance_of(step)) / 2;
    real_lane sum =
        start + (step == LANE_BYTES && n > LEAF        ? sum_long_dense
                 : VEC_SHUFFLES && step == -LANE_BYTES ? sum_backwards
                                                       : sum_strided)(p, step, n, ahead);
    UNALIGNED(ulane, out) = UNLIKELY(__builtin_isnan(sum)) ? nan_of_sum(p, step, n) : rounded(sum);
}

/* Stores `start`, which is no NaN, plus the elements' sum. A short one needs no stack frame. */
INLINE void store_sum_onto(char *out, real_lane start, const char *p, ptrdiff_t step, ptrdiff_t n,
                           const struct strategy *strategy) {
    if (step == LANE_BYTES && n <= LEAF) {
        struct source source;
        open_array(&source, p, LANE_BYTES);
        real_lane sum = start + sum_leaf(&source, LAYOUT_DENSE, n);
        if (LIKELY(!__builtin_isnan(sum))) {
            UNALIGNED(ulane, out) = rounded(sum);
            return;
        }
    }
    store_any_sum(out, start, p, step, n, strategy);
}
#endif
