/* A failure, kept until someone asks for it. Shared by count, under the scheduler's lock. */
#ifndef YK_FAILURE_H
#define YK_FAILURE_H

#include <yoke/types.h>

typedef struct yk_failure yk_failure;

/* With this thread's message. Never NULL: without memory it gives the failure that says so. */
yk_failure *yk_failure_create(yoke_status status);

/* What a command gets whose input `cause` was to write. A new reference. */
yk_failure *yk_failure_as_poison(yk_failure *cause);

yk_failure *yk_failure_retain(yk_failure *failure);
void yk_failure_release(yk_failure *failure);

/* Sets this thread's message, and returns the status. NULL is success. */
yoke_status yk_failure_raise(const yk_failure *failure);

const char *yk_failure_message(const yk_failure *failure);

#endif
