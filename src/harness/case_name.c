#include "harness/case_name.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "harness/given.h"

#define LARGEST_STEP ((int64_t)1 << 40)

#define DATA_NAME(id, name) name,
static const char *const data_names[] = {DATA_KINDS(DATA_NAME)};

/* The inputs that a stride can apply to: nan_to_num's fills are always scalars. */
static int strided_inputs(const struct formula *op) {
    return op->kind == KIND_NAN_TO_NUM ? 1 : op->inputs;
}

/* Items, or bytes with a B: "2", "-12B". */
static bool parse_bytes(char *text, const struct dtype *dtype, int64_t *bytes) {
    size_t length = strlen(text);
    int64_t scale = dtype->size;
    if (length > 1 && strcasecmp(text + length - 1, "B") == 0) {
        text[length - 1] = '\0';
        scale = 1;
    }
    int64_t magnitude;
    if (!parse_size(text + (*text == '-' || *text == '+'), &magnitude))
        return FAIL("'%.200s' is not a number of items such as 2, or of bytes such as 12B", text);
    if (magnitude > LARGEST_STEP / scale)
        return FAIL("%.200s is past the limit of 1 TiB", text);
    *bytes = (*text == '-' ? -magnitude : magnitude) * scale;
    return true;
}

static void append_bytes(char **name, const char *prefix, int64_t bytes,
                         const struct dtype *dtype) {
    bool whole = bytes % dtype->size == 0;
    append_text(name, "%s%" PRId64 "%s", prefix, whole ? bytes / dtype->size : bytes,
                whole ? "" : "B");
}

/* Splits "2:1" into one field, or exactly `wanted`. Gives their number, or 0. */
static int split_per_operand(char *text, int wanted, const struct formula *op, char **fields) {
    int count = 0;
    for (char *field; (field = next_field(&text, ":")); count++)
        if (count < wanted)
            fields[count] = field;
    if (count == 1 || count == wanted)
        return count;
    set_failure("%s takes %s%d, not %d", op->name, wanted > 1 ? "1 value or " : "", wanted, count);
    return 0;
}

static bool set_length(struct test_case *c, char *text) {
    const char *longest = after_prefix(text, "0..");
    c->every_length = longest;
    return parse_size(longest ? longest : text, &c->n);
}

static bool set_outer(struct test_case *c, char *text) {
    return parse_size(text, &c->outer) && (c->outer > 0 || FAIL("it must be at least 1"));
}

static bool set_chunk(struct test_case *c, char *text) {
    if (!parse_bytes(text, c->dtype, &c->chunk))
        return false;
    return (c->chunk > 0 && c->chunk % c->dtype->size == 0) ||
           FAIL("a chunk is one or more whole %s items", c->dtype->name);
}

static bool set_counts(struct test_case *c, char *text) {
    struct counts *counts = &c->counts;
    char *dots = strstr(text, "..");
    if (strcasecmp(text, "sparse") == 0 || strcasecmp(text, "skewed") == 0) {
        *counts = (struct counts){strcasecmp(text, "sparse") ? COUNTS_SKEWED : COUNTS_SPARSE, 0, 0};
        return true;
    }
    if (dots)
        *dots = '\0';
    counts->kind = dots ? COUNTS_RANGE : COUNTS_SHARED;
    if (!parse_size(text, &counts->low) || !parse_size(dots ? dots + 2 : text, &counts->high))
        return *text == '-' || isdigit((unsigned char)*text)
                   ? false
                   : FAIL("a count is a number, a range such as 0..7, sparse or skewed");
    return !dots || (counts->low <= counts->high && counts->high > 0) ||
           FAIL("a range of counts rises, and ends above 0");
}

static bool set_stride(struct test_case *c, char *text) {
    char *fields[MAX_INPUTS];
    int count = split_per_operand(text, strided_inputs(c->op), c->op, fields);
    int64_t steps[MAX_INPUTS] = {0};
    for (int i = 0; i < count; i++)
        if (!parse_bytes(fields[i], c->dtype, &steps[i]))
            return false;
    struct test_case plain = case_default(c->op, c->dtype, 0);
    for (int i = 0; count && i < strided_inputs(c->op); i++)
        c->steps[i] = count > 1 ? steps[i] : plain.steps[i] ? steps[0] : 0;
    return count;
}

static bool set_out_stride(struct test_case *c, char *text) {
    return parse_bytes(text, c->dtype, &c->steps[c->op->inputs]);
}

static bool set_offset(struct test_case *c, char *text) {
    char *fields[MAX_OPERANDS] = {0};
    int count = split_per_operand(text, c->op->inputs + 1, c->op, fields);
    for (int i = 0; count && i <= c->op->inputs; i++) {
        int64_t offset;
        if (!parse_integer_in(fields[count > 1 ? i : 0], 0, BUFFER_ALIGNMENT - 1, &offset))
            return false;
        c->offsets[i] = (int)offset;
    }
    return count;
}

static bool set_in_place(struct test_case *c, char *text) {
    c->in_place = find_name(text, c->op->input_names, (size_t)strided_inputs(c->op), "input");
    return c->in_place >= 0;
}

static bool set_data(struct test_case *c, char *text) {
    int kind = find_name(text, data_names, COUNT_OF(data_names), "kind of data");
    c->data = kind < 0 ? DATA_ORDINARY : (enum data_kind)kind;
    return kind >= 0;
}

static bool set_seed(struct test_case *c, char *text) {
    return parse_element(text, DTYPE(u64), &c->seed);
}

enum { FOR_REPEAT = 1, FOR_REDUCTION = 2, FOR_ELEMENTWISE = 4, FOR_ALL = 7 };

static const struct setter {
    const char *key;
    unsigned takers;
    bool (*set)(struct test_case *c, char *text);
} setters[] = {
    {"n", FOR_ALL, set_length},
    {"outer", FOR_REPEAT, set_outer},
    {"chunk", FOR_REPEAT, set_chunk},
    {"count", FOR_REPEAT, set_counts},
    {"stride", FOR_ELEMENTWISE | FOR_REDUCTION, set_stride},
    {"out", FOR_ELEMENTWISE, set_out_stride},
    {"offset", FOR_ALL, set_offset},
    {"inplace", FOR_ELEMENTWISE, set_in_place},
    {"data", FOR_ALL, set_data},
    {"seed", FOR_ALL, set_seed},
};

static const struct setter *find_setter(const struct formula *op, const char *key) {
    unsigned taker = op->kind == KIND_REPEAT ? FOR_REPEAT
                     : op->reduction         ? FOR_REDUCTION
                                             : FOR_ELEMENTWISE;
    for (size_t i = 0; i < COUNT_OF(setters); i++)
        if (strcasecmp(key, setters[i].key) == 0 && setters[i].takers & taker)
            return &setters[i];
    return NULL;
}

bool case_takes(const struct formula *op, const char *key) {
    return find_setter(op, key);
}

bool case_set(struct test_case *c, const char *key, const char *value) {
    const struct setter *setter = find_setter(c->op, key);
    if (!setter)
        return FAIL("%s takes no '%.200s'", c->op->name, key);
    AUTO_FREE char *text = copy_text(value);
    if (!setter->set(c, text))
        return false;
    if (c->in_place != NOT_IN_PLACE) {
        c->steps[c->op->inputs] = c->steps[c->in_place];
        c->offsets[c->op->inputs] = c->offsets[c->in_place];
    }
    return true;
}

bool case_parse(const char *name, const struct formula *expression, struct test_case *c) {
    AUTO_FREE char *copy = copy_text(name);
    char *rest = copy;
    const char *op_name = next_field(&rest, "/");
    const struct formula *op =
        expression && strcmp(op_name, expression->name) == 0 ? expression : formula_find(op_name);
    const struct dtype *dtype = op && rest ? dtype_find(next_field(&rest, "/")) : NULL;
    if (!op || (rest && !dtype))
        return false;
    if (!rest || !after_prefix(rest, "n:"))
        return FAIL("a case name starts like sqrt/f32/n:1000");
    *c = case_default(op, dtype, 0);
    for (char *value; (value = next_field(&rest, "/"));) {
        const char *key = next_field(&value, ":");
        if (strcasecmp(key, "input") == 0)
            return FAIL("that case was made from files: give them with --input");
        if (!case_set(c, key, value ? value : ""))
            return false;
    }
    return case_check(c);
}

static void append_repeat(char **name, const struct test_case *c) {
    if (c->outer != 1)
        append_text(name, "/outer:%" PRId64, c->outer);
    if (c->chunk != c->dtype->size)
        append_bytes(name, "/chunk:", c->chunk, c->dtype);
    if (c->counts.kind == COUNTS_SPARSE || c->counts.kind == COUNTS_SKEWED)
        append_text(name, "/count:%s", c->counts.kind == COUNTS_SPARSE ? "sparse" : "skewed");
    else
        append_text(name, "/count:%" PRId64, c->counts.low);
    if (c->counts.kind == COUNTS_RANGE)
        append_text(name, "..%" PRId64, c->counts.high);
}

static void append_strides(char **name, const struct test_case *c) {
    struct test_case plain = case_default(c->op, c->dtype, 0);
    bool shared = true;
    for (int i = 1; i < strided_inputs(c->op); i++)
        shared &= c->steps[i] == (plain.steps[i] ? c->steps[0] : 0);
    if (!shared || c->steps[0] != plain.steps[0])
        for (int i = 0; i < (shared ? 1 : strided_inputs(c->op)); i++)
            append_bytes(name, i ? ":" : "/stride:", c->steps[i], c->dtype);
    int out = c->op->inputs;
    if (c->in_place == NOT_IN_PLACE && c->steps[out] != plain.steps[out])
        append_bytes(name, "/out:", c->steps[out], c->dtype);
}

static void append_offsets(char **name, const struct test_case *c) {
    bool shared = true;
    for (int i = 1; i <= c->op->inputs; i++)
        shared &= c->offsets[i] == c->offsets[0];
    if (!shared || c->offsets[0])
        for (int i = 0; i <= (shared ? 0 : c->op->inputs); i++)
            append_text(name, "%s%d", i ? ":" : "/offset:", c->offsets[i]);
}

char *case_name(const struct test_case *c, const char *impl) {
    char *name = format_text("%s/%s%s%s/n:%s%" PRId64, c->op->name, c->dtype->name, impl ? "/" : "",
                             impl ? impl : "", c->every_length ? "0.." : "", c->n);
    if (c->op->kind != KIND_REPEAT)
        append_strides(&name, c);
    else if (!c->given)
        append_repeat(&name, c);
    append_offsets(&name, c);
    if (c->in_place != NOT_IN_PLACE)
        append_text(&name, "/inplace:%s", c->op->input_names[c->in_place]);
    if (c->data != DATA_ORDINARY)
        append_text(&name, "/data:%s", data_names[c->data]);
    if (c->seed)
        append_text(&name, "/seed:%" PRIu64, c->seed);
    if (c->given)
        append_text(&name, "/input:%.16s", c->given->hash.hex);
    return name;
}
