#include "tests/backends/gpu/fixture.h"

#include <stdlib.h>

const char portable_source[] = {
#include "kernels.cl.inc"
};
const char native_source[] = {
#include "native.cu.inc"
};

/* A build may have only one of the two. */
extern const yk_gpu_driver yk_cuda_driver __attribute__((weak));
extern const yk_gpu_driver yk_hip_driver __attribute__((weak));

const char *backend_name;
const yk_gpu_driver *vendor;
yoke_language native_language;

void choose_backend(const char *name) {
    const bool cuda = strcmp(name, "cuda") == 0;
    backend_name = name;
    vendor = cuda ? &yk_cuda_driver : &yk_hip_driver;
    native_language = cuda ? YOKE_LANGUAGE_CUDA : YOKE_LANGUAGE_HIP;
}

fixture fixture_open(const char *ordinals) {
    fixture gpu;
    char selector[32];
    snprintf(selector, sizeof selector, "%s:%s", backend_name, ordinals);
    assert_ok(yoke_open(NULL, &gpu.runtime));
    const yoke_status status = yoke_queue_create(gpu.runtime, selector, NULL, &gpu.queue);
    if (status == YOKE_ERROR_NOT_FOUND && !getenv("STANDIN_DEVICES")) {
        assert_ok(yoke_close(gpu.runtime));
        skip_because("this machine has no %s", selector);
    }
    assert_ok(status);
    gpu.device = yoke_queue_device(gpu.queue, 0);
    return gpu;
}

static yoke_kernel *kernel_of(yoke_runtime *runtime, const char *source,
                              const yoke_program_options *options, const char *name) {
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_create(runtime, source, options, &program));
    assert_ok(yoke_kernel_create(program, name, &kernel));
    yoke_program_release(program);
    return kernel;
}

yoke_kernel *portable_kernel(yoke_runtime *runtime, const char *name) {
    return kernel_of(runtime, portable_source, NULL, name);
}

yoke_kernel *native_kernel(yoke_runtime *runtime, const char *name) {
    const yoke_program_options options = {.size = sizeof options,
                                          .language = native_language,
                                          .defines = (const char *[]){"BIAS=100"},
                                          .define_count = 1};
    return kernel_of(runtime, native_source, &options, name);
}

yoke_buffer *counting_buffer(const fixture *gpu, size_t count) {
    yoke_buffer *buffer;
    int *values = test_malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)i;
    assert_ok(yoke_buffer_create(gpu->runtime, count * sizeof *values, &buffer));
    assert_ok(yoke_write(gpu->queue, buffer, 0, values, count * sizeof *values));
    test_free(values);
    return buffer;
}

void assert_line(const fixture *gpu, yoke_buffer *buffer, int factor, int addend) {
    const size_t size = yoke_buffer_size(buffer);
    int *values = test_malloc(size);
    assert_ok(yoke_read(gpu->queue, buffer, 0, values, size));
    for (int i = 0; i < (int)(size / sizeof *values); i++)
        assert_int_equal(values[i], i * factor + addend);
    test_free(values);
}

uint64_t counter_of(const fixture *gpu, yoke_counter counter) {
    uint64_t value;
    assert_ok(yoke_counter_read(gpu->runtime, NULL, counter, &value));
    return value;
}
