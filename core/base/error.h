/* Building this thread's error message. yoke_fail starts one. */
#ifndef YK_ERROR_H
#define YK_ERROR_H

#include <yoke/types.h>

/* Longer messages, such as a compiler's log, are cut at this many bytes. */
enum { YK_MESSAGE_SIZE = 8192 };

/* Returns from the function if the call fails. Only for functions that hold nothing to clean up. */
#define YK_TRY(call)                                                                               \
    do {                                                                                           \
        const yoke_status tried = (call);                                                          \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

#define YK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define YK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define YK_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Puts "CONTEXT: " before the message, and returns `status`. Does nothing on success. */
yoke_status yk_within(yoke_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Inline, so that a static analyser sees that they fail. */
static inline yoke_status yk_out_of_memory(void) {
    yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "the host is out of memory");
    return YOKE_ERROR_OUT_OF_MEMORY;
}

static inline yoke_status yk_null_argument(const char *name) {
    yoke_fail(YOKE_ERROR_ARGUMENT, "%s is NULL", name);
    return YOKE_ERROR_ARGUMENT;
}

#endif
