#include "call/case_name.h"
#include "cli/session.h"
#include "codegen/compiler.h"
#include "codegen/standalone.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/progress.h"
#include "core/text.h"
#include "load/tuned.h"
#include "ops/built_in.h"
#include "report/findings.h"
#include "report/report.h"
#include "report/tune_table.h"

static const char *emit_path;
static int details;

/* No other command knows these kernels, so this one is its own replay. */
static void tell_failures(struct session *session, size_t first) {
    struct results own = {session->results.items + first, session->results.count - first};
    for (struct result *result = own.items; result < own.items + own.count; result++)
        if (result->status == STATUS_FAILED) {
            free(result->replay);
            result->replay = copy_text(command_line);
        }
    print_failures(session->out, &own);
}

/* What is verified is the file's own text, compiled. */
static bool emit(struct session *session, const struct test_case *c,
                 const struct tuning_request *request, const struct choice *choice,
                 const char *name) {
    AUTO_FREE char *tuned_for = case_name(c, NULL);
    AUTO_FREE char *source =
        emit_standalone(&choice->recipe, choice->variant, emit_path, tuned_for);
    struct compiled compiled;
    require(source && compile_file(source, &choice->recipe, choice->variant, &compiled));
    bool passed = verify_pick(c, request, name, kernel_of_recipe(&choice->recipe, compiled.call),
                              &session->results);
    progress_clear();
    require(!passed || write_text_file(emit_path, source));
    return passed;
}

/* Its newest timed result is the one for this case. */
static void mark_winner(struct results *results, const char *impl) {
    struct result *result = &results->items[results->count - 1];
    while (!is_timed(result) || strcmp(result->impl, impl) != 0)
        result--;
    result->winner = true;
}

/* The command that repeats this tuning and writes the file. */
static void print_how_to_emit(const struct session *session, const struct test_case *c) {
    AUTO_FREE char *name = case_name(c, NULL);
    AUTO_FREE char *word = shell_quote(name);
    bool several = session->cases.count > 1;
    AUTO_FREE char *expression = shell_quote(c->op->expression ?: "");
    fputs("To write the fastest generated kernel as C:\n", session->out);
    if (several)
        fprintf(session->out, "  kbench tune%s%s --case %s", c->op->expression ? " --expr " : "",
                c->op->expression ? expression : "", word);
    else
        fprintf(session->out, "  kbench %s", command_job);
    fputs(" --emit kernel.c\n", session->out);
}

static void confirm_winner(struct session *session, const struct test_case *c,
                           const struct tuning_request *request, const struct tuning *tuning) {
    const struct timed_choice *winner = tuning_pick(tuning, false);
    const struct timed_choice *generated = tuning_pick(tuning, true);
    if (!generated)
        return;
    show_recipe(&generated->choice.recipe);
    bool passed = !emit_path || emit(session, c, request, &generated->choice,
                                     winner == generated ? "tuned" : "emitted");
    if (passed && (!emit_path || winner != generated))
        passed = verify_pick(c, request, "tuned", impl_kernel(winner->impl, c), &session->results);
    progress_clear();
    if (!passed)
        return;
    mark_winner(&session->results, winner->impl->name);
    fprintf(session->out, "The winner is %s, at %s a call. It passed every check.\n",
            winner->impl->name, duration_label(winner->ns.median).text);
    if (tuned_remember(c, &winner->choice))
        fputs("'kbench run --impl tuned' now uses it.\n", session->out);
    else
        fprintf(session->out, "It is not remembered: %s.\n", last_failure());
    if (emit_path)
        fprintf(session->out, "Wrote %s to %s.\n", choice_label(&generated->choice).text,
                emit_path);
    else
        print_how_to_emit(session, c);
}

/* The portable variant is no wider than the next one, so it runs only if alone or named. */
static struct impl_list variants_to_try(const struct session *session) {
    struct impl_list impls = session->impls;
    for (size_t i = 0; i < impls.count; i++)
        if (impls.items[i]->kind != IMPL_BUILT_IN)
            die("tune generates code for the built-in variants, and %s is not one",
                impls.items[i]->name);
    if (!session->selection.impl_names.count && impls.count > 1)
        impls.items++, impls.count--;
    return impls;
}

static void require_tunable(struct case_list cases) {
    if (emit_path && cases.count != 1)
        die("--emit writes one kernel, but %zu cases are selected", cases.count);
    for (const struct test_case *c = cases.items; c < cases.items + cases.count; c++) {
        if (!c->op->formula)
            die("kernels are generated for kbench's own ops and for expressions, not %s",
                c->op->name);
        if (!op_can_be_generated(c->op))
            die("generated kernels have one dtype throughout, and %s has two", c->op->name);
        if (c->op->dtype->kind == 'c' && !c->op->serves_all_dtypes)
            die("kernels are generated for floats and integers, not %s", c->op->dtype->name);
        if (c->every_length || c->n == 0)
            die("tune needs one length to time, of at least one element");
    }
}

static int tune(const char *const *arguments) {
    (void)arguments;
    struct session *session = session_start((struct impl_defaults){.generates = true});
    if (!session->selection.ops_named && !session->selection.patterns.count)
        die("tune needs --op, --expr or --case");
    session_add_output(session, "--emit", emit_path);
    const struct tuning_request request = {variants_to_try(session), &session->goldens,
                                           session->selection.seed, session->selection.jobs};
    AUTO_FREE char *compiler = compiler_identity();
    require(compiler);
    struct case_list cases =
        session_cases(session, (struct spread){.sizes = "100k", .counts = "3", .dtypes = "f32"});
    require_tunable(cases);
    for (const struct test_case *c = cases.items; c < cases.items + cases.count; c++) {
        size_t first = session->results.count;
        struct tuning tuning;
        require(tune_case(c, &request, &tuning, &session->results));
        progress_clear();
        fputs(c > cases.items ? "\n" : "", session->out);
        print_tuning(session->out, c, &tuning, details);
        fputc('\n', session->out);
        fflush(session->out);
        confirm_winner(session, c, &request, &tuning);
        tell_failures(session, first);
        free(tuning.choices);
    }
    return session_finish(session);
}

const struct command tune_command = {
    .name = "tune",
    .summary = "Generate kernels, and keep the fastest that is right",
    .description =
        "Compiles an expression or an op at each vector width and unroll factor, with ordinary and "
        "streaming stores. It checks each kernel, times them paired beside the built-in kernel, "
        "verifies the winner in full, and remembers it for 'run --impl tuned'. Without selectors "
        "it tunes for 100k contiguous f32 elements. It needs a C compiler: $CC, or else cc.",
    .examples =
        (const char *const[]){
            "kbench tune --expr 'sum(x*y)' --dtype f32 --size 100k --emit dot.c",
            "kbench tune --expr 'clip(nan_to_num(x), 0, 1)' --input x=big.npy --emit clean.c",
            "kbench tune --expr 'a*x + y' --stride 0:1:1 --size 1k,16M",
            "kbench tune --op repeat --dtype u8 --count 3 --show-ir", NULL},
    .options =
        (const struct command_option[]){
            INCIDENTAL_OPTION("emit", &emit_path, "FILE",
                              "write the fastest generated kernel as C that needs only SIMDe"),
            FLAG_OPTION("details", &details, "list every kernel that was tried"),
            OPTION_GROUP(selector_options, "Selectors"),
            OPTION_GROUP(input_options, "Your own data"), OPTION_GROUP(report_options, "Reports"),
            END_OF_OPTIONS},
    .run = tune,
};
