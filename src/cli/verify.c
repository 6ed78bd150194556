#include "verify/verify.h"
#include "arch/machine.h"
#include "call/case_name.h"
#include "cli/session.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "report/verify_table.h"
#include "verify/cases.h"
#include "verify/expression_goldens.h"

static int quick, exhaustive, lists_paths;

enum { MOST_NAMED = 12 };

/* Each dtype takes seconds to compile. */
static const unsigned usual_expression_dtypes =
    1U << DTYPE_f16 | 1U << DTYPE_bf16 | 1U << DTYPE_f32 | 1U << DTYPE_f64;

/* What the selectors ask for, before it is dealt out to the shards. */
struct agenda {
    struct subject *subjects;
    size_t subject_count;
    struct call *probes;
    size_t probe_count;
    struct case_list cases;
    struct words check_patterns;
    bool whole; /* no selector names particular cases */
};

/* An op that was named must be there, or its absence would pass unnoticed. */
static void require_named_kernels(const struct session *session, const struct family *family) {
    const struct selection *selection = &session->selection;
    bool any = false;
    EACH_OP (op, family) {
        bool has = selection_has_dtype(selection, op) && impls_have_kernel(session->impls, op);
        AUTO_FREE char *symbol = op_symbol(op);
        if (!has && selection->dtypes >> op->dtype->id & 1)
            die("no selected implementation has the kernel %s%s",
                selection->declared.count ? "" : "kbench_", symbol);
        any |= has;
    }
    if (!any)
        die("no selected implementation has a kernel for %s", family->name);
}

static void list_subjects(const struct session *session, struct agenda *agenda) {
    const struct selection *selection = &session->selection;
    for (size_t i = 0; i < selection->family_count; i++) {
        const struct op *last = NULL;
        if (selection->ops_named)
            require_named_kernels(session, selection->families[i]);
        EACH_OP (op, selection->families[i])
            if (selection_has_dtype(selection, op) && impls_have_kernel(session->impls, op) &&
                op->twin != last)
                APPEND(agenda->subjects, agenda->subject_count,
                       (struct subject){last = op->twin, NULL});
    }
}

/* Takes the names of probes and checks out of --case, which leaves those of cases. */
static void sort_patterns(struct session *session, struct agenda *agenda) {
    struct words *patterns = &session->selection.patterns, cases = {0};
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        struct call probe;
        if (strcasestr(pattern, "/probe:")) {
            require(probe_parse(pattern, &probe));
            if (!impls_have_kernel(session->impls, probe.op))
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
    if (selection->expressions && !selection->dtypes && !selection->plugins &&
        !selection->patterns.count)
        selection->dtypes = usual_expression_dtypes;
    sort_patterns(session, &agenda);
    if (agenda.whole || (agenda.check_patterns.count && !selection_has_parameters(selection)))
        list_subjects(session, &agenda);

    struct selection unsharded = *selection;
    unsharded.shard = unsharded.shards = 1;
    struct spread spread = {.sizes = quick ? "1k" : "1k,100k"};
    if (selection->expressions && !quick) /* arrays beyond the caches get a kernel of their own */
        spread.large_size = "16M";
    if (selection_names_cases(selection) || (agenda.whole && selection->expressions))
        require(selection_cases(&unsharded, spread, session->impls, &agenda.cases));
    else if (agenda.whole)
        agenda.cases = session_golden_cases(session);
    return agenda;
}

static void print_plugin(FILE *out, const struct impl *impl) {
    fprintf(out, "Plug-in %s (%s) has:\n", impl->name, impl->origin);
    for (size_t i = 0; i < family_count(); i++) {
        AUTO_FREE char *names = NULL;
        EACH_OP (op, family_at(i))
            if (op->twin == op && impl_listed(impl, op))
                append_text(&names, "%s%s%s%s", names ? " " : "", op->name,
                            op->serves_all_dtypes ? "" : "/",
                            op->serves_all_dtypes ? "" : op->dtype->name);
        if (names)
            fprintf(out, "  %s\n", names);
    }
}

static void print_plan(const struct session *session, const struct agenda *agenda) {
    AUTO_FREE char *names = NULL;
    const char *seed = session_selectors.seed;
    bool has_built_in = false;
    for (size_t i = 0, named = 0; i < session->impls.count; i++) {
        struct impl *impl = session->impls.items[i];
        bool is_used = !session->selection.declared.count || !agenda->subject_count;
        for (size_t k = 0; k < agenda->subject_count && !is_used; k++)
            is_used = impl_has_op(impl, agenda->subjects[k].op);
        if (is_used && named++ <= MOST_NAMED)
            append_text(&names, "%s%s", names ? ", " : "",
                        named <= MOST_NAMED ? impl->name : "and more");
        has_built_in |= impl->kind == IMPL_BUILT_IN && agenda->subject_count > 1;
        if (impl->kind == IMPL_PLUGIN && !session->selection.declared.count)
            print_plugin(session->out, impl);
    }
    fprintf(session->out, "Verifying %s%s%s%s%s%s.\n", names,
            this_machine()->emulated ? " under emulation" : "",
            agenda->whole ? "" : ", only on what is selected",
            quick        ? " (--quick: thinner sweeps and no large sizes)"
            : exhaustive ? " (--exhaustive)"
                         : "",
            seed ? " with --seed " : "", seed ?: "");
    if (has_built_in)
        fputs("Built-in kernels share their loops, so the more are selected, the more they share "
              "out the long checks.\n",
              session->out);
    fputc('\n', session->out);
    fflush(session->out);
}

static void check_own_cases(struct session *session, const struct agenda *agenda) {
    const struct selection *selection = &session->selection;
    struct case_list *own = &session->cases;
    for (size_t i = 0; i < agenda->cases.count; i++)
        if (selection_has_turn(selection, i))
            APPEND(own->items, own->count, agenda->cases.items[i]);
    check_cases(
        &(struct case_checking){*own, session->impls, &session->goldens, .jobs = selection->jobs},
        &session->results);
    for (size_t i = 0; i < selection->family_count && agenda->whole; i++)
        if (selection_has_turn(selection, i))
            golden_audit(&session->goldens, selection->families[i], &session->results);
    bool all_of_kbench = agenda->whole && !selection->ops_named && !selection->expressions &&
                         !selection->dtypes && !selection_has_users_kernels(selection);
    if (all_of_kbench && selection_has_turn(selection, 0))
        require(
            check_expression_goldens(session->goldens.folder, selection->jobs, &session->results));
}

/* Judged on the whole selection, so that every shard says the same. */
static void require_something_to_check(const struct session *session, const struct agenda *agenda,
                                       struct verification verification) {
    struct words patterns = agenda->check_patterns;
    AUTO_FREE bool *used = allocate(patterns.count, sizeof *used),
                   *deeper = allocate(patterns.count, sizeof *used);
    struct forecast forecast = verification_forecast(&verification, used);
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        if (used[i] || !strcasestr(pattern, "check:") || strcasestr(pattern, "/check:guards"))
            continue;
        verification.depth = DEPTH_EXHAUSTIVE;
        verification_forecast(&verification, deeper);
        die("--case %.200s matches no check%s", pattern,
            !deeper[i] ? ""
            : quick    ? " that runs under --quick"
                       : " that runs without --exhaustive");
    }
    if (!forecast.has_checks && !agenda->cases.count)
        die("the selection matches no check");
    if (!forecast.makes_calls && !cases_are_admitted(agenda->cases, session->impls))
        die("every selected check would be skipped, as outside its contract, for another CPU or "
            "with nothing to try, and zero checks is no pass");
}

static int verify(const char *const *arguments) {
    (void)arguments;
    if (quick && exhaustive)
        die("--quick and --exhaustive do not go together");
    struct session *session = session_start((struct impl_defaults){.plugins_replace = true});
    static struct agenda agenda;
    agenda = make_agenda(session);
    struct verification verification = {.impls = session->impls,
                                        .subjects = agenda.subjects,
                                        .subject_count = agenda.subject_count,
                                        .depth = quick        ? DEPTH_QUICK
                                                 : exhaustive ? DEPTH_EXHAUSTIVE
                                                              : DEPTH_FULL,
                                        .lists_paths = lists_paths,
                                        .seed = session->selection.seed,
                                        .jobs = session->selection.jobs,
                                        .patterns = agenda.check_patterns,
                                        .selection = &session->selection,
                                        .cases =
                                            agenda.whole ? (struct case_list){0} : agenda.cases,
                                        .probes = agenda.probes,
                                        .probe_count = agenda.probe_count};
    require_something_to_check(session, &agenda, verification);

    print_plan(session, &agenda);
    verify_kernels(&verification, &session->results);
    check_own_cases(session, &agenda);
    progress_clear();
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
            FLAG_OPTION("paths", &lists_paths, "list a plug-in's paths and its unreached code"),
            FLAG_OPTION("exhaustive", &exhaustive,
                        "also all 2^32 f32 inputs and f16 or bf16 pairs, and a length above 2^32"),
            OPTION_GROUP(selector_options, "Selectors"), OPTION_GROUP(report_options, "Reports"),
            END_OF_OPTIONS},
    .run = verify,
};
