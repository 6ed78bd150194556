#include "report/run_table.h"

#include <sys/param.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "report/fields.h"
#include "report/identity.h"
#include "report/run_summary.h"
#include "report/table.h"

enum { TIME_WIDTH = 7, LONGEST_HEADING = 12, SHORTEST_NAME = 4 };

/* A longer name gets a line of its own, so that it does not crowd out the columns. */
enum { LONGEST_NAME_IN_ROW = 34 };

static const char ceiling_heading[] = " ceil.";

static int column_width(const char *impl) {
    return MAX(TIME_WIDTH, MIN((int)strlen(impl), LONGEST_HEADING));
}

static int columns_width(const struct run_table *table) {
    int width = table->timed ? (int)strlen(ceiling_heading) : 0;
    for (size_t i = 0; i < table->impls.count; i++)
        width += 1 + column_width(table->impls.items[i]);
    return width;
}

/* Leaves out the oldest variant, unless it is the only one. False if there is none to leave out. */
static bool drop_a_variant(struct run_table *table, char **dropped) {
    size_t first = 0, variants = 0;
    for (size_t i = table->impls.count; i-- > 0;)
        if (is_variant(table->impls.items[i])) {
            first = i;
            variants++;
        }
    if (variants < 2)
        return false;
    append_text(dropped, "%s%s", *dropped ? ", " : "", table->impls.items[first]);
    struct names kept = {0};
    for (size_t i = 0; i < table->impls.count; i++)
        if (i != first)
            name_number(&kept, table->impls.items[i]);
    names_free(&table->impls);
    table->impls = kept;
    return true;
}

bool run_table_start(struct run_table *table) {
    AUTO_FREE char *dropped = NULL;
    table->name_width = MAX(SHORTEST_NAME, MIN(table->name_width, LONGEST_NAME_IN_ROW));
    while (table->name_width + columns_width(table) > TERMINAL_WIDTH &&
           drop_a_variant(table, &dropped))
        continue;
    if (table->name_width + columns_width(table) > TERMINAL_WIDTH)
        table->name_width = SHORTEST_NAME;
    if (table->name_width + columns_width(table) > TERMINAL_WIDTH)
        return false;

    print_machine_line(table->out, table->timed);
    if (dropped)
        fprintf(table->out, "No room for %s, which --details shows.\n", dropped);
    AUTO_FREE char *line = format_text("\n%-*s", table->name_width, "case");
    for (size_t i = 0; i < table->impls.count; i++) {
        int width = column_width(table->impls.items[i]);
        append_text(&line, " %*.*s", width, width, table->impls.items[i]);
    }
    append_text(&line, "%s\n", table->timed ? ceiling_heading : "");
    print_colored(table->out, COLOR_DIM, line);
    return true;
}

static void print_cell(FILE *out, int width, const struct result *result, bool is_fastest) {
    struct label time = duration_label(result ? result->ns.median : 0);
    const char *text = !result                           ? "-"
                       : is_timed(result)                ? time.text
                       : result->status == STATUS_FAILED ? "FAILED"
                                                         : status_words[result->status];
    fprintf(out, " %*s", MAX(0, width - (int)strlen(text)), "");
    if (result && result->status != STATUS_OK)
        print_colored(out, result->status == STATUS_FAILED ? COLOR_RED : COLOR_YELLOW, text);
    else if (result && is_fastest)
        print_colored(out, COLOR_GREEN, text);
    else
        fputs(text, out);
}

void run_table_add(const struct run_table *table, const struct results *results) {
    if (results->count == 0)
        return;
    const struct result *end = results->items + results->count, *fastest = NULL, *rated = NULL;
    for (const struct result *result = results->items; result < end; result++) {
        if (!is_timed(result))
            continue;
        fastest = fastest && fastest->ns.median <= result->ns.median ? fastest : result;
        rated = result_to_improve(rated, result);
    }
    const char *name = results->items->case_name;
    if ((int)strlen(name) > table->name_width) {
        fprintf(table->out, "%s\n", name);
        name = "";
    }
    fprintf(table->out, "%-*s", table->name_width, name);
    for (size_t i = 0; i < table->impls.count; i++) {
        const char *impl = table->impls.items[i];
        const struct result *result = results->items;
        while (result < end && strcmp(result->impl, impl) != 0)
            result++;
        print_cell(table->out, column_width(impl), result < end ? result : NULL, result == fastest);
    }
    if (rated && rated->of_ceiling > 0)
        fprintf(table->out, "%*.0f%%", (int)strlen(ceiling_heading) - 1, 100 * rated->of_ceiling);
    fputc('\n', table->out);
}
