#include <inttypes.h>

#include "codegen/ir.h"
#include "core/memory.h"
#include "core/text.h"

struct label ir_index_label(struct ir_index index) {
    AUTO_FREE char *text = NULL;
    for (const struct ir_term *term = index.terms; term < index.terms + IR_TERMS; term++) {
        if (term->reg && term->scale == 1)
            append_text(&text, " + r%d", term->reg);
        else if (term->reg)
            append_text(&text, " + %" PRId64 " * r%d", term->scale, term->reg);
    }
    if (index.offset || !text)
        append_text(&text, " + %" PRId64, index.offset);
    struct label label;
    snprintf(label.text, sizeof label.text, "%s", text + strlen(" + "));
    return label;
}

static void print_loop(FILE *stream, const struct instruction *loop) {
    struct label length = ir_index_label(loop->index);
    fprintf(stream, "for r%d < %s", loop->result, length.text);
    if (loop->after)
        fprintf(stream, ", from the last multiple of %" PRId64, loop->after);
    if (loop->step > 1)
        fprintf(stream, ", %" PRId64 " at a time", loop->step);
    fputc(':', stream);
}

static void print_operands(FILE *stream, const struct instruction *it) {
    for (int k = 0; k < ir_arity(it); k++)
        fprintf(stream, "%sr%d", k ? ", " : "(", it->operands[k]);
    fputc(')', stream);
}

static void print_instruction(FILE *stream, const struct program *program,
                              const struct instruction *it) {
    struct label bits = element_label(it->type == IR_INDEX ? DTYPE(i64) : program->dtype, it->bits);
    struct label index = ir_index_label(it->index);
    if (it->result || it->code == IR_UPDATE)
        fprintf(stream, "r%d = ", it->result ? it->result : it->operands[0]);
    switch (it->code) {
    case IR_CONSTANT:
        fputs(bits.text, stream);
        break;
    case IR_DIM:
        fprintf(stream, "dims[%d]", it->arg);
        break;
    case IR_LOAD:
    case IR_STORE:
        fprintf(stream, "%s[%s]", formula_operand_name(program->op, it->arg), index.text);
        if (it->code == IR_STORE)
            fprintf(stream, " = r%d", it->operands[0]);
        break;
    case IR_SPREAD:
        fprintf(stream, "spread(r%d, %" PRIu64 ")[%s]", it->operands[0], it->bits, index.text);
        break;
    case IR_ACCUMULATOR:
        fprintf(stream, "accumulator of %s, identity %s", it->op->name, bits.text);
        if (it->operands[0])
            fprintf(stream, ", from r%d", it->operands[0]);
        break;
    default:
        fputs(it->op->name, stream);
        print_operands(stream, it);
    }
}

void ir_print(FILE *stream, const struct program *program) {
    fprintf(stream, "%s %s; steps", program->one_lane ? "elements of" : "vectors of",
            program->dtype->name);
    for (int k = 0; k <= program->op->inputs; k++) {
        fprintf(stream, "%s %s ", k ? "," : ":", formula_operand_name(program->op, k));
        fprintf(stream, program->steps[k] == ANY_STEP ? "any" : "%td", program->steps[k]);
    }
    fputc('\n', stream);
    int depth = 0;
    for (const struct instruction *it = program->items; it < program->items + program->count;
         it++) {
        if (it->code == IR_END) {
            depth--;
            continue;
        }
        fprintf(stream, "%*s", 4 * depth, "");
        if (it->code == IR_LOOP)
            print_loop(stream, it);
        else
            print_instruction(stream, program, it);
        depth += it->code == IR_LOOP;
        fputc('\n', stream);
    }
    if (program->notes)
        fputs(program->notes, stream);
}
