/* Sends, exchanges and reductions around a ring of at least three ranks, in each way of moving the
 * bytes. A sim device's memory is the host's, so MPI can be given it as if it were GPU-aware. */
#include "tests/mpi/ranks.h"

#include <math.h>
#include <pthread.h>

enum { COUNT = 40000, SIZE = COUNT * sizeof(int32_t) }; /* Past the size that MPI sends eagerly. */

static struct {
    const char *selector;
    yoke_mpi_transfer transfer;
} way;

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_mpi *mpi;
static yoke_kernel *add;
static yoke_buffer *first, *second;
static int before, after;

static void add_function(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((int32_t *)arguments[0])[i] += *(const int32_t *)arguments[1];
}

static void add_to(yoke_buffer *buffer, int32_t value) {
    assert_ok(YOKE_LAUNCH(queue, add, yoke_range1(COUNT), yoke_updates(buffer), yoke_int(value)));
}

static void assert_holds(yoke_buffer *buffer, size_t start, size_t count, int32_t value) {
    static int32_t values[COUNT];
    assert_ok(yoke_read(queue, buffer, start * sizeof *values, values, count * sizeof *values));
    for (size_t i = 0; i < count; i++) {
        if (values[i] != value)
            fail_msg("rank %d: item %zu is %d, not %d", rank, start + i, values[i], value);
    }
}

static yoke_status pass_on(yoke_buffer *from, yoke_buffer *to,
                           const yoke_command_options *options) {
    return yoke_mpi_exchange(mpi, &(yoke_mpi_message){from, 0, SIZE, after, 0}, 1,
                             &(yoke_mpi_message){to, 0, SIZE, before, 0}, 1, options);
}

static int set_up(void **state) {
    (void)state;
    const yoke_mpi_options options = {.size = sizeof options, .transfer = way.transfer};
    runtime = open_with_four_gpus(0);
    assert_ok(yoke_queue_create(runtime, way.selector, NULL, &queue));
    assert_ok(yoke_mpi_create(queue, MPI_COMM_WORLD, &options, &mpi));
    assert_int_equal(yoke_mpi_get_transfer(mpi, NULL), way.transfer);
    assert_ok(yoke_kernel_create_function(runtime, "add", add_function, NULL, &add));
    before = (rank + ranks - 1) % ranks;
    after = (rank + 1) % ranks;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    assert_ok(yoke_close(runtime));
    return 0;
}

/* `first` holds the rank, and `second` zero. No failure is left over from the last test. */
static int fresh_buffers(void **state) {
    (void)state;
    yoke_mpi_wait(mpi);
    while (yoke_queue_wait(queue))
        continue;
    assert_ok(yoke_buffer_create(runtime, SIZE, &first));
    assert_ok(yoke_buffer_create(runtime, SIZE, &second));
    add_to(first, rank);
    return 0;
}

static void exchanges_are_ordered_with_launches_without_a_wait(void **state) {
    (void)state;
    const int turns = 4 * ranks; /* More than the depth. */
    for (int turn = 0; turn < turns; turn += 2) {
        assert_ok(pass_on(first, second, NULL));
        add_to(second, 100);
        assert_ok(pass_on(second, first, NULL));
        add_to(first, 100);
    }
    assert_holds(first, 0, COUNT, rank + 100 * turns);
}

/* Each of the first half needs one that its peer submits in the second. */
static void many_different_exchanges_may_be_unfinished_at_once(void **state) {
    (void)state;
    enum { HALF = 13 };
    for (size_t i = 0; i < 2 * HALF; i++) {
        const int peer = i < HALF ? before : after;
        assert_ok(yoke_mpi_exchange(mpi, &(yoke_mpi_message){first, 0, 4, peer, 0}, 1,
                                    &(yoke_mpi_message){second, 4 * i, 4, peer, 0}, 1, NULL));
    }
    assert_holds(second, 0, HALF, before);
    assert_holds(second, HALF, HALF, after);
}

static void an_exchange_in_place_sends_the_old_bytes(void **state) {
    (void)state;
    assert_ok(pass_on(first, first, NULL));
    assert_holds(first, 0, COUNT, before);
}

static void messages_start_in_submission_order_whichever_is_ready_first(void **state) {
    (void)state;
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(runtime, &gate));
    const yoke_command_options gated = {.size = sizeof gated, .wait = &gate, .wait_count = 1};
    yoke_buffer *third = NULL;
    assert_ok(yoke_buffer_create(runtime, 8, &third));
    assert_ok(yoke_mpi_receive(mpi, second, 0, 8, before, 7, NULL));
    assert_ok(yoke_mpi_receive(mpi, second, 8, 8, before, 7, NULL));
    add_to(first, 10);
    assert_ok(yoke_mpi_send(mpi, first, 0, 8, after, 7, &gated));
    assert_ok(yoke_mpi_send(mpi, third, 0, 8, after, 7, NULL));
    assert_holds(third, 0, 2, 0);
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_holds(second, 0, 2, before + 10);
    assert_holds(second, 2, 2, 0);
}

static void a_pending_receive_holds_up_no_other_command(void **state) {
    (void)state;
    yoke_event *received = NULL;
    bool complete = true;
    const yoke_command_options options = {.size = sizeof options, .event = &received};
    assert_ok(yoke_mpi_receive(mpi, second, 0, SIZE, before, 0, &options));
    add_to(first, 5);
    assert_holds(first, 0, COUNT, rank + 5);
    assert_ok(yoke_event_test(received, &complete));
    assert_false(complete);
    assert_ok(yoke_mpi_agree(runtime, MPI_COMM_WORLD, YOKE_SUCCESS));
    assert_ok(yoke_mpi_send(mpi, first, 0, SIZE, after, 0, NULL));
    assert_ok(yoke_event_wait(received));
    assert_holds(second, 0, COUNT, before + 5);
}

static void waiting_for_the_queue_waits_for_its_sends(void **state) {
    (void)state;
    if (rank == 0)
        assert_ok(yoke_mpi_send(mpi, first, 0, SIZE, 1, 0, NULL));
    if (rank == 1)
        assert_ok(yoke_mpi_receive(mpi, first, 0, SIZE, 0, 0, NULL));
    assert_ok(yoke_queue_wait(queue));
    MPI_Barrier(MPI_COMM_WORLD); /* Nothing of Yoke's advances in here. */
    assert_holds(first, 0, COUNT, rank == 1 ? 0 : rank);
}

static void counts_may_vary_and_be_zero(void **state) {
    (void)state;
    const size_t item = sizeof(int32_t);
    add_to(first, 1);
    const yoke_mpi_message sends[] = {{rank ? first : NULL, 0, 3 * (size_t)rank * item, after, 1},
                                      {first, 0, item, before, 2},
                                      {NULL, 0, 99, MPI_PROC_NULL, 0}};
    yoke_mpi_message receives[] = {
        {second, 0, 99, before, 1}, {second, 0, 99, after, 2}, {NULL, 0, 99, MPI_PROC_NULL, 0}};
    assert_ok(yoke_mpi_exchange_sizes(mpi, sends, 3, receives, 3));
    assert_int_equal(receives[0].size, 3 * (size_t)before * item);
    assert_int_equal(receives[2].size, 0);
    receives[1].offset = receives[0].size;
    assert_ok(yoke_mpi_exchange(mpi, sends, 3, receives, 3, NULL));
    assert_ok(yoke_mpi_exchange(mpi, NULL, 0, NULL, 0, NULL));
    assert_holds(second, 0, 3 * (size_t)before, before + 1);
    assert_holds(second, 3 * (size_t)before, 1, after + 1);
    assert_holds(second, 3 * (size_t)before + 1, 8, 0);
    assert_ok(yoke_mpi_wait(mpi));
}

static void reduce_in_place(void *values, size_t count, yoke_type type, yoke_operation operation) {
    const size_t size = count * yoke_type_size(type);
    assert_ok(yoke_write(queue, second, 8, values, size));
    assert_ok(yoke_mpi_all_reduce(mpi, second, 8, second, 8, count, type, operation, NULL));
    assert_ok(yoke_read(queue, second, 8, values, size));
}

static void all_reduce_combines_each_type(void **state) {
    (void)state;
    assert_ok(yoke_mpi_all_reduce(mpi, second, 0, first, 0, COUNT, YOKE_TYPE_INT, YOKE_SUM, NULL));
    assert_holds(second, 0, COUNT, ranks * (ranks - 1) / 2);
    int64_t longs[] = {-rank, rank};
    uint32_t unsigneds[] = {rank == 1 ? UINT32_MAX : 7};
    double doubles[] = {0.5, -rank};
    float least[] = {-1.5F * (float)rank, rank == 1 ? NAN : 1, rank == 2 ? -0.0F : 0.0F};
    double most[] = {-1.5 - rank, rank == 1 ? -NAN : INFINITY};
    reduce_in_place(longs, 2, YOKE_TYPE_LONG, YOKE_MIN);
    reduce_in_place(unsigneds, 1, YOKE_TYPE_UINT, YOKE_MAX);
    reduce_in_place(doubles, 2, YOKE_TYPE_DOUBLE, YOKE_SUM);
    reduce_in_place(least, 3, YOKE_TYPE_FLOAT, YOKE_MIN);
    reduce_in_place(most, 2, YOKE_TYPE_DOUBLE, YOKE_MAX);
    assert_true(longs[0] == 1 - ranks && longs[1] == 0);
    assert_true(unsigneds[0] == UINT32_MAX);
    assert_true(doubles[0] == 0.5 * ranks && doubles[1] == -0.5 * ranks * (ranks - 1));
    assert_true(least[0] == -1.5F * (float)(ranks - 1) && isnan(least[1]) && signbit(least[2]));
    assert_true(most[0] == -1.5 && isnan(most[1]));
}

static yoke_status fail_task(void *const *arguments, void *data) {
    (void)arguments, (void)data;
    return yoke_fail(YOKE_ERROR_TASK, "the input file is truncated");
}

static void poison_on_rank_1(yoke_buffer *buffer) {
    const yoke_argument access = yoke_overwrites(buffer);
    if (rank == 1)
        assert_ok(yoke_host_task(queue, fail_task, NULL, &access, 1, NULL));
}

static void a_failed_input_poisons_what_the_peer_was_to_receive(void **state) {
    (void)state;
    int32_t value = 0;
    poison_on_rank_1(first);
    assert_ok(pass_on(first, second, NULL));
    if (rank == 2) {
        assert_fails(yoke_mpi_wait(mpi), YOKE_ERROR_PEER, "rank 1 failed");
        assert_fails(yoke_read(queue, second, 0, &value, sizeof value), YOKE_ERROR_POISONED, "");
    } else if (rank == 1) {
        assert_int_not_equal(yoke_mpi_wait(mpi), YOKE_SUCCESS);
        assert_contains(yoke_last_error(), "truncated");
    } else {
        assert_holds(second, 0, COUNT, before);
    }
}

static void a_failed_input_fails_an_all_reduce_on_every_rank(void **state) {
    (void)state;
    static const yoke_type types[] = {YOKE_TYPE_INT, YOKE_TYPE_ULONG, YOKE_TYPE_FLOAT};
    poison_on_rank_1(first);
    for (size_t i = 0; i < 9; i++) {
        double value = 0;
        assert_ok(yoke_mpi_all_reduce(mpi, second, 0, first, 0, 2, types[i % 3],
                                      (yoke_operation)(i / 3), NULL));
        assert_int_not_equal(yoke_read(queue, second, 0, &value, sizeof value), YOKE_SUCCESS);
        assert_int_not_equal(yoke_mpi_wait(mpi), YOKE_SUCCESS);
        assert_contains(yoke_last_error(), rank == 1 ? "truncated" : "another rank failed");
    }
}

static void a_refused_operation_still_takes_part(void **state) {
    (void)state;
    const yoke_mpi_message sends[] = {{first, rank == 1 ? 4 : 0, SIZE, after, 0},
                                      {NULL, 0, 0, before, 1}};
    const yoke_mpi_message receives[] = {{second, 0, SIZE, before, 0}, {NULL, 0, 0, after, 1}};
    const yoke_status status = yoke_mpi_exchange(mpi, sends, 2, receives, 2, NULL);
    if (rank == 1)
        assert_fails(status, YOKE_ERROR_ARGUMENT, "outside a buffer");
    else if (rank <= 2)
        assert_fails(yoke_queue_wait(queue), YOKE_ERROR_PEER, "rank 1 failed");
    yoke_mpi_wait(mpi);
    yoke_mpi_all_reduce(mpi, first, 0, rank == 1 ? NULL : first, 0, 4, YOKE_TYPE_INT, YOKE_MAX,
                        NULL);
    assert_fails(yoke_mpi_wait(mpi), rank == 1 ? YOKE_ERROR_ARGUMENT : YOKE_ERROR_PEER, "");
}

static void sizes_that_differ_are_an_error(void **state) {
    (void)state;
    for (size_t sent = 4; sent <= 12; sent += 8) {
        assert_ok(yoke_mpi_exchange(mpi, &(yoke_mpi_message){first, 0, sent, after, 3}, 1,
                                    &(yoke_mpi_message){second, 0, 8, before, 3}, 1, NULL));
        assert_fails(yoke_mpi_wait(mpi), YOKE_ERROR_ARGUMENT,
                     sent < 8 ? "sent 4 bytes with tag 3" : "more than the 8 bytes");
    }
}

static void *send_from_another_thread(void *status) {
    *(yoke_status *)status = yoke_mpi_send(mpi, first, 0, 4, after, 0, NULL);
    return NULL;
}

static void misuse_is_refused(void **state) {
    (void)state;
    assert_fails(yoke_mpi_send(mpi, first, 0, 4, ranks, 0, NULL), YOKE_ERROR_ARGUMENT, "peer");
    assert_fails(yoke_mpi_receive(mpi, first, 0, 4, 0, MPI_ANY_TAG, NULL), YOKE_ERROR_ARGUMENT,
                 "tag");
    assert_fails(yoke_mpi_all_reduce(mpi, first, 0, first, 0, 1, YOKE_TYPE_CHAR, YOKE_SUM, NULL),
                 YOKE_ERROR_ARGUMENT, "not char");
    pthread_t thread;
    yoke_status status = YOKE_SUCCESS;
    assert_int_equal(pthread_create(&thread, NULL, send_from_another_thread, &status), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(status, YOKE_ERROR_STATE);
    assert_ok(yoke_queue_wait(queue));
}

#define CASE(name) cmocka_unit_test_setup(name, fresh_buffers)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(exchanges_are_ordered_with_launches_without_a_wait),
        CASE(many_different_exchanges_may_be_unfinished_at_once),
        CASE(an_exchange_in_place_sends_the_old_bytes),
        CASE(messages_start_in_submission_order_whichever_is_ready_first),
        CASE(a_pending_receive_holds_up_no_other_command),
        CASE(waiting_for_the_queue_waits_for_its_sends),
        CASE(counts_may_vary_and_be_zero),
        CASE(all_reduce_combines_each_type),
        CASE(a_failed_input_poisons_what_the_peer_was_to_receive),
        CASE(a_failed_input_fails_an_all_reduce_on_every_rank),
        CASE(a_refused_operation_still_takes_part),
        CASE(sizes_that_differ_are_an_error),
        CASE(misuse_is_refused),
    };
    start_ranks();
    int failed = 0;
    for (int i = 0; i < 4; i++) {
        way.selector = i < 2 ? "host" : "sim:0";
        way.transfer = i % 2 ? YOKE_MPI_TRANSFER_STAGED : YOKE_MPI_TRANSFER_DIRECT;
        failed += cmocka_run_group_tests_name(way.selector, tests, set_up, tear_down);
    }
    MPI_Finalize();
    return failed;
}
