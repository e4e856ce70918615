/* Each allocation fails in turn, and the call then fails cleanly or gives the right answer.
 * Reading JSON is not here: Jansson 2.14 drops a character if its token buffer cannot grow. */
#include "core/base/error.h"
#include "core/device/target.h"
#include "tests/core/device/mock_node.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

static long allocations_left = -1;

static bool fails_now(void) {
    if (allocations_left < 0 || allocations_left-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

/* The linker gives these their names. */
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *memory, size_t size) __asm__("__wrap_realloc");

void *failing_malloc(size_t size) {
    return fails_now() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size) {
    return fails_now() ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *memory, size_t size) {
    return fails_now() ? NULL : real_realloc(memory, size);
}

/* `attempt` checks its own result if it succeeds. */
static void fail_each_allocation(yoke_status (*attempt)(const yoke_target *),
                                 const yoke_target *of) {
    long failures = 0;
    for (bool reached = true; reached; failures++) {
        allocations_left = failures;
        const yoke_status status = attempt(of);
        reached = allocations_left < 0;
        allocations_left = -1;
        if (status && (!reached || status != YOKE_ERROR_OUT_OF_MEMORY))
            fail_msg("allocation %ld: %s", failures, yoke_last_error());
    }
    assert_true(failures > 10);
}

static yoke_status select_a_gpu(const yoke_target *unused) {
    (void)unused;
    YK_TRY(mock_reopen());
    yoke_device *device = NULL;
    size_t count = 0;
    YK_TRY(yoke_select(mock_runtime(), "gpu[vendor=nvidia];!hip:0", &device, 1, &count));
    assert_int_equal(count, 1);
    assert_string_equal(yoke_device_id(device), "cuda:0");
    return YOKE_SUCCESS;
}

static void selecting_never_gives_another_device(void **state) {
    (void)state;
    mock_pci_device("0000:01:00.0", 0x0302, NVIDIA, 0, "0-3");
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:01:00.0");
    yk_target_set_pci_address(mock_gpu(YOKE_BACKEND_OPENCL, NVIDIA, NULL), -1, 1, 0, 0);
    fail_each_allocation(select_a_gpu, NULL);
}

static yoke_status build(yoke_target *target) {
    YK_TRY(yoke_target_set_string(target, "name", "A name that is longer than a few words"));
    YK_TRY(yoke_target_set_list(target, "gpu_cc", (uint64_t[]){9, 0}, 2));
    YK_TRY(yoke_target_add_external(target, (const char *[]){"g", "f"}, 2));
    YK_TRY(yoke_target_add_library(target, "m", (const char *[]){"j0"}, 1));
    YK_TRY(yoke_target_add_library_source(target, "own", "int f(void);", (const char *[]){"f"}, 1));
    YK_TRY(yoke_target_set_null_value(target, "int64", UINT64_MAX));
    return yoke_target_update(target, target);
}

static yoke_status build_and_write(const yoke_target *expected) {
    yoke_target *target = NULL;
    char *text = NULL;
    YK_TRY(yoke_target_create(&target));
    yoke_status status = build(target);
    if (!status)
        status = yoke_target_to_json(target, &text);
    yoke_target_release(target);
    YK_TRY(status);
    const long left = allocations_left;
    allocations_left = -1;
    assert_ok(yoke_target_from_json(text, &target));
    assert_true(yoke_target_equal(target, expected));
    allocations_left = left;
    yoke_target_release(target);
    free(text);
    return YOKE_SUCCESS;
}

static void a_target_is_built_and_written_whole_or_not_at_all(void **state) {
    (void)state;
    yoke_target *expected = NULL;
    assert_ok(yoke_target_create(&expected));
    assert_ok(build(expected));
    fail_each_allocation(build_and_write, expected);
    yoke_target_release(expected);
}

int main(void) {
    json_set_alloc_funcs(failing_malloc, free);
    const struct CMUnitTest tests[] = {
        MOCK_TEST(selecting_never_gives_another_device),
        cmocka_unit_test(a_target_is_built_and_written_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
