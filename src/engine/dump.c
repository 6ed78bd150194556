#include "engine/dump.h"

#include "call/case_name.h"
#include "call/given.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/workers.h"

static const struct contract no_contract;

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

/* Each operand is a file; one that is both an input and an output has a second, NAME.out.npy. */
struct dump {
    const struct test_case *of;
    char *folder;
    struct dumped {
        char *path;
        int operand;
        bool as_input;
    } files[2 * MAX_OPERANDS];
    int count;
};

static bool dump_file(const struct test_case *c, struct dumped dumped, struct stage *stage) {
    struct output_file file;
    if (!output_open(&file, dumped.path))
        return false;
    EACH_LENGTH (n, c) {
        if ((c->every_length || !stage->call.op) && !stage_set_case(stage, c, n, &no_contract)) {
            output_discard(&file);
            return false;
        }
        stage_write_npy(stage, dumped.operand, dumped.as_input, file.stream);
    }
    return output_commit(&file);
}

static bool dump_files(void *context) {
    static struct stage stage;
    const struct dump *dump = context;
    bool written = make_directories(dump->folder, 0777);
    for (int i = 0; i < dump->count && written; i++)
        written = dump_file(dump->of, dump->files[i], &stage);
    return written;
}

static bool add_file(struct dump *dump, int operand, bool as_input) {
    const struct op *op = dump->of->op;
    const char *name = op->operands[operand].name;
    char *path = format_text("%s/%s%s.npy", dump->folder, name,
                             !as_input && operand < op->inputs ? ".out" : "");
    dump->files[dump->count++] = (struct dumped){path, operand, as_input};
    for (int i = 0; i < dump->count - 1; i++)
        if (strcmp(path, dump->files[i].path) == 0)
            return FAIL("%s.npy is for the result, so give the input '%s' another name", name,
                        name);
    return check_not_an_input(path);
}

bool dump_case(const struct test_case *c, const char *folder, bool nested) {
    AUTO_FREE char *name = case_name(c, NULL);
    struct dump dump = {.of = c,
                        .folder = nested ? format_text("%s/%s", folder, name) : copy_text(folder)};
    bool dumped = true;
    EACH_INPUT (i, c->op)
        dumped = dumped && add_file(&dump, i, true);
    EACH_OUTPUT (i, c->op)
        dumped = dumped && add_file(&dump, i, false);
    dumped = dumped && try_in_worker(dump_files, &dump, "the reference", "on a case to dump");
    for (int i = 0; i < dump.count; i++)
        free(dump.files[i].path);
    free(dump.folder);
    return dumped;
}

void stage_hash_into(const struct stage *stage, struct hasher *hasher) {
    EACH_OUTPUT (i, stage->call.op)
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
        if (!stage_set_case(&stage, hashing->of, n, &no_contract))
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
