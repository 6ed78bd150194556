#include "harness/measure.h"

#include "core/memory.h"
#include "harness/timing.h"
#include "kernels/ceiling.h"

/* The fewest for which a 95% interval exists. */
enum { LEAST_ROUNDS = 6 };

static struct ceiling_job ceiling_for(const struct test_case *c, bool streaming) {
    enum ceiling_shape shape = c->op->kind == KIND_REPEAT ? CEILING_REPEAT
                               : c->op->reduction         ? CEILING_REDUCTION
                                                          : CEILING_ELEMENTWISE;
    return (struct ceiling_job){shape, c->op->inputs, c->dtype->size, streaming};
}

static const struct impl *impl_named(struct impl_list impls, const char *name) {
    size_t i = 0;
    while (strcmp(impls.items[i]->name, name) != 0)
        i++;
    return impls.items[i];
}

double measure_case(const struct operands *operands, struct impl_list impls, struct results results,
                    double seconds) {
    const struct test_case *c = &operands->of;
    AUTO_FREE struct kernel *kernels = allocate(results.count + 2, sizeof *kernels);
    AUTO_FREE size_t *passed = allocate(results.count, sizeof *passed);
    size_t count = 0;
    for (size_t i = 0; i < results.count; i++)
        if (results.items[i].status == STATUS_OK) {
            kernels[count] = impl_kernel(impl_named(impls, results.items[i].impl), c);
            passed[count++] = i;
        }
    if (count == 0)
        return 0;

    double bytes = operands_bytes(operands);
    struct ceiling_job jobs[] = {ceiling_for(c, false), ceiling_for(c, true)};
    /* Streaming a small output would only evict it from under the other runners. */
    size_t ceilings = !c->op->reduction && 4 * bytes >= (double)streaming_threshold() ? 2 : 1;
    for (size_t i = 0; i < ceilings; i++)
        kernels[count + i] = (struct kernel){.call = ceiling_loop, .data = &jobs[i]};

    struct race race;
    race_start(&race, operands, kernels, count + ceilings);
    race_run(&race, seconds, LEAST_ROUNDS);
    size_t last = race.count - 1;
    size_t ceiling = race_time(&race, count).median <= race_time(&race, last).median ? count : last;
    bool has_reference = strcmp(results.items[passed[0]].impl, reference_impl()->name) == 0;
    for (size_t i = 0; i < count; i++) {
        struct result *result = &results.items[passed[i]];
        result->ns = race_time(&race, i);
        result->bytes_per_second = 1e9 * bytes / result->ns.median;
        result->of_ceiling = race_ratio(&race, ceiling, i, 0.05).median;
        result->speedup = has_reference ? race_ratio(&race, 0, i, 0.05).median : 0;
    }
    double ceiling_ns = race_time(&race, ceiling).median;
    race_free(&race);
    return ceiling_ns;
}
