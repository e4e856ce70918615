/* Starting and finishing one request.
 *
 * A sender whose input failed sends a message of the wrong length: none of its bytes, or one byte
 * if it had none. So telling a peer costs nothing while all goes well. */
#include "request.h"

#include <limits.h>
#include <stdlib.h>

/* MPI counts in an int, so a long message is one element of a type of its own. */
typedef struct extent {
    MPI_Datatype type;
    int count;
} extent;

static int describe(size_t size, extent *bytes) {
    enum { BLOCK = 1 << 30 };
    *bytes = (extent){MPI_BYTE, (int)size};
    if (size <= INT_MAX)
        return MPI_SUCCESS;
    MPI_Datatype types[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
    const int lengths[2] = {(int)(size / BLOCK), (int)(size % BLOCK)};
    const MPI_Aint offsets[2] = {0, (MPI_Aint)(size - size % BLOCK)};
    bytes->count = 1;
    int code = MPI_Type_contiguous(BLOCK, MPI_BYTE, &types[0]);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Type_create_struct(2, lengths, offsets, types, &bytes->type);
    MPI_Type_free(&types[0]);
    return code == MPI_SUCCESS ? MPI_Type_commit(&bytes->type) : code;
}

/* Where a message goes to or comes from. */
typedef struct route {
    MPI_Comm communicator;
    int peer, tag;
} route;

static yoke_status post(route via, bool sends, char *address, size_t size, MPI_Request *handle) {
    extent bytes;
    int code = describe(size, &bytes);
    if (code == MPI_SUCCESS && sends)
        code = MPI_Isend(address, bytes.count, bytes.type, via.peer, via.tag, via.communicator,
                         handle);
    else if (code == MPI_SUCCESS)
        code = MPI_Irecv(address, bytes.count, bytes.type, via.peer, via.tag, via.communicator,
                         handle);
    if (bytes.type != MPI_BYTE)
        MPI_Type_free(&bytes.type);
    return yk_mpi_check(code, sends ? "MPI_Isend" : "MPI_Irecv");
}

static char *address_of(const yk_mpi_request *request) {
    return request->hold ? (char *)yoke_hold_pointer(request->hold) + request->message.offset
                         : request->bytes;
}

static yoke_status start_send(yk_mpi_request *request, route via, MPI_Request *handle) {
    const size_t size = request->message.size;
    const bool doomed = request->operation->doomed;
    return doomed || !size ? post(via, true, &request->notice, doomed && !size, handle)
                           : post(via, true, address_of(request), size, handle);
}

static yoke_status start_receive(yk_mpi_request *request, route via, MPI_Request *handle) {
    const size_t size = request->message.size;
    char *address = address_of(request);
    if (size && !address) /* The message must be taken all the same, or its sender waits. */
        address = request->scratch = malloc(size);
    return size && address ? post(via, false, address, size, handle)
                           : post(via, false, &request->notice, 1, handle);
}

yoke_status yk_mpi_request_start(yk_mpi_request *request, MPI_Comm communicator,
                                 MPI_Request *handle) {
    const route via = {communicator, request->message.peer, request->message.tag};
    if (request->role == YK_MPI_REDUCE)
        return yk_mpi_reduction_start(request, communicator, handle);
    return request->role == YK_MPI_SEND ? start_send(request, via, handle)
                                        : start_receive(request, via, handle);
}

static yoke_status too_long(const yoke_mpi_message *expected) {
    return yoke_fail(YOKE_ERROR_ARGUMENT,
                     "rank %d sent more than the %zu bytes that were expected with tag %d",
                     expected->peer, expected->size, expected->tag);
}

yoke_status yk_mpi_request_forward(yk_mpi_request *request, const yk_mpi_request *early,
                                   MPI_Comm loopback, MPI_Request *handle) {
    const yoke_mpi_message *message = &request->message;
    const route to_self = {loopback, 0, 0};
    if (early->lost)
        return yoke_fail(YOKE_ERROR_DRIVER, "MPI failed to receive from rank %d with tag %d",
                         message->peer, message->tag);
    if (early->message.size > YK_MAX(message->size, 1))
        return too_long(message);
    MPI_Request send = MPI_REQUEST_NULL;
    YK_TRY(start_receive(request, to_self, handle));
    const yoke_status status = post(to_self, true, early->bytes, early->message.size, &send);
    if (!status)
        return yk_mpi_check(MPI_Wait(&send, MPI_STATUS_IGNORE), "MPI_Wait");
    MPI_Cancel(handle);
    MPI_Wait(handle, MPI_STATUS_IGNORE);
    return status;
}

bool yk_mpi_request_is_ready(yk_mpi_request *request) {
    bool ready = true;
    yoke_status status = YOKE_SUCCESS;
    if (request->hold)
        status = yoke_hold_test(request->hold, &ready);
    else if (request->fetched)
        status = yoke_event_test(request->fetched, &ready);
    yk_mpi_doom(request->operation, status);
    if (status && request->hold) {
        yoke_hold_fail(request->hold, status);
        request->hold = NULL;
    }
    return ready || status;
}

static yoke_status check_length(const yk_mpi_request *request, int code, const MPI_Status *status) {
    const yoke_mpi_message *message = &request->message;
    int kind = MPI_SUCCESS;
    MPI_Error_class(code, &kind);
    if (kind == MPI_ERR_TRUNCATE)
        return too_long(message);
    YK_TRY(yk_mpi_check(code, "MPI_Irecv"));
    MPI_Count length = 0;
    MPI_Get_elements_x(status, MPI_BYTE, &length);
    if ((size_t)length == message->size)
        return YOKE_SUCCESS;
    if (!length || !message->size)
        return yoke_fail(YOKE_ERROR_PEER,
                         "rank %d failed, and did not send the %zu bytes with tag %d",
                         message->peer, message->size, message->tag);
    return yoke_fail(YOKE_ERROR_ARGUMENT,
                     "rank %d sent %zu bytes with tag %d, but %zu were expected", message->peer,
                     (size_t)length, message->tag, message->size);
}

yoke_status yk_mpi_request_outcome(const yk_mpi_request *request, int code,
                                   const MPI_Status *status) {
    if (request->role == YK_MPI_RECEIVE)
        return check_length(request, code, status);
    YK_TRY(yk_mpi_check(code, request->role == YK_MPI_SEND ? "MPI_Isend" : "MPI_Iallreduce"));
    return request->role == YK_MPI_REDUCE ? yk_mpi_reduction_outcome(request) : YOKE_SUCCESS;
}

bool yk_mpi_request_finish(yk_mpi_request *request, yoke_status status) {
    yk_mpi_operation *operation = request->operation;
    yk_mpi_remember(&operation->failure, status);
    if (status)
        yoke_hold_fail(request->hold, status);
    else
        yoke_hold_release(request->hold);
    request->hold = NULL;
    if (request->arrived)
        yoke_event_complete(request->arrived, status);
    request->done = true;
    return ++operation->finished == operation->count;
}
