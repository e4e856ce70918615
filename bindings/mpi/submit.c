#include "submit.h"

#include "core/base/options.h"

#include <string.h>

yoke_status yk_mpi_read_command_options(const yoke_command_options *given,
                                        yoke_command_options *options) {
    yoke_status status = yk_options_read(given, options, sizeof *options, "yoke_command_options");
    yk_options_clear_event(options);
    if (!status && options->wait_count && !options->wait)
        status = yoke_fail(YOKE_ERROR_ARGUMENT, "options.wait is NULL, but wait_count is not 0");
    if (!status && options->flags & YOKE_COMMAND_TIMED)
        status = yoke_fail(YOKE_ERROR_UNSUPPORTED, "an MPI operation cannot be timed on a device");
    if (status)
        memset(options, 0, sizeof *options);
    return status;
}

yoke_status yk_mpi_check_bytes(const yoke_buffer *buffer, size_t offset, size_t size) {
    if (!buffer)
        return size ? yoke_fail(YOKE_ERROR_ARGUMENT, "the buffer for %zu bytes is NULL", size)
                    : YOKE_SUCCESS;
    const size_t whole = yoke_buffer_size(buffer);
    if (offset > whole || size > whole - offset)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%zu bytes at offset %zu are outside a buffer of %zu bytes", size, offset,
                         whole);
    return YOKE_SUCCESS;
}

/* Staging is ordered by events alone, so that a message in flight holds up nothing else. */
static yoke_command_options after_the_caller_s(const yoke_command_options *options,
                                               yoke_event **event) {
    return (yoke_command_options){.size = sizeof(yoke_command_options),
                                  .flags = YOKE_COMMAND_UNORDERED,
                                  .priority = options->priority,
                                  .wait = options->wait,
                                  .wait_count = options->wait_count,
                                  .event = event};
}

yoke_status yk_mpi_fetch(yoke_mpi *mpi, yk_mpi_request *request, yoke_buffer *buffer, size_t offset,
                         const yoke_command_options *options) {
    const yoke_command_options own = after_the_caller_s(options, &request->fetched);
    return yoke_read_async(mpi->queue, buffer, offset, request->bytes, request->message.size, &own);
}

yoke_status yk_mpi_store(yoke_mpi *mpi, yk_mpi_request *request,
                         const yoke_command_options *options) {
    const yoke_mpi_message *message = &request->message;
    YK_TRY(yoke_event_create(mpi->runtime, &request->arrived));
    yoke_event *const before[] = {request->arrived, request->fetched};
    yoke_command_options own = after_the_caller_s(options, &request->stored);
    own.wait = before;
    own.wait_count = 2;
    return yoke_write_async(mpi->queue, message->buffer, message->offset, request->bytes,
                            message->size, &own);
}

yoke_status yk_mpi_submit_nothing(yoke_mpi *mpi, const yoke_command_options *options) {
    static const char ends[2] = {0};
    return yoke_copy(mpi->queue, yoke_at_pointer(ends), yoke_at_pointer(ends + 1), 0, options);
}

yoke_status yk_mpi_await(yoke_mpi *mpi, yk_mpi_request *request,
                         const yoke_command_options *options) {
    const yoke_command_options own = after_the_caller_s(options, &request->fetched);
    return options->wait_count ? yk_mpi_submit_nothing(mpi, &own) : YOKE_SUCCESS;
}

yoke_status yk_mpi_hold(yoke_mpi *mpi, yk_mpi_request *request,
                        const yoke_command_options *options) {
    const yoke_mpi_message *message = &request->message;
    const yoke_argument access = request->role == YK_MPI_SEND ? yoke_reads(message->buffer)
                                                              : yoke_overwrites(message->buffer);
    const yoke_command_options own = after_the_caller_s(options, NULL);
    return yoke_acquire_async(mpi->queue, yoke_part(access, message->offset, message->size),
                              mpi->device, &own, &request->hold);
}
