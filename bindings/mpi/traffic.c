#include "traffic.h"

#include "core/base/array.h"

#include <limits.h>
#include <stdlib.h>

void yk_mpi_traffic_init(yk_mpi_traffic *traffic, yoke_runtime *runtime) {
    *traffic = (yk_mpi_traffic){.runtime = runtime, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&traffic->blocked);
    TAILQ_INIT(&traffic->ended);
}

/* An early message and its bytes are one allocation. */
static void free_early(yk_mpi_request *early) {
    free(early);
}

void yk_mpi_traffic_destroy(yk_mpi_traffic *traffic) {
    yk_mpi_channels_clear(&traffic->waiting, NULL);
    yk_mpi_channels_clear(&traffic->early, free_early);
    free((void *)traffic->flight.requests);
    free((void *)traffic->flight.handles);
    free(traffic->flight.indices);
    free(traffic->flight.statuses);
    pthread_mutex_destroy(&traffic->lock);
}

yoke_status yk_mpi_traffic_reserve(yk_mpi_traffic *traffic, size_t count) {
    yk_mpi_flight *flight = &traffic->flight;
    const size_t needed = traffic->unfinished + traffic->reserved + count;
    if (needed > INT_MAX / 2)
        return yoke_fail(YOKE_ERROR_LIMIT, "at most %d messages can be unfinished", INT_MAX / 2);
    if (needed <= flight->capacity)
        return YOKE_SUCCESS;
    size_t capacities[4] = {flight->capacity, flight->capacity, flight->capacity, flight->capacity};
    YK_TRY(YK_RESERVE(flight->requests, capacities[0], needed));
    YK_TRY(YK_RESERVE(flight->handles, capacities[1], needed));
    YK_TRY(YK_RESERVE(flight->indices, capacities[2], needed));
    YK_TRY(YK_RESERVE(flight->statuses, capacities[3], needed));
    flight->capacity = capacities[0];
    return YOKE_SUCCESS;
}

static void end_operation(yk_mpi_traffic *traffic, yk_mpi_operation *operation) {
    TAILQ_INSERT_TAIL(&traffic->ended, operation, ended_link);
    operation->ended = true;
    if (operation->transferred)
        yoke_event_complete(operation->transferred, yk_mpi_recall(&operation->failure));
    if (operation->wakeup)
        yoke_event_complete(operation->wakeup, YOKE_SUCCESS);
}

static void finish(yk_mpi_traffic *traffic, yk_mpi_request *request, yoke_status status) {
    if (yk_mpi_request_finish(request, status))
        end_operation(traffic, request->operation);
    traffic->unfinished--;
    traffic->moved = true;
}

static void add_to_flight(yk_mpi_flight *flight, yk_mpi_request *request, MPI_Request handle) {
    flight->requests[flight->count] = request;
    flight->handles[flight->count++] = handle;
    if (request->role == YK_MPI_SEND) {
        flight->sends++;
        flight->sent_bytes += request->message.size;
    }
}

static yoke_status given_up(void) {
    return yoke_fail(YOKE_ERROR_PEER, "a message was given up, since the job's ranks have "
                                      "submitted different commands, or one has failed");
}

/* The request is the first of its channel. Returns false if it must go on waiting. */
static bool try_to_start(yk_mpi_traffic *traffic, yk_mpi_request *request) {
    yk_mpi_request *early = yk_mpi_channels_first(&traffic->early, request);
    if ((early && !early->done) || !yk_mpi_request_is_ready(request))
        return false;
    if (traffic->abandoned) {
        finish(traffic, request, given_up());
        return true;
    }
    MPI_Request handle = MPI_REQUEST_NULL;
    traffic->reductions += request->role == YK_MPI_REDUCE;
    const yoke_status status =
        early ? yk_mpi_request_forward(request, early, traffic->loopback, &handle)
              : yk_mpi_request_start(request, traffic->data, &handle);
    if (early) {
        yk_mpi_channels_pop(&traffic->early, early);
        traffic->early_bytes -= sizeof *early + early->message.size;
        free_early(early);
    }
    traffic->moved = true;
    if (status)
        finish(traffic, request, status);
    else
        add_to_flight(&traffic->flight, request, handle);
    return true;
}

void yk_mpi_traffic_add(yk_mpi_traffic *traffic, yk_mpi_operation *operation) {
    traffic->reserved = 0;
    traffic->unfinished += operation->count;
    traffic->moved = true;
    if (!operation->count)
        end_operation(traffic, operation);
    for (size_t i = 0; i < operation->count; i++) {
        yk_mpi_request *request = &operation->requests[i];
        request->operation = operation;
        if (!yk_mpi_channels_first(&traffic->waiting, request) && try_to_start(traffic, request))
            continue;
        if (yk_mpi_channels_push(&traffic->waiting, request))
            TAILQ_INSERT_TAIL(&traffic->blocked, request, link);
    }
}

void yk_mpi_traffic_start(yk_mpi_traffic *traffic, bool all) {
    for (yk_mpi_request *request = TAILQ_FIRST(&traffic->blocked), *next = NULL; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        if (!try_to_start(traffic, request)) {
            next = all ? next : NULL;
            continue;
        }
        yk_mpi_request *successor = yk_mpi_channels_pop(&traffic->waiting, request);
        if (successor) {
            TAILQ_INSERT_AFTER(&traffic->blocked, request, successor, link);
            next = successor;
        }
        TAILQ_REMOVE(&traffic->blocked, request, link);
    }
}

/* MPICH gives a request's error, such as a message that is too long, to the handler of
 * MPI_COMM_WORLD, which aborts. It can be set aside if no other thread may be calling MPI. */
static int test_without_aborting(yk_mpi_flight *flight, int *completed) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
#ifdef MPICH_VERSION
    int level = MPI_THREAD_MULTIPLE;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE &&
        MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler) == MPI_SUCCESS)
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
#endif
    const int code = MPI_Testsome((int)flight->count, flight->handles, completed, flight->indices,
                                  flight->statuses);
    if (handler != MPI_ERRHANDLER_NULL) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
        MPI_Errhandler_free(&handler);
    }
    return code;
}

static void land(yk_mpi_traffic *traffic, size_t index, int code, const MPI_Status *status) {
    yk_mpi_request *request = traffic->flight.requests[index];
    traffic->flight.requests[index] = NULL;
    if (request->role == YK_MPI_SEND) {
        traffic->flight.sends--;
        traffic->flight.sent_bytes -= request->message.size;
    }
    if (request->operation) {
        finish(traffic, request,
               traffic->abandoned ? given_up() : yk_mpi_request_outcome(request, code, status));
        return;
    }
    request->done = true;
    request->lost = code != MPI_SUCCESS;
    traffic->unfinished--;
}

void yk_mpi_traffic_test(yk_mpi_traffic *traffic) {
    yk_mpi_flight *flight = &traffic->flight;
    int completed = 0;
    const int code = flight->count ? test_without_aborting(flight, &completed) : MPI_SUCCESS;
    if (code == MPI_SUCCESS && completed <= 0)
        return;
    int kind = MPI_SUCCESS;
    MPI_Error_class(code, &kind);
    const bool each = kind == MPI_ERR_IN_STATUS;
    for (int i = 0; (each || code == MPI_SUCCESS) && i < completed; i++)
        land(traffic, (size_t)flight->indices[i], each ? flight->statuses[i].MPI_ERROR : code,
             &flight->statuses[i]);
    /* An error that names no request fails them all. */
    for (size_t i = 0; !each && code != MPI_SUCCESS && i < flight->count; i++)
        land(traffic, i, code, &flight->statuses[i]);
    size_t kept = 0;
    for (size_t i = 0; i < flight->count; i++) {
        flight->handles[kept] = flight->handles[i];
        flight->requests[kept] = flight->requests[i];
        kept += flight->requests[i] != NULL;
    }
    flight->count = kept;
}

/* Only this library uses the communicator, so the receive matches the message that was probed. */
bool yk_mpi_traffic_take_early(yk_mpi_traffic *traffic, int peer, int tag) {
    MPI_Status status;
    MPI_Count size = 0;
    int found = 0;
    if (MPI_Iprobe(peer, tag, traffic->data, &found, &status) != MPI_SUCCESS || !found ||
        MPI_Get_elements_x(&status, MPI_BYTE, &size) != MPI_SUCCESS ||
        yk_mpi_traffic_reserve(traffic, 1))
        return false;
    yk_mpi_request *early = malloc(sizeof *early + (size_t)size);
    if (!early)
        return false;
    *early = (yk_mpi_request){.role = YK_MPI_RECEIVE,
                              .message = {NULL, 0, (size_t)size, status.MPI_SOURCE, status.MPI_TAG},
                              .bytes = (char *)(early + 1)};
    MPI_Request handle = MPI_REQUEST_NULL;
    if (yk_mpi_request_start(early, traffic->data, &handle)) {
        free_early(early);
        return false;
    }
    yk_mpi_channels_push(&traffic->early, early);
    add_to_flight(&traffic->flight, early, handle);
    traffic->early_bytes += sizeof *early + early->message.size;
    traffic->unfinished++;
    return true;
}
