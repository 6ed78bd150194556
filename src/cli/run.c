#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "arch/machine.h"
#include "call/case_name.h"
#include "cli/session.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/progress.h"
#include "engine/dump.h"
#include "report/findings.h"
#include "report/run_details.h"
#include "report/run_summary.h"
#include "report/run_table.h"
#include "report/worst_errors.h"
#include "timing/measure.h"
#include "verify/cases.h"

static const char *output_path, *dump_folder, *time_text;
static int no_time, details;

/* A named op gets a closer look than a run over them all. */
static struct spread spread_for(const struct selection *selection) {
    if (selection->expressions) /* each dtype and layout would be compiled */
        return (struct spread){.sizes = "1k,100k", .large_size = "16M", .dtypes = "f32"};
    if (selection->declared.count)
        return (struct spread){.sizes = "1k,100k", .large_size = "16M", .strides = "1,2"};
    bool close = selection->ops_named;
    return (struct spread){.sizes = "1k,100k",
                           .large_size = "16M",
                           .strides = close ? "1,2,-1" : "1,2",
                           .counts = "3,100,0..7",
                           .dtypes =
                               close || selection->plugins ? "f16,f32,f64,i32,u8" : "f16,f32"};
}

/* The worker that checks the case writes the file, through a descriptor of its own, since its
 * standard output is not ours. */
static void check_and_save(struct session *session, struct case_checking checking) {
    struct output_file file;
    require(output_open(&file, output_path));
    checking.answer = fdopen(dup(fileno(file.stream)), "wb");
    if (!checking.answer || !check_cases(&checking, &session->results))
        die("cannot write %s: %s", file.path, checking.answer ? last_failure() : strerror(errno));
    fclose(checking.answer);
    require(output_commit(&file));
}

static void run_case(struct session *session, const struct run_table *table, struct test_case *c,
                     double seconds) {
    size_t first = session->results.count;
    require(!dump_folder || dump_case(c, dump_folder, session->cases.count > 1));
    if (output_path)
        check_and_save(
            session, (struct case_checking){{c, 1}, session->impls, &session->goldens, .jobs = 1});
    else
        check_case(c, session->impls, &session->goldens, &session->results);
    struct results own = {session->results.items + first, session->results.count - first};
    double ceiling_ns =
        no_time || c->every_length ? 0 : measure_case(c, session->impls, own, seconds);
    progress_clear();
    if (details)
        print_case_details(session->out, own, ceiling_ns);
    else
        run_table_add(table, &own);
    fflush(session->out);
}

static struct run_table start_table(const struct session *session) {
    struct run_table table = {.out = session->out, .timed = !no_time};
    for (size_t i = 0; i < session->impls.count; i++)
        for (size_t k = 0; k < session->cases.count; k++)
            if (impl_has_op(session->impls.items[i], session->cases.items[k].op)) {
                name_number(&table.impls, session->impls.items[i]->name);
                break;
            }
    for (size_t i = 0; i < session->cases.count; i++) {
        AUTO_FREE char *name = case_name(&session->cases.items[i], NULL);
        table.name_width = MAX(table.name_width, (int)strlen(name));
    }
    if (details || (details = !run_table_start(&table)))
        print_details_head(table.out, table.timed);
    return table;
}

static void print_conclusions(const struct session *session) {
    fputc('\n', session->out);
    if (!details) {
        print_failures(session->out, &session->results);
        print_leniency(session->out, &session->results);
    }
    print_worst_errors(session->out, &session->results);
    if (!this_machine()->emulated)
        print_speed_summary(session->out, &session->results);
    print_run_outcome(session->out, &session->results, session->cases.count);
}

static int run(const char *const *arguments) {
    (void)arguments;
    double seconds = time_text ? seconds_option("--time", time_text) : 0.03;
    /* Whoever only wants the answer need not wait for variants that this CPU would never use. */
    struct session *session =
        session_start((struct impl_defaults){.with_reference = true,
                                             .compile_one_variant = true,
                                             .one_variant = output_path && no_time});
    session_add_output(session, "--output", output_path);
    struct case_list cases = session_cases(session, spread_for(&session->selection));
    if (output_path && (cases.count != 1 || cases.items[0].every_length))
        die("--output saves one array, so give --input or a single --case; --dump saves several");
    if (output_path && cases.items->op->count - cases.items->op->output > 1)
        die("--output saves one array, and %s has several; --dump saves them all",
            cases.items->op->name);
    require(!dump_folder || make_directories(dump_folder, 0777));

    struct run_table table = start_table(session);
    for (size_t i = 0; i < cases.count; i++) {
        AUTO_FREE char *name = case_name(&cases.items[i], NULL);
        progress_show((double)i / (double)cases.count, name);
        run_case(session, &table, &cases.items[i], seconds);
    }
    names_free(&table.impls);
    print_conclusions(session);
    return session_finish(session);
}

const struct command run_command = {
    .name = "run",
    .summary = "Check kernels, then time them against the memory ceiling",
    .description =
        "Checks each selected case against the scalar reference and its golden hash. Then times "
        "the reference, every variant that this CPU can run, and the ceiling (a loop that only "
        "moves "
        "the same bytes), interleaved on the same buffers. Without selectors it takes a spread of "
        "dtypes, layouts and sizes.",
    .examples =
        (const char *const[]){
            "kbench run --op repeat",
            "kbench run --op sqrt,clip --dtype f16 --size 1k,100k --stride 1,2 --json r.json",
            "kbench run --op repeat --input x.npy --input 3 --axis 0 --output y.npy",
            "kbench run --expr 'sqrt(x*x + y*y)' --input x=x.npy --input y=y.npy --output r.npy",
            "kbench run --op clip --input x.npy --input 0 --input none --output y.npy", NULL},
    .options =
        (const struct command_option[]){
            INCIDENTAL_OPTION("output", &output_path, "FILE", "save the result as .npy"),
            INCIDENTAL_OPTION("dump", &dump_folder, "DIR",
                              "save each case's inputs and output as .npy"),
            TEXT_OPTION("time", &time_text, "SECONDS", "to spend timing each case (default 0.03)"),
            FLAG_OPTION("no-time", &no_time, "check only"),
            FLAG_OPTION("details", &details, "a row for each implementation, with all its figures"),
            OPTION_GROUP(selector_options, "Selectors"),
            OPTION_GROUP(input_options, "Your own data"), OPTION_GROUP(report_options, "Reports"),
            END_OF_OPTIONS},
    .run = run,
};
