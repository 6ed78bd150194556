/* Binary calls in which each result is the next element's first input, as in NumPy's reduce and
 * accumulate. include/kbench.h states the rule. */
#pragma once

#include "kbench.h"
#include "kernels/loops/sum_float.h"

struct feedback_plan {
    vec_op *op;
    char symbol;              /* + - * /, > and < for the ops that select, or 0 for any other */
    kbench_kernel *reduction; /* the kernel that folds an array as the op would, or NULL */
};

/* The output is one step ahead of the first input. In a reduction that step is 0. */
INLINE bool feeds_back(char **args, const ptrdiff_t *steps) {
    return (uintptr_t)args[2] - (uintptr_t)args[0] == (uintptr_t)steps[0] && steps[2] == steps[0];
}

/* The second input, and the output. */
struct chain {
    const char *in;
    char *out;
    ptrdiff_t in_step, out_step, n;
};

#define EACH_LINK(chain)                                                                           \
    for (; (chain).n > 0;                                                                          \
         (chain).n--, (chain).in += (chain).in_step, (chain).out += (chain).out_step)

INLINE bool selects(struct feedback_plan plan) {
    return plan.symbol == '>' || plan.symbol == '<';
}

INLINE vec apply_to(struct feedback_plan plan, vec a, vec b) {
    return plan.op((const vec[]){a, b});
}

/* Right for any op. */
INLINE void apply_in_turn(struct feedback_plan plan, const char *first, struct chain chain) {
    vec total = load_splat(first);
    EACH_LINK (chain) {
        total = apply_to(plan, total, load_splat(chain.in));
        UNALIGNED(ulane, chain.out) = first_lane(total);
    }
}

#define ARITHMETIC(symbol, a, b)                                                                   \
    ((symbol) == '+' ? (a) + (b) : (symbol) == '-' ? (a) - (b) : (a) * (b))

#if LANE_IS_FLOAT
#define REAL_ARITHMETIC(symbol, a, b) ((symbol) == '/' ? (a) / (b) : ARITHMETIC(symbol, a, b))

/* Scalar arithmetic, for its short latency. A NaN ends the chain, since every later result is that
 * NaN too. Unless it `accumulates`, a total of halves stays in f32 until the end. */
INLINE void compute_in_turn(char symbol, const char *first, struct chain chain, bool accumulates) {
    ulane bits = UNALIGNED(ulane, first);
    real_lane total = real_at(first);
    EACH_LINK (chain) {
        total = REAL_ARITHMETIC(symbol, total, real_at(chain.in));
        if (UNLIKELY(__builtin_isnan(total)))
            break;
        if (accumulates)
            UNALIGNED(ulane, chain.out) = rounded(total);
#if LANE_IS_HALF
        if (accumulates)
            total = split_reals(join_reals((real){total}, (real){total}), 0)[0];
#endif
    }
    if (chain.n == 0) {
        if (!accumulates)
            UNALIGNED(ulane, chain.out) = rounded(total);
        return;
    }
    if (!is_nan_bits(bits))
        bits = UNALIGNED(ulane, chain.in);
    bits = is_nan_bits(bits) ? bits | QUIET_BIT : DEFAULT_NAN_BITS;
    chain.n = accumulates ? chain.n : 1;
    EACH_LINK (chain)
        UNALIGNED(ulane, chain.out) = bits;
}

/* The same for a reduction, which looks for a NaN only at the end. */
INLINE void reduce_in_turn(char symbol, struct chain chain) {
    real_lane total = real_at(chain.out);
    struct chain left = chain;
    UNROLLED_BY(2)
    EACH_LINK (left)
        total = REAL_ARITHMETIC(symbol, total, real_at(left.in));
    if (LIKELY(!__builtin_isnan(total)))
        UNALIGNED(ulane, chain.out) = rounded(total);
    else
        compute_in_turn(symbol, chain.out, chain, false);
}

#if LANE_IS_HALF
/* Orders halves as order_key does. */
INLINE int scalar_key(ulane bits) {
    return bits & SIGN_BIT ? SIGN_BIT - bits : bits;
}

/* The vector op has a long latency, so it sees only NaNs. */
INLINE void select_in_turn(struct feedback_plan plan, const char *first, struct chain chain) {
    ulane best = UNALIGNED(ulane, first);
    int key = scalar_key(best);
    bool best_is_nan = is_nan_bits(best);
    EACH_LINK (chain) {
        ulane next = UNALIGNED(ulane, chain.in);
        if (UNLIKELY(best_is_nan || is_nan_bits(next))) {
            best = first_lane(apply_to(plan, splat(best), splat(next)));
            key = scalar_key(best), best_is_nan = is_nan_bits(best);
        } else if (plan.symbol == '>' ? scalar_key(next) > key : scalar_key(next) < key) {
            best = next, key = scalar_key(next);
        }
        UNALIGNED(ulane, chain.out) = best;
    }
}
#else
#define select_in_turn apply_in_turn
#endif

INLINE void run_in_turn(struct feedback_plan plan, const char *first, struct chain chain) {
    if (selects(plan))
        select_in_turn(plan, first, chain);
    else if (chain.out_step == 0)
        reduce_in_turn(plan.symbol, chain);
    else
        compute_in_turn(plan.symbol, first, chain, true);
}

/* Of zeros that tie, halves keep the first and the others take the last. There must be one. */
OUTLINE ulane winning_zero(const char *p, ptrdiff_t step, ptrdiff_t n) {
    if (LANE_IS_HALF)
        return find_in_array(p, step, n, 0, 0, 0);
    return find_in_array(p + (n - 1) * step, -step, n, 0, 0, 0);
}
#else
INLINE void run_in_turn(struct feedback_plan plan, const char *first, struct chain chain) {
    lane total = UNALIGNED(lane, first);
    UNROLLED_BY(2)
    EACH_LINK (chain) {
        lane next = UNALIGNED(lane, chain.in);
        if (selects(plan))
            total = (plan.symbol == '>' ? total > next : total < next) ? total : next;
        else
            total = (lane)ARITHMETIC(plan.symbol, (uint64_t)total, (uint64_t)next);
        UNALIGNED(lane, chain.out) = total;
    }
}
#endif

/* The element that changes no total. */
INLINE vec neutral(struct feedback_plan plan) {
    const ulane highest = LANE_IS_FLOAT      ? INFINITY_BITS
                          : LANE_IS_UNSIGNED ? (ulane)-1
                                             : SIGN_BIT - 1;
    const ulane lowest = LANE_IS_FLOAT ? highest | SIGN_BIT : (ulane)~highest;
    return splat(plan.symbol == '>' ? lowest : plan.symbol == '<' ? highest : plan.symbol == '*');
}

/* A step of a fold. What is subtracted is summed, and a float total is never a NaN. */
INLINE vec fold_in(struct feedback_plan plan, vec total, vec next) {
#if !LANE_IS_HALF
    if (selects(plan))
        return plan.symbol == '>' ? greater_of(next, total) : lesser_of(next, total);
#endif
    return plan.symbol == '-' ? (vec)((uvec)total + (uvec)next) : apply_to(plan, total, next);
}

/* Folds the elements from `i` on into the lanes of `total`, and then those lanes into each. */
INLINE vec finish_fold(struct feedback_plan plan, vec total, struct chain chain, ptrdiff_t i) {
#if VEC_MASKS
    if (chain.in_step == LANE_BYTES) {
        vec rest =
            load_masked(chain.in + i * LANE_BYTES, (chain.n - i) * LANE_BYTES, neutral(plan));
        total = fold_in(plan, total, rest);
        i = chain.n;
    }
#endif
    UNROLLED
    for (int level = 0; level < __builtin_ctz(LANES); level++)
        total = fold_in(plan, total, swap_neighbours(total, VEC_BYTES / 2 >> level));
    ROLLED
    for (; i < chain.n; i++)
        total = fold_in(plan, total, load_splat(chain.in + i * chain.in_step));
    return total;
}

/* For contiguous integers, fmax and fmin. */
INLINE vec fold_dense(struct feedback_plan plan, struct chain chain) {
    vec total = neutral(plan);
    ptrdiff_t i = 0;
    chain.in_step = LANE_BYTES;
    if (!plan.reduction && chain.n >= 8 * LANES) {
        vec totals[] = {total, total, total, total};
        ROLLED
        for (; i + 4 * LANES <= chain.n; i += 4 * LANES) {
            UNROLLED
            for (ptrdiff_t k = 0; k < 4; k++)
                totals[k] =
                    fold_in(plan, totals[k], load_once(chain.in + (i + k * LANES) * LANE_BYTES));
        }
        total =
            fold_in(plan, fold_in(plan, totals[0], totals[1]), fold_in(plan, totals[2], totals[3]));
    }
    ROLLED
    for (; i + LANES <= chain.n; i += LANES)
        total = fold_in(plan, total, load_once(chain.in + i * LANE_BYTES));
    return finish_fold(plan, total, chain, i);
}

INLINE vec fold_any(struct feedback_plan plan, struct chain chain, void *strategy) {
    if (plan.reduction) {
        uint64_t result; /* a sum of integers is wider than a lane, and starts with its bits */
        plan.reduction((char *[]){(char *)chain.in, (char *)&result}, &chain.n,
                       (const ptrdiff_t[]){chain.in_step, 0}, strategy);
        return load_splat((const char *)&result);
    }
    vec total = neutral(plan);
    ptrdiff_t i = 0;
    ROLLED
    for (; i + LANES <= chain.n; i += LANES)
        total =
            fold_in(plan, total, gather(opaque_offset(chain.in, i * chain.in_step), chain.in_step));
    return finish_fold(plan, total, chain, i);
}

/* Whether the call is a reduction that is best done by reduce_in_any_order. */
INLINE bool suits_any_order(struct feedback_plan plan, ptrdiff_t n, const ptrdiff_t *steps) {
    ptrdiff_t least = steps[1] == LANE_BYTES ? (VEC_MASKS ? 8 : 2 * LANES) : 32;
    return plan.symbol && steps[2] == 0 && (!LANE_IS_FLOAT || selects(plan)) && n >= least;
}

/* For a result that does not depend on the order, but for the sign of a zero. */
INLINE void reduce_in_any_order(struct feedback_plan plan, char **args, ptrdiff_t n,
                                const ptrdiff_t *steps, void *strategy) {
    const struct chain chain = {args[1], args[2], steps[1], 0, n};
    bool here = !plan.reduction || (!LANE_IS_FLOAT && n < 16 * LANES);
    vec folded = here && chain.in_step == LANE_BYTES ? fold_dense(plan, chain)
                                                     : fold_any(plan, chain, strategy);
#if LANE_IS_FLOAT
    if (UNLIKELY((first_lane(folded) & (SIGN_BIT - 1)) == 0))
        folded = splat(winning_zero(chain.in, chain.in_step, n));
    /* The neutral infinity stays if all were NaNs, and must not then beat a NaN in `a`. */
    if (!plan.reduction && UNLIKELY(first_lane(folded) == first_lane(neutral(plan))) &&
        !find_in_array(chain.in, chain.in_step, n, INFINITY_BITS, INFINITY_BITS, 0))
        return;
#endif
    UNALIGNED(ulane, chain.out) = first_lane(apply_to(plan, load_splat(chain.out), folded));
}

/* For any call that feeds_back. */
INLINE void feed_back_in_order(struct feedback_plan plan, char **args, ptrdiff_t n,
                               const ptrdiff_t *steps, const struct strategy *strategy) {
    const struct chain chain = {args[1], args[2], steps[1], steps[2], n};
    (void)strategy; /* only float sums need it */
    if (n <= 0)
        return;
#if LANE_IS_FLOAT
    if (chain.out_step == 0 && plan.symbol == '+') {
        ulane bits = UNALIGNED(ulane, chain.out);
        if (UNLIKELY(is_nan_bits(bits)))
            UNALIGNED(ulane, chain.out) = bits | QUIET_BIT;
        else
            store_sum_onto(chain.out, real_at(chain.out), chain.in, chain.in_step, n, strategy);
        return;
    }
#endif
    (plan.symbol ? run_in_turn : apply_in_turn)(plan, args[0], chain);
}
