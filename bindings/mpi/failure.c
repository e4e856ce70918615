/* Errors: MPI's as Yoke's, and keeping one for later. */
#include "context.h"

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

bool yk_mpi_doom(yk_mpi_operation *operation, yoke_status status) {
    operation->doomed |= yk_mpi_remember(&operation->failure, status) != YOKE_SUCCESS;
    return operation->doomed;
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
