#include "report/table.h"

#include "arch/machine.h"
#include "core/progress.h"

void print_colored(FILE *out, enum color color, const char *text) {
    if (wants_color(out))
        fprintf(out, "\033[%dm%s\033[0m", (int)color, text);
    else
        fputs(text, out);
}

static const enum color outcome_colors[] = {[OUTCOME_EMPTY] = COLOR_YELLOW,
                                            [OUTCOME_PASSED] = COLOR_GREEN,
                                            [OUTCOME_UNDECIDED] = COLOR_YELLOW,
                                            [OUTCOME_FAILED] = COLOR_RED};

void print_outcome(FILE *out, enum outcome outcome) {
    static const char *const words[] = {[OUTCOME_EMPTY] = "NOTHING CHECKED",
                                        [OUTCOME_PASSED] = "PASSED",
                                        [OUTCOME_UNDECIDED] = "UNDECIDED",
                                        [OUTCOME_FAILED] = "FAILED"};
    print_colored(out, outcome_colors[outcome], words[outcome]);
}

void print_indented(FILE *out, int indent, const char *text) {
    while (text && *text) {
        int length = (int)strcspn(text, "\n");
        fprintf(out, "%*s%.*s\n", indent, "", length, text);
        text += length + (text[length] == '\n');
    }
}

void print_machine_line(FILE *out, bool timed) {
    const struct machine *machine = this_machine();
    fprintf(out, "%s%s\n", machine->cpu,
            machine->emulated && timed ? ", emulated: these times mean nothing" : "");
}
