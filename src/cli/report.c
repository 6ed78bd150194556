#include <stdio.h>

#include "cli/command.h"
#include "core/error.h"
#include "core/file.h"
#include "report/formats.h"
#include "report/shards.h"

static const char *format_name, *output_path;

static const struct command_option options[] = {
    TEXT_OPTION("format", &format_name, "FORMAT",
                "markdown, json, html, csv, junit, gbench, bencher (its format 0), bencher_v1 or "
                "gha (default: by the "
                "output's extension, or else markdown)"),
    INCIDENTAL_OPTION("output", &output_path, "FILE", "write here in place of standard output"),
    END_OF_OPTIONS};

static bool has_times(const struct history *history) {
    struct tally tally = {0};
    for (size_t i = 0; i < history->count; i++)
        tally_add_revision(&tally, &history->revisions[i]);
    return tally.timed > 0;
}

static int run(const char *const *files) {
    if (!files[0])
        die("report needs at least one file, as --json writes them");
    const char *path = output_path ? output_path : "-";
    const struct format *format = format_name ? format_find(format_name) : format_for_path(path);
    require(format && format_check(format) && check_writable(path));

    struct archive archive = {0};
    for (; *files; files++)
        require(archive_read(&archive, *files));
    require(check_shards(&archive));
    struct history history = history_of(&archive);
    if (format->only_times && !has_times(&history))
        fprintf(stderr, "kbench: %s holds only times, and these reports have none\n", format->name);

    struct output_file output;
    require(output_open(&output, path));
    format->print(output.stream, &history);
    require(output_commit(&output));
    history_free(&history);
    archive_free(&archive);
    return EXIT_WELL;
}

const struct command report_command = {
    .name = "report",
    .arguments = "FILE...",
    .summary = "Merge JSON reports, and convert them to a dashboard or another format",
    .description = "Reads the reports that --json writes (- is standard input), from any number of "
                   "shards, machines and commits. A missing or doubled shard is an error. Failures "
                   "inside the reports are shown, and do not change the exit code.",
    .examples =
        (const char *const[]){"kbench report *.json --format html --output index.html",
                              "kbench report shard-*.json --format json --output all.json",
                              "kbench report verify.json gate.json --format markdown", NULL},
    .options = options,
    .run = run};
