#include "codegen/lower.h"

enum { MOST_SPREAD = 64 };

static int open_loop(struct program *program, struct ir_index length) {
    return ir_append(program, (struct instruction){IR_LOOP, IR_INDEX, .index = length, .step = 1});
}

static void close_loop(struct program *program) {
    ir_append(program, (struct instruction){.code = IR_END});
}

static struct ir_index dim(struct program *program, int which) {
    return ir_register(ir_append(program, (struct instruction){IR_DIM, IR_INDEX, .arg = which}));
}

static int load(struct program *program, enum ir_type type, int arg, struct ir_index index) {
    return ir_append(program, (struct instruction){IR_LOAD, type, .arg = arg, .index = index});
}

static void store(struct program *program, struct ir_index index, int value) {
    ir_append(program, (struct instruction){IR_STORE, .operands = {value},
                                            .arg = program->op->inputs, .index = index});
}

static void update(struct program *program, const struct formula *op, int accumulator, int value) {
    ir_append(program, (struct instruction){IR_UPDATE, .op = op, .operands = {accumulator, value}});
}

static uint64_t identity_of(const struct formula *reduction, const struct dtype *dtype) {
    if (reduction == FORMULA(sum))
        return 0;
    bool lowest = reduction == FORMULA(max);
    if (is_float(dtype))
        return infinity_bits(dtype) | (lowest ? sign_bit(dtype) : 0);
    return (lowest ? 0 : all_bits(dtype)) ^ (dtype->kind == 'i' ? sign_bit(dtype) : 0);
}

/* Lowers each node that has no register yet and can be had: outside a loop, only the scalars. */
static void lower_nodes(struct program *program, const struct expression *expression, int loop,
                        int *registers) {
    for (int i = 0; i < expression->count; i++) {
        const struct node *node = &expression->nodes[i];
        struct instruction it = {node->op ? IR_CALL : IR_CONSTANT, IR_VALUE, .op = node->op};
        bool ready = node->kind != NODE_INPUT || loop || program->steps[node->input] == 0;
        for (int k = 0; node->op && k < node->op->inputs; k++)
            ready &= (it.operands[k] = registers[node->operands[k]]) != 0;
        if (registers[i] || !ready)
            continue;
        if (node->kind == NODE_NUMBER)
            number_bits(node->number, program->dtype, &it.bits);
        registers[i] = node->kind == NODE_INPUT
                           ? load(program, IR_VALUE, node->input, ir_register(loop))
                           : ir_append(program, it);
    }
}

struct program lower_expression(const struct expression *expression, const struct dtype *dtype,
                                const ptrdiff_t *steps) {
    struct program program = {.op = &expression->op, .dtype = dtype};
    const struct formula *reduction = expression->op.reduction;
    program.independent = !reduction;
    for (int k = 0; k <= expression->op.inputs; k++)
        program.steps[k] = steps ? steps[k] : ANY_STEP;
    int registers[MAX_NODES] = {0}, total = 0;
    struct ir_index vectors = dim(&program, 0);
    lower_nodes(&program, expression, 0, registers);
    if (reduction)
        total =
            ir_append(&program, (struct instruction){IR_ACCUMULATOR, IR_PARTIAL, .op = reduction,
                                                     .bits = identity_of(reduction, dtype)});
    int i = open_loop(&program, vectors);
    lower_nodes(&program, expression, i, registers);
    int value = registers[expression->count - 1];
    if (reduction)
        update(&program, reduction, total,
               ir_append(&program, (struct instruction){IR_CALL, IR_PARTIAL, .op = reduction,
                                                        .operands = {value}}));
    else
        store(&program, ir_register(i), value);
    close_loop(&program);
    if (reduction)
        store(&program, (struct ir_index){0}, total);
    return program;
}

/* With a shared count the rows run together, and one vector of chunks gives `count` of them. */
static void lower_spread(struct program *program, int64_t count) {
    int i = open_loop(program, dim(program, 0));
    int chunks = load(program, IR_VALUE, 0, ir_register(i));
    int k = open_loop(program, (struct ir_index){.offset = count});
    int copies =
        ir_append(program, (struct instruction){IR_SPREAD, IR_VALUE, .operands = {chunks},
                                                .bits = (uint64_t)count, .index = ir_register(k)});
    store(program, (struct ir_index){.terms = {{i, count}, {k, 1}}}, copies);
    close_loop(program);
    close_loop(program);
}

static void lower_copies(struct program *program, int64_t fixed_pieces, int64_t count) {
    const struct instruction cursor = {IR_ACCUMULATOR, IR_INDEX, .op = FORMULA(add)};
    struct ir_index rows = dim(program, 0), n = dim(program, 1), pieces = {.offset = fixed_pieces};
    if (fixed_pieces == NOT_FIXED)
        pieces = dim(program, 2);
    int advance = fixed_pieces == NOT_FIXED
                      ? pieces.terms[0].reg
                      : ir_append(program, (struct instruction){IR_CONSTANT, IR_INDEX,
                                                                .bits = (uint64_t)fixed_pieces});
    int from = ir_append(program, cursor), to = ir_append(program, cursor);
    open_loop(program, rows);
    int i = open_loop(program, n);
    open_loop(program, count == NOT_FIXED ? ir_register(load(program, IR_INDEX, 1, ir_register(i)))
                                          : (struct ir_index){.offset = count});
    int piece = open_loop(program, pieces);
    int value = load(program, IR_VALUE, 0, (struct ir_index){.terms = {{from, 1}, {piece, 1}}});
    store(program, (struct ir_index){.terms = {{to, 1}, {piece, 1}}}, value);
    close_loop(program);
    update(program, FORMULA(add), to, advance);
    close_loop(program);
    update(program, FORMULA(add), from, advance);
    close_loop(program);
    close_loop(program);
}

const struct dtype *repeat_piece(int64_t chunk) {
    return DTYPE(u8) + (chunk == NOT_FIXED ? 0 : __builtin_ctzll(chunk | 8));
}

struct program lower_repeat(int64_t chunk, int64_t count) {
    const struct dtype *piece = repeat_piece(chunk);
    struct program program = {
        .op = FORMULA(repeat),
        .dtype = piece,
        .steps = {piece->size, count == NOT_FIXED ? ANY_STEP : 0, piece->size},
        .one_lane = chunk != piece->size || count < 1 || count > MOST_SPREAD};
    if (program.one_lane)
        lower_copies(&program, chunk == NOT_FIXED ? NOT_FIXED : chunk / piece->size, count);
    else
        lower_spread(&program, count);
    return program;
}
