#include "harness/verify/plan.h"

#include <math.h>

#include "core/hash.h"
#include "core/machine.h"
#include "core/memory.h"
#include "core/text.h"
#include "harness/case_name.h"
#include "harness/data.h"
#include "harness/selection.h"

enum { FEW_KERNELS = 10, REPEAT_EFFORT = 256 };

struct planner {
    const struct verification *verification;
    struct plan plan;
};

/* The effort sets how thinly long probes are sampled, so that a full run takes seconds whether it
 * has one kernel or all. The reference's work is shared by an op's implementations, and the
 * built-in kernels share their loops, so what is sampled out for one is tried on another. */
static double effort_for(const struct verification *verification, const struct formula *op) {
    if (verification->depth == DEPTH_QUICK)
        return op->kind == KIND_REPEAT || verification->subject_count <= FEW_KERNELS ? 16 : 1;
    double work = (double)verification->subject_count * ((double)verification->impls.count + 2);
    double least = verification->impls.items[0]->kind == IMPL_BUILT_IN ? 40 : 96;
    double effort = fmin(FULL_EFFORT, fmax(4096 / pow(work, 0.75), least));
    return op->kind == KIND_REPEAT ? fmax(effort, REPEAT_EFFORT) : effort;
}

static bool shares_loops(const struct subject *a, const struct subject *b) {
    return a->op->kind == b->op->kind && a->dtype->size == b->dtype->size &&
           (!a->op->reduction || ((a->op == FORMULA(sum)) == (b->op == FORMULA(sum)) &&
                                  is_float(a->dtype) == is_float(b->dtype)));
}

static struct sweep sweep_for(const struct verification *verification, struct probe plain,
                              const struct test_case *c) {
    struct sweep sweep = {.plain = plain,
                          .depth = verification->depth,
                          .effort = effort_for(verification, plain.op),
                          .few = verification->subject_count <= FEW_KERNELS,
                          .memory = (int64_t)(memory_limit() / 2 / (unsigned)verification->jobs)};
    for (size_t i = 0; i < verification->impls.count; i++) {
        const struct impl *impl = verification->impls.items[i];
        struct contender contender = {impl, impl_kernel(impl, c), NULL};
        if (contender.kernel.call)
            APPEND(sweep.contenders, sweep.count, contender);
    }
    return sweep;
}

/* So that a check's probes do not depend on what else is selected, or on the shard. */
static uint64_t seed_of(const char *name, uint64_t seed) {
    return strtoull(hash_bytes(name, strlen(name)).hex + HASH_DIGITS / 2, NULL, 16) + seed;
}

static void add_tasks(struct planner *planner, const struct check *check, struct sweep sweep,
                      const char *name, size_t first_kin) {
    const struct selection *selection = planner->verification->selection;
    int slices = !sweep.count ? 0 : check->slices ? check->slices(&sweep) : 1;
    size_t turn = slices ? planner->plan.turns++ : 0;
    if (selection && !selection_has_turn(selection, turn))
        return;
    sweep.random = seed_of(name, planner->verification->seed);
    for (sweep.slice = 0; sweep.slice < slices; sweep.slice++) {
        struct task task = {check, copy_text(name), sweep, first_kin};
        task.sweep.contenders = allocate(sweep.count, sizeof *sweep.contenders);
        memcpy(task.sweep.contenders, sweep.contenders, sweep.count * sizeof *sweep.contenders);
        APPEND(planner->plan.tasks, planner->plan.count, task);
    }
}

static void add_subject(struct planner *planner, const struct subject *subject) {
    const struct verification *verification = planner->verification;
    struct probe plain = probe_plain(subject->op, subject->dtype, subject->like);
    plain.seed = (int64_t)verification->seed;
    const struct subject *first = verification->subjects;
    while (!shares_loops(first, subject))
        first++;
    size_t first_kin = planner->plan.count;
    for (const struct check *check = checks; check->name; check++) {
        AUTO_FREE char *name =
            format_text("%s/%s/check:%s", plain.op->name, plain.dtype->name, check->name);
        if (!(plain.op->kind == KIND_REPEAT ? check->run_repeat : check->run) ||
            check->depth > verification->depth ||
            (verification->selection && !selection_matches(verification->selection, name)))
            continue;
        struct test_case usual = /* a generated kernel depends on the size */
            case_default(plain.op, plain.dtype, check->run == check_large ? beyond_caches() : 1000);
        struct sweep sweep = sweep_for(verification, plain, subject->like ? subject->like : &usual);
        sweep.representative = first == subject;
        add_tasks(planner, check, sweep, name, first_kin);
        free(sweep.contenders);
    }
}

static struct probe probe_like(const struct test_case *c) {
    struct probe probe = probe_plain(c->op, c->dtype, c);
    ptrdiff_t dims[4] = {0};
    if (c->op->kind == KIND_REPEAT) {
        generate_counts(c, NULL, dims);
        probe.outer = dims[0];
    }
    probe.n = c->op->kind == KIND_REPEAT ? dims[1] : c->n;
    probe.in_place = c->in_place;
    for (int operand = 0; operand <= c->op->inputs; operand++)
        probe.gaps[operand] = c->offsets[operand];
    return probe;
}

static void add_lone_probe(struct planner *planner, const struct check *check, struct probe probe,
                           const struct test_case *c, const char *name) {
    struct sweep sweep = sweep_for(planner->verification, probe, c);
    add_tasks(planner, check, sweep, name, planner->plan.count);
    free(sweep.contenders);
}

struct plan plan_make(const struct verification *verification) {
    struct planner planner = {.verification = verification};
    for (size_t i = 0; i < verification->subject_count; i++)
        add_subject(&planner, &verification->subjects[i]);
    for (size_t i = 0; i < verification->cases.count; i++) {
        const struct test_case *c = &verification->cases.items[i];
        AUTO_FREE char *name = case_name(c, NULL);
        append_text(&name, "/check:%s", guards_check.name);
        add_lone_probe(&planner, &guards_check, probe_like(c), c, name);
    }
    for (size_t i = 0; i < verification->probe_count; i++) {
        const struct probe *probe = &verification->probes[i];
        struct test_case c =
            case_default(probe->op, probe->dtype, probe->streaming ? beyond_caches() : probe->n);
        AUTO_FREE char *name = probe_name(probe);
        add_lone_probe(&planner, &probe_check, *probe, &c, name);
    }

    struct plan plan = planner.plan;
    plan.impls = verification->impls.count;
    plan.outcomes = shared_allocate(plan.count * plan.impls, sizeof *plan.outcomes);
    for (size_t i = 0; i < plan.count; i++)
        for (size_t j = 0; j < plan.tasks[i].sweep.count; j++)
            plan.tasks[i].sweep.contenders[j].outcome = &plan.outcomes[i * plan.impls + j];
    return plan;
}

void plan_free(struct plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->tasks[i].name);
        free(plan->tasks[i].sweep.contenders);
    }
    free(plan->tasks);
    shared_free(plan->outcomes, plan->count * plan->impls, sizeof *plan->outcomes);
}
