/* Sends, receives and exchanges. */
#include "submit.h"

#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

enum { STAGING_ALIGNMENT = 256 };

typedef struct exchange {
    const yoke_mpi_message *sends, *receives;
    size_t send_count, receive_count;
    bool *in_place; /* For each receive, whether bytes of it are also sent. */
} exchange;

/* Receives come first, so that they are posted before the peers' messages arrive. */
static const yoke_mpi_message *message_at(const exchange *all, size_t index) {
    return index < all->receive_count ? &all->receives[index]
                                      : &all->sends[index - all->receive_count];
}

static size_t message_count(const exchange *all) {
    return all->receive_count + all->send_count;
}

/* A message without a valid address cannot take part, but the others can. */
static yoke_status check_address(const yoke_mpi *mpi, const yoke_mpi_message *message) {
    if (message->peer != MPI_PROC_NULL && (message->peer < 0 || message->peer >= mpi->size))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "peer %d is not one of the communicator's %d ranks",
                         message->peer, mpi->size);
    if (message->tag < 0 || message->tag > mpi->largest_tag)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "tag %d is not from 0 to %d", message->tag,
                         mpi->largest_tag);
    return YOKE_SUCCESS;
}

static bool takes_part(const yoke_mpi *mpi, const yoke_mpi_message *message) {
    return message->peer != MPI_PROC_NULL && !check_address(mpi, message);
}

/* The bytes of a message that has any. */
typedef struct span {
    uintptr_t buffer;
    size_t begin, end;
    size_t index;
} span;

static int by_place(const void *first, const void *second) {
    const span *a = first;
    const span *b = second;
    if (a->buffer != b->buffer)
        return a->buffer < b->buffer ? -1 : 1;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Refuses receives that overlap, and notes those that overlap a send. The spans are sorted. */
static yoke_status find_overlaps(const exchange *all, const span *spans, size_t count) {
    const span *receive = NULL; /* The last one so far in this buffer. */
    size_t sent_until = 0;
    for (const span *each = spans; each < spans + count; each++) {
        if (each > spans && each->buffer != each[-1].buffer) {
            receive = NULL;
            sent_until = 0;
        }
        const bool inside_receive = receive && each->begin < receive->end;
        if (each->index >= all->receive_count) {
            sent_until = YK_MAX(sent_until, each->end);
            if (inside_receive)
                all->in_place[receive->index] = true;
        } else if (inside_receive) {
            return yoke_fail(YOKE_ERROR_ARGUMENT, "receives %zu and %zu overlap",
                             YK_MIN(receive->index, each->index),
                             YK_MAX(receive->index, each->index));
        } else {
            receive = each;
            all->in_place[each->index] = each->begin < sent_until;
        }
    }
    return YOKE_SUCCESS;
}

/* Also sets `in_place`, which stays valid until the next exchange. */
static yoke_status check_messages(yoke_mpi *mpi, exchange *all) {
    const size_t spans_size = message_count(all) * sizeof(span);
    YK_TRY(YK_RESERVE(mpi->scratch, mpi->scratch_size, spans_size + all->receive_count + 1));
    span *spans = (span *)mpi->scratch;
    size_t count = 0;
    all->in_place = memset(mpi->scratch + spans_size, 0, all->receive_count);
    for (size_t i = 0; i < message_count(all); i++) {
        const yoke_mpi_message *message = message_at(all, i);
        YK_TRY(check_address(mpi, message));
        if (message->peer == MPI_PROC_NULL)
            continue;
        YK_TRY(yk_mpi_check_bytes(message->buffer, message->offset, message->size));
        if (message->size)
            spans[count++] = (span){(uintptr_t)message->buffer, message->offset,
                                    message->offset + message->size, i};
    }
    qsort(spans, count, sizeof *spans, by_place);
    return find_overlaps(all, spans, count);
}

/* A direct receive over bytes that are also sent could not start until that send had finished. */
static bool is_staged(const yoke_mpi *mpi, const exchange *all, size_t index) {
    return mpi->transfer == YOKE_MPI_TRANSFER_STAGED ||
           (all->in_place && index < all->receive_count && all->in_place[index]);
}

static size_t staging_of(const yoke_mpi *mpi, const exchange *all, size_t index) {
    const yoke_mpi_message *message = message_at(all, index);
    if (message->peer == MPI_PROC_NULL || !is_staged(mpi, all, index))
        return 0;
    return (message->size + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
}

/* Fills the requests, and their places in the staging unless the operation is doomed. */
static void lay_out(const yoke_mpi *mpi, const exchange *all, yk_mpi_operation *operation) {
    size_t used = 0;
    operation->count = 0;
    for (size_t i = 0; i < message_count(all); i++) {
        if (!takes_part(mpi, message_at(all, i)))
            continue;
        yk_mpi_request *request = &operation->requests[operation->count++];
        request->role = i < all->receive_count ? YK_MPI_RECEIVE : YK_MPI_SEND;
        request->message = *message_at(all, i);
        const size_t staging = operation->doomed ? 0 : staging_of(mpi, all, i);
        request->bytes = staging ? operation->staging + used : NULL;
        used += staging;
    }
}

static yoke_status submit_request(yoke_mpi *mpi, yk_mpi_request *request,
                                  const yoke_command_options *options) {
    const yoke_mpi_message *message = &request->message;
    if (!message->size)
        return yk_mpi_await(mpi, request, options);
    if (!request->bytes)
        return yk_mpi_hold(mpi, request, options);
    if (request->role == YK_MPI_SEND)
        return yk_mpi_fetch(mpi, request, message->buffer, message->offset, options);
    YK_TRY(yk_mpi_await(mpi, request, options));
    return yk_mpi_store(mpi, request, options);
}

/* Sends are submitted first, so that they read the bytes as they were before the exchange. */
static yoke_status submit_requests(yoke_mpi *mpi, yk_mpi_operation *operation,
                                   const yoke_command_options *options) {
    for (yk_mpi_role role = YK_MPI_SEND; role <= YK_MPI_RECEIVE; role++) {
        for (size_t i = 0; i < operation->count; i++) {
            if (operation->requests[i].role == role)
                YK_TRY(submit_request(mpi, &operation->requests[i], options));
        }
    }
    return YOKE_SUCCESS;
}

static yoke_status check_lists(const yoke_mpi *mpi, const exchange *all) {
    YK_TRY(yk_mpi_check_context(mpi));
    if ((all->send_count && !all->sends) || (all->receive_count && !all->receives))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "a list of messages is NULL, but its count is not 0");
    return YOKE_SUCCESS;
}

yoke_status yoke_mpi_exchange(yoke_mpi *mpi, const yoke_mpi_message *sends, size_t send_count,
                              const yoke_mpi_message *receives, size_t receive_count,
                              const yoke_command_options *options) {
    exchange all = {sends, receives, send_count, receive_count, NULL};
    yoke_command_options own;
    yk_mpi_failure refusal;
    refusal.status = YOKE_SUCCESS;
    yk_mpi_remember(&refusal, yk_mpi_read_command_options(options, &own));
    YK_TRY(check_lists(mpi, &all));
    yk_mpi_remember(&refusal, check_messages(mpi, &all));
    size_t staging = 0;
    uint64_t pattern = 0;
    for (size_t i = 0; i < message_count(&all) && !refusal.status; i++) {
        staging += staging_of(mpi, &all, i);
        yoke_mpi_message message = *message_at(&all, i);
        message.tag = mpi->job ? 0 : message.tag; /* A job's are new at every step. */
        pattern = yk_mpi_pattern(pattern, &message);
    }
    yk_mpi_operation *operation = NULL;
    YK_TRY(yk_mpi_operation_begin(mpi, message_count(&all), staging,
                                  (send_count && receive_count) || mpi->job ? pattern : 0,
                                  &operation));
    yk_mpi_doom(operation, yk_mpi_recall(&refusal));
    lay_out(mpi, &all, operation);
    if (!operation->doomed)
        yk_mpi_doom(operation, submit_requests(mpi, operation, &own));
    return yk_mpi_operation_commit(mpi, operation, &own);
}

yoke_status yoke_mpi_send(yoke_mpi *mpi, yoke_buffer *buffer, size_t offset, size_t size, int peer,
                          int tag, const yoke_command_options *options) {
    const yoke_mpi_message message = {buffer, offset, size, peer, tag};
    return yoke_mpi_exchange(mpi, &message, 1, NULL, 0, options);
}

yoke_status yoke_mpi_receive(yoke_mpi *mpi, yoke_buffer *buffer, size_t offset, size_t size,
                             int peer, int tag, const yoke_command_options *options) {
    const yoke_mpi_message message = {buffer, offset, size, peer, tag};
    return yoke_mpi_exchange(mpi, NULL, 0, &message, 1, options);
}

/* Each request's bytes are the size in its message: no command is involved. */
yoke_status yoke_mpi_exchange_sizes(yoke_mpi *mpi, const yoke_mpi_message *sends, size_t send_count,
                                    yoke_mpi_message *receives, size_t receive_count) {
    const exchange all = {sends, receives, send_count, receive_count, NULL};
    YK_TRY(check_lists(mpi, &all));
    yk_mpi_operation *operation = NULL;
    YK_TRY(yk_mpi_operation_begin(mpi, message_count(&all), 0, 0, &operation));
    operation->count = 0;
    for (size_t i = 0; i < message_count(&all); i++) {
        const yoke_mpi_message *message = message_at(&all, i);
        yk_mpi_doom(operation, check_address(mpi, message));
        if (i < receive_count)
            receives[i].size = 0;
        if (takes_part(mpi, message))
            operation->requests[operation->count++] = (yk_mpi_request){
                .role = i < receive_count ? YK_MPI_RECEIVE : YK_MPI_SEND,
                .message = {NULL, 0, sizeof message->size, message->peer, message->tag},
                .bytes = (char *)&message->size,
            };
    }
    return yk_mpi_operation_run(mpi, operation);
}
