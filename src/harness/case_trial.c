#include "harness/case_trial.h"

#include <sys/param.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"
#include "harness/verify/call.h"
#include "harness/verify/judge.h"
#include "harness/view.h"

enum { PIECE = 1 << 16 };

bool answer_case(const struct test_case *c, struct operands *operands) {
    if (!operands_create(operands, c))
        return false;
    operands_call(operands, impl_kernel(reference_impl(), c));
    return true;
}

static struct hash hash_inputs(const struct operands *operands) {
    struct hasher *hasher = hasher_start();
    for (int i = 0; i < operands->of.op->inputs; i++)
        if (i != operands->of.in_place) {
            struct hash hash = view_hash(operands->views[i]);
            hasher_add(hasher, hash.hex, HASH_DIGITS);
        }
    return hasher_finish(hasher);
}

/* Everything in the output's buffer but its elements should still be filler. */
static void check_surroundings(const struct operands *operands, struct finding *finding) {
    int output = operands->of.op->inputs;
    int owner = operands->of.in_place == NOT_IN_PLACE ? output : operands->of.in_place;
    struct view out = operands_output(operands);
    const char *start = operands->owned[owner], *end = start + operands->owned_bytes[owner];
    ptrdiff_t size = out.dtype->size, step = labs(out.step), reach = MAX(out.length - 1, 0) * step;
    const char *low = out.at - (out.step < 0 ? reach : 0);
    const char *high = out.length ? low + reach + size : low;
    const char *before = first_other_byte(start, low, OPERAND_FILLER);
    const char *after = first_other_byte(high, end, OPERAND_FILLER);
    if (before || after)
        *finding = (struct finding){FAULT_STRAY_WRITE, .operand = output,
                                    .distance = before ? before - low : after - high + 1};
    for (const char *at = low; step > size && at < low + reach && !finding->fault; at += step)
        if (first_other_byte(at + size, at + step, OPERAND_FILLER))
            *finding = (struct finding){FAULT_GAP_WRITTEN, .operand = output};
}

/* An elementwise answer is worked out again a piece at a time, as there may be no room for two. */
static bool judge_against(const struct operands *inputs, struct view actual,
                          struct entrant *entrant) {
    const struct formula *op = inputs->of.op;
    bool whole = !formula_is_elementwise(op);
    int64_t length = whole ? actual.length : PIECE;
    AUTO_FREE char *answer = allocate_array((size_t)(length * actual.dtype->size));
    struct kernel reference = impl_kernel(reference_impl(), &inputs->of);
    for (int64_t from = 0; answer && from < actual.length; from += length) {
        struct operands piece = *inputs;
        struct view judged = view_slice(actual, from, length);
        for (int i = 0; i < op->inputs && !whole; i++) {
            piece.views[i] = view_slice(inputs->views[i], from, length);
            piece.args[i] = piece.views[i].at;
        }
        struct view expected = {answer, actual.step ? actual.dtype->size : 0, judged.length,
                                actual.dtype};
        piece.args[op->inputs] = answer;
        piece.steps[op->inputs] = expected.step;
        piece.dims[0] = whole ? piece.dims[0] : judged.length;
        operands_call(&piece, reference);
        judge_values(&(struct evidence){op, reference, piece.views, piece.dims[0], expected, judged,
                                        from * dtype_parts(actual.dtype),
                                        inputs->of.in_place == NOT_IN_PLACE},
                     entrant->kernel.contract, &entrant->finding);
    }
    return answer;
}

static bool judge_output(const struct operands *operands, struct entrant *entrant) {
    if (operands->of.in_place == NOT_IN_PLACE)
        return judge_against(operands, operands_output(operands), entrant);
    struct operands untouched;
    if (!operands_create(&untouched, &operands->of))
        return false;
    bool judged = judge_against(&untouched, operands_output(operands), entrant);
    operands_free(&untouched);
    return judged;
}

/* Notes a first fault. The output starts as the complement of the answer, so that an element left
 * unwritten shows. */
static struct finding call_entrant(struct operands *operands, struct entrant *entrant) {
    struct view out = operands_output(operands);
    struct finding finding = {0};
    view_tile(out, out, true);
    operands_restore(operands);
    bool trusted = entrant->impl->kind != IMPL_PLUGIN;
    struct hash inputs = trusted ? (struct hash){0} : hash_inputs(operands);
    entrant->state = ENTRANT_CALLED;
    isolate_allow(call_limit((double)(operands->views[0].length + out.length + operands->of.n)));
    checked_call(entrant->kernel, operands->args, operands->dims, operands->steps, &finding);
    isolate_allow(0);
    check_surroundings(operands, &finding); /* before anything uses a heap that it may have hit */
    if (!trusted && !finding.fault && !hashes_equal(inputs, hash_inputs(operands)))
        finding = (struct finding){FAULT_INPUT_WRITTEN, .operand = -1};
    if (!trusted && (finding.fault == FAULT_INPUT_WRITTEN || finding.fault == FAULT_STRAY_WRITE)) {
        entrant->finding = finding;
        _exit(EXIT_WRONG); /* it ran in a child, whose memory it has spoilt */
    }
    entrant->state = ENTRANT_OPEN;
    return finding;
}

/* `operands` holds the reference's output before and after. */
static bool try_entrant(struct operands *operands, struct hash expected, struct entrant *entrant,
                        struct hasher *hasher) {
    bool failed_before = entrant->finding.fault;
    entrant->n = failed_before ? entrant->n : operands->of.n;
    struct finding finding = call_entrant(operands, entrant);
    struct hash hash = view_hash(operands_output(operands));
    if (hasher)
        view_hash_into(operands_output(operands), hasher);
    entrant->hash = hash;
    if (!failed_before)
        entrant->finding = finding;
    if (!finding.fault && hashes_equal(hash, expected))
        return true;
    if (!entrant->finding.fault && !judge_output(operands, entrant))
        return false;
    struct test_case c = operands->of;
    operands_free(operands);
    return answer_case(&c, operands);
}

/* `hashers` has one for each entrant and then the reference's, or all NULL for a single length. */
static bool try_length(const struct test_case *c, struct entrant *entrants, size_t count,
                       struct hasher **hashers, struct operands *operands) {
    if (!answer_case(c, operands))
        return false;
    struct hash expected = view_hash(operands_output(operands));
    if (hashers[count])
        view_hash_into(operands_output(operands), hashers[count]);
    for (size_t i = 0; i < count; i++) {
        if (entrants[i].state != ENTRANT_OPEN)
            continue;
        entrants[i].reference = expected;
        if (!try_entrant(operands, expected, &entrants[i], hashers[i]))
            return false;
    }
    return true;
}

bool try_case(const struct test_case *c, struct entrant *entrants, size_t count,
              struct operands *operands) {
    AUTO_FREE struct hasher **hashers = allocate(count + 1, sizeof(struct hasher *));
    for (size_t i = 0; i <= count && c->every_length; i++)
        hashers[i] = hasher_start();
    struct test_case member = *c;
    for (member.n = case_shortest(c);
         member.n <= c->n && try_length(&member, entrants, count, hashers, operands); member.n++)
        if (member.n < c->n)
            operands_free(operands);
    struct hash reference = c->every_length ? hasher_finish(hashers[count]) : (struct hash){0};
    for (size_t i = 0; i < count; i++) {
        struct hash hash = c->every_length ? hasher_finish(hashers[i]) : entrants[i].hash;
        if (entrants[i].state != ENTRANT_OPEN || member.n <= c->n)
            continue;
        entrants[i].hash = hash;
        entrants[i].reference = c->every_length ? reference : entrants[i].reference;
        entrants[i].state = ENTRANT_DONE;
    }
    return member.n > c->n;
}
