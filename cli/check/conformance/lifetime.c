/* The device's description, and the lives of handles and processes. */
#include "cli/check/conformance/trial.h"

#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

static void the_description_is_consistent(trial *t) {
    const yoke_device_properties *has = t->properties;
    EXPECT(has->name && *has->name);
    EXPECT(has->global_mem_size > 0);
    EXPECT(has->max_work_group_size >= has->default_work_group_size);
    EXPECT(has->default_work_group_size > 0);
    EQUAL(has->mem_base_addr_align & (has->mem_base_addr_align - 1), 0);
    uint64_t bits = 0;
    if (!yoke_target_get_integer(yoke_device_target(t->device), "opencl.mem_base_addr_align",
                                 &bits))
        EQUAL(has->mem_base_addr_align * 8, bits);
    for (size_t i = 0; i < has->sub_group_size_count; i++)
        EXPECT(has->sub_group_sizes[i] > 0 && has->sub_group_sizes[i] <= has->max_work_group_size);
}

typedef struct handles {
    yoke_queue *queue;
    yoke_program *program;
    yoke_kernel *kernel;
    yoke_buffer *source;
    yoke_event *event;
} handles;

enum { HANDLE_COUNT = 5 };

static void release_one(const handles *all, size_t which) {
    if (which == 0)
        yoke_queue_release(all->queue);
    else if (which == 1)
        yoke_program_release(all->program);
    else if (which == 2)
        yoke_kernel_release(all->kernel);
    else if (which == 3)
        yoke_buffer_release(all->source);
    else
        yoke_event_release(all->event);
}

/* One command that waits for `gate` and then copies `data` into `result`. */
static handles submit_gated(trial *t, yoke_event *gate, const void *data, yoke_buffer *result) {
    handles made = {0};
    OK(yoke_queue_create(t->runtime, t->device_id, NULL, &made.queue));
    OK(yoke_buffer_create(t->runtime, BYTES, &made.source));
    OK(yoke_write(made.queue, made.source, 0, data, BYTES));
    yoke_command_options options = trial_after(&gate);
    options.event = &made.event;
    if (!t->properties->portable_kernels) {
        OK(yoke_copy(made.queue, yoke_in_buffer(result, 0), yoke_in_buffer(made.source, 0), BYTES,
                     &options));
        return made;
    }
    const yoke_program_options named = {.size = sizeof named, .name = "ranges.cl"};
    OK(yoke_program_create(t->runtime, trial_text(SOURCE_RANGES), &named, &made.program));
    OK(yoke_kernel_create(made.program, "affine", &made.kernel));
    OK(YOKE_LAUNCH_WITH(made.queue, made.kernel, &options, yoke_range1(ITEMS),
                        yoke_overwrites(result), yoke_reads(made.source), yoke_uint(1),
                        yoke_uint(0)));
    return made;
}

static void handles_are_released_in_any_order_with_work_in_flight(trial *t) {
    yoke_buffer *result = trial_buffer(t, BYTES, NULL);
    for (size_t stride = 1; stride < HANDLE_COUNT; stride++) {
        const void *data = trial_noise(t, BYTES, (uint32_t)stride);
        yoke_event *gate = NULL;
        OK(yoke_event_create(t->runtime, &gate));
        const handles all = submit_gated(t, gate, data, result);
        for (size_t i = 1; i <= HANDLE_COUNT; i++)
            release_one(&all, i * stride % HANDLE_COUNT);
        OK(yoke_event_complete(gate, YOKE_SUCCESS));
        yoke_event_release(gate);
        CONTAINS(result, data);
    }
}

static yoke_status work_and_leave_handles(yoke_runtime *runtime, const char *device, void *found) {
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    yoke_status status = yoke_queue_create(runtime, device, NULL, &queue);
    if (!status)
        status = yoke_buffer_create(runtime, BYTES, &buffer);
    if (!status)
        status = yoke_fill(queue, yoke_in_buffer(buffer, 0), "c", 1, BYTES, NULL);
    return status ? status : yoke_read_async(queue, buffer, 0, found, BYTES, NULL);
}

static void closing_a_second_runtime_finishes_its_work(trial *t) {
    char *found = trial_memory(t, BYTES);
    yoke_runtime *runtime = NULL;
    OK(yoke_open(NULL, &runtime));
    const yoke_status working = work_and_leave_handles(runtime, t->device_id, found);
    OK(yoke_close(runtime));
    OK(working);
    SAME(found, memset(trial_memory(t, BYTES), 'c', BYTES), BYTES);
    CONTAINS(trial_buffer(t, BYTES, found), found);
}

static void a_forked_child_gets_an_error_of_its_own(trial *t) {
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "p", 1, BYTES, NULL));
    OK(yoke_queue_wait(t->queue));
    const pid_t child = fork();
    if (!child) {
        alarm(10);
        _exit((int)yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "c", 1, BYTES, NULL));
    }
    int status = 0;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    EQUAL(WEXITSTATUS(status), YOKE_ERROR_FORKED);
    CONTAINS(buffer, memset(trial_memory(t, BYTES), 'p', BYTES));
}

const conformance_case lifetime_cases[] = {
    CASE(the_description_is_consistent, NEEDS_NOTHING),
    CASE(handles_are_released_in_any_order_with_work_in_flight, NEEDS_NOTHING),
    CASE(closing_a_second_runtime_finishes_its_work, NEEDS_NOTHING),
    CASE(a_forked_child_gets_an_error_of_its_own, NEEDS_NOTHING),
    {0}};
