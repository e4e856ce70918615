/* Submitting an all-reduce. */
#include "submit.h"

#include <limits.h>

static yoke_status check_reduction(size_t count, yoke_type type, yoke_operation operation) {
    if (yoke_type_size(type) < sizeof(uint32_t))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "an all-reduce takes a type of 32 or 64 bits, not %s",
                         yoke_type_name(type));
    if (operation != YOKE_SUM && operation != YOKE_MIN && operation != YOKE_MAX)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "an all-reduce takes YOKE_SUM, YOKE_MIN or YOKE_MAX");
    if (count >= INT_MAX)
        return yoke_fail(YOKE_ERROR_LIMIT, "an all-reduce takes fewer than %d elements, not %zu",
                         INT_MAX, count);
    return YOKE_SUCCESS;
}

static yoke_status submit_copies(yoke_mpi *mpi, yk_mpi_request *request, yoke_buffer *from,
                                 size_t from_offset, const yoke_command_options *options) {
    if (!request->message.size)
        return yk_mpi_await(mpi, request, options);
    YK_TRY(yk_mpi_fetch(mpi, request, from, from_offset, options));
    return yk_mpi_store(mpi, request, options);
}

yoke_status yoke_mpi_all_reduce(yoke_mpi *mpi, yoke_buffer *to, size_t to_offset, yoke_buffer *from,
                                size_t from_offset, size_t count, yoke_type type,
                                yoke_operation operation, const yoke_command_options *options) {
    yoke_command_options own;
    yk_mpi_failure refusal;
    refusal.status = YOKE_SUCCESS;
    yk_mpi_remember(&refusal, yk_mpi_read_command_options(options, &own));
    YK_TRY(yk_mpi_check_context(mpi));
    YK_TRY(check_reduction(count, type, operation));
    const size_t size = count * yoke_type_size(type);
    yk_mpi_remember(&refusal, yk_mpi_check_bytes(to, to_offset, size));
    yk_mpi_remember(&refusal, yk_mpi_check_bytes(from, from_offset, size));
    const yoke_mpi_message result = {to, to_offset, size, MPI_PROC_NULL, 0};
    yk_mpi_operation *made = NULL;
    YK_TRY(yk_mpi_operation_begin(mpi, 1, refusal.status ? 0 : size + yoke_type_size(type),
                                  yk_mpi_pattern(0, &result), &made));
    made->type = type;
    made->reduction = operation;
    yk_mpi_request *request = &made->requests[0];
    request->role = YK_MPI_REDUCE;
    request->message = result;
    if (!yk_mpi_doom(made, yk_mpi_recall(&refusal))) {
        request->bytes = made->staging;
        yk_mpi_doom(made, submit_copies(mpi, request, from, from_offset, &own));
    }
    return yk_mpi_operation_commit(mpi, made, &own);
}
