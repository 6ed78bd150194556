#include "timing/gate.h"

#include <math.h>

#include "arch/machine.h"
#include "core/memory.h"
#include "core/text.h"
#include "verify/cases.h"
#include "verify/verify.h"

/* Long enough that the call and the placement of its code do not decide the time, and short
 * enough that the neighbours' use of memory does not. */
static const struct spread default_cases = {.sizes = "10k,100k"};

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

/* Every shard sees the same kernels, and takes its share of their checks. */
static void verify_head(const struct gate *gate, struct impl_list heads, struct case_list all,
                        struct results *results) {
    AUTO_FREE struct subject *subjects = NULL;
    size_t count = 0;
    for (const struct test_case *c = all.items; c < all.items + all.count; c++) {
        size_t i = 0;
        while (i < count && subjects[i].op != c->op->twin)
            i++;
        if (i == count)
            APPEND(subjects, count, (struct subject){.op = c->op->twin});
    }
    verify_kernels(&(struct verification){.impls = heads,
                                          .subjects = subjects,
                                          .subject_count = count,
                                          .depth = gate->quick ? DEPTH_QUICK : DEPTH_FULL,
                                          .seed = gate->selection->seed,
                                          .jobs = gate->selection->jobs,
                                          .selection = gate->selection},
                   results);
}

static bool failed_verification(struct results verified, const struct result *head) {
    for (const struct result *r = verified.items; r < verified.items + verified.count; r++)
        if (r->status == STATUS_FAILED && strcmp(r->kernel, head->kernel) == 0 &&
            strcmp(r->impl, head->impl) == 0)
            return true;
    return false;
}

static void skip(struct result *result, const char *why) {
    char *detail = format_text("not timed: %s%s%s", why, result->detail ? "\n" : "",
                               result->detail ? result->detail : "");
    result_conclude(result, STATUS_SKIPPED, detail);
}

/* Whether the case's results, from `first` on, allow timing it. A wrong base is the past, and no
 * reason to stop the change that mends it. */
static bool can_duel(struct results *results, size_t verified, size_t first) {
    if (results->count - first != SIDES)
        return false;
    struct result *base = &results->items[first + BASE], *head = &results->items[first + HEAD];
    if (base->status == STATUS_FAILED)
        skip(base, "the base is wrong here");
    if (base->status != STATUS_OK || head->status != STATUS_OK)
        return false;
    if (failed_verification((struct results){results->items, verified}, head)) {
        skip(head, "the kernel failed other checks");
        return false;
    }
    if (this_machine()->emulated) {
        head->verdict = VERDICT_UNDECIDED;
        head->detail = copy_text("times under emulation mean nothing");
    }
    return !head->verdict;
}

/* Gives whether the case can be timed. */
static bool check_pair(const struct gate *gate, struct duel *duel, size_t verified,
                       struct results *results) {
    size_t first = results->count;
    char *broken = broken_promise(duel->impls[HEAD], &duel->of);
    /* With no result for the base, a head that cannot run here is a skip, and no doubt. */
    struct contract head = impl_contract(duel->impls[HEAD], duel->of.op);
    size_t from = contract_missing_features(&head) ? HEAD : BASE;
    if (broken)
        result_conclude(results_add(results, &duel->of, duel->impls[HEAD]->name), STATUS_FAILED,
                        broken);
    else
        check_case(&duel->of, (struct impl_list){duel->impls + from, SIDES - from}, gate->goldens,
                   results);
    for (size_t i = first; i < results->count; i++)
        if (strcmp(results->items[i].impl, duel->impls[BASE]->name) == 0)
            results->items[i].side = SIDE_BASE;
    duel->results[BASE] = first + BASE;
    duel->results[HEAD] = first + HEAD;
    return can_duel(results, verified, first);
}

static void check_and_time(const struct gate *gate, struct impl_list heads, struct case_list all,
                           struct results *results) {
    size_t verified = results->count, count = 0, pairs = 0;
    AUTO_FREE struct duel *duels = NULL;
    for (const struct test_case *c = all.items; c < all.items + all.count; c++)
        for (size_t i = 0; i < heads.count; i++) {
            struct duel duel = {*c, .impls = {heads.items[i]->base, heads.items[i]}};
            if (impls_have_kernel((struct impl_list){duel.impls, SIDES}, c->op) &&
                selection_has_turn(gate->selection, pairs++) &&
                check_pair(gate, &duel, verified, results))
                APPEND(duels, count, duel);
        }
    struct duel_plan plan = {{gate->threshold, pairs},
                             gate->budget_seconds > 0 ? gate->budget_seconds
                                                      : fmax(12, 0.2 * (double)count)};
    run_duels(&plan, duels, count, results);
}

bool run_gate(const struct gate *gate, struct results *results) {
    struct selection unsharded = *gate->selection;
    unsharded.shard = unsharded.shards = 1;
    struct case_list all;
    if (!selection_cases(&unsharded, default_cases, gate->impls, &all))
        return false;
    struct impl_list heads = {0};
    for (size_t i = 0; i < gate->impls.count; i++)
        if (gate->impls.items[i]->base)
            APPEND(heads.items, heads.count, gate->impls.items[i]);
    verify_head(gate, heads, all, results);
    check_and_time(gate, heads, all, results);
    free(heads.items);
    free(all.items);
    for (struct result *r = results->items; r < results->items + results->count; r++)
        r->side = r->side ?: SIDE_HEAD;
    return true;
}
