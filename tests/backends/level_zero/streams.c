/* Memory, command lists and events on the stand-in. None of it needs PoCL. */
#include "core/device/device.h"
#include "fixture.h"

#include <unistd.h>

static const yk_backend *backend;

static yk_context *context_of(const char *selector) {
    yoke_device *device = device_named(selector);
    assert_ok(yk_device_open(device));
    backend = device->backend;
    return device->context;
}

static yk_stream *open_stream(yk_context *context, yk_stream_role role) {
    yk_stream *stream = NULL;
    assert_ok(backend->stream_open(context, role, NULL, &stream));
    return stream;
}

static yk_memory allocate(yk_context *context, yk_memory_kind kind, size_t size) {
    yk_memory memory;
    assert_ok(backend->alloc(context, kind, size, &memory));
    return memory;
}

static yoke_status copy_bytes(yk_stream *stream, yk_memory to, yk_memory from, size_t size) {
    return backend->copy(
        stream, &(yk_copy){{to, NULL, size, size}, {from, NULL, size, size}, {size, 1, 1}});
}

static yk_mark *add_mark(yk_stream *stream, bool timed) {
    yk_mark *mark = NULL;
    assert_ok(backend->mark(stream, timed, &mark));
    return mark;
}

static void listing_creates_no_context(void **state) {
    (void)state;
    const long before = stand_in->calls("zeContextCreate");
    device_named("level_zero:*");
    assert_int_equal(stand_in->calls("zeContextCreate"), before);
}

static void each_compute_stream_has_a_queue_of_its_own(void **state) {
    (void)state;
    yk_context *context = context_of("level_zero:0");
    yk_stream *streams[4];
    assert_int_equal(device_named("level_zero:0")->traits.streams, YK_COUNT(streams));
    stand_in->take_used_queues();
    for (size_t i = 0; i < YK_COUNT(streams); i++)
        streams[i] = open_stream(context, YK_STREAM_COMPUTE);
    assert_int_equal(stand_in->take_used_queues(), 0xF);
    for (size_t i = 0; i < YK_COUNT(streams); i++)
        backend->stream_close(streams[i]);
}

static yoke_status use_pages(char text[8]) {
    yoke_device *device = NULL;
    size_t count = 0;
    YK_TRY(yoke_select(runtime, "level_zero:0", &device, 1, &count));
    YK_TRY(yk_device_open(device));
    const size_t page = device->traits.page_size;
    yk_memory range;
    yk_backing *backing = NULL;
    snprintf(text, 8, "backed");
    if (!page)
        return YOKE_SUCCESS;
    YK_TRY(device->backend->reserve(device->context, 1024 * page, &range));
    const yoke_status status = device->backend->back(device->context, range, 600 * page, &backing);
    if (!status)
        device->backend->unback(device->context, backing);
    device->backend->unreserve(device->context, range, 1024 * page);
    return status;
}

static void a_failure_while_backing_pages_leaves_nothing(void **state) {
    (void)state;
    if (getenv("ZE_ENABLE_HANDLE_LIFETIME"))
        skip_because("the check of lifetimes rules out virtual memory");
    assert_true(fail_each_call(use_pages, "backed") >= 10);
}

static void the_stand_in_catches_misuse(void **state) {
    (void)state;
    yk_context *own = context_of("level_zero:0");
    yk_context *other = context_of(is_pvc() ? "level_zero:2" : "level_zero:1");
    yk_stream *stream = open_stream(own, YK_STREAM_COMPUTE);
    const yk_memory near = allocate(own, YK_MEMORY_DEVICE, 8);
    const yk_memory far = allocate(other, YK_MEMORY_DEVICE, 8);
    ze_context_handle_t handle = ((yk_ze_context *)own)->handle;
    assert_false(backend->peer(own, other));
    assert_fails(copy_bytes(stream, near, far, 8), YOKE_ERROR_DRIVER,
                 "zeCommandListAppendMemoryCopy");
    assert_fails(backend->fill(stream, &(yk_fill){near, 16, "x", 1}), YOKE_ERROR_DRIVER, "Fill");
    stand_in->hold(true);
    assert_ok(backend->fill(stream, &(yk_fill){near, 8, "x", 1}));
    assert_true(yk_ze.zeMemFree(handle, near.handle)); /* It is in use. */
    stand_in->hold(false);
    backend->stream_close(stream);
    backend->free(own, near);
    backend->free(other, far);
    assert_true(yk_ze.zeMemFree(handle, near.handle)); /* It is dead. */
    assert_int_equal(stand_in->take_breaches(), 4);
}

static void commands_keep_their_order_across_engines(void **state) {
    (void)state;
    enum { STEPS = 50 };
    yk_context *context = context_of("level_zero:0");
    yk_stream *compute = open_stream(context, YK_STREAM_COMPUTE);
    yk_stream *copies = open_stream(context, YK_STREAM_COPY);
    const yk_memory cell = allocate(context, YK_MEMORY_BUFFER, 1);
    yk_memory log = allocate(context, YK_MEMORY_PINNED, STEPS);
    const long engine_copies = stand_in->copy_engine_copies();
    stand_in->hold(true);
    for (log.offset = 0; log.offset < STEPS; log.offset++) {
        const char step = (char)log.offset;
        assert_ok(backend->fill(compute, &(yk_fill){cell, 1, "x", 1}));
        assert_ok(backend->fill(compute, &(yk_fill){cell, 1, &step, 1}));
        yk_mark *written = add_mark(compute, false);
        assert_ok(backend->await(copies, written));
        backend->mark_release(written); /* While it is still awaited. */
        assert_ok(copy_bytes(copies, log, cell, 1));
        yk_mark *copied = add_mark(copies, false);
        assert_ok(backend->await(compute, copied));
        backend->mark_release(copied);
        stand_in->hold(log.offset % 8 < 5 && log.offset + 1 < STEPS);
        usleep(200);
    }
    backend->stream_close(copies);
    backend->stream_close(compute);
    for (int i = 0; i < STEPS; i++)
        assert_int_equal(log.address[i], i);
    assert_int_equal(stand_in->copy_engine_copies() - engine_copies, is_pvc() ? STEPS : 0);
    backend->free(context, cell);
    backend->free(context, log);
}

static void events_are_pooled_and_time_across_the_clocks_wrap(void **state) {
    (void)state;
    yk_stream *stream = open_stream(context_of("level_zero:0"), YK_STREAM_COMPUTE);
    const long created = stand_in->calls("zeEventCreate");
    for (int i = 0; i < 20; i++) {
        bool complete = true;
        uint64_t ns = 0;
        const double before = yoke_time(runtime);
        yk_mark *start = add_mark(stream, true);
        assert_ok(backend->wait(start));
        stand_in->hold(true);
        yk_mark *end = add_mark(stream, true);
        usleep(2000);
        assert_ok(backend->poll(end, &complete));
        assert_false(complete);
        stand_in->hold(false);
        assert_ok(backend->wait(end));
        assert_ok(backend->elapsed(start, end, &ns));
        assert_in_range(ns, 2000000, (uint64_t)((yoke_time(runtime) - before) * 1e9));
        backend->mark_release(start);
        backend->mark_release(end);
    }
    assert_int_equal(stand_in->calls("zeEventCreate") - created, 2);
    backend->stream_close(stream);
}

static void a_timed_mark_makes_earlier_writes_visible(void **state) {
    (void)state;
    yk_context *context = context_of("level_zero:0");
    yk_stream *stream = open_stream(context, YK_STREAM_COMPUTE);
    const yk_memory text = allocate(context, YK_MEMORY_PINNED, 4);
    assert_ok(backend->fill(stream, &(yk_fill){text, 4, "new", 4}));
    yk_mark *mark = add_mark(stream, true);
    assert_ok(backend->wait(mark));
    assert_string_equal(text.address, "new");
    backend->mark_release(mark);
    backend->stream_close(stream);
    backend->free(context, text);
}

static void memory_above_4_gib_is_filled_and_copied(void **state) {
    (void)state;
    const size_t far = (size_t)9 << 29; /* 4.5 GiB, of which only a few pages are touched. */
    yk_context *context = context_of("level_zero:0");
    yk_stream *stream = open_stream(context, YK_STREAM_COMPUTE);
    yk_memory large = allocate(context, YK_MEMORY_DEVICE, far + 4096);
    const yk_memory result = allocate(context, YK_MEMORY_SHARED, 8);
    yk_memory refused;
    assert_fails(backend->alloc(context, YK_MEMORY_DEVICE, far, &refused), YOKE_ERROR_OUT_OF_MEMORY,
                 "OUT_OF_DEVICE_MEMORY");
    assert_ok(backend->fill(stream, &(yk_fill){large, 4, "near", 4}));
    large.offset = far;
    assert_ok(backend->fill(stream, &(yk_fill){large, 4, "far", 4}));
    large.offset = 0;
    assert_ok(backend->copy(
        stream, &(yk_copy){{result, context, 4, 8}, {large, context, far, far}, {4, 2, 1}}));
    backend->stream_close(stream);
    assert_string_equal(result.address, "nearfar");
    backend->free(context, large);
    backend->free(context, result);
}

static void regions_stay_within_the_copy_engines_limits(void **state) {
    (void)state;
    const size_t line = (size_t)1 << 32;
    const struct {
        size_t offset, pitch;
        long regions; /* On a copy engine. */
    } cases[] = {{0, 256 << 10, 1}, {0, (256 << 10) + 4, 0}, {line - 4, 64, 1}, {line, 64, 0}};
    yk_context *context = context_of("level_zero:0");
    const yk_memory large = allocate(context, YK_MEMORY_DEVICE, line + 4096);
    const yk_memory text = allocate(context, YK_MEMORY_PINNED, 8);
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        const yk_copy_end packed = {text, context, 4, 8};
        yk_copy_end spread = {large, context, cases[i].pitch, 2 * cases[i].pitch};
        spread.memory.offset = cases[i].offset;
        const long before = stand_in->calls("zeCommandListAppendMemoryCopyRegion");
        yk_stream *stream = open_stream(context, YK_STREAM_COPY);
        memcpy(text.address, "two row", 8);
        assert_ok(backend->copy(stream, &(yk_copy){spread, packed, {4, 2, 1}}));
        backend->stream_close(stream);
        memset(text.address, 0, 8);
        stream = open_stream(context, YK_STREAM_COPY);
        assert_ok(backend->copy(stream, &(yk_copy){packed, spread, {4, 2, 1}}));
        backend->stream_close(stream);
        assert_string_equal(text.address, "two row");
        assert_int_equal(stand_in->calls("zeCommandListAppendMemoryCopyRegion") - before,
                         2 * (is_pvc() ? cases[i].regions : 1));
    }
    backend->free(context, large);
    backend->free(context, text);
}

static void a_pattern_of_equal_bytes_costs_no_allocation(void **state) {
    (void)state;
    yoke_queue *queue = queue_on("level_zero:0");
    yoke_buffer *buffer = new_buffer(24);
    char text[24];
    const long before = stand_in->kept_patterns();
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), &(double){0}, 8, 24, NULL));
    assert_ok(yoke_queue_wait(queue));
    assert_int_equal(stand_in->kept_patterns(), before);
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "abababab", 8, 16, NULL));
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "cccccccd", 8, 8, NULL));
    assert_ok(yoke_read(queue, buffer, 0, text, sizeof text));
    assert_string_equal(text, "cccccccdabababab");
}

static void peers_copy_directly_and_others_through_the_host(void **state) {
    (void)state;
    yoke_queue *queue = queue_on("level_zero:0,1");
    yoke_buffer *buffers[] = {new_buffer(4096), new_buffer(4096)};
    yoke_command_options there = {sizeof there, .device = yoke_queue_device(queue, 0)};
    char text[4];
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffers[0], 0), "abc", 4, 4096, &there));
    assert_ok(yoke_queue_wait(queue));
    const long staged = stand_in->calls("zeMemAllocHost");
    there.device = yoke_queue_device(queue, 1);
    assert_ok(yoke_copy(queue, yoke_in_buffer(buffers[1], 0), yoke_in_buffer(buffers[0], 0), 4096,
                        &there));
    assert_ok(yoke_queue_wait(queue));
    assert_int_equal(stand_in->calls("zeMemAllocHost") == staged, is_pvc());
    assert_ok(yoke_read(queue, buffers[1], 4092, text, sizeof text));
    assert_string_equal(text, "abc");
}

static yoke_status fill_natively(const yoke_native *native, void *const *arguments, void *data) {
    return YK_ZE(zeCommandListAppendMemoryFill, native->stream, arguments[0], data, 4, 8, NULL, 0,
                 NULL);
}

static void the_applications_memory_and_commands_mix_with_yokes(void **state) {
    (void)state;
    yoke_queue *queue = queue_on("level_zero:0");
    yoke_device *device = yoke_queue_device(queue, 0);
    yoke_native native = {.size = sizeof native};
    const ze_device_mem_alloc_desc_t description = {.stype =
                                                        ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *own = NULL;
    yoke_buffer *buffer = NULL;
    char text[16] = "own.";
    assert_ok(yoke_device_native(device, &native));
    assert_ok(YK_ZE(zeMemAllocDevice, native.context, &description, 12, 0, native.device, &own));
    assert_fails(yoke_buffer_wrap(runtime, device, text, 4, &buffer), YOKE_ERROR_ARGUMENT,
                 "not that kind");
    assert_fails(yoke_buffer_wrap(runtime, device, own, 13, &buffer), YOKE_ERROR_ARGUMENT,
                 "12 bytes");
    assert_ok(yoke_buffer_wrap(runtime, device, own, 12, &buffer));
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "yoke", 4, 12, NULL));
    assert_ok(yoke_native_task(queue, fill_natively, text, (yoke_argument[]){yoke_updates(buffer)},
                               1, NULL));
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "last", 4, 4, NULL));
    assert_ok(yoke_read(queue, buffer, 0, text, 12));
    assert_string_equal(text, "lastown.yoke");
    yoke_buffer_release(buffer);
    assert_ok(YK_ZE(zeMemFree, native.context, own));
}

static void a_lost_device_fails_its_commands(void **state) {
    (void)state;
    assert_ok(yoke_open(NULL, &runtime));
    yoke_queue *queue = queue_on("level_zero:0");
    yoke_buffer *buffer = new_buffer(4);
    char text[4];
    stand_in->hold(true);
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "lost", 4, 4, NULL));
    stand_in->lose_devices(true);
    assert_fails(yoke_queue_wait(queue), YOKE_ERROR_DEVICE_LOST, "ZE_RESULT_ERROR_DEVICE_LOST");
    assert_true(yoke_read(queue, buffer, 0, text, sizeof text));
    yoke_close(runtime);
    stand_in->lose_devices(false);
    runtime = NULL;
    close_runtime(state);
}

static yoke_status move_bytes(char text[8]) {
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    YK_TRY(yoke_queue_create(runtime, "level_zero:0", NULL, &queue));
    YK_TRY(yoke_buffer_create(runtime, 8, &buffer));
    YK_TRY(yoke_fill(queue, yoke_in_buffer(buffer, 0), "end", 4, 8, NULL));
    YK_TRY(yoke_write(queue, buffer, 0, "the ", 4));
    return yoke_read(queue, buffer, 0, text, 8);
}

static void any_call_may_fail(void **state) {
    (void)state;
    assert_true(fail_each_call(move_bytes, "the end") > 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        runtime_test(listing_creates_no_context),
        runtime_test(
            events_are_pooled_and_time_across_the_clocks_wrap), /* Before any other mark. */
        runtime_test(each_compute_stream_has_a_queue_of_its_own),
        cmocka_unit_test(a_failure_while_backing_pages_leaves_nothing),
        runtime_test(the_stand_in_catches_misuse),
        runtime_test(commands_keep_their_order_across_engines),
        runtime_test(a_timed_mark_makes_earlier_writes_visible),
        runtime_test(memory_above_4_gib_is_filled_and_copied),
        runtime_test(regions_stay_within_the_copy_engines_limits),
        runtime_test(a_pattern_of_equal_bytes_costs_no_allocation),
        runtime_test(peers_copy_directly_and_others_through_the_host),
        runtime_test(the_applications_memory_and_commands_mix_with_yokes),
        cmocka_unit_test(a_lost_device_fails_its_commands),
        cmocka_unit_test(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, find_stand_in, NULL);
}
