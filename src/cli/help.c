#include "cli/help.h"

#include <string.h>

#include "core/memory.h"
#include "core/text.h"

enum { LINE_WIDTH = 79, OPTION_COLUMN = 26 };

const char about_kbench[] = "kbench proves SIMD array kernels right, bit for bit, and measures "
                            "how near they run to the hardware's limit.";
const char about_exit_codes[] = "0 all is well; 1 a wrong result or a regression; 2 bad usage or "
                                "input; 3 could not tell.";

void print_wrapped(FILE *out, int indent, const char *text) {
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = fprintf(out, "\n%*s", indent, "") - 1;
        text += *text != '\0';
    }
    fputc('\n', out);
}

void print_overview(FILE *out) {
    print_wrapped(out, 0, about_kbench);
    fputs("\nUsage: kbench COMMAND [OPTIONS]\n       kbench --version\n\nCommands:\n", out);
    for (const struct command *const *command = commands; *command; command++)
        print_wrapped(out, fprintf(out, "  %-9s", (*command)->name), (*command)->summary);
    fputs("\nStart with 'kbench run --op repeat'. 'kbench COMMAND --help' has examples.\n\n", out);
    print_wrapped(out, fprintf(out, "Exit codes: "), about_exit_codes);
}

static void print_option(void *context, const struct command_option *option) {
    (void)context;
    int column = printf("  --%s %s", option->name, option->value_name ? option->value_name : "");
    if (column >= OPTION_COLUMN)
        column = printf("\n") - 1;
    printf("%*s", OPTION_COLUMN - column, "");
    print_wrapped(stdout, OPTION_COLUMN, option->help);
}

void print_command_help(const struct command *command) {
    printf("Usage: kbench %s [OPTIONS]%s%s\n\n", command->name, command->arguments ? " " : "",
           command->arguments ? command->arguments : "");
    print_wrapped(stdout, 0, command->description);
    puts("\nExamples:");
    for (const char *const *example = command->examples; *example; example++)
        printf("  %s\n", *example);
    bool under_own_title = false;
    for (const struct command_option *option = command->options; option->type != OPTION_END;
         option++) {
        if (!option->name)
            printf("\n%s:\n", option->help);
        else if (!under_own_title)
            puts("\nOptions:");
        under_own_title = option->name;
        for_each_option((struct command_option[]){*option, END_OF_OPTIONS}, print_option, NULL);
    }
}

static int wants_man, wants_completion;

static int help(const char *const *arguments) {
    if (wants_man) {
        print_man_page();
    } else if (wants_completion) {
        print_bash_completion();
    } else if (*arguments) {
        const struct command *command = command_find(*arguments);
        require(command);
        print_command_help(command);
    } else {
        print_overview(stdout);
    }
    return EXIT_WELL;
}

const struct command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .summary = "Explain a command",
    .description = "Prints the list of commands, or one command's options and examples.",
    .examples = (const char *const[]){"kbench help run", "kbench help --man | man -l -", NULL},
    .options = (const struct command_option[]){FLAG_OPTION("man", &wants_man, "print the man page"),
                                               FLAG_OPTION("bash-completion", &wants_completion,
                                                           "print the completion script for bash"),
                                               END_OF_OPTIONS},
    .run = help,
};
