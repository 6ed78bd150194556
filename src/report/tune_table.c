#include "report/tune_table.h"

#include <inttypes.h>

#include "arch/machine.h"
#include "call/case_name.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/table.h"

static void print_candidate(FILE *out, const struct timed_choice *candidate, const char *verdict) {
    fprintf(out, "  %-20s", candidate->impl->name);
    if (!candidate->passed) {
        print_colored(out, COLOR_RED, " FAILED\n");
        return;
    }
    fprintf(out, " %10s %8.3fx %10s%s", duration_label(candidate->ns.median).text,
            candidate->ratio.median,
            candidate->choice.built_in ? "built-in"
                                       : bytes_label((double)candidate->code_bytes).text,
            *verdict ? "  " : "");
    print_colored(out, COLOR_GREEN, verdict);
    fputc('\n', out);
}

void print_tuning(FILE *out, const struct test_case *c, const struct tuning *tuning) {
    AUTO_FREE char *name = case_name(c, NULL);
    AUTO_FREE char *head =
        format_text("  %-20s %10s %9s %10s\n", "candidate", "time", "relative", "code");
    print_colored(out, COLOR_BOLD, name);
    fprintf(out, " on %s%s\n", this_machine()->cpu,
            this_machine()->emulated ? ", emulated: these times mean nothing" : "");
    if (tuning->timed.n < c->n)
        fprintf(out, "Timed on %" PRId64 " elements, which are far beyond the caches already.\n",
                tuning->timed.n);
    print_colored(out, COLOR_DIM, head);
    const struct timed_choice *winner = tuning_pick(tuning, false);
    size_t ties = 0;
    for (size_t i = 0; i < tuning->count; i++)
        ties += tuning->candidates[i].tie;
    for (const struct timed_choice *it = tuning->candidates;
         it < tuning->candidates + tuning->count; it++) {
        bool tie = it->tie && ties > 1;
        if (it == winner)
            print_candidate(out, it, tie ? "tie, winner" : "winner");
        else
            print_candidate(out, it, tie ? "tie" : "");
    }
}
