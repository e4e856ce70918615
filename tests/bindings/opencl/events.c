/* Queues, events and callbacks. */
#include "tests/bindings/opencl/fixture.h"

#include <pthread.h>

static void release_events(cl_event *events, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_cl(clReleaseEvent(events[i]));
}

static cl_uint references_to_context(void) {
    cl_uint count = 0;
    assert_cl(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void a_waiting_command_keeps_back_only_those_that_depend_on_it(void **state) {
    (void)state;
    cl_command_queue unordered = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = counting_buffer();
    cl_event events[4] = {clCreateUserEvent(context, NULL)};
    enqueue_add(unordered, buffer, COUNT, 100, events[0], &events[1]);
    enqueue_add(unordered, buffer, COUNT, 20, NULL, &events[2]);
    assert_cl(clWaitForEvents(1, &events[2]));
    assert_cl(clEnqueueBarrierWithWaitList(unordered, 0, NULL, NULL));
    enqueue_add(unordered, buffer, COUNT, 3, NULL, &events[3]);
    assert_int_equal(number_at(queue, buffer, 1), 21);
    assert_int_equal(status_of(events[1]), CL_QUEUED);
    assert_int_equal(status_of(events[3]), CL_QUEUED);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(events[0], CL_COMPLETE), CL_INVALID_OPERATION);
    assert_cl(clFinish(unordered));
    assert_int_equal(number_at(queue, buffer, 1), 124);
    release_events(events, 4);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(unordered));
}

static void a_failed_user_event_ends_its_commands_and_spoils_no_buffer(void **state) {
    (void)state;
    cl_mem buffer = counting_buffer();
    cl_event events[3] = {clCreateUserEvent(context, NULL)};
    enqueue_add(queue, buffer, COUNT, 100, events[0], &events[1]);
    enqueue_add(queue, buffer, COUNT, 20, NULL, &events[2]);
    assert_cl(clSetUserEventStatus(events[0], -7));
    assert_int_equal(clWaitForEvents(1, &events[2]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_true(status_of(events[1]) < 0);
    cl_int number = 0;
    assert_int_equal(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof number, &number, 1, events, NULL),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(number_at(queue, buffer, 5), 5);
    release_events(events, 3);
    assert_cl(clReleaseMemObject(buffer));
}

/* Far more than Yoke's depth, and the buffer is released while they wait. */
static void any_number_of_commands_may_wait_with_the_arguments_that_they_had(void **state) {
    (void)state;
    enum { LAUNCHES = 3 * YOKE_DEFAULT_DEPTH };
    cl_mem buffer = counting_buffer();
    cl_event gate = clCreateUserEvent(context, NULL);
    for (cl_int i = 0; i < LAUNCHES; i++)
        enqueue_add(queue, buffer, 1, i, i ? NULL : gate, NULL);
    cl_int sum = 0;
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof sum, &sum, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clFinish(queue));
    assert_int_equal(sum, LAUNCHES * (LAUNCHES - 1) / 2);
    release_events(&gate, 1);
}

/* The second queue's write shares no buffer with the read, and only its kernel names the event. */
static void an_event_orders_the_applications_memory_between_queues(void **state) {
    (void)state;
    cl_command_queue other = queue_with(0);
    cl_mem buffers[3] = {counting_buffer(), counting_buffer(), counting_buffer()};
    for (cl_int round = 1; round <= 20; round++) {
        cl_int passed = 0;
        cl_event read = NULL;
        for (int i = 0; i < 50; i++)
            enqueue_add(queue, buffers[0], COUNT, 1, NULL, NULL);
        assert_cl(clEnqueueReadBuffer(queue, buffers[0], CL_FALSE, 0, 4, &passed, 0, NULL, &read));
        enqueue_add(other, buffers[1], 1, 0, read, NULL);
        assert_cl(clEnqueueWriteBuffer(other, buffers[2], CL_FALSE, 0, 4, &passed, 0, NULL, NULL));
        assert_int_equal(number_at(other, buffers[2], 0), 50 * round);
        assert_int_equal(status_of(read), CL_COMPLETE);
        release_events(&read, 1);
    }
    for (size_t i = 0; i < 3; i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseCommandQueue(other));
}

/* More events than a queue can owe, and each queue ends while it owes one of the other's. */
static void finishing_a_queue_waits_for_the_events_that_its_commands_named(void **state) {
    (void)state;
    enum { MOST_READS = 12 };
    cl_command_queue queues[2] = {queue_with(0), queue_with(0)};
    cl_mem buffer = counting_buffer();
    cl_event reads[MOST_READS];
    cl_int sum = 0;
    for (size_t count = 1; count <= MOST_READS; count++) {
        cl_int numbers[MOST_READS] = {0};
        for (size_t i = 0; i < count; i++) {
            enqueue_add(queues[0], buffer, COUNT, 1, NULL, NULL);
            assert_cl(clEnqueueReadBuffer(queues[0], buffer, CL_FALSE, 0, sizeof *numbers,
                                          &numbers[i], 0, NULL, &reads[i]));
            assert_cl(clEnqueueBarrierWithWaitList(queues[1], 1, &reads[i], NULL));
        }
        assert_cl(clFinish(queues[1]));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(numbers[i], ++sum);
        release_events(reads, count);
    }
    const cl_uint before = references_to_context();
    for (size_t i = 0; i < 2; i++)
        enqueue_add(queues[i], buffer, COUNT, 1, NULL, &reads[i]);
    for (size_t i = 0; i < 2; i++)
        enqueue_add(queues[i], buffer, COUNT, 1, reads[1 - i], NULL);
    release_events(reads, 2);
    for (size_t i = 0; i < 2; i++)
        assert_cl(clReleaseCommandQueue(queues[i]));
    assert_int_equal(references_to_context(), before - 2);
    assert_cl(clReleaseMemObject(buffer));
}

typedef struct hearing {
    cl_int stages[3];
    size_t count;
    cl_event next;
} hearing;

static void hear(cl_event event, cl_int stage, void *data) {
    hearing *heard = data;
    heard->stages[heard->count++] = status_of(event) <= stage ? stage : -1;
    if (stage == CL_COMPLETE)
        clSetUserEventStatus(heard->next, CL_COMPLETE);
}

static void callbacks_come_in_order_with_no_call_from_the_application(void **state) {
    (void)state;
    cl_mem buffer = counting_buffer();
    cl_event events[2] = {clCreateUserEvent(context, NULL), clCreateUserEvent(context, NULL)};
    cl_event launch = NULL;
    hearing heard = {.next = events[1]};
    enqueue_add(queue, buffer, COUNT, 1, events[0], &launch);
    for (cl_int stage = CL_COMPLETE; stage <= CL_SUBMITTED; stage++)
        assert_cl(clSetEventCallback(launch, stage, hear, &heard));
    release_events(&launch, 1);
    assert_int_equal(heard.count, 0);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clWaitForEvents(1, &events[1]));
    assert_memory_equal(heard.stages, ((cl_int[]){CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}), 12);
    release_events(events, 2);
    assert_cl(clReleaseMemObject(buffer));
}

static void times_follow_the_order_of_commands(void **state) {
    (void)state;
    cl_command_queue timed = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = counting_buffer();
    cl_event events[4];
    assert_cl(clEnqueueMarkerWithWaitList(timed, 0, NULL, &events[0]));
    enqueue_add(timed, buffer, COUNT, 1, NULL, &events[1]);
    assert_cl(clEnqueueMarkerWithWaitList(timed, 0, NULL, &events[2]));
    enqueue_add(queue, buffer, COUNT, 1, NULL, &events[3]);
    assert_cl(clWaitForEvents(4, events));
    cl_ulong times[3][4];
    for (size_t i = 0; i < 3; i++) {
        for (cl_uint k = 0; k < 4; k++) {
            assert_cl(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_QUEUED + k, 8,
                                              &times[i][k], NULL));
            assert_true(times[i][k] >= (k ? times[i][k - 1] : 1));
        }
        assert_true(!i || times[i][2] >= times[i - 1][3]);
    }
    assert_true(times[1][3] > times[1][2]);
    assert_int_equal(clGetEventProfilingInfo(events[3], CL_PROFILING_COMMAND_END, 8, times, NULL),
                     CL_PROFILING_INFO_NOT_AVAILABLE);
    release_events(events, 4);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(timed));
}

enum { THREADS = 4, ROUNDS = 200 };

/* Returns NULL if all went well. */
static void *count_up(void *kernel) {
    const size_t one = 1;
    cl_int error = CL_SUCCESS;
    for (int i = 0; i < ROUNDS && !error; i++) {
        cl_event gate = clCreateUserEvent(context, NULL);
        cl_event done = NULL;
        error = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, i % 2,
                                       i % 2 ? &gate : NULL, &done) ||
                clSetUserEventStatus(gate, CL_COMPLETE) ||
                (i % 7 ? 0 : clWaitForEvents(1, &done)) || clReleaseEvent(gate) ||
                clReleaseEvent(done);
    }
    return error ? kernel : NULL;
}

static void threads_may_share_a_queue(void **state) {
    (void)state;
    cl_mem buffer = counting_buffer();
    cl_kernel kernel = kernel_of("kernel void up(global int *a) { ++*a; }", "up");
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_false(pthread_create(&threads[i], NULL, count_up, kernel));
    for (size_t i = 0; i < THREADS; i++) {
        void *failed = NULL;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    assert_int_equal(number_at(queue, buffer, 0), THREADS * ROUNDS);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_waiting_command_keeps_back_only_those_that_depend_on_it),
        cmocka_unit_test(a_failed_user_event_ends_its_commands_and_spoils_no_buffer),
        cmocka_unit_test(any_number_of_commands_may_wait_with_the_arguments_that_they_had),
        cmocka_unit_test(an_event_orders_the_applications_memory_between_queues),
        cmocka_unit_test(finishing_a_queue_waits_for_the_events_that_its_commands_named),
        cmocka_unit_test(callbacks_come_in_order_with_no_call_from_the_application),
        cmocka_unit_test(times_follow_the_order_of_commands),
        cmocka_unit_test(threads_may_share_a_queue),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
