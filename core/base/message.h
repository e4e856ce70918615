/* A cache miss, or a device that is passed over, sets the thread's message inside a call that goes
 * on to succeed. Such a call puts back the message of the application's last failed call. */
#ifndef YK_MESSAGE_H
#define YK_MESSAGE_H

#include "core/base/error.h"

#include <stdio.h>

typedef struct yk_message {
    char text[YK_MESSAGE_SIZE];
} yk_message;

static inline void yk_message_save(yk_message *saved) {
    snprintf(saved->text, sizeof saved->text, "%s", yoke_last_error());
}

/* Returns `status`, and leaves its message alone if it is a failure. */
static inline yoke_status yk_message_restore(const yk_message *saved, yoke_status status) {
    if (!status)
        yoke_fail(status, "%s", saved->text);
    return status;
}

#endif
