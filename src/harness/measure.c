#include "harness/measure.h"

#include "core/memory.h"
#include "core/text.h"
#include "harness/isolate.h"
#include "harness/timing.h"
#include "kernels/ceiling.h"

/* The fewest for which a 95% interval exists. */
enum { LEAST_ROUNDS = 6 };

static struct ceiling_job ceiling_for(const struct test_case *c, int way) {
    enum ceiling_shape shape = c->op->kind == KIND_REPEAT ? CEILING_REPEAT
                               : c->op->reduction         ? CEILING_REDUCTION
                                                          : CEILING_ELEMENTWISE;
    return (struct ceiling_job){shape, c->op->inputs, c->dtype->size, way};
}

static const struct impl *impl_named(struct impl_list impls, const char *name) {
    size_t i = 0;
    while (strcmp(impls.items[i]->name, name) != 0)
        i++;
    return impls.items[i];
}

/* Shared with the child that does the timing. */
struct measurement {
    const struct test_case *of;
    double seconds, ceiling_ns;
    size_t count;
    struct timed {
        const struct impl *impl;
        struct kernel kernel;
        struct result *result; /* the parent's */
        struct result figures; /* a copy of it, for the child to fill in */
    } timed[];
};

static void race_beside_ceiling(void *context) {
    struct measurement *measurement = context;
    const struct test_case *c = measurement->of;
    size_t count = measurement->count;
    struct operands operands;
    require(operands_create(&operands, c));
    double bytes = operands_bytes(&operands);
    AUTO_FREE struct ceiling_job *jobs = allocate((size_t)ceiling_ways(), sizeof *jobs);
    size_t ceilings = 0;
    for (int way = 0; way < ceiling_ways(); way++) {
        jobs[ceilings] = ceiling_for(c, way);
        ceilings += ceiling_way_suits(&jobs[ceilings], operands.dims, operands.steps);
    }
    AUTO_FREE struct kernel *kernels = allocate(count + ceilings, sizeof *kernels);
    for (size_t i = 0; i < count; i++)
        kernels[i] = measurement->timed[i].kernel;
    for (size_t i = 0; i < ceilings; i++)
        kernels[count + i] = (struct kernel){.call = ceiling_loop, .data = &jobs[i]};

    struct race race;
    race_start(&race, &operands, kernels, count + ceilings);
    race_run(&race, measurement->seconds, LEAST_ROUNDS);
    size_t ceiling = count;
    for (size_t i = count; i < race.count; i++)
        ceiling = race_time(&race, i).median < race_time(&race, ceiling).median ? i : ceiling;
    bool has_reference = measurement->timed[0].impl->kind == IMPL_REFERENCE;
    for (size_t i = 0; i < count; i++) {
        struct result *figures = &measurement->timed[i].figures;
        figures->ns = race_time(&race, i);
        figures->bytes_per_second = 1e9 * bytes / figures->ns.median;
        figures->of_ceiling = race_ratio(&race, ceiling, i, 0.05).median;
        figures->speedup = has_reference ? race_ratio(&race, 0, i, 0.05).median : 0;
    }
    measurement->ceiling_ns = race_time(&race, ceiling).median;
    race_free(&race);
    operands_free(&operands);
}

/* Which kernel was running is not known, so every plug-in is suspect, or else every kernel. */
static void blame(const struct measurement *measurement, struct ending ending) {
    bool has_plugin = false;
    for (size_t i = 0; i < measurement->count; i++)
        has_plugin |= measurement->timed[i].impl->kind == IMPL_PLUGIN;
    for (size_t i = 0; i < measurement->count; i++) {
        const struct timed *timed = &measurement->timed[i];
        if (has_plugin && timed->impl->kind != IMPL_PLUGIN)
            continue;
        timed->result->status = STATUS_FAILED;
        timed->result->detail = format_text("it passed the check, but the process that timed it %s",
                                            ending_label(ending).text);
    }
}

double measure_case(const struct test_case *c, struct impl_list impls, struct results results,
                    double seconds) {
    size_t size = sizeof(struct measurement) + results.count * sizeof(struct timed);
    struct measurement *measurement = shared_allocate(1, size);
    measurement->of = c;
    measurement->seconds = seconds;
    for (struct result *r = results.items; r < results.items + results.count; r++) {
        const struct impl *impl = impl_named(impls, r->impl);
        if (r->status == STATUS_OK)
            measurement->timed[measurement->count++] =
                (struct timed){impl, impl_kernel(impl, c), r, *r};
    }
    if (measurement->count) {
        double patience = seconds + 60 + 1e-5 * (double)c->n;
        struct ending ending = isolate(race_beside_ceiling, measurement, patience);
        for (size_t i = 0; i < measurement->count; i++)
            *measurement->timed[i].result = measurement->timed[i].figures;
        if (ending.kind != ENDED_WELL)
            blame(measurement, ending);
    }
    double ceiling_ns = measurement->ceiling_ns;
    shared_free(measurement, 1, size);
    return ceiling_ns;
}
