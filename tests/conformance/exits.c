/* A process ends cleanly however it treats its runtime, and loads no driver before it must. */
#include "cli/check/conformance/conformance.h"
#include "core/base/file.h"
#include "tests/support/test.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static yoke_runtime *runtime;

static bool left_work;

/* For LeakSanitizer: an exiting process makes no more Vulkan calls, so the driver's objects stay.
 */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libvulkan_lvp\n";
}

/* A driver that has shut down cannot say how unfinished work ended, and that is reported. */
static void close_at_exit(void) {
    const yoke_status status = yoke_close(runtime);
    if (status && !(left_work && status == YOKE_ERROR_DEVICE_LOST)) {
        fprintf(stderr, "%s\n", yoke_last_error());
        _exit(1);
    }
}

/* The handler is registered first, so it runs after the drivers'. */
static int be_child(const char *manner, const char *device) {
    enum { SIZE = 4 << 20 };
    left_work = strcmp(manner, "atexit") != 0;
    if (strcmp(manner, "never") != 0 && atexit(close_at_exit))
        return 1;
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    bool failed = yoke_open(NULL, &runtime) || yoke_queue_create(runtime, device, NULL, &queue) ||
                  yoke_buffer_create(runtime, SIZE, &buffer);
    for (int i = 0; i < 8 && !failed; i++)
        failed = yoke_fill(queue, yoke_in_buffer(buffer, 0), &i, sizeof i, SIZE, NULL);
    if (!failed && !left_work)
        failed = yoke_queue_wait(queue);
    if (failed)
        fprintf(stderr, "%s\n", yoke_last_error());
    return failed;
}

static void end_on_every_device(const char *manner) {
    static conformance_devices devices;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(conformance_find_devices(runtime, NULL, &devices));
    assert_ok(yoke_close(runtime));
    for (size_t i = 0; i < devices.count; i++) {
        const char *const words[] = {"exits", manner, devices.ids[i], NULL};
        pid_t child = 0;
        int status = 0;
        assert_int_equal(
            posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *const *)words, environ), 0);
        assert_int_equal(waitpid(child, &status, 0), child);
        if (status)
            fail_msg("%s: the wait status is %#x", devices.ids[i], status);
    }
}

static void no_driver_is_loaded_until_a_selector_needs_it(void **state) {
    static const char *const drivers[] = {"libOpenCL", "libcuda", "libamdhip", "libze_loader",
                                          "libvulkan"};
    (void)state;
    yoke_queue *queue = NULL;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_queue_create(runtime, "host:0", NULL, &queue));
    char *maps = NULL;
    size_t size = 0;
    assert_ok(yk_file_read("/proc/self/maps", 1 << 24, &maps, &size));
    assert_contains(maps, "libhwloc");
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        if (strstr(maps, drivers[i]))
            fail_msg("%s is loaded", drivers[i]);
    free(maps);
    assert_ok(yoke_close(runtime));
}

static void a_runtime_is_closed_from_atexit(void **state) {
    (void)state;
    end_on_every_device("atexit");
}

static void a_runtime_is_closed_from_atexit_with_work_in_flight(void **state) {
    (void)state;
    end_on_every_device("atexit-busy");
}

static void a_runtime_is_never_closed(void **state) {
    (void)state;
    end_on_every_device("never");
}

int main(int argc, char **argv) {
    if (argc == 3)
        return be_child(argv[1], argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_driver_is_loaded_until_a_selector_needs_it),
        cmocka_unit_test(a_runtime_is_closed_from_atexit),
        cmocka_unit_test(a_runtime_is_closed_from_atexit_with_work_in_flight),
        cmocka_unit_test(a_runtime_is_never_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
