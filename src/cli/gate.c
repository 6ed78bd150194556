#include "timing/gate.h"
#include "arch/machine.h"
#include "cli/session.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/progress.h"
#include "core/text.h"
#include "report/gate_table.h"

static const char *base_path, *head_path, *threshold_text, *budget_text;
static int quick;

/* Always a percentage. Without its sign, a number below 1 could be meant as a fraction. */
static double parse_threshold(const char *text) {
    AUTO_FREE char *copy = copy_text(text);
    char *after_sign = copy;
    double percent;
    if (!parse_real(next_field(&after_sign, "%"), &percent) || (after_sign && *after_sign) ||
        !(percent > 0 && percent <= 1000))
        die("--threshold takes a percentage above 0 and up to 1000, such as 5%%, not '%s'", text);
    if (!after_sign && percent < 1)
        die("--threshold %s is ambiguous: write %g%% or %g%%", text, percent, 100 * percent);
    return percent / 100;
}

static struct session *start_with_libraries(void) {
    static const char *plugins[SIDES + 1];
    if (!base_path || !head_path)
        die("gate needs --base OLD.so and --head NEW.so");
    if (session_selectors.plugins || (session_selectors.impls && !session_selectors.manifests))
        die("gate takes its kernels from --base and --head, not from --plugin or --impl");
    plugins[BASE] = format_text("base=%s", base_path);
    plugins[HEAD] = format_text("head=%s", head_path);
    session_selectors.plugins = plugins;
    struct session *session = session_start((struct impl_defaults){.plugins_replace = true});
    struct impl_list impls = session->impls;
    size_t heads = 0;
    if (!session_selectors.manifests && impls.count == SIDES)
        impls.items[HEAD]->base = impls.items[BASE];
    for (size_t i = 0; i < impls.count; i++)
        heads += impls.items[i]->base != NULL;
    if (impls.count != SIDES * heads)
        die("gate takes a case's name without an implementation, and --impl without base or head");
    return session;
}

static int gate(const char *const *arguments) {
    (void)arguments;
    struct gate plan = {.threshold = threshold_text ? parse_threshold(threshold_text) : 0.05};
    if (budget_text)
        plan.budget_seconds = seconds_option("--budget", budget_text);
    struct session *session = start_with_libraries();
    plan.quick = quick || this_machine()->emulated;
    plan.selection = &session->selection;
    plan.impls = session->impls;
    plan.goldens = &session->goldens;
    double timing_seconds;
    require(run_gate(&plan, &session->results, &timing_seconds));

    progress_clear();
    if (plan.quick)
        fputs("The head got only the thinner checks of 'verify --quick'.\n", session->out);
    if (timing_seconds > 0)
        fprintf(session->out, "Timing took %.1f s.\n", timing_seconds);
    print_gate_table(session->out, &session->results, plan.threshold);
    session->threshold = plan.threshold;
    return session_finish(session);
}

const struct command gate_command = {
    .name = "gate",
    .summary = "Tell whether a new build of a kernel library is slower, or wrong",
    .description =
        "Verifies the head's selected kernels, then times base and head in pairs, on the same "
        "buffers, over many fresh processes. Unless selectors name cases, it times each kind of "
        "call, and each path that verify finds in either build. A case regresses only if its whole "
        "interval, corrected for the number of cases, lies beyond the threshold and a fresh rerun "
        "confirms it. A wrong or less accurate result, a vanished kernel or a looser contract "
        "fails "
        "too. Exits 1 for any of those, and 3 if a verdict is still open when the budget is spent.",
    .examples =
        (const char *const[]){
            "kbench gate --base old.so --head new.so",
            "kbench gate --base old.so --head new.so --op sqrt --threshold 1% --budget 60", NULL},
    .options =
        (const struct command_option[]){
            TEXT_OPTION("base", &base_path, "FILE", "the library as it was"),
            TEXT_OPTION("head", &head_path, "FILE", "the library as it is now"),
            TEXT_OPTION("threshold", &threshold_text, "PERCENT",
                        "the slowdown that counts (default 5%; more for noisy default cases)"),
            TEXT_OPTION("budget", &budget_text, "SECONDS",
                        "the most to spend on timing (default 9 a kernel; or 0.2 a selected case, "
                        "and at least 12)"),
            FLAG_OPTION("quick", &quick, "verify the head with the thinner sweeps"),
            OPTION_GROUP(selector_options, "Selectors"), OPTION_GROUP(report_options, "Reports"),
            END_OF_OPTIONS},
    .run = gate,
};
