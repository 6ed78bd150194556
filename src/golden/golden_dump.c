#include "golden/golden_dump.h"

#include <cJSON.h>

#include "call/case_name.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "engine/dump.h"

enum { INDEX_FORMAT = 1 };

static cJSON *add_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void describe_operand(cJSON *entry, const struct test_case *c, int64_t n,
                             const struct layout *layout, int operand, bool as_input) {
    const struct op *op = c->op;
    const struct extent *extent = &layout->extents[operand];
    AUTO_FREE char *name = case_name(c, NULL);
    AUTO_FREE char *path = dump_path(c, n, operand, as_input);
    AUTO_FREE char *file = format_text("%s/%s", name, path);
    cJSON_AddStringToObject(entry, "name", op->operands[operand].name);
    cJSON_AddStringToObject(entry, "role", as_input ? "input" : "output");
    cJSON_AddStringToObject(entry, "dtype", extent->dtype->name);
    cJSON_AddStringToObject(entry, "file", file);
    cJSON_AddNumberToObject(entry, "length", (double)extent->length);
    cJSON_AddNumberToObject(entry, "step", (double)extent->step);
    cJSON_AddNumberToObject(entry, "offset", (double)(extent->first & (BUFFER_ALIGNMENT - 1)));
    int shared = operand < op->inputs ? operand : operand == op->output ? c->in_place : NONE;
    if (!as_input && shared != NONE)
        cJSON_AddStringToObject(entry, "in_place", op->operands[shared].name);
}

static void describe_call(cJSON *entry, const struct test_case *c, int64_t n) {
    struct call call = case_call(c, n);
    struct layout layout;
    call_layout(&call, &layout);
    cJSON *sizes = cJSON_AddObjectToObject(entry, "sizes");
    for (int i = 0; i < c->op->size_count; i++)
        cJSON_AddNumberToObject(sizes, c->op->sizes[i].name, (double)layout.sizes[i]);
    cJSON *operands = cJSON_AddArrayToObject(entry, "operands");
    EACH_INPUT (i, c->op)
        describe_operand(add_object(operands), c, n, &layout, i, true);
    EACH_OUTPUT (i, c->op)
        describe_operand(add_object(operands), c, n, &layout, i, false);
}

/* To be freed. */
static char *describe_case(const struct test_case *c, struct hash hash) {
    AUTO_FREE char *name = case_name(c, NULL);
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "name", name);
    cJSON_AddStringToObject(entry, "op", c->op->name);
    cJSON_AddStringToObject(entry, "dtype", c->op->dtype->name);
    if (c->op->expression)
        cJSON_AddStringToObject(entry, "expression", c->op->expression);
    cJSON_AddStringToObject(entry, "hash", hash.hex);
    cJSON *calls = cJSON_AddArrayToObject(entry, "calls");
    EACH_LENGTH (n, c)
        describe_call(add_object(calls), c, n);
    char *text = cJSON_PrintUnformatted(entry);
    cJSON_Delete(entry);
    return text;
}

static bool write_index(const char *path, struct case_list cases, const struct hash *hashes) {
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    fprintf(file.stream, "{\"format\":%d,\"cases\":[", INDEX_FORMAT);
    for (size_t i = 0; i < cases.count; i++) {
        AUTO_FREE char *entry = describe_case(&cases.items[i], hashes[i]);
        fprintf(file.stream, "%s\n%s", i ? "," : "", entry);
    }
    fputs("\n]}\n", file.stream);
    return output_commit(&file);
}

bool golden_dump(struct case_list cases, const char *folder) {
    AUTO_FREE char *index = format_text("%s/" DUMP_INDEX, folder);
    AUTO_FREE struct hash *hashes = allocate(cases.count, sizeof *hashes);
    bool dumped = make_directories(folder, 0777) && check_writable(index);
    for (size_t i = 0; i < cases.count && dumped; i++) {
        const struct test_case *c = &cases.items[i];
        progress_show((double)i / (double)cases.count, c->op->name);
        dumped = dump_case(c, folder, true) && reference_hash(c, &hashes[i]);
    }
    progress_clear();
    return dumped && write_index(index, cases, hashes);
}
