/* Bad input gets a status and a message that names the cause, and the queue stays usable. */
#include "cli/check/conformance/trial.h"

#include <inttypes.h>
#include <stdio.h>

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

static void expect_usable_queue(trial *t) {
    yoke_buffer *buffer = trial_buffer(t, 64, NULL);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "u", 1, 64, NULL));
    CONTAINS(buffer, memset(trial_memory(t, 64), 'u', 64));
}

static void wrong_arguments_are_named(trial *t) {
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    uint32_t *model = trial_noise(t, BYTES, 1);
    yoke_buffer *buffer = trial_buffer(t, BYTES, model);
    const yoke_range range = yoke_range1(ITEMS);
    const yoke_argument y = yoke_updates(buffer);
    const yoke_argument x = yoke_reads(buffer);
    const yoke_argument two = yoke_uint(2);
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, x, two), YOKE_ERROR_ARGUMENT);
    MENTIONS("affine");
    MENTIONS("4");
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, x, two, two, two), YOKE_ERROR_ARGUMENT);
    MENTIONS("5");
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, x, yoke_float(2), two), YOKE_ERROR_ARGUMENT);
    MENTIONS("float");
    MENTIONS("uint");
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, x, two, yoke_value(model, 12)),
          YOKE_ERROR_ARGUMENT);
    MENTIONS("12");
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, yoke_ulong(0), two, two), YOKE_ERROR_ARGUMENT);
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, x, x, two), YOKE_ERROR_ARGUMENT);
    FAILS(YOKE_LAUNCH(t->queue, affine, range, y, yoke_local(4), two, two), YOKE_ERROR_ARGUMENT);
    OK(YOKE_LAUNCH(t->queue, affine, range, y, x, two, two));
    trial_affine(model, model, 2, 2, 0, ITEMS);
    CONTAINS(buffer, model);
}

static void an_unknown_kernel_lists_those_there_are(trial *t) {
    trial_kernel(t, SOURCE_RANGES, "affine");
    yoke_kernel *kernel = NULL;
    FAILS(yoke_kernel_create(t->programs[SOURCE_RANGES], "afine", &kernel), YOKE_ERROR_NOT_FOUND);
    MENTIONS("afine");
    MENTIONS("affine");
    MENTIONS("churn");
    expect_usable_queue(t);
}

static void a_build_error_has_the_users_file_and_line(trial *t) {
    const yoke_program_options options = {.size = sizeof options, .name = "mistake.cl"};
    yoke_program *program = NULL;
    FAILS(yoke_program_create(t->runtime, "kernel void f(global int *p) {\n\n*p = undeclared;\n}",
                              &options, &program),
          YOKE_ERROR_BUILD);
    MENTIONS("undeclared");
    if (!strstr(yoke_last_error(), "mistake.cl(3)"))
        MENTIONS("mistake.cl:3");
    expect_usable_queue(t);
}

static void bytes_outside_a_buffer_are_refused(trial *t) {
    char *model = trial_noise(t, BYTES, 1);
    char *other = trial_memory(t, BYTES);
    yoke_buffer *buffer = trial_buffer(t, BYTES, model);
    FAILS(yoke_write(t->queue, buffer, BYTES - 10, other, 11), YOKE_ERROR_ARGUMENT);
    MENTIONS("%d", BYTES);
    FAILS(yoke_read(t->queue, buffer, SIZE_MAX - 1, other, 4), YOKE_ERROR_ARGUMENT);
    MENTIONS("%d", BYTES);
    FAILS(yoke_fill(t->queue, yoke_in_buffer(buffer, 1), "x", 1, BYTES, NULL), YOKE_ERROR_ARGUMENT);
    MENTIONS("%d", BYTES);
    FAILS(yoke_copy_region(t->queue, yoke_pitched(yoke_in_buffer(buffer, 0), 1000, 0),
                           yoke_at_pointer(other), 8, 5, 1, NULL),
          YOKE_ERROR_ARGUMENT);
    MENTIONS("%d", BYTES);
    if (t->properties->portable_kernels) {
        FAILS(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_RANGES, "visit"), yoke_range1(1),
                          yoke_part(yoke_updates(buffer), 4, BYTES)),
              YOKE_ERROR_ARGUMENT);
        MENTIONS("%d", BYTES);
    }
    CONTAINS(buffer, model);
}

static void a_wrong_group_is_refused(trial *t) {
    yoke_kernel *reverse = trial_kernel(t, SOURCE_GROUPS, "reverse");
    yoke_kernel *reduce = trial_kernel(t, SOURCE_GROUPS, "reduce");
    const yoke_argument values = yoke_updates(trial_buffer(t, BYTES, NULL));
    const size_t too_many = 2 * t->properties->max_work_group_size;
    FAILS(YOKE_LAUNCH(t->queue, reduce, yoke_with_group(yoke_range1(too_many), too_many, 1, 1),
                      values, values, yoke_local(4), yoke_local(4)),
          YOKE_ERROR_LIMIT);
    MENTIONS("%zu", too_many);
    FAILS(YOKE_LAUNCH(t->queue, reduce, yoke_with_group(yoke_range1(101), 50, 1, 1), values, values,
                      yoke_local(200), yoke_local(200)),
          YOKE_ERROR_ARGUMENT);
    MENTIONS("101");
    FAILS(YOKE_LAUNCH(t->queue, reduce, yoke_with_group(yoke_range1(50), 50, 1, 1), values, values,
                      yoke_local(200), yoke_local(t->properties->local_mem_size)),
          YOKE_ERROR_LIMIT);
    MENTIONS("%" PRIu64, t->properties->local_mem_size);
    FAILS(YOKE_LAUNCH(t->queue, reverse, yoke_with_group(yoke_range1(64), 16, 1, 1), values),
          YOKE_ERROR_ARGUMENT);
    MENTIONS("32");
    expect_usable_queue(t);
}

static yoke_status use_buffer_of(trial *t, size_t size) {
    yoke_buffer *buffer = NULL;
    yoke_status status = yoke_buffer_create(t->runtime, size, &buffer);
    if (!status)
        status = yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "x", 1, 1, NULL);
    /* With virtual memory that has taken one page, but a hold takes all that it states. */
    yoke_hold *hold = NULL;
    if (!status && t->properties->device_pointers)
        status = yoke_acquire(t->queue, yoke_overwrites(buffer), t->device, &hold);
    yoke_hold_release(hold);
    yoke_buffer_release(buffer);
    return status;
}

static void too_large_an_allocation_names_both_sizes(trial *t) {
    const uint64_t largest = t->properties->max_mem_alloc_size_dev;
    if (!largest)
        trial_skip(t, "the device lacks max_mem_alloc_size_dev");
    /* A device that works in the host's memory has the host's limit for its buffers. */
    bool unified = false;
    yoke_target_get_boolean(yoke_device_target(t->device), "host_unified_memory", &unified);
    uint64_t limit = largest;
    yoke_status status = use_buffer_of(t, limit + 4096);
    if (!status && unified) {
        limit = t->properties->max_mem_alloc_size_host;
        status = use_buffer_of(t, limit + 4096);
    }
    FAILS(status, YOKE_ERROR_LIMIT);
    MENTIONS("%" PRIu64, limit);
    MENTIONS("%" PRIu64, limit + 4096);
    if (t->properties->device_pointers) {
        void *pointer = NULL;
        FAILS(yoke_malloc(t->device, YOKE_POINTER_DEVICE, largest + 1, &pointer), YOKE_ERROR_LIMIT);
        MENTIONS("%" PRIu64, largest);
        MENTIONS("%" PRIu64, largest + 1);
    }
    expect_usable_queue(t);
}

static void a_selector_that_matches_nothing_lists_what_exists(trial *t) {
    char selector[64];
    snprintf(selector, sizeof selector, "%.*s:999", (int)strcspn(t->device_id, ":"), t->device_id);
    yoke_queue *queue = t->queue;
    FAILS(yoke_queue_create(t->runtime, selector, NULL, &queue), YOKE_ERROR_NOT_FOUND);
    MENTIONS("%s", t->device_id);
    EXPECT(queue == NULL);
    expect_usable_queue(t);
}

const conformance_case refusal_cases[] = {
    CASE(wrong_arguments_are_named, NEEDS_KERNELS),
    CASE(an_unknown_kernel_lists_those_there_are, NEEDS_KERNELS),
    CASE(a_build_error_has_the_users_file_and_line, NEEDS_KERNELS),
    CASE(bytes_outside_a_buffer_are_refused, NEEDS_NOTHING),
    CASE(a_wrong_group_is_refused, NEEDS_KERNELS),
    CASE(too_large_an_allocation_names_both_sizes, NEEDS_NOTHING),
    CASE(a_selector_that_matches_nothing_lists_what_exists, NEEDS_NOTHING),
    {0}};
