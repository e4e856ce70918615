/* The poller: it starts requests in order as their bytes become ready, and finishes them.
 *
 * A sender whose input failed sends a message of the wrong length: none of its bytes, or one byte
 * if it had none. So telling a peer costs nothing while all goes well. */
#include "context.h"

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

static yoke_status post(const yoke_mpi *mpi, yk_mpi_request *request, char *address, size_t size) {
    const yoke_mpi_message *message = &request->message;
    const bool sends = request->role == YK_MPI_SEND;
    extent bytes;
    int code = describe(size, &bytes);
    if (code == MPI_SUCCESS && sends)
        code = MPI_Isend(address, bytes.count, bytes.type, message->peer, message->tag, mpi->data,
                         &request->handle);
    else if (code == MPI_SUCCESS)
        code = MPI_Irecv(address, bytes.count, bytes.type, message->peer, message->tag, mpi->data,
                         &request->handle);
    if (bytes.type != MPI_BYTE)
        MPI_Type_free(&bytes.type);
    return yk_mpi_check(code, sends ? "MPI_Isend" : "MPI_Irecv");
}

static yoke_status start(yoke_mpi *mpi, const yk_mpi_operation *operation,
                         yk_mpi_request *request) {
    if (request->role == YK_MPI_REDUCE)
        return yk_mpi_reduction_start(mpi, operation, request);
    const size_t size = request->message.size;
    char *address = request->bytes;
    if (request->hold)
        address = (char *)yoke_hold_pointer(request->hold) + request->message.offset;
    if (request->role == YK_MPI_SEND && (operation->doomed || !size))
        return post(mpi, request, &request->notice, operation->doomed && !size);
    if (size && !address) /* The message must be taken all the same, or its sender waits. */
        address = request->scratch = malloc(size);
    return size && address ? post(mpi, request, address, size)
                           : post(mpi, request, &request->notice, 1);
}

/* A failed input makes it ready too. */
static bool is_ready(yk_mpi_operation *operation, yk_mpi_request *request) {
    bool ready = true;
    yoke_status status = YOKE_SUCCESS;
    if (request->hold)
        status = yoke_hold_test(request->hold, &ready);
    else if (request->fetched)
        status = yoke_event_test(request->fetched, &ready);
    yk_mpi_doom(operation, status);
    if (status && request->hold) {
        yoke_hold_fail(request->hold, status);
        request->hold = NULL;
    }
    return ready || status;
}

static void finish(yk_mpi_operation *operation, yk_mpi_request *request, yoke_status status) {
    yk_mpi_remember(&operation->failure, status);
    if (request->hold && status && request->role == YK_MPI_RECEIVE)
        yoke_hold_fail(request->hold, status);
    else
        yoke_hold_release(request->hold);
    request->hold = NULL;
    if (request->arrived)
        yoke_event_complete(request->arrived, status);
    request->done = true;
    if (++operation->finished == operation->count && operation->transferred)
        yoke_event_complete(operation->transferred, yk_mpi_recall(&operation->failure));
}

static yoke_status check_length(const yk_mpi_request *request, int code, const MPI_Status *status) {
    const yoke_mpi_message *message = &request->message;
    int kind = MPI_SUCCESS;
    MPI_Error_class(code, &kind);
    if (kind == MPI_ERR_TRUNCATE)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "rank %d sent more than the %zu bytes that were expected with tag %d",
                         message->peer, message->size, message->tag);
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

/* MPICH gives a request's error, such as a message that is too long, to the handler of
 * MPI_COMM_WORLD, which aborts. It can be set aside if no other thread may be calling MPI. */
static int test_without_aborting(MPI_Request *handle, int *done, MPI_Status *status) {
#ifdef MPICH_VERSION
    int level = MPI_THREAD_MULTIPLE;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE &&
        MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler) == MPI_SUCCESS) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        const int code = MPI_Test(handle, done, status);
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
        MPI_Errhandler_free(&handler);
        return code;
    }
#endif
    return MPI_Test(handle, done, status);
}

static void test(yk_mpi_operation *operation, yk_mpi_request *request) {
    MPI_Status status;
    int done = 0;
    const int code = test_without_aborting(&request->handle, &done, &status);
    if (!done && code == MPI_SUCCESS)
        return;
    if (request->role == YK_MPI_RECEIVE)
        finish(operation, request, check_length(request, code, &status));
    else if (request->role == YK_MPI_REDUCE && code == MPI_SUCCESS)
        finish(operation, request, yk_mpi_reduction_outcome(operation, request));
    else
        finish(operation, request, yk_mpi_check(code, "MPI_Test"));
}

/* Returns whether all its requests have started. */
static bool advance(yoke_mpi *mpi, yk_mpi_operation *operation) {
    while (operation->started < operation->count &&
           is_ready(operation, &operation->requests[operation->started])) {
        yk_mpi_request *request = &operation->requests[operation->started++];
        const yoke_status status = start(mpi, operation, request);
        if (status)
            finish(operation, request, status);
    }
    for (size_t i = 0; i < operation->started && operation->finished < operation->started; i++) {
        if (!operation->requests[i].done)
            test(operation, &operation->requests[i]);
    }
    return operation->started == operation->count;
}

bool yk_mpi_poll(void *data) {
    yoke_mpi *mpi = data;
    if (mpi->polling)
        return true;
    mpi->polling = true; /* Testing or completing an event may call the pollers. */
    bool pending = false;
    yk_mpi_operation *operation = NULL;
    TAILQ_FOREACH (operation, &mpi->active, link) {
        const bool started = advance(mpi, operation);
        pending |= operation->finished < operation->count;
        if (!started)
            break;
    }
    mpi->polling = false;
    return pending;
}
