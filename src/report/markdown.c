/* A summary for a pull-request comment or a job summary: the outcome, then a section for each
 * revision on each machine, bad news first. */
#include "core/memory.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/formats.h"
#include "report/markdown_tables.h"

/* GitHub refuses a comment of over 65,536 characters. */
enum { SECTIONS = 6, LONGEST_SUMMARY = 60000, LONGEST_TITLE = 200 };

static const char *sign_of(const struct tally *tally) {
    return outcome_sign(tally_outcome(tally));
}

static void print_title_part(FILE *out, const char *before, const char *text) {
    AUTO_FREE char *clipped = clipped_text(text, LONGEST_TITLE);
    fputs(before, out);
    print_markdown_code(out, clipped);
}

static void print_opening(FILE *out, const struct history *history, const struct revision *revision,
                          const struct tally *tally) {
    AUTO_FREE char *title = revision_title(revision);
    print_title_part(out, history->count > 1 ? "\n### " : "\n", title);
    print_title_part(out, " on ", history->machines.items[revision->machine]);
    fputc('\n', out);
    if (history->count > 1) {
        AUTO_FREE char *phrase = tally_phrase(tally);
        fprintf(out, "\n%s %s.\n", sign_of(tally), phrase);
    }
    if (tally->checks > 0)
        fprintf(out, "\n%.0f kernel calls were checked.\n", tally->checks);
    if (revision_facts(revision)->machine.emulated && tally->timed)
        fputs("\n> **This machine is emulated, so its times mean nothing.**\n", out);
}

static void print_section(FILE *out, const struct history *history, const struct revision *revision,
                          const struct tally *tally) {
    print_opening(out, history, revision, tally);
    print_markdown_failures(out, revision);
    print_markdown_gates(out, revision);
    print_markdown_errors(out, revision);
    print_markdown_branches(out, revision);
    print_markdown_leniency(out, revision);
    print_markdown_times(out, revision);
}

/* Prints the revision's section if it fits in `*room` bytes. */
static bool fit_section(FILE *out, const struct history *history, const struct revision *revision,
                        const struct tally *tally, size_t *room) {
    struct text_stream section;
    print_section(text_open(&section), history, revision, tally);
    AUTO_FREE char *text = text_close(&section);
    size_t length = strlen(text);
    if (length > *room)
        return false;
    *room -= length;
    fputs(text, out);
    return true;
}

void print_markdown_report(FILE *out, const struct history *history) {
    struct tally total = {0};
    AUTO_FREE struct tally *tallies = allocate(history->count, sizeof *tallies);
    for (size_t i = 0; i < history->count; i++) {
        tally_add_revision(&total, &history->revisions[i]);
        tally_add_revision(&tallies[i], &history->revisions[i]);
    }
    AUTO_FREE char *phrase = tally_phrase(&total);
    fprintf(out, "## %s kbench: %s\n", sign_of(&total), phrase);

    size_t shown = 0, room = LONGEST_SUMMARY;
    for (int bad_news = 1; bad_news >= 0; bad_news--)
        for (size_t i = history->count; i-- > 0 && shown < SECTIONS;)
            if ((tally_outcome(&tallies[i]) >= OUTCOME_UNDECIDED) == bad_news)
                shown += fit_section(out, history, &history->revisions[i], &tallies[i], &room);
    size_t rest = history->count - shown;
    if (rest)
        fprintf(out, "\nLeft out: %zu more run%s. `--format html` shows them all.\n", rest,
                plural(rest));
}
