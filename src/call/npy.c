#include "call/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/machine.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "core/threads.h"

enum { LONGEST_HEADER = 1 << 20, HEADER_ALIGNMENT = 64 };

static const char magic[] = "\x93NUMPY";

/* The header is a Python dict, read here by a cursor that skips white space. */
static bool take(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool take_string(const char **at, char *text, size_t size) {
    take(at, "u"); /* as Python 2 wrote them */
    if (!take(at, "'") && !take(at, "\""))
        return false;
    const char *end = strchr(*at, (*at)[-1]);
    if (!end)
        return false;
    snprintf(text, size, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static bool damaged(void) {
    return FAIL("its .npy header is damaged");
}

/* NumPy's one-letter codes and C-like names, with their sizes on 64-bit Linux. */
static const char *const other_spellings[DTYPE_COUNT] = {
    [DTYPE_f16] = " e half ",
    [DTYPE_f32] = " f single ",
    [DTYPE_f64] = " d double float float_ ",
    [DTYPE_i8] = " b byte ",
    [DTYPE_i16] = " h short ",
    [DTYPE_i32] = " i intc ",
    [DTYPE_i64] = " l q n p int int_ intp long longlong ",
    [DTYPE_u8] = " B ubyte ",
    [DTYPE_u16] = " H ushort ",
    [DTYPE_u32] = " I uintc ",
    [DTYPE_u64] = " L Q N P uint uintp ulong ulonglong ",
    [DTYPE_c64] = " F csingle ",
    [DTYPE_c128] = " D cdouble complex complex_ ",
    [DTYPE_bool] = " ? bool "};

/* NumPy has no bf16 of its own, and saves ml_dtypes' as raw items. */
bool npy_is_raw(const struct dtype *dtype) {
    return dtype == DTYPE(bf16);
}

static char kind_letter(const struct dtype *dtype) {
    return npy_is_raw(dtype) ? 'V' : dtype->kind;
}

static bool is_spelling_of(const struct dtype *dtype, const char *code) {
    AUTO_FREE char *word = format_text(" %s ", code);
    AUTO_FREE char *spellings = format_text(" %c%d %s%s", kind_letter(dtype), dtype->size,
                                            dtype->numpy_name, other_spellings[dtype->id] ?: " ");
    return !strchr(code, ' ') && strstr(spellings, word);
}

static bool parse_descr(const char **at, struct npy_header *header) {
    char descr[32];
    if (take(at, "["))
        return FAIL("it holds a structured array; save one field of it");
    if (!take_string(at, descr, sizeof descr))
        return damaged();
    header->big_endian = descr[0] == '>';
    const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
    if (*code == 'O' || after_prefix(code, "object"))
        return FAIL("it holds pickled Python objects; save an array of numbers");
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++) {
        if (is_spelling_of(dtype, code)) {
            header->dtype = dtype;
            return true;
        }
    }
    return FAIL("its dtype, '%s', is not one that kbench has", descr);
}

static bool parse_shape(const char **at, struct shape *shape) {
    if (!take(at, "("))
        return damaged();
    for (shape->rank = 0; !take(at, ")"); take(at, ",")) {
        if (!isdigit((unsigned char)**at))
            return damaged();
        if (shape->rank == MAX_RANK)
            return FAIL("it has more than %d dimensions", MAX_RANK);
        char *end;
        shape->lengths[shape->rank++] = strtoll(*at, &end, 10);
        *at = end + (*end == 'L'); /* as Python 2 wrote them */
    }
    return true;
}

static bool parse_dict(const char *at, struct npy_header *header) {
    bool has_order = false, has_shape = false;
    if (!take(&at, "{"))
        return damaged();
    for (; !take(&at, "}"); take(&at, ",")) {
        char key[32];
        if (!take_string(&at, key, sizeof key) || !take(&at, ":"))
            return damaged();
        if (strcmp(key, "descr") == 0) {
            if (!parse_descr(&at, header))
                return false;
        } else if (strcmp(key, "shape") == 0) {
            if (!parse_shape(&at, &header->shape))
                return false;
            has_shape = true;
        } else {
            header->shape.fortran_order = take(&at, "True");
            has_order = header->shape.fortran_order || take(&at, "False");
            if (strcmp(key, "fortran_order") != 0 || !has_order)
                return damaged();
        }
    }
    return (header->dtype && has_order && has_shape) || damaged();
}

/* As in NumPy, the lengths other than 0 must have a product that fits. */
static bool count_elements(struct npy_header *header) {
    int64_t bytes = header->dtype->size;
    int long_axes = 0;
    bool empty = false;
    for (int axis = 0; axis < header->shape.rank; axis++) {
        int64_t length = header->shape.lengths[axis];
        if (length == INT64_MAX || __builtin_mul_overflow(bytes, MAX(length, 1), &bytes))
            return FAIL("its shape overflows 64 bits");
        long_axes += length > 1;
        empty |= length == 0;
    }
    header->elements = empty ? 0 : bytes / header->dtype->size;
    header->shape.fortran_order &= long_axes > 1 && !empty;
    return true;
}

static bool read_exactly(FILE *stream, void *bytes, size_t length) {
    if (fread(bytes, 1, length, stream) == length)
        return true;
    return ferror(stream) ? FAIL("%s", strerror(errno)) : FAIL("it is truncated");
}

static bool check_file_length(FILE *stream, const struct npy_header *header) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    int64_t needed = header->elements * header->dtype->size, held = status.st_size - ftello(stream);
    return held >= needed ||
           FAIL("it is truncated: its shape needs %" PRId64 " bytes of data, and it has %" PRId64,
                needed, held);
}

bool npy_read_header(FILE *stream, struct npy_header *header) {
    *header = (struct npy_header){0};
    unsigned char start[8] = {0};
    bool whole = read_exactly(stream, start, sizeof start);
    if (memcmp(start, "PK\3\4", 4) == 0)
        return FAIL("it is a .npz archive; save one array of it with np.save");
    if (start[0] == 0x80)
        return FAIL("it is a pickle, not a .npy file; save the array with np.save");
    if (!ferror(stream) && memcmp(start, magic, strlen(magic)) != 0)
        return FAIL("it is not a .npy file");
    if (!whole)
        return false;
    if (start[6] < 1 || start[6] > 3)
        return FAIL("its .npy format version, %d, is not 1, 2 or 3", start[6]);
    uint32_t length = 0;
    if (!read_exactly(stream, &length, start[6] == 1 ? 2 : 4))
        return false;
    if (length > LONGEST_HEADER)
        return FAIL("its header is past the limit of %d bytes", LONGEST_HEADER);
    AUTO_FREE char *dict = allocate(length + 1, 1);
    return read_exactly(stream, dict, length) && parse_dict(dict, header) &&
           count_elements(header) && check_file_length(stream, header);
}

/* The file's first axis varies fastest; each element goes straight to its place in C order. */
static bool read_transposed(FILE *stream, const struct npy_header *header, char *data) {
    const struct shape *shape = &header->shape;
    int64_t size = header->dtype->size, steps[MAX_RANK], index[MAX_RANK] = {0}, place = 0;
    for (int64_t axis = shape->rank - 1, step = size; axis >= 0; step *= shape->lengths[axis--])
        steps[axis] = step;
    char piece[1 << 16];
    for (int64_t left = header->elements * size; left > 0; left -= (int64_t)sizeof piece) {
        int64_t length = MIN(left, (int64_t)sizeof piece);
        if (!read_exactly(stream, piece, (size_t)length))
            return false;
        for (const char *item = piece; item < piece + length; item += size) {
            memcpy(data + place, item, (size_t)size);
            for (int axis = 0; axis < shape->rank; axis++) {
                place += steps[axis];
                if (++index[axis] < shape->lengths[axis])
                    break;
                place -= steps[axis] * index[axis];
                index[axis] = 0;
            }
        }
    }
    return true;
}

struct file_copy {
    int descriptor;
    off_t start;
    char *data;
    _Atomic bool failed;
};

static void read_piece(void *context, int64_t from, int64_t length) {
    struct file_copy *it = context;
    if (pread(it->descriptor, it->data + from, (size_t)length, it->start + from) != length)
        it->failed = true;
}

/* Several cores copy a long file sooner. A pipe refuses that, and then, as after any failure, the
 * stream is read instead and gives the cause. */
static bool read_in_order(FILE *stream, char *data, size_t bytes) {
    struct file_copy reading = {fileno(stream), ftello(stream), data, false};
    if (reading.start >= 0) {
        work_in_pieces((int64_t)bytes, this_machine()->cores, read_piece, &reading);
        if (!reading.failed)
            return fseeko(stream, (off_t)bytes, SEEK_CUR) == 0 || FAIL("%s", strerror(errno));
    }
    return read_exactly(stream, data, bytes);
}

bool npy_read_data(FILE *stream, const struct npy_header *header, bool to_c_order, char *data) {
    size_t bytes = (size_t)header->elements * (size_t)header->dtype->size;
    if (!(to_c_order && header->shape.fortran_order ? read_transposed(stream, header, data)
                                                    : read_in_order(stream, data, bytes)))
        return false;
    int size = header->dtype->part->size;
    for (char *at = data; header->big_endian && at < data + bytes; at += size)
        store_bits(at, size, __builtin_bswap64(load_bits(at, size)) >> (64 - 8 * size));
    return true;
}

char *shape_text(const struct shape *shape) {
    char *text = copy_text("(");
    for (int axis = 0; axis < shape->rank; axis++)
        append_text(&text, "%s%" PRId64, axis ? ", " : "", shape->lengths[axis]);
    append_text(&text, "%s)", shape->rank == 1 ? "," : "");
    return text;
}

static void write_bytes(void *stream, const void *bytes, size_t length) {
    write_long(stream, bytes, length);
}

void npy_write(FILE *stream, const struct shape *shape, struct view elements) {
    const struct dtype *dtype = elements.dtype;
    AUTO_FREE char *lengths = shape_text(shape);
    AUTO_FREE char *dict = format_text(
        "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': %s, }", dtype->size == 1 ? '|' : '<',
        kind_letter(dtype), dtype->size, shape->fortran_order ? "True" : "False", lengths);
    int preamble = (int)strlen(magic) + 4;
    int length = roundup(preamble + (int)strlen(dict) + 1, HEADER_ALIGNMENT) - preamble;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xff, length >> 8, length - 1, dict);
    view_read(elements, write_bytes, stream);
}
