/* An op at one dtype, as data. The engine and the checks know nothing else about any op. */
#pragma once

#include "ops/function.h"
#include "reference/exact.h"
#include "reference/formula.h"

enum { NONE = -1, MAX_SIZES = 4, MAX_DIMENSIONS = 3 };

/* A number that a kernel is told, such as n or rows. */
struct size {
    const char *name;
    int dim;          /* its place in an inner loop's `dims` */
    int64_t least;    /* 1 where an empty input has no answer */
    int64_t multiple; /* it is always a multiple of this; 0 means 1 */
    int64_t usual;    /* where nothing says otherwise; size 0 has none */
    int64_t most;     /* 0 for no limit */
};

/* (`times` * size + `plus` + `other_times` * other) / `over` elements, rounded down and at least 0.
 * Where the size is NONE, just `times`. */
struct dimension {
    int size;
    int64_t times, over, plus, other_times;
    int other;
};

static inline bool dimension_adds(struct dimension dimension) {
    return dimension.plus || dimension.other_times;
}

enum role { ROLE_INPUT, ROLE_SCALAR, ROLE_IN_OUT, ROLE_OUTPUT };

/* What an input's values stand for, so that generated ones make sense. */
enum meaning { MEANS_ANYTHING, MEANS_LOWER_BOUND, MEANS_UPPER_BOUND, MEANS_FILL, MEANS_COUNTS };

struct operand {
    const char *name;
    enum role role;
    const struct dtype *dtype;
    int rank; /* 0 for one element */
    struct dimension shape[MAX_DIMENSIONS];
    bool strided; /* it takes any step, and as an input 0; else it is contiguous */
    enum meaning meaning;
    uint64_t usual; /* a bound's or a fill's usual value. A bound is usually a scalar. */
};

/* Which concessions make sense, where a result is not the reference's. */
enum judge {
    JUDGE_BYTES,    /* none: it copies */
    JUDGE_EXACT,    /* no tolerance is ever suggested, since nothing is rounded */
    JUDGE_ROUNDED,  /* one rounding */
    JUDGE_COMPOSED, /* several roundings, whose order a contract may free */
    JUDGE_SUM       /* the sum of the first operand, whose bound in any order is known */
};

/* Which elements decide an op that has one result for a whole array. */
enum decider { DECIDED_BY_ALL, DECIDED_BY_GREATEST, DECIDED_BY_LEAST, DECIDED_BY_ANY };

/* An op with an operand of counts has these four sizes. The last is the sum of the counts. */
enum { SIZE_LENGTH, SIZE_OUTER, SIZE_CHUNK, SIZE_TOTAL };

struct contract;

struct op {
    const char *name;
    const struct dtype *dtype; /* the one in its cases' names */

    /* In the order of the roles: all that have values before a call come before the outputs. */
    struct operand operands[MAX_OPERANDS];
    int count;

    struct size sizes[MAX_SIZES]; /* the first is the length: the n of a name */
    int size_count;

    struct function reference;
    struct function prepare;      /* makes generated inputs valid; may be absent */
    const struct contract *needs; /* the calls that a manifest's reference takes; else NULL */
    enum judge judge;
    enum decider decider;
    bool elementwise;      /* output element i depends on the inputs' element i alone */
    bool may_raise_flags;  /* a step may rightly overflow on the way to a finite result */
    bool wants_positive;   /* ordinary cases have no negative values */
    bool wants_nans;       /* ordinary cases have some NaNs and infinities */
    const struct op *twin; /* the op whose kernel serves this one too; op_register() sets itself */
    const struct formula *formula; /* from which kernels can be generated, or NULL */
    const struct math_op *math; /* gives the exact values that errors are measured from, or NULL */
    const char *expression;     /* as typed after --expr, or NULL */

    /* Worked out by op_register(). */
    int inputs; /* operands below this have values before a call */
    int output; /* the first that is written; so are all after it */
    int counts; /* the operand that holds counts, or NONE */
    bool serves_all_dtypes;
};

#define EACH_OPERAND(i, op) for (int i = 0; i < (op)->count; i++)
#define EACH_INPUT(i, op) for (int i = 0; i < (op)->inputs; i++)
#define EACH_OUTPUT(i, op) for (int i = (op)->output; i < (op)->count; i++)

/* The first input that is an array, or else the output. */
static inline int op_main_operand(const struct op *op) {
    int operand = 0;
    while (operand < op->output && op->operands[operand].rank == 0)
        operand++;
    return operand;
}

/* Not always the op's dtype, since a prototype may start with a scalar. */
static inline const struct dtype *op_main_dtype(const struct op *op) {
    return op->operands[op_main_operand(op)].dtype;
}

/* A whole array gives one element. */
static inline bool op_reduces(const struct op *op) {
    return !op->elementwise && op->operands[op->output].rank == 0;
}

static inline bool op_has_counts(const struct op *op) {
    return op->counts != NONE;
}

static inline bool is_bound(const struct operand *operand) {
    return operand->meaning == MEANS_LOWER_BOUND || operand->meaning == MEANS_UPPER_BOUND;
}

/* A bound or a fill: something that a caller sets, as opposed to data. */
static inline bool is_setting(const struct operand *operand) {
    return is_bound(operand) || operand->meaning == MEANS_FILL;
}

/* In bytes, where a name does not say otherwise. */
static inline int64_t usual_step(const struct operand *operand) {
    return operand->rank == 0 || is_bound(operand) ? 0 : operand->dtype->size;
}

/* Lists the inputs that take a stride, and gives their number. */
int op_strided_inputs(const struct op *op, int list[MAX_OPERANDS]);

/* Whether the input has the output's dtype and shape, so that one array can be both. */
bool op_can_share(const struct op *op, int input);

/* Whether every array has the shape [n]. */
bool op_has_one_length(const struct op *op);

/* Whether NumPy could run it as `reduce` and `accumulate`: two arrays give a third of their kind.
 */
bool op_can_fold(const struct op *op);

/* In floating point, which cannot overflow. */
double operand_elements(const struct operand *operand, const int64_t *sizes);

bool same_dimension(struct dimension a, struct dimension b);
int64_t dimension_length(struct dimension dimension, const int64_t *sizes);

/* What a plug-in exports it as, without "kbench_": "sqrt_f32". To be freed. */
char *op_symbol(const struct op *op);
