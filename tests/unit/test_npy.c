#include "unit.h"

#include "call/npy.h"
#include "core/memory.h"
#include "core/random.h"

static bool read_dict(const char *dict, struct npy_header *header) {
    char bytes[512] = "\x93NUMPY\1";
    store_bits(bytes + 8, 2, strlen(dict));
    FILE *stream = fmemopen(bytes, (size_t)(stpcpy(bytes + 10, dict) - bytes), "rb");
    bool read = npy_read_header(stream, header);
    fclose(stream);
    return read;
}

TEST(headers_read_as_other_writers_spell_them) {
    struct npy_header header;
    assert_succeeds(
        read_dict("{\"shape\":(2L,3L),\"fortran_order\":True,\"descr\":\">c16\"}", &header));
    assert_ptr_equal(header.dtype, DTYPE(c128));
    assert_true(header.big_endian && header.shape.fortran_order);
    assert_int_equal(header.elements, 6);
}

TEST(bad_headers_name_their_cause) {
    const char *const bad[][2] = {
        {"{'descr': '<f4', 'shape': (1,)}", "damaged"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "damaged"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1,", "damaged"},
        {"{'descr': '<f4", "damaged"},
        {"{'descr': '<U3', 'fortran_order': False, 'shape': (1,)}", "'<U3'"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (0, 4611686018427387904)}",
         "overflows"},
        {"{'descr': '|u1', 'fortran_order': False, 'shape': (99999999999999999999,)}",
         "overflows"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct npy_header header;
        assert_fails_with(read_dict(bad[i][0], &header), bad[i][1]);
    }
}

/* An element's place in Fortran order, from its place in C order. */
static int64_t fortran_place(const struct shape *shape, int64_t place) {
    int64_t result = 0;
    for (int axis = shape->rank - 1; axis >= 0; place /= shape->lengths[axis--])
        result = result * shape->lengths[axis] + place % shape->lengths[axis];
    return result;
}

TEST(written_arrays_read_back_in_c_order) {
    static int32_t written[1 << 16], read[1 << 16];
    for (int32_t i = 0; i < (int32_t)COUNT_OF(written); i++)
        written[i] = i;
    uint64_t seed = 5;
    for (int trial = 0; trial < 100; trial++) {
        struct shape shape = {(int)random_below(&seed, 5), {0}, random_below(&seed, 2)};
        int64_t elements = 1;
        for (int axis = 0; axis < shape.rank; axis++)
            elements *= shape.lengths[axis] = (int64_t)random_below(&seed, 17);
        FILE *stream = tmpfile();
        npy_write(stream, &shape, (struct view){(char *)written, 4, elements, DTYPE(i32)});
        assert_int_equal((ftell(stream) - 4 * elements) % 64, 0);
        assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
        struct npy_header header;
        assert_succeeds(npy_read_header(stream, &header) &&
                        npy_read_data(stream, &header, true, (char *)read));
        assert_int_equal(header.elements, elements);
        for (int64_t i = 0; i < elements; i++)
            assert_int_equal(read[i], shape.fortran_order ? fortran_place(&shape, i) : i);
        fclose(stream);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_read_as_other_writers_spell_them),
        cmocka_unit_test(bad_headers_name_their_cause),
        cmocka_unit_test(written_arrays_read_back_in_c_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
