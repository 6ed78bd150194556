#include "cli/help.h"

/* Escapes what roff would take for markup. */
static void print_roff(const char *text) {
    for (const char *at = text; at && *at; at++) {
        if ((at == text || at[-1] == '\n') && *at == '.')
            fputs("\\&", stdout);
        const char *escape = *at == '-'    ? "\\-"
                             : *at == '\\' ? "\\e"
                             : *at == '\'' ? "\\(aq"
                                           : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
}

static void print_lines(const char *request, const char *text) {
    printf("%s\n", request);
    print_roff(text);
    putchar('\n');
}

static void print_option(void *context, const struct command_option *option) {
    (void)context;
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_roff(option->name);
    fputs("\\fR \\fI", stdout);
    print_roff(option->value_name);
    print_lines("\\fR", option->help);
}

static void print_command(const struct command *command) {
    printf(".SS kbench %s [OPTIONS] ", command->name);
    print_roff(command->arguments);
    print_lines("", command->description);
    puts(".PP\n.EX");
    for (const char *const *example = command->examples; *example; example++) {
        print_roff(*example);
        putchar('\n');
    }
    puts(".EE");
    for_each_option(command->options, print_option, NULL);
}

void print_man_page(void) {
    puts(".TH KBENCH 1 \"\" \"kbench " KBENCH_VERSION "\" \"User Commands\"");
    print_lines(".SH NAME", "kbench - verify and time SIMD array kernels");
    print_lines(".SH SYNOPSIS\n.B kbench", "COMMAND [OPTIONS]");
    print_lines(".SH DESCRIPTION", about_kbench);
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    puts(".SH ENVIRONMENT");
    print_lines(".TP\n.B KBENCH_ISA",
                "Caps the variant that libkbench dispatches to, such as avx2.");
    print_lines(".TP\n.B KBENCH_STRATEGY",
                "Forces the built-in kernels' memory strategy: plain, zen3 or zen5.");
    print_lines(".TP\n.B CC", "The compiler for expressions and tuning; cc if unset.");
    print_lines(".TP\n.B XDG_CACHE_HOME",
                "Compiled and tuned kernels are kept in its folder kbench.");
    print_lines(".TP\n.B NO_COLOR", "Turns colour off.");
    print_lines(".SH EXIT STATUS", about_exit_codes);
}
