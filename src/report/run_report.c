#include "report/run_report.h"

#include <inttypes.h>
#include <time.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/json_write.h"

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

/* Empty if the program cannot be read. */
static struct hash program_hash(void) {
    FILE *program = fopen("/proc/self/exe", "rbe");
    if (!program)
        return (struct hash){0};
    struct hasher *hasher = hasher_start();
    char piece[1 << 16];
    while (!feof(program) && !ferror(program))
        hasher_add(hasher, piece, fread(piece, 1, sizeof piece, program));
    fclose(program);
    return hasher_finish(hasher);
}

bool save_run_report(const char *path, const struct run_facts *facts,
                     const struct results *results) {
    const struct machine *machine = this_machine();
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
    AUTO_FREE char *seed = format_text("%" PRIu64, facts->seed);
    struct hash id = program_hash();
    struct report report = {.machine = {.cpu = machine->cpu,
                                        .features = machine->features,
                                        .os = machine->os,
                                        .cores = machine->cores,
                                        .emulated = machine->emulated},
                            .build = {.version = KBENCH_VERSION,
                                      .compiler = COMPILER,
                                      .flags = KBENCH_FLAGS,
                                      .id = id.hex[0] ? id.hex : NULL},
                            .run = {.date = date,
                                    .seed = seed,
                                    .command = facts->command,
                                    .job = facts->job,
                                    .threshold = facts->threshold,
                                    .commit = facts->commit,
                                    .label = facts->label,
                                    .shard = {facts->shard, facts->shards}},
                            .results = *results};
    memcpy(report.machine.caches, machine->caches, sizeof machine->caches);

    struct output_file file;
    if (!output_open(&file, path))
        return false;
    print_reports_json(file.stream, &report, 1);
    return output_commit(&file);
}
