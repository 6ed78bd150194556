#include "cli/session.h"

#include "call/admission.h"
#include "call/case_name.h"
#include "call/given.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/progress.h"
#include "engine/invoke.h"
#include "load/generated.h"
#include "load/tuned.h"
#include "manifest/load.h"
#include "report/outcome.h"
#include "report/run_report.h"

struct selectors session_selectors;
static const char **inputs, **relaxations;
static const char *timeout;
static int show_ir;
static const char *axis, *json_path, *commit, *label, *golden_folder;

#define PARAMETER_OPTION(name, parameter, help)                                                    \
    LIST_OPTION(name, &session_selectors.parameters[parameter], "LIST", help)

const struct command_option selector_options[] = {
    LIST_OPTION("op", &session_selectors.ops, "LIST", "ops, such as sqrt,clip"),
    LIST_OPTION("expr", &session_selectors.expressions, "TEXT",
                "in place of --op: an expression in NumPy's syntax, such as 'sum(x*y)'"),
    FLAG_OPTION("show-ir", &show_ir, "print each generated kernel's IR before and after unrolling"),
    LIST_OPTION("dtype", &session_selectors.dtypes, "LIST", "dtypes, such as f16,float32"),
    PARAMETER_OPTION("size", BY_SIZE,
                     "elements (of the output, for repeat): 100000, 100k, 1e5, 16Mi"),
    PARAMETER_OPTION("stride", BY_STRIDE,
                     "of the array inputs, in items or bytes (12B); 2:1 gives each its own, and 0 "
                     "makes one a scalar"),
    PARAMETER_OPTION("out-stride", BY_OUT_STRIDE, "of the output"),
    PARAMETER_OPTION("offset", BY_OFFSET,
                     "bytes past a 64-byte boundary; 4:0 gives each operand its own"),
    PARAMETER_OPTION("in-place", BY_IN_PLACE,
                     "the input that is also the output: x, a, b, lo or hi"),
    PARAMETER_OPTION("data", BY_DATA,
                     "ordinary, nans, subnormals, zeros, negatives, special, bits or counting"),
    PARAMETER_OPTION("count", BY_COUNT,
                     "for repeat: one shared count (3), or a count each (0..7, sparse, skewed)"),
    PARAMETER_OPTION("chunk", BY_CHUNK, "for repeat: items, or bytes (12B), copied as one"),
    PARAMETER_OPTION("outer", BY_OUTER, "for repeat: rows that share the counts"),
    LIST_OPTION("case", &session_selectors.cases, "NAME",
                "a case by its name, or a glob such as 'sqrt/f16/*'"),
    LIST_OPTION("impl", &session_selectors.impls, "LIST",
                "scalar, portable, sse4, avx2, avx512, neon, tuned, or yours by name or glob"),
    LIST_OPTION("plugin", &session_selectors.plugins, "[NAME=]FILE",
                "a shared library of your own kernels"),
    LIST_OPTION("manifest", &session_selectors.manifests, "FILE",
                "a text file that names a library's functions by their C prototypes"),
    LIST_OPTION("relax", &relaxations, "LIST",
                "contract words for the selected kernels, such as contiguous, item-aligned, "
                "nan-bits, finite, ulp=N or order"),
    TEXT_OPTION("timeout", &timeout, "SECONDS",
                "of CPU time, after which a short call counts as a hang (default 2)"),
    TEXT_OPTION("seed", &session_selectors.seed, "N", "of the generated inputs (default 0)"),
    INCIDENTAL_OPTION("shard", &session_selectors.shard, "I/N",
                      "do only share I of N, counting from 1"),
    INCIDENTAL_OPTION("jobs", &session_selectors.jobs, "N",
                      "processes for checking (default: all cores); timing uses one"),
    END_OF_OPTIONS};

const struct command_option input_options[] = {
    LIST_OPTION(
        "input", &inputs, "[NAME=]FILE",
        "the next operand: a .npy file, a number, or none for an absent bound or a default fill"),
    TEXT_OPTION("axis", &axis, "N", "along which to repeat; without it the array is flattened"),
    END_OF_OPTIONS};

const struct command_option report_options[] = {
    INCIDENTAL_OPTION("json", &json_path, "FILE", "save a JSON report; - is standard output"),
    INCIDENTAL_OPTION("commit", &commit, "TEXT", "the revision to record in the report"),
    INCIDENTAL_OPTION("label", &label, "TEXT", "a label to record in the report"),
    TEXT_OPTION("golden", &golden_folder, "DIR",
                "read the golden files here, not the built-in ones"),
    END_OF_OPTIONS};

static struct contract relax_option(const struct selection *selection) {
    struct contract contract = {0};
    for (const char **words = relaxations; words && *words; words++)
        if (!contract_parse(*words, &contract))
            die("--relax: %s", last_failure());
    bool suits = false;
    for (size_t i = 0; i < selection->family_count; i++)
        EACH_OP (op, selection->families[i])
            suits = suits || contract_suits_op(&contract, op);
    if (!suits)
        die("--relax: %s", last_failure());
    return contract;
}

struct session *session_start(struct impl_defaults defaults) {
    static struct session session;
    session.out = json_path && is_standard_output(json_path) ? stderr : stdout;
    if (axis && !inputs)
        die("--axis goes with --input; generated cases take --outer and --chunk");
    show_generated_ir(show_ir ? &session.out : NULL);
    if (timeout)
        call_patience = seconds_option("--timeout", timeout);
    require(select_with_manifests(&session.selection, &session_selectors));
    require(!json_path || check_writable(json_path));
    require(goldens_load(&session.goldens, golden_folder));
    defaults.relaxed = relax_option(&session.selection);
    require(selection_impls(&session.selection, defaults, &session.impls));
    selection_drop_unserved_math(&session.selection, session.impls);
    if (show_ir && !session.selection.expressions && !defaults.generates &&
        !impls_have_kind(session.impls, IMPL_TUNED))
        die("--show-ir goes with generated kernels: --expr, --impl tuned, or tune");
    return &session;
}

void session_add_output(struct session *session, const char *option, const char *path) {
    if (!path)
        return;
    require(check_writable(path));
    if (json_path && is_same_output(path, json_path))
        die("%s and --json cannot both go to %s", option,
            is_standard_output(path) ? "standard output" : path);
    if (is_standard_output(path))
        session->out = stderr;
}

struct case_list session_golden_cases(const struct session *session) {
    const struct selection *selection = &session->selection;
    struct case_list chosen = {0};
    for (size_t i = 0; i < selection->family_count; i++) {
        struct case_list cases = golden_cases(selection->families[i], GOLDEN_REVISION);
        for (const struct test_case *c = cases.items; c < cases.items + cases.count; c++)
            if (selection_has_dtype(selection, c->op) && impls_have_kernel(session->impls, c->op))
                APPEND(chosen.items, chosen.count, *c);
        free(cases.items);
    }
    return chosen;
}

/* A case has a value if setting it changes nothing. */
static bool has_parameter(const struct test_case *c, int parameter, struct words values) {
    AUTO_FREE char *name = case_name(c, NULL);
    const char *key = parameter_names[parameter].key;
    for (size_t i = 0; i < values.count && case_takes(c->op, key); i++) {
        struct test_case set = *c;
        AUTO_FREE char *after = case_set(&set, key, values.items[i]) ? case_name(&set, NULL) : NULL;
        if (after && strcmp(name, after) == 0)
            return true;
    }
    return values.count == 0;
}

struct case_list session_selected_goldens(const struct session *session) {
    const struct selection *selection = &session->selection;
    struct case_list all = session_golden_cases(session), chosen = {0};
    AUTO_FREE bool *used = allocate(selection->patterns.count, sizeof *used);
    size_t matched = 0;
    for (const struct test_case *c = all.items; c < all.items + all.count; c++) {
        AUTO_FREE char *name = case_name(c, NULL);
        bool matches = c->seed == selection->seed;
        for (int i = 0; i < PARAMETER_COUNT; i++)
            matches = matches && has_parameter(c, i, selection->parameters[i]);
        if (matches && patterns_match(selection->patterns, name, used) &&
            selection_has_turn(selection, matched++))
            APPEND(chosen.items, chosen.count, *c);
    }
    free(all.items);
    for (size_t i = 0; i < selection->patterns.count; i++)
        if (!used[i])
            die("--case %.200s matches no golden case", selection->patterns.items[i]);
    if (matched == 0)
        die("the selection matches no golden case; 'kbench list --cases' names them all");
    return chosen;
}

static struct test_case case_of_inputs(struct selection *selection) {
    static struct given given;
    if (selection->family_count != 1)
        die("--input goes with exactly one --op, or --expr");
    if (selection->dtypes & (selection->dtypes - 1))
        die("--input goes with at most one --dtype");
    if (selection_names_cases(selection))
        die("--input brings its own sizes, layout and counts, so leave those selectors out");
    const struct dtype *dtype =
        selection->dtypes ? &dtypes[__builtin_ctz(selection->dtypes)] : NULL;
    struct test_case c;
    require(given_case((struct given_request){selection->families[0], dtype, inputs, axis}, &given,
                       &c));
    return c;
}

struct case_list session_cases(struct session *session, struct spread spread) {
    struct selection unsharded = session->selection;
    struct case_list all = {0}, *cases = &session->cases;
    unsharded.shard = unsharded.shards = 1;
    if (inputs)
        APPEND(all.items, all.count, case_of_inputs(&session->selection));
    else
        require(selection_cases(&unsharded, spread, session->impls, &all));
    if (inputs && !impls_have_kernel(session->impls, all.items->op))
        die("no selected implementation has a kernel for %s/%s", all.items->op->name,
            all.items->op->dtype->name);
    require(keep_tuned_cases(session->impls, &all));
    if (!cases_are_admitted(all, session->impls))
        die("every selected case is outside its kernel's contract or for another CPU, and zero "
            "checks is no pass");
    for (size_t i = 0; i < all.count; i++)
        if (selection_has_turn(&session->selection, i))
            APPEND(cases->items, cases->count, all.items[i]);
    free(all.items);
    return *cases;
}

/* As from an unset shell variable. */
static const char *unless_empty(const char *text) {
    return text && *text ? text : NULL;
}

int session_finish(struct session *session) {
    progress_clear();
    const struct selection *selection = &session->selection;
    struct run_facts facts = {.command = command_line,
                              .job = command_job,
                              .commit = unless_empty(commit),
                              .label = unless_empty(label),
                              .seed = selection->seed,
                              .shard = selection->shard,
                              .shards = selection->shards,
                              .threshold = session->threshold};
    for (size_t i = 0; i < session->impls.count; i++)
        if (session->impls.items[i]->unchecked)
            fprintf(session->out, "Not checked, as no --expr names them: %s.\n",
                    session->impls.items[i]->unchecked);
    require(!json_path || save_run_report(json_path, &facts, &session->results));
    return outcome_exit_code(outcome_of(&session->results));
}
