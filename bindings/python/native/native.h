/* yoke._native: what the package cannot do through ctypes, because it must be fast (launch.c), must
 * not be cut short by Ctrl-C (calls.c), or is called by other libraries (tensor.c). It keeps to the
 * stable ABI of Python 3.10. _native.pyi describes it. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030A0000
#include <Python.h>
#include <structmember.h>
#include <yoke/yoke.h>

/* Between these two, this thread is inside Yoke and does not hold the interpreter's lock. */
PyThreadState *python_enter_yoke(void);
void python_leave_yoke(PyThreadState *thread);

/* Raises the exception of a status, with this thread's message. Returns NULL. */
PyObject *python_raise(yoke_status status);

/* The end of every tp_dealloc. */
void python_free(PyObject *object);

/* Adds the type to the module, and returns a reference that is never given up. */
PyTypeObject *python_add_type(PyObject *module, PyType_Spec *specification);

/* Each adds its file's types and functions, and returns whether it could. */
bool python_add_calls(PyObject *module);
bool python_add_launch(PyObject *module);
bool python_add_tensor(PyObject *module);

#endif
