#include "harness/source.h"

#include <errno.h>
#include <strings.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "harness/operands.h"

/* The operand that "name=..." names, or -1. Steps `text` past the name. */
static int take_name(const struct formula *op, const char **text) {
    size_t length = strcspn(*text, "=");
    for (int i = 0; i < op->inputs && (*text)[length]; i++)
        if (strlen(op->input_names[i]) == length &&
            strncmp(*text, op->input_names[i], length) == 0) {
            *text += length + 1;
            return i;
        }
    return -1;
}

static char *input_names(const struct formula *op) {
    char *names = NULL;
    for (int i = 0; i < op->inputs; i++)
        append_text(&names, "%s%s", i ? ", " : "", op->input_names[i]);
    return names;
}

static bool open_source(const struct formula *op, struct source *source, const char *text) {
    double number;
    if (strcasecmp(text, "none") == 0)
        return true;
    source->text = text;
    if (parse_real(text, &number))
        return true;
    source->stream = strcmp(text, "-") == 0 ? stdin : fopen(text, "rbe");
    if (source->stream)
        return npy_read_header(source->stream, &source->header) || FAIL_WITHIN(text);
    set_failure("cannot read %s: %s", text, strerror(errno));
    AUTO_FREE char *names = input_names(op);
    return strchr(text, '=') && FAIL("%s (the inputs' names are %s)", last_failure(), names);
}

bool sources_open(const struct formula *op, const char *const *inputs, struct source *sources) {
    bool taken[MAX_INPUTS] = {false};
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
            return FAIL("the input %s is given twice", op->input_names[operand]);
        taken[operand] = true;
        if (!open_source(op, &sources[operand], text))
            return false;
    }
    return true;
}

void sources_close(struct source *sources) {
    for (int i = 0; i < MAX_INPUTS; i++)
        if (sources[i].stream && sources[i].stream != stdin)
            fclose(sources[i].stream);
}

/* A 0-d array of another dtype converts like a typed number. */
static bool read_scalar(const struct source *source, const struct dtype *dtype, char *value) {
    const struct dtype *own = source->header.dtype;
    char item[16];
    if (own && !npy_read_data(source->stream, &source->header, false, own == dtype ? value : item))
        return false;
    if (own == dtype)
        return true;
    if (own && own->kind == 'c')
        return FAIL("a complex scalar cannot become %s", dtype->name);
    uint64_t bits = own ? load_bits(item, own->size) : 0;
    bool converted = !own ? parse_element(source->text, dtype->part, &bits)
                     : is_float(own)
                         ? element_from_double(element_to_double(own, bits), dtype->part, &bits)
                         : parse_element(element_label(own, bits).text, dtype->part, &bits);
    memset(value, 0, (size_t)dtype->size);
    store_bits(value, dtype->part->size, bits);
    return converted;
}

char *source_read(const struct source *source, const struct dtype *dtype, bool to_c_order) {
    const struct npy_header *header = &source->header;
    bool array = source_is_array(source);
    char *data =
        allocate_array((size_t)(array ? header->elements * header->dtype->size : dtype->size));
    if (data && (array ? npy_read_data(source->stream, header, to_c_order, data)
                       : read_scalar(source, dtype, data)))
        return data;
    if (source->stream)
        (void)FAIL_WITHIN(source->text);
    free(data);
    return NULL;
}
