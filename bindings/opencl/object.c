#include "bindings/opencl/object.h"

#include <stdlib.h>
#include <string.h>

void *icd_create(icd_kind kind, size_t size, void (*destroy)(void *object)) {
    icd_object *object = calloc(1, size);
    if (object)
        *object = (icd_object){&icd_dispatch, kind, 1, destroy};
    return object;
}

void *icd_retain(void *object) {
    if (object)
        atomic_fetch_add_explicit(&((icd_object *)object)->references, 1, memory_order_relaxed);
    return object;
}

void icd_release(void *object) {
    icd_object *own = object;
    if (!own || atomic_fetch_sub(&own->references, 1) != 1)
        return;
    own->kind = ICD_ENDED;
    own->destroy(own);
    free(own);
}

cl_int icd_retain_handle(void *handle, icd_kind kind, cl_int invalid) {
    if (!icd_is(handle, kind))
        return invalid;
    icd_retain(handle);
    return CL_SUCCESS;
}

cl_int icd_release_handle(void *handle, icd_kind kind, cl_int invalid) {
    if (!icd_is(handle, kind))
        return invalid;
    icd_release(handle);
    return CL_SUCCESS;
}

void *icd_deliver(void *object, cl_int error, cl_int *stored) {
    if (stored)
        *stored = error;
    if (error)
        icd_release(object);
    return error ? NULL : object;
}

cl_int icd_destructor_add(icd_destructor *_Atomic *list, void (*function)(void), void *data) {
    if (!function)
        return CL_INVALID_VALUE;
    icd_destructor *added = malloc(sizeof *added);
    if (!added)
        return CL_OUT_OF_HOST_MEMORY;
    *added = (icd_destructor){NULL, function, data};
    added->next = atomic_exchange(list, added);
    return CL_SUCCESS;
}

cl_int icd_answer(icd_query query, const void *bytes, size_t size) {
    if (query.answer && query.capacity < size)
        return CL_INVALID_VALUE;
    if (query.answer && size)
        memcpy(query.answer, bytes, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int icd_answer_text(icd_query query, const char *text) {
    return text ? icd_answer(query, text, strlen(text) + 1) : icd_answer(query, "", 1);
}
