#include "harness/verify/verify.h"
#include "cli/session.h"
#include "core/machine.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "harness/case_name.h"
#include "harness/check.h"
#include "harness/verify/probe.h"
#include "report/verify_table.h"

static int quick, exhaustive;

/* What the selectors ask for, before it is dealt out to the shards. */
struct agenda {
    struct subject *subjects;
    size_t subject_count;
    struct probe *probes;
    size_t probe_count;
    struct case_list cases;
    struct words check_patterns;
    bool whole; /* no selector names particular cases */
};

/* An op that was named must be there, or its absence would pass unnoticed. */
static void require_named_kernels(const struct session *session, const struct formula *op) {
    const struct selection *selection = &session->selection;
    bool any = false;
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++) {
        if (!selection_has_dtype(selection, op, dtype))
            continue;
        bool has = impls_have_kernel(session->impls, op, dtype);
        AUTO_FREE char *name = kernel_name(op, dtype);
        if (!has && selection->dtypes)
            die("no selected implementation has the kernel kbench_%s", name);
        any |= has;
    }
    if (!any)
        die("no selected implementation has a kernel for %s", op->name);
}

static void list_subjects(const struct session *session, struct agenda *agenda) {
    const struct selection *selection = &session->selection;
    for (size_t i = 0; i < selection->op_count; i++) {
        const struct formula *op = selection->ops[i];
        size_t first = agenda->subject_count;
        if (selection->ops_named)
            require_named_kernels(session, op);
        for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
            if (selection_has_dtype(selection, op, dtype) &&
                impls_have_kernel(session->impls, op, dtype) &&
                (op->kind != KIND_REPEAT || agenda->subject_count == first))
                APPEND(agenda->subjects, agenda->subject_count, (struct subject){op, dtype, NULL});
    }
}

/* Takes the names of probes and checks out of --case, which leaves those of cases. */
static void sort_patterns(struct session *session, struct agenda *agenda) {
    struct words *patterns = &session->selection.patterns, cases = {0};
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        struct probe probe;
        if (strcasestr(pattern, "/probe:")) {
            require(probe_parse(pattern, session->selection.expression, &probe));
            if (!impls_have_kernel(session->impls, probe.op, probe.dtype))
                die("no selected implementation has a kernel for %s", pattern);
            APPEND(agenda->probes, agenda->probe_count, probe);
            continue;
        }
        const char *guards = strcasestr(pattern, "/check:guards");
        AUTO_FREE char *name = format_text("%.*s", guards ? (int)(guards - pattern) : -1, pattern);
        words_add(&agenda->check_patterns, pattern);
        if (!strcasestr(name, "check:"))
            words_add(&cases, name);
        else if (selection_has_parameters(&session->selection))
            die("--case %s has its own sizes and layouts, so leave those selectors out", pattern);
    }
    words_free(patterns);
    *patterns = cases;
}

static struct agenda make_agenda(struct session *session) {
    struct selection *selection = &session->selection;
    struct agenda agenda = {.whole = !selection_names_cases(selection)};
    if (selection->expression && !selection->dtypes && !selection->plugins &&
        !selection->patterns.count)
        selection->dtypes =
            FORMULA(sqrt)->dtypes; /* the floats: each dtype takes seconds to compile */
    sort_patterns(session, &agenda);
    if (agenda.whole || (agenda.check_patterns.count && !selection_has_parameters(selection)))
        list_subjects(session, &agenda);

    struct selection unsharded = *selection;
    unsharded.shard = unsharded.shards = 1;
    struct spread spread = {.sizes = quick ? "1k" : "1k,100k"};
    if (selection->expression && !quick) /* arrays beyond the caches get a kernel of their own */
        spread.large_size = "16M";
    if (selection_names_cases(selection) || (agenda.whole && selection->expression))
        require(selection_cases(&unsharded, spread, session->impls, &agenda.cases));
    else if (agenda.whole)
        agenda.cases = session_golden_cases(session);
    return agenda;
}

static void print_plugin(FILE *out, struct impl *impl, const struct formula *expression) {
    fprintf(out, "Plug-in %s (%s) has:\n", impl->name, impl->path);
    for (size_t i = 0; i < FORMULA_COUNT + (expression != NULL); i++) {
        const struct formula *op = i < FORMULA_COUNT ? &formulas[i] : expression;
        AUTO_FREE char *names = NULL;
        for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
            if (impl_slot(impl, op, dtype)->call)
                append_text(&names, "%s%s/%s", names ? " " : "", op->name, dtype->name);
        if (names)
            fprintf(out, "  %s\n", op->kind == KIND_REPEAT ? op->name : names);
    }
}

static void print_plan(const struct session *session, const struct agenda *agenda) {
    AUTO_FREE char *names = NULL;
    for (size_t i = 0; i < session->impls.count; i++) {
        struct impl *impl = session->impls.items[i];
        append_text(&names, "%s%s", i ? ", " : "", impl->name);
        if (impl->kind == IMPL_PLUGIN)
            print_plugin(session->out, impl, session->selection.expression);
    }
    fprintf(session->out, "Verifying %s%s%s%s.\n\n", names,
            this_machine()->emulated ? " under emulation" : "",
            agenda->whole ? "" : ", only on what is selected",
            quick        ? " (--quick: thinner sweeps and no large sizes)"
            : exhaustive ? " (--exhaustive)"
                         : "");
    fflush(session->out);
}

static void check_own_cases(struct session *session, const struct agenda *agenda) {
    const struct selection *selection = &session->selection;
    struct case_list *own = &session->cases;
    for (size_t i = 0; i < agenda->cases.count; i++)
        if (selection_has_turn(selection, i))
            APPEND(own->items, own->count, agenda->cases.items[i]);
    require(
        check_cases(*own, session->impls, &session->goldens, selection->jobs, &session->results));
    for (size_t i = 0; i < selection->op_count && agenda->whole && !selection->expression; i++)
        if (selection_has_turn(selection, i))
            golden_audit(&session->goldens, selection->ops[i], &session->results);
}

static int verify(const char *const *arguments) {
    (void)arguments;
    if (quick && exhaustive)
        die("--quick and --exhaustive do not go together");
    struct session *session = session_start((struct impl_defaults){.plugins_replace = true});
    static struct agenda agenda;
    agenda = make_agenda(session);
    struct selection checks = session->selection;
    checks.patterns = agenda.check_patterns;
    struct verification verification = {.impls = session->impls,
                                        .subjects = agenda.subjects,
                                        .subject_count = agenda.subject_count,
                                        .depth = quick        ? DEPTH_QUICK
                                                 : exhaustive ? DEPTH_EXHAUSTIVE
                                                              : DEPTH_FULL,
                                        .seed = checks.seed,
                                        .jobs = checks.jobs,
                                        .selection = &checks,
                                        .cases =
                                            agenda.whole ? (struct case_list){0} : agenda.cases,
                                        .probes = agenda.probes,
                                        .probe_count = agenda.probe_count};
    if (!agenda.cases.count && !verification_has_checks(&verification))
        die("the selection matches no check");

    print_plan(session, &agenda);
    verify_kernels(&verification, &session->results);
    check_own_cases(session, &agenda);
    progress_clear();
    size_t count = session->results.count;
    if (checks.shards == 1 && results_with_status(&session->results, STATUS_SKIPPED) == count)
        die("every selected check was skipped, and zero checks is no pass%s%s", count ? "; " : "",
            count ? session->results.items[0].detail : "");
    print_verification(session->out, &session->results);
    return session_finish(session);
}

const struct command verify_command = {
    .name = "verify",
    .summary = "Run every check on the kernels, with no timing",
    .description =
        "Sweeps each kernel through lengths, alignments, strides, overlaps, special values, large "
        "sizes and threads, beside guard pages, and compares every bit with the reference. Then "
        "checks the golden cases and files. A failure is shrunk, explained, and given a command "
        "that replays it. With --plugin, your kernels take the place of the built-in ones. --size, "
        "--stride and the like check those cases alone; --case also takes the name of a check "
        "('*/check:strides') or of a probe.",
    .examples =
        (const char *const[]){"kbench verify", "kbench verify --plugin ./libmine.so",
                              "kbench verify --plugin ./libmine.so --relax contiguous,ulp=1",
                              "kbench verify --op sqrt --dtype f32 --exhaustive", NULL},
    .options =
        (const struct command_option[]){
            FLAG_OPTION("quick", &quick, "thinner sweeps, for emulators and sanitizers"),
            FLAG_OPTION("exhaustive", &exhaustive,
                        "also all 2^32 f32 inputs and f16 pairs, and a length above 2^32"),
            OPTION_GROUP(selector_options, "Selectors"), OPTION_GROUP(report_options, "Reports"),
            END_OF_OPTIONS},
    .run = verify,
};
