#include "timing/gate_cases.h"

#include <math.h>
#include <sys/param.h>

#include "call/admission.h"
#include "call/case_name.h"
#include "call/confinement.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "verify/describe.h"

/* Long enough that the call and the placement of its code do not decide the time. */
enum { USUAL_LENGTH = 10000, SHORTEST_STEADY = 4096 };

/* In bytes of all operands. A large case leaves the second-level cache, and the largest of the
 * usual ones leaves the last. */
#define LARGE_FROM 1.5e6
#define LARGEST_USUAL 80e6

/* For one kernel, so that timing it takes seconds. */
#define MOST_LARGE_BYTES 4e9
enum { MOST_PATHS = 500 };

/* The least thresholds. Where its code lies decides much of a short call's time, and of a branch
 * that cannot be predicted. A large call shares its memory with the machine's other tenants.
 * Relinking alone has moved a loop for another layout by 21%. */
static const double for_noisy = 0.5, for_layouts = 0.3;

/* Each row is a case's parameters. One that the op does not take is passed over. 10,047 is one less
 * than a multiple of 64, so it has the longest tail for any width of vector. */
static const struct {
    const char *covers, *cases;
} kinds[] = {{"odd length", "n:10047 n:63"},
             {"short", "n:3 n:16 n:100 n:1000"},
             {"strided", "stride:2 out:2 stride:5/out:3"},
             {"reversed", "stride:-1 out:-1 stride:-1/out:-1"}};

struct case_builder {
    struct duel pair;
    const struct op *op;
    struct contract contract; /* of both builds */
    struct gate_cases cases;
    struct seen_cases seen;
    double large_bytes;
};

static double least_threshold(const struct test_case *c) {
    struct test_case plain = case_default(c->op, c->n);
    if (c->n < SHORTEST_STEADY || c->data != DATA_ORDINARY || case_footprint(c) > LARGE_FROM)
        return for_noisy;
    bool is_plain = c->in_place == NONE && memcmp(c->steps, plain.steps, sizeof c->steps) == 0 &&
                    memcmp(c->offsets, plain.offsets, sizeof c->offsets) == 0;
    is_plain &= memcmp(c->sizes + 1, plain.sizes + 1, sizeof c->sizes - sizeof *c->sizes) == 0 &&
                memcmp(&c->counts, &plain.counts, sizeof c->counts) == 0;
    return is_plain ? 0 : for_layouts;
}

/* Takes `left_out`. */
static void add(struct case_builder *builder, const char *covers, const struct test_case *c,
                char *left_out) {
    double bytes = case_footprint(c);
    struct duel duel = builder->pair;
    duel.of = *c;
    duel.threshold = fmax(duel.threshold, least_threshold(c));
    duel.is_large = bytes > LARGE_FROM;
    if (!case_is_new(&builder->seen, c)) {
        free(left_out);
        return;
    }
    if (!left_out && duel.is_large && builder->large_bytes + bytes > MOST_LARGE_BYTES)
        left_out = format_text("a kernel's large cases get %s in all; --case times any",
                               bytes_label(MOST_LARGE_BYTES).text);
    if (!left_out && duel.is_large && !case_fits(c))
        left_out = copy_text("it does not fit in this machine's memory");
    builder->large_bytes += !left_out && duel.is_large ? bytes : 0;
    APPEND(builder->cases.items, builder->cases.count,
           (struct gate_case){duel, covers, .left_out = left_out});
}

/* The contracts may move its sizes, but must admit the rest as it is. */
static unsigned fit(const struct case_builder *builder, struct test_case *c) {
    contract_fit_case(&builder->contract, c);
    return contract_objections_to_case(&builder->contract, c);
}

static char *outside(const struct case_builder *builder, unsigned objections) {
    struct kernel head = impl_kernel(builder->pair.impls[HEAD], &builder->pair.of);
    return describe_objections(&builder->contract, objections & ~head.implied);
}

/* If the contracts admit none of these, the first is listed with the reason. */
static void add_kind(struct case_builder *builder, const char *covers, struct test_case *cases,
                     size_t count) {
    unsigned objections = 0;
    bool any = false;
    for (struct test_case *c = cases; c < cases + count; c++) {
        unsigned own = fit(builder, c);
        if (!own && c->n > 0 && case_check(c))
            add(builder, covers, c, NULL);
        any |= !own;
        objections |= own;
    }
    if (count && !any)
        add(builder, covers, cases, outside(builder, objections));
}

static void add_listed(struct case_builder *builder, const char *covers, const char *list) {
    AUTO_FREE char *copy = copy_text(list);
    AUTO_FREE struct test_case *cases = NULL;
    size_t count = 0;
    for (char *rest = copy, *parameters; (parameters = next_field(&rest, " "));) {
        struct test_case c = builder->pair.of;
        if (case_set_all(&c, parameters))
            APPEND(cases, count, c);
    }
    add_kind(builder, covers, cases, count);
}

/* Every operand is off by the least that the contracts allow, and then by a whole item. */
static void add_misaligned(struct case_builder *builder) {
    struct test_case cases[] = {builder->pair.of, builder->pair.of};
    int promised = builder->contract.words & WORD_ALIGNED ? (int)builder->contract.alignment : 0;
    EACH_OPERAND (i, builder->op) {
        int item = item_size(builder->op, i);
        cases[0].offsets[i] = promised < BUFFER_ALIGNMENT ? MAX(item, promised) : item;
        cases[1].offsets[i] = 1;
    }
    add_kind(builder, "misaligned", cases, COUNT_OF(cases));
}

static void add_in_place(struct case_builder *builder) {
    struct test_case cases[MAX_OPERANDS];
    size_t count = 0;
    EACH_INPUT (i, builder->op) {
        cases[count] = builder->pair.of;
        count += cases[count].steps[i] &&
                 case_set(&cases[count], "inplace", builder->op->operands[i].name);
    }
    add_kind(builder, "in place", cases, count);
}

static void add_large(struct case_builder *builder) {
    struct test_case cases[] = {builder->pair.of, builder->pair.of};
    cases[0].n = 1000000;
    cases[1].n = cases[0].n * (int64_t)MIN(16, MAX(1, LARGEST_USUAL / case_footprint(cases)));
    add_kind(builder, "large", cases, COUNT_OF(cases));
}

static void add_values(struct case_builder *builder, const char *covers, enum data_kind data) {
    struct test_case c = builder->pair.of;
    bool has_floats = false, admitted = false;
    c.data = data;
    EACH_INPUT (i, c.op) {
        const struct dtype *part = c.op->operands[i].dtype->part;
        if (!is_float(part) || !c.steps[i] || c.op->judge == JUDGE_BYTES)
            continue;
        uint64_t value = data == DATA_NANS ? infinity_bits(part) | quiet_bit(part) : 1;
        has_floats = true;
        admitted |= !contract_rules_out_values(&builder->contract, &c.op->operands[i],
                                               (struct view){(char *)&value, 0, 1, part});
    }
    if (has_floats)
        add(builder, covers, &c,
            admitted ? NULL : outside(builder, builder->contract.words & WORDS_ON_INPUTS));
}

/* A case cannot have a call's very values, so it gets the kind that is most like them. */
static enum data_kind data_like(const struct call *call) {
    static const enum data_kind likes[PATTERN_COUNT] = {
        [PATTERN_MIXED] = DATA_SPECIAL,   [PATTERN_NEGATIVE] = DATA_NEGATIVES,
        [PATTERN_SPECIAL] = DATA_SPECIAL, [PATTERN_ZEROS] = DATA_ZEROS,
        [PATTERN_NANS] = DATA_NANS,       [PATTERN_BITS] = DATA_BITS,
        [PATTERN_CROSS] = DATA_SPECIAL,   [PATTERN_EDGES] = DATA_BITS,
        [PATTERN_TINY] = DATA_SUBNORMALS};
    const struct op *op = call->op;
    if (op->judge == JUDGE_BYTES)
        return DATA_ORDINARY;
    for (const struct plant *plant = call->plants; plant->count; plant++)
        if (!is_setting(&op->operands[plant->operand]) && op->decider == DECIDED_BY_ALL)
            return DATA_SPECIAL;
    return likes[call->pattern];
}

static struct test_case case_like(const struct call *call) {
    const struct op *op = call->op;
    struct test_case c = case_default(op, call->n);
    struct layout layout;
    call_layout(call, &layout);
    memcpy(c.sizes, call->sizes, sizeof c.sizes);
    EACH_OPERAND (i, op) {
        c.steps[i] = op->operands[i].strided ? call->steps[i] : c.steps[i];
        c.offsets[i] = (int)(layout.extents[i].first & (BUFFER_ALIGNMENT - 1));
    }
    c.in_place = call_folds(call) ? NONE : (int)call->in_place;
    c.data = data_like(call);
    if (op_has_counts(op)) {
        c.counts = call->counts.kind > COUNTS_RANGE ? (struct counts){call->counts.kind, 0, 0}
                                                    : call->counts;
        c.n =
            layout.sizes[SIZE_TOTAL] * c.sizes[SIZE_OUTER] * c.sizes[SIZE_CHUNK] / op->dtype->size;
        c.sizes[SIZE_TOTAL] = 0;
    }
    return c;
}

struct ranked_case {
    struct test_case of;
    size_t rank; /* how many paths before it have the same length */
    size_t order;
};

/* Where there are too many, each length gets its first layout before any gets its second. */
static int by_rank(const void *left, const void *right) {
    const struct ranked_case *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void add_paths(struct case_builder *builder, struct path_list paths) {
    AUTO_FREE struct ranked_case *found = NULL;
    size_t count = 0, before = builder->cases.count;
    bool all_passed = true;
    for (const struct path *it = paths.items; it < paths.items + paths.count; it++) {
        if (it->call.op->twin != builder->op->twin ||
            (it->impl != builder->pair.impls[BASE] && it->impl != builder->pair.impls[HEAD]))
            continue;
        all_passed &= it->passed;
        struct ranked_case next = {case_like(&it->call), .order = count};
        next.of.seed = builder->pair.of.seed;
        if (next.of.n == 0 || !case_check(&next.of) || fit(builder, &next.of))
            continue;
        for (size_t i = 0; i < count; i++)
            next.rank += found[i].of.n == next.of.n;
        APPEND(found, count, next);
    }
    if (count)
        qsort(found, count, sizeof *found, by_rank);
    for (size_t i = 0; i < count; i++)
        add(builder, COVERS_PATH, &found[i].of,
            builder->cases.count - before < MOST_PATHS
                ? NULL
                : format_text("a kernel gets %d paths at most; --case times any", MOST_PATHS));
    for (size_t i = before; i < builder->cases.count; i++)
        builder->cases.items[i].is_checked = all_passed && builder->cases.items[i].duel.is_large;
}

struct gate_cases further_cases(struct impl *head, const struct op *op, struct case_list usual,
                                struct path_list paths, double threshold) {
    struct contract of_head = impl_contract(head, op);
    struct case_builder builder = {
        {case_default(op, USUAL_LENGTH), .impls = {head->base, head}, .threshold = threshold},
        op,
        .contract = contract_join(impl_contract(head->base, op), &of_head)};
    for (const struct test_case *c = usual.items; c < usual.items + usual.count; c++)
        if (c->op->twin == op->twin) {
            builder.pair.of.seed = c->seed;
            case_is_new(&builder.seen, c);
        }
    fit(&builder, &builder.pair.of);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        add_listed(&builder, kinds[i].covers, kinds[i].cases);
    add_misaligned(&builder);
    add_in_place(&builder);
    add_values(&builder, "subnormals", DATA_SUBNORMALS);
    add_values(&builder, "NaNs", DATA_NANS);
    add_large(&builder);
    add_paths(&builder, paths);
    seen_cases_free(&builder.seen);
    return builder.cases;
}

void gate_cases_free(struct gate_cases *cases) {
    for (size_t i = 0; i < cases->count; i++)
        free(cases->items[i].left_out);
    free(cases->items);
}
