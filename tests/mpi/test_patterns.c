/* test_patterns funneled|multiple|warnings: programs that must finish whatever the size, number and
 * route of their messages. Two ranks. */
#include "tests/mpi/ranks.h"

#include <time.h>

enum {
    COUNT = 1 << 15,
    SIZE = COUNT * sizeof(int32_t)
};                    /* Past the size that MPI sends eagerly. */
enum { MANY = 5000 }; /* Past every limit inside Yoke. */

static struct {
    const char *selector;
    yoke_mpi_transfer transfer;
} way;

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_mpi *mpi;
static yoke_kernel *add;
static int peer;
static char warning[512];

static void add_function(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((int32_t *)arguments[0])[i] += *(const int32_t *)arguments[1];
}

static void add_to(yoke_buffer *buffer, int32_t value) {
    assert_ok(YOKE_LAUNCH(queue, add, yoke_range1(COUNT), yoke_updates(buffer), yoke_int(value)));
}

static yoke_buffer *buffer_of(int32_t value) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(runtime, SIZE, &buffer));
    add_to(buffer, value);
    return buffer;
}

/* Of the first `count` items, each `step`th. */
static void assert_holds(yoke_buffer *buffer, size_t count, size_t step, int32_t value) {
    static int32_t values[COUNT];
    assert_ok(yoke_read(queue, buffer, 0, values, count * step * sizeof *values));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(values[i * step], value);
}

static void send_all(yoke_buffer *buffer, int tag) {
    assert_ok(yoke_mpi_send(mpi, buffer, 0, SIZE, peer, tag, NULL));
}

static void receive_all(yoke_buffer *buffer, int tag) {
    assert_ok(yoke_mpi_receive(mpi, buffer, 0, SIZE, peer, tag, NULL));
}

static void hear(const char *code, const char *message, void *data) {
    (void)data;
    if (strcmp(code, "waiting") == 0)
        snprintf(warning, sizeof warning, "%s", message);
}

static int set_up(void **state) {
    (void)state;
    const yoke_options options = {
        .size = sizeof options, .sim_file = TEST_FOLDER "/four_gpus.json", .on_warning = hear};
    const yoke_mpi_options mpi_options = {.size = sizeof mpi_options, .transfer = way.transfer};
    assert_ok(yoke_open(&options, &runtime));
    assert_ok(yoke_queue_create(runtime, way.selector, NULL, &queue));
    assert_ok(yoke_mpi_create(queue, MPI_COMM_WORLD, &mpi_options, &mpi));
    assert_ok(yoke_kernel_create_function(runtime, "add", add_function, NULL, &add));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    assert_ok(yoke_mpi_wait(mpi));
    assert_ok(yoke_close(runtime));
    return 0;
}

static void send_then_receive_in_place(void **state) {
    (void)state;
    yoke_buffer *field = buffer_of(rank + 10);
    for (int turn = 0; turn < 5; turn++) {
        send_all(field, 0);
        receive_all(field, 0);
    }
    assert_holds(field, COUNT, 1, peer + 10);
}

static void two_receives_into_the_same_bytes_then_two_sends(void **state) {
    (void)state;
    yoke_buffer *landing = buffer_of(0);
    yoke_buffer *source = buffer_of(rank + 10);
    receive_all(landing, 0);
    receive_all(landing, 1);
    send_all(source, 1);
    add_to(source, 100);
    send_all(source, 0);
    assert_holds(landing, COUNT, 1, peer + 10);
}

static void sent_bytes_can_be_overwritten_and_read_before_the_receive_is_submitted(void **state) {
    (void)state;
    yoke_buffer *field = buffer_of(rank + 10);
    send_all(field, 0);
    add_to(field, 100);
    assert_holds(field, COUNT, 1, rank + 110);
    assert_ok(yoke_mpi_agree(runtime, MPI_COMM_WORLD, YOKE_SUCCESS));
    receive_all(field, 0);
    assert_holds(field, COUNT, 1, peer + 10);
}

static void a_message_that_was_taken_early_is_still_checked_for_its_size(void **state) {
    (void)state;
    yoke_buffer *field = buffer_of(0);
    for (size_t expected = SIZE / 2 - 4; expected <= SIZE / 2 + 4; expected += 8) {
        assert_ok(yoke_mpi_send(mpi, buffer_of(1), 0, SIZE / 2, peer, 0, NULL));
        assert_ok(yoke_mpi_wait(mpi));
        assert_ok(yoke_mpi_receive(mpi, field, 0, expected, peer, 0, NULL));
        assert_fails(yoke_mpi_wait(mpi), YOKE_ERROR_ARGUMENT, "expected");
        assert_fails(yoke_queue_wait(queue), YOKE_ERROR_ARGUMENT, "expected");
    }
}

static void one_exchange_has_thousands_of_messages(void **state) {
    (void)state;
    static yoke_mpi_message sends[MANY];
    static yoke_mpi_message receives[MANY];
    yoke_buffer *source = buffer_of(rank + 10);
    yoke_buffer *landing = buffer_of(0);
    for (size_t i = 0; i < MANY; i++) {
        sends[i] = (yoke_mpi_message){source, i * 8, 4, peer, (int)i % 7};
        receives[i] = (yoke_mpi_message){landing, i * 8, 4, peer, (int)i % 7};
    }
    assert_ok(yoke_mpi_exchange(mpi, sends, MANY, receives, MANY, NULL));
    assert_holds(landing, MANY, 2, peer + 10);
}

static void thousands_of_receives_come_before_their_sends(void **state) {
    (void)state;
    enum { RECEIVES = 2 * YOKE_MPI_MAX_OPERATIONS + 100 };
    yoke_buffer *source = buffer_of(rank + 10);
    yoke_buffer *landing = buffer_of(0);
    for (size_t i = 0; i < RECEIVES; i++)
        assert_ok(yoke_mpi_receive(mpi, landing, i * 8, 4, peer, (int)i, NULL));
    for (size_t i = RECEIVES; i-- > 0;)
        assert_ok(yoke_mpi_send(mpi, source, 0, 4, peer, (int)i, NULL));
    assert_holds(landing, RECEIVES, 2, peer + 10);
}

static void repeats_of_an_exchange_may_wait_for_an_event_that_comes_later(void **state) {
    (void)state;
    yoke_event *gate = NULL;
    yoke_buffer *field = buffer_of(rank + 10);
    const yoke_mpi_message message = {field, 0, SIZE, peer, 0};
    assert_ok(yoke_event_create(runtime, &gate));
    const yoke_command_options gated = {.size = sizeof gated, .wait = &gate, .wait_count = 1};
    for (int turn = 0; turn < 3; turn++)
        assert_ok(yoke_mpi_exchange(mpi, &message, 1, &message, 1, &gated));
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_holds(field, COUNT, 1, peer + 10);
}

enum { BUFFERS = 2, TAGS = 2, STEPS = 120 };

/* Both ranks, run one step at a time with every message buffered. */
typedef struct model {
    int32_t values[2][BUFFERS];
    int32_t sent[2][TAGS][STEPS]; /* By the receiver and the tag. */
    size_t sent_count[2][TAGS], received_count[2][TAGS];
} model;

typedef enum action { SEND, RECEIVE, ADD, READ, ACTIONS } action;

/* The step is taken in the model, and for real on the rank that is the actor. */
static void take_step(model *both, int actor, action what, int tag, yoke_buffer *buffer,
                      int32_t *value) {
    if (what == SEND) {
        both->sent[!actor][tag][both->sent_count[!actor][tag]++] = *value;
        if (actor == rank)
            send_all(buffer, tag);
    } else if (what == RECEIVE && both->received_count[actor][tag] < both->sent_count[actor][tag]) {
        *value = both->sent[actor][tag][both->received_count[actor][tag]++];
        if (actor == rank)
            receive_all(buffer, tag);
    } else if (what == READ && actor == rank) {
        assert_holds(buffer, COUNT, 1, *value);
    } else if (what == ADD) {
        *value += 1 + actor * 1000;
        if (actor == rank)
            add_to(buffer, 1 + actor * 1000);
    }
}

static void random_programs_act_as_if_every_message_were_buffered(void **state) {
    (void)state;
    model both = {0};
    yoke_buffer *buffers[BUFFERS] = {buffer_of(0), buffer_of(0)};
    uint64_t seed = 16;
    for (int step = 0; step < STEPS; step++) {
        const int actor = (int)(test_random(&seed) % 2);
        const size_t which = test_random(&seed) % BUFFERS;
        const action what = (action)(test_random(&seed) % ACTIONS);
        take_step(&both, actor, what, (int)(test_random(&seed) % TAGS), buffers[which],
                  &both.values[actor][which]);
    }
    for (int tag = 0; tag < TAGS; tag++) {
        while (both.received_count[rank][tag] < both.sent_count[rank][tag])
            take_step(&both, rank, RECEIVE, tag, buffers[0], &both.values[rank][0]);
    }
    for (size_t i = 0; i < BUFFERS; i++)
        assert_holds(buffers[i], COUNT, 1, both.values[rank][i]);
}

static yoke_status nap_task(void *const *arguments, void *data) {
    (void)arguments, (void)data;
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    return YOKE_SUCCESS;
}

static void a_send_leaves_while_the_program_is_in_a_barrier(void **state) {
    (void)state;
    yoke_buffer *field = buffer_of(rank + 10);
    const yoke_argument access = yoke_updates(field);
    if (rank == 0) {
        assert_ok(yoke_host_task(queue, nap_task, NULL, &access, 1, NULL));
        add_to(field, 100);
        send_all(field, 0);
    } else {
        receive_all(field, 0);
        assert_holds(field, COUNT, 1, 110);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_send_finishes_while_its_receiver_is_in_a_barrier(void **state) {
    (void)state;
    yoke_buffer *field = buffer_of(rank + 10);
    if (rank == 0) {
        send_all(field, 0);
        assert_ok(yoke_mpi_wait(mpi));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        receive_all(field, 0);
    assert_holds(field, COUNT, 1, 10);
}

/* Waits for the event in short steps until there is a warning. */
static void await_warning(yoke_event *event) {
    warning[0] = '\0';
    while (!warning[0])
        assert_int_equal(yoke_event_wait_for(event, 0.1), YOKE_ERROR_TIMEOUT);
}

static void a_long_wait_names_the_missing_peer_or_says_that_it_is_the_rank_s_own(void **state) {
    (void)state;
    yoke_buffer *field = buffer_of(rank + 10);
    yoke_event *gate = NULL;
    yoke_event *done = NULL;
    assert_ok(yoke_event_create(runtime, &gate));
    const yoke_command_options options = {
        .size = sizeof options, .wait = &gate, .wait_count = (size_t)rank, .event = &done};
    assert_ok((rank ? yoke_mpi_send : yoke_mpi_receive)(mpi, field, 0, 8, peer, 7, &options));
    await_warning(done);
    assert_contains(warning, rank ? "8 bytes to rank 0 with tag 7: a command, hold or event"
                                  : "8 bytes from rank 1 with tag 7: that rank has not sent it");
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_holds(field, 2, 1, 11);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv) {
    const struct CMUnitTest patterns[] = {
        CASE(send_then_receive_in_place),
        CASE(two_receives_into_the_same_bytes_then_two_sends),
        CASE(sent_bytes_can_be_overwritten_and_read_before_the_receive_is_submitted),
        CASE(a_message_that_was_taken_early_is_still_checked_for_its_size),
        CASE(one_exchange_has_thousands_of_messages),
        CASE(thousands_of_receives_come_before_their_sends),
        CASE(repeats_of_an_exchange_may_wait_for_an_event_that_comes_later),
        CASE(random_programs_act_as_if_every_message_were_buffered),
    };
    const struct CMUnitTest threaded[] = {
        CASE(a_send_leaves_while_the_program_is_in_a_barrier),
        CASE(a_send_finishes_while_its_receiver_is_in_a_barrier),
        CASE(send_then_receive_in_place),
        CASE(random_programs_act_as_if_every_message_were_buffered),
    };
    const struct CMUnitTest warnings[] = {
        CASE(a_long_wait_names_the_missing_peer_or_says_that_it_is_the_rank_s_own)};
    const bool multiple = strcmp(argv[argc - 1], "multiple") == 0;
    const bool warns = strcmp(argv[argc - 1], "warnings") == 0;
    start_ranks_at(multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED);
    peer = !rank;
    int failed = 0;
    for (int i = 0; i < (warns ? 1 : 4); i++) {
        way.selector = i < 2 ? "host" : "sim:0";
        way.transfer = i % 2 ? YOKE_MPI_TRANSFER_STAGED : YOKE_MPI_TRANSFER_DIRECT;
        if (warns)
            failed += cmocka_run_group_tests(warnings, NULL, NULL);
        else if (multiple)
            failed += cmocka_run_group_tests(threaded, NULL, NULL);
        else
            failed += cmocka_run_group_tests(patterns, NULL, NULL);
    }
    MPI_Finalize();
    return failed;
}
