/* test_streams cuda|hip PROFILER: what reaches a stand-in of streams, graphs, pages and ranges. */
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/program/kernel.h"
#include "tests/backends/gpu/fixture.h"
#include "tests/backends/gpu/standin/standin.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(int), UNKNOWN = 999 };

static const char *profiler;

static bool is_cuda(void) {
    return vendor->backend == YOKE_BACKEND_CUDA;
}

static size_t calls(const char *cuda, const char *hip) {
    return standin_calls(is_cuda() ? cuda : hip);
}

static void add_one(const fixture *gpu, yoke_kernel *kernel, yoke_buffer *buffer) {
    assert_ok(YOKE_LAUNCH(gpu->queue, kernel, yoke_with_group(yoke_range1(COUNT), 64, 1, 1),
                          yoke_updates(buffer), yoke_int(1), yoke_int(1)));
}

static void a_recording_with_copies_and_fills_is_one_graph(void **state) {
    (void)state;
    enum { REPLAYS = 60 };
    setenv("YOKE_TUNING", "off", 1); /* While the tuner learns, a replay goes launch by launch. */
    const fixture gpu = fixture_open("0");
    unsetenv("YOKE_TUNING");
    yoke_kernel *kernel = portable_kernel(gpu.runtime, "scale_and_add");
    yoke_buffer *buffers[] = {counting_buffer(&gpu, COUNT), counting_buffer(&gpu, COUNT),
                              counting_buffer(&gpu, COUNT)};
    yoke_recording *recording;
    assert_ok(yoke_record_begin(gpu.queue));
    assert_ok(yoke_fill(gpu.queue, yoke_in_buffer(buffers[2], 0), &(int){7}, 4, SIZE, NULL));
    add_one(&gpu, kernel, buffers[0]);
    assert_ok(yoke_copy(gpu.queue, yoke_in_buffer(buffers[1], 0), yoke_in_buffer(buffers[0], 0),
                        SIZE, NULL));
    for (size_t i = 0; i < YK_COUNT(buffers); i++)
        add_one(&gpu, kernel, buffers[i]);
    assert_ok(yoke_record_end(gpu.queue, &recording));
    for (int replay = 0; replay < REPLAYS; replay++)
        assert_ok(yoke_replay(recording, NULL));
    assert_ok(yoke_queue_wait(gpu.queue));
    const size_t before = calls("cuGraphLaunch", "hipGraphLaunch");
    const size_t loose = calls("cuLaunchKernel", "hipModuleLaunchKernel") +
                         calls("cuMemcpyAsync", "hipMemcpyAsync") +
                         calls("cuMemsetD32Async", "hipMemsetD32Async");
    assert_ok(yoke_replay(recording, NULL));
    assert_ok(yoke_queue_wait(gpu.queue));
    assert_int_equal(calls("cuGraphLaunch", "hipGraphLaunch"), before + 1);
    assert_int_equal(calls("cuLaunchKernel", "hipModuleLaunchKernel") +
                         calls("cuMemcpyAsync", "hipMemcpyAsync") +
                         calls("cuMemsetD32Async", "hipMemsetD32Async"),
                     loose);
    assert_line(&gpu, buffers[0], 1, 2 * (REPLAYS + 1));
    assert_line(&gpu, buffers[1], 1, 2 * (REPLAYS + 1));
    assert_line(&gpu, buffers[2], 0, 8);
    assert_ok(yoke_close(gpu.runtime));
}

static void only_a_launch_that_follows_one_launch_starts_early(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const yk_variant *variant;
    assert_ok(
        yk_kernel_variant(portable_kernel(gpu.runtime, "count_visits"), gpu.device, &variant));
    const yk_backend *backend = gpu.device->backend;
    yk_value value = {.kind = YK_VALUE_MEMORY, .size = SIZE};
    assert_ok(backend->alloc(gpu.device->context, YK_MEMORY_BUFFER, SIZE, &value.memory));
    const yk_launch launch = {.function = variant->function,
                              .dimensions = 1,
                              .count = {1, 1, 1},
                              .global = {1, 1, 1},
                              .group = {1, 1, 1},
                              .values = &value,
                              .value_count = 1};
    const yk_graph_node nodes[] = {{YK_WORK_FILL, .fill = {value.memory, SIZE, "", 1}},
                                   {YK_WORK_LAUNCH, .launch = launch, (uint32_t[]){0}, 1, true},
                                   {YK_WORK_LAUNCH, .launch = launch, (uint32_t[]){1}, 1, true},
                                   {YK_WORK_LAUNCH, .launch = launch, (uint32_t[]){1}, 1, false},
                                   {YK_WORK_LAUNCH, .launch = launch, (uint32_t[]){2, 3}, 2, true}};
    const size_t before = standin_early_edges();
    yk_graph *graph;
    assert_ok(backend->graph_create(gpu.device->context, nodes, YK_COUNT(nodes), &graph));
    assert_int_equal(gpu.device->traits.early_starts, is_cuda());
    assert_int_equal(standin_early_edges() - before, is_cuda());
    backend->graph_destroy(graph);
    backend->free(gpu.device->context, value.memory);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_failure_while_backing_pages_leaves_nothing(void **state) {
    (void)state;
    static const char *const failing[][2] = {{"cuMemCreate", "hipMemCreate"},
                                             {"cuMemMap", "hipMemMap"},
                                             {"cuMemSetAccess", "hipMemSetAccess"}};
    const fixture gpu = fixture_open("0");
    assert_ok(yk_device_open(gpu.device));
    const yk_backend *backend = gpu.device->backend;
    const size_t size = 3 * gpu.device->traits.page_size;
    yk_memory range;
    yk_backing *backing;
    assert_ok(backend->reserve(gpu.device->context, size, &range));
    const size_t live = standin_live_objects();
    for (size_t i = 0; i < YK_COUNT(failing); i++) {
        standin_fail(failing[i][!is_cuda()], is_cuda() ? 1 : 2, UNKNOWN);
        assert_fails(backend->back(gpu.device->context, range, size, &backing), YOKE_ERROR_DRIVER,
                     "mapping failed");
        assert_int_equal(standin_live_objects(), live);
    }
    standin_fail("*", 0, 0);
    backend->unreserve(gpu.device->context, range, size);
    assert_ok(yoke_close(gpu.runtime));
}

static void launch_once(void) {
    const fixture gpu = fixture_open("0");
    add_one(&gpu, portable_kernel(gpu.runtime, "scale_and_add"), counting_buffer(&gpu, COUNT));
    assert_ok(yoke_close(gpu.runtime));
}

static void an_attached_profiler_gets_a_range_for_each_launch(void **state) {
    (void)state;
    if (!*profiler)
        skip_because("the toolkit has no NVTX headers");
    const char *ranges = dlsym(dlopen(profiler, RTLD_NOW), "standin_ranges");
    assert_non_null(ranges);
    launch_once();
    assert_string_equal(ranges, "");
    setenv(is_cuda() ? "NVTX_INJECTION64_PATH" : "ROCP_TOOL_LIBRARIES", profiler, 1);
    launch_once();
    assert_contains(ranges, "[scale_and_add]");
}

int main(int argc, char **argv) {
    choose_backend(argv[1]);
    profiler = argc > 2 ? argv[2] : "";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_with_copies_and_fills_is_one_graph),
        cmocka_unit_test(only_a_launch_that_follows_one_launch_starts_early),
        cmocka_unit_test(a_failure_while_backing_pages_leaves_nothing),
        cmocka_unit_test(an_attached_profiler_gets_a_range_for_each_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
