#include "verify/plan.h"

#include <math.h>

#include "call/case_name.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/workers.h"
#include "ops/built_in.h"

enum { FEW_KERNELS = 10, QUICK_EFFORT = 16, LEAST_EFFORT = 40, LEAST_EFFORT_WITH_COUNTS = 256 };

struct planner {
    const struct verification *verification;
    struct task_plan plan;
    bool *used;
    size_t turns; /* the shares of work, in all shards */
};

/* The effort sets how thinly long calls are sampled. A plug-in's is always the same, so that its
 * verdict depends on nothing else. The built-in kernels share their loops, so what is sampled out
 * for one is tried on another, and a run over all of them can be thinner. */
static double effort_for(const struct verification *verification, const struct kernel *kernel) {
    bool plugin = kernel->impl->kind == IMPL_PLUGIN, counted = op_has_counts(kernel->op);
    if (verification->depth == DEPTH_QUICK)
        return plugin || counted || verification->subject_count <= FEW_KERNELS ? QUICK_EFFORT : 1;
    if (plugin)
        return FULL_EFFORT;
    double work = (double)verification->subject_count * ((double)verification->impls.count + 2);
    return fmin(FULL_EFFORT,
                fmax(4096 / pow(work, 0.75), counted ? LEAST_EFFORT_WITH_COUNTS : LEAST_EFFORT));
}

static bool takes_long_calls(const struct verification *verification, const struct kernel *kernel) {
    const struct op *representative = op_representative(kernel->op);
    bool is_stood_for = false;
    for (size_t i = 0; i < verification->subject_count && representative != kernel->op; i++)
        is_stood_for |= verification->subjects[i].op == representative;
    return verification->depth > DEPTH_QUICK && !function_has_no_loop(&kernel->function) &&
           (!kernel->takes_strategy || !is_stood_for || verification->subject_count <= FEW_KERNELS);
}

/* The implementations that go together with number `first`, if none before it does. */
static struct sweep sweep_for(const struct verification *verification, size_t first,
                              const struct test_case *c, struct call plain) {
    struct impl_list impls = verification->impls;
    struct sweep sweep = {.op = plain.op,
                          .plain = plain,
                          .depth = verification->depth,
                          .lists_paths = verification->lists_paths};
    struct kernel leader = impl_kernel(impls.items[first], c);
    if (!function_exists(&leader.function))
        return sweep;
    for (size_t i = 0; i < impls.count; i++) {
        if (i != first && leader.impl->kind == IMPL_PLUGIN)
            continue;
        struct kernel kernel = impl_kernel(impls.items[i], c);
        if (i != first &&
            !(function_exists(&kernel.function) && kernels_go_together(&leader, &kernel)))
            continue;
        if (i < first)
            return sweep;
        APPEND(sweep.kernels, sweep.count, kernel);
    }
    sweep.contract = leader.contract;
    sweep.effort = effort_for(verification, &leader);
    sweep.takes_long_calls = takes_long_calls(verification, &leader);
    return sweep;
}

/* So that a check's calls do not depend on what else is selected, or on the shard. */
static uint64_t seed_of(const char *name, uint64_t seed) {
    return strtoull(hash_bytes(name, strlen(name)).hex + HASH_DIGITS / 2, NULL, 16) + seed;
}

static bool takes_turn(struct planner *planner) {
    const struct selection *selection = planner->verification->selection;
    return !selection || selection_has_turn(selection, planner->turns++);
}

static void add_task(struct task_plan *plan, const struct check *check, const char *name,
                     struct sweep sweep, bool starts_bundle, size_t first_of_kernels) {
    if (starts_bundle || !plan->bundles) {
        struct kernel *kernels = allocate(sweep.count, sizeof *kernels);
        memcpy(kernels, sweep.kernels, sweep.count * sizeof *kernels);
        APPEND(plan->bundles, plan->bundle_count,
               (struct bundle){plan->task_count, .kernels = kernels});
    }
    sweep.kernels = plan->bundles[plan->bundle_count - 1].kernels;
    sweep.first_subject = plan->score_count;
    plan->score_count += sweep.count;
    APPEND(plan->tasks, plan->task_count,
           (struct task){check, copy_text(name), sweep, first_of_kernels});
    plan->bundles[plan->bundle_count - 1].end = plan->task_count;
}

static struct call plain_call(const struct subject *subject, const struct contract *contract,
                              uint64_t seed) {
    const struct op *op = subject->op->twin;
    const struct test_case *like = subject->like;
    struct call plain = call_plain(op);
    EACH_OPERAND (i, op) {
        if (like && op->operands[i].strided)
            plain.steps[i] = like->steps[i];
        if (contract->scalar_operands >> i & 1)
            plain.steps[i] = 0;
        if (contract->dense_operands >> i & 1)
            plain.steps[i] = item_size(op, i);
    }
    if (like) {
        memcpy(plain.sizes + 1, like->sizes + 1, sizeof plain.sizes - sizeof *plain.sizes);
        plain.counts = like->counts;
    }
    if (plain.counts.kind == COUNTS_SPARSE ||
        plain.counts.kind == COUNTS_SKEWED) /* a case has no range */
        plain.counts =
            (struct counts){plain.counts.kind, 1, plain.counts.kind == COUNTS_SPARSE ? 4 : 500};
    if (op_has_counts(op))
        plain.sizes[SIZE_OUTER] = 1;
    plain.seed = (int64_t)seed;
    plain.pattern = plain_pattern(op, seed);
    return plain;
}

/* A generated kernel depends on the size that it is made for. */
static struct test_case usual_case(const struct op *op, bool large) {
    return case_default(op, large ? (int64_t)streaming_threshold() : 1000);
}

/* A kernel's checks all fall to one shard, which so can tell how much of its code they reached. The
 * exhaustive ones take so long that each is a share of its own. */
static void add_checks(struct planner *planner, const struct subject *subject, size_t first) {
    const struct verification *verification = planner->verification;
    struct contract contract = impl_contract(verification->impls.items[first], subject->op);
    struct call plain = plain_call(subject, &contract, verification->seed);
    size_t first_task = planner->plan.task_count;
    struct sweep sweep = {0};
    bool starts_bundle = true, has_turn = false, dealt = false;
    for (const struct check *check = checks; check->name; check++) {
        AUTO_FREE char *name =
            format_text("%s/%s/check:%s", plain.op->name, plain.op->dtype->name, check->name);
        starts_bundle |= check->starts_process;
        if (!check_for(check, plain.op) || check->depth > verification->depth ||
            !patterns_match(verification->patterns, name, NULL))
            continue;
        if (starts_bundle) {
            struct test_case usual = usual_case(plain.op, check->run == check_large);
            free(sweep.kernels);
            sweep = sweep_for(verification, first, subject->like ?: &usual, plain);
        }
        int slices = !sweep.count ? 0 : check->slices ? check->slices(&sweep) : 1;
        if (slices && (!dealt || check->depth == DEPTH_EXHAUSTIVE))
            has_turn = takes_turn(planner);
        dealt |= slices > 0;
        if (slices)
            patterns_match(verification->patterns, name, planner->used);
        sweep.random = seed_of(name, verification->seed);
        for (sweep.slice = 0; sweep.slice < slices && has_turn; sweep.slice++) {
            add_task(&planner->plan, check, name, sweep, starts_bundle || sweep.slice, first_task);
            starts_bundle = false;
        }
    }
    free(sweep.kernels);
}

/* The effort of 0 has the call made as it is, whatever it costs. */
static void add_lone_call(struct planner *planner, const struct check *check, struct call call,
                          const struct test_case *c, const char *name) {
    for (size_t first = 0; first < planner->verification->impls.count; first++) {
        struct sweep sweep = sweep_for(planner->verification, first, c, call);
        sweep.random = seed_of(name, planner->verification->seed);
        sweep.effort = 0;
        if (sweep.count && takes_turn(planner))
            add_task(&planner->plan, check, name, sweep, true, planner->plan.task_count);
        free(sweep.kernels);
    }
}

static struct call call_like(const struct test_case *c) {
    struct call call = plain_call(&(struct subject){c->op, c}, &(struct contract){0}, 0);
    struct call exact = case_call(c, c->n);
    call.n = exact.n;
    call.sizes[SIZE_OUTER] = exact.sizes[SIZE_OUTER];
    call.in_place = c->in_place;
    EACH_OPERAND (operand, c->op)
        call.gaps[operand] = c->offsets[operand];
    return call;
}

struct task_plan plan_make(const struct verification *verification, bool *used) {
    struct planner planner = {.verification = verification, .used = used};
    for (size_t i = 0; i < verification->subject_count; i++)
        for (size_t first = 0; first < verification->impls.count; first++)
            if (impl_has_op(verification->impls.items[first], verification->subjects[i].op))
                add_checks(&planner, &verification->subjects[i], first);
    for (size_t i = 0; i < verification->cases.count; i++) {
        const struct test_case *c = &verification->cases.items[i];
        AUTO_FREE char *name = case_name(c, NULL);
        append_text(&name, "/check:%s", guards_check.name);
        add_lone_call(&planner, &guards_check, call_like(c), c, name);
    }
    for (const struct call *probe = verification->probes;
         probe && probe < verification->probes + verification->probe_count; probe++) {
        struct test_case c =
            probe->strategy ? usual_case(probe->op, true) : case_default(probe->op, probe->n);
        AUTO_FREE char *name = probe_name(probe);
        add_lone_call(&planner, &probe_check, *probe, &c, name);
    }

    struct task_plan plan = planner.plan;
    plan.scores = shared_allocate(plan.score_count, sizeof *plan.scores);
    for (size_t i = 0; i < plan.task_count; i++)
        plan.tasks[i].sweep.scores = plan.scores + plan.tasks[i].sweep.first_subject;
    return plan;
}

void plan_free(struct task_plan *plan) {
    for (size_t i = 0; i < plan->task_count; i++)
        free(plan->tasks[i].name);
    for (size_t i = 0; i < plan->bundle_count; i++)
        free(plan->bundles[i].kernels);
    free(plan->tasks);
    free(plan->bundles);
    shared_free(plan->scores, plan->score_count, sizeof *plan->scores);
}
