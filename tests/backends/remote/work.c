/* What the conformance suite and the model test do not show of work on a remote device. */
#include "core/base/error.h"
#include "core/device/device.h"
#include "tests/backends/remote/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

static const char adding[] =
    "kernel void add(global uint *x, uint n) { x[get_global_id(0)] += n; }";

static void launches_and_reads_are_issued_while_the_server_says_nothing(void **state) {
    (void)state;
    open_watched();
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *add = kernel_of(adding, "add");
    yoke_buffer *buffer = buffer_of(BYTES);
    uint32_t found[ITEMS] = {0};
    assert_ok(YOKE_LAUNCH(queue, add, yoke_range1(ITEMS), yoke_uses(buffer), yoke_uint(0)));
    assert_ok(yoke_queue_wait(queue));
    kill(server_process(), SIGSTOP);
    yoke_status status = YOKE_SUCCESS;
    for (uint32_t i = 1; i <= 1000 && !status; i++)
        status = YOKE_LAUNCH(queue, add, yoke_range1(ITEMS), yoke_uses(buffer), yoke_uint(i));
    if (!status)
        status = yoke_read_async(queue, buffer, 0, found, BYTES, NULL);
    kill(server_process(), SIGCONT);
    assert_ok(status);
    assert_ok(yoke_queue_wait(queue));
    assert_int_equal(found[ITEMS - 1], 500500);
}

static void the_server_needs_no_compiler_and_none_of_the_files(void **state) {
    (void)state;
    write_file("step.h", "#define STEP 7\n");
    write_file("add.cl", "#include \"step.h\"\n"
                         "kernel void add(global uint *x) { x[get_global_id(0)] += STEP; }");
    open_with("env -i -C / YOKE_CC=/none YOKE_CLANG=/none %s serve host", yoke);
    yoke_queue *queue = queue_on("remote:0");
    yoke_program *program = NULL;
    yoke_kernel *add = NULL;
    yoke_buffer *buffer = buffer_of(BYTES);
    uint32_t found = 0;
    assert_ok(yoke_program_create_from_file(runtime, "add.cl", NULL, &program));
    assert_int_equal(remove("step.h") | remove("add.cl"), 0);
    assert_ok(yoke_kernel_create(program, "add", &add));
    assert_ok(YOKE_LAUNCH(queue, add, yoke_range1(ITEMS), yoke_uses(buffer)));
    assert_ok(yoke_read(queue, buffer, 40, &found, sizeof found));
    assert_int_equal(found, 7);
}

static void a_kernels_printf_has_arrived_when_it_has_ended(void **state) {
    (void)state;
    open_with("%s serve host", yoke);
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *greet =
        kernel_of("kernel void greet(int n) { printf(\"n is %d\\n\", n); }", "greet");
    fflush(stdout);
    const int usual = dup(STDOUT_FILENO);
    const int file = open("printed", O_RDWR | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    const bool failed =
        YOKE_LAUNCH(queue, greet, yoke_range1(2), yoke_int(42)) || yoke_queue_wait(queue);
    dup2(usual, STDOUT_FILENO);
    char text[64] = "";
    assert_true(!failed && pread(file, text, sizeof text - 1, 0) > 0);
    assert_string_equal(text, "n is 42\nn is 42\n");
    close(file);
    close(usual);
}

static void a_kernel_follows_pointers_that_it_finds_in_memory(void **state) {
    (void)state;
    open_with("%s serve host", yoke);
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *follow = kernel_of("kernel void follow(global ulong *table) {"
                                    "    table[1] = *(global ulong *)table[0];"
                                    "}",
                                    "follow");
    uint64_t *table = NULL;
    uint64_t *far = NULL;
    assert_ok(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, 16, (void **)&table));
    assert_ok(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, 80, (void **)&far));
    const uint64_t sent[] = {(uintptr_t)(far + 9), 1234};
    uint64_t found = 0;
    assert_ok(yoke_copy(queue, yoke_at_pointer(table), yoke_at_pointer(&sent[0]), 8, NULL));
    assert_ok(yoke_copy(queue, yoke_at_pointer(far + 9), yoke_at_pointer(&sent[1]), 8, NULL));
    assert_ok(yoke_queue_wait(queue));
    assert_ok(YOKE_LAUNCH(queue, follow, yoke_range1(1), yoke_pointer(table)));
    assert_ok(yoke_copy(queue, yoke_at_pointer(&found), yoke_at_pointer(table + 1), 8, NULL));
    assert_ok(yoke_queue_wait(queue));
    assert_int_equal(found, 1234);
    assert_fails(yoke_pointer_check(yoke_queue_device(queue_on("host"), 0), table),
                 YOKE_ERROR_ARGUMENT, "memory of remote:0");
}

static void an_upload_takes_what_a_download_before_it_brings(void **state) {
    (void)state;
    enum { SIZE = 1 << 20 };
    open_simulated("{}");
    yoke_device *device = yoke_queue_device(queue_on("remote:0"), 0);
    const yk_backend *backend = device->backend;
    static char between[SIZE];
    static char found[SIZE];
    yk_copy_end far[2] = {{.owner = device->context, SIZE, SIZE},
                          {.owner = device->context, SIZE, SIZE}};
    const yk_copy_end near[2] = {{{NULL, between, 0, YK_MEMORY_HOST}, NULL, SIZE, SIZE},
                                 {{NULL, found, 0, YK_MEMORY_HOST}, NULL, SIZE, SIZE}};
    yk_stream *stream = NULL;
    assert_ok(backend->stream_open(device->context, YK_STREAM_COMPUTE, NULL, &stream));
    for (size_t i = 0; i < 2; i++)
        assert_ok(backend->alloc(device->context, YK_MEMORY_BUFFER, SIZE, &far[i].memory));
    assert_ok(backend->fill(stream, &(yk_fill){far[0].memory, SIZE, "x", 1}));
    assert_ok(backend->copy(stream, &(yk_copy){near[0], far[0], {SIZE, 1, 1}}));
    assert_ok(backend->copy(stream, &(yk_copy){far[1], near[0], {SIZE, 1, 1}}));
    assert_ok(backend->copy(stream, &(yk_copy){near[1], far[1], {SIZE, 1, 1}}));
    backend->stream_close(stream);
    assert_true(found[0] == 'x' && memcmp(found, found + 1, SIZE - 1) == 0);
    for (size_t i = 0; i < 2; i++)
        backend->free(device->context, far[i].memory);
}

/* Rows that are longer and shorter than the pieces in which the server moves them. */
static void boxes_of_any_shape_cross_both_ways(void **state) {
    (void)state;
    static const size_t shapes[][3] = {
        {300001, 2, 2}, {70001, 5, 2}, {1001, 300, 2}, {3, 7, 20000}};
    enum { SIZE = 2 << 20 };
    open_simulated("{}");
    yoke_queue *queue = queue_on("remote:0");
    static unsigned char sent[SIZE];
    static unsigned char found[SIZE];
    uint64_t seed = 1;
    for (size_t i = 0; i < SIZE; i++)
        sent[i] = (unsigned char)(test_random(&seed) | 1);
    void *far = NULL;
    assert_ok(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, SIZE, &far));
    for (size_t i = 0; i < YK_COUNT(shapes); i++) {
        const size_t *shape = shapes[i];
        yoke_location ends[] = {yoke_at_pointer(sent), yoke_at_pointer(far),
                                yoke_at_pointer(found)};
        for (size_t k = 0; k < YK_COUNT(ends); k++) {
            ends[k].row_pitch = shape[0] + 1 + k % 2;
            ends[k].slice_pitch = ends[k].row_pitch * shape[1] + 5;
        }
        memset(found, 0, SIZE);
        assert_ok(yoke_copy_region(queue, ends[1], ends[0], shape[0], shape[1], shape[2], NULL));
        assert_ok(yoke_copy_region(queue, ends[2], ends[1], shape[0], shape[1], shape[2], NULL));
        assert_ok(yoke_queue_wait(queue));
        for (size_t at = 0; at < SIZE; at++) {
            const size_t in_slice = at % ends[0].slice_pitch;
            const bool copied = at / ends[0].slice_pitch < shape[2] &&
                                in_slice / ends[0].row_pitch < shape[1] &&
                                in_slice % ends[0].row_pitch < shape[0];
            if (found[at] != (copied ? sent[at] : 0))
                fail_msg("byte %zu of shape %zu is wrong", at, i);
        }
    }
}

static void a_large_read_is_not_overtaken_by_the_fill_after_it(void **state) {
    (void)state;
    enum { SIZE = 9 << 20 };
    static char found[SIZE];
    open_with("%s serve host", yoke);
    yoke_queue *queue = queue_on("remote:0");
    const yoke_location far = yoke_in_buffer(buffer_of(SIZE), 0);
    assert_ok(yoke_fill(queue, far, "x", 1, SIZE, NULL));
    assert_ok(yoke_copy(queue, yoke_at_pointer(found), far, SIZE, NULL));
    assert_ok(yoke_fill(queue, far, "y", 1, SIZE, NULL));
    assert_ok(yoke_queue_wait(queue));
    assert_true(found[0] == 'x' && memcmp(found, found + 1, SIZE - 1) == 0);
}

static yoke_status never_called(const yoke_native *native, void *const *arguments, void *data) {
    (void)native, (void)arguments, (void)data;
    abort();
}

static void a_native_task_is_refused_and_spoils_nothing(void **state) {
    (void)state;
    open_simulated("{}");
    yoke_queue *queue = queue_on("remote:0");
    yoke_buffer *buffer = buffer_of(4);
    const yoke_argument argument = yoke_updates(buffer);
    char found[4] = "";
    assert_ok(yoke_write(queue, buffer, 0, "abc", 4));
    assert_fails(yoke_native_task(queue, never_called, NULL, &argument, 1, NULL),
                 YOKE_ERROR_UNSUPPORTED, "remote:0 has no native handles");
    assert_ok(yoke_read(queue, buffer, 0, found, 4));
    assert_string_equal(found, "abc");
}

/* The merged kernel finds its buffers' addresses in a table. It is built in the background. */
static void merged_launches_reach_their_buffers(void **state) {
    (void)state;
    open_with("%s serve host", yoke);
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *add = kernel_of(adding, "add");
    yoke_buffer *buffers[8];
    for (size_t i = 0; i < YK_COUNT(buffers); i++)
        buffers[i] = buffer_of(BYTES);
    yoke_recording *recording = NULL;
    assert_ok(yoke_record_begin(queue));
    for (uint32_t i = 0; i < YK_COUNT(buffers); i++)
        assert_ok(YOKE_LAUNCH(queue, add, yoke_range1(64), yoke_uses(buffers[i]), yoke_uint(i)));
    assert_ok(yoke_record_end(queue, &recording));
    uint32_t replays = 0;
    for (uint64_t merged = 0; !merged; replays++) {
        assert_true(yoke_time(runtime) < 120);
        assert_ok(yoke_replay(recording, NULL));
        assert_ok(yoke_queue_wait(queue));
        assert_ok(yoke_counter_read(runtime, NULL, YOKE_COUNTER_MERGED_LAUNCHES, &merged));
    }
    for (uint32_t i = 0; i < YK_COUNT(buffers); i++) {
        uint32_t found = 1;
        assert_ok(yoke_read(queue, buffers[i], 63 * sizeof found, &found, sizeof found));
        assert_int_equal(found, i * replays);
    }
}

static void peers_on_the_server_copy_without_the_client(void **state) {
    (void)state;
    open_simulated("{\"count\": 2, \"peer\": {}}");
    yoke_queue *queues[] = {queue_on("remote:0"), queue_on("remote:1")};
    yoke_kernel *add = kernel_of(adding, "add");
    yoke_buffer *buffer = buffer_of(BYTES);
    for (size_t i = 0; i < 2; i++)
        assert_ok(YOKE_LAUNCH(queues[i], add, yoke_range1(ITEMS), yoke_uses(buffer), yoke_uint(4)));
    uint32_t found = 0;
    assert_ok(yoke_read(queues[1], buffer, 0, &found, sizeof found));
    assert_int_equal(found, 8);
    uint64_t moved = 0;
    assert_ok(yoke_counter_read(runtime, yoke_queue_device(queues[1], 0), YOKE_COUNTER_BYTES_PEER,
                                &moved));
    assert_int_equal(moved, BYTES);
}

static void a_full_device_evicts_and_an_algorithm_runs(void **state) {
    (void)state;
    enum { WORDS = 100000 };
    open_simulated("{\"memory\": \"1MiB\"}");
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *add = kernel_of(adding, "add");
    yoke_buffer *buffers[4];
    for (uint32_t i = 0; i < YK_COUNT(buffers); i++) {
        buffers[i] = buffer_of(WORDS * sizeof(uint32_t));
        assert_ok(YOKE_LAUNCH(queue, add, yoke_range1(WORDS), yoke_uses(buffers[i]), yoke_uint(i)));
    }
    for (uint32_t i = 0; i < YK_COUNT(buffers); i++) {
        uint32_t sum = 1;
        assert_ok(yoke_reduce_to_host(queue, YOKE_SUM, &sum,
                                      yoke_array_of(buffers[i], YOKE_TYPE_UINT, WORDS)));
        assert_int_equal(sum, i * WORDS);
    }
}

static void the_duration_of_an_event_is_the_devices_own(void **state) {
    (void)state;
    open_simulated("{\"item_ns\": 1000, \"launch_ns\": 0}");
    yoke_queue *queue = queue_on("remote:0");
    yoke_kernel *add = kernel_of(adding, "add");
    const yoke_argument arguments[] = {yoke_uses(buffer_of(BYTES)), yoke_uint(1)};
    yoke_event *event = NULL;
    const yoke_command_options timed = {sizeof timed, .flags = YOKE_COMMAND_TIMED, .event = &event};
    double seconds = 0;
    assert_ok(yoke_launch(queue, add, yoke_range1(ITEMS), arguments, 2, &timed));
    assert_ok(yoke_event_wait(event));
    assert_ok(yoke_event_duration(event, &seconds));
    assert_in_range((uint64_t)(seconds * 1e9), 999999, 1000001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REMOTE_TEST(launches_and_reads_are_issued_while_the_server_says_nothing),
        REMOTE_TEST(the_server_needs_no_compiler_and_none_of_the_files),
        REMOTE_TEST(a_kernels_printf_has_arrived_when_it_has_ended),
        REMOTE_TEST(a_kernel_follows_pointers_that_it_finds_in_memory),
        REMOTE_TEST(an_upload_takes_what_a_download_before_it_brings),
        REMOTE_TEST(boxes_of_any_shape_cross_both_ways),
        REMOTE_TEST(a_large_read_is_not_overtaken_by_the_fill_after_it),
        REMOTE_TEST(a_native_task_is_refused_and_spoils_nothing),
        REMOTE_TEST(merged_launches_reach_their_buffers),
        REMOTE_TEST(peers_on_the_server_copy_without_the_client),
        REMOTE_TEST(a_full_device_evicts_and_an_algorithm_runs),
        REMOTE_TEST(the_duration_of_an_event_is_the_devices_own),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
