/* A probe's name holds every number that is not as call_plain() leaves it. */
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "call/call.h"
#include "core/memory.h"
#include "core/text.h"
#include "ops/registry.h"

enum { FOR_EACH_OPERAND = 0, MOST_PARTS = 12 + MAX_SIZES };

struct name_part {
    const char *key;
    size_t offset;
    int numbers;
};

#define PART(key, member, numbers)                                                                 \
    (struct name_part) {                                                                           \
        key, offsetof(struct call, member), numbers                                                \
    }

/* In the order of a name. The op's other sizes go by their own names. */
static int list_parts(const struct op *op, struct name_part *parts) {
    int count = 0;
    parts[count++] = PART("probe", n, 1);
    parts[count++] = PART("steps", steps, FOR_EACH_OPERAND);
    parts[count++] = PART("at-end", at_end, 1);
    parts[count++] = PART("gaps", gaps, FOR_EACH_OPERAND);
    parts[count++] = PART("in-place", in_place, 1);
    parts[count++] = PART("ahead", ahead, 1);
    parts[count++] = PART("beside", beside, 1);
    parts[count++] = PART("twins", twins, 1);
    parts[count++] = PART("streaming", strategy, 1);
    for (int i = 1; i < op->size_count - op_has_counts(op); i++)
        parts[count++] = (struct name_part){op->sizes[i].name,
                                            offsetof(struct call, sizes) + i * sizeof(int64_t), 1};
    parts[count++] = PART("counts", counts, 3);
    parts[count++] = PART("first", first, 1);
    parts[count++] = PART("seed", seed, 1);
    parts[count++] = PART("prefill", prefill, 1);
    return count;
}

#define PATTERN_NAME(id, name) name,
static const char *const pattern_names[] = {PATTERNS(PATTERN_NAME)};

static int64_t *numbers_of(const struct call *call, const struct name_part *part, int *count) {
    *count = part->numbers == FOR_EACH_OPERAND ? call->op->count : part->numbers;
    return (int64_t *)((char *)call + part->offset);
}

char *probe_name(const struct call *call) {
    struct call plain = call_plain(call->op);
    struct name_part parts[MOST_PARTS];
    char *name = format_text("%s/%s", call->op->name, call->op->dtype->name);
    for (int p = 0, part_count = list_parts(call->op, parts); p < part_count; p++) {
        int count = 0;
        const int64_t *numbers = numbers_of(call, &parts[p], &count);
        const int64_t *usual = numbers_of(&plain, &parts[p], &count);
        if (p > 0 && memcmp(numbers, usual, (size_t)count * sizeof *numbers) == 0)
            continue;
        append_text(&name, "/%s", parts[p].key);
        for (int i = 0; i < count; i++)
            append_text(&name, ":%" PRId64, numbers[i]);
    }
    if (call->pattern != PATTERN_ORDINARY)
        append_text(&name, "/data:%s", pattern_names[call->pattern]);
    for (const struct plant *p = call->plants; p->count; p++)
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

static bool parse_part(char *text, struct call *call) {
    const char *key = next_field(&text, ":");
    if (strcasecmp(key, "data") == 0) {
        call->pattern = find_name(text ? text : "", pattern_names, PATTERN_COUNT, "pattern");
        return call->pattern >= 0;
    }
    if (strcasecmp(key, "set") == 0) {
        int64_t plant[4] = {0};
        if (!parse_numbers(key, text, plant, 4))
            return false;
        call_plant(call, (int)plant[0], plant[1], plant[2], (uint64_t)plant[3]);
        return true;
    }
    struct nearest nearest = {.typed = key};
    struct name_part parts[MOST_PARTS];
    for (int p = 0, part_count = list_parts(call->op, parts); p < part_count; p++) {
        int count = 0;
        int64_t *numbers = numbers_of(call, &parts[p], &count);
        if (strcasecmp(key, parts[p].key) == 0)
            return parse_numbers(key, text, numbers, count);
        nearest_offer(&nearest, parts[p].key);
    }
    set_unknown_failure(&nearest, "parameter");
    return false;
}

bool probe_parse(const char *name, struct call *call) {
    AUTO_FREE char *copy = format_text("%s/", name);
    char *rest = copy;
    const struct op *op = op_take_from_name(&rest);
    if (!op)
        return FAIL_WITHIN(name);
    *call = call_plain(op->twin);
    for (char *part; (part = next_field(&rest, "/"));)
        if (*part && !parse_part(part, call))
            return FAIL_WITHIN(name);
    return call_is_valid(call) || FAIL("%s is not a call that a kernel must take", name);
}
