#include "codegen/emit.h"

#include <inttypes.h>

#include "codegen/emit_body.h"
#include "codegen/lower.h"
#include "core/embedded.h"
#include "core/memory.h"
#include "core/text.h"

#define KERNEL_PARAMETERS "char **args, const ptrdiff_t *dims, const ptrdiff_t *steps"
#define LOOP_PARAMETERS "char **args, const ptrdiff_t *dims, const struct picker *pickers"

extern const struct embedded_file embedded_headers[];

/* Puts each of the project's headers in the place of its first #include. */
static void paste_header(FILE *stream, const char *name, char **pasted) {
    AUTO_FREE char *mark = format_text("<%s>", name);
    if (*pasted && strstr(*pasted, mark))
        return;
    append_text(pasted, "%s", mark);
    AUTO_FREE char *text = copy_text(embedded_text(embedded_headers, name));
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (after_prefix(line, "#include \""))
            paste_header(stream, strtok_r(strchr(line, '"'), "\"", &line), pasted);
        else if (!after_prefix(line, "#pragma once") && (*line || rest))
            fprintf(stream, "%s\n", line);
    }
}

char *emit_prelude(const struct recipe *recipe) {
    struct program program = recipe_lower(recipe, true);
    AUTO_FREE char *pasted = NULL;
    struct text_stream text;
    fprintf(text_open(&text), "#define VEC_DTYPE %s\n\n", program.dtype->name);
    paste_header(text.stream, "codegen/runtime.h", &pasted);
    ir_free(&program);
    return text_close(&text);
}

char *emit_flags(const struct recipe *recipe, const struct variant *variant) {
    /* Repeat's copies of single pieces are the only loops that are left to the compiler. */
    return format_text("%s -ffp-contract=off -fno-math-errno -fno-strict-aliasing "
                       "-falign-functions=64 -falign-loops=64%s%s",
                       recipe->op == OP(repeat) ? "-O3" : "-O2 -fno-tree-vectorize",
                       *variant->flags ? " " : "", variant->flags);
}

static void open_kernel(FILE *stream, const char *name) {
    fprintf(stream, "void kbench_%s(" KERNEL_PARAMETERS ", void *data) {\n", name);
}

static void close_kernel(FILE *stream, const char *name) {
    fprintf(stream, "        %s_slow(args, dims, steps);\n}\n", name);
}

static void emit_repeat(FILE *stream, const struct recipe *recipe, const struct program *fast,
                        const char *name) {
    struct program slow = recipe_lower(recipe, false);
    fprintf(stream, "/* Any chunk and any counts. */\n");
    fprintf(stream, "OUTLINE void %s_slow(" KERNEL_PARAMETERS ") {\n", name);
    fputs("    typedef uint8_t ulane;\n", stream);
    emit_loops(stream, &slow, false);
    ir_free(&slow);
    fprintf(stream, "}\n\nINLINE void %s_loop(%s) {\n", name,
            fast->one_lane ? KERNEL_PARAMETERS : LOOP_PARAMETERS);
    emit_loops(stream, fast, false);
    fputs("}\n\n", stream);
    open_kernel(stream, name);
    fputs("    if (dims[0] == 0 || dims[2] == 0 || dims[3] == 0)\n        return;\n", stream);
    fprintf(stream, "    bool suited = dims[2] == %" PRId64, recipe->chunk);
    if (recipe->count != NOT_FIXED)
        fprintf(stream, " && steps[1] == 0 && UNALIGNED(int64_t, args[1]) == %" PRId64,
                recipe->count);
    if (fast->one_lane)
        fprintf(stream, ";\n    if (suited)\n        %s_loop(args, dims, steps);\n    else\n",
                name);
    else
        fprintf(stream, ";\n    if (!suited || !fast_spread(%s_loop, %" PRId64 ", args, dims))\n",
                name, recipe->count);
    close_kernel(stream, name);
}

/* Makes a last input of the bits that tell which of the others are scalars. */
static void emit_scalar_bits(FILE *stream, int inputs) {
    fprintf(stream,
            "    ulane scalars = 0;\n"
            "    char *all_args[%1$d + 2] = {[%1$d] = (char *)&scalars, args[%1$d]};\n"
            "    ptrdiff_t all_steps[%1$d + 2] = {[%1$d] = 0, steps[%1$d]};\n"
            "    for (int k = 0; k < %1$d; k++) {\n"
            "        all_args[k] = args[k], all_steps[k] = steps[k];\n"
            "        scalars |= (ulane)((steps[k] == 0) << k);\n"
            "    }\n"
            "    args = all_args, steps = all_steps;\n",
            inputs);
}

static void emit_slow_path(FILE *stream, const struct recipe *recipe, const char *name) {
    const struct op *op = recipe->op;
    struct program program = recipe_lower(recipe, false);
    bool asks = formula_asks_for_scalars(&program);
    fprintf(stream, "/* Any layout. */\n%s vec %s_slow_formula(const vec *in) {\n",
            op->reduction ? "OUTLINE" : "INLINE", name);
    emit_formula(stream, &program);
    ir_free(&program);
    fprintf(stream, "}\n\nOUTLINE void %s_slow(" KERNEL_PARAMETERS ") {\n", name);
    if (asks)
        emit_scalar_bits(stream, op->inputs);
    fprintf(stream, "    const struct plan plan = {.op = %s_slow_formula, .inputs = %d};\n", name,
            op->inputs + asks);
    if (op->reduction)
        fprintf(stream, "    reduce_%s(plan, LAYOUT_ANY, ", op->reduction->name);
    else
        fputs("    map_singly(plan, ", stream);
    fputs("args, dims[0], steps);\n}\n\n", stream);
}

static void emit_expression(FILE *stream, const struct recipe *recipe, const struct program *fast,
                            const char *name) {
    const struct op *op = recipe->op;
    bool in_order = recipe_sums_in_order(recipe);
    emit_slow_path(stream, recipe, name);
    struct program plain = recipe_lower(recipe, true);
    fprintf(stream, "/* The fast path's layout. */\nINLINE vec %s_formula(const vec *in) {\n",
            name);
    unsigned never_nan = emit_formula(stream, &plain);
    ir_free(&plain);
    if (!in_order) {
        fprintf(stream, "}\n\nINLINE void %s_loop(" LOOP_PARAMETERS ") {\n", name);
        emit_loops(stream, fast, recipe->streaming);
    }
    fputs("}\n\n", stream);
    open_kernel(stream, name);
    fprintf(stream,
            "    static const struct fast_path path = {\n"
            "        .plan = {.op = %s_formula, .inputs = %d, .scalars = %#x, .stores = %s},\n",
            name, op->inputs, ir_scalars(fast),
            recipe->streaming ? "STORES_STREAMING" : "STORES_CACHED");
    if (!in_order)
        fprintf(stream, "        .loop = %s_loop,\n", name);
    for (int k = 0; k <= op->inputs; k++)
        fprintf(stream, "%s%td", k ? ", " : "        .steps = {", recipe->steps[k]);
    fprintf(stream, "},\n        .never_nan = %#x};\n", never_nan);
    fprintf(stream, "    if (!fast_%s%s(&path, args, dims[0], steps))\n",
            in_order ? "ordered_" : "", op->reduction ? op->reduction->name : "map");
    close_kernel(stream, name);
}

bool emit_kernel(FILE *stream, const struct recipe *recipe, const char *name) {
    struct program fast;
    bool valid = recipe_program(recipe, &fast);
    if (valid)
        (recipe->op == OP(repeat) ? emit_repeat : emit_expression)(stream, recipe, &fast, name);
    ir_free(&fast);
    return valid;
}
