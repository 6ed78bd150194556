#include "timing/gate.h"

#include <math.h>

#include "arch/machine.h"
#include "core/clock.h"
#include "core/memory.h"
#include "core/text.h"
#include "timing/gate_base.h"
#include "timing/gate_cases.h"
#include "verify/cases.h"

/* Long enough that the call and the placement of its code do not decide the time, and short
 * enough that the neighbours' use of memory does not. */
static const struct spread plain_cases = {.sizes = "10k,100k"};

/* With the case in hand when it runs out, a kernel then takes 10 s at most. */
static const double seconds_per_kernel = 9;

struct gating {
    const struct gate *gate;
    struct impl_list heads;
    struct case_list selected; /* by all shards */
    bool names_cases;
    struct results *results;
    size_t verified; /* the results before this are the head's checks */
    struct path_list paths;
    struct duel *duels;
    size_t count, kernels;
    size_t in_all_shards; /* about */
};

/* Why the head cannot stand in for the base on this case, to be freed; or NULL. */
static char *broken_promise(const struct impl *impl, const struct test_case *c) {
    struct kernel base = impl_kernel(impl->base, c), head = impl_kernel(impl, c);
    if (!function_exists(&base.function))
        return NULL;
    if (!function_exists(&head.function))
        return format_text("%s has vanished: the base exports it and the head does not",
                           base.function.symbol);
    if (!contract_is_looser(&head.contract, &base.contract))
        return NULL;
    AUTO_FREE char *before = contract_words(&base.contract, ~base.implied),
                   *after = contract_words(&head.contract, ~head.implied);
    return format_text("the contract of %s is looser: '%s', where the base has '%s'",
                       head.function.symbol, after ?: "bit for bit", before ?: "bit for bit");
}

static struct results checks_of_head(const struct gating *gating) {
    return (struct results){gating->results->items, gating->verified};
}

/* Every shard sees the same kernels, and takes its share of them. */
static void verify_both(struct gating *gating) {
    const struct selection *selection = gating->gate->selection;
    AUTO_FREE struct subject *subjects = NULL;
    size_t count = 0;
    for (size_t k = 0; k < gating->selected.count; k++) {
        const struct op *op = gating->selected.items[k].op->twin;
        size_t i = 0;
        while (i < count && subjects[i].op != op)
            i++;
        if (i == count)
            APPEND(subjects, count, (struct subject){.op = op});
    }
    bool times_paths = !gating->names_cases && !this_machine()->emulated;
    struct verification verification = {.impls = gating->heads,
                                        .subjects = subjects,
                                        .subject_count = count,
                                        .depth = gating->gate->quick ? DEPTH_QUICK : DEPTH_FULL,
                                        .seed = selection->seed,
                                        .jobs = selection->jobs,
                                        .selection = selection,
                                        .paths = times_paths ? &gating->paths : NULL};
    verify_kernels(&verification, gating->results);
    gating->verified = gating->results->count;
    struct results compared = {0};
    for (size_t i = 0; i < gating->heads.count; i++)
        study_base(&verification, gating->heads.items[i], checks_of_head(gating), &compared);
    for (size_t i = 0; i < compared.count; i++)
        APPEND(gating->results->items, gating->results->count, compared.items[i]);
    free(compared.items);
}

static bool failed_verification(struct results verified, const struct result *head) {
    for (const struct result *r = verified.items; r < verified.items + verified.count; r++)
        if (r->status == STATUS_FAILED && result_is_of(r, head->kernel, head->impl))
            return true;
    return false;
}

static void skip(struct result *result, const char *why) {
    char *detail = format_text("not timed: %s%s%s", why, result->detail ? "\n" : "",
                               result->detail ? result->detail : "");
    result_conclude(result, STATUS_SKIPPED, detail);
}

/* Adds the duel if the case's two results, from `first` on, allow timing it. A wrong base is the
 * past, and no reason to stop the change that mends it. */
static void enter(struct gating *gating, struct gate_case it, size_t first) {
    struct result *base = &gating->results->items[first + BASE],
                  *head = &gating->results->items[first + HEAD];
    base->covers = copy_text(it.covers);
    head->covers = copy_text(it.covers);
    if (base->status == STATUS_FAILED)
        skip(base, "the base is wrong here");
    if (base->status != STATUS_OK || head->status != STATUS_OK)
        return;
    if (failed_verification(checks_of_head(gating), head)) {
        skip(head, "the kernel failed other checks");
    } else if (this_machine()->emulated) {
        head->verdict = VERDICT_UNDECIDED;
        head->detail = copy_text("times under emulation mean nothing");
    } else {
        it.duel.results[BASE] = first + BASE;
        it.duel.results[HEAD] = first + HEAD;
        APPEND(gating->duels, gating->count, it.duel);
    }
}

static void check_both(struct gating *gating, struct impl_list impls, struct case_list cases) {
    struct results *results = gating->results;
    size_t first = results->count;
    const struct impl *base = impls.items[impls.count - 1]->base;
    check_cases(&(struct case_checking){cases, impls, gating->gate->goldens,
                                        .jobs = gating->gate->selection->jobs},
                results);
    for (struct result *r = results->items + first; r < results->items + results->count; r++)
        r->side = strcmp(r->impl, base->name) == 0 ? SIDE_BASE : SIDE_HEAD;
}

static void add_selected_case(struct gating *gating, struct duel duel) {
    size_t first = gating->results->count;
    char *broken = broken_promise(duel.impls[HEAD], &duel.of);
    /* With no result for the base, a head that cannot run here is a skip, and no doubt. */
    struct contract head = impl_contract(duel.impls[HEAD], duel.of.op);
    size_t from = contract_missing_features(&head) ? HEAD : BASE;
    if (broken)
        result_conclude(results_add(gating->results, &duel.of, duel.impls[HEAD]->name),
                        STATUS_FAILED, broken);
    else
        check_both(gating, (struct impl_list){duel.impls + from, SIDES - from},
                   (struct case_list){&duel.of, 1});
    if (gating->results->count - first == SIDES)
        enter(gating, (struct gate_case){duel, .covers = gating->names_cases ? NULL : "plain"},
              first);
}

/* Only the shard that verified a kernel knows its paths, so that one takes all these cases. */
static void add_further_cases(struct gating *gating, struct impl *head, const struct test_case *c) {
    struct impl *both[SIDES] = {head->base, head};
    if (!impl_has_op(head->base, c->op) || !passed_checks(checks_of_head(gating), head, c->op))
        return;
    AUTO_FREE char *broken = broken_promise(head, c);
    if (broken)
        return;
    struct gate_cases all =
        further_cases(head, c->op, gating->selected, gating->paths, gating->gate->threshold);
    struct case_list unchecked = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].left_out && !all.items[i].is_checked)
            APPEND(unchecked.items, unchecked.count, all.items[i].duel.of);
    size_t next = gating->results->count;
    check_both(gating, (struct impl_list){both, SIDES}, unchecked);
    for (const struct gate_case *it = all.items; it < all.items + all.count; it++) {
        if (it->left_out) {
            struct result *result = results_add(gating->results, &it->duel.of, head->name);
            result->covers = copy_text(it->covers);
            skip(result, it->left_out);
        } else if (it->is_checked) {
            results_add(gating->results, &it->duel.of, head->base->name)->side = SIDE_BASE;
            results_add(gating->results, &it->duel.of, head->name);
            enter(gating, *it, gating->results->count - SIDES);
        } else {
            enter(gating, *it, next);
            next += SIDES;
        }
    }
    gating->in_all_shards += all.count * (size_t)gating->gate->selection->shards;
    gating->kernels++;
    free(unchecked.items);
    gate_cases_free(&all);
}

static void list_duels(struct gating *gating) {
    const struct test_case *first = gating->selected.items;
    size_t pairs = 0;
    for (const struct test_case *c = first; c < first + gating->selected.count; c++)
        for (size_t i = 0; i < gating->heads.count; i++) {
            struct impl *head = gating->heads.items[i];
            struct duel duel = {*c, {head->base, head}, .threshold = gating->gate->threshold};
            if (!impls_have_kernel((struct impl_list){duel.impls, SIDES}, c->op))
                continue;
            if (selection_has_turn(gating->gate->selection, pairs++))
                add_selected_case(gating, duel);
            bool is_kernels_last =
                c + 1 == first + gating->selected.count || c[1].op->twin != c->op->twin;
            if (is_kernels_last && !gating->names_cases && !this_machine()->emulated)
                add_further_cases(gating, head, c);
        }
    gating->in_all_shards += pairs;
}

static double budget_of(const struct gating *gating) {
    if (gating->gate->budget_seconds > 0)
        return gating->gate->budget_seconds;
    if (gating->kernels)
        return seconds_per_kernel * (double)gating->kernels;
    return fmax(12, 0.2 * (double)gating->count);
}

bool run_gate(const struct gate *gate, struct results *results, double *timing_seconds) {
    struct selection unsharded = *gate->selection;
    unsharded.shard = unsharded.shards = 1;
    struct gating gating = {gate, .names_cases = selection_names_cases(gate->selection), results};
    if (!selection_cases(&unsharded, plain_cases, gate->impls, &gating.selected))
        return false;
    for (size_t i = 0; i < gate->impls.count; i++)
        if (gate->impls.items[i]->base)
            APPEND(gating.heads.items, gating.heads.count, gate->impls.items[i]);
    verify_both(&gating);
    list_duels(&gating);
    double start = now_seconds();
    run_duels(&(struct duel_plan){gating.in_all_shards, gating.kernels, budget_of(&gating),
                                  .makes_up_for_waits = gate->budget_seconds == 0},
              gating.duels, gating.count, results);
    *timing_seconds = gating.count ? now_seconds() - start : 0;
    free(gating.heads.items);
    free(gating.selected.items);
    free(gating.paths.items);
    free(gating.duels);
    for (struct result *r = results->items; r < results->items + results->count; r++)
        r->side = r->side ?: SIDE_HEAD;
    return true;
}
