#include <strings.h>

#include "call/case_name.h"
#include "cli/session.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "engine/dump.h"
#include "golden/golden_dump.h"
#include "manifest/load.h"
#include "ops/golden_expressions.h"

static const char *folder_option;
static int force;

static struct golden_file compute_file(const struct family *op) {
    struct golden_file file = {.exists = true, .revision = GOLDEN_REVISION};
    struct case_list cases = golden_cases(op, GOLDEN_REVISION);
    for (size_t i = 0; i < cases.count; i++) {
        struct hash hash;
        require(reference_hash(&cases.items[i], &hash));
        APPEND(file.lines, file.count,
               (struct golden_line){hash, case_name(&cases.items[i], NULL)});
    }
    file.expression = cases.count ? cases.items->op->expression : NULL;
    free(cases.items);
    golden_sort(&file);
    return file;
}

/* Prints each stored line that writing `fresh` would change or drop, and counts them. */
static size_t print_losses(const struct family *op, const struct golden_file *stored,
                           const struct golden_file *fresh) {
    size_t losses = stored->damaged_lines;
    if (stored->damage)
        printf("%s.txt: %s %s\n", op->name, force ? "replaced" : "would replace", stored->damage);
    for (const struct golden_line *line = stored->lines; line < stored->lines + stored->count;
         line++) {
        const struct hash *hash = golden_find(fresh, line->name);
        if (hash && hashes_equal(*hash, line->hash))
            continue;
        losses++;
        printf("%s %s\n",
               hash    ? force ? "changed" : "would change"
               : force ? "dropped"
                       : "would drop",
               line->name);
    }
    return losses;
}

static size_t write_file(const char *folder, const struct family *op,
                         const struct golden_file *stored, const struct golden_file *fresh) {
    AUTO_FREE char *path = format_text("%s/%s.txt", folder, op->name);
    struct output_file file;
    require(output_open(&file, path));
    golden_print(file.stream, fresh);
    require(output_commit(&file));
    size_t added = 0;
    for (size_t i = 0; i < fresh->count; i++)
        if (!golden_find(stored, fresh->lines[i].name)) {
            added++;
            if (stored->exists)
                printf("added %s\n", fresh->lines[i].name);
        }
    if (!stored->exists)
        printf("added %s, with %zu hashes\n", path, added);
    return added;
}

static int update(const struct selection *selection) {
    static struct goldens stored, fresh;
    const char *folder = folder_option ? folder_option : "golden";
    require(make_directories(folder, 0777) && goldens_load(&stored, folder));
    fresh.files = allocate(selection->family_count, sizeof *fresh.files);
    AUTO_FREE size_t *losses = allocate(selection->family_count, sizeof *losses);
    size_t lost = 0, added = 0;
    for (size_t i = 0; i < selection->family_count; i++) {
        const struct family *op = selection->families[i];
        progress_show((double)i / (double)selection->family_count, op->name);
        fresh.files[i] = compute_file(op);
        progress_clear();
        losses[i] = print_losses(op, &stored.files[op->index], &fresh.files[i]);
        lost += losses[i];
    }
    if (lost && !force) {
        fprintf(
            stderr,
            "kbench: nothing was written: changing or dropping %zu stored line(s) takes --force\n",
            lost);
        return EXIT_WRONG;
    }
    for (size_t i = 0; i < selection->family_count; i++) {
        const struct golden_file *old = &stored.files[selection->families[i]->index];
        if (losses[i] || old->count != fresh.files[i].count || old->revision != GOLDEN_REVISION)
            added += write_file(folder, selection->families[i], old, &fresh.files[i]);
    }
    printf("%s: %zu added, %zu changed or dropped\n", folder, added, lost);
    return EXIT_WELL;
}

static int dump(const char *destination) {
    if (folder_option || force)
        die("--golden and --force go with 'golden update'");
    static const char *reference[] = {"scalar", NULL};
    session_selectors.impls = session_selectors.impls ?: reference;
    struct case_list cases = session_selected_goldens(session_start((struct impl_defaults){0}));
    require(golden_dump(cases, destination));
    printf("%s: %zu case%s, listed in " DUMP_INDEX "\n", destination, cases.count,
           plural(cases.count));
    free(cases.items);
    return EXIT_WELL;
}

static int golden(const char *const *arguments) {
    static struct selection selection;
    for (size_t i = 0; register_golden_expression(i); i++)
        continue;
    if (arguments[0] && strcasecmp(arguments[0], "dump") == 0 && arguments[1] && !arguments[2])
        return dump(arguments[1]);
    if (!arguments[0] || strcasecmp(arguments[0], "update") != 0 || arguments[1])
        die("expected 'kbench golden update' or 'kbench golden dump DIR'");
    require(select_with_manifests(&selection, &session_selectors));
    if (selection.dtypes || selection_names_cases(&selection) || selection.shards > 1 ||
        selection.seed || selection.plugins || selection.impl_names.count)
        die("'golden update' writes whole files from the reference, so choose them with --op");
    selection_drop_unserved_math(&selection, (struct impl_list){0});
    return update(&selection);
}

const struct command golden_command = {
    .name = "golden",
    .arguments = "update | dump DIR",
    .summary = "Write the golden hashes from the scalar reference",
    .description = "'update' hashes the reference's output for every golden case and writes a file "
                   "for each op. It says what it added, and will not change or drop a stored hash "
                   "without --force. 'dump' saves the inputs and output of the selected golden "
                   "cases as .npy files, with an index of their layouts and hashes.",
    .examples = (const char *const[]){"kbench golden update",
                                      "kbench golden update --op sqrt --golden my-goldens",
                                      "kbench golden dump arrays --op clip --dtype f32", NULL},
    .options =
        (const struct command_option[]){
            TEXT_OPTION("golden", &folder_option, "DIR", "the folder to update (default: golden)"),
            FLAG_OPTION("force", &force, "allow changing and dropping hashes"),
            OPTION_GROUP(selector_options, "Selectors"), END_OF_OPTIONS},
    .run = golden,
};
