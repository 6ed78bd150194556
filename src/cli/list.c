#include "arch/machine.h"
#include "call/case_name.h"
#include "cli/session.h"
#include "core/memory.h"
#include "core/text.h"

static int lists_cases;

/* A row for each selected op for which the implementations have a kernel. */
static void print_kernels(const struct selection *selection, struct impl_list impls) {
    for (size_t i = 0; i < selection->family_count; i++) {
        AUTO_FREE char *names = NULL;
        EACH_OP (op, selection->families[i])
            if (selection_has_dtype(selection, op) && impls_have_kernel(impls, op))
                append_text(&names, " %s", op->dtype->name);
        if (names)
            printf("  %-11s%s\n", selection->families[i]->name, names);
    }
}

static void print_machine(void) {
    const struct machine *machine = this_machine();
    printf("CPU: %s%s\n  %s\n  %d core%s", machine->cpu, machine->emulated ? ", emulated" : "",
           machine->features, machine->cores, plural(machine->cores));
    for (int level = 0; level < CACHE_LEVELS; level++)
        if (machine->caches[level])
            printf(", L%d %d KiB", level + 1, (int)(machine->caches[level] >> 10));
    printf("\n\nImplementations:\n  %-11s the reference\n", reference_impl()->name);
    for (int i = 0; i < variant_count(); i++) {
        const struct variant *variant = variant_at(i);
        const char *missing = variant_missing_feature(variant);
        if (missing)
            printf("  %-11s cannot run here: the CPU lacks %s\n", variant->name, missing);
        else
            printf("  %-11s runs here%s\n", variant->name,
                   variant == variant_dispatched() ? "; libkbench dispatches to it" : "");
    }
}

static void print_golden_cases(const struct session *session) {
    const struct selection *selection = &session->selection;
    if (selection_has_parameters(selection))
        die("the golden cases are fixed: pick them with --case, as in --case '*/stride:2'");
    struct case_list cases = session_golden_cases(session);
    AUTO_FREE bool *used = allocate(selection->patterns.count, sizeof *used);
    size_t matched = 0;
    for (size_t i = 0; i < cases.count; i++) {
        AUTO_FREE char *name = case_name(&cases.items[i], NULL);
        if (patterns_match(selection->patterns, name, used) &&
            selection_has_turn(selection, matched++))
            puts(name);
    }
    free(cases.items);
    for (size_t i = 0; i < selection->patterns.count; i++)
        if (!used[i])
            die("--case %.200s matches no golden case", selection->patterns.items[i]);
    if (matched == 0)
        die("the selection matches no golden case");
}

static int list(const char *const *arguments) {
    (void)arguments;
    struct session *session = session_start((struct impl_defaults){.plugins_replace = true});
    if (lists_cases) {
        print_golden_cases(session);
        return EXIT_WELL;
    }
    print_machine();
    puts("\nOps and their dtypes:");
    print_kernels(&session->selection, (struct impl_list){(struct impl *[]){reference_impl()}, 1});
    for (size_t i = 0; i < session->impls.count; i++) {
        struct impl *impl = session->impls.items[i];
        if (impl->kind != IMPL_PLUGIN)
            continue;
        printf("\nPlug-in %s (%s):\n", impl->name, impl->origin);
        print_kernels(&session->selection, (struct impl_list){&impl, 1});
    }
    return EXIT_WELL;
}

const struct command list_command = {
    .name = "list",
    .summary = "Show the ops, dtypes and implementations, and what this CPU can run",
    .description = "Shows this CPU, the implementations and whether they run on it, each op's "
                   "dtypes, and the kernels of any plug-in.",
    .examples = (const char *const[]){"kbench list", "kbench list --plugin ./libmine.so",
                                      "kbench list --cases --op sqrt", NULL},
    .options =
        (const struct command_option[]){
            FLAG_OPTION("cases", &lists_cases, "print the names of the golden cases instead"),
            OPTION_GROUP(selector_options, "Selectors"), END_OF_OPTIONS},
    .run = list,
};
