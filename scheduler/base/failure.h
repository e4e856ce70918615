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

enum { YK_BACKLOG_ENTRIES = 16 };

/* Failures that nobody has been told of, the oldest first. Once it is full, its last entry stands
 * for the later ones too: it stays bounded, and is empty only when all are reported. */
typedef struct yk_backlog {
    size_t count;
    struct {
        yk_failure *failure;
        size_t times;
    } entries[YK_BACKLOG_ENTRIES];
} yk_backlog;

static inline yk_failure *yk_backlog_first(const yk_backlog *backlog) {
    return backlog->count ? backlog->entries[0].failure : NULL;
}

void yk_backlog_add(yk_backlog *backlog, yk_failure *failure);

/* Undoes one yk_backlog_add. */
void yk_backlog_remove(yk_backlog *backlog, const yk_failure *failure);

void yk_backlog_clear(yk_backlog *backlog);

#endif
