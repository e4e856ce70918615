#include "core/base/error.h"
#include "scheduler/binding/launcher.h"
#include "tests/support/test.h"

/* `data` is a list of "NAME=value" that ends in NULL. */
static const char *look_up(const char *name, void *data) {
    for (const char *const *entry = data; *entry; entry++) {
        if (strncmp(*entry, name, strlen(name)) == 0 && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    }
    return NULL;
}

/* A variable with "NAME^=N" beside it was set N programs above this process. */
static yk_age find_age(const char *name, void *data) {
    char marked[64];
    snprintf(marked, sizeof marked, "%s^", name);
    const char *text = look_up(marked, data);
    const int age = text ? *text - '0' : 0;
    return (yk_age){age, age};
}

#define VARIABLES(...) (&(yk_environment){look_up, find_age, (const char *[]){__VA_ARGS__, NULL}})
#define MPIRUN(rank, size) "OMPI_COMM_WORLD_LOCAL_RANK=" #rank, "OMPI_COMM_WORLD_LOCAL_SIZE=" #size
#define SRUN(rank, size)                                                                           \
    "SLURM_LOCALID=" #rank, "SLURM_NODEID=0", "SLURM_STEP_TASKS_PER_NODE=" #size

static void assert_launcher(const yk_environment *from, const char *source, int rank, int size) {
    yk_launcher launcher;
    assert_ok(yk_launcher_read(from, &launcher));
    assert_non_null(launcher.source);
    assert_string_equal(launcher.source, source);
    assert_int_equal(launcher.rank, rank);
    assert_int_equal(launcher.size, size);
}

static void assert_refused(const yk_environment *from, const char *words) {
    yk_launcher launcher;
    assert_fails(yk_launcher_read(from, &launcher), YOKE_ERROR_ARGUMENT, words);
}

static void each_launcher_gives_its_rank_and_names_its_variable(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"YOKE_LOCAL_RANK", "YOKE_LOCAL_SIZE"},
        {"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
        {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"},
        {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
        {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
    };
    /* From the last to the first, so that each must also win over all that follow it. */
    char texts[2 * YK_COUNT(pairs)][64];
    const char *entries[2 * YK_COUNT(pairs) + 3] = {"SLURM_LOCALID=0", "FLUX_TASK_LOCAL_ID=0"};
    const yk_environment from = {.lookup = look_up, .data = (void *)entries};
    assert_launcher(&from, "FLUX_TASK_LOCAL_ID", 0, 0);
    for (size_t i = YK_COUNT(pairs), count = 0; i-- > 0; count += 2) {
        snprintf(texts[count], sizeof texts[0], "%s=%zu", pairs[i][0], i);
        snprintf(texts[count + 1], sizeof texts[0], "%s=%zu", pairs[i][1], i + 10);
        entries[count + 2] = texts[count];
        entries[count + 3] = texts[count + 1];
        assert_launcher(&from, pairs[i][0], (int)i, (int)i + 10);
    }
}

static void a_batch_script_s_rank_does_not_leak_into_mpirun(void **state) {
    (void)state;
    assert_launcher(VARIABLES("SLURM_LOCALID=0", "OMPI_COMM_WORLD_LOCAL_RANK=3", "SLURM_NODEID=0",
                              "SLURM_STEP_TASKS_PER_NODE=1"),
                    "OMPI_COMM_WORLD_LOCAL_RANK", 3, 0);
}

static void a_batch_script_itself_is_no_launcher(void **state) {
    (void)state;
    yk_launcher launcher;
    assert_ok(yk_launcher_read(VARIABLES("SLURM_JOB_ID=7", "SLURM_LOCALID=0"), &launcher));
    assert_null(launcher.source);
    assert_ok(yk_launcher_read(VARIABLES(SRUN(0, 1), "SLURM_STEP_ID=-5"), &launcher));
    assert_null(launcher.source);
    assert_ok(
        yk_launcher_read(VARIABLES("SLURM_LOCALID=0", "SLURM_STEP_ID=4294967290"), &launcher));
    assert_null(launcher.source);
    assert_launcher(VARIABLES("SLURM_JOB_ID=7", "SLURM_LOCALID=0", "SLURM_STEP_ID=0"),
                    "SLURM_LOCALID", 0, 0);
    assert_launcher(VARIABLES("SLURM_JOB_ID=7", "SLURM_LOCALID=1"), "SLURM_LOCALID", 1, 0);
}

static void slurm_s_size_is_this_node_s_entry(void **state) {
    (void)state;
    static const int sizes[] = {2, 2, 2, 1, 8, 8};
    for (int node = 0; node < (int)YK_COUNT(sizes); node++) {
        char id[32];
        snprintf(id, sizeof id, "SLURM_NODEID=%d", node);
        assert_launcher(VARIABLES("SLURM_LOCALID=0", id, "SLURM_STEP_TASKS_PER_NODE=2(x3),1,8(x2)"),
                        "SLURM_LOCALID", 0, sizes[node]);
    }
    assert_launcher(VARIABLES("SLURM_LOCALID=5"), "SLURM_LOCALID", 5, 0);
}

static void a_global_rank_alone_is_no_launcher(void **state) {
    (void)state;
    yk_launcher launcher;
    assert_ok(yk_launcher_read(VARIABLES("SLURM_PROCID=7", "LOCAL_RANK="), &launcher));
    assert_null(launcher.source);
    assert_int_equal(yk_launcher_job_rank(VARIABLES("RANK=7")), -1);
    assert_int_equal(yk_launcher_job_rank(VARIABLES("SLURM_LOCALID=0", "SLURM_PROCID=0",
                                                    "MPI_LOCALRANKID=1", "PMI_RANK=13")),
                     13);
}

static void the_user_can_supply_a_missing_size(void **state) {
    (void)state;
    assert_launcher(VARIABLES("FLUX_TASK_LOCAL_ID= 2\r", "YOKE_LOCAL_SIZE=4"), "FLUX_TASK_LOCAL_ID",
                    2, 4);
}

static void a_malformed_variable_is_named(void **state) {
    (void)state;
    assert_refused(VARIABLES("LOCAL_RANK=two"), "LOCAL_RANK is \"two\"");
    assert_refused(VARIABLES("LOCAL_RANK=-2"), "LOCAL_RANK is \"-2\"");
    assert_refused(VARIABLES("LOCAL_RANK=two", SRUN(0, 1)), "LOCAL_RANK is \"two\"");
    assert_refused(VARIABLES("PMI_LOCAL_RANK=1x"), "PMI_LOCAL_RANK is \"1x\"");
    assert_refused(VARIABLES("SLURM_LOCALID=99999999999999999999999"), "SLURM_LOCALID");
    assert_refused(VARIABLES("LOCAL_RANK=0", "LOCAL_WORLD_SIZE=0"), "LOCAL_WORLD_SIZE is \"0\"");
    assert_refused(VARIABLES("MPI_LOCALRANKID=4", "MPI_LOCALNRANKS=4"),
                   "MPI_LOCALRANKID is 4, which is not below the 4 ranks of MPI_LOCALNRANKS");
    assert_refused(VARIABLES("SLURM_LOCALID=0", "SLURM_NODEID=0", "SLURM_STEP_TASKS_PER_NODE=2(x"),
                   "SLURM_STEP_TASKS_PER_NODE is \"2(x\"");
    assert_refused(VARIABLES("SLURM_LOCALID=0", "SLURM_NODEID=0", "SLURM_STEP_TASKS_PER_NODE=2,"),
                   "SLURM_STEP_TASKS_PER_NODE");
    assert_refused(VARIABLES("SLURM_LOCALID=0", "SLURM_NODEID=2", "SLURM_STEP_TASKS_PER_NODE=2,2"),
                   "SLURM_NODEID is 2");
}

static void only_an_explicit_rank_can_disagree(void **state) {
    (void)state;
    char message[512];
    const yk_launcher own = {"YOKE_LOCAL_RANK", 1, 4};
    const yk_launcher mpirun = {"MPI_LOCALRANKID", 1, 4};
    assert_true(yk_launcher_disagrees(VARIABLES("YOKE_LOCAL_RANK=1", "LOCAL_RANK=2"), &own, message,
                                      sizeof message));
    assert_contains(message, "LOCAL_RANK says 2");
    assert_false(yk_launcher_disagrees(VARIABLES("LOCAL_RANK=1"), &own, message, sizeof message));
    assert_false(
        yk_launcher_disagrees(VARIABLES("SLURM_LOCALID=0"), &mpirun, message, sizeof message));
}

static void a_container_s_local_rank_hides_no_launcher(void **state) {
    (void)state;
    static const char mpirun[] = "OMPI_COMM_WORLD_LOCAL_RANK";
    yk_launcher launcher;
    assert_launcher(VARIABLES("LOCAL_RANK=0", SRUN(0, 1), MPIRUN(2, 4)), mpirun, 2, 4);
    assert_launcher(VARIABLES("LOCAL_RANK=1", SRUN(1, 2), MPIRUN(0, 4)), mpirun, 0, 4);
    assert_launcher(VARIABLES("LOCAL_RANK=0", "LOCAL_WORLD_SIZE=1", MPIRUN(2, 4)), mpirun, 2, 4);
    assert_launcher(VARIABLES("LOCAL_RANK=-1", "LOCAL_WORLD_SIZE=-1", MPIRUN(0, 1)), mpirun, 0, 1);
    assert_launcher(VARIABLES("LOCAL_RANK=none", MPIRUN(2, 4)), mpirun, 2, 4);
    assert_launcher(VARIABLES("LOCAL_RANK=0", "FLUX_TASK_LOCAL_ID=3"), "FLUX_TASK_LOCAL_ID", 3, 0);
    assert_launcher(VARIABLES("LOCAL_RANK=3", SRUN(0, 1)), "LOCAL_RANK", 3, 0);
    assert_ok(yk_launcher_read(VARIABLES("LOCAL_RANK=-1"), &launcher));
    assert_null(launcher.source);
}

static void a_size_comes_from_a_launcher_that_counts_the_same_ranks(void **state) {
    (void)state;
    static const char flux[] = "FLUX_TASK_LOCAL_ID";
    static const char pals[] = "PALS_LOCAL_RANKID";
    assert_launcher(VARIABLES("PALS_LOCAL_RANKID=2", "PMI_LOCAL_RANK=2", "PMI_LOCAL_SIZE=4"), pals,
                    2, 4);
    assert_launcher(VARIABLES("PALS_LOCAL_RANKID=0", "PMI_LOCAL_RANK=0", "PMI_LOCAL_SIZE=1"), pals,
                    0, 1);
    assert_launcher(VARIABLES("YOKE_LOCAL_RANK=1", MPIRUN(1, 4)), "YOKE_LOCAL_RANK", 1, 4);
    assert_launcher(VARIABLES("FLUX_TASK_LOCAL_ID=1", "FLUX_JOB_SIZE=3", "FLUX_JOB_NNODES=1"), flux,
                    1, 3);
    assert_launcher(VARIABLES("LOCAL_RANK=0", "WORLD_SIZE=2", SRUN(0, 1), "SLURM_STEP_NUM_TASKS=2"),
                    "LOCAL_RANK", 0, 1);
    /* These agree only by chance. */
    assert_launcher(VARIABLES("FLUX_TASK_LOCAL_ID=0", MPIRUN(0, 1)), flux, 0, 0);
    assert_launcher(VARIABLES("LOCAL_RANK=0", "WORLD_SIZE=8", SRUN(0, 1), "SLURM_STEP_NUM_TASKS=2"),
                    "LOCAL_RANK", 0, 0);
    assert_launcher(VARIABLES("FLUX_TASK_LOCAL_ID=1", "FLUX_TASK_RANK=5", MPIRUN(1, 2),
                              "OMPI_COMM_WORLD_RANK=1"),
                    flux, 1, 0);
}

static void the_process_tree_decides_between_launchers_of_several_ranks(void **state) {
    (void)state;
    assert_launcher(VARIABLES(SRUN(3, 4), MPIRUN(1, 2), "OMPI_COMM_WORLD_LOCAL_RANK^=1",
                              "OMPI_COMM_WORLD_LOCAL_SIZE^=1"),
                    "SLURM_LOCALID", 3, 4);
    assert_launcher(VARIABLES("FLUX_TASK_LOCAL_ID=3", "FLUX_TASK_LOCAL_ID^=1", MPIRUN(0, 1)),
                    "OMPI_COMM_WORLD_LOCAL_RANK", 0, 1);
    assert_launcher(VARIABLES("LOCAL_RANK=0", "LOCAL_RANK^=2", MPIRUN(0, 1)),
                    "OMPI_COMM_WORLD_LOCAL_RANK", 0, 1);
    assert_launcher(VARIABLES("LOCAL_RANK=0", "FLUX_TASK_LOCAL_ID=3", "FLUX_TASK_LOCAL_ID^=1"),
                    "FLUX_TASK_LOCAL_ID", 3, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launcher_gives_its_rank_and_names_its_variable),
        cmocka_unit_test(a_batch_script_s_rank_does_not_leak_into_mpirun),
        cmocka_unit_test(a_batch_script_itself_is_no_launcher),
        cmocka_unit_test(slurm_s_size_is_this_node_s_entry),
        cmocka_unit_test(a_global_rank_alone_is_no_launcher),
        cmocka_unit_test(the_user_can_supply_a_missing_size),
        cmocka_unit_test(a_malformed_variable_is_named),
        cmocka_unit_test(only_an_explicit_rank_can_disagree),
        cmocka_unit_test(a_container_s_local_rank_hides_no_launcher),
        cmocka_unit_test(a_size_comes_from_a_launcher_that_counts_the_same_ranks),
        cmocka_unit_test(the_process_tree_decides_between_launchers_of_several_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
