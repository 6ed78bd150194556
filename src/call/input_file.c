#include "call/input_file.h"

#include <errno.h>
#include <strings.h>

#include "call/arena.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

/* The operand that "name=..." names, or -1. Steps `text` past the name. */
static int take_name(const struct op *op, const char **text) {
    size_t length = strcspn(*text, "=");
    for (int i = 0; i < op->inputs && (*text)[length]; i++)
        if (strlen(op->operands[i].name) == length &&
            strncmp(*text, op->operands[i].name, length) == 0) {
            *text += length + 1;
            return i;
        }
    return -1;
}

static char *input_names(const struct op *op) {
    char *names = NULL;
    for (int i = 0; i < op->inputs; i++)
        append_text(&names, "%s%s", i ? ", " : "", op->operands[i].name);
    return names;
}

static bool open_input(const struct op *op, struct input_file *file, const char *text) {
    double number;
    if (strcasecmp(text, "none") == 0)
        return true;
    file->text = text;
    if (parse_real(text, &number))
        return true;
    file->stream = strcmp(text, "-") == 0 ? stdin : fopen(text, "rbe");
    if (file->stream) {
        note_input(file->stream);
        return npy_read_header(file->stream, &file->header) || FAIL_WITHIN(text);
    }
    set_failure("cannot read %s: %s", text, strerror(errno));
    AUTO_FREE char *names = input_names(op);
    return strchr(text, '=') && FAIL("%s (the inputs' names are %s)", last_failure(), names);
}

bool input_files_open(const struct op *op, const char *const *inputs, struct input_file *files) {
    bool taken[MAX_OPERANDS] = {false};
    for (int next = 0; *inputs; inputs++) {
        const char *text = *inputs;
        while (next < op->inputs && taken[next])
            next++;
        int operand = take_name(op, &text);
        if (operand < 0 && next == op->inputs) {
            AUTO_FREE char *names = input_names(op);
            return FAIL("'%s' is one input too many: %s takes %s", text, op->name, names);
        }
        operand = operand < 0 ? next : operand;
        if (taken[operand])
            return FAIL("the input %s is given twice", op->operands[operand].name);
        taken[operand] = true;
        if (!open_input(op, &files[operand], text))
            return false;
    }
    return true;
}

void input_files_close(struct input_file *files) {
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (files[i].stream && files[i].stream != stdin)
            fclose(files[i].stream);
}

static bool read_number(const char *text, const struct dtype *dtype, char *value) {
    uint64_t bits = 0;
    memset(value, 0, (size_t)dtype->size);
    bool parsed = parse_element(text, dtype->part, &bits);
    store_bits(value, dtype->part->size, bits);
    return parsed;
}

char *input_read(const struct input_file *file, const struct dtype *dtype, bool to_c_order,
                 struct arena *arena) {
    const struct npy_header *header = &file->header;
    const struct region *region = arena_open_large(
        arena, (size_t)(file->stream ? header->elements * header->dtype->size : dtype->size));
    if (region && (file->stream ? npy_read_data(file->stream, header, to_c_order, region->start)
                                : read_number(file->text, dtype, region->start)))
        return region->start;
    if (file->stream)
        (void)FAIL_WITHIN(file->text);
    return NULL;
}
