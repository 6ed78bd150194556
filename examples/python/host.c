/* A kbench plug-in that starts Python, and leaves each look-up to lookup() in kbench_python.py.
 * That file builds it, and defines the macros. */
#include <Python.h>

#include <dlfcn.h>

static void start_python(void) {
    /* Extension modules expect libpython's symbols to be global. */
    Dl_info python;
    dladdr((void *)Py_IsInitialized, &python);
    dlopen(python.dli_fname, RTLD_NOW | RTLD_GLOBAL);

    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    config.buffered_stdio = 0;
    PyConfig_SetBytesString(&config, &config.executable, PYTHON_EXECUTABLE);
    PyStatus status = Py_InitializeFromConfig(&config);
    if (PyStatus_Exception(status))
        Py_ExitStatusException(status);
    PyConfig_Clear(&config);
    PyList_Insert(PySys_GetObject("path"), 0, PyUnicode_DecodeFSDefault(HELPER_FOLDER));
    PyEval_SaveThread(); /* so that any thread can take the interpreter's lock */
}

void *kbench_lookup(const char *name) {
    if (!Py_IsInitialized())
        start_python();
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *helper = PyImport_ImportModule("kbench_python");
    PyObject *found = helper ? PyObject_CallMethod(helper, "lookup", "ss", KERNELS, name) : NULL;
    if (!found) {
        PyErr_Print();
        exit(1);
    }
    void *address = PyLong_AsVoidPtr(found);
    PyGILState_Release(state);
    return address;
}
