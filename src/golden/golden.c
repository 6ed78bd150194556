#include "golden/golden.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "call/case_name.h"
#include "core/embedded.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "result/result.h"

enum { LARGEST_GOLDEN_FILE = 16 << 20 };

extern const struct embedded_file embedded_goldens[];

static int compare_lines(const void *a, const void *b) {
    return strcasecmp(((const struct golden_line *)a)->name, ((const struct golden_line *)b)->name);
}

void golden_sort(struct golden_file *file) {
    if (file->count)
        qsort(file->lines, file->count, sizeof *file->lines, compare_lines);
}

const struct hash *golden_find(const struct golden_file *file, const char *name) {
    struct golden_line key = {.name = (char *)name};
    const struct golden_line *line =
        file->count ? bsearch(&key, file->lines, file->count, sizeof key, compare_lines) : NULL;
    return line ? &line->hash : NULL;
}

const struct hash *golden_of_case(const struct goldens *goldens, const struct test_case *c) {
    AUTO_FREE char *name = case_name(c, NULL);
    return golden_find(&goldens->files[family_find(c->op->name)->index], name);
}

static char *next_word(char **rest) {
    char *word;
    while ((word = next_field(rest, " \t")) && !*word)
        ;
    return word ? word : "";
}

static bool parse_header_number(char **rest, const char *key, int64_t *number) {
    const char *digits = after_prefix(next_word(rest), key);
    return digits && parse_integer_in(digits, 1, INT_MAX, number);
}

static bool parse_header(char *line, int64_t *format, struct golden_file *file) {
    int64_t revision;
    if (strcasecmp(next_word(&line), "kbench-golden") != 0 ||
        !parse_header_number(&line, "format=", format) ||
        !parse_header_number(&line, "revision=", &revision) || *next_word(&line))
        return FAIL("expected a header such as 'kbench-golden format=1 revision=1'");
    file->revision = (int)revision;
    return true;
}

static bool parse_line(char *line, struct golden_file *file) {
    const char *digits = next_word(&line), *name = next_word(&line);
    struct hash hash;
    if (!*name || *next_word(&line))
        return FAIL("expected a hash and a case name");
    if (!hash_parse(digits, &hash))
        return FAIL_WITHIN(name);
    APPEND(file->lines, file->count, (struct golden_line){hash, copy_text(name)});
    return true;
}

static void note_damage(struct golden_file *file, const char *place) {
    if (file->damaged_lines++ == 0)
        file->damage = format_text("%s: %s", place, last_failure());
}

bool golden_parse(char *text, struct golden_file *file) {
    *file = (struct golden_file){.exists = true, .revision = GOLDEN_REVISION};
    bool in_body = false;
    int64_t format = GOLDEN_FORMAT;
    size_t number = 1;
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (char *rest = after_bom(text), *line; (line = next_field(&rest, line_end)); number++) {
        if (!*line || *line == '#')
            continue;
        if (!(in_body ? parse_line(line, file) : parse_header(line, &format, file))) {
            AUTO_FREE char *place = format_text("line %zu", number);
            note_damage(file, place);
        }
        if (format > GOLDEN_FORMAT) {
            golden_file_free(file);
            return FAIL("its format, %d, is newer than this kbench reads", (int)format);
        }
        in_body = true;
    }
    golden_sort(file);
    for (size_t i = 1; i < file->count; i++)
        if (compare_lines(&file->lines[i - 1], &file->lines[i]) == 0) {
            set_failure("it has more than one line");
            note_damage(file, file->lines[i].name);
        }
    return true;
}

void golden_print(FILE *stream, const struct golden_file *file) {
    fprintf(stream, "kbench-golden format=%d revision=%d\n", GOLDEN_FORMAT, file->revision);
    if (file->expression)
        fprintf(stream, "# %s\n", file->expression);
    for (size_t i = 0; i < file->count; i++)
        fprintf(stream, "%s  %s\n", file->lines[i].hash.hex, file->lines[i].name);
}

void golden_file_free(struct golden_file *file) {
    for (size_t i = 0; i < file->count; i++)
        free(file->lines[i].name);
    free(file->lines);
    free(file->damage);
    *file = (struct golden_file){0};
}

static bool load_file(struct golden_file *file, const char *folder, const struct family *op) {
    AUTO_FREE char *path =
        format_text("%s%s%s.txt", folder ? folder : "", folder ? "/" : "", op->name);
    if (folder ? access(path, F_OK) != 0 : op->declared || !embedded_text(embedded_goldens, path))
        return true;
    size_t length = 0;
    AUTO_FREE char *text = folder ? read_file(path, LARGEST_GOLDEN_FILE, &length)
                                  : copy_text(embedded_text(embedded_goldens, path));
    if (!text)
        return false;
    if (length > strlen(text))
        return FAIL("%s has NUL bytes; save it as ASCII or UTF-8 text", path);
    return golden_parse(text, file) || FAIL_WITHIN(path);
}

bool goldens_load(struct goldens *goldens, const char *folder) {
    *goldens =
        (struct goldens){allocate(family_count(), sizeof *goldens->files), family_count(), folder};
    AUTO_FREE char *inside = folder ? format_text("%s/.", folder) : NULL;
    if (inside && access(inside, R_OK) != 0)
        return FAIL("cannot read the golden folder %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < goldens->count; i++)
        if (!load_file(&goldens->files[i], folder, family_at(i)))
            return false;
    return true;
}

void goldens_free(struct goldens *goldens) {
    for (size_t i = 0; i < goldens->count; i++)
        golden_file_free(&goldens->files[i]);
    free(goldens->files);
}

/* Takes `detail`. */
static void add_fault(struct results *results, const struct family *op, const char *name,
                      char *detail) {
    struct test_case c;
    bool is_case = case_parse(name, &c);
    APPEND(results->items, results->count,
           (struct result){.name = is_case ? case_name(&c, "golden") : copy_text(name),
                           .case_name = copy_text(name),
                           .op = copy_text(op->name),
                           .dtype = copy_text(is_case ? c.op->dtype->name : "any"),
                           .impl = copy_text("golden"),
                           .role = RESULT_OF_GOLDEN_FILE,
                           .n = is_case ? c.n : 0,
                           .status = STATUS_FAILED,
                           .detail = detail});
}

void golden_audit_required(const struct goldens *goldens, const struct family *op,
                           struct results *results) {
    const struct golden_file *file = &goldens->files[op->index];
    AUTO_FREE char *label = format_text("%s.txt", op->name);
    if (!file->exists) {
        add_fault(
            results, op, label,
            format_text("the golden file %s is missing; 'kbench golden update' writes it", label));
        return;
    }
    if (file->damage)
        add_fault(results, op, label,
                  format_text("%s has %zu damaged line(s); the first is %s", label,
                              file->damaged_lines, file->damage));
    struct case_list cases = golden_cases(op, file->revision);
    struct golden_file expected = {0};
    for (size_t i = 0; i < cases.count; i++) {
        char *name = case_name(&cases.items[i], NULL);
        APPEND(expected.lines, expected.count, (struct golden_line){.name = name});
        if (!golden_find(file, name))
            add_fault(results, op, name, format_text("%s has no line for %s", label, name));
    }
    golden_sort(&expected);
    /* A file of a later revision rightly has cases that this kbench does not know. */
    for (size_t i = 0; i < file->count && file->revision <= GOLDEN_REVISION; i++)
        if (!golden_find(&expected, file->lines[i].name))
            add_fault(results, op, file->lines[i].name,
                      format_text("%s has a stale line: %s is not a golden case", label,
                                  file->lines[i].name));
    golden_file_free(&expected);
    free(cases.items);
}

/* Whether the op is later than the oldest file, which could then have had no companion for it. */
static bool is_newer_than_folder(const struct goldens *goldens, const struct family *op) {
    int oldest = GOLDEN_REVISION;
    for (size_t i = 0; i < goldens->count; i++)
        if (goldens->files[i].exists && goldens->files[i].revision < oldest)
            oldest = goldens->files[i].revision;
    struct case_list cases = golden_cases(op, oldest);
    free(cases.items);
    return cases.count == 0;
}

void golden_audit(const struct goldens *goldens, const struct family *op, struct results *results) {
    if (op->declared ? goldens->folder != NULL
                     : goldens->files[op->index].exists ||
                           (op->built_in && !is_newer_than_folder(goldens, op)))
        golden_audit_required(goldens, op, results);
}
