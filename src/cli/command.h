/* A command of the kbench binary. Its table of options also makes --help, the man page and the
 * shell completion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum option_type { OPTION_END, OPTION_FLAG, OPTION_TEXT, OPTION_LIST, OPTION_TABLE };

struct command_option {
    enum option_type type;
    const char *name;
    void *variable;         /* an int, a string, strings that end with NULL, or another table */
    const char *value_name; /* a value named FILE or DIR may not be empty */
    const char *help;
    bool incidental;
};

#define FLAG_OPTION(name, variable, help)                                                          \
    { OPTION_FLAG, name, variable, NULL, help, false }
#define TEXT_OPTION(name, variable, value, help)                                                   \
    { OPTION_TEXT, name, variable, value, help, false }
#define LIST_OPTION(name, variable, value, help)                                                   \
    { OPTION_LIST, name, variable, value, help, false }
/* Text that leaves the job the same, such as --shard or the name of an output. */
#define INCIDENTAL_OPTION(name, variable, value, help)                                             \
    { OPTION_TEXT, name, variable, value, help, true }
#define OPTION_GROUP(table, title)                                                                 \
    { OPTION_TABLE, NULL, (void *)(table), NULL, title, false }
#define END_OF_OPTIONS                                                                             \
    { OPTION_END, NULL, NULL, NULL, NULL, false }

struct command {
    const char *name;
    const char *arguments; /* as the usage line shows them, or NULL if it takes none */
    const char *summary;   /* one line */
    const char *description;
    const char *const *examples; /* command lines; ends with NULL */
    const struct command_option *options;

    /* Called with the options already stored. `arguments` ends with NULL. Gives the exit code. */
    int (*run)(const char *const *arguments);
};

/* Each is `const struct command <name>_command`, in src/cli/<name>.c. */
#define COMMANDS(X)                                                                                \
    X(run)                                                                                         \
    X(verify)                                                                                      \
    X(tune)                                                                                        \
    X(gate)                                                                                        \
    X(list)                                                                                        \
    X(compare)                                                                                     \
    X(report)                                                                                      \
    X(golden)                                                                                      \
    X(help)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND

/* Ends with NULL. */
extern const struct command *const commands[];

/* What is running, quoted for a shell: as it was typed, and as a job. The job leaves out the
 * program and the incidental options, so it is the same in all shards and in each repetition. */
extern const char *command_line, *command_job;

/* Fails with the nearest name. */
const struct command *command_find(const char *name);

/* Visits the options of a table and of the groups in it. */
void for_each_option(const struct command_option *options,
                     void (*visit)(void *context, const struct command_option *option),
                     void *context);

/* Above 0, and up to a day. Exits on anything else. */
double seconds_option(const char *option, const char *text);
