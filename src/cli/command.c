#include "cli/command.h"

#include <stddef.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

const char *command_line, *command_job;

#define COMMAND_ADDRESS(name) &name##_command,
const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) NULL};

const struct command *command_find(const char *name) {
#define COMMAND_NAME(name) #name,
    static const char *const names[] = {COMMANDS(COMMAND_NAME)};
    int index = find_name(name, names, COUNT_OF(names), "command");
    return index < 0 ? NULL : commands[index];
}

void for_each_option(const struct command_option *options,
                     void (*visit)(void *context, const struct command_option *option),
                     void *context) {
    for (; options->type != OPTION_END; options++)
        if (options->type != OPTION_TABLE)
            visit(context, options);
        else
            for_each_option(options->variable, visit, context);
}

double seconds_option(const char *option, const char *text) {
    double seconds;
    if (!parse_real(text, &seconds) || !(seconds > 0 && seconds <= 86400))
        die("%s takes seconds, above 0 and up to 86400, not '%s'", option, text);
    return seconds;
}
