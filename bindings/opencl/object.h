/* What all of OpenCL's objects have in common.
 *
 * This folder defines OpenCL's functions under their own names. They are hidden, and programs reach
 * them through the table at the start of each object. */
#ifndef ICD_OBJECT_H
#define ICD_OBJECT_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <yoke/yoke.h>

#define ICD_TRY(call)                                                                              \
    do {                                                                                           \
        const cl_int tried = (call);                                                               \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

#define ICD_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Numbers that a stray pointer is unlikely to hold. */
typedef enum icd_kind {
    ICD_ENDED = 0,
    ICD_PLATFORM = 0x796B0C01,
    ICD_DEVICE,
    ICD_CONTEXT,
    ICD_QUEUE,
    ICD_MEMORY,
    ICD_PROGRAM,
    ICD_KERNEL,
    ICD_EVENT
} icd_kind;

typedef struct icd_object {
    const cl_icd_dispatch *dispatch;
    icd_kind kind;
    atomic_uint references; /* The application's, and those of other objects. */
    void (*destroy)(void *object);
} icd_object;

extern const cl_icd_dispatch icd_dispatch;

/* Cleared bytes that start with an object of one reference. `destroy` does not free them. */
void *icd_create(icd_kind kind, size_t size, void (*destroy)(void *object));

static inline bool icd_is(const void *handle, icd_kind kind) {
    const icd_object *object = handle;
    return object && object->dispatch == &icd_dispatch && object->kind == kind;
}

/* Both take NULL. The first returns its argument. */
void *icd_retain(void *object);
void icd_release(void *object);

/* For OpenCL's own retain and release: `invalid` is the error for a handle of another kind. */
cl_int icd_retain_handle(void *handle, icd_kind kind, cl_int invalid);
cl_int icd_release_handle(void *handle, icd_kind kind, cl_int invalid);

/* The end of a call that makes an object: stores the error, and after one releases the object. */
void *icd_deliver(void *object, cl_int error, cl_int *stored);

/* A function to call when a context or a memory object ends. The latest comes first. */
typedef struct icd_destructor {
    struct icd_destructor *next;
    void (*function)(void);
    void *data;
} icd_destructor;

cl_int icd_destructor_add(icd_destructor *_Atomic *list, void (*function)(void), void *data);

/* Where the answer to a query goes. */
typedef struct icd_query {
    size_t capacity;
    void *answer;
    size_t *size;
} icd_query;

cl_int icd_answer(icd_query query, const void *bytes, size_t size);
cl_int icd_answer_text(icd_query query, const char *text);

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define ICD_ANSWER(query, type, value) icd_answer(query, (const void *)&(type){value}, sizeof(type))

#endif
