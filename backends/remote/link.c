/* A link's outbox and requests. */
#include "backends/remote/link.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>

void yk_link_stop(yk_link *link, yoke_status status) {
    if (link->stopping)
        return;
    link->stopping = status;
    snprintf(link->failure, sizeof link->failure, "%s", yoke_last_error());
    eventfd_write(link->alarm, 1);
    pthread_cond_signal(&link->posted);
}

yoke_status yk_link_lost(const yk_link *link) {
    return yoke_fail(YOKE_ERROR_DEVICE_LOST, "%s", link->failure);
}

/* Under the lock. The reason is complete only when the command has been heard out. */
static yoke_status await_loss(yk_link *link) {
    while (!link->broken)
        pthread_cond_wait(&link->news, &link->lock);
    return yk_link_lost(link);
}

yk_writer *yk_link_begin(yk_link *link, yk_message_kind kind) {
    pthread_mutex_lock(&link->lock);
    if (!link->open && !link->stopping) {
        link->open = calloc(1, sizeof *link->open);
        if (link->open)
            STAILQ_INSERT_TAIL(&link->outbox, link->open, next);
        else
            yk_link_stop(link, yk_out_of_memory());
    }
    link->discarded = (yk_writer){.status = YOKE_ERROR_DEVICE_LOST};
    yk_writer *writer = link->stopping ? &link->discarded : &link->open->messages;
    link->message_start = yk_message_begin(writer, kind);
    return writer;
}

bool yk_link_expect(yk_link *link, yk_handle *handle) {
    const yoke_status status =
        link->stopping ? link->stopping : yk_handles_add(&link->awaited, handle);
    if (status)
        yk_link_stop(link, status);
    return !status;
}

/* Later messages would be wrong without this one, so it cannot fail alone. Under the lock. */
static yoke_status end_message(yk_link *link) {
    if (!link->stopping && link->open->messages.status)
        yk_link_stop(link, yk_out_of_memory());
    if (link->stopping)
        return await_loss(link);
    yk_message_end(&link->open->messages, link->message_start);
    if (link->open->upload.start)
        link->open = NULL;
    return YOKE_SUCCESS;
}

yoke_status yk_link_post(yk_link *link) {
    const yoke_status status = end_message(link);
    pthread_mutex_unlock(&link->lock);
    pthread_cond_signal(&link->posted);
    return status;
}

/* It ends an object, often while a failure is being handled, whose message must stay. */
void yk_link_tell(yk_link *link, yk_message_kind kind, uint64_t number) {
    yk_write_integer(yk_link_begin(link, kind), number);
    if (link->stopping)
        pthread_mutex_unlock(&link->lock);
    else
        yk_link_post(link);
}

yk_writer *yk_link_ask(yk_link *link, yk_message_kind kind, yk_call *call) {
    *call = (yk_call){.handle = {yk_link_new_number(link), YK_HANDLE_REQUEST}};
    yk_writer *writer = yk_link_begin(link, kind);
    yk_link_expect(link, &call->handle);
    yk_write_integer(writer, call->handle.number);
    return writer;
}

yoke_status yk_link_await(yk_link *link, yk_call *call) {
    end_message(link);
    pthread_cond_signal(&link->posted);
    while (!call->answered && !link->broken)
        pthread_cond_wait(&link->news, &link->lock);
    yk_handles_remove(&link->awaited, &call->handle);
    pthread_mutex_unlock(&link->lock);
    if (!call->answered)
        return yk_link_lost(link);
    const yoke_status status = (yoke_status)yk_read_integer(&call->results, YOKE_ERROR_PEER);
    const char *message = yk_read_text(&call->results);
    call->results.malformed |= (status != YOKE_SUCCESS) != (message != NULL);
    return call->results.malformed || !status ? YOKE_SUCCESS : yoke_fail(status, "%s", message);
}

yoke_status yk_link_conclude(yk_link *link, yk_call *call, yoke_status status) {
    const yoke_status checked = status ? YOKE_SUCCESS : yk_message_check(&call->results);
    free(call->bytes);
    if (!checked)
        return status;
    pthread_mutex_lock(&link->lock);
    yk_link_stop(link, yk_within(checked, "the server's reply is malformed"));
    status = await_loss(link);
    pthread_mutex_unlock(&link->lock);
    return status;
}
