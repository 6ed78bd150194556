#include "harness/replay.h"

#include <errno.h>

#include "core/memory.h"
#include "core/text.h"

static void add_option(char **command, const char *option, const char *value) {
    AUTO_FREE char *quoted = shell_quote(value);
    append_text(command, " %s %s", option, quoted);
}

char *replay_command(const struct impl *impl, const struct formula *op, struct contract contract,
                     const char *name) {
    char *command = shell_quote(program_invocation_name);
    AUTO_FREE char *words = contract_words(contract);
    AUTO_FREE char *plugin = impl->path ? format_text("%s=%s", impl->name, impl->path) : NULL;
    append_text(&command, " verify");
    add_option(&command, plugin ? "--plugin" : "--impl", plugin ? plugin : impl->name);
    if (op->text)
        add_option(&command, "--expr", op->text);
    if (words)
        add_option(&command, "--relax", words);
    add_option(&command, "--case", name);
    return command;
}
