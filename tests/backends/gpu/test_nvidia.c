/* What only a real NVIDIA GPU can show. */
#include "backends/cuda/api.h"
#include "core/device/device.h"
#include "core/program/kernel.h"
#include "tests/backends/gpu/fixture.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { COUNT = 1 << 16 };

/* cuBLAS is opened here, so that the test builds without it. */
static struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, void *stream);
    int (*scale)(void *handle, int count, const float *factor, float *values, int stride);
    void *handle;
} blas;

static bool open_blas(void) {
    static const char *const files[] = {CUDA_ROOT "/lib64/libcublas.so", "libcublas.so.13",
                                        "libcublas.so.12", "libcublas.so.11"};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof files / sizeof *files; i++)
        library = dlopen(files[i], RTLD_NOW);
    if (library) {
        blas.create = (__typeof__(blas.create))dlsym(library, "cublasCreate_v2");
        blas.destroy = (__typeof__(blas.destroy))dlsym(library, "cublasDestroy_v2");
        blas.set_stream = (__typeof__(blas.set_stream))dlsym(library, "cublasSetStream_v2");
        blas.scale = (__typeof__(blas.scale))dlsym(library, "cublasSscal_v2");
    }
    return library != NULL;
}

static yoke_status triple(const yoke_native *native, void *const *arguments, void *data) {
    (void)data;
    const float factor = 3;
    if ((!blas.handle && blas.create(&blas.handle)) ||
        blas.set_stream(blas.handle, native->stream) ||
        blas.scale(blas.handle, COUNT, &factor, arguments[0], 1))
        return yoke_fail(YOKE_ERROR_TASK, "cuBLAS failed");
    return YOKE_SUCCESS;
}

static yoke_status note_arrival(const yoke_native *native, void *const *arguments, void *data) {
    (void)native;
    (void)arguments;
    *(_Atomic bool *)data = true;
    return YOKE_SUCCESS;
}

/* It gives up after some seconds, so that a failure is not a hang. */
static const char gated_source[] =
    "kernel void add_when_open(global float *values, volatile global int *gate, float addend) {\n"
    "    for (int tries = 0; !*gate && tries < 5000000; tries++) {}\n"
    "    values[get_global_id(0)] += *gate ? addend : -1000;\n"
    "}\n";

/* The first kernel cannot end until the host opens a gate, which it does only after the driver has
 * been handed all three commands. */
static void a_kernel_cublas_and_a_kernel_need_no_host_wait(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    if (!open_blas()) {
        assert_ok(yoke_close(gpu.runtime));
        skip_because("cuBLAS is not installed");
    }
    yoke_program *program;
    yoke_kernel *add;
    yoke_buffer *values;
    void *gate;
    assert_ok(yoke_program_create(gpu.runtime, gated_source, NULL, &program));
    assert_ok(yoke_kernel_create(program, "add_when_open", &add));
    assert_ok(yoke_buffer_create(gpu.runtime, COUNT * sizeof(float), &values));
    assert_ok(yoke_malloc(gpu.device, YOKE_POINTER_PINNED, sizeof(int), &gate));
    const yoke_argument all = yoke_updates(values);
    const yoke_range range = yoke_range1(COUNT);
    static float found[COUNT];
    for (int round = 0; round < 2; round++) { /* In the first, cuBLAS starts, and may wait. */
        _Atomic bool arrived = false;
        *(volatile int *)gate = round == 0;
        assert_ok(YOKE_LAUNCH(gpu.queue, add, range, all, yoke_pointer(gate), yoke_float(2)));
        assert_ok(yoke_native_task(gpu.queue, triple, NULL, &all, 1, NULL));
        assert_ok(YOKE_LAUNCH(gpu.queue, add, range, all, yoke_pointer(gate), yoke_float(1)));
        assert_ok(yoke_native_task(gpu.queue, note_arrival, &arrived, &all, 1, NULL));
        for (int tries = 0; !arrived && tries < 1000; tries++)
            usleep(1000);
        const bool arrived_first = arrived;
        *(volatile int *)gate = 1;
        assert_ok(yoke_read(gpu.queue, values, 0, found, sizeof found));
        assert_true(arrived_first || round == 0);
    }
    for (size_t i = 0; i < COUNT; i++)
        assert_true(found[i] == (2 * 3 + 1 + 2) * 3 + 1);
    assert_int_equal(blas.destroy(blas.handle), 0);
    assert_ok(yoke_close(gpu.runtime));
}

static const char *text_of(const yoke_target *target, const char *property) {
    const char *text;
    assert_ok(yoke_target_get_string(target, property, &text));
    return text;
}

static uint64_t number_of(const yoke_target *target, const char *property) {
    uint64_t number;
    assert_ok(yoke_target_get_integer(target, property, &number));
    return number;
}

static const char *next_field(char **line) {
    const char *field = strsep(line, ",\n");
    return field ? field + strspn(field, " ") : "";
}

static uint64_t next_number(char **line) {
    return strtoull(next_field(line), NULL, 10);
}

static void the_properties_agree_with_nvidia_smi(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const yoke_target *target = yoke_device_target(gpu.device);
    char text[512];
    snprintf(text, sizeof text,
             "nvidia-smi -i %s --format=csv,noheader,nounits --query-gpu=name,uuid,pci.bus_id,"
             "driver_version,compute_cap,clocks.max.sm,clocks.max.memory,ecc.mode.current,"
             "memory.total,memory.reserved",
             text_of(target, "pci_address"));
    FILE *output = popen(text, "r");
    assert_non_null(output);
    char *line = fgets(text, sizeof text, output);
    if (pclose(output) || !line || strstr(text_of(target, "name"), " MIG ")) {
        assert_ok(yoke_close(gpu.runtime));
        skip_because("nvidia-smi does not describe this device");
    }
    print_message("# nvidia-smi: %s", line);
    assert_string_equal(next_field(&line), text_of(target, "name"));
    assert_string_equal(next_field(&line) + strlen("GPU-"), text_of(target, "uuid"));
    const char *address = text_of(target, "pci_address");
    const char *theirs = next_field(&line); /* Its domain has eight digits. */
    assert_int_equal(strcasecmp(theirs + strlen(theirs) - strlen(address), address), 0);
    assert_string_equal(next_field(&line), text_of(target, "driver_version"));
    const char *capability = next_field(&line);
    char *point = NULL;
    assert_int_equal(strtoul(capability, &point, 10),
                     number_of(target, "compute_capability_major"));
    assert_int_equal(*point, '.');
    assert_int_equal(strtoul(point + 1, NULL, 10), number_of(target, "compute_capability_minor"));
    assert_int_equal(next_number(&line), number_of(target, "max_clock_frequency"));
    assert_int_equal(next_number(&line), number_of(target, "memory_clock_frequency"));
    bool corrected;
    assert_ok(yoke_target_get_boolean(target, "error_correction", &corrected));
    assert_int_equal(strcmp(next_field(&line), "Enabled") == 0, corrected);
    const uint64_t total = next_number(&line);
    const uint64_t usable = total - next_number(&line);
    assert_in_range(number_of(target, "global_mem_size") >> 20, usable - 2, usable + 2);
    assert_ok(yoke_close(gpu.runtime));
}

static const char ptx[] = "\xEF\xBB\xBF// Saved on Windows.\r\n"
                          ".version 7.0\r\n.target sm_50\r\n.address_size 64\r\n"
                          ".visible .entry store(.param .u64 place, .param .u32 value) {\r\n"
                          "    .reg .b64 %a; .reg .b32 %v;\r\n"
                          "    ld.param.u64 %a, [place]; ld.param.u32 %v, [value];\r\n"
                          "    st.u32 [%a], %v; ret;\r\n}";

static void ptx_runs_and_its_mistakes_carry_the_drivers_log(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const yoke_program_options options = {.size = sizeof options, .language = YOKE_LANGUAGE_PTX};
    yoke_program *program;
    yoke_kernel *store;
    yoke_buffer *value = counting_buffer(&gpu, 1);
    assert_ok(yoke_program_create(gpu.runtime, ptx, &options, &program));
    assert_ok(yoke_kernel_create(program, "store", &store));
    assert_ok(YOKE_LAUNCH(gpu.queue, store, yoke_range1(1), yoke_updates(value), yoke_int(42)));
    assert_line(&gpu, value, 0, 42);

    char wrong[sizeof ptx];
    memcpy(wrong, ptx, sizeof ptx);
    strstr(wrong, "ret;")[0] = 'x';
    yoke_status status = yoke_program_create(gpu.runtime, wrong, &options, &program);
    status = status ? status : yoke_kernel_create(program, "store", &store);
    assert_fails(status ? status : yoke_kernel_query(store, gpu.device, NULL), YOKE_ERROR_BUILD,
                 "line 8");
    assert_ok(yoke_close(gpu.runtime));
}

static void a_cubin_from_nvcc_runs(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    char command[512];
    static char cubin[1 << 20];
    snprintf(command, sizeof command,
             "f=$(mktemp) && " CUDA_ROOT "/bin/nvcc -cubin -arch=%s -DBIAS=7 -o \"$f\" "
             "\"$YOKE_SOURCE_DIR\"/tests/backends/gpu/native.cu && cat \"$f\"; rm \"$f\"",
             text_of(yoke_device_target(gpu.device), "device_name"));
    FILE *output = popen(command, "r");
    assert_non_null(output);
    const yoke_program_options options = {.size = sizeof options,
                                          .language = YOKE_LANGUAGE_CUBIN,
                                          .source_size = fread(cubin, 1, sizeof cubin, output)};
    pclose(output);
    if (!options.source_size) {
        assert_ok(yoke_close(gpu.runtime));
        skip_because("nvcc does not work here");
    }
    yoke_program *program;
    yoke_kernel *kernel;
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    assert_ok(yoke_program_create(gpu.runtime, cubin, &options, &program));
    assert_ok(yoke_kernel_create(program, "scale_and_add", &kernel));
    assert_ok(YOKE_LAUNCH(gpu.queue, kernel, yoke_range1(COUNT), yoke_updates(values), yoke_int(2),
                          yoke_int(1)));
    assert_line(&gpu, values, 2, 8);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_context_of_the_applications_own_stays_current(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    CUresult (*create)(CUcontext *, unsigned, CUdevice) =
        (__typeof__(create))dlsym(driver, "cuCtxCreate_v2");
    CUresult (*destroy)(CUcontext) = (__typeof__(destroy))dlsym(driver, "cuCtxDestroy_v2");
    CUcontext own;
    CUcontext found;
    assert_int_equal(create(&own, 0, 0), 0);
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    assert_ok(YOKE_LAUNCH(gpu.queue, portable_kernel(gpu.runtime, "scale_and_add"),
                          yoke_range1(COUNT), yoke_updates(values), yoke_int(2), yoke_int(1)));
    assert_line(&gpu, values, 2, 1);
    assert_ok(yoke_close(gpu.runtime));
    assert_int_equal(yk_cuda.cuCtxGetCurrent(&found), 0);
    assert_ptr_equal(found, own);
    assert_int_equal(destroy(own), 0);
}

/* Each step reads what other blocks of the step before wrote, and lets the next start at once. */
static const yk_variant *early_step(const fixture *gpu) {
    static const char source[] =
        "extern \"C\" __global__ void step(int *to, const volatile int *from) {\n"
        "    asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n"
        "    asm volatile(\"griddepcontrol.launch_dependents;\");\n"
        "    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "    to[i] = from[gridDim.x * blockDim.x - 1 - i] + 1;\n"
        "}\n";
    const yoke_program_options options = {.size = sizeof options, .language = YOKE_LANGUAGE_CUDA};
    yoke_program *program;
    yoke_kernel *kernel;
    const yk_variant *variant;
    assert_ok(yoke_program_create(gpu->runtime, source, &options, &program));
    assert_ok(yoke_kernel_create(program, "step", &kernel));
    assert_ok(yk_kernel_variant(kernel, gpu->device, &variant));
    return variant;
}

static void a_chain_of_launches_that_start_early_is_right(void **state) {
    (void)state;
    enum { STEPS = 100, SIZE = COUNT * sizeof(int) };
    const fixture gpu = fixture_open("0");
    assert_ok(yk_device_open(gpu.device));
    if (!gpu.device->traits.early_starts) {
        assert_ok(yoke_close(gpu.runtime));
        skip_because("early starts need sm_90 and CUDA 12.3");
    }
    const yk_backend *backend = gpu.device->backend;
    yk_value values[3] = {{YK_VALUE_MEMORY, .size = SIZE}, {YK_VALUE_MEMORY, .size = SIZE}};
    for (size_t i = 0; i < 2; i++)
        assert_ok(backend->alloc(gpu.device->context, YK_MEMORY_DEVICE, SIZE, &values[i].memory));
    values[2] = values[0];
    yk_launch launch = {early_step(&gpu)->function,
                        1,
                        {COUNT, 1, 1},
                        .global = {COUNT, 1, 1},
                        .group = {256, 1, 1},
                        .value_count = 2};
    static uint32_t before[STEPS];
    static yk_graph_node nodes[STEPS + 1];
    nodes[0] = (yk_graph_node){YK_WORK_FILL, .fill = {values[1].memory, SIZE, "", 1}};
    for (uint32_t i = 0; i < STEPS; i++) {
        before[i] = i;
        launch.values = &values[i % 2];
        nodes[i + 1] = (yk_graph_node){YK_WORK_LAUNCH, .launch = launch, &before[i], 1, true};
    }
    yk_graph *graph;
    yk_stream *stream;
    assert_ok(backend->graph_create(gpu.device->context, nodes, STEPS + 1, &graph));
    assert_ok(backend->graph_update(graph, STEPS, &launch));
    assert_ok(backend->stream_open(gpu.device->context, YK_STREAM_COMPUTE, NULL, &stream));
    assert_ok(backend->graph_launch(stream, graph));
    backend->stream_close(stream);
    backend->graph_destroy(graph);
    yoke_buffer *result;
    assert_ok(yoke_buffer_wrap(gpu.runtime, gpu.device, values[1].memory.address, SIZE, &result));
    assert_line(&gpu, result, 0, STEPS);
    yoke_buffer_release(result);
    backend->free(gpu.device->context, values[0].memory);
    backend->free(gpu.device->context, values[1].memory);
    assert_ok(yoke_close(gpu.runtime));
}

int main(void) {
    choose_backend("cuda");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_cublas_and_a_kernel_need_no_host_wait),
        cmocka_unit_test(the_properties_agree_with_nvidia_smi),
        cmocka_unit_test(ptx_runs_and_its_mistakes_carry_the_drivers_log),
        cmocka_unit_test(a_cubin_from_nvcc_runs),
        cmocka_unit_test(a_chain_of_launches_that_start_early_is_right),
        cmocka_unit_test(a_context_of_the_applications_own_stays_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
