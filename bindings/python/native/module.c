#include "bindings/python/native/native.h"

void python_free(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF((PyObject *)type);
}

PyTypeObject *python_add_type(PyObject *module, PyType_Spec *specification) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(specification);
    return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "yoke._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        !(python_add_calls(module) && python_add_launch(module) && python_add_tensor(module)))
        Py_CLEAR(module);
    return module;
}
