/* kernel[range](arguments). Python judges a launch's arguments, and tells the kernel their kinds.
 * A later launch with the same kinds is made here; any other goes back to Python. */
#include "bindings/python/native/native.h"

#include <float.h>
#include <math.h>

enum { SUBCLASSED = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE };

typedef struct queue {
    PyObject base;
    yoke_queue *handle;
    long serial;
    char recording;
} queue;

typedef struct storage {
    PyObject base;
    long turn; /* 0, or the serial of the only queue that may use it without asking Python. */
} storage;

typedef struct operand {
    PyObject base;
    yoke_argument argument;
    PyObject *kind; /* An interned string. */
    PyObject *storage;
} operand;

typedef struct kernel {
    PyObject base;
    PyObject *queue; /* NULL follows the thread's. */
    /* What Python accepted last, on the queue of this serial. An argument's kind is a number's
     * class, with the yoke_type that it becomes; None; an operand's kind; or a function that gives
     * the bytes of a vector or struct, or None if it is not like the last. */
    long serial;
    yoke_kernel *handle;
    PyObject *kinds;
    PyObject *types;
    PyObject *names;
} kernel;

typedef struct launch {
    PyObject base;
    kernel *kernel;
    yoke_range range;
} launch;

static PyTypeObject *queue_type, *storage_type, *operand_type, *launch_type;
static _Thread_local PyObject *threads_queue;
static PyObject *default_queue;

static void replace(PyObject **place, PyObject *object) {
    PyObject *old = *place;
    *place = object == Py_None ? NULL : Py_NewRef(object);
    Py_XDECREF(old);
}

static PyObject *set_optional(PyObject **place, PyObject *object, PyTypeObject *type) {
    if (object != Py_None && !PyObject_TypeCheck(object, type))
        return PyErr_Format(PyExc_TypeError, "%R is no %R", object, type);
    replace(place, object);
    return Py_NewRef(Py_None);
}

static bool read_struct(PyObject *bytes, void *structure, size_t size) {
    if (PyBytes_Size(bytes) != (Py_ssize_t)size) {
        PyErr_Format(PyExc_TypeError, "expected %zu bytes", size);
        return false;
    }
    memcpy(structure, PyBytes_AsString(bytes), size);
    return true;
}

static PyObject *operand_describe(PyObject *object, PyObject *arguments) {
    operand *own = (operand *)object;
    PyObject *argument = NULL;
    PyObject *kind = NULL;
    PyObject *memory = NULL;
    if (!PyArg_ParseTuple(arguments, "SUO", &argument, &kind, &memory) ||
        !read_struct(argument, &own->argument, sizeof own->argument))
        return NULL;
    replace(&own->kind, kind);
    return set_optional(&own->storage, memory, storage_type);
}

static void operand_free(PyObject *object) {
    Py_XDECREF(((operand *)object)->kind);
    Py_XDECREF(((operand *)object)->storage);
    python_free(object);
}

static bool convert_real(PyObject *object, yoke_type type, yoke_argument *argument) {
    const double value = PyFloat_AsDouble(object);
    if (type == YOKE_TYPE_FLOAT && isfinite(value) && fabs(value) > FLT_MAX)
        return false;
    *argument = type == YOKE_TYPE_FLOAT ? yoke_float((float)value) : yoke_double(value);
    return value != -1 || !PyErr_Occurred();
}

static bool convert_integer(PyObject *object, yoke_type type, yoke_argument *argument) {
    const long long value = PyLong_AsLongLong(object);
    if (value == -1 && PyErr_Occurred())
        return false;
#define CONVERT(name, c_type)                                                                      \
    (*argument = yoke_##name((c_type)value), argument->value.as_##name == value)
    switch (type) {
    case YOKE_TYPE_CHAR:
        return CONVERT(char, int8_t);
    case YOKE_TYPE_UCHAR:
        return CONVERT(uchar, uint8_t);
    case YOKE_TYPE_SHORT:
        return CONVERT(short, int16_t);
    case YOKE_TYPE_USHORT:
        return CONVERT(ushort, uint16_t);
    case YOKE_TYPE_INT:
        return CONVERT(int, int32_t);
    case YOKE_TYPE_UINT:
        return CONVERT(uint, uint32_t);
    case YOKE_TYPE_LONG:
        return CONVERT(long, int64_t);
    default:
        *argument = yoke_ulong((uint64_t)value);
        return value >= 0;
    }
#undef CONVERT
}

static bool convert_operand(PyObject *object, PyObject *kind, long serial,
                            yoke_argument *argument) {
    if (!PyObject_TypeCheck(object, operand_type))
        return false;
    const operand *given = (operand *)object;
    const long turn = given->storage ? ((storage *)given->storage)->turn : 0;
    *argument = given->argument;
    return given->kind == kind && (turn == 0 || turn == serial);
}

typedef struct converted {
    yoke_argument arguments[YOKE_MAX_ARGUMENTS];
    char bytes[YOKE_MAX_VALUE_BYTES];
    size_t used;
} converted;

static bool convert_bytes(PyObject *object, PyObject *pack, converted *to,
                          yoke_argument *argument) {
    PyObject *bytes = PyObject_CallFunctionObjArgs(pack, object, NULL);
    const bool fits =
        bytes && PyBytes_Check(bytes) && (size_t)Py_SIZE(bytes) <= sizeof to->bytes - to->used;
    if (fits) {
        const size_t size = (size_t)Py_SIZE(bytes);
        *argument = yoke_value(memcpy(to->bytes + to->used, PyBytes_AsString(bytes), size), size);
        to->used += size;
    }
    Py_XDECREF(bytes);
    return fits;
}

/* A conversion may run Python code, and so another thread that teaches the kernel anew. */
static bool convert_all(const kernel *own, PyObject *given, converted *to) {
    const long serial = own->serial;
    PyObject *kinds = Py_NewRef(own->kinds);
    PyObject *types = Py_NewRef(own->types);
    const char *codes = PyBytes_AsString(types);
    bool known = Py_SIZE(given) == Py_SIZE(kinds);
    to->used = 0;
    for (Py_ssize_t i = 0; known && i < Py_SIZE(given); i++) {
        PyObject *object = PyTuple_GetItem(given, i);
        PyObject *kind = PyTuple_GetItem(kinds, i);
        const yoke_type type = (yoke_type)codes[i];
        yoke_argument *argument = &to->arguments[i];
        if (type) {
            const bool real = type == YOKE_TYPE_FLOAT || type == YOKE_TYPE_DOUBLE;
            known = (PyObject *)Py_TYPE(object) == kind &&
                    (real ? convert_real : convert_integer)(object, type, argument);
        } else if (PyUnicode_CheckExact(kind)) {
            known = convert_operand(object, kind, serial, argument);
        } else if (kind == Py_None) {
            *argument = yoke_pointer(NULL);
            known = object == Py_None;
        } else {
            known = convert_bytes(object, kind, to, argument);
        }
    }
    Py_DECREF(kinds);
    Py_DECREF(types);
    return known;
}

/* All arguments by position, or NULL if the keywords are not just the missing ones. */
static PyObject *put_in_order(const kernel *own, PyObject *given, PyObject *keywords) {
    const Py_ssize_t count = Py_SIZE(given) + PyDict_Size(keywords);
    PyObject *all = PyTuple_New(count);
    if (all && count != Py_SIZE(own->names))
        Py_CLEAR(all);
    for (Py_ssize_t i = 0; all && i < count; i++) {
        PyObject *value = i < Py_SIZE(given)
                              ? PyTuple_GetItem(given, i)
                              : PyDict_GetItem(keywords, PyTuple_GetItem(own->names, i));
        if (value)
            PyTuple_SetItem(all, i, Py_NewRef(value));
        else
            Py_CLEAR(all);
    }
    return all;
}

static PyObject *ask_python(const launch *own, const char *method, PyObject *given,
                            PyObject *keywords) {
    PyObject *range = PyBytes_FromStringAndSize((const char *)&own->range, sizeof own->range);
    return PyObject_CallMethod((PyObject *)own->kernel, method, "NON", range, given,
                               keywords ? Py_NewRef(keywords) : PyDict_New());
}

static PyObject *launch_call(PyObject *object, PyObject *given, PyObject *keywords) {
    const launch *own = (launch *)object;
    const kernel *code = own->kernel;
    queue *on = (queue *)(code->queue     ? code->queue
                          : threads_queue ? threads_queue
                                          : default_queue);
    if (!on || !code->kinds || on->serial != code->serial || on->recording)
        return ask_python(own, "_call", given, keywords);
    converted ready;
    PyObject *result = NULL;
    Py_INCREF((PyObject *)on);
    PyObject *all = keywords ? put_in_order(code, given, keywords) : Py_NewRef(given);
    if (all && convert_all(code, all, &ready) && on->serial == code->serial) {
        yoke_kernel *handle = code->handle;
        const size_t count = (size_t)Py_SIZE(all);
        PyThreadState *thread = python_enter_yoke();
        const yoke_status status =
            yoke_launch(on->handle, handle, own->range, ready.arguments, count, NULL);
        python_leave_yoke(thread);
        result = status ? python_raise(status) : Py_NewRef(Py_None);
    } else if (!PyErr_Occurred() || PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear(); /* Python finds the mistake again, and has the better words. */
        result = ask_python(own, "_call", given, keywords);
    }
    Py_XDECREF(all);
    Py_DECREF((PyObject *)on);
    return result;
}

static PyObject *launch_submit(PyObject *object, PyObject *given, PyObject *keywords) {
    return ask_python((launch *)object, "_submit", given, keywords);
}

static void launch_free(PyObject *object) {
    Py_DECREF((PyObject *)((launch *)object)->kernel);
    python_free(object);
}

static bool read_plain_range(PyObject *key, yoke_range *range) {
    const bool several = PyTuple_CheckExact(key);
    *range = yoke_range1(1);
    range->dimensions = several ? (size_t)Py_SIZE(key) : 1;
    if (range->dimensions < 1 || range->dimensions > 3)
        return false;
    for (size_t i = 0; i < range->dimensions; i++) {
        PyObject *length = several ? PyTuple_GetItem(key, (Py_ssize_t)i) : key;
        const long long value = PyIndex_Check(length) ? PyLong_AsLongLong(length) : -1;
        if (value < 0) {
            PyErr_Clear();
            return false;
        }
        range->global[i] = (size_t)value;
    }
    return true;
}

static PyObject *kernel_subscript(PyObject *object, PyObject *key) {
    yoke_range range;
    if (!read_plain_range(key, &range)) {
        PyObject *bytes = PyObject_CallMethod(object, "_read_range", "(O)", key);
        const bool read = bytes && read_struct(bytes, &range, sizeof range);
        Py_XDECREF(bytes);
        if (!read)
            return NULL;
    }
    launch *made = PyObject_New(launch, launch_type);
    if (made) {
        made->kernel = (kernel *)Py_NewRef(object);
        made->range = range;
    }
    return (PyObject *)made;
}

static PyObject *kernel_learn(PyObject *object, PyObject *arguments) {
    kernel *own = (kernel *)object;
    unsigned long handle = 0;
    long serial = 0;
    PyObject *kinds = NULL;
    PyObject *types = NULL;
    PyObject *names = NULL;
    if (!PyArg_ParseTuple(arguments, "klO!SO!", &handle, &serial, &PyTuple_Type, &kinds, &types,
                          &PyTuple_Type, &names))
        return NULL;
    if (Py_SIZE(kinds) != PyBytes_Size(types) || Py_SIZE(kinds) > YOKE_MAX_ARGUMENTS)
        return PyErr_Format(PyExc_ValueError, "expected as many kinds as types");
    own->handle = (yoke_kernel *)handle;
    own->serial = serial;
    replace(&own->names, names);
    replace(&own->types, types);
    replace(&own->kinds, kinds);
    return Py_NewRef(Py_None);
}

static PyObject *kernel_bind(PyObject *object, PyObject *on) {
    return set_optional(&((kernel *)object)->queue, on, queue_type);
}

static void kernel_free(PyObject *object) {
    Py_XDECREF(((kernel *)object)->queue);
    Py_XDECREF(((kernel *)object)->kinds);
    Py_XDECREF(((kernel *)object)->types);
    Py_XDECREF(((kernel *)object)->names);
    python_free(object);
}

static PyObject *set_threads_queue(PyObject *module, PyObject *on) {
    (void)module;
    return set_optional(&threads_queue, on, queue_type);
}

static PyObject *set_default_queue(PyObject *module, PyObject *on) {
    (void)module;
    return set_optional(&default_queue, on, queue_type);
}

static PyMemberDef queue_members[] = {
    {"_pointer", T_ULONG, offsetof(queue, handle), 0, NULL},
    {"_serial", T_LONG, offsetof(queue, serial), 0, NULL},
    {"_is_recording", T_BOOL, offsetof(queue, recording), 0, NULL},
    {0}};
static PyMemberDef storage_members[] = {{"turn", T_LONG, offsetof(storage, turn), 0, NULL}, {0}};
static PyMethodDef operand_methods[] = {{"_describe", operand_describe, METH_VARARGS, NULL}, {0}};
static PyMethodDef kernel_methods[] = {
    {"_learn", kernel_learn, METH_VARARGS, NULL}, {"_bind", kernel_bind, METH_O, NULL}, {0}};
static PyMethodDef launch_methods[] = {
    {"submit", (PyCFunction)(void (*)(void))launch_submit, METH_VARARGS | METH_KEYWORDS,
     "submit(*arguments, after=(), timed=False, device=None, priority=0, whole=False, tune=False)"
     "\n\nLaunches with options, and returns the launch's Event."},
    {0}};

static PyType_Slot queue_slots[] = {{Py_tp_members, queue_members}, {0}};
static PyType_Slot storage_slots[] = {{Py_tp_members, storage_members}, {0}};
static PyType_Slot operand_slots[] = {
    {Py_tp_methods, operand_methods}, {Py_tp_dealloc, (void *)operand_free}, {0}};
static PyType_Slot kernel_slots[] = {{Py_tp_methods, kernel_methods},
                                     {Py_mp_subscript, (void *)kernel_subscript},
                                     {Py_tp_dealloc, (void *)kernel_free},
                                     {0}};
static PyType_Slot launch_slots[] = {
    {Py_tp_doc, (void *)"A kernel and a range. Call it with the kernel's arguments."},
    {Py_tp_methods, launch_methods},
    {Py_tp_call, (void *)launch_call},
    {Py_tp_dealloc, (void *)launch_free},
    {0}};

bool python_add_launch(PyObject *module) {
    static PyType_Spec types[] = {
        {"yoke._native.Queue", sizeof(queue), 0, SUBCLASSED, queue_slots},
        {"yoke._native.Storage", sizeof(storage), 0, SUBCLASSED, storage_slots},
        {"yoke._native.Operand", sizeof(operand), 0, SUBCLASSED, operand_slots},
        {"yoke._native.Kernel", sizeof(kernel), 0, SUBCLASSED, kernel_slots},
        {"yoke.Launch", sizeof(launch), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION, launch_slots}};
    static PyMethodDef functions[] = {{"set_threads_queue", set_threads_queue, METH_O, NULL},
                                      {"set_default_queue", set_default_queue, METH_O, NULL},
                                      {0}};
    PyTypeObject *kernel_type = NULL;
    PyTypeObject **made[] = {&queue_type, &storage_type, &operand_type, &kernel_type, &launch_type};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *made[i] = python_add_type(module, &types[i]);
        if (!*made[i])
            return false;
    }
    return PyModule_AddFunctions(module, functions) == 0;
}
