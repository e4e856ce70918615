/* test_job_failures [silence]: ranks of a job's queue that differ, fail or are late. */
#include "job.h"

enum { N = 90000, STEPS = 4 };

typedef enum slip {
    SLIP_NONE,
    SLIP_VALUE,
    SLIP_BUFFERS,
    SLIP_RANGE,
    SLIP_FEWER,
    SLIP_REFUSED,
    SLIP_REDUCTION,
    SLIP_COUNT
} slip;

typedef enum ending {
    ENDING_WAIT,
    ENDING_READ,
    ENDING_REDUCTION,
    ENDING_LATER,
    ENDING_MARK,
    ENDING_COUNT
} ending;

/* Launches are not asserted to succeed, since a rank may learn early that the job has ended. */
static void step_with(const job *own, yoke_buffer *const fields[2], slip made) {
    yoke_kernel *ring = kernel_of(own, "ring");
    for (int step = 0; step < STEPS - (made == SLIP_FEWER); step++) {
        const slip now = step == 1 ? made : SLIP_NONE;
        const int from = (step + (now == SLIP_BUFFERS)) % 2;
        if (now == SLIP_REDUCTION)
            yoke_reduce(own->queue, YOKE_SUM, yoke_in_buffer(new_words(own, 1), 0),
                        yoke_array_of(fields[from], YOKE_TYPE_UINT, N), NULL);
        YOKE_LAUNCH(own->queue, now == SLIP_REFUSED ? NULL : ring,
                    yoke_range1(now == SLIP_RANGE ? N / 2 : N), yoke_uint(N - (now == SLIP_VALUE)),
                    yoke_uses(fields[from]), yoke_uses(fields[!from]));
    }
}

static yoke_status end_with(const job *own, yoke_buffer *field, ending how, uint32_t *words) {
    if (how == ENDING_WAIT)
        return yoke_queue_wait(own->queue);
    if (how == ENDING_READ)
        return yoke_read(own->queue, field, 0, words, (size_t)N * WORD);
    if (how == ENDING_REDUCTION)
        return yoke_reduce_to_host(own->queue, YOKE_MAX, words,
                                   yoke_array_of(field, YOKE_TYPE_UINT, N));
    yoke_event *event = NULL;
    const yoke_command_options options = {sizeof options, .event = &event};
    const yoke_status status = how == ENDING_MARK
                                   ? yoke_queue_mark(own->queue, &event)
                                   : yoke_read_async(own->queue, field, 0, words, WORD, &options);
    return status ? status : yoke_event_wait(event);
}

static void ranks_that_differ_all_fail_before_any_data_is_returned(void **state) {
    (void)state;
    static uint32_t words[N];
    static const uint32_t untouched[N];
    for (slip made = SLIP_VALUE; made < SLIP_COUNT; made++) {
        const ending how = (ending)(made % ENDING_COUNT);
        job own;
        open_job(&own);
        yoke_buffer *fields[] = {counted_words(&own, N, 1), counted_words(&own, N, 2)};
        step_with(&own, fields, rank == (int)made % ranks ? made : SLIP_NONE);
        assert_int_not_equal(end_with(&own, fields[0], how, words), YOKE_SUCCESS);
        if (how < ENDING_LATER)
            assert_non_null(
                strstr(yoke_last_error(), "have submitted different commands, or given"));
        if (made == SLIP_REFUSED)
            assert_non_null(strstr(yoke_last_error(), "was refused"));
        assert_memory_equal(words, untouched, sizeof words);
        assert_int_equal(yoke_queue_wait(own.queue), YOKE_ERROR_PEER);
        yoke_close(own.runtime);
    }
}

static void a_rank_that_closes_early_is_an_error_on_all(void **state) {
    (void)state;
    job own;
    open_job(&own);
    yoke_buffer *fields[] = {counted_words(&own, N, 1), new_words(&own, N)};
    if (rank != 1) {
        step_with(&own, fields, SLIP_NONE);
        assert_int_equal(yoke_queue_wait(own.queue), YOKE_ERROR_PEER);
        assert_non_null(strstr(yoke_last_error(), "the end of the queue"));
    }
    const yoke_status closed = yoke_close(own.runtime);
    assert_true(closed || rank != 1);
}

static yoke_status fail_on_last_rank(void *const *arguments, void *data) {
    (void)arguments, (void)data;
    return rank == ranks - 1 ? yoke_fail(YOKE_ERROR_TASK, "the disk is full") : YOKE_SUCCESS;
}

static void a_failed_command_is_reported_on_all_and_the_job_goes_on(void **state) {
    (void)state;
    static uint32_t words[N];
    job own;
    open_job(&own);
    yoke_buffer *fields[] = {new_words(&own, N), new_words(&own, N)};
    assert_ok(yoke_host_task(own.queue, fail_on_last_rank, NULL,
                             (yoke_argument[]){yoke_updates(fields[0])}, 1, NULL));
    step_with(&own, fields, SLIP_NONE);
    assert_int_equal(yoke_queue_wait(own.queue),
                     rank == ranks - 1 ? YOKE_ERROR_TASK : YOKE_ERROR_PEER);
    assert_non_null(strstr(yoke_last_error(), "the disk is full"));
    assert_ok(yoke_queue_wait(own.queue));
    assert_int_not_equal(yoke_read(own.queue, fields[0], 0, words, sizeof words), YOKE_SUCCESS);
    yoke_queue_wait(own.queue);

    /* Writing the fields anew mends them. */
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_fill(own.queue, yoke_in_buffer(fields[i], 0), &(uint32_t){1}, WORD,
                            sizeof words, NULL));
    step_with(&own, fields, SLIP_NONE);
    assert_ok(yoke_read(own.queue, fields[0], 0, words, sizeof words));
    assert_int_equal(words[N / 2], 9 * 9 * 9 * 9);
    assert_ok(yoke_close(own.runtime));
}

static yoke_status fail_slowly(void *const *arguments, void *data) {
    usleep(50000);
    return fail_on_last_rank(arguments, data);
}

static void a_read_reports_a_failure_that_it_does_not_depend_on(void **state) {
    (void)state;
    job own;
    uint32_t word = 0;
    open_job(&own);
    yoke_buffer *field = counted_words(&own, N, 1);
    const yoke_command_options aside = {sizeof aside, .flags = YOKE_COMMAND_UNORDERED};
    assert_ok(yoke_host_task(own.queue, fail_slowly, NULL, NULL, 0, &aside));
    assert_int_not_equal(yoke_read(own.queue, field, 0, &word, WORD), YOKE_SUCCESS);
    assert_non_null(strstr(yoke_last_error(), "the disk is full"));
    assert_ok(yoke_close(own.runtime));
}

static void a_lost_device_is_an_error_on_all(void **state) {
    (void)state;
    static uint32_t words[N];
    job own;
    open_job_on(&own, MPI_COMM_WORLD, "sim:*", TEST_FOLDER "/one_fails.json");
    yoke_buffer *fields[] = {new_words(&own, N), new_words(&own, N)};
    for (int i = 0; i < 10; i++)
        step_with(&own, fields, SLIP_NONE);
    assert_int_not_equal(yoke_read(own.queue, fields[0], 0, words, sizeof words), YOKE_SUCCESS);
    assert_non_null(strstr(yoke_last_error(), "lost"));
    yoke_close(own.runtime);
}

static void a_refusal_on_every_rank_changes_nothing(void **state) {
    (void)state;
    job own;
    uint32_t word = 0;
    open_job(&own);
    yoke_buffer *field = counted_words(&own, N, 1);
    assert_int_equal(YOKE_LAUNCH(own.queue, kernel_of(&own, "count_up"), yoke_range1(N + 1),
                                 yoke_uint(0), yoke_uses(field)),
                     YOKE_ERROR_ARGUMENT);
    assert_ok(yoke_read(own.queue, field, (size_t)(N - 1) * WORD, &word, WORD));
    assert_int_equal(word, N);
    yoke_queue *queue = own.queue;
    assert_int_not_equal(yoke_mpi_queue_create(own.runtime, MPI_COMM_WORLD,
                                               rank == 1 ? "nonsense" : "host", NULL, &queue),
                         YOKE_SUCCESS);
    assert_null(queue);
    assert_ok(yoke_close(own.runtime));
}

static void ranks_may_run_out_of_time_a_different_number_of_times(void **state) {
    (void)state;
    job own;
    open_job(&own);
    counted_words(&own, N, 1);
    for (int other = 1; rank == 0 && other < ranks; other++)
        MPI_Recv(NULL, 0, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int tries = 0; tries < rank; tries++)
        assert_int_equal(yoke_queue_wait_for(own.queue, 1e-3), YOKE_ERROR_TIMEOUT);
    if (rank != 0)
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    assert_ok(yoke_queue_wait(own.queue));
    assert_ok(yoke_queue_wait(own.queue));
    assert_ok(yoke_close(own.runtime));
}

static void a_silent_rank_is_named(void **state) {
    (void)state;
    job own;
    open_job(&own);
    if (rank == 1)
        sleep(7);
    assert_ok(yoke_queue_wait(own.queue));
    assert_int_equal(strstr(own.warnings, "seconds for rank 1 ") != NULL, rank != 1);
    assert_null(strstr(own.warnings, "for rank 0"));
    assert_null(strstr(own.warnings, "for rank 2"));
    assert_ok(yoke_close(own.runtime));
}

int main(int count, char **words) {
    (void)words;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_that_differ_all_fail_before_any_data_is_returned),
        cmocka_unit_test(a_rank_that_closes_early_is_an_error_on_all),
        cmocka_unit_test(a_failed_command_is_reported_on_all_and_the_job_goes_on),
        cmocka_unit_test(a_read_reports_a_failure_that_it_does_not_depend_on),
        cmocka_unit_test(a_lost_device_is_an_error_on_all),
        cmocka_unit_test(a_refusal_on_every_rank_changes_nothing),
        cmocka_unit_test(ranks_may_run_out_of_time_a_different_number_of_times)};
    const struct CMUnitTest slow[] = {cmocka_unit_test(a_silent_rank_is_named)};
    start_ranks();
    const int failed = count > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
                                 : cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failed;
}
