/* Whatever reads as a .npy file must be written and read back as the same array. */
#include "call/npy.h"
#include "fuzz.h"

enum { LARGEST_ARRAY = 1 << 20 };

/* The elements, to be freed, or NULL. */
static char *load(void *file, size_t size, bool to_c_order, struct npy_header *header) {
    FILE *stream = fmemopen(file, size, "r");
    EXPECT(stream);
    char *data = NULL;
    if (npy_read_header(stream, header) &&
        header->elements * header->dtype->size <= LARGEST_ARRAY) {
        data = allocate((size_t)(header->elements * header->dtype->size) + 1, 1);
        if (!npy_read_data(stream, header, to_c_order, data)) {
            free(data);
            data = NULL;
        }
    }
    fclose(stream);
    return data;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *file = input_text(data, size);
    struct npy_header first, second;
    AUTO_FREE char *transposed = load(file, size, true, &first);
    AUTO_FREE char *array = load(file, size, false, &first);
    EXPECT(!transposed == !array);
    if (!array)
        return 0;

    AUTO_FREE char *written = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&written, &length);
    const struct dtype *dtype = first.dtype;
    npy_write(stream, &first.shape, (struct view){array, dtype->size, first.elements, dtype});
    fclose(stream);

    AUTO_FREE char *again = load(written, length, false, &second);
    EXPECT(again && second.dtype == dtype);
    AUTO_FREE char *shape = shape_text(&first.shape);
    AUTO_FREE char *same_shape = shape_text(&second.shape);
    EXPECT(strcmp(shape, same_shape) == 0);
    EXPECT(first.shape.fortran_order == second.shape.fortran_order);
    EXPECT(memcmp(array, again, (size_t)(first.elements * dtype->size)) == 0);
    return 0;
}
