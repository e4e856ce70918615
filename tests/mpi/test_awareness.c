/* Whose word on GPU awareness counts, on CUDA's stand-in. This program answers for MPI. */
#include "tests/mpi/ranks.h"

static const char *library_name;
static int library_answer;

int MPIX_Query_cuda_support(void);

int MPIX_Query_cuda_support(void) {
    return library_answer;
}

int MPI_Get_library_version(char *version, int *resultlen) {
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", library_name);
    return MPI_SUCCESS;
}

static bool is_direct(const char *library, int answer, const char *variable, const char *value) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_mpi *mpi = NULL;
    library_name = library;
    library_answer = answer;
    setenv(variable, value, 1);
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_queue_create(runtime, "cuda:0", NULL, &queue));
    assert_ok(yoke_mpi_create(queue, MPI_COMM_WORLD, NULL, &mpi));
    const bool direct = yoke_mpi_get_transfer(mpi, NULL) == YOKE_MPI_TRANSFER_DIRECT;
    assert_ok(yoke_close(runtime));
    unsetenv(variable);
    return direct;
}

static void another_mpi_s_switch_does_not_count(void **state) {
    (void)state;
    static const char *const switches[] = {"MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA",
                                           "I_MPI_OFFLOAD"};
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        assert_false(is_direct("Open MPI v4.1.4", 0, switches[i], "1"));
        assert_false(is_direct("MPICH Version: 4.0.2", 0, switches[i], "1"));
        assert_true(is_direct("Open MPI v5.0.7", 1, switches[i], "0"));
    }
}

static void an_mpi_s_own_switch_counts(void **state) {
    (void)state;
    assert_true(is_direct("Intel(R) MPI Library 2021.13", 0, "I_MPI_OFFLOAD", "1"));
    assert_false(is_direct("Intel(R) MPI Library 2021.13", 1, "I_MPI_OFFLOAD", "0"));
    assert_true(
        is_direct("MPI VERSION : CRAY MPICH version 8", 0, "MPICH_GPU_SUPPORT_ENABLED", "1"));
    assert_true(is_direct("MVAPICH2 Version : 2.3.7", 0, "MV2_USE_CUDA", "1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_mpi_s_switch_does_not_count),
        cmocka_unit_test(an_mpi_s_own_switch_counts),
    };
    library_name = "";
    start_ranks();
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failed;
}
