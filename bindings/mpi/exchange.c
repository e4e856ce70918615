/* Sends, receives and exchanges. */
#include "submit.h"

#include <stdlib.h>

enum { STAGING_ALIGNMENT = 256 };

typedef struct exchange {
    const yoke_mpi_message *sends, *receives;
    size_t send_count, receive_count;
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

static bool overlap(const yoke_mpi_message *a, const yoke_mpi_message *b) {
    return a->buffer == b->buffer && a->peer != MPI_PROC_NULL && b->peer != MPI_PROC_NULL &&
           a->size && b->size && a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static yoke_status check_messages(const yoke_mpi *mpi, const exchange *all) {
    for (size_t i = 0; i < message_count(all); i++) {
        const yoke_mpi_message *message = message_at(all, i);
        YK_TRY(check_address(mpi, message));
        if (message->peer != MPI_PROC_NULL)
            YK_TRY(yk_mpi_check_bytes(message->buffer, message->offset, message->size));
        for (size_t j = 0; i < all->receive_count && j < i; j++) {
            if (overlap(message, &all->receives[j]))
                return yoke_fail(YOKE_ERROR_ARGUMENT, "receives %zu and %zu overlap", j, i);
        }
    }
    return YOKE_SUCCESS;
}

/* A direct receive over bytes that are also sent would wait for a send that starts after it. */
static bool is_staged(const yoke_mpi *mpi, const exchange *all, size_t index) {
    bool staged = mpi->transfer == YOKE_MPI_TRANSFER_STAGED;
    for (size_t i = 0; !staged && index < all->receive_count && i < all->send_count; i++)
        staged = overlap(&all->receives[index], &all->sends[i]);
    return staged;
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
    const exchange all = {sends, receives, send_count, receive_count};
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
        pattern = yk_mpi_pattern(pattern, message_at(&all, i));
    }
    yk_mpi_operation *operation = NULL;
    YK_TRY(yk_mpi_operation_begin(mpi, message_count(&all), staging,
                                  send_count && receive_count ? pattern : 0, &operation));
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
    const exchange all = {sends, receives, send_count, receive_count};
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
