#include "timing/measure.h"

#include "core/memory.h"
#include "core/text.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "timing/ceiling.h"
#include "timing/race.h"

/* The fewest for which a 95% interval exists. */
enum { LEAST_ROUNDS = 6 };

/* No kernel that reads all its input is this far ahead of a loop that only does that. */
static const double stopped_early = 1.5;

/* Shared with the worker that does the timing. */
struct measurement {
    const struct test_case *of;
    double seconds, ceiling_ns;
    bool own_namespaces;
    size_t count;
    struct timed {
        struct kernel kernel;
        struct result *result; /* the parent's */
        struct result figures; /* a copy of it, for the worker to fill in */
    } timed[];
};

static void take_figures(struct measurement *measurement, const struct race *race, double bytes) {
    size_t count = measurement->count, ceiling = count;
    for (size_t i = count; i < race->count; i++)
        ceiling = race_time(race, i).median < race_time(race, ceiling).median ? i : ceiling;
    bool has_reference = measurement->timed[0].kernel.impl->kind == IMPL_REFERENCE;
    for (size_t i = 0; i < count; i++) {
        struct result *figures = &measurement->timed[i].figures;
        figures->ns = race_time(race, i);
        figures->bytes_per_second = 1e9 * bytes / figures->ns.median;
        figures->of_ceiling = race_ratio(race, ceiling, i, 0.05).median;
        figures->speedup = has_reference ? race_ratio(race, 0, i, 0.05).median : 0;
        if (measurement->of->op->decider != DECIDED_BY_ALL && figures->of_ceiling > stopped_early &&
            measurement->of->n >= 1000)
            figures->of_ceiling = figures->bytes_per_second = 0;
    }
    measurement->ceiling_ns = race_time(race, ceiling).median;
}

static void race_beside_ceiling(void *context) {
    static struct stage stage;
    struct measurement *measurement = context;
    const struct test_case *c = measurement->of;
    AUTO_FREE struct kernel *kernels = NULL;
    size_t count = 0;
    for (size_t i = 0; i < measurement->count; i++) {
        struct kernel kernel = measurement->timed[i].kernel;
        struct library *library = kernel.function.library;
        require((!library || library_load(library, measurement->own_namespaces)) &&
                function_bind(&kernel.function));
        APPEND(kernels, count, kernel);
    }
    stage_for_timing(&stage, c, kernels, count);
    add_ceilings(&stage, &kernels, &count);
    worker_allow(measurement->seconds + 60 + 1e-5 * (double)c->n);
    struct race race;
    race_start(&race, &stage, kernels, count, false);
    race_run(&race, measurement->seconds, LEAST_ROUNDS);
    take_figures(measurement, &race, stage_bytes(&stage));
}

/* Which kernel was running is not known, so every plug-in is suspect, or else every kernel. */
static void blame(const struct measurement *measurement, struct ending ending) {
    bool has_plugin = false;
    bool refused =
        ending.kind == ENDED_BY_SIGNAL ? ending.code == SIGKILL : ending.code == EXIT_UNDECIDED;
    for (size_t i = 0; i < measurement->count; i++)
        has_plugin |= measurement->timed[i].kernel.impl->kind == IMPL_PLUGIN;
    for (const struct timed *it = measurement->timed; it < measurement->timed + measurement->count;
         it++)
        if (!has_plugin || it->kernel.impl->kind == IMPL_PLUGIN)
            result_conclude(it->result, refused ? STATUS_REFUSED : STATUS_FAILED,
                            format_text("it passed the check, but the process that timed it %s",
                                        ending_label(ending).text));
}

static const struct impl *impl_named(struct impl_list impls, const char *name) {
    size_t i = 0;
    while (strcmp(impls.items[i]->name, name) != 0)
        i++;
    return impls.items[i];
}

/* Two libraries may depend on different ones of the same name. */
static bool has_two_libraries(const struct measurement *measurement) {
    const struct library *first = NULL;
    for (size_t i = 0; i < measurement->count; i++) {
        const struct library *library = measurement->timed[i].kernel.function.library;
        if (library && first && library != first)
            return true;
        first = first ?: library;
    }
    return false;
}

double measure_case(const struct test_case *c, struct impl_list impls, struct results results,
                    double seconds) {
    size_t size = sizeof(struct measurement) + results.count * sizeof(struct timed);
    struct measurement *measurement = shared_allocate(1, size);
    measurement->of = c;
    measurement->seconds = seconds;
    for (struct result *r = results.items; r < results.items + results.count; r++)
        if (r->status == STATUS_OK)
            measurement->timed[measurement->count++] =
                (struct timed){impl_kernel(impl_named(impls, r->impl), c), r, *r};
    measurement->own_namespaces = has_two_libraries(measurement);
    struct ending ending = {.kind = ENDED_WELL};
    if (measurement->count)
        ending = in_worker(race_beside_ceiling, measurement, 0, false).ending;
    if (ending.kind != ENDED_WELL && measurement->own_namespaces) {
        measurement->own_namespaces = false; /* a language's runtime cannot live in one */
        ending = in_worker(race_beside_ceiling, measurement, 0, false).ending;
    }
    for (size_t i = 0; i < measurement->count; i++)
        *measurement->timed[i].result = measurement->timed[i].figures;
    if (ending.kind != ENDED_WELL)
        blame(measurement, ending);
    double ceiling_ns = measurement->ceiling_ns;
    shared_free(measurement, 1, size);
    return ceiling_ns;
}
