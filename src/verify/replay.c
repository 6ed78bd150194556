#include "verify/replay.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"
#include "engine/library.h"

enum { LONGEST_SHOWN_VALUE = 40 };

static void add_option(char **command, const char *option, const char *value) {
    AUTO_FREE char *quoted = shell_quote(value);
    append_text(command, " %s %s", option, quoted);
}

static bool matches_any(const char *name, const char *globs) {
    return fnmatch(globs, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Reports are passed around, so a value that could be a secret is left out. A setting that chooses
 * code is a short word, a number or a list of them. */
static bool is_safe_to_show(const char *name, const char *value) {
    return !matches_any(
               name,
               "*@(KEY|TOKEN|SECRET|PASS|PWD|AUTH|CRED|LICEN|PRIVATE|SESSION|COOKIE|USER|MAIL)*") &&
           strlen(value) <= LONGEST_SHOWN_VALUE && !strpbrk(value, "@/\n");
}

static void add_environment(char **command, char **detail, const struct variables_read *variables) {
    AUTO_FREE char *hidden = NULL;
    for (int i = 0; i < MIN(variables->count, MOST_VARIABLES); i++) {
        const char *name = variables->names[i], *value = getenv(name);
        if (!value || matches_any(name, "@(HOME|PATH|TERM|LANG|LANGUAGE|LC_*|TZ|TMPDIR|XDG_*)"))
            continue;
        AUTO_FREE char *setting = format_text("%s=%s", name, value), *quoted = shell_quote(setting);
        if (!is_safe_to_show(name, value))
            append_text(&hidden, "%s%s", hidden ? ", " : "", name);
        else if (!*command || !strstr(*command, quoted))
            append_text(command, "%s%s ", *command ? "" : "env ", quoted);
    }
    if (variables->incomplete)
        append_text(detail,
                    "\nThe library reads the whole environment, so the replay may depend on it.");
    else if (hidden)
        append_text(detail, "\nThe replay may also depend on %s, which the library read.", hidden);
}

void set_replay(struct result *result, const struct kernel *kernel, const char *name) {
    char *command = NULL;
    if (kernel->function.library)
        add_environment(&command, &result->detail, kernel->function.library->variables);
    AUTO_FREE char *program = shell_quote(program_invocation_name);
    AUTO_FREE char *words = contract_words(&kernel->impl->relaxed, ~0U);
    append_text(&command, "%s verify %s", program, kernel->impl->options);
    if (kernel->op->expression)
        add_option(&command, "--expr", kernel->op->expression);
    if (words)
        add_option(&command, "--relax", words);
    add_option(&command, "--case", name);
    free(result->replay);
    result->replay = command;
}
