#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/session.h"
#include "core/memory.h"
#include "core/text.h"

static char *quoted_command_line(int argc, const char **argv) {
    char *line = copy_text("kbench");
    for (int i = 1; i < argc; i++) {
        AUTO_FREE char *word = shell_quote(argv[i]);
        append_text(&line, " %s", word);
    }
    return line;
}

static void offer_option(void *nearest, const struct poptOption *option) {
    AUTO_FREE char *name = format_text("--%s", option->longName);
    nearest_offer(nearest, name);
}

static _Noreturn void refuse_option(const struct command *command, const char *typed, int error) {
    if (error != POPT_ERROR_BADOPT || !command->options)
        die("%s: %s", typed, poptStrerror(error));
    AUTO_FREE char *name = format_text("%.*s", (int)strcspn(typed, "="), typed);
    struct nearest nearest = {.typed = name};
    for_each_option(command->options, offer_option, &nearest);
    set_unknown_failure(&nearest, "option");
    die("%s", last_failure());
}

static int run_command_line(const struct command *command, int argc, const char **argv) {
    int wants_help = 0;
    const struct poptOption options[] = {{"help", 'h', POPT_ARG_NONE, &wants_help, 0, NULL, NULL},
                                         OPTION_GROUP(command->options, NULL),
                                         POPT_TABLEEND};
    static poptContext volatile context; /* still in reach after die(), so no leak is reported */
    context = poptGetContext(NULL, argc, argv, options, POPT_CONTEXT_NO_EXEC);
    int status = poptGetNextOpt(context);
    if (status < -1)
        refuse_option(command, poptBadOption(context, POPT_BADOPTION_NOALIAS), status);
    const char *const *arguments = poptGetArgs(context);
    status = EXIT_WELL;
    if (wants_help)
        print_command_help(command);
    else if (arguments && !command->arguments)
        die("%s takes only options, not '%s'; see 'kbench %s --help'", command->name, *arguments,
            command->name);
    else
        status = command->run(arguments ? arguments : (const char *const[]){NULL});
    poptFreeContext(context);
    return status;
}

static int dispatch(int argc, const char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        print_version();
        return EXIT_WELL;
    }
    bool asks_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    if (!asks_help && argv[1][0] == '-')
        die("a command comes before its options, as in 'kbench run %s'; see 'kbench --help'",
            argv[1]);
    const struct command *command = asks_help ? &help_command : command_find(argv[1]);
    require(command);
    return run_command_line(command, argc - 1, argv + 1);
}

int main(int argc, const char **argv) {
    command_line = quoted_command_line(argc, argv);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write standard output: %s", strerror(errno));
    return status;
}
