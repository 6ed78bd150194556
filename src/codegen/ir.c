#include "codegen/ir.h"

#include "core/memory.h"

int ir_append(struct program *program, struct instruction instruction) {
    instruction.result = instruction.type == IR_VOID ? 0 : ++program->registers;
    APPEND(program->items, program->count, instruction);
    return instruction.result;
}

void ir_free(struct program *program) {
    free(program->items);
    free(program->notes);
    *program = (struct program){0};
}

int ir_arity(const struct instruction *instruction) {
    int arity = 0;
    while (arity < MAX_ARITY && instruction->operands[arity])
        arity++;
    return arity;
}

int ir_loop_end(const struct program *program, int loop) {
    int end = loop;
    for (int depth = 1; depth > 0;) {
        enum ir_code code = program->items[++end].code;
        depth += (code == IR_LOOP) - (code == IR_END);
    }
    return end;
}

const struct instruction *ir_definition(const struct program *program, int reg) {
    for (int i = 0; reg && i < program->count; i++)
        if (program->items[i].result == reg)
            return &program->items[i];
    return NULL;
}

unsigned ir_scalars(const struct program *program) {
    unsigned scalars = 0;
    for (int k = 0; k < program->op->inputs; k++)
        scalars |= (unsigned)(program->steps[k] == 0) << k;
    return scalars;
}
