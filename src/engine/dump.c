#include "engine/dump.h"

#include <inttypes.h>

#include "call/case_name.h"
#include "call/given.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/workers.h"

static struct shape shape_of(const struct stage *stage, int operand) {
    const struct op *op = stage->call.op;
    const struct operand *described = &op->operands[operand];
    const struct given *given = stage->call.given;
    struct shape shape = {.rank = stage->placed[operand].step ? described->rank : 0};
    if (given && operand < op->inputs)
        return given->shapes[operand];
    if (given && shape.rank && (op_has_one_length(op) || op_has_counts(op)))
        return given->out_shape;
    for (int i = 0; i < shape.rank; i++)
        shape.lengths[i] = dimension_length(described->shape[i], stage->layout.sizes);
    return shape;
}

void stage_write_npy(struct stage *stage, int operand, bool as_input, FILE *stream) {
    struct shape shape = shape_of(stage, operand);
    if (!as_input)
        stage_show_answer(stage);
    npy_write(stream, &shape, as_input ? stage->solution.inputs[operand] : stage->placed[operand]);
}

char *dump_path(const struct test_case *c, int64_t n, int operand, bool as_input) {
    AUTO_FREE char *folder = c->every_length ? format_text("length:%" PRId64 "/", n) : NULL;
    return format_text("%s%s%s.npy", folder ?: "", c->op->operands[operand].name,
                       !as_input && operand < c->op->inputs ? ".out" : "");
}

struct dump {
    const struct test_case *of;
    const char *folder;
    struct stage *stage; /* NULL to check the files' names, and write nothing */
};

static bool dump_file(const struct dump *dump, int64_t n, int operand, bool as_input) {
    AUTO_FREE char *name = dump_path(dump->of, n, operand, as_input);
    AUTO_FREE char *path = format_text("%s/%s", dump->folder, name);
    if (!dump->stage)
        return check_not_an_input(path);
    AUTO_FREE char *folder = format_text("%.*s", (int)(strrchr(path, '/') - path), path);
    struct output_file file;
    if (!make_directories(folder, 0777) || !output_open(&file, path))
        return false;
    file.unsynced = true;
    stage_write_npy(dump->stage, operand, as_input, file.stream);
    return output_commit(&file);
}

static bool dump_files(const struct dump *dump) {
    const struct test_case *c = dump->of;
    bool written = true;
    EACH_LENGTH (n, c) {
        written = written && (!dump->stage || stage_set_case(dump->stage, c, n, op_needs(c->op)));
        EACH_INPUT (i, c->op)
            written = written && dump_file(dump, n, i, true);
        EACH_OUTPUT (i, c->op)
            written = written && dump_file(dump, n, i, false);
    }
    return written;
}

static bool dump_staged(void *context) {
    static struct stage stage;
    struct dump *dump = context;
    dump->stage = &stage;
    return dump_files(dump);
}

bool dump_case(const struct test_case *c, const char *folder, bool nested) {
    const struct op *op = c->op;
    for (int input = 0; input < op->output; input++)
        EACH_OUTPUT (i, op)
            if (strcmp(op->operands[input].name, op->operands[i].name) == 0)
                return FAIL("%s.npy is for the result, so give the input '%s' another name",
                            op->operands[i].name, op->operands[i].name);
    AUTO_FREE char *name = case_name(c, NULL);
    AUTO_FREE char *below = format_text("%s/%s", folder, name);
    struct dump dump = {c, nested ? below : folder, NULL};
    return dump_files(&dump) &&
           try_in_worker(dump_staged, &dump, "the reference", "on a case to dump");
}

static void hash_with_one_nan(struct view view, struct hasher *hasher) {
    const struct dtype *part = view.dtype->part;
    char piece[4096];
    int64_t parts = view.length * dtype_parts(view.dtype),
            most = (int64_t)sizeof piece / part->size;
    for (int64_t first = 0; first < parts; first += most) {
        int64_t count = parts - first < most ? parts - first : most;
        for (int64_t i = 0; i < count; i++) {
            uint64_t bits = view_bits(view, first + i);
            store_bits(piece + i * part->size, part->size,
                       bits_are_nan(part, bits) ? infinity_bits(part) | quiet_bit(part) : bits);
        }
        hasher_add(hasher, piece, (size_t)(count * part->size));
    }
}

/* The same C gives other NaNs on x86 and on ARM, and a user's golden hashes must hold on both. */
void stage_hash_into(const struct stage *stage, struct hasher *hasher) {
    EACH_OUTPUT (i, stage->call.op)
        if (stage->call.op->reference.library && is_float(stage->placed[i].dtype->part))
            hash_with_one_nan(stage->placed[i], hasher);
        else
            view_hash_into(stage->placed[i], hasher);
}

struct hashing {
    const struct test_case *of;
    struct hash hash;
};

static bool hash_answers(void *context) {
    static struct stage stage;
    struct hashing *hashing = context;
    struct hasher *hasher = hasher_start();
    EACH_LENGTH (n, hashing->of) {
        if (!stage_set_case(&stage, hashing->of, n, op_needs(hashing->of->op)))
            return false;
        stage_show_answer(&stage);
        stage_hash_into(&stage, hasher);
    }
    hashing->hash = hasher_finish(hasher);
    return true;
}

bool reference_hash(const struct test_case *c, struct hash *hash) {
    struct hashing *hashing = shared_allocate(1, sizeof *hashing);
    hashing->of = c;
    bool hashed = try_in_worker(hash_answers, hashing, "the reference", "on a golden case");
    *hash = hashing->hash;
    shared_free(hashing, 1, sizeof *hashing);
    return hashed;
}
