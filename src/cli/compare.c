#include "cli/command.h"
#include "core/error.h"
#include "report/comparison.h"

static int list_all;

static const struct command_option options[] = {
    FLAG_OPTION("all", &list_all, "list everything, however long the lists"), END_OF_OPTIONS};

static bool has_judged_result(const struct archive *archive) {
    for (size_t i = 0; i < archive->count; i++) {
        EACH_RESULT (result, &archive->reports[i])
            if (is_judged(result))
                return true;
    }
    return false;
}

static int run(const char *const *files) {
    if (!files[0] || !files[1] || files[2])
        die("compare needs two reports: the old one, then the new");
    struct archive old = {0}, new = {0};
    require(archive_read(&old, files[0]) && archive_read(&new, files[1]));
    if (!has_judged_result(&old))
        die("%s has no results to compare with", files[0]);

    struct history before = history_of(&old), after = history_of(&new);
    struct comparison comparison = compare_histories(&before, &after);
    print_comparison(stdout, &comparison, list_all);
    int code = outcome_exit_code(comparison_outcome(&comparison));
    comparison_free(&comparison);
    history_free(&before);
    history_free(&after);
    archive_free(&old);
    archive_free(&new);
    return code;
}

const struct command compare_command = {
    .name = "compare",
    .arguments = "OLD NEW",
    .summary = "Find failures, changed hashes and vanished cases between two stored reports",
    .description = "Exits 1 if the new report has a failure, a hash that differs from the old one, "
                   "or lacks a result that the old one had. Differences in time are shown but "
                   "decide nothing, since separate runs vary too much: 'kbench gate' judges speed.",
    .examples = (const char *const[]){"kbench compare old.json new.json",
                                      "kbench compare x86.json arm.json --all", NULL},
    .options = options,
    .run = run};
