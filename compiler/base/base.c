#include "compiler/base/base.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static void (*report_failure)(yoke_status status, const char *message);

void cc_on_failure(void (*report)(yoke_status status, const char *message)) {
    report_failure = report;
}

void cc_fail(yoke_status status, const char *format, ...) {
    char message[YK_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report_failure(status, message);
    _exit(EXIT_FAILURE);
}

void cc_check(yoke_status status) {
    if (status)
        cc_fail(status, "%s", yoke_last_error());
}

void *cc_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        cc_fail(YOKE_ERROR_OUT_OF_MEMORY, "yoke-cc is out of memory");
    return memory;
}

char *cc_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        cc_fail(YOKE_ERROR_OUT_OF_MEMORY, "yoke-cc is out of memory");
    return text;
}
