/* Making one rank's failure every rank's. */
#include "context.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>

enum {
    WARNING_SECONDS = 30
}; /* Long, since ranks may arrive from compiling or from reading input. */

static void warn_of_absence(yoke_runtime *runtime, MPI_Comm communicator) {
    char text[160];
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    snprintf(text, sizeof text,
             "rank %d has waited %d seconds in a collective call that not every rank has made",
             rank, WARNING_SECONDS);
    yoke_warn(runtime, "waiting", text);
}

/* Another rank may be waiting for one of this rank's operations, so they must go on meanwhile.
 * Once this returns every rank has arrived, and calls that block are safe. */
static yoke_status find_lowest(yoke_runtime *runtime, MPI_Comm communicator, int *value) {
    MPI_Request request = MPI_REQUEST_NULL;
    int code = MPI_Iallreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_MIN, communicator, &request);
    const uint64_t since_ns = yk_mpi_now_ns();
    bool warned = false;
    for (int done = 0; code == MPI_SUCCESS;) {
        code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done)
            break;
        yk_mpi_progress_all(runtime, since_ns);
        if (!warned && (yk_mpi_now_ns() - since_ns) / 1000000000U >= WARNING_SECONDS) {
            warn_of_absence(runtime, communicator);
            warned = true;
        }
        sched_yield();
    }
    return yk_mpi_check(code, "MPI_Iallreduce");
}

yoke_status yoke_mpi_agree(yoke_runtime *runtime, MPI_Comm communicator, yoke_status status) {
    char own[8192] = ""; /* A compiler's log is long. */
    char first[YK_MPI_MESSAGE_SIZE] = "";
    if (status) {
        snprintf(own, sizeof own, "%s", yoke_last_error());
        snprintf(first, sizeof first, "%s", yoke_last_error());
    }
    YK_TRY(yk_mpi_check_communicator(communicator));
    int rank = 0;
    YK_TRY(yk_mpi_check(MPI_Comm_rank(communicator, &rank), "MPI_Comm_rank"));
    int culprit = status ? rank : INT_MAX;
    YK_TRY(find_lowest(runtime, communicator, &culprit));
    if (culprit == INT_MAX)
        return YOKE_SUCCESS;
    YK_TRY(yk_mpi_check(MPI_Bcast(first, (int)sizeof first, MPI_CHAR, culprit, communicator),
                        "MPI_Bcast"));
    return status ? yoke_fail(status, "%s", own)
                  : yoke_fail(YOKE_ERROR_PEER, "rank %d failed: %s", culprit, first);
}

yoke_status yoke_mpi_agree_f(yoke_runtime *runtime, int communicator, yoke_status status) {
    YK_TRY(yk_mpi_check_communicator(MPI_COMM_SELF));
    return yoke_mpi_agree(runtime, MPI_Comm_f2c(communicator), status);
}
