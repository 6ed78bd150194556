#include "arch/machine.h"
#include "call/case_name.h"
#include "cli/help.h"
#include "cli/session.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/names.h"

static int lists_cases;

/* The ops that have one set of dtypes share a paragraph, under that set. */
static void print_kernels(const struct selection *selection, struct impl_list impls) {
    struct names sets = {0};
    AUTO_FREE char **ops = allocate(selection->family_count, sizeof *ops);
    for (size_t i = 0; i < selection->family_count; i++) {
        AUTO_FREE char *set = NULL;
        EACH_OP (op, selection->families[i])
            if (selection_has_dtype(selection, op) && impls_have_kernel(impls, op))
                append_text(&set, "%s%s", set ? " " : "", op->dtype->name);
        char **line = set ? &ops[name_number(&sets, set)] : NULL;
        if (line)
            append_text(line, "%s%s", *line ? " " : "", selection->families[i]->name);
    }
    for (size_t i = 0; i < sets.count; i++) {
        if (printf("  %s:", sets.items[i]) + strlen(ops[i]) < 80) {
            printf(" %s\n", ops[i]);
        } else {
            putchar('\n');
            print_wrapped(stdout, printf("    "), ops[i]);
        }
        free(ops[i]);
    }
    names_free(&sets);
}

static void print_math_functions(void) {
    AUTO_FREE char *names = NULL;
    for (size_t i = 0; i < family_count(); i++)
        if (family_at(i)->is_math)
            append_text(&names, "%s%s", names ? " " : "", family_at(i)->name);
    puts("Math functions, at each float dtype, with a reference but no built-in kernel:");
    print_wrapped(stdout, printf("    "), names);
}

static void print_own_ops(const struct selection *selection) {
    puts("Ops, by the dtypes that they take:");
    print_kernels(selection, (struct impl_list){(struct impl *[]){reference_impl()}, 1});
    if (!selection->ops_named && !selection->dtypes)
        print_math_functions();
}

static void print_machine(void) {
    const struct machine *machine = this_machine();
    printf("CPU: %s%s, %d core%s", machine->cpu, machine->emulated ? ", emulated" : "",
           machine->cores, plural(machine->cores));
    for (int level = 0; level < CACHE_LEVELS; level++)
        if (machine->caches[level])
            printf("%sL%d %d KiB", level ? ", " : "\n  ", level + 1,
                   (int)(machine->caches[level] >> 10));
    putchar('\n');
    print_wrapped(stdout, printf("  "), machine->features);
    printf("Implementations, beside the reference, %s:\n", reference_impl()->name);
    for (int i = 0; i < variant_count(); i++) {
        const char *missing = variant_missing_feature(variant_at(i));
        printf("  %-11s %s%s\n", variant_at(i)->name,
               missing ? "cannot run here: the CPU lacks " : "runs here", missing ?: "");
    }
    printf("On this CPU, libkbench uses %s.\n", variant_dispatched()->name);
}

static void print_golden_cases(const struct session *session) {
    struct case_list cases = session_selected_goldens(session);
    for (size_t i = 0; i < cases.count; i++) {
        AUTO_FREE char *name = case_name(&cases.items[i], NULL);
        puts(name);
    }
    free(cases.items);
}

static int list(const char *const *arguments) {
    (void)arguments;
    struct session *session = session_start((struct impl_defaults){.plugins_replace = true});
    if (lists_cases) {
        print_golden_cases(session);
        return EXIT_WELL;
    }
    if (!session_selectors.manifests)
        print_own_ops(&session->selection);
    for (size_t i = 0; i < session->impls.count; i++) {
        struct impl *impl = session->impls.items[i];
        if (impl->kind != IMPL_PLUGIN)
            continue;
        printf("Plug-in %s (%s):\n", impl->name, impl->origin);
        print_kernels(&session->selection, (struct impl_list){&impl, 1});
    }
    print_machine();
    return EXIT_WELL;
}

const struct command list_command = {
    .name = "list",
    .summary = "Show the ops, dtypes and implementations, and what this CPU can run",
    .description = "Shows this CPU, the implementations and whether they run on it, each op's "
                   "dtypes, and the kernels of any plug-in. With --manifest, its kernels take the "
                   "place of the ops.",
    .examples = (const char *const[]){"kbench list", "kbench list --plugin ./libmine.so",
                                      "kbench list --cases --op sqrt", NULL},
    .options =
        (const struct command_option[]){
            FLAG_OPTION("cases", &lists_cases, "print the names of the golden cases instead"),
            OPTION_GROUP(selector_options, "Selectors"), END_OF_OPTIONS},
    .run = list,
};
