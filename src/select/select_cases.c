/* Expands a selection into cases. */
#include "call/admission.h"
#include "call/case_name.h"
#include "core/memory.h"
#include "core/text.h"
#include "golden/golden.h"
#include "select/selection.h"

enum { MOST_CASES = 1000000 };

struct builder {
    const struct selection *selection;
    struct spread spread;
    struct impl_list impls;
    struct words values[PARAMETER_COUNT]; /* the spread's, for the op in hand */
    struct case_list cases;
    struct seen_cases seen;
    bool *used; /* for each --case, whether it has matched */
    size_t tried;
};

/* Adds the case unless it is there already, or `filtered` and no --case matches it. */
static bool add_case(struct builder *builder, const struct test_case *c, bool filtered) {
    AUTO_FREE char *name = case_name(c, NULL);
    if ((filtered && !patterns_match(builder->selection->patterns, name, builder->used)) ||
        !case_is_new(&builder->seen, c))
        return true;
    if (!case_fits(c))
        return false;
    APPEND(builder->cases.items, builder->cases.count, *c);
    return true;
}

static bool set_parameter(struct test_case *c, int parameter, const char *value) {
    return case_set(c, parameter_names[parameter].key, value) ||
           FAIL("--%s %.200s: %s", parameter_names[parameter].option, value, last_failure());
}

/* The large size is slow, so it goes only with f32 and with plain bytes, unless dtypes are named.
 */
static bool merits_large_size(const struct builder *builder, const struct op *op) {
    if (op->needs)
        return op->elementwise || (op_reduces(op) && op_has_one_length(op));
    return (builder->selection->dtypes || op->dtype == DTYPE(f32) ||
            (op->serves_all_dtypes && op->twin == op)) &&
           (op_has_counts(op) || op->size_count == 1);
}

static struct test_case fitted_to_contracts(const struct builder *builder, struct test_case c) {
    const struct words *named = builder->selection->parameters;
    struct contract all = {0};
    for (size_t i = 0; i < builder->impls.count; i++) {
        if (!impl_has_op(builder->impls.items[i], c.op))
            continue;
        struct contract own = impl_contract(builder->impls.items[i], c.op);
        all = contract_join(all, &own);
    }
    struct test_case fitted = c;
    contract_fit_case(&all, &fitted);
    if (named[BY_SIZE].count)
        fitted.n = c.n;
    if (named[BY_OUTER].count || named[BY_CHUNK].count)
        memcpy(fitted.sizes, c.sizes, sizeof c.sizes);
    for (size_t i = 0; i < named[BY_STRIDE].count; i++)
        if (strchr(named[BY_STRIDE].items[i], ':')) /* which says what each input is */
            memcpy(fitted.steps, c.steps, sizeof c.steps);
    return fitted;
}

/* Tries every value of each parameter from `parameter` on. A value that does not suit this op or
 * dtype is passed over; check_values() has seen that it suits another. */
static bool expand(struct builder *builder, struct test_case c, int parameter, bool plainest) {
    const struct selection *selection = builder->selection;
    if (parameter == PARAMETER_COUNT) {
        if (++builder->tried > MOST_CASES)
            return FAIL("the selection is past the limit of %d cases", MOST_CASES);
        c = fitted_to_contracts(builder, c);
        return case_check(&c) ? add_case(builder, &c, true) : !selection->ops_named;
    }
    bool named = selection->parameters[parameter].count;
    const struct words *values =
        named ? &selection->parameters[parameter] : &builder->values[parameter];
    if (values->count == 0 || !case_takes(c.op, parameter_names[parameter].key))
        return expand(builder, c, parameter + 1, plainest);
    for (size_t i = 0; i < values->count; i++) {
        struct test_case next = c;
        if (set_parameter(&next, parameter, values->items[i]) &&
            !expand(builder, next, parameter + 1, plainest && (named || i == 0)))
            return false;
    }
    if (parameter == BY_SIZE && !named && plainest && builder->spread.large_size &&
        merits_large_size(builder, c.op))
        return set_parameter(&c, BY_SIZE, builder->spread.large_size) &&
               expand(builder, c, PARAMETER_COUNT, false);
    return true;
}

static unsigned dtypes_named_in(const char *list) {
    struct words names = {0};
    words_add(&names, list);
    unsigned set = 0;
    for (size_t i = 0; i < names.count; i++)
        set |= 1U << dtype_find(names.items[i])->id;
    words_free(&names);
    return set;
}

/* The named dtypes, else the spread's, else any for which there is a kernel. */
static unsigned dtypes_to_run(const struct builder *builder, const struct family *family) {
    const struct selection *selection = builder->selection;
    unsigned offered = 0;
    const char *usual = builder->spread.dtypes;
    EACH_OP (op, family) {
        if (selection_has_dtype(selection, op) && impls_have_kernel(builder->impls, op))
            offered |= 1U << op->dtype->id;
        if (op->serves_all_dtypes) /* only the chunk's bytes matter to it */
            usual = selection->parameters[BY_CHUNK].count ? "u8" : usual ?: "u8,f16,f32,f64,c128";
    }
    unsigned preferred = usual && !selection->dtypes ? offered & dtypes_named_in(usual) : 0;
    return preferred ? preferred : offered;
}

/* Without --op, --count means repeat and --stride means the others. */
static bool is_implied(const struct selection *selection, const struct op *op) {
    bool narrowed = false;
    for (int parameter = 0; parameter < BY_OFFSET; parameter++) {
        if (selection->parameters[parameter].count &&
            case_takes(op, parameter_names[parameter].key))
            return true;
        narrowed |= selection->parameters[parameter].count > 0;
    }
    return !narrowed;
}

static bool add_spread(struct builder *builder, const struct family *family) {
    unsigned set = dtypes_to_run(builder, family);
    size_t tried = builder->tried;
    set_failure("no selected implementation has a kernel for %s", family->name);
    EACH_OP (op, family) {
        struct test_case c = case_default(op, 0);
        c.seed = builder->selection->seed;
        if (set >> op->dtype->id & 1 &&
            (builder->selection->ops_named || is_implied(builder->selection, op)) &&
            !expand(builder, c, 0, true))
            return false;
    }
    return builder->tried > tried || !builder->selection->ops_named;
}

static bool add_matching_goldens(struct builder *builder, const struct family *family) {
    struct case_list goldens = {0};
    if (!builder->selection->expressions) /* each of their layouts would be compiled */
        goldens = golden_cases(family, GOLDEN_REVISION);
    bool added = true;
    for (size_t i = 0; added && i < goldens.count; i++) {
        struct test_case *c = &goldens.items[i];
        c->seed = builder->selection->seed;
        if (selection_has_dtype(builder->selection, c->op) &&
            impls_have_kernel(builder->impls, c->op))
            added = add_case(builder, c, true);
    }
    free(goldens.items);
    return added;
}

static bool suits_some_op(const struct selection *selection, int parameter, const char *value) {
    set_failure("--%s applies to none of the selected ops", parameter_names[parameter].option);
    for (size_t i = 0; i < selection->family_count; i++)
        EACH_OP (op, selection->families[i]) {
            struct test_case c = case_default(op, 0);
            if (selection_has_dtype(selection, op) &&
                case_takes(op, parameter_names[parameter].key) &&
                set_parameter(&c, parameter, value))
                return true;
        }
    return false;
}

static bool check_values(const struct selection *selection) {
    double combinations = 1;
    for (int parameter = 0; parameter < PARAMETER_COUNT; parameter++) {
        const struct words *values = &selection->parameters[parameter];
        combinations *= values->count ? (double)values->count : 1;
        for (size_t i = 0; i < values->count; i++)
            if (!suits_some_op(selection, parameter, values->items[i]))
                return false;
    }
    return combinations <= MOST_CASES ||
           FAIL("the selection is past the limit of %d cases", MOST_CASES);
}

/* Builds each --case that is a whole name, and tells whether any glob is left. */
static bool add_named_cases(struct builder *builder, bool *has_globs) {
    const struct selection *selection = builder->selection;
    for (size_t i = 0; i < selection->patterns.count; i++) {
        const char *name = selection->patterns.items[i];
        struct test_case c;
        if (!case_parse(name, &c)) {
            if (!strpbrk(name, "*?["))
                return FAIL("--case %.200s: %s", name, last_failure());
            *has_globs = true;
            continue;
        }
        builder->used[i] = true;
        c.seed = c.seed ? c.seed : selection->seed;
        if (!impls_have_kernel(builder->impls, c.op))
            return FAIL("no selected implementation has a kernel for %s", name);
        if (!add_case(builder, &c, false))
            return false;
    }
    return true;
}

static bool build(struct builder *builder) {
    const struct selection *selection = builder->selection;
    bool has_globs = false, has_parameters = selection_has_parameters(selection);
    if (!check_values(selection) || !add_named_cases(builder, &has_globs))
        return false;
    if (selection->patterns.count && !has_globs)
        return !has_parameters ||
               FAIL("a whole --case name fixes the size and layout, so leave those selectors out");
    for (size_t i = 0; i < selection->family_count; i++)
        if (!add_spread(builder, selection->families[i]) ||
            (has_globs && !has_parameters &&
             !add_matching_goldens(builder, selection->families[i])))
            return false;
    for (size_t i = 0; i < selection->patterns.count; i++)
        if (!builder->used[i])
            return FAIL("--case %.200s matches no case", selection->patterns.items[i]);
    return builder->cases.count || FAIL("the selection matches no case");
}

bool selection_cases(const struct selection *selection, struct spread spread,
                     struct impl_list impls, struct case_list *cases) {
    AUTO_FREE bool *used = allocate(selection->patterns.count, sizeof *used);
    struct builder builder = {
        .selection = selection, .spread = spread, .impls = impls, .used = used};
    words_add(&builder.values[BY_SIZE], spread.sizes);
    words_add(&builder.values[BY_STRIDE], spread.strides);
    words_add(&builder.values[BY_COUNT], spread.counts ? spread.counts : "3,0..7");
    bool built = build(&builder);
    for (int i = 0; i < PARAMETER_COUNT; i++)
        words_free(&builder.values[i]);
    seen_cases_free(&builder.seen);

    *cases = (struct case_list){0};
    for (size_t i = 0; built && i < builder.cases.count; i++)
        if (selection_has_turn(selection, i))
            APPEND(cases->items, cases->count, builder.cases.items[i]);
    free(builder.cases.items);
    return built;
}

bool cases_are_admitted(struct case_list cases, struct impl_list impls) {
    for (const struct test_case *c = cases.items; c < cases.items + cases.count; c++)
        for (size_t i = 0; i < impls.count; i++) {
            const struct impl *impl = impls.items[i];
            if (!impl_has_op(impl, c->op) || !impl_is_subject(impl, impls))
                continue;
            struct contract contract = impl_contract(impl, c->op);
            if (!contract_objections_to_case(&contract, c))
                return true;
        }
    return false;
}
