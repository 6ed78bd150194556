/* Binary calls in which each result is the next element's first input, as in NumPy's reduce and
 * accumulate. include/kbench.h states the rule. */
#pragma once

#include "kbench.h"
#include "kernels/loops/sum_float.h"

struct feedback_plan {
    vec_op *op;
    char symbol;              /* + - * /, or > and < for the ops that select */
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

#define ARITHMETIC(symbol, a, b)                                                                   \
    ((symbol) == '+' ? (a) + (b) : (symbol) == '-' ? (a) - (b) : (a) * (b))

#if LANE_IS_FLOAT
/* Scalar arithmetic, for its short latency. A NaN ends the chain, since every later result is that
 * NaN too. Unless it `accumulates`, an f16 total stays in f32 until the end. */
INLINE void compute_in_turn(char symbol, const char *first, struct chain chain, bool accumulates) {
    ulane bits = UNALIGNED(ulane, first);
    real_lane total = real_at(first);
    EACH_LINK (chain) {
        real_lane next = real_at(chain.in);
        total = symbol == '/' ? total / next : ARITHMETIC(symbol, total, next);
        if (UNLIKELY(__builtin_isnan(total)))
            break;
        if (accumulates)
            UNALIGNED(ulane, chain.out) = rounded(total);
#if LANE_IS_HALF
        if (accumulates)
            total = widen_low(narrow((real){total}, (real){total}))[0];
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

INLINE void run_in_turn(struct feedback_plan plan, const char *first, struct chain chain) {
    if (selects(plan)) {
        vec best = load_splat(first);
        EACH_LINK (chain) {
            best = apply_to(plan, best, load_splat(chain.in));
            UNALIGNED(ulane, chain.out) = first_lane(best);
        }
    } else if (chain.out_step == 0) {
        compute_in_turn(plan.symbol, first, chain, false);
    } else {
        compute_in_turn(plan.symbol, first, chain, true);
    }
}

/* Of zeros that tie, f16 keeps the first and the others take the last. There must be one. */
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

/* Folds n >= LANES elements in any order, for an op that has no reduction kernel. */
INLINE vec fold_lanes(struct feedback_plan plan, const char *p, ptrdiff_t step, ptrdiff_t n) {
    struct picker picker;
    prepare_picker(&picker, step, n);
    vec total = load_strided(&picker, p, step);
    ptrdiff_t i = LANES;
    if (step == LANE_BYTES && n >= 8 * LANES) {
        vec totals[] = {total, load(p + VEC_BYTES), load(p + 2 * (ptrdiff_t)VEC_BYTES),
                        load(p + 3 * (ptrdiff_t)VEC_BYTES)};
        ROLLED
        for (i = 4 * LANES; i + 4 * LANES <= n; i += 4 * LANES) {
            UNROLLED
            for (ptrdiff_t k = 0; k < 4; k++)
                totals[k] = apply_to(plan, totals[k], load_once(p + (i + k * LANES) * LANE_BYTES));
        }
        total = apply_to(plan, apply_to(plan, totals[0], totals[1]),
                         apply_to(plan, totals[2], totals[3]));
    }
    ROLLED
    for (; i + LANES <= n; i += LANES)
        total = apply_to(plan, total, load_strided(&picker, walk(p, i * step), step));
    UNROLLED
    for (int level = 0; level < __builtin_ctz(LANES); level++)
        total = apply_to(plan, total, swap_neighbours(total, VEC_BYTES / 2 >> level));
    ROLLED
    for (; i < n; i++)
        total = apply_to(plan, total, load_splat(p + i * step));
    return total;
}

/* A reduction whose result does not depend on the order, but for the sign of a zero. */
INLINE void reduce_in_any_order(struct feedback_plan plan, struct chain chain, void *strategy) {
    vec folded;
    if (plan.reduction) {
        uint64_t result; /* a sum of integers is wider than a lane, and starts with its bits */
        plan.reduction((char *[]){(char *)chain.in, (char *)&result}, &chain.n,
                       (const ptrdiff_t[]){chain.in_step, 0}, strategy);
        folded = load_splat((const char *)&result);
    } else {
        folded = fold_lanes(plan, chain.in, chain.in_step, chain.n);
    }
#if LANE_IS_FLOAT
    if (UNLIKELY((first_lane(folded) & (SIGN_BIT - 1)) == 0))
        folded = splat(winning_zero(chain.in, chain.in_step, chain.n));
#endif
    UNALIGNED(ulane, chain.out) = first_lane(apply_to(plan, load_splat(chain.out), folded));
}

/* For a call that feeds_back. */
INLINE void run_feedback(struct feedback_plan plan, char **args, ptrdiff_t n,
                         const ptrdiff_t *steps, void *strategy) {
    const struct chain chain = {args[1], args[2], steps[1], steps[2], n};
    bool reduces = chain.out_step == 0;
    if (n <= 0)
        return;
#if LANE_IS_FLOAT
    if (reduces && plan.symbol == '+') {
        ulane bits = UNALIGNED(ulane, chain.out);
        if (is_nan_bits(bits))
            UNALIGNED(ulane, chain.out) = bits | QUIET_BIT;
        else
            store_sum_onto(chain.out, real_at(chain.out), chain.in, chain.in_step, n);
        return;
    }
#endif
    ptrdiff_t least_for_vectors = plan.reduction ? 16 : 2 * LANES;
    if (reduces && (!LANE_IS_FLOAT || selects(plan)) && n >= least_for_vectors)
        reduce_in_any_order(plan, chain, strategy);
    else
        run_in_turn(plan, args[0], chain);
}
