#include "harness/check.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/text.h"

static void call_reference(struct operands *operands) {
    operands_call(operands, impl_kernel(reference_impl(), &operands->of));
}

/* Turns the answer into its complement, so that an element left unwritten shows. */
static void spoil_output(struct operands *operands) {
    struct view out = operands_output(operands);
    bool dense = out.step == out.dtype->size;
    int64_t runs = dense ? 1 : out.length, run = out.dtype->size * (dense ? out.length : 1);
    for (int64_t i = 0; i < runs; i++)
        for (char *at = out.at + i * out.step, *end = at + run; at < end; at++)
            *at = (char)~*at;
    operands_restore(operands);
}

/* `operands` holds the reference's output before and after. */
static void check_kernel(struct operands *operands, struct kernel kernel, struct hash expected,
                         struct hasher *hasher, struct result *result) {
    spoil_output(operands);
    operands_call(operands, kernel);
    view_hash_into(operands_output(operands), hasher);
    if (hashes_equal(view_hash(operands_output(operands)), expected))
        return;
    if (result->status == STATUS_OK)
        result->detail = format_text("differs from the reference at n = %" PRId64, operands->of.n);
    result->status = STATUS_FAILED;
    operands_restore(operands);
    call_reference(operands);
}

static void check_golden(const struct hash *golden, struct result *result) {
    if (!golden)
        return;
    result->golden = hashes_equal(*golden, result->hash) ? GOLDEN_MATCH : GOLDEN_MISMATCH;
    if (result->golden == GOLDEN_MISMATCH && result->status == STATUS_OK) {
        result->status = STATUS_FAILED;
        result->detail =
            format_text("agrees with the reference, but the golden hash is %s", golden->hex);
    }
}

bool check_case(const struct test_case *c, struct impl_list impls, const struct goldens *goldens,
                struct operands *operands, struct results *results) {
    AUTO_FREE struct kernel *kernels = allocate(impls.count, sizeof *kernels);
    AUTO_FREE struct hasher **hashers = allocate(impls.count, sizeof(struct hasher *));
    size_t first = results->count, count = 0;
    for (size_t i = 0; i < impls.count; i++)
        if ((kernels[count] = impl_kernel(impls.items[i], c)).call) {
            hashers[count++] = hasher_start();
            results_add(results, c, impls.items[i]->name);
        }
    struct test_case member = *c;
    for (member.n = case_shortest(c); member.n <= c->n; member.n++) {
        if (!operands_create(operands, &member))
            return false;
        call_reference(operands);
        struct hash expected = view_hash(operands_output(operands));
        for (size_t i = 0; i < count; i++)
            check_kernel(operands, kernels[i], expected, hashers[i], &results->items[first + i]);
        if (member.n < c->n)
            operands_free(operands);
    }
    for (size_t i = 0; i < count; i++) {
        results->items[first + i].hash = hasher_finish(hashers[i]);
        check_golden(golden_of_case(goldens, c), &results->items[first + i]);
    }
    return true;
}

bool reference_hash(const struct test_case *c, struct hash *hash) {
    struct hasher *hasher = hasher_start();
    struct test_case member = *c;
    struct operands operands;
    for (member.n = case_shortest(c); member.n <= c->n && operands_create(&operands, &member);
         member.n++) {
        call_reference(&operands);
        view_hash_into(operands_output(&operands), hasher);
        operands_free(&operands);
    }
    *hash = hasher_finish(hasher);
    return member.n > c->n;
}
