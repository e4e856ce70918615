/* Order: events, timing, tasks, and several queues and threads. */
#include "cli/check/conformance/trial.h"

#include <pthread.h>

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

static void a_command_waits_for_a_user_event(trial *t) {
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    yoke_event *gate = NULL;
    yoke_event *done = NULL;
    OK(yoke_event_create(t->runtime, &gate));
    yoke_command_options options = trial_after(&gate);
    options.event = &done;
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "e", 1, BYTES, &options));
    bool complete = true;
    FAILS(yoke_event_wait_for(done, 0.005), YOKE_ERROR_TIMEOUT);
    OK(yoke_event_test(done, &complete));
    EXPECT(!complete);
    OK(yoke_event_complete(gate, YOKE_SUCCESS));
    OK(yoke_event_wait(done));
    OK(yoke_event_test(done, &complete));
    EXPECT(complete);
    yoke_event_release(gate);
    yoke_event_release(done);
    CONTAINS(buffer, memset(trial_memory(t, BYTES), 'e', BYTES));
}

static void a_queue_mark_follows_all_earlier_commands(trial *t) {
    const char *data = trial_noise(t, BYTES, 1);
    char *found = trial_memory(t, BYTES);
    yoke_buffer *source = trial_buffer(t, BYTES, data);
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    yoke_event *mark = NULL;
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 0), yoke_in_buffer(source, 0), BYTES, NULL));
    OK(yoke_read_async(t->queue, buffer, 0, found, BYTES, NULL));
    OK(yoke_queue_mark(t->queue, &mark));
    OK(yoke_event_wait(mark));
    yoke_event_release(mark);
    SAME(found, data, BYTES);
    OK(yoke_device_wait(t->device));
}

/* Each step reads what the other queue wrote, and overwrites what it read. */
static void buffers_order_commands_across_queues(trial *t) {
    yoke_queue *queues[] = {t->queue, trial_queue(t)};
    char *model = trial_noise(t, BYTES, 1);
    yoke_buffer *buffers[] = {trial_buffer(t, BYTES, model), trial_buffer(t, BYTES, NULL)};
    for (size_t step = 0; step < 40; step++) {
        yoke_buffer *from = buffers[step % 2];
        yoke_buffer *to = buffers[1 - step % 2];
        const char byte = (char)step;
        OK(yoke_fill(queues[step % 2], yoke_in_buffer(from, step * 8), &byte, 1, 8, NULL));
        OK(yoke_copy(queues[step / 3 % 2], yoke_in_buffer(to, 0), yoke_in_buffer(from, 0), BYTES,
                     NULL));
        memset(model + step * 8, byte, 8);
    }
    CONTAINS(buffers[0], model);
}

/* The duration lies within the time that the host saw pass. */
static double duration_of(trial *t, yoke_event *event, double submitted) {
    double seconds = -1;
    OK(yoke_event_duration(event, &seconds));
    const double passed = yoke_time(t->runtime) - submitted;
    EXPECT(yoke_event_device(event) == t->device);
    yoke_event_release(event);
    if (!(seconds >= 0 && seconds <= passed * 1.1 + 1e-4))
        trial_fail(t, HERE, "the device took %g s while %g s passed", seconds, passed);
    return seconds;
}

static void a_fill_is_timed_on_the_device(trial *t) {
    const size_t size = 4 << 20;
    yoke_buffer *buffer = trial_buffer(t, size, NULL);
    yoke_event *event = NULL;
    const yoke_command_options options = trial_signal(&event, YOKE_COMMAND_TIMED);
    const double submitted = yoke_time(t->runtime);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "time", 4, size, &options));
    EXPECT(duration_of(t, event, submitted) > 0);
}

static double time_churn(trial *t, yoke_kernel *churn, yoke_buffer *buffer, size_t items,
                         uint32_t rounds) {
    yoke_event *event = NULL;
    const yoke_command_options options = trial_signal(&event, YOKE_COMMAND_TIMED);
    const double submitted = yoke_time(t->runtime);
    OK(YOKE_LAUNCH_WITH(t->queue, churn, &options, yoke_range1(items), yoke_updates(buffer),
                        yoke_uint(rounds)));
    return duration_of(t, event, submitted);
}

/* The best of several short ones, since a busy machine can delay any one. */
static void a_long_launch_is_timed_longer_than_a_short_one(trial *t) {
    yoke_kernel *churn = trial_kernel(t, SOURCE_RANGES, "churn");
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    time_churn(t, churn, buffer, 256, 1);
    const double longer = time_churn(t, churn, buffer, 256, 20000);
    for (int attempt = 0; attempt < 50; attempt++)
        if (time_churn(t, churn, buffer, 1, 1) < longer)
            return;
    trial_fail(t, HERE, "5 million rounds took %g s, and one round no less", longer);
}

static yoke_status add_on_host(void *const *arguments, void *data) {
    uint32_t *y = arguments[0];
    trial_affine(y, arguments[1], 1, *(const uint32_t *)arguments[2], 0, ITEMS);
    ++*(int *)data;
    return YOKE_SUCCESS;
}

static void host_tasks_run_between_device_commands(trial *t) {
    uint32_t *model = trial_noise(t, BYTES, 1);
    int *calls = trial_memory(t, sizeof *calls);
    yoke_buffer *xs = trial_buffer(t, BYTES, model);
    yoke_buffer *ys = trial_buffer(t, BYTES, NULL);
    for (uint32_t step = 1; step <= 3; step++) {
        const yoke_argument arguments[] = {yoke_overwrites(ys), yoke_reads(xs), yoke_uint(step)};
        OK(yoke_host_task(t->queue, add_on_host, calls, arguments, COUNT(arguments), NULL));
        OK(yoke_copy(t->queue, yoke_in_buffer(xs, 0), yoke_in_buffer(ys, 0), BYTES, NULL));
        trial_affine(model, model, 1, step, 0, ITEMS);
    }
    CONTAINS(xs, model);
    EQUAL(*calls, 3);
}

static yoke_status wait_inside(void *const *arguments, void *queue) {
    (void)arguments;
    return yoke_queue_wait(queue);
}

static void a_host_task_that_waits_fails_and_poisons_its_output(trial *t) {
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    const yoke_argument argument = yoke_overwrites(buffer);
    OK(yoke_host_task(t->queue, wait_inside, t->queue, &argument, 1, NULL));
    EXPECT(yoke_queue_wait(t->queue) != YOKE_SUCCESS);
    MENTIONS("wait");
    char *data = trial_noise(t, BYTES, 1);
    FAILS(yoke_read(t->queue, buffer, 0, data, BYTES), YOKE_ERROR_POISONED);
    OK(yoke_write(t->queue, buffer, 0, data, BYTES));
    CONTAINS(buffer, data);
}

static yoke_status note_native(const yoke_native *native, void *const *arguments, void *data) {
    *(yoke_native *)data = *native;
    return arguments[0] ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_TASK, "the buffer is NULL");
}

static void a_native_task_gets_the_devices_handles(trial *t) {
    yoke_native *seen = trial_memory(t, sizeof *seen);
    yoke_native expected = {.size = sizeof expected};
    const yoke_argument argument = yoke_updates(trial_buffer(t, BYTES, NULL));
    if (t->properties->backend == YOKE_BACKEND_REMOTE)
        trial_skip(t, "the device's handles are on another node");
    OK(yoke_device_native(t->device, &expected));
    OK(yoke_native_task(t->queue, note_native, seen, &argument, 1, NULL));
    OK(yoke_queue_wait(t->queue));
    EXPECT(seen->size >= sizeof *seen);
    EQUAL(seen->backend, t->properties->backend);
    EXPECT(seen->device == expected.device && seen->context == expected.context);
}

enum { THREADS = 3, STEPS = 100 };

typedef struct submitter {
    yoke_queue *queue;
    yoke_kernel *kernel;
    yoke_buffer *own;
    yoke_buffer *common;
    uint32_t addend;
    yoke_status status;
} submitter;

static void *submit_many(void *data) {
    submitter *self = data;
    for (int step = 0; step < 2 * STEPS && !self->status; step++) {
        yoke_buffer *buffer = step % 2 ? self->own : self->common;
        self->status = YOKE_LAUNCH(self->queue, self->kernel, yoke_range1(64), yoke_updates(buffer),
                                   yoke_reads(buffer), yoke_uint(1), yoke_uint(self->addend));
    }
    return NULL;
}

static void threads_launch_one_kernel_at_once(trial *t) {
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    yoke_buffer *common = trial_buffer(t, 64 * sizeof(uint32_t), NULL);
    submitter submitters[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        submitters[i] = (submitter){trial_queue(t), affine, trial_buffer(t, 64 * sizeof i, NULL),
                                    common,         i + 1,  YOKE_SUCCESS};
    size_t started = 0;
    while (started < THREADS &&
           !pthread_create(&threads[started], NULL, submit_many, &submitters[started]))
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    EQUAL(started, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        EQUAL(submitters[i].status, YOKE_SUCCESS);
        EQUAL(((uint32_t *)trial_read(t, submitters[i].own))[63], STEPS * (i + 1));
    }
    EQUAL(((uint32_t *)trial_read(t, common))[63], STEPS * THREADS * (THREADS + 1) / 2);
}

static void thousands_of_launches_keep_their_order(trial *t) {
    enum { LAUNCHES = YOKE_DEFAULT_DEPTH + 500 };
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    uint32_t model = 1;
    yoke_buffer *buffer = trial_buffer(t, sizeof model, &model);
    const uint64_t before = trial_counter(t, YOKE_COUNTER_LAUNCHES);
    for (uint32_t step = 0; step < LAUNCHES; step++) {
        OK(YOKE_LAUNCH(t->queue, affine, yoke_range1(1), yoke_updates(buffer), yoke_reads(buffer),
                       yoke_uint(31), yoke_uint(step)));
        model = 31 * model + step;
    }
    CONTAINS(buffer, &model);
    EQUAL(trial_counter(t, YOKE_COUNTER_LAUNCHES) - before, LAUNCHES);
}

const conformance_case event_cases[] = {
    CASE(a_command_waits_for_a_user_event, NEEDS_NOTHING),
    CASE(a_queue_mark_follows_all_earlier_commands, NEEDS_NOTHING),
    CASE(buffers_order_commands_across_queues, NEEDS_NOTHING),
    CASE(a_fill_is_timed_on_the_device, NEEDS_NOTHING),
    CASE(a_long_launch_is_timed_longer_than_a_short_one, NEEDS_KERNELS),
    CASE(host_tasks_run_between_device_commands, NEEDS_NOTHING),
    CASE(a_host_task_that_waits_fails_and_poisons_its_output, NEEDS_NOTHING),
    CASE(a_native_task_gets_the_devices_handles, NEEDS_NOTHING),
    CASE(threads_launch_one_kernel_at_once, NEEDS_KERNELS),
    CASE(thousands_of_launches_keep_their_order, NEEDS_KERNELS),
    {0}};
