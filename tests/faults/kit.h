/* Right answers, from which the planted faults and the correct kernels are both built. */
#pragma once

#include <stdlib.h>

#include "kbench.h"
#include "reference/reductions.h"

/* One call, as the body of a kernel sees it. */
struct call {
    char **args;
    ptrdiff_t n;
    const ptrdiff_t *steps;
    type t;
    int out; /* the number of the output */
    bits (*one)(type, bits);
    bits (*two)(type, bits, bits);
};

static inline char *at(struct call c, int operand, ptrdiff_t i) {
    return c.args[operand] + i * c.steps[operand];
}

static inline bits get(struct call c, int operand, ptrdiff_t i) {
    return load_bits(at(c, operand, i), c.t->size);
}

static inline void put(struct call c, ptrdiff_t i, bits value) {
    store_bits(at(c, c.out, i), c.t->size, value);
}

static inline bits answer(struct call c, ptrdiff_t i) {
    if (c.one)
        return c.one(c.t, get(c, 0, i));
    if (c.two)
        return c.two(c.t, get(c, 0, i), get(c, 1, i));
    if (c.out == 3)
        return rule_clip(c.t, get(c, 0, i), get(c, 1, i), get(c, 2, i), !c.steps[1] && !c.steps[2]);
    return rule_nan_to_num(c.t, get(c, 0, i), get(c, 1, 0), get(c, 2, 0), get(c, 3, 0));
}

static inline void right(struct call c, ptrdiff_t from, ptrdiff_t to) {
    for (ptrdiff_t i = from; i < to; i++)
        put(c, i, answer(c, i));
}

static inline bool dense(struct call c, int operand) {
    return c.steps[operand] == c.t->size;
}

static inline bool all_dense(struct call c) {
    return dense(c, 0) && dense(c, c.out) && (!c.two || dense(c, 1));
}

static inline struct run whole(struct call c) {
    return (struct run){c.args[0], c.steps[0], c.n};
}

static inline void touch(const char *address) {
    (void)*(const volatile char *)address;
}

/* Defines kbench_<op>_<dtype>, whose body follows and sees `c`. */
#define KERNEL(op, dtype, ...)                                                                     \
    static inline void op##_##dtype(struct call c);                                                \
    __attribute__((flatten)) void kbench_##op##_##dtype(char **args, const ptrdiff_t *dims,        \
                                                        const ptrdiff_t *steps, void *data) {      \
        (void)data;                                                                                \
        op##_##dtype((struct call){args, dims[0], steps, &types[DTYPE_##dtype], __VA_ARGS__});     \
    }                                                                                              \
    static inline void op##_##dtype(struct call c)

#define UNARY(op, dtype)                                                                           \
    static bits one_##op##_##dtype(type t, bits x) {                                               \
        return rule_##op(t, x);                                                                    \
    }                                                                                              \
    KERNEL(op, dtype, 1, .one = one_##op##_##dtype)
#define BINARY(op, dtype)                                                                          \
    static bits two_##op##_##dtype(type t, bits a, bits b) {                                       \
        return rule_##op(t, a, b);                                                                 \
    }                                                                                              \
    KERNEL(op, dtype, 2, .two = two_##op##_##dtype)
#define CLIP(dtype) KERNEL(clip, dtype, .out = 3)
#define NAN_TO_NUM(dtype) KERNEL(nan_to_num, dtype, .out = 4)
#define REDUCTION(op, dtype) KERNEL(op, dtype, .out = 1)

/* Right, except that element i is `value` where `condition` holds. */
#define RIGHT_EXCEPT(condition, value)                                                             \
    for (ptrdiff_t i = 0; i < c.n; i++)                                                            \
    put(c, i, (condition) ? (value) : answer(c, i))
