/* A probe's name holds every number that is not as probe_plain() leaves it. */
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "core/memory.h"
#include "core/text.h"
#include "harness/verify/probe.h"

enum { EACH_OPERAND = 0 };

struct field {
    const char *key;
    size_t offset;
    int numbers;
};

#define FIELD(key, member, numbers)                                                                \
    { key, offsetof(struct probe, member), numbers }
static const struct field fields[] = {
    FIELD("probe", n, 1),           FIELD("steps", steps, EACH_OPERAND),
    FIELD("at-end", at_end, 1),     FIELD("gaps", gaps, EACH_OPERAND),
    FIELD("in-place", in_place, 1), FIELD("beside", beside, 1),
    FIELD("twins", twins, 1),       FIELD("streaming", streaming, 1),
    FIELD("outer", outer, 1),       FIELD("chunk", chunk, 1),
    FIELD("counts", counts, 3),     FIELD("first", first, 1),
    FIELD("seed", seed, 1),         FIELD("prefill", prefill, 1),
};

#define PATTERN_NAME(id, name) name,
static const char *const pattern_names[] = {PATTERNS(PATTERN_NAME)};

static int64_t *numbers_of(const struct probe *probe, const struct field *field, int *count) {
    *count = field->numbers == EACH_OPERAND ? probe->op->inputs + 1 : field->numbers;
    return (int64_t *)((char *)probe + field->offset);
}

char *probe_name(const struct probe *probe) {
    struct probe plain = probe_plain(probe->op, probe->dtype, NULL);
    char *name = format_text("%s/%s", probe->op->name, probe->dtype->name);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        int count = 0;
        const int64_t *numbers = numbers_of(probe, field, &count);
        const int64_t *usual = numbers_of(&plain, field, &count);
        if (field > fields && memcmp(numbers, usual, (size_t)count * sizeof *numbers) == 0)
            continue;
        append_text(&name, "/%s", field->key);
        for (int i = 0; i < count; i++)
            append_text(&name, ":%" PRId64, numbers[i]);
    }
    if (probe->pattern != PATTERN_ORDINARY)
        append_text(&name, "/data:%s", pattern_names[probe->pattern]);
    for (const struct plant *p = probe->plants; p->count; p++)
        append_text(&name, "/set:%" PRId64 ":%" PRId64 ":%" PRId64 ":%#" PRIx64, p->operand, p->at,
                    p->count, (uint64_t)p->bits);
    return name;
}

static bool parse_numbers(const char *key, char *text, int64_t *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *number = next_field(&text, ":"), *end = NULL;
        errno = 0;
        if (number)
            numbers[i] = (int64_t)strtoull(number, &end, after_prefix(number, "0x") ? 16 : 10);
        if (!number || end == number || *end || errno || (text && i == count - 1))
            return FAIL("%s takes %d number%s", key, count, count == 1 ? "" : "s");
    }
    return true;
}

static bool parse_field(char *text, struct probe *probe) {
    const char *key = next_field(&text, ":");
    if (strcasecmp(key, "data") == 0) {
        probe->pattern = find_name(text ? text : "", pattern_names, PATTERN_COUNT, "pattern");
        return probe->pattern >= 0;
    }
    if (strcasecmp(key, "set") == 0) {
        int64_t plant[4] = {0};
        if (!parse_numbers(key, text, plant, 4))
            return false;
        probe_plant(probe, (int)plant[0], plant[1], plant[2], (uint64_t)plant[3]);
        return true;
    }
    struct nearest nearest = {.typed = key};
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        int count = 0;
        int64_t *numbers = numbers_of(probe, field, &count);
        if (strcasecmp(key, field->key) == 0)
            return parse_numbers(key, text, numbers, count);
        nearest_offer(&nearest, field->key);
    }
    set_unknown_failure(&nearest, "parameter");
    return false;
}

bool probe_parse(const char *name, const struct formula *expression, struct probe *probe) {
    AUTO_FREE char *copy = format_text("%s/", name);
    char *rest = copy;
    const char *op_name = next_field(&rest, "/");
    const struct formula *op = expression && strcasecmp(op_name, expression->name) == 0
                                   ? expression
                                   : formula_find(op_name);
    const struct dtype *dtype = op ? dtype_find(next_field(&rest, "/")) : NULL;
    if (!dtype || !formula_check_dtype(op, dtype))
        return FAIL_WITHIN(name);
    *probe = probe_plain(op, dtype, NULL);
    for (char *field; (field = next_field(&rest, "/"));)
        if (*field && !parse_field(field, probe))
            return FAIL_WITHIN(name);
    return probe_is_valid(probe) || FAIL("%s is not a call that a kernel must take", name);
}
