#include "core/base/attachments.h"

#include "core/base/error.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct attachment {
    struct attachment *next;
    const void *key;
    void *state;
    void (*end)(void *state);
} attachment;

struct yk_attachments {
    pthread_mutex_t lock; /* Recursive: one library's state may be built on another's. */
    attachment *newest;
};

yoke_status yk_attachments_create(yk_attachments **attachments) {
    *attachments = malloc(sizeof **attachments);
    if (!*attachments)
        return yk_out_of_memory();
    **attachments = (yk_attachments){PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, NULL};
    return YOKE_SUCCESS;
}

yoke_status yk_attachments_find(yk_attachments *attachments, yoke_runtime *runtime, const void *key,
                                yoke_status (*create)(yoke_runtime *runtime, void **state),
                                void (*end)(void *state), void **state) {
    pthread_mutex_lock(&attachments->lock);
    attachment *found = attachments->newest;
    while (found && found->key != key)
        found = found->next;
    yoke_status status = YOKE_SUCCESS;
    if (!found) {
        found = calloc(1, sizeof *found);
        status = found ? create(runtime, &found->state) : yk_out_of_memory();
        if (status) {
            free(found);
        } else {
            *found = (attachment){attachments->newest, key, found->state, end};
            attachments->newest = found;
        }
    }
    *state = status ? NULL : found->state;
    pthread_mutex_unlock(&attachments->lock);
    return status;
}

void yk_attachments_end(yk_attachments *attachments) {
    while (attachments->newest) {
        attachment *ended = attachments->newest;
        attachments->newest = ended->next;
        if (ended->end)
            ended->end(ended->state);
        free(ended);
    }
}

void yk_attachments_destroy(yk_attachments *attachments) {
    free(attachments);
}
