/* Calls into Yoke, the handles that they give, and the runtime's end. */
#include "bindings/python/native/native.h"

/* The interpreter's lock guards these. */
static yoke_runtime *runtime;
static size_t threads_inside;
static bool abandoned; /* Work is left running at exit, so nothing that it may use is freed. */

PyThreadState *python_enter_yoke(void) {
    threads_inside++;
    return PyEval_SaveThread();
}

void python_leave_yoke(PyThreadState *thread) {
    PyEval_RestoreThread(thread);
    threads_inside--;
}

PyObject *python_raise(yoke_status status) {
    PyObject *message = PyBytes_FromString(yoke_last_error());
    PyObject *errors = message ? PyImport_ImportModule("yoke._errors") : NULL;
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "from_status", "iO", (int)status, message) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

/* The cycle collector does not know this type, so it never takes `keep` before the release. */
typedef struct handle {
    PyObject base;
    void *pointer;
    void (*release)(void *pointer);
    PyObject *keep;
} handle;

static PyObject *handle_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *release = NULL;
    PyObject *keep = Py_None;
    PyObject *pointer = NULL;
    if (!PyArg_ParseTuple(arguments, "O!|OO!", &PyLong_Type, &release, &keep, &PyLong_Type,
                          &pointer))
        return NULL;
    handle *made = (handle *)PyType_GenericAlloc(type, 0);
    if (made) {
        made->release = (void (*)(void *))PyLong_AsVoidPtr(release);
        made->keep = Py_NewRef(keep);
        made->pointer = pointer ? PyLong_AsVoidPtr(pointer) : NULL;
    }
    return (PyObject *)made;
}

static void release(handle *ended) {
    if (ended->pointer) {
        PyThreadState *thread = python_enter_yoke();
        ended->release(ended->pointer);
        python_leave_yoke(thread);
        ended->pointer = NULL;
    }
}

static PyObject *handle_close(PyObject *object, PyObject *unused) {
    (void)unused;
    release((handle *)object);
    return Py_NewRef(Py_None);
}

static void handle_free(PyObject *object) {
    if (abandoned)
        return;
    release((handle *)object);
    Py_DECREF(((handle *)object)->keep);
    python_free(object);
}

static PyObject *handle_pointer(PyObject *object, void *unused) {
    (void)unused;
    return PyLong_FromVoidPtr(((handle *)object)->pointer);
}

static PyObject *handle_out(PyObject *object, void *unused) {
    (void)unused;
    return PyLong_FromVoidPtr((void *)&((handle *)object)->pointer);
}

/* The message is read before any Python code runs that could make another. */
static PyObject *call(PyObject *module, PyObject *all) {
    (void)module;
    PyObject *function = PyTuple_GetItem(all, 0);
    PyObject *arguments = function ? PyTuple_GetSlice(all, 1, PY_SSIZE_T_MAX) : NULL;
    if (!arguments)
        return NULL;
    threads_inside++;
    PyObject *result = PyObject_CallObject(function, arguments);
    threads_inside--;
    const long status = result ? PyLong_AsLong(result) : 0;
    if (status && !PyErr_Occurred())
        python_raise((yoke_status)status);
    Py_XDECREF(result);
    Py_DECREF(arguments);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* Runs after the last Python code, so no object outlives the runtime. A daemon thread may have been
 * stopped inside Yoke, and then the runtime cannot be closed. */
static void close_runtime(void) {
    if (abandoned || threads_inside)
        return;
    const yoke_status status = yoke_close(runtime);
    if (status && status != YOKE_ERROR_FORKED)
        fprintf(stderr, "yoke: a failure that no wait reported: %s\n", yoke_last_error());
}

static PyObject *close_at_exit(PyObject *module, PyObject *pointer) {
    (void)module;
    runtime = PyLong_AsVoidPtr(pointer);
    if (Py_AtExit(close_runtime))
        PyErr_SetString(PyExc_RuntimeError, "Python has no room for another exit function");
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *abandon(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    abandoned = true;
    return Py_NewRef(Py_None);
}

bool python_add_calls(PyObject *module) {
    static PyGetSetDef attributes[] = {{.name = "pointer", .get = handle_pointer},
                                       {.name = "_as_parameter_", .get = handle_pointer},
                                       {.name = "out", .get = handle_out},
                                       {0}};
    static PyMethodDef methods[] = {{"close", handle_close, METH_NOARGS, NULL}, {0}};
    static PyType_Slot slots[] = {{Py_tp_methods, methods},
                                  {Py_tp_new, (void *)handle_new},
                                  {Py_tp_dealloc, (void *)handle_free},
                                  {Py_tp_getset, attributes},
                                  {0}};
    static PyType_Spec type = {"yoke._native.Handle", sizeof(handle), 0, Py_TPFLAGS_DEFAULT, slots};
    static PyMethodDef functions[] = {{"call", call, METH_VARARGS, NULL},
                                      {"close_at_exit", close_at_exit, METH_O, NULL},
                                      {"abandon", abandon, METH_NOARGS, NULL},
                                      {0}};
    return python_add_type(module, &type) && PyModule_AddFunctions(module, functions) == 0;
}
