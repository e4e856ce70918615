#include "scheduler/base/failure.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct yk_failure {
    size_t references;
    yoke_status status;
    char *message;
    yk_failure *poison; /* Made on demand, and owned. */
};

static char no_memory_message[] = "the host is out of memory";
static yk_failure no_memory = {.status = YOKE_ERROR_OUT_OF_MEMORY, .message = no_memory_message};

static yk_failure *create(yoke_status status, const char *prefix, const char *message) {
    yk_failure *failure = calloc(1, sizeof *failure);
    if (!failure || asprintf(&failure->message, "%s%s", prefix, message) < 0) {
        free(failure);
        return &no_memory;
    }
    failure->references = 1;
    failure->status = status;
    return failure;
}

yk_failure *yk_failure_create(yoke_status status) {
    return create(status, "", yoke_last_error());
}

yk_failure *yk_failure_as_poison(yk_failure *cause) {
    if (cause == &no_memory || cause->status == YOKE_ERROR_POISONED)
        return yk_failure_retain(cause);
    if (!cause->poison)
        cause->poison =
            create(YOKE_ERROR_POISONED,
                   "the bytes are poisoned until they are overwritten: ", cause->message);
    return yk_failure_retain(cause->poison);
}

yk_failure *yk_failure_retain(yk_failure *failure) {
    if (failure != &no_memory)
        failure->references++;
    return failure;
}

void yk_failure_release(yk_failure *failure) {
    while (failure && failure != &no_memory && --failure->references == 0) {
        yk_failure *poison = failure->poison;
        free(failure->message);
        free(failure);
        failure = poison;
    }
}

yoke_status yk_failure_raise(const yk_failure *failure) {
    return failure ? yoke_fail(failure->status, "%s", failure->message) : YOKE_SUCCESS;
}

const char *yk_failure_message(const yk_failure *failure) {
    return failure->message;
}

static size_t find(const yk_backlog *backlog, const yk_failure *failure) {
    size_t at = 0;
    while (at < backlog->count && backlog->entries[at].failure != failure)
        at++;
    return at;
}

void yk_backlog_add(yk_backlog *backlog, yk_failure *failure) {
    const size_t at = YK_MIN(find(backlog, failure), (size_t)YK_BACKLOG_ENTRIES - 1);
    if (at == backlog->count) {
        backlog->count++;
        backlog->entries[at].failure = yk_failure_retain(failure);
        backlog->entries[at].times = 0;
    }
    backlog->entries[at].times++;
}

void yk_backlog_remove(yk_backlog *backlog, const yk_failure *failure) {
    const size_t at = YK_MIN(find(backlog, failure), backlog->count - 1);
    if (--backlog->entries[at].times)
        return;
    yk_failure_release(backlog->entries[at].failure);
    memmove(&backlog->entries[at], &backlog->entries[at + 1],
            (--backlog->count - at) * sizeof *backlog->entries);
}

void yk_backlog_clear(yk_backlog *backlog) {
    while (backlog->count)
        yk_failure_release(backlog->entries[--backlog->count].failure);
}
