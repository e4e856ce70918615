/* DLPack's capsules. Python fills and reads the tensors; this file owns their lifetimes, since a
 * deleter is called on any thread, at any time. A deleter takes the address of its own struct. */
#include "bindings/python/native/native.h"

static const char *const fresh_names[] = {"dltensor", "dltensor_versioned"};
static const char *const used_names[] = {"used_dltensor", "used_dltensor_versioned"};

typedef struct exported {
    PyObject *owner;
    char managed[]; /* A DLManagedTensor or a DLManagedTensorVersioned. */
} exported;

static void delete_exported(void *managed) {
    exported *tensor = (exported *)((char *)managed - offsetof(exported, managed));
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(tensor->owner);
        PyGILState_Release(state);
    }
    free(tensor);
}

static void delete_if_unused(PyObject *capsule) {
    for (int versioned = 0; versioned < 2; versioned++) {
        if (PyCapsule_IsValid(capsule, fresh_names[versioned]))
            delete_exported(PyCapsule_GetPointer(capsule, fresh_names[versioned]));
    }
}

static PyObject *export_tensor(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *managed = NULL;
    int versioned = 0;
    PyObject *owner = NULL;
    if (!PyArg_ParseTuple(arguments, "SpO", &managed, &versioned, &owner))
        return NULL;
    const size_t size = (size_t)PyBytes_Size(managed);
    exported *tensor = malloc(sizeof *tensor + size);
    if (!tensor)
        return PyErr_NoMemory();
    tensor->owner = Py_NewRef(owner);
    memcpy(tensor->managed, PyBytes_AsString(managed), size);
    PyObject *capsule = PyCapsule_New(tensor->managed, fresh_names[versioned], delete_if_unused);
    if (!capsule)
        delete_exported(tensor->managed);
    return capsule;
}

/* The producer's deleter may need the interpreter's lock, and no exception pending. */
static void delete_imported(PyObject *owner) {
    void (*deleter)(void *) = (void (*)(void *))PyCapsule_GetContext(owner);
    PyObject *type = NULL;
    PyObject *value = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    if (deleter)
        deleter(PyCapsule_GetPointer(owner, NULL));
    PyErr_Restore(type, value, traceback);
}

static PyObject *peek_tensor(PyObject *module, PyObject *capsule) {
    (void)module;
    const int versioned = PyCapsule_IsValid(capsule, fresh_names[1]);
    void *managed = PyCapsule_GetPointer(capsule, fresh_names[versioned]);
    return managed ? Py_BuildValue("NN", PyLong_FromVoidPtr(managed), PyBool_FromLong(versioned))
                   : NULL;
}

static PyObject *take_tensor(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL;
    PyObject *deleter = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!", &capsule, &PyLong_Type, &deleter))
        return NULL;
    const int versioned = PyCapsule_IsValid(capsule, fresh_names[1]);
    void *managed = PyCapsule_GetPointer(capsule, fresh_names[versioned]);
    PyObject *owner = managed ? PyCapsule_New(managed, NULL, delete_imported) : NULL;
    if (owner) {
        PyCapsule_SetContext(owner, PyLong_AsVoidPtr(deleter));
        PyCapsule_SetName(capsule, used_names[versioned]);
    }
    return owner;
}

bool python_add_tensor(PyObject *module) {
    static PyMethodDef functions[] = {{"export_tensor", export_tensor, METH_VARARGS, NULL},
                                      {"peek_tensor", peek_tensor, METH_O, NULL},
                                      {"take_tensor", take_tensor, METH_VARARGS, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddIntConstant(module, "TENSOR_DELETER", (long)delete_exported) == 0;
}
