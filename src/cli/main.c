#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/options.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/library.h"

static char *quoted_command_line(int argc, const char **argv) {
    char *line = copy_text("kbench");
    for (int i = 1; i < argc; i++) {
        AUTO_FREE char *word = shell_quote(argv[i]);
        append_text(&line, " %s", word);
    }
    return line;
}

static int run_command_line(const struct command *command, int argc, const char **argv) {
    bool wants_help;
    const char *const *arguments = read_options(command, argc, argv, &wants_help);
    if (wants_help) {
        print_command_help(command);
        return EXIT_WELL;
    }
    if (*arguments && !command->arguments)
        die("%s takes only options, not '%s'; see 'kbench %s --help'", command->name, *arguments,
            command->name);
    return command->run(arguments);
}

static int dispatch(int argc, const char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("kbench " KBENCH_VERSION);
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

static bool loads_libraries(int argc, const char **argv) {
    for (int i = 1; i < argc; i++)
        if (after_prefix(argv[i], "--plugin") || after_prefix(argv[i], "--head") ||
            after_prefix(argv[i], "--manifest"))
            return true;
    return false;
}

int main(int argc, const char **argv) {
    if (loads_libraries(argc, argv))
        restart_with_room_for_libraries((char *const *)argv);
    command_line = quoted_command_line(argc, argv);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write standard output: %s", strerror(errno));
    return status;
}
