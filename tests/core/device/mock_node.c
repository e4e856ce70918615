#include "tests/core/device/mock_node.h"

#include "core/base/error.h"
#include "core/base/process.h"
#include "core/device/enumeration.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

mock_backend mock_backends[YK_BACKEND_COUNT];
char mock_warnings[4096];

static yoke_runtime runtime;
static yk_backend backends[YK_BACKEND_COUNT];
static const yk_backend *registry[YK_BACKEND_COUNT + 1];
static yk_backend_set left_out;
static char folder[64];
static int launched_rank, launched_size;

static yoke_status enumerate(mock_backend *mock, yk_enumeration *found) {
    mock->enumerations++;
    for (size_t i = 0; i < mock->count; i++) {
        yoke_target *description = NULL;
        YK_TRY(yk_enumeration_add(found, mock, &description));
        YK_TRY(yoke_target_update(description, mock->devices[i]));
    }
    return mock->failure ? yoke_fail(mock->failure, "the mock driver is broken") : YOKE_SUCCESS;
}

#define EACH_BACKEND(X) X(HOST) X(OPENCL) X(CUDA) X(HIP) X(LEVEL_ZERO) X(VULKAN) X(SIM)
#define DEFINE(id)                                                                                 \
    static yoke_status enumerate_##id(const yk_setting *setting, yk_enumeration *found) {          \
        (void)setting;                                                                             \
        return enumerate(&mock_backends[YOKE_BACKEND_##id], found);                                \
    }
EACH_BACKEND(DEFINE)

static void forget(void *device) {
    ((mock_backend *)device)->forgotten++;
}

static yoke_status open_device(void *device, yk_context **context, yk_traits *traits) {
    (void)traits;
    ((mock_backend *)device)->opens++;
    *context = device;
    return YOKE_SUCCESS;
}

static void close_device(yk_context *context) {
    ((mock_backend *)context)->closes++;
}

static yoke_status free_memory(yk_context *context, uint64_t *bytes) {
    (void)context;
    *bytes = 12345;
    return YOKE_SUCCESS;
}

static yoke_status describe(yoke_target *target) {
    if (strcmp(yk_target_string(target, "device_name"), "sm_90") != 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the mock compiler knows only sm_90");
    yk_target_set_string(target, "arch", "nvptx64");
    yk_target_set_boolean(target, "fp64", true);
    yk_target_set_integer(target, "compute_capability_major", 9);
    return YOKE_SUCCESS;
}

static yoke_status local_rank(yoke_runtime *of, bool *launched, int *rank) {
    (void)of;
    *launched = launched_size > 0;
    *rank = launched_rank;
    return YOKE_SUCCESS;
}

static yoke_status share(yoke_runtime *of, yoke_device **devices, size_t *count) {
    (void)of;
    devices[0] = devices[launched_rank % *count];
    *count = 1;
    return YOKE_SUCCESS;
}

void mock_launch(int rank, int size) {
    launched_rank = rank;
    launched_size = size;
}

static void hear(const char *code, const char *message, void *data) {
    (void)data;
    const size_t used = strlen(mock_warnings);
    snprintf(mock_warnings + used, sizeof mock_warnings - used, "%s: %s\n", code, message);
}

static void make_registry(void) {
    static const yk_compiler compiler = {.describe = describe};
#define ENUMERATE(id) backends[YOKE_BACKEND_##id] = (yk_backend){.enumerate = enumerate_##id};
    EACH_BACKEND(ENUMERATE)
    size_t count = 0;
    for (int id = 0; id < YK_BACKEND_COUNT; id++) {
        backends[id].name = yoke_backend_name(id);
        backends[id].id = id;
        backends[id].forget = forget;
        backends[id].open = open_device;
        backends[id].close = close_device;
        if (!(left_out & YK_BACKEND_BIT(id)))
            registry[count++] = &backends[id];
    }
    registry[count] = NULL;
    backends[YOKE_BACKEND_CUDA].free_memory = free_memory;
    backends[YOKE_BACKEND_CUDA].compiler = &compiler;
}

void mock_leave_out(yoke_backend backend) {
    left_out |= YK_BACKEND_BIT(backend);
}

yoke_status mock_reopen(void) {
    yk_devices_destroy(runtime.devices);
    make_registry();
    runtime = (yoke_runtime){.options.on_warning = hear,
                             .fork_count = yk_fork_count(),
                             .backends = registry,
                             .ranks = {.local_rank = local_rank, .share = share}};
    YK_TRY(yk_devices_create(&runtime, &runtime.devices));
    runtime.devices->pci_directory = folder;
    return YOKE_SUCCESS;
}

yoke_runtime *mock_runtime(void) {
    if (!runtime.devices)
        assert_ok(mock_reopen());
    return &runtime;
}

static yoke_target *add_device(yoke_backend backend, yoke_device_type type) {
    mock_backend *mock = &mock_backends[backend];
    assert_true(mock->count < YK_COUNT(mock->devices));
    assert_ok(yoke_target_create(&mock->devices[mock->count]));
    yoke_target *target = mock->devices[mock->count++];
    yk_target_set_integer(target, "type", type);
    yk_target_set_string(target, "name", type == YOKE_DEVICE_CPU ? "Mock CPU" : "Mock GPU");
    yk_target_set_boolean(target, "portable_kernels", backend != YOKE_BACKEND_VULKAN);
    return target;
}

yoke_target *mock_gpu(yoke_backend backend, uint64_t vendor_id, const char *address) {
    yoke_target *target = add_device(backend, YOKE_DEVICE_GPU);
    yk_target_set_integer(target, "vendor_id", vendor_id);
    yk_target_set_string(target, "pci_address", address);
    return target;
}

yoke_target *mock_cpu(yoke_backend backend) {
    return add_device(backend, YOKE_DEVICE_CPU);
}

const char *mock_file(const char *name, const char *text) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

__attribute__((format(printf, 3, 4))) static void pci_file(const char *address, const char *file,
                                                           const char *format, ...) {
    char name[64];
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(name, sizeof name, "%s/%s", address, file);
    mock_file(name, text);
}

void mock_pci_device(const char *address, unsigned class_code, unsigned vendor_id, int numa_node,
                     const char *cpus) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, address);
    assert_int_equal(mkdir(path, 0700), 0);
    pci_file(address, "class", "0x%04x00\n", class_code);
    pci_file(address, "vendor", "0x%04x\n", vendor_id);
    pci_file(address, "numa_node", "%d\n", numa_node);
    pci_file(address, "local_cpulist", "%s\n", cpus);
}

int mock_set_up(void **state) {
    static const char *const variables[] = {
        "YOKE_DEVICES",        "YOKE_BACKENDS",      "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
    (void)state;
    for (size_t i = 0; i < YK_COUNT(variables); i++)
        unsetenv(variables[i]);
    memset(mock_backends, 0, sizeof mock_backends);
    *mock_warnings = '\0';
    left_out = 0;
    mock_launch(0, 0);
    mock_cpu(YOKE_BACKEND_HOST);
    snprintf(folder, sizeof folder, "/tmp/yoke mock node XXXXXX");
    return mkdtemp(folder) ? 0 : -1;
}

int mock_tear_down(void **state) {
    (void)state;
    yk_devices_destroy(runtime.devices);
    runtime.devices = NULL;
    for (int id = 0; id < YK_BACKEND_COUNT; id++)
        for (size_t i = 0; i < mock_backends[id].count; i++)
            yoke_target_release(mock_backends[id].devices[i]);
    return test_remove_folder(folder);
}

yoke_status mock_select(const char *selector) {
    size_t count = 0;
    return yoke_select(mock_runtime(), selector, NULL, 0, &count);
}

yoke_device *mock_device(const char *selector) {
    yoke_device *device = NULL;
    size_t count = 0;
    assert_ok(yoke_select(mock_runtime(), selector, &device, 1, &count));
    assert_int_equal(count, 1);
    return device;
}

static const char *join_ids(yoke_device *const *devices, size_t count) {
    static char ids[1024];
    *ids = '\0';
    for (size_t i = 0; i < count; i++)
        snprintf(ids + strlen(ids), sizeof ids - strlen(ids), "%s%s", i ? " " : "",
                 yoke_device_id(devices[i]));
    return ids;
}

const char *selected(const char *selector) {
    yoke_device *devices[64];
    size_t count = 0;
    if (yoke_select(mock_runtime(), selector, devices, YK_COUNT(devices), &count))
        return yoke_last_error();
    return join_ids(devices, count);
}

const char *aliases_of(const char *selector) {
    yoke_device *devices[64];
    size_t count = 0;
    assert_ok(yoke_device_aliases(mock_device(selector), devices, YK_COUNT(devices), &count));
    return join_ids(devices, count);
}
