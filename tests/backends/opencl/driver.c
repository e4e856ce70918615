/* The OpenCL backend on the first real device: its own handles, stored binaries, SPIR-V, faults. */
#include "cli/check/conformance/conformance.h"
#include "core/base/file.h"
#include "tests/backends/opencl/rig.h"

#include <stdlib.h>

static yk_opencl_calls real;

static yoke_queue *open_queue(const opencl_rig *rig) {
    yoke_queue *queue = NULL;
    assert_ok(yoke_queue_create(rig->runtime, "opencl:0", NULL, &queue));
    return queue;
}

static yoke_native native_of(yoke_queue *queue) {
    yoke_native native = {.size = sizeof native};
    assert_ok(yoke_device_native(yoke_queue_device(queue, 0), &native));
    return native;
}

static yoke_status fill_natively(const yoke_native *native, void *const *arguments, void *data) {
    return YK_CL(clEnqueueFillBuffer, native->stream, arguments[0], data, 1, 2, 2, 0, NULL, NULL);
}

static void the_applications_queue_and_buffer_are_used(void **state) {
    const opencl_rig *rig = *state;
    yoke_queue *queue = open_queue(rig);
    yoke_device *device = yoke_queue_device(queue, 0);
    const yoke_native native = native_of(queue);
    char text[] = "-------";
    cl_command_queue stream = real.clCreateCommandQueue(native.context, native.device, 0, NULL);
    cl_mem memory = real.clCreateBuffer(native.context, CL_MEM_COPY_HOST_PTR, 8, text, NULL);
    yoke_buffer *buffer = NULL;
    assert_fails(yoke_buffer_wrap(rig->runtime, device, memory, 9, &buffer), YOKE_ERROR_ARGUMENT,
                 "has 8 bytes");
    assert_ok(yoke_buffer_wrap(rig->runtime, device, memory, 8, &buffer));
    const yoke_queue_options options = {.size = sizeof options, .native_stream = stream};
    assert_ok(yoke_queue_create(rig->runtime, "opencl:0", &options, &queue));

    const yoke_argument argument = yoke_updates(buffer);
    char letter = 'n';
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 1), "y", 1, 4, NULL));
    assert_ok(yoke_native_task(queue, fill_natively, &letter, &argument, 1, NULL));
    assert_int_equal(real.clEnqueueReadBuffer(stream, memory, CL_TRUE, 0, 8, text, 0, NULL, NULL),
                     0);
    assert_string_equal(text, "-ynny--");
    real.clReleaseMemObject(memory);
    real.clReleaseCommandQueue(stream);
}

static void handles_of_another_context_are_refused(void **state) {
    const opencl_rig *rig = *state;
    yoke_queue *queue = open_queue(rig);
    yoke_device *device = yoke_queue_device(queue, 0);
    cl_device_id id = native_of(queue).device;
    cl_context other = real.clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue stream = real.clCreateCommandQueue(other, id, 0, NULL);
    cl_mem memory = real.clCreateBuffer(other, 0, 8, NULL, NULL);
    yoke_buffer *buffer = NULL;
    const yoke_queue_options options = {.size = sizeof options, .native_stream = stream};
    assert_fails(yoke_buffer_wrap(rig->runtime, device, memory, 8, &buffer), YOKE_ERROR_ARGUMENT,
                 "another context");
    assert_fails(yoke_queue_create(rig->runtime, "opencl:0", &options, &queue), YOKE_ERROR_ARGUMENT,
                 "another context");
    real.clReleaseMemObject(memory);
    real.clReleaseCommandQueue(stream);
    real.clReleaseContext(other);
}

static const char store_source[] = "kernel void store(global uint *to, uint n) { *to = n; }";

static yoke_buffer *launch_store(yoke_queue *queue, yoke_kernel **kernel, const void *source,
                                 const yoke_program_options *options) {
    yoke_runtime *runtime = yoke_queue_runtime(queue);
    yoke_program *program = NULL;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_program_create(runtime, source, options, &program));
    assert_ok(yoke_kernel_create(program, "store", kernel));
    assert_ok(yoke_buffer_create(runtime, sizeof(uint32_t), &buffer));
    assert_ok(YOKE_LAUNCH(queue, *kernel, yoke_range1(1), yoke_overwrites(buffer), yoke_uint(42)));
    return buffer;
}

static void store_a_number(yoke_runtime *runtime, const void *source,
                           const yoke_program_options *options) {
    yoke_queue *queue = NULL;
    yoke_kernel *kernel = NULL;
    uint32_t found = 0;
    assert_ok(yoke_queue_create(runtime, "opencl:0", NULL, &queue));
    yoke_buffer *buffer = launch_store(queue, &kernel, source, options);
    assert_ok(yoke_read(queue, buffer, 0, &found, sizeof found));
    assert_int_equal(found, 42);
    /* Where the parameters are not described, only the backend can tell, and so it may be late. */
    const yoke_status early = YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_overwrites(buffer));
    assert_fails(early ? early : yoke_queue_wait(queue), YOKE_ERROR_ARGUMENT, "2 arguments");
}

static cl_int play_another_platform(cl_platform_id id, cl_platform_info query, size_t size,
                                    void *answer, size_t *given) {
    const cl_int error = real.clGetPlatformInfo(id, query, size, answer, given);
    if (!error && answer && query == CL_PLATFORM_NAME)
        *(char *)answer = '_';
    return error;
}

/* Under its own name, PoCL is left to cache its programs itself. */
static void a_second_runtime_loads_the_stored_binary(void **state) {
    opencl_rig *rig = *state;
    yk_cl.clGetPlatformInfo = play_another_platform;
    store_a_number(rig->runtime, store_source, NULL);
    assert_ok(yoke_close(rig->runtime));
    assert_ok(yoke_open(NULL, &rig->runtime));
    yk_cl.clCreateProgramWithSource = NULL;
    store_a_number(rig->runtime, store_source, NULL);
}

static void spirv_runs_where_the_driver_takes_it(void **state) {
    const opencl_rig *rig = *state;
    const char *languages = NULL;
    const yoke_target *target = yoke_device_target(yoke_queue_device(open_queue(rig), 0));
    if (yoke_target_get_string(target, "il_version", &languages) || !strstr(languages, "SPIR-V"))
        skip_because("this driver takes no SPIR-V");
    if (!STORE_SPIRV[0])
        skip_because("spirv-as is not installed");
    yoke_program_options options = {.size = sizeof options, .language = YOKE_LANGUAGE_SPIRV};
    char *bytes = NULL;
    assert_ok(yk_file_read(STORE_SPIRV, 4096, &bytes, &options.source_size));
    store_a_number(rig->runtime, bytes, &options);
    bytes[0] ^= 1;
    yoke_program *program = NULL;
    assert_fails(yoke_program_create(rig->runtime, bytes, &options, &program), YOKE_ERROR_BUILD,
                 "SPIR-V");
    free(bytes);
}

static cl_int report_a_fault(cl_event event, cl_event_info query, size_t size, void *answer,
                             size_t *given) {
    real.clWaitForEvents(1, &event);
    const cl_int error = real.clGetEventInfo(event, query, size, answer, given);
    *(cl_int *)answer = CL_OUT_OF_RESOURCES;
    return error;
}

static cl_int fail_to_wait(cl_uint count, const cl_event *events) {
    real.clWaitForEvents(count, events);
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static void a_failed_command_loses_the_device_in_the_drivers_words(void **state) {
    const opencl_rig *rig = *state;
    yk_cl.clGetEventInfo = report_a_fault;
    yk_cl.clWaitForEvents = fail_to_wait;
    yoke_queue *queue = open_queue(rig);
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(rig->runtime, 64, &buffer));
    assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "x", 1, 64, NULL));
    assert_fails(yoke_queue_wait(queue), YOKE_ERROR_DEVICE_LOST, "CL_OUT_OF_RESOURCES");
    char byte = 0;
    assert_true(yoke_read(queue, buffer, 0, &byte, 1));
}

static cl_int fail_only_launches(cl_event event, cl_event_info query, size_t size, void *answer,
                                 size_t *given) {
    cl_command_type type = 0;
    real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    return type == CL_COMMAND_NDRANGE_KERNEL
               ? report_a_fault(event, query, size, answer, given)
               : real.clGetEventInfo(event, query, size, answer, given);
}

static void a_failed_launch_is_seen_although_the_marker_after_it_completes(void **state) {
    const opencl_rig *rig = *state;
    yoke_queue *queue = open_queue(rig);
    if (yoke_device_get_properties(yoke_queue_device(queue, 0))->vendor == YOKE_VENDOR_NVIDIA)
        skip_because("NVIDIA's driver reports a fault at every later call");
    yk_cl.clGetEventInfo = fail_only_launches;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = launch_store(queue, &kernel, store_source, NULL);
    uint32_t found = 0;
    assert_true(yoke_read(queue, buffer, 0, &found, sizeof found));
    assert_contains(yoke_last_error(), "CL_OUT_OF_RESOURCES");
}

static cl_device_svm_capabilities svm_offered;

static cl_int play_a_discrete_gpu(cl_device_id id, cl_device_info query, size_t size, void *answer,
                                  size_t *given) {
    const cl_int error = real.clGetDeviceInfo(id, query, size, answer, given);
    if (!error && answer && query == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)answer = CL_FALSE;
    if (!error && answer && query == CL_DEVICE_SVM_CAPABILITIES)
        *(cl_device_svm_capabilities *)answer &= svm_offered;
    return error;
}

/* These take the paths of a GPU's driver: staging through mapped buffers, and fewer pointers. */
static void conform_as_a_discrete_gpu(cl_device_svm_capabilities svm) {
    svm_offered = svm;
    yk_cl.clGetDeviceInfo = play_a_discrete_gpu;
    trial *t = conformance_begin("opencl:0");
    assert_non_null(t);
    const conformance_case *which = NULL;
    for (size_t i = 0; (which = conformance_case_at(i)); i++) {
        const char *detail = NULL;
        if (!(which->needs & NEEDS_KERNELS) &&
            conformance_run(t, which, &detail) == CONFORMANCE_FAILED)
            fail_msg("%s: %s", which->name, detail);
    }
    assert_ok(conformance_end(t));
}

static void memory_conforms_with_only_coarse_grained_pointers(void **state) {
    (void)state;
    conform_as_a_discrete_gpu(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
}

static void memory_conforms_with_no_pointers(void **state) {
    (void)state;
    conform_as_a_discrete_gpu(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_applications_queue_and_buffer_are_used),
        RIG_TEST(handles_of_another_context_are_refused),
        RIG_TEST(a_second_runtime_loads_the_stored_binary),
        RIG_TEST(spirv_runs_where_the_driver_takes_it),
        RIG_TEST(a_failed_command_loses_the_device_in_the_drivers_words),
        RIG_TEST(a_failed_launch_is_seen_although_the_marker_after_it_completes),
        RIG_TEST(memory_conforms_with_only_coarse_grained_pointers),
        RIG_TEST(memory_conforms_with_no_pointers),
    };
    if (!rig_has_device())
        return 77;
    real = yk_cl;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
