#include "verify/instructions.h"

#include <stdio.h>

#include "trace/tracer.h"

static bool find_in_block(const struct kernel *kernel, uintptr_t at, struct finding *finding) {
    uintptr_t start = (uintptr_t)kernel->function.address;
    while (is_same_code(at, start)) {
        struct code code = trace_original_code(at);
        struct requirement needed = instruction_requirement(&code);
        if (needed.features & ~kernel->contract.cpu) {
            *finding = (struct finding){FAULT_INSTRUCTION, .distance = (int64_t)(at - start),
                                        .expected = kernel->contract.cpu,
                                        .actual = needed.features & ~kernel->contract.cpu};
            snprintf(finding->name, sizeof finding->name, "%s", needed.instruction);
            return true;
        }
        struct machine_instruction it = decode_instruction(&code);
        if (it.flow > FLOW_COMPARE)
            break;
        at = it.next;
    }
    return false;
}

bool find_forbidden_instruction(const struct kernel *kernel, size_t from, struct finding *finding) {
    for (size_t hit = from; hit < trace_length(); hit++)
        if (trace_hit(hit)->starts_block && find_in_block(kernel, trace_hit(hit)->address, finding))
            return true;
    return false;
}

void sweep_check_instructions(struct sweep *sweep, size_t from) {
    static bool reported;
    struct finding finding;
    if (reported || !(sweep->contract.words & WORD_CPU) || !sweep->stage ||
        !find_forbidden_instruction(sweep->kernels, from, &finding))
        return;
    reported = true;
    sweep_fail(sweep, 0, &sweep->stage->call, &finding);
}
