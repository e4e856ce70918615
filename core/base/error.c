#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Not allocated, so that running out of memory can be reported. */
static _Thread_local char message[YK_MESSAGE_SIZE];

const char *yoke_last_error(void) {
    return message;
}

yoke_status yoke_fail(yoke_status status, const char *format, ...) {
    char text[YK_MESSAGE_SIZE]; /* An argument may be the present message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

yoke_status yoke_fail_text(yoke_status status, const char *text) {
    return yoke_fail(status, "%s", text ? text : "");
}

yoke_status yk_within(yoke_status status, const char *format, ...) {
    if (!status)
        return status;
    char context[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return yoke_fail(status, "%s: %s", context, message);
}

const char *yoke_status_name(yoke_status status) {
    static const char *const names[] = {
        [YOKE_SUCCESS] = "success",
        [YOKE_ERROR_ARGUMENT] = "wrong argument",
        [YOKE_ERROR_NOT_FOUND] = "not found",
        [YOKE_ERROR_ABSENT] = "value not known",
        [YOKE_ERROR_UNSUPPORTED] = "not supported",
        [YOKE_ERROR_UNAVAILABLE] = "not available",
        [YOKE_ERROR_BUILD] = "build failed",
        [YOKE_ERROR_OUT_OF_MEMORY] = "out of memory",
        [YOKE_ERROR_LIMIT] = "limit exceeded",
        [YOKE_ERROR_DRIVER] = "driver call failed",
        [YOKE_ERROR_DEVICE_LOST] = "device lost",
        [YOKE_ERROR_POISONED] = "bytes poisoned",
        [YOKE_ERROR_TIMEOUT] = "timed out",
        [YOKE_ERROR_STATE] = "not allowed now",
        [YOKE_ERROR_FORKED] = "called after fork",
        [YOKE_ERROR_FILE] = "file error",
        [YOKE_ERROR_FORMAT] = "malformed file",
        [YOKE_ERROR_TASK] = "task failed",
        [YOKE_ERROR_CHECK] = "access check failed",
        [YOKE_ERROR_PEER] = "another rank failed",
    };
    return (size_t)status < YK_COUNT(names) ? names[status] : "unknown status";
}
