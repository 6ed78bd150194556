#include "codegen/emit_body.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/text.h"

struct emitter {
    FILE *stream;
    const struct program *program;
    bool streaming;
    unsigned never_nan;
    int square_roots;
};

static const struct instruction *operand(const struct program *program,
                                         const struct instruction *it, int k) {
    return ir_definition(program, it->operands[k]);
}

/* A bit for each input that either bound of a clip depends on. */
static unsigned bound_inputs(const struct program *program, const struct instruction *clip) {
    AUTO_FREE unsigned *inputs = allocate(program->registers + 1, sizeof *inputs);
    for (const struct instruction *it = program->items; it < clip; it++)
        for (int k = 0; k < MAX_ARITY && it->result; k++)
            inputs[it->result] |= it->code == IR_LOAD ? 1U << it->arg : inputs[it->operands[k]];
    return inputs[clip->operands[1]] | inputs[clip->operands[2]];
}

static bool has_default_fills(const struct program *program, const struct instruction *it) {
    if (it->op != FORMULA(nan_to_num))
        return false;
    uint64_t largest = infinity_bits(program->dtype) - 1;
    const uint64_t fills[] = {0, largest, largest | sign_bit(program->dtype)};
    for (int k = 1; k < MAX_ARITY; k++)
        if (operand(program, it, k)->code != IR_CONSTANT ||
            operand(program, it, k)->bits != fills[k - 1])
            return false;
    return true;
}

/* How many operands the C call takes. */
static int passed_operands(const struct program *program, const struct instruction *it) {
    return has_default_fills(program, it) ? 1 : ir_arity(it);
}

static bool is_needed(const struct program *program, const struct instruction *wanted) {
    for (const struct instruction *it = wanted; it < program->items + program->count; it++)
        for (int k = 0; k < MAX_ARITY; k++)
            if (wanted->code != IR_CONSTANT ||
                (it->operands[k] == wanted->result && k < passed_operands(program, it)))
                return true;
    return false;
}

static bool is_number(const struct program *program, const struct instruction *it) {
    return it->code == IR_CONSTANT && !bits_are_nan(program->dtype, it->bits);
}

static bool is_never_nan(struct emitter *emitter, const struct instruction *it) {
    const struct program *program = emitter->program;
    if (it->code == IR_LOAD && program->steps[it->arg] == 0) {
        emitter->never_nan |= 1U << it->arg;
        return true;
    }
    return is_number(program, it) || has_default_fills(program, it);
}

static bool is_arithmetic(const struct formula *op) {
    return op == FORMULA(add) || op == FORMULA(subtract) || op == FORMULA(multiply) ||
           op == FORMULA(divide);
}

/* The suffix of a cheaper form of the op that applies here, if there is one. */
static const char *shortcut(struct emitter *emitter, const struct instruction *it) {
    const struct program *program = emitter->program;
    const struct formula *op = it->op;
    if (has_default_fills(program, it))
        return "_default";
    if (op->kind == KIND_CLIP)
        return bound_inputs(program, it) & ~ir_scalars(program) ? "" : "_scalars";
    if (op == FORMULA(sqrt)) /* two circuits are faster than one */
        return ++emitter->square_roots % 3 == 0 ? "_alternate" : "";
    bool any_nan_will_do = program->op->reduction && program->steps[0] != ANY_STEP;
    return is_arithmetic(op) && is_float(program->dtype) &&
                   (any_nan_will_do || it->operands[0] == it->operands[1] ||
                    is_never_nan(emitter, operand(program, it, 0)) ||
                    is_never_nan(emitter, operand(program, it, 1)))
               ? "_one_nan"
               : "";
}

static void emit_named_call(struct emitter *emitter, const struct instruction *it,
                            const char *prefix, const char *suffix) {
    fprintf(emitter->stream, "%s_%s%s", prefix, it->op->name, suffix);
    for (int k = 0; k < passed_operands(emitter->program, it); k++)
        fprintf(emitter->stream, "%sr%d", k ? ", " : "(", it->operands[k]);
    fputc(')', emitter->stream);
}

/* The add or subtract of halves that this instruction clips between two constants, or NULL. */
static const struct instruction *clipped_sum(const struct program *program,
                                             const struct instruction *it) {
    if (it->op != FORMULA(clip) || !is_half(program->dtype))
        return NULL;
    const struct instruction *sum = operand(program, it, 0);
    return (sum->op == FORMULA(add) || sum->op == FORMULA(subtract)) &&
                   is_number(program, operand(program, it, 1)) &&
                   is_number(program, operand(program, it, 2))
               ? sum
               : NULL;
}

static void emit_call(struct emitter *emitter, const struct instruction *it) {
    const struct program *program = emitter->program;
    unsigned bounds = it->op->kind == KIND_CLIP ? bound_inputs(program, it) : 0;
    if (bounds && program->steps[0] == ANY_STEP) {
        for (; bounds; bounds &= bounds - 1)
            fprintf(emitter->stream, "steps[%d] == 0 %s ", __builtin_ctz(bounds),
                    bounds & (bounds - 1) ? "&&" : "?");
        emit_named_call(emitter, it, "op", "_scalars");
        fputs(" : ", emitter->stream);
    }
    const struct instruction *sum = clipped_sum(program, it);
    if (sum)
        fprintf(emitter->stream, "clip_sum(%s_of%s, r%d, r%d, r%d, r%d)", sum->op->name,
                *shortcut(emitter, sum) ? "_one_nan" : "_reals", sum->operands[0], sum->operands[1],
                it->operands[1], it->operands[2]);
    else if (it->op->reduction)
        emit_named_call(emitter, it, ir_arity(it) == 1 ? "start" : "join", "");
    else if (operand(program, it, 0)->type == IR_INDEX)
        fprintf(emitter->stream, "r%d + r%d", it->operands[0], it->operands[1]);
    else
        emit_named_call(emitter, it, "op", shortcut(emitter, it));
}

/* The compiler may see a bound, and drop the work for a NaN one. It must not see other numbers,
 * or it would turn x * 1 into x and leave a signalling NaN unquieted. */
static bool is_only_a_bound(const struct program *program, int reg) {
    for (const struct instruction *it = program->items; it < program->items + program->count; it++)
        for (int k = 0; k < MAX_ARITY; k++)
            if (it->operands[k] == reg && !(k > 0 && it->op && it->op->inputs > 2))
                return false;
    return true;
}

static void emit_constant(const struct emitter *emitter, const struct instruction *it) {
    const struct program *program = emitter->program;
    bool seen = !is_float(program->dtype) ||
                (is_number(program, it) && is_only_a_bound(program, it->result));
    if (it->type == IR_INDEX)
        fprintf(emitter->stream, "%" PRIu64, it->bits);
    else if (it->type == IR_PARTIAL)
        fprintf(emitter->stream, "start_%s(splat(%#" PRIx64 "))", it->op->name, it->bits);
    else
        fprintf(emitter->stream, "%s(%#" PRIx64 " /* %s */)", seen ? "splat" : "constant", it->bits,
                element_label(program->dtype, it->bits).text);
}

static void emit_load(FILE *stream, const struct program *program, int arg, const char *load,
                      const char *address) {
    ptrdiff_t step = program->steps[arg];
    if (step == 0 || step == ANY_STEP)
        fprintf(stream, "load_splat(%s)", address);
    else if (step == program->dtype->size)
        fprintf(stream, "%s(%s)", load, address);
    else
        fprintf(stream, "%s_at_step(%s, %td)", load, address, step);
}

static char *step_text(const struct program *program, int arg) {
    ptrdiff_t step = program->steps[arg];
    return step == ANY_STEP ? format_text("steps[%d]", arg) : format_text("%td", step);
}

static const char *kind_of_store(const struct emitter *emitter, const struct instruction *value) {
    bool rounded = value->op == FORMULA(sqrt) || value->op == FORMULA(square) ||
                   is_arithmetic(value->op) || clipped_sum(emitter->program, value);
    return emitter->streaming                                 ? "store_streaming"
           : rounded && emitter->program->dtype == DTYPE(f16) ? "store_narrowed"
                                                              : "store";
}

static void emit_memory(const struct emitter *emitter, const struct instruction *it) {
    const struct program *program = emitter->program;
    FILE *stream = emitter->stream;
    const struct instruction *value = it->code == IR_LOAD ? it : operand(program, it, 0);
    ptrdiff_t step = program->steps[it->arg];
    AUTO_FREE char *scale = step_text(program, it->arg);
    AUTO_FREE char *at = format_text("arg%d + (%s) * %s%s", it->arg, ir_index_label(it->index).text,
                                     program->one_lane ? "" : "LANES * ", scale);
    if (value->type == IR_PARTIAL)
        fprintf(stream, "*(partial_%s *)arg%d = r%d", value->op->name, it->arg, value->result);
    else if (program->one_lane && it->code == IR_LOAD)
        fprintf(stream, "UNALIGNED(%s, %s)", it->type == IR_INDEX ? "int64_t" : "ulane", at);
    else if (program->one_lane)
        fprintf(stream, "UNALIGNED(ulane, %s) = (ulane)r%d", at, value->result);
    else if (it->code == IR_LOAD)
        emit_load(stream, program, it->arg, "load", at);
    else if (step == program->dtype->size)
        fprintf(stream, "%s(%s, r%d)", kind_of_store(emitter, value), at, value->result);
    else
        fprintf(stream, "scatter(%s, %td, r%d)", at, step, value->result);
}

static void emit_loop_head(FILE *stream, const struct instruction *loop) {
    struct label length = ir_index_label(loop->index);
    fprintf(stream, "ROLLED for (ptrdiff_t r%d = ", loop->result);
    if (loop->after)
        fprintf(stream, "(%s) / %" PRId64 " * ", length.text, loop->after);
    fprintf(stream, "%" PRId64 "; r%d < %s", loop->after, loop->result, length.text);
    if (loop->step > 1)
        fprintf(stream, " - %" PRId64, loop->step - 1);
    fprintf(stream, "; r%d += %" PRId64 ") {", loop->result, loop->step);
}

static void emit_statement(struct emitter *emitter, const struct instruction *it) {
    FILE *stream = emitter->stream;
    if (it->type == IR_PARTIAL)
        fprintf(stream, "partial_%s ", it->op->name);
    else if (it->type != IR_VOID)
        fputs(it->type == IR_INDEX         ? "ptrdiff_t "
              : emitter->program->one_lane ? "ulane "
                                           : "vec ",
              stream);
    if (it->code != IR_STORE)
        fprintf(stream, "r%d = ", it->code == IR_UPDATE ? it->operands[0] : it->result);
    if (it->code == IR_CALL || it->code == IR_UPDATE)
        emit_call(emitter, it);
    else if (it->code == IR_LOAD || it->code == IR_STORE)
        emit_memory(emitter, it);
    else if (it->code == IR_DIM)
        fprintf(stream, "dims[%d]", it->arg);
    else if (it->code == IR_SPREAD)
        fprintf(stream, "spread(r%d, %" PRIu64 ", %s)", it->operands[0], it->bits,
                ir_index_label(it->index).text);
    else if (it->operands[0])
        fprintf(stream, "r%d", it->operands[0]);
    else
        emit_constant(emitter, it);
    fputc(';', stream);
}

void emit_loops(FILE *stream, const struct program *program, bool streaming) {
    struct emitter emitter = {stream, program, .streaming = streaming};
    for (int k = 0; k <= program->op->inputs; k++)
        fprintf(stream, "    char *%sarg%d = args[%d]; /* %s */\n",
                program->op == FORMULA(repeat) ? "restrict " : "", k, k,
                formula_operand_name(program->op, k));
    int depth = 1;
    for (const struct instruction *it = program->items; it < program->items + program->count;
         it++) {
        if (!is_needed(program, it))
            continue;
        depth -= it->code == IR_END;
        fprintf(stream, "%*s", 4 * depth, "");
        if (it->code == IR_LOOP)
            emit_loop_head(stream, it);
        else if (it->code == IR_END)
            fputc('}', stream);
        else
            emit_statement(&emitter, it);
        fputc('\n', stream);
        depth += it->code == IR_LOOP;
    }
}

unsigned emit_formula(FILE *stream, const struct program *program, const char *load) {
    struct emitter emitter = {.stream = stream, .program = program};
    const struct instruction *it = program->items;
    for (; it->code != IR_STORE && !(it->code == IR_CALL && it->op->reduction); it++) {
        if (it->type != IR_VALUE || !is_needed(program, it))
            continue;
        fputs("    ", stream);
        if (it->code == IR_LOAD) {
            AUTO_FREE char *step = step_text(program, it->arg);
            AUTO_FREE char *address = format_text("args[%d] + i * %s", it->arg, step);
            fprintf(stream, "vec r%d = ", it->result);
            emit_load(stream, program, it->arg, load, address);
            fprintf(stream, "; /* %s */", formula_operand_name(program->op, it->arg));
        } else {
            emit_statement(&emitter, it);
        }
        fputc('\n', stream);
    }
    fprintf(stream, "    return r%d;\n", it->operands[0]);
    return emitter.never_nan;
}
