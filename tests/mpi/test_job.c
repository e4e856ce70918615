/* test_job [algorithms]: a queue over all ranks: what it computes, and exactly which bytes it sends
 * for that. */
#include "job.h"

static size_t bytes_sent, collectives;

/* MPI's profiling interface shows what really leaves this rank. */
YOKE_API int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                       MPI_Comm comm, MPI_Request *request) {
    int size = 0;
    MPI_Comm_size(comm, &size);
    bytes_sent += size > 1 ? (size_t)count : 0;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

YOKE_API int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                            MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    collectives++;
    return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

static void start_counting(const job *own) {
    assert_ok(yoke_queue_wait(own->queue));
    bytes_sent = collectives = 0;
}

static uint32_t *read_words(const job *own, yoke_buffer *buffer) {
    uint32_t *words = malloc(yoke_buffer_size(buffer));
    assert_ok(yoke_read(own->queue, buffer, 0, words, yoke_buffer_size(buffer)));
    return words;
}

static uint64_t items_run(const job *own) {
    uint64_t items = 0;
    assert_ok(yoke_counter_read(own->runtime, NULL, YOKE_COUNTER_ITEMS, &items));
    return items;
}

static void check_ring(size_t n, bool recorded) {
    enum { STEPS = 6 };
    job own;
    open_job(&own);
    yoke_buffer *fields[] = {counted_words(&own, n, 7), new_words(&own, n)};
    yoke_kernel *ring = kernel_of(&own, "ring");
    yoke_recording *recording = NULL;
    start_counting(&own);
    if (recorded)
        assert_ok(yoke_record_begin(own.queue));
    for (int step = 0; step < (recorded ? 2 : STEPS); step++)
        assert_ok(YOKE_LAUNCH(own.queue, ring, yoke_range1(n), yoke_uint((uint32_t)n),
                              yoke_uses(fields[step % 2]), yoke_uses(fields[!(step % 2)])));
    if (recorded)
        assert_ok(yoke_record_end(own.queue, &recording));
    for (int step = 0; recorded && step < STEPS; step += 2)
        assert_ok(yoke_replay(recording, NULL));
    assert_int_equal(collectives, 0);
    assert_ok(yoke_queue_wait(own.queue));
    assert_int_equal(bytes_sent, STEPS * 2 * WORD);
    assert_int_equal(items_run(&own), (STEPS + 1) * n / (size_t)ranks);

    uint32_t *expected = malloc(2 * n * WORD);
    for (size_t i = 0; i < n; i++)
        expected[i] = 7 + (uint32_t)i;
    for (size_t step = 0; step < STEPS; step++) {
        const uint32_t *from = expected + step % 2 * n;
        for (size_t i = 0; i < n; i++)
            expected[!(step % 2) * n + i] =
                from[(i + n - 1) % n] + 3 * from[i] + 5 * from[(i + 1) % n];
    }
    uint32_t *words = read_words(&own, fields[0]);
    assert_memory_equal(words, expected, n * WORD);
    free(words);
    free(expected);
    assert_string_equal(own.warnings, "");
    assert_ok(yoke_close(own.runtime));
}

static void a_periodic_stencil_sends_its_halos_and_no_more(void **state) {
    (void)state;
    check_ring(200 * (size_t)ranks, false);
    check_ring(100000 * (size_t)ranks, false); /* Its edges run apart from its interior. */
}

static void a_recording_does_the_same(void **state) {
    (void)state;
    check_ring(200 * (size_t)ranks, true);
}

static void only_the_components_that_cross_are_sent(void **state) {
    (void)state;
    enum { NX = 32, STEPS = 4 };
    const uint32_t ny = 8 * (uint32_t)ranks;
    const uint32_t n = NX * ny;
    job own;
    open_job(&own);
    yoke_buffer *fields[] = {counted_words(&own, 3 * (size_t)n, 0), new_words(&own, 3 * (size_t)n)};
    yoke_kernel *stream = kernel_of(&own, "stream");
    for (int step = 0; step < STEPS; step++) {
        if (step == 1)
            start_counting(&own);
        assert_ok(YOKE_LAUNCH(own.queue, stream, yoke_range2(NX, ny), yoke_uint(NX), yoke_uint(ny),
                              yoke_uses(fields[step % 2]), yoke_uses(fields[!(step % 2)])));
    }
    /* A copy keeps to the components, and so needs no message. */
    assert_ok(yoke_copy(own.queue, yoke_in_buffer(fields[1], 0), yoke_in_buffer(fields[0], 0),
                        3 * (size_t)n * WORD, NULL));
    assert_ok(yoke_queue_wait(own.queue));
    assert_int_equal(bytes_sent, (STEPS - 1) * 2 * NX * WORD);
    uint32_t *words = read_words(&own, fields[1]);
    for (uint32_t i = 0; i < n; i++) {
        assert_int_equal(words[i], i + STEPS);
        assert_int_equal(words[n + i], n + (i + n - STEPS * NX) % n);
        assert_int_equal(words[2 * n + i], 2 * n + (i + STEPS * NX) % n);
    }
    free(words);
    assert_ok(yoke_close(own.runtime));
}

static void kernels_with_other_ranges_run_where_the_bytes_are(void **state) {
    (void)state;
    const size_t n = 4000 * (size_t)ranks;
    job own;
    open_job(&own);
    yoke_buffer *field = counted_words(&own, n, 0);
    yoke_buffer *mirrored = new_words(&own, n);
    start_counting(&own);
    const size_t parts[][2] = {{3, n - 40}, {n - 20, 20}, {0, 10}};
    for (size_t i = 0; i < 3; i++)
        assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "count_up"),
                              yoke_with_offset(yoke_range1(parts[i][1]), parts[i][0], 0, 0),
                              yoke_uint(0), yoke_uses(field)));
    assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "mirror_groups"),
                          yoke_with_group(yoke_range1(n), 16, 1, 1), yoke_uses(field),
                          yoke_uses(mirrored)));
    assert_ok(yoke_queue_wait(own.queue));
    assert_int_equal(bytes_sent, 0);
    uint32_t *words = read_words(&own, mirrored);
    for (size_t i = 0; i < n; i++)
        assert_int_equal(words[i], (i ^ 15) + i / 16);
    free(words);
    assert_string_equal(own.warnings, "");
    assert_ok(yoke_close(own.runtime));
}

static void a_share_sees_the_whole_range(void **state) {
    (void)state;
    enum { N = 3000 };
    job own;
    open_job(&own);
    yoke_buffer *field = new_words(&own, N);
    assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "tell_range"),
                          yoke_with_offset(yoke_range1(N - 2), 2, 0, 0), yoke_uses(field)));
    uint32_t *words = read_words(&own, field);
    for (size_t i = 2; i < N; i++)
        assert_int_equal(words[i], N - 2 + 7 * 2);
    free(words);
    assert_ok(yoke_close(own.runtime));
}

static void a_launch_that_cannot_be_split_is_right_and_names_its_line(void **state) {
    (void)state;
    enum { N = 3000 };
    job own;
    open_job(&own);
    yoke_buffer *places = counted_words(&own, N, 0);
    yoke_buffer *reversed = new_words(&own, N);
    yoke_buffer *bins = new_words(&own, 4);
    assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "scatter"), yoke_range1(N), yoke_uint(N),
                          yoke_uses(places), yoke_uses(reversed)));
    assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "tally"), yoke_range1(N), yoke_uses(reversed),
                          yoke_uses(bins)));
    uint32_t *words = read_words(&own, reversed);
    for (size_t i = 0; i < N; i++)
        assert_int_equal(words[i], N - 1 - i);
    assert_ok(yoke_read(own.queue, bins, 0, words, 4 * (size_t)WORD));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(words[i], N / 4);
    free(words);
    assert_non_null(strstr(own.warnings, "not_distributed: kernel scatter"));
    assert_non_null(strstr(own.warnings, "job.cl:21"));
    assert_non_null(strstr(own.warnings, "job.cl:24 has an atomic"));
    assert_ok(yoke_close(own.runtime));
}

static void check_reductions(const char *selector) {
    const size_t n = 300001;
    job own;
    open_job_on(&own, MPI_COMM_WORLD, selector, TEST_FOLDER "/four_gpus.json");
    yoke_buffer *field = counted_words(&own, n, 5);
    const yoke_array items = yoke_array_of(field, YOKE_TYPE_UINT, n);
    uint32_t sum = 0;
    uint32_t expected[2] = {0, 0};
    yoke_extremum highest;
    for (uint32_t i = 0; i < n; i++) {
        expected[0] += i + 5;
        expected[1] += (i + 5) * (i + 5);
    }
    start_counting(&own);
    assert_ok(yoke_reduce_to_host(own.queue, YOKE_SUM, &sum, items));
    assert_int_equal(sum, expected[0]);
    assert_ok(yoke_dot_to_host(own.queue, &sum, items, items));
    assert_int_equal(sum, expected[1]);
    assert_ok(yoke_reduce_to_host(own.queue, YOKE_MAX_AND_INDEX, &highest, items));
    assert_int_equal(highest.value.as_uint, n + 4);
    assert_int_equal(highest.index, n - 1);
    assert_true(bytes_sent < n * WORD / 20);

    yoke_buffer *sums = new_words(&own, n);
    assert_ok(yoke_scan_inclusive(own.queue, YOKE_SUM, yoke_array_of(sums, YOKE_TYPE_UINT, n),
                                  items, NULL));
    assert_ok(yoke_queue_wait(own.queue));
    assert_true(bytes_sent < n * WORD / 10);
    uint32_t *words = read_words(&own, sums);
    for (uint32_t i = 0; i < n; i++)
        assert_int_equal(words[i], (i ? words[i - 1] : 0) + i + 5);
    free(words);
    assert_string_equal(own.warnings, "");
    assert_ok(yoke_close(own.runtime));
}

static void reductions_give_every_rank_the_result_and_leave_the_field(void **state) {
    (void)state;
    check_reductions("host");
}

static void a_rank_reduces_on_all_of_its_devices(void **state) {
    (void)state;
    check_reductions("sim:*"); /* Of three ranks, one gets two devices. */
}

static void a_sort_is_right_on_one_rank(void **state) {
    (void)state;
    const size_t n = 50000;
    job own;
    open_job(&own);
    yoke_buffer *field = counted_words(&own, n, 5);
    const yoke_array items = yoke_array_of(field, YOKE_TYPE_UINT, n);
    const yoke_sort_options descending = {sizeof descending, .descending = 1};
    assert_ok(yoke_sort(own.queue, items, &descending, NULL));
    uint32_t *words = read_words(&own, field);
    for (size_t i = 0; i < n; i++)
        assert_int_equal(words[i], n + 4 - i);
    free(words);
    assert_ok(yoke_close(own.runtime));
}

/* The ranks' devices differ, so their algorithms must settle on one plan. */
static void a_gpu_and_cpus_reduce_together(void **state) {
    (void)state;
    const size_t n = 100000;
    yoke_runtime *runtime = open_with_four_gpus(0);
    yoke_device *device = NULL;
    yoke_queue *queue = NULL;
    yoke_buffer *field = NULL;
    size_t found = 0;
    uint32_t sum = 0;
    assert_ok(yoke_select(runtime, rank ? "host" : "sim:0", &device, 1, &found));
    const yoke_queue_options options = {sizeof options, &device, 1, NULL};
    assert_ok(yoke_mpi_queue_create(runtime, MPI_COMM_WORLD, NULL, &options, &queue));
    assert_false(yoke_queue_is_uniform(queue));
    assert_ok(yoke_buffer_create(runtime, n * WORD, &field));
    assert_ok(yoke_fill(queue, yoke_in_buffer(field, 0), &(uint32_t){3}, WORD, n * WORD, NULL));
    assert_ok(yoke_reduce_to_host(queue, YOKE_SUM, &sum, yoke_array_of(field, YOKE_TYPE_UINT, n)));
    assert_int_equal(sum, 3 * n);
    assert_ok(yoke_close(runtime));
}

static void a_rank_reads_and_writes_its_share_without_messages(void **state) {
    (void)state;
    const size_t n = 1000 * (size_t)ranks;
    job own;
    open_job(&own);
    yoke_buffer *field = new_words(&own, n);
    size_t first = 0;
    size_t count = 0;
    uint32_t words[1000];
    yoke_queue_share(own.queue, n, &first, &count);
    assert_int_equal(first, 1000 * (size_t)rank);
    assert_int_equal(count, 1000);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)rank;
    start_counting(&own);
    assert_ok(yoke_write_share(own.queue, field, first * WORD, words, sizeof words));
    memset(words, 0xFF, sizeof words);
    assert_ok(yoke_read_share(own.queue, field, first * WORD, words, sizeof words));
    assert_int_equal(words[999], rank);
    assert_int_equal(bytes_sent, 0);

    /* Only rank 0 wants a word of the last rank's. */
    assert_ok(yoke_read_share(own.queue, field, (n - 1) * WORD, words, rank ? 0 : WORD));
    assert_int_equal(words[0], rank ? rank : ranks - 1);
    assert_int_equal(bytes_sent, rank == ranks - 1 ? WORD : 0);

    assert_int_equal(yoke_write_share(own.queue, field, 0, words, WORD), YOKE_ERROR_ARGUMENT);
    assert_non_null(strstr(yoke_last_error(), "ranks 0 and 1 both write byte 0"));
    assert_int_equal(yoke_read_share(own.queue, field, rank == 1 ? n * WORD : 0, words, WORD),
                     rank == 1 ? YOKE_ERROR_ARGUMENT : YOKE_ERROR_PEER);

    yoke_queue *alone = NULL;
    assert_ok(yoke_queue_create(own.runtime, "host", NULL, &alone));
    assert_ok(yoke_buffer_share(own.queue, field, 0, &first, &count));
    assert_int_equal(count, sizeof words);
    assert_ok(yoke_read(alone, field, first, words, count));
    assert_int_equal(yoke_read(alone, field, (first + count) % (n * WORD), words, WORD),
                     YOKE_ERROR_STATE);
    assert_int_equal(yoke_write(alone, field, first, words, WORD), YOKE_ERROR_STATE);
    assert_ok(yoke_close(own.runtime));
}

static void wrapped_memory_is_whole_when_the_runtime_closes(void **state) {
    (void)state;
    enum { N = 3000 };
    static uint32_t words[N];
    job own;
    yoke_buffer *buffer = NULL;
    open_job(&own);
    assert_ok(yoke_buffer_wrap(own.runtime, NULL, words, sizeof words, &buffer));
    assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "count_up"), yoke_range1(N), yoke_uint(9),
                          yoke_uses(buffer)));
    assert_ok(yoke_close(own.runtime));
    for (size_t i = 0; i < N; i++)
        assert_int_equal(words[i], 9 + i);
}

static void damage(const char *path, off_t size) {
    if (rank == 0)
        assert_int_equal(truncate(path, size), 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_checkpoint_restarts_on_another_number_of_ranks(void **state) {
    (void)state;
    enum { N = 5003 };
    char path[64] = "/tmp/yoke-checkpoint-XXXXXX";
    if (rank == 0)
        close(mkstemp(path));
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    job own;
    open_job(&own);
    yoke_buffer *buffers[] = {counted_words(&own, N, 3), new_words(&own, 0), new_words(&own, 5)};
    assert_ok(yoke_write(own.queue, buffers[2], WORD, &(uint32_t){77}, WORD));
    start_counting(&own);
    assert_ok(yoke_mpi_checkpoint_write(own.queue, path, buffers, 3));
    assert_int_equal(bytes_sent, 0);

    MPI_Comm fewer = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &fewer);
    job later;
    open_job_on(&later, fewer, "host", NULL);
    yoke_buffer *restored[] = {new_words(&later, N), new_words(&later, 0), new_words(&later, 0)};
    assert_ok(yoke_mpi_checkpoint_read(later.queue, path, restored, 3));
    uint32_t *words = read_words(&later, restored[0]);
    for (size_t i = 0; i < N; i++)
        assert_int_equal(words[i], 3 + i);
    assert_ok(yoke_read(later.queue, restored[2], 0, words, 5 * (size_t)WORD));
    assert_memory_equal(words, ((uint32_t[]){0, 77, 0, 0, 0}), 5 * (size_t)WORD);
    free(words);
    assert_ok(yoke_close(later.runtime));
    MPI_Comm_free(&fewer);

    assert_int_equal(yoke_mpi_checkpoint_read(own.queue, path, buffers, 2), YOKE_ERROR_ARGUMENT);
    yoke_buffer *other[] = {buffers[2], buffers[1], buffers[0]};
    assert_int_equal(yoke_mpi_checkpoint_read(own.queue, path, other, 3), YOKE_ERROR_ARGUMENT);
    for (off_t size = N; size >= 0; size = size > 48 ? 48 : size - 12) {
        damage(path, size);
        assert_int_equal(yoke_mpi_checkpoint_read(own.queue, path, buffers, 3), YOKE_ERROR_FORMAT);
    }
    if (rank == 0)
        unlink(path);
    MPI_Barrier(MPI_COMM_WORLD);
    assert_int_equal(yoke_mpi_checkpoint_read(own.queue, path, buffers, 3), YOKE_ERROR_FILE);
    assert_ok(yoke_close(own.runtime));
}

static void released_queues_give_their_communicators_back(void **state) {
    (void)state;
    job own;
    open_job(&own);
    yoke_queue *queues[3] = {NULL};
    yoke_device *device = yoke_queue_device(own.queue, 0);
    const yoke_queue_options options = {sizeof options, &device, 1, NULL};
    yoke_buffer *field = counted_words(&own, 3000, 1);
    yoke_queue_release(own.queue);
    for (size_t i = 0; i < 3; i++) {
        uint32_t word = 0;
        assert_ok(yoke_mpi_queue_create(own.runtime, MPI_COMM_WORLD, NULL, &options, &queues[i]));
        assert_ok(yoke_read(queues[i], field, i * 1000 * WORD, &word, WORD));
        assert_int_equal(word, i * 1000 + 1);
        yoke_queue_release(queues[i]);
    }
    /* Each queue that is left compares once more when the runtime closes. */
    collectives = 0;
    assert_ok(yoke_close(own.runtime));
    assert_int_equal(collectives, 1);
}

static void mpi_may_end_before_the_runtime(void **state) {
    (void)state;
    job own;
    uint32_t word = 0;
    open_job(&own);
    yoke_buffer *fields[] = {counted_words(&own, 3000, 1), new_words(&own, 3000)};
    assert_ok(YOKE_LAUNCH(own.queue, kernel_of(&own, "ring"), yoke_range1(3000), yoke_uint(3000),
                          yoke_uses(fields[0]), yoke_uses(fields[1])));
    MPI_Finalize();
    assert_int_equal(yoke_read(own.queue, fields[1], 0, &word, WORD), YOKE_ERROR_STATE);
    assert_ok(yoke_close(own.runtime));
}

int main(int count, char **words) {
    (void)words;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_periodic_stencil_sends_its_halos_and_no_more),
        cmocka_unit_test(a_recording_does_the_same),
        cmocka_unit_test(only_the_components_that_cross_are_sent),
        cmocka_unit_test(kernels_with_other_ranges_run_where_the_bytes_are),
        cmocka_unit_test(a_share_sees_the_whole_range),
        cmocka_unit_test(a_launch_that_cannot_be_split_is_right_and_names_its_line),
        cmocka_unit_test(reductions_give_every_rank_the_result_and_leave_the_field),
        cmocka_unit_test(a_rank_reads_and_writes_its_share_without_messages),
        cmocka_unit_test(wrapped_memory_is_whole_when_the_runtime_closes),
        cmocka_unit_test(a_checkpoint_restarts_on_another_number_of_ranks),
        cmocka_unit_test(released_queues_give_their_communicators_back),
        cmocka_unit_test(mpi_may_end_before_the_runtime)};
    /* Their kernels take seconds to build. */
    const struct CMUnitTest slow[] = {cmocka_unit_test(a_rank_reduces_on_all_of_its_devices),
                                      cmocka_unit_test(a_sort_is_right_on_one_rank),
                                      cmocka_unit_test(a_gpu_and_cpus_reduce_together),
                                      cmocka_unit_test(mpi_may_end_before_the_runtime)};
    start_ranks();
    return count > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
                     : cmocka_run_group_tests(tests, NULL, NULL);
}
