#include "codegen/emit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "codegen/emit_body.h"
#include "codegen/lower.h"
#include "core/embedded.h"
#include "core/memory.h"
#include "core/text.h"

#define KERNEL_PARAMETERS "char **args, const ptrdiff_t *dims, const ptrdiff_t *steps"
#define LOOP_PARAMETERS "char **args, const ptrdiff_t *dims"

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
    AUTO_FREE char *pasted = NULL;
    struct text_stream text;
    fprintf(text_open(&text), "#define VEC_DTYPE %s\n\n", recipe_lanes(recipe)->name);
    paste_header(text.stream, "codegen/runtime/extreme.h", &pasted);
    paste_header(text.stream, "codegen/runtime/sum.h", &pasted);
    return text_close(&text);
}

const char *runtime_text(const char *name) {
    AUTO_FREE char *path = format_text("codegen/runtime/%s", name);
    return embedded_text(embedded_headers, path);
}

char *emit_flags(const struct recipe *recipe, const struct variant *variant) {
    /* Repeat's copies of single pieces are the only loops that are left to the compiler. */
    return format_text("%s -ffp-contract=off -fno-math-errno -fno-strict-aliasing "
                       "-falign-functions=64 -falign-loops=64%s%s",
                       recipe->op == FORMULA(repeat) ? "-O3" : "-O2 -fno-tree-vectorize",
                       *variant->flags ? " " : "", variant->flags);
}

static void open_kernel(FILE *stream, const char *name) {
    fprintf(stream, "void kbench_%s(" KERNEL_PARAMETERS ", void *data) {\n    (void)data;\n", name);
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
    fprintf(stream, "    if (dims[2] == %" PRId64, recipe->chunk);
    if (recipe->count != NOT_FIXED)
        fprintf(stream, " && steps[1] == 0 && UNALIGNED(int64_t, args[1]) == %" PRId64,
                recipe->count);
    if (fast->one_lane)
        fprintf(stream, ")\n        %s_loop(args, dims, steps);\n", name);
    else
        fprintf(stream,
                " &&\n        dims[0] * dims[1] >= LANES)\n"
                "        fast_spread(%s_loop, %" PRId64 ", args, dims[0] * dims[1]);\n",
                name, recipe->count);
    fprintf(stream, "    else\n        %s_slow(args, dims, steps);\n}\n", name);
}

static const char *driver_name(const struct formula *op) {
    return op->reduction ? op->reduction->name : "map";
}

static void emit_slow_path(FILE *stream, const struct recipe *recipe, const char *name) {
    const struct formula *op = recipe->op;
    struct program program = recipe_lower(recipe, false);
    fprintf(stream, "/* Any layout, an element at a time. */\n");
    fprintf(stream, "%s vec %s_element(char **args, const ptrdiff_t *steps, ptrdiff_t i) {\n",
            op->reduction ? "OUTLINE" : "INLINE", name);
    emit_formula(stream, &program, "load");
    ir_free(&program);
    fprintf(stream, "}\n\nOUTLINE void %s_slow(" KERNEL_PARAMETERS ") {\n", name);
    fprintf(stream, "    slow_%s(%s_element, args, dims[0], steps, %d);\n}\n\n", driver_name(op),
            name, op->inputs);
}

/* Gives a bit for each scalar that must not be a NaN. */
static unsigned emit_fast_functions(FILE *stream, const struct recipe *recipe,
                                    const struct program *fast, const char *name) {
    bool in_order = recipe_sums_in_order(recipe);
    struct program plain = recipe_lower(recipe, true);
    fprintf(stream, "/* The fast path's layout. */\nINLINE vec %s_at(char **args, ptrdiff_t i) {\n",
            name);
    unsigned never_nan = emit_formula(stream, &plain, in_order ? "load_part" : "load");
    ir_free(&plain);
    if (in_order) {
        fprintf(stream,
                "}\n\nOUTLINE void %s_leaves(char **args, ptrdiff_t *cursor, void *leaves) {\n"
                "    add_leaves(%s_at, args, cursor, leaves);\n",
                name, name);
    } else {
        fprintf(stream, "}\n\nINLINE void %s_loop(" LOOP_PARAMETERS ") {\n", name);
        emit_loops(stream, fast, false);
    }
    if (recipe->streaming) {
        fprintf(stream, "}\n\nINLINE void %s_streaming_loop(" LOOP_PARAMETERS ") {\n", name);
        emit_loops(stream, fast, true);
    }
    fputs("}\n\n", stream);
    return never_nan;
}

static void emit_condition(FILE *stream, const struct recipe *recipe, unsigned never_nan) {
    const struct formula *op = recipe->op;
    fprintf(stream, "    if (LIKELY(dims[0] >= LANES%s",
            recipe_sums_in_order(recipe) ? " && dims[0] >= GROUP" : "");
    for (int k = 0; k < op->inputs + !op->reduction; k++) {
        fprintf(stream, " &&\n               steps[%d] == %td", k, recipe->steps[k]);
        if (never_nan >> k & 1)
            fprintf(stream, " && !any(is_nan(load_splat(args[%d])))", k);
    }
    fputs("))\n", stream);
}

/* The length at which a call's operands take up so many bytes of cache. */
static size_t length_at(const struct recipe *recipe, size_t footprint) {
    enum { LINE_BYTES = 64 };
    size_t each = 0;
    for (int k = 0; k <= recipe->op->inputs; k++)
        each += (size_t)MIN(labs(recipe->steps[k]), LINE_BYTES);
    return footprint / MAX(each, 1);
}

/* The kernel looks at each call's length before it uses a trick that suits only long ones. */
static void emit_thresholds(FILE *stream, const struct recipe *recipe, const char *name) {
    const struct strategy *strategy = strategy_default();
    if (recipe->streaming)
        fprintf(stream,
                "        .streaming_loop = %s_streaming_loop,\n        .streaming_from = %zu,\n",
                name, length_at(recipe, MIN(strategy->streaming_bytes, streaming_threshold())));
    if (recipe->far && strategy->fronts > 1)
        fprintf(stream, "        .fronts = %d,\n        .fronts_from = %zu,\n", strategy->fronts,
                length_at(recipe, strategy->fronts_bytes));
}

static void emit_expression(FILE *stream, const struct recipe *recipe, const struct program *fast,
                            const char *name) {
    const struct formula *op = recipe->op;
    bool in_order = recipe_sums_in_order(recipe);
    emit_slow_path(stream, recipe, name);
    unsigned never_nan = emit_fast_functions(stream, recipe, fast, name);
    open_kernel(stream, name);
    const char *loop = in_order ? "leaves" : "loop";
    fprintf(stream,
            "    static const struct fast_path path = {\n        .inputs = %d,\n"
            "        .at = %s_at,\n        .%s = %s_%s,\n",
            op->inputs, name, loop, name, loop);
    emit_thresholds(stream, recipe, name);
    if (op->reduction)
        fprintf(stream, "        .element = %s_element,\n", name);
    for (int k = 0; k <= op->inputs; k++)
        fprintf(stream, "%s%td", k ? ", " : "    };\n    static const ptrdiff_t fast_steps[] = {",
                recipe->steps[k]);
    fputs("};\n", stream);
    emit_condition(stream, recipe, never_nan);
    fprintf(stream,
            "        fast_%s%s(&path, args, dims[0], fast_steps);\n"
            "    else\n        %s_slow(args, dims, steps);\n}\n",
            in_order ? "ordered_" : "", driver_name(op), name);
}

bool emit_kernel(FILE *stream, const struct recipe *recipe, const char *name) {
    struct program fast;
    bool valid = recipe_program(recipe, &fast);
    if (valid)
        (recipe->op == FORMULA(repeat) ? emit_repeat : emit_expression)(stream, recipe, &fast,
                                                                        name);
    ir_free(&fast);
    return valid;
}
