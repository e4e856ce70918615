/* Errors: MPI's as Yoke's, and one rank's as every rank's. */
#include "context.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>

yoke_status yk_mpi_remember(yk_mpi_failure *failure, yoke_status status) {
    if (status && !failure->status) {
        failure->status = status;
        snprintf(failure->message, sizeof failure->message, "%s", yoke_last_error());
    }
    return status;
}

yoke_status yk_mpi_recall(const yk_mpi_failure *failure) {
    return failure->status ? yoke_fail(failure->status, "%s", failure->message) : YOKE_SUCCESS;
}

yoke_status yk_mpi_check(int code, const char *call) {
    if (code == MPI_SUCCESS)
        return YOKE_SUCCESS;
    char words[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, words, &length);
    return yoke_fail(YOKE_ERROR_DRIVER, "%s failed: %s", call, words);
}

yoke_status yk_mpi_check_communicator(MPI_Comm communicator) {
    int initialized = 0;
    int finalized = 0;
    int inter = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        return yoke_fail(YOKE_ERROR_STATE, "MPI is %s",
                         finalized ? "finalized" : "not initialized: call MPI_Init_thread first");
    if (communicator == MPI_COMM_NULL)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    YK_TRY(yk_mpi_check(MPI_Comm_test_inter(communicator, &inter), "MPI_Comm_test_inter"));
    return inter ? yoke_fail(YOKE_ERROR_UNSUPPORTED, "the communicator is an intercommunicator")
                 : YOKE_SUCCESS;
}

/* Another rank may be waiting for one of this rank's operations, so they must go on meanwhile.
 * Once this returns every rank has arrived, and calls that block are safe. */
static yoke_status find_lowest(yoke_runtime *runtime, MPI_Comm communicator, int *value) {
    MPI_Request request = MPI_REQUEST_NULL;
    int code = MPI_Iallreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_MIN, communicator, &request);
    for (int done = 0; code == MPI_SUCCESS && !done;) {
        code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done) {
            yk_mpi_progress_all(runtime);
            sched_yield();
        }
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
