/* JUnit XML: a suite for each revision on each machine. Untimed results fold into one test for
 * each op, dtype and implementation, since CI servers refuse large files. */
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/formats.h"
#include "report/groups.h"
#include "report/wording.h"
#include "report/worst_errors.h"

enum { LISTED_IN_A_TEST = 20 };

enum test_state { SKIPPED, PASSED, IN_ERROR, FAILED }; /* a test has the greatest of its results' */

struct suite {
    struct groups tests; /* by name */
    size_t states[FAILED + 1];
    char *undecided; /* the headlines of gates that could not tell, or NULL */
};

static enum test_state state_of(const struct result *result) {
    if (result->status == STATUS_FAILED)
        return FAILED;
    if (result->status == STATUS_REFUSED)
        return IN_ERROR;
    bool open = result->status == STATUS_SKIPPED || result->verdict == VERDICT_UNDECIDED;
    return open ? SKIPPED : PASSED;
}

static enum test_state state_of_test(const struct group *test) {
    enum test_state state = SKIPPED;
    for (size_t i = 0; i < test->count; i++)
        state = MAX(state, state_of(test->members[i]));
    return state;
}

static struct suite suite_of(const struct revision *revision) {
    struct suite suite = {0};
    for (size_t i = 0; i < revision->count; i++) {
        const struct result *result = revision->results[i];
        AUTO_FREE char *folded = format_text("%s/%s/%s", result->op, result->dtype, result->impl);
        groups_add(&suite.tests, is_timed(result) || result->verdict ? result->name : folded,
                   result);
    }
    for (size_t i = 0; i < suite.tests.count; i++)
        suite.states[state_of_test(&suite.tests.items[i])]++;
    for (size_t i = 0; i < revision->report_count; i++) {
        const struct report *report = revision->reports[i];
        if (!is_gate(report) || outcome_of(&report->results) != OUTCOME_UNDECIDED)
            continue;
        AUTO_FREE char *headline = gate_headline(&report->results, report->run.threshold);
        append_text(&suite.undecided, "%sundecided %s", suite.undecided ? "; " : "", headline);
    }
    suite.states[IN_ERROR] += suite.undecided != NULL;
    return suite;
}

static void print_attribute(FILE *out, const char *name, const char *value) {
    fprintf(out, " %s=\"", name);
    print_xml_text(out, value);
    fputc('"', out);
}

static void print_line(FILE *out, const char *head, const char *text) {
    print_xml_text(out, head);
    fputs(": ", out);
    print_xml_text(out, text);
    fputc('\n', out);
}

static void print_reasons(FILE *out, const struct group *test, enum test_state state) {
    size_t found = 0;
    struct names told = {0};
    for (size_t i = 0; i < test->count; i++) {
        const struct result *result = test->members[i];
        if (state_of(result) != state || found++ >= LISTED_IN_A_TEST)
            continue;
        AUTO_FREE char *reason = result_reason(result);
        bool repeated = names_have(&told, reason) && strchr(reason, '\n');
        name_number(&told, reason);
        print_line(out, result->name, repeated ? "likewise" : reason);
        if (result->replay && !repeated)
            print_line(out, "replay", result->replay);
    }
    if (found > LISTED_IN_A_TEST)
        fprintf(out, "and %zu more\n", found - LISTED_IN_A_TEST);
    names_free(&told);
}

static void print_state(FILE *out, const struct group *test, enum test_state state) {
    const struct result *const *first = test->members;
    while (state_of(*first) != state)
        first++;
    AUTO_FREE char *reason = result_reason(*first);
    AUTO_FREE char *message =
        format_text("%s: %.*s", (*first)->name, (int)strcspn(reason, "\n"), reason);
    const char *tag = state == FAILED ? "failure" : state == IN_ERROR ? "error" : "skipped";
    fprintf(out, "<%s", tag);
    print_attribute(out, "message", message);
    fputc('>', out);
    print_reasons(out, test, state);
    fprintf(out, "</%s>", tag);
}

/* What a plain pass or failure would hide. */
static void print_remarks(FILE *out, const struct group *test, enum test_state state,
                          bool emulated) {
    const struct result *first = test->members[0];
    const char *relaxed = NULL;
    bool partly_skipped = false, measured = false;
    for (size_t i = 0; i < test->count; i++) {
        relaxed = relaxed ? relaxed : test->members[i]->relaxed;
        partly_skipped |= state != SKIPPED && state_of(test->members[i]) == SKIPPED;
        measured |= has_error(test->members[i]);
    }
    if (!relaxed && !partly_skipped && !measured && !is_timed(first))
        return;
    fputs("<system-out>", out);
    if (is_timed(first))
        fprintf(out, "%s a call%s\n", duration_label(first->ns.median).text,
                emulated ? ", under emulation, which means nothing" : "");
    if (first->verdict && state == PASSED)
        print_reasons(out, test, PASSED);
    if (first->covers && first->threshold > 0) {
        AUTO_FREE char *text = format_text("%s, at %g%%", first->covers, 100 * first->threshold);
        print_line(out, "covers", text);
    }
    if (relaxed)
        print_line(out, "relaxed", relaxed);
    if (measured) {
        struct measured_error worst = worst_error_of(test);
        AUTO_FREE char *text = describe_errors(&worst);
        print_line(out, "worst error", text);
    }
    if (partly_skipped) {
        fputs("skipped:\n", out);
        print_reasons(out, test, SKIPPED);
    }
    fputs("</system-out>", out);
}

static void print_property(FILE *out, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(out, "   <property name=\"%s\"", name);
    print_attribute(out, "value", value);
    fputs("/>\n", out);
}

static void print_counts(FILE *out, const size_t *states) {
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            states[SKIPPED] + states[PASSED] + states[IN_ERROR] + states[FAILED], states[FAILED],
            states[IN_ERROR], states[SKIPPED]);
}

static void print_suite(FILE *out, const struct suite *suite, const char *name,
                        const struct report *facts) {
    fputs(" <testsuite", out);
    print_attribute(out, "name", name);
    print_attribute(out, "timestamp", facts->run.date);
    print_attribute(out, "hostname", facts->machine.cpu);
    print_counts(out, suite->states);
    fputs("  <properties>\n", out);
    print_property(out, "commit", facts->run.commit);
    print_property(out, "label", facts->run.label);
    print_property(out, "os", facts->machine.os);
    print_property(out, "emulated", facts->machine.emulated ? "true" : "false");
    fputs("  </properties>\n", out);
    for (size_t i = 0; i < suite->tests.count; i++) {
        const struct group *test = &suite->tests.items[i];
        enum test_state state = state_of_test(test);
        fputs("  <testcase", out);
        print_attribute(out, "classname", name);
        print_attribute(out, "name", test->key);
        fprintf(out, " time=\"%.12f\">", test->members[0]->ns.median / 1e9);
        if (state != PASSED)
            print_state(out, test, state);
        print_remarks(out, test, state, facts->machine.emulated);
        fputs("</testcase>\n", out);
    }
    if (suite->undecided) { /* skipped cases alone would leave the suite green */
        fputs("  <testcase", out);
        print_attribute(out, "classname", name);
        fputs(" name=\"gate\" time=\"0\"><error", out);
        print_attribute(out, "message", suite->undecided);
        fputs("/></testcase>\n", out);
    }
    fputs(" </testsuite>\n", out);
}

/* Servers follow a test from build to build by its name, and drop a name that comes twice. So a
 * suite is named for its machine and revision only where there are others. */
static char *suite_name(const struct history *history, size_t index) {
    const struct revision *revision = &history->revisions[index];
    char *name = copy_text("kbench");
    if (history->machines.count > 1)
        append_text(&name, " on %s", history->machines.items[revision->machine]);
    if (history->count > history->machines.count) {
        AUTO_FREE char *title = revision_title(revision);
        append_text(&name, " #%zu %s", index + 1, title);
    }
    return name;
}

void print_junit_report(FILE *out, const struct history *history) {
    AUTO_FREE struct suite *suites = allocate(history->count, sizeof *suites);
    size_t states[FAILED + 1] = {0};
    for (size_t i = 0; i < history->count; i++) {
        suites[i] = suite_of(&history->revisions[i]);
        for (size_t state = 0; state < COUNT_OF(states); state++)
            states[state] += suites[i].states[state];
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kbench\"", out);
    print_counts(out, states);
    for (size_t i = 0; i < history->count; i++) {
        AUTO_FREE char *name = suite_name(history, i);
        print_suite(out, &suites[i], name, revision_facts(&history->revisions[i]));
        groups_free(&suites[i].tests);
        free(suites[i].undecided);
    }
    fputs("</testsuites>\n", out);
}
