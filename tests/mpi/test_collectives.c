/* Binding, targets and programs over four ranks of one node. */
#include "tests/mpi/ranks.h"

static const yoke_bind_options all_sims = {.size = sizeof all_sims, .selector = "sim:*"};

static const char *only_device(yoke_runtime *runtime, const char *selector) {
    yoke_device *device = NULL;
    size_t count = 0;
    assert_ok(yoke_select(runtime, selector, &device, 1, &count));
    assert_int_equal(count, 1);
    return yoke_device_id(device);
}

/* The most ranks that have the same device as one rank. */
static int most_on_one(const char *id) {
    int counts[4] = {0};
    counts[id[strlen(id) - 1] - '0'] = 1;
    MPI_Allreduce(MPI_IN_PLACE, counts, 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    int most = 0;
    for (size_t i = 0; i < 4; i++)
        most = counts[i] > most ? counts[i] : most;
    return most;
}

static void the_launcher_alone_gives_each_rank_its_own_gpu(void **state) {
    (void)state;
    const yoke_binding *binding = NULL;
    yoke_runtime *runtime = open_with_four_gpus(0);
    assert_int_equal(most_on_one(only_device(runtime, "rank:sim:*")), 1);
    assert_ok(yoke_bind(runtime, &all_sims, &binding));
    assert_int_equal(binding->local_rank, rank);
    assert_int_equal(binding->local_size, 4);
    assert_contains(binding->source, "MPI_");
    assert_ok(yoke_close(runtime));
}

static void collective_binding_gives_each_rank_its_own_gpu(void **state) {
    (void)state;
    const yoke_binding *binding = NULL;
    yoke_runtime *runtime = open_with_four_gpus(YOKE_RUNTIME_EXCLUSIVE);
    assert_ok(yoke_mpi_bind(runtime, MPI_COMM_WORLD, &all_sims, &binding));
    assert_int_equal(binding->device_count, 1);
    assert_int_equal(binding->ranks_per_device, 1);
    assert_int_equal(most_on_one(yoke_device_id(binding->devices[0])), 1);
    assert_string_equal(only_device(runtime, "rank:sim:*"), yoke_device_id(binding->devices[0]));
    assert_ok(yoke_close(runtime));
}

static void collective_binding_respects_what_each_rank_sees(void **state) {
    (void)state;
    static const char *const sees[] = {"sim:0,1,2,3", "sim:1,2,3", "sim:2,3", "sim:3"};
    const yoke_bind_options options = {.size = sizeof options, .selector = sees[rank]};
    const yoke_binding *binding = NULL;
    yoke_runtime *runtime = open_with_four_gpus(0);
    assert_ok(yoke_mpi_bind(runtime, MPI_COMM_WORLD, &options, &binding));
    assert_int_equal(yoke_device_id(binding->devices[0])[4], '0' + rank);
    assert_ok(yoke_close(runtime));
}

static void sharing_is_reported_or_refused_on_every_rank(void **state) {
    (void)state;
    yoke_bind_options options = {.size = sizeof options, .selector = rank ? "sim:1" : "sim:0"};
    const yoke_binding *binding = NULL;
    yoke_runtime *runtime = open_with_four_gpus(0);
    assert_ok(yoke_mpi_bind(runtime, MPI_COMM_WORLD, &options, &binding));
    assert_int_equal(binding->ranks_per_device, rank ? 3 : 1);
    assert_int_equal(strstr(binding->reason, "3 ranks share it") != NULL, rank != 0);
    options.flags = YOKE_BIND_EXCLUSIVE;
    assert_fails(yoke_mpi_bind(runtime, MPI_COMM_WORLD, &options, &binding), YOKE_ERROR_LIMIT,
                 "3 ranks would share a GPU");
    assert_null(binding);
    assert_ok(yoke_close(runtime));
}

static void a_rank_that_cannot_start_tells_the_others(void **state) {
    (void)state;
    const yoke_bind_options options = {.size = sizeof options,
                                       .selector = rank == 2 ? "sim:9" : "sim:*"};
    yoke_runtime *runtime = open_with_four_gpus(0);
    assert_fails(yoke_mpi_bind(runtime, MPI_COMM_WORLD, &options, NULL),
                 rank == 2 ? YOKE_ERROR_NOT_FOUND : YOKE_ERROR_PEER,
                 rank == 2 ? "sim:9" : "rank 2 failed: ");
    assert_fails(yoke_mpi_bind(rank == 3 ? NULL : runtime, MPI_COMM_WORLD, &all_sims, NULL),
                 rank == 3 ? YOKE_ERROR_ARGUMENT : YOKE_ERROR_PEER, "runtime is NULL");
    yoke_queue *queue = NULL;
    yoke_mpi *mpi = NULL;
    yoke_queue_create(runtime, options.selector, NULL, &queue);
    assert_fails(yoke_mpi_create(queue, MPI_COMM_WORLD, NULL, &mpi),
                 rank == 2 ? YOKE_ERROR_ARGUMENT : YOKE_ERROR_PEER, "sim:9");
    assert_null(mpi);
    assert_ok(yoke_close(runtime));
}

static yoke_mpi *connect_on(yoke_runtime *runtime, const char *selector, yoke_queue **queue) {
    yoke_mpi *mpi = NULL;
    assert_ok(yoke_queue_create(runtime, selector, NULL, queue));
    assert_ok(yoke_mpi_create(*queue, MPI_COMM_WORLD, NULL, &mpi));
    return mpi;
}

static void every_rank_s_devices_are_gathered_as_targets(void **state) {
    (void)state;
    static const char *const selectors[] = {"host", "sim:1,2", "sim:3", "sim:0"};
    static const char *const ids[] = {"host:0", "sim:1", "sim:2", "sim:3", "sim:0"};
    static const int owners[] = {0, 1, 1, 2, 3};
    yoke_runtime *runtime = open_with_four_gpus(0);
    yoke_queue *queue = NULL;
    yoke_mpi *mpi = connect_on(runtime, selectors[rank], &queue);
    const yoke_mpi_target *targets = NULL;
    size_t count = 0;
    assert_ok(yoke_mpi_gather_targets(mpi, &targets, &count));
    assert_int_equal(count, 5);
    for (size_t i = 0; i < 5; i++) {
        const char *id = NULL;
        assert_ok(yoke_target_get_string(targets[i].target, "id", &id));
        assert_string_equal(id, ids[i]);
        assert_int_equal(targets[i].rank, owners[i]);
    }
    assert_ok(yoke_close(runtime));
}

static void gpu_awareness_is_asked_of_mpi_and_can_be_overridden(void **state) {
    (void)state;
    yoke_runtime *runtime = open_with_four_gpus(0);
    yoke_queue *queue = NULL;
    yoke_mpi *mpi = NULL;
    const char *reason = NULL;
    assert_int_equal(yoke_mpi_get_transfer(connect_on(runtime, "sim:0", &queue), &reason),
                     YOKE_MPI_TRANSFER_STAGED);
    assert_contains(reason, "MPI does not say");
    setenv("YOKE_MPI_GPU_AWARE", "1", 1);
    assert_int_equal(yoke_mpi_get_transfer(connect_on(runtime, "sim:0", &queue), NULL),
                     YOKE_MPI_TRANSFER_DIRECT);
    setenv("YOKE_MPI_GPU_AWARE", "perhaps", 1);
    assert_fails(yoke_mpi_create(queue, MPI_COMM_WORLD, NULL, &mpi), YOKE_ERROR_ARGUMENT,
                 "YOKE_MPI_GPU_AWARE");
    unsetenv("YOKE_MPI_GPU_AWARE");
    assert_ok(yoke_close(runtime));
}

static void a_program_is_compiled_by_one_rank_and_runs_on_all(void **state) {
    (void)state;
    /* Only rank 0 has a cache, and the others are not allowed to compile. */
    const yoke_options options = {.size = sizeof options,
                                  .flags = rank ? YOKE_RUNTIME_REQUIRE_CACHED : 0,
                                  .cache_directory = rank ? "/dev/null/no-cache" : NULL};
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    int32_t value = 0;
    assert_ok(yoke_open(&options, &runtime));
    yoke_mpi *mpi = connect_on(runtime, "host", &queue);
    assert_ok(yoke_mpi_program_create(mpi, "kernel void put(global int *to, int x) { *to = x; }",
                                      NULL, &program));
    assert_ok(yoke_kernel_create(program, "put", &kernel));
    assert_ok(yoke_buffer_create(runtime, sizeof value, &buffer));
    assert_ok(
        YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_overwrites(buffer), yoke_int(rank + 5)));
    assert_ok(yoke_read(queue, buffer, 0, &value, sizeof value));
    assert_int_equal(value, rank + 5);
    assert_fails(
        yoke_mpi_program_create(mpi, "kernel void broken() { missing(); }", NULL, &program),
        rank ? YOKE_ERROR_PEER : YOKE_ERROR_BUILD, "missing");
    assert_null(program);
    assert_ok(yoke_close(runtime));
}

/* It ends MPI, so it comes last. */
static void finalizing_first_completes_the_operations(void **state) {
    (void)state;
    yoke_runtime *runtime = open_with_four_gpus(0);
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    int32_t value = rank;
    yoke_mpi *mpi = connect_on(runtime, "sim:0", &queue);
    assert_ok(yoke_buffer_create(runtime, sizeof value, &buffer));
    assert_ok(yoke_write(queue, buffer, 0, &value, sizeof value));
    assert_ok(yoke_mpi_all_reduce(mpi, buffer, 0, buffer, 0, 1, YOKE_TYPE_INT, YOKE_SUM, NULL));
    MPI_Finalize();
    assert_ok(yoke_read(queue, buffer, 0, &value, sizeof value));
    assert_int_equal(value, 6);
    assert_fails(yoke_mpi_send(mpi, buffer, 0, 4, 0, 0, NULL), YOKE_ERROR_STATE, "finalized");
    assert_fails(yoke_mpi_agree(runtime, MPI_COMM_WORLD, YOKE_SUCCESS), YOKE_ERROR_STATE,
                 "finalized");
    assert_ok(yoke_close(runtime));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_launcher_alone_gives_each_rank_its_own_gpu),
        cmocka_unit_test(collective_binding_gives_each_rank_its_own_gpu),
        cmocka_unit_test(collective_binding_respects_what_each_rank_sees),
        cmocka_unit_test(sharing_is_reported_or_refused_on_every_rank),
        cmocka_unit_test(a_rank_that_cannot_start_tells_the_others),
        cmocka_unit_test(every_rank_s_devices_are_gathered_as_targets),
        cmocka_unit_test(gpu_awareness_is_asked_of_mpi_and_can_be_overridden),
        cmocka_unit_test(a_program_is_compiled_by_one_rank_and_runs_on_all),
        cmocka_unit_test(finalizing_first_completes_the_operations),
    };
    start_ranks();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
