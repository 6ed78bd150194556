/* What the commands that check or time kernels share: selectors, inputs, goldens and the report. */
#pragma once

#include "cli/command.h"
#include "core/error.h"
#include "golden/golden.h"
#include "result/result.h"
#include "select/selection.h"

/* Groups for OPTION_GROUP(). */
extern const struct command_option selector_options[]; /* --op, --size, --plugin, --shard... */
extern const struct command_option input_options[];    /* --input, --axis */
extern const struct command_option report_options[];   /* --json, --commit, --label, --golden */

/* Where selector_options are stored. */
extern struct selectors session_selectors;

struct session {
    struct selection selection;
    struct impl_list impls;
    struct goldens goldens;
    struct case_list cases;
    struct results results;
    double threshold; /* a gate's, for the report */
    FILE *out;        /* for people: standard output, unless a file goes there */
};

/* Reads the shared options and loads the implementations. Exits on bad usage. */
struct session *session_start(struct impl_defaults defaults);

/* Checks a command's own output, if `path` is not NULL, before any work. Exits on bad usage. */
void session_add_output(struct session *session, const char *option, const char *path);

/* Those of the selected ops and dtypes that an implementation has a kernel for. To be freed. */
struct case_list session_golden_cases(const struct session *session);

/* This shard's share of those that also match --case and have the parameters that were given. To be
 * freed. Exits if a selector matches none. */
struct case_list session_selected_goldens(const struct session *session);

/* The one case made of --input, or else the selected ones. Exits on bad usage. */
struct case_list session_cases(struct session *session, struct spread spread);

/* Saves the report if one was asked for. Gives the exit code for the results' outcome. */
int session_finish(struct session *session);
