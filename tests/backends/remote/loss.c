/* Servers, links and clients that end too early. */
#include "core/base/error.h"
#include "tests/backends/remote/fixture.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than one of the server's chunks. */
enum { ITEMS = 80000, BYTES = ITEMS * sizeof(uint32_t) };

static const char source[] =
    "kernel void add(global uint *x, uint n) { x[get_global_id(0)] += n; }";

/* A program that uses each kind of command. A read that succeeds must be right. */
typedef struct program {
    size_t calls;
    size_t kill_before; /* The call before which it kills the server itself. */
    yoke_queue *remote, *host;
    yoke_kernel *add;
    yoke_buffer *first, *second;
    uint32_t data[ITEMS];
} program;

#define CALL(call)                                                                                 \
    do {                                                                                           \
        if (own->calls++ == own->kill_before)                                                      \
            kill(server_process(), SIGKILL);                                                       \
        YK_TRY(call);                                                                              \
    } while (0)

static yoke_status add(const program *own, yoke_queue *queue, yoke_buffer *buffer, uint32_t n) {
    return YOKE_LAUNCH(queue, own->add, yoke_range1(ITEMS), yoke_uses(buffer), yoke_uint(n));
}

static yoke_status verify(program *own, yoke_buffer *buffer, uint32_t added) {
    memset(own->data, 0, BYTES);
    CALL(yoke_read(own->remote, buffer, 0, own->data, BYTES));
    for (uint32_t i = 0; i < ITEMS; i++) {
        if (own->data[i] != i + added)
            fail_msg("item %u is %u, not %u", i, own->data[i], i + added);
    }
    return YOKE_SUCCESS;
}

static yoke_status prepare(program *own) {
    yoke_program *built = NULL;
    YK_TRY(yoke_select(runtime, "remote:0", NULL, 0, &(size_t){0}));
    CALL(yoke_queue_create(runtime, "remote:0", NULL, &own->remote));
    CALL(yoke_program_create(runtime, source, NULL, &built));
    CALL(yoke_kernel_create(built, "add", &own->add));
    own->host = queue_on("host");
    own->first = buffer_of(BYTES);
    own->second = buffer_of(BYTES);
    for (uint32_t i = 0; i < ITEMS; i++)
        own->data[i] = i;
    return YOKE_SUCCESS;
}

static yoke_status run_program(program *own) {
    YK_TRY(prepare(own));
    yoke_recording *recording = NULL;
    yoke_event *event = NULL;
    const yoke_command_options timed = {sizeof timed, .flags = YOKE_COMMAND_TIMED, .event = &event};
    CALL(yoke_write(own->remote, own->first, 0, own->data, BYTES));
    CALL(add(own, own->remote, own->first, 1));
    CALL(yoke_fill(own->remote, yoke_in_buffer(own->second, 0), "x", 1, BYTES, NULL));
    CALL(yoke_copy(own->remote, yoke_in_buffer(own->second, 0), yoke_in_buffer(own->first, 0),
                   BYTES, &timed));
    CALL(yoke_event_wait(event));
    YK_TRY(verify(own, own->first, 1));
    CALL(yoke_record_begin(own->remote));
    CALL(add(own, own->remote, own->second, 10));
    CALL(yoke_record_end(own->remote, &recording));
    CALL(yoke_replay(recording, NULL));
    CALL(add(own, own->host, own->second, 100));
    CALL(yoke_replay(recording, NULL));
    return verify(own, own->second, 121);
}

static bool survives(size_t kill_before, const char *words) {
    static program own;
    own.calls = 0;
    own.kill_before = kill_before;
    const yoke_status status = run_program(&own);
    if (status) {
        assert_true(status == YOKE_ERROR_DEVICE_LOST || status == YOKE_ERROR_POISONED);
        assert_contains(yoke_last_error(), words);
    }
    close_runtime(NULL);
    return !status && (kill_before == SIZE_MAX || kill_before >= own.calls);
}

static void a_server_killed_before_any_call_is_an_error(void **state) {
    (void)state;
    size_t call = 0;
    do
        open_watched();
    while (!survives(call++, "ended by a signal (Killed)"));
    assert_true(call > 16);
}

static void a_server_killed_before_or_within_any_message_is_an_error(void **state) {
    (void)state;
    size_t point = 0;
    do
        open_with("'%s/tests/backends/remote/relay' %zu %s serve host", getenv("YOKE_BUILD_DIR"),
                  point++, yoke);
    while (!survives(SIZE_MAX, "the relay has killed the server"));
    printf("# killed at %zu points\n", point - 1);
    assert_true(point > 60);
}

static void a_silent_link_is_lost_and_the_host_goes_on(void **state) {
    (void)state;
    static program own = {.kill_before = SIZE_MAX};
    setenv("YOKE_REMOTE_SILENCE_SECONDS", "1", 1);
    open_watched();
    assert_ok(prepare(&own));
    unsetenv("YOKE_REMOTE_SILENCE_SECONDS");
    assert_ok(add(&own, own.remote, own.first, 1));
    const pid_t server = server_process();
    kill(server, SIGSTOP);
    assert_fails(yoke_read(own.remote, own.first, 0, own.data, BYTES), YOKE_ERROR_DEVICE_LOST,
                 "silent for 1 s");
    assert_int_equal(kill(server, 0), -1);
    assert_ok(add(&own, own.host, own.second, 5));
    assert_ok(yoke_read(own.host, own.second, 0, own.data, BYTES));
    assert_int_equal(own.data[ITEMS - 1], 5);
}

static void a_fault_loses_its_device_alone(void **state) {
    (void)state;
    static program own = {.kill_before = SIZE_MAX};
    for (int at_once = 0; at_once < 2; at_once++) {
        open_simulated(at_once ? "{\"faults\": {\"lost_at_launch\": 1, \"at_once\": true}}, {}"
                               : "{\"faults\": {\"lost_at_launch\": 1}}, {}");
        assert_ok(prepare(&own));
        assert_ok(add(&own, own.remote, own.first, 1));
        assert_fails(yoke_read(own.remote, own.first, 0, own.data, BYTES), YOKE_ERROR_DEVICE_LOST,
                     "lost_at_launch");
        assert_contains(yoke_last_error(), "sim:0 on the server");
        yoke_queue *other = queue_on("remote:1");
        assert_ok(add(&own, other, own.second, 5));
        assert_ok(yoke_read(other, own.second, 0, own.data, BYTES));
        assert_int_equal(own.data[ITEMS - 1], 5);
    }
}

/* It launches a kernel that never ends, and is gone once that has started. */
static _Noreturn void be_a_client_that_vanishes(void) {
    open_watched();
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *spin =
        kernel_of("kernel void spin(volatile global uint *x) { while (!*x); }", "spin");
    assert_ok(YOKE_LAUNCH(queue, spin, yoke_range1(1), yoke_uses(buffer_of(4))));
    _exit(yoke_queue_wait_for(queue, 0.05) != YOKE_ERROR_TIMEOUT);
}

static void the_server_leaves_with_its_client_although_a_kernel_runs(void **state) {
    (void)state;
    int ending = 0;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fflush(stdout);
    const pid_t client = fork();
    if (!client)
        be_a_client_that_vanishes();
    assert_int_equal(waitpid(client, &ending, 0), client);
    assert_int_equal(ending, 0);
    const pid_t server = server_process();
    for (int turn = 0; turn < 2000 && waitpid(server, &ending, WNOHANG) == 0; turn++)
        poll(NULL, 0, 10);
    assert_int_equal(kill(server, SIGKILL), -1);
    assert_int_equal(ending, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REMOTE_TEST(the_server_leaves_with_its_client_although_a_kernel_runs),
        REMOTE_TEST(a_server_killed_before_any_call_is_an_error),
        REMOTE_TEST(a_server_killed_before_or_within_any_message_is_an_error),
        REMOTE_TEST(a_silent_link_is_lost_and_the_host_goes_on),
        REMOTE_TEST(a_fault_loses_its_device_alone),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
