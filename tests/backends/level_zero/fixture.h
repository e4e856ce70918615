/* What the tests on the stand-in share. with_stand_in.sh has set the loader's variables. */
#ifndef LEVEL_ZERO_FIXTURE_H
#define LEVEL_ZERO_FIXTURE_H

#include "backends/level_zero/level_zero.h"
#include "stand_in/control.h"
#include "tests/support/test.h"

#include <dlfcn.h>
#include <stdlib.h>

static const stand_in_control *stand_in;
static yoke_runtime *runtime;

static inline bool is_pvc(void) {
    return !getenv("STAND_IN_PRODUCT");
}

static inline int find_stand_in(void **state) {
    (void)state;
    if (yk_ze_load() && strstr(yoke_last_error(), "libze_loader")) {
        printf("# skipped: %s\n", yoke_last_error());
        exit(77);
    }
    assert_ok(yk_ze_load());
    stand_in = dlsym(dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW), STAND_IN_CONTROL);
    assert_non_null(stand_in);
    return 0;
}

static inline int open_runtime(void **state) {
    (void)state;
    assert_ok(yoke_open(NULL, &runtime));
    return 0;
}

static inline int close_runtime(void **state) {
    (void)state;
    stand_in->hold(false);
    assert_ok(yoke_close(runtime));
    assert_int_equal(stand_in->take_breaches(), 0);
    assert_int_equal(stand_in->live_objects(), 0);
    return 0;
}

#define runtime_test(test) cmocka_unit_test_setup_teardown(test, open_runtime, close_runtime)

static inline yoke_device *device_named(const char *selector) {
    yoke_device *device = NULL;
    size_t count = 0;
    assert_ok(yoke_select(runtime, selector, &device, 1, &count));
    return device;
}

static inline yoke_queue *queue_on(const char *selector) {
    yoke_queue *queue = NULL;
    assert_ok(yoke_queue_create(runtime, selector, NULL, &queue));
    return queue;
}

static inline yoke_buffer *new_buffer(size_t size) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(runtime, size, &buffer));
    return buffer;
}

/* Runs the work once for each driver call that it makes, with that call failing. The work must then
 * fail or still give the expected text, and leave nothing behind. Returns how often it failed. */
static inline int fail_each_call(yoke_status (*work)(char text[8]), const char *expected) {
    int failures = 0;
    for (long skipped = 0, happened = 1; happened; skipped++) {
        char text[8] = "";
        assert_ok(yoke_open(NULL, &runtime));
        stand_in->fail_call(NULL, skipped, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
        const yoke_status status = work(text);
        happened = stand_in->failed();
        stand_in->fail_call(NULL, -1, ZE_RESULT_SUCCESS);
        if (status && !(happened && strstr(yoke_last_error(), "OUT_OF_HOST_MEMORY")))
            fail_msg("with call %ld failing: %s", skipped, yoke_last_error());
        if (!status)
            assert_string_equal(text, expected);
        failures += status != YOKE_SUCCESS;
        yoke_close(runtime);
        if (stand_in->take_breaches() || stand_in->live_objects())
            fail_msg("a breach or a leak with call %ld failing", skipped);
    }
    return failures;
}

#endif
