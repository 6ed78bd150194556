#include "report/tune_table.h"

#include <inttypes.h>
#include <math.h>

#include "arch/machine.h"
#include "call/case_name.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/table.h"

enum { USUALLY_LISTED = 8 };

static void print_choice(FILE *out, const struct timed_choice *timed, const char *verdict) {
    fprintf(out, "  %-20s", timed->impl->name);
    if (!timed->passed) {
        print_colored(out, COLOR_RED, " FAILED\n");
        return;
    }
    fprintf(out, " %10s %8.3fx %10s%s", duration_label(timed->ns.median).text, timed->ratio.median,
            timed->choice.built_in ? "built-in" : bytes_label((double)timed->code_bytes).text,
            *verdict ? "  " : "");
    print_colored(out, COLOR_GREEN, verdict);
    fputc('\n', out);
}

void print_tuning(FILE *out, const struct test_case *c, const struct tuning *tuning, bool all) {
    AUTO_FREE char *name = case_name(c, NULL);
    AUTO_FREE char *head =
        format_text("  %-20s %10s %9s %10s\n", "kernel", "time", "relative", "code");
    print_colored(out, COLOR_BOLD, name);
    fprintf(out, " on %s%s\n", this_machine()->cpu,
            this_machine()->emulated ? ", emulated: these times mean nothing" : "");
    if (tuning->timed.n < c->n)
        fprintf(out, "Timed on %" PRId64 " elements, which are far beyond the caches already.\n",
                tuning->timed.n);
    print_colored(out, COLOR_DIM, head);
    const struct timed_choice *winner = tuning_pick(tuning, false);
    size_t ties = 0, left_out = 0;
    double slowest = 0;
    for (size_t i = 0; i < tuning->count; i++)
        ties += tuning->choices[i].tie;
    for (const struct timed_choice *it = tuning->choices; it < tuning->choices + tuning->count;
         it++) {
        bool tie = it->tie && ties > 1;
        if (it == winner)
            print_choice(out, it, tie ? "tie, winner" : "winner");
        else if (all || !it->passed || it->choice.built_in || it < tuning->choices + USUALLY_LISTED)
            print_choice(out, it, tie ? "tie" : "");
        else
            left_out++;
        slowest = fmax(slowest, it->ratio.median);
    }
    if (left_out)
        fprintf(out, "  and %zu more, up to %.2fx, which --details lists\n", left_out, slowest);
}
