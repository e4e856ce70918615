/* Handles, statuses and the conventions that every other header relies on.
 *
 * Handles are opaque and may be used from any thread. They may be released in any order, also with
 * work in flight; releasing NULL does nothing. yoke_close ends all handles of its runtime.
 *
 * An option struct starts with its own size, so that it can grow: set `size` to sizeof the struct
 * and zero the rest. A zero field, or a NULL struct, means the default.
 */
#ifndef YOKE_TYPES_H
#define YOKE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define YOKE_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define YOKE_BEGIN_DECLARATIONS extern "C" {
#define YOKE_END_DECLARATIONS }
#else
#define YOKE_BEGIN_DECLARATIONS
#define YOKE_END_DECLARATIONS
#endif

YOKE_BEGIN_DECLARATIONS

typedef struct yoke_runtime yoke_runtime;
typedef struct yoke_device yoke_device;
typedef struct yoke_target yoke_target;
typedef struct yoke_queue yoke_queue;
typedef struct yoke_program yoke_program;
typedef struct yoke_kernel yoke_kernel;
typedef struct yoke_buffer yoke_buffer;
typedef struct yoke_event yoke_event;
typedef struct yoke_hold yoke_hold;
typedef struct yoke_recording yoke_recording;

/* A call that is refused changes nothing, and sets a handle that it was to return to NULL. */
typedef enum yoke_status {
    YOKE_SUCCESS = 0,
    YOKE_ERROR_ARGUMENT = 1,      /* An argument, option, selector or variable is wrong. */
    YOKE_ERROR_NOT_FOUND = 2,     /* No such device, kernel, property or cache entry. */
    YOKE_ERROR_ABSENT = 3,        /* The property exists, but its value is not known. */
    YOKE_ERROR_UNSUPPORTED = 4,   /* The device cannot do this. */
    YOKE_ERROR_UNAVAILABLE = 5,   /* A driver or compiler is not installed, or does not start. */
    YOKE_ERROR_BUILD = 6,         /* A kernel source or binary was rejected. */
    YOKE_ERROR_OUT_OF_MEMORY = 7, /* On the host or on a device. */
    YOKE_ERROR_LIMIT = 8,         /* A stated limit of size, nesting or the device is exceeded. */
    YOKE_ERROR_DRIVER = 9,        /* A driver call failed; the device is still usable. */
    YOKE_ERROR_DEVICE_LOST = 10,  /* The device faulted and is no longer used. */
    YOKE_ERROR_POISONED = 11,     /* The bytes were to be written by a command that failed. */
    YOKE_ERROR_TIMEOUT = 12,      /* The wait ended first; the work goes on. */
    YOKE_ERROR_STATE = 13,        /* Not allowed now: in a host task, while recording, ... */
    YOKE_ERROR_FORKED = 14,       /* Called in a forked child, where drivers do not work. */
    YOKE_ERROR_FILE = 15,         /* A file cannot be read or written. */
    YOKE_ERROR_FORMAT = 16,       /* A file's contents are malformed or of a newer format. */
    YOKE_ERROR_TASK = 17,         /* The application's own task, event or hold reported failure. */
    YOKE_ERROR_CHECK = 18,        /* A kernel broke its stated accesses (YOKE_CHECK). */
    YOKE_ERROR_PEER = 19          /* Another MPI rank failed. */
} yoke_status;

typedef enum yoke_backend {
    YOKE_BACKEND_HOST = 0,
    YOKE_BACKEND_OPENCL = 1,
    YOKE_BACKEND_CUDA = 2,
    YOKE_BACKEND_HIP = 3,
    YOKE_BACKEND_LEVEL_ZERO = 4,
    YOKE_BACKEND_VULKAN = 5,
    YOKE_BACKEND_SIM = 6,
    YOKE_BACKEND_REMOTE = 7
} yoke_backend;

/* The kernel language's scalar types. */
typedef enum yoke_type {
    YOKE_TYPE_OTHER = 0, /* A struct, a vector, or not known. */
    YOKE_TYPE_CHAR = 1,
    YOKE_TYPE_UCHAR = 2,
    YOKE_TYPE_SHORT = 3,
    YOKE_TYPE_USHORT = 4,
    YOKE_TYPE_INT = 5,
    YOKE_TYPE_UINT = 6,
    YOKE_TYPE_LONG = 7,
    YOKE_TYPE_ULONG = 8,
    YOKE_TYPE_FLOAT = 9,
    YOKE_TYPE_DOUBLE = 10
} yoke_type;

/* A timeout, in seconds, that never ends. Any negative number does. */
#define YOKE_FOREVER (-1.0)

/* This thread's message for its last failed call. Valid until the thread's next failed call. */
YOKE_API const char *yoke_last_error(void);

/* Sets this thread's message and returns `status`: for tasks, and libraries built on Yoke. */
YOKE_API yoke_status yoke_fail(yoke_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same with plain text, for languages that cannot call a function with variable arguments. */
YOKE_API yoke_status yoke_fail_text(yoke_status status, const char *text);

/* A few words for a status, such as "out of memory". Never NULL. */
YOKE_API const char *yoke_status_name(yoke_status status);

/* The type's name in the kernel language, such as "uint". Never NULL. */
YOKE_API const char *yoke_type_name(yoke_type type);

/* The type's size in bytes; 0 for YOKE_TYPE_OTHER. */
YOKE_API size_t yoke_type_size(yoke_type type);

YOKE_END_DECLARATIONS

#endif
