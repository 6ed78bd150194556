/* NumPy's own compiled inner loops as a kbench plug-in. It starts Python only to find them. */
#include <Python.h>

#include <dlfcn.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

#include "kbench.h"

/* NumPy copies any other array into a buffer before it calls a loop. */
const char kbench_contract[] = "*: item-aligned";

struct loop {
    PyUFuncGenericFunction function;
    void *data;
};

enum {
    f16 = NPY_HALF,
    f32 = NPY_FLOAT32,
    f64 = NPY_FLOAT64,
    i8 = NPY_INT8,
    i16 = NPY_INT16,
    i32 = NPY_INT32,
    i64 = NPY_INT64,
    u8 = NPY_UINT8,
    u16 = NPY_UINT16,
    u32 = NPY_UINT32,
    u64 = NPY_UINT64
};

static PyObject *import_ufuncs(void) {
    /* Extension modules expect libpython's symbols to be global. */
    Dl_info python;
    dladdr((void *)Py_IsInitialized, &python);
    dlopen(python.dli_fname, RTLD_NOW | RTLD_GLOBAL);

    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    PyConfig_SetBytesString(&config, &config.executable, PYTHON_EXECUTABLE);
    Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    return PyImport_ImportModule(NPY_ABI_VERSION >> 24 > 1 ? "numpy._core.umath"
                                                           : "numpy.core.umath");
}

/* The loop whose operands all have this type. */
static struct loop find_loop(const char *name, int type) {
    static PyObject *ufuncs;
    if (!ufuncs)
        ufuncs = import_ufuncs();
    PyUFuncObject *ufunc = ufuncs ? (PyUFuncObject *)PyObject_GetAttrString(ufuncs, name) : NULL;
    for (int i = 0; ufunc && i < ufunc->ntypes; i++) {
        int matching = 0;
        for (int operand = 0; operand < ufunc->nargs; operand++)
            matching += ufunc->types[i * ufunc->nargs + operand] == type;
        if (matching == ufunc->nargs && ufunc->functions[i])
            return (struct loop){ufunc->functions[i], ufunc->data ? ufunc->data[i] : NULL};
    }
    PyErr_Print();
    fprintf(stderr, "NumPy has no loop of %s for type %d\n", name, type);
    exit(1);
}

/* As ufunc.reduce() does it: the binary loop, with the result as first input and as output. */
static void reduce(struct loop loop, char *x, ptrdiff_t n, ptrdiff_t step, char *out) {
    if (n > 0)
        loop.function((char *[]){out, x, out}, &n, (ptrdiff_t[]){0, step, 0}, loop.data);
}

#define ELEMENTWISE(loop, size) loop.function(args, dims, steps, loop.data)
#define FROM_ZERO(loop, size) reduce(loop, args[0], dims[0], steps[0], memset(args[1], 0, size))
#define FROM_FIRST(loop, size)                                                                     \
    reduce(loop, args[0] + steps[0], dims[0] - 1, steps[0], memcpy(args[1], args[0], size))

#define KERNEL(op, ufunc, call, dtype, size)                                                       \
    static struct loop op##_##dtype;                                                               \
    __attribute__((constructor)) static void find_##op##_##dtype(void) {                           \
        op##_##dtype = find_loop(#ufunc, dtype);                                                   \
    }                                                                                              \
    void kbench_##op##_##dtype(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,         \
                               void *data) {                                                       \
        (void)data;                                                                                \
        call(op##_##dtype, size);                                                                  \
    }

/* clang-format off */
#define FLOATS(...)  KERNEL(__VA_ARGS__, f16, 2) KERNEL(__VA_ARGS__, f32, 4) KERNEL(__VA_ARGS__, f64, 8)
#define WIDE(...)    FLOATS(__VA_ARGS__) KERNEL(__VA_ARGS__, i64, 8) KERNEL(__VA_ARGS__, u64, 8)
#define NUMBERS(...) WIDE(__VA_ARGS__) \
    KERNEL(__VA_ARGS__, i8, 1) KERNEL(__VA_ARGS__, i16, 2) KERNEL(__VA_ARGS__, i32, 4) \
    KERNEL(__VA_ARGS__, u8, 1) KERNEL(__VA_ARGS__, u16, 2) KERNEL(__VA_ARGS__, u32, 4)

/* repeat and nan_to_num are not ufuncs, and narrow integers are cast before they are summed. */
FLOATS(sqrt, sqrt, ELEMENTWISE)
NUMBERS(negative, negative, ELEMENTWISE)
NUMBERS(abs, absolute, ELEMENTWISE)
NUMBERS(square, square, ELEMENTWISE)
FLOATS(floor, floor, ELEMENTWISE)
FLOATS(ceil, ceil, ELEMENTWISE)
FLOATS(rint, rint, ELEMENTWISE)
FLOATS(trunc, trunc, ELEMENTWISE)
FLOATS(reciprocal, reciprocal, ELEMENTWISE)
FLOATS(deg2rad, deg2rad, ELEMENTWISE)
FLOATS(rad2deg, rad2deg, ELEMENTWISE)
NUMBERS(maximum, maximum, ELEMENTWISE)
NUMBERS(minimum, minimum, ELEMENTWISE)
NUMBERS(fmax, fmax, ELEMENTWISE)
NUMBERS(fmin, fmin, ELEMENTWISE)
NUMBERS(clip, clip, ELEMENTWISE)
NUMBERS(add, add, ELEMENTWISE)
NUMBERS(subtract, subtract, ELEMENTWISE)
NUMBERS(multiply, multiply, ELEMENTWISE)
FLOATS(divide, divide, ELEMENTWISE)
WIDE(sum, add, FROM_ZERO)
NUMBERS(max, maximum, FROM_FIRST)
NUMBERS(min, minimum, FROM_FIRST)
/* clang-format on */
