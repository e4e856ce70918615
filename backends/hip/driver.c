/* The table of GPU calls, on the HIP runtime. No call takes a hipMemoryType, whose values changed
 * in ROCm 6; the one that gives it is read by version. */
#include "backends/hip/api.h"

#include "backends/hip/compiler.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* The runtime's default number of hardware queues; further streams would share them. */
enum { STREAMS = 4 };

/* A waiter yields at first, then naps for a small share of the time that it has waited. */
enum { SPIN_NS = 1000000, NAP_SHARE = 32, LONGEST_NAP_NS = 250000 };

static void explain(int code, const char **name, const char **text) {
    if (yk_hip.exiting)
        return;
    *name = yk_hip.hipGetErrorName((hipError_t)code);
    *text = yk_hip.hipGetErrorString((hipError_t)code);
    (void)yk_hip.hipGetLastError();
}

static int attribute(int device, int number, int *value) {
    if (yk_hip.exiting)
        return YK_GPU_SHUT_DOWN;
    return yk_hip.hipDeviceGetAttribute(value, (hipDeviceAttribute_t)number, device);
}

static int retain(int device, yk_gpu_binding *binding, yk_gpu_limits *limits, yk_traits *traits) {
    enum { GRID_X, GRID_Y, GRID_Z, LOCAL, PITCH, WAVEFRONT, INTEGRATED, PAGEABLE, COUNT };
    static const int asked[COUNT] = {
        [GRID_X] = hipDeviceAttributeMaxGridDimX,
        [GRID_Y] = hipDeviceAttributeMaxGridDimY,
        [GRID_Z] = hipDeviceAttributeMaxGridDimZ,
        [LOCAL] = hipDeviceAttributeMaxSharedMemoryPerBlock,
        [PITCH] = hipDeviceAttributeMaxPitch,
        [WAVEFRONT] = hipDeviceAttributeWarpSize,
        [INTEGRATED] = hipDeviceAttributeIntegrated,
        [PAGEABLE] = hipDeviceAttributePageableMemoryAccess,
    };
    int values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const int code = attribute(device, asked[i], &values[i]);
        if (code)
            return code;
    }
    traits->streams = STREAMS;
    traits->page_size = yk_hip_page_size(device);
    traits->profiled = yk_hip_is_profiled();
    *binding = (yk_gpu_binding)device + 1;
    *limits = (yk_gpu_limits){.grid = {values[GRID_X], values[GRID_Y], values[GRID_Z]},
                              .items = UINT32_MAX,
                              .local_bytes = values[LOCAL],
                              .pitch = (unsigned)values[PITCH],
                              .sub_group_size = values[WAVEFRONT],
                              /* ROCm 7.0 to 7.2 refuse access to mappings of unequal sizes. */
                              .largest_mapping = traits->page_size,
                              /* The graphs of earlier releases have known faults. */
                              .graphs = yk_hip.version >= YK_HIP_RELEASE(6, 2)};
    traits->host_memory = values[INTEGRATED] && values[PAGEABLE];
    return 0;
}

static int current(yk_gpu_binding *binding) {
    int device = 0;
    const int code = yk_hip.exiting ? YK_GPU_SHUT_DOWN : (int)yk_hip.hipGetDevice(&device);
    *binding = code ? 0 : (yk_gpu_binding)device + 1;
    return code;
}

static int make_current(yk_gpu_binding binding) {
    return yk_hip.hipSetDevice((int)binding - 1);
}

static int can_reach(int device, int source, int *reaches) {
    return yk_hip.hipDeviceCanAccessPeer(reaches, device, source);
}

static int reach(yk_gpu_binding source) {
    return yk_hip.hipDeviceEnablePeerAccess((int)source - 1, 0);
}

static int free_memory(size_t *bytes) {
    size_t total;
    return yk_hip.hipMemGetInfo(bytes, &total);
}

static int allocate(yk_memory_kind kind, size_t size, void **address) {
    if (kind == YK_MEMORY_PINNED)
        return yk_hip.hipHostMalloc(address, size, hipHostMallocPortable | hipHostMallocMapped);
    if (kind == YK_MEMORY_SHARED)
        return yk_hip.hipMallocManaged(address, size, hipMemAttachGlobal);
    return yk_hip.hipMalloc(address, size);
}

static int deallocate(yk_memory_kind kind, void *address) {
    if (kind == YK_MEMORY_PINNED)
        return yk_hip.hipHostFree(address);
    return yk_hip.hipFree(address);
}

static int locate(void *address, yk_gpu_allocation *allocation) {
    union {
        hipPointerAttribute_t all;
        int type; /* The first field, which has had two names. */
    } found = {0};
    const hipError_t code = yk_hip.hipPointerGetAttributes(&found.all, address);
    if (code == hipErrorInvalidValue) { /* ROCm 5, for ordinary memory. */
        yk_gpu_dismiss(&yk_hip_driver, code);
        return 0;
    }
    if (code)
        return code;
    const int pinned = yk_hip.version >= YK_HIP_RELEASE(6, 0);
    allocation->device = found.all.device;
    if (found.all.isManaged)
        allocation->kind = YK_MEMORY_SHARED;
    else if (found.type >= pinned)
        allocation->kind = found.type == pinned ? YK_MEMORY_PINNED : YK_MEMORY_DEVICE;
    if (allocation->kind != YK_MEMORY_DEVICE)
        return 0;
    void *start = NULL;
    const hipError_t ranged = yk_hip.hipMemGetAddressRange(&start, &allocation->size, address);
    allocation->start = start;
    return ranged;
}

/* The runtime is never given a bundle: ROCm 5 aborts on one that has no code for the device. */
static int load(const void *image, void **module, char *log, size_t log_size) {
    int device = 0;
    char name[YK_HIP_ARCHITECTURE_SIZE];
    int code = yk_hip.hipGetDevice(&device);
    if (!code)
        code = yk_hip_architecture(device, name);
    if (code)
        return code;
    const size_t length = strcspn(name, ":");
    char architecture[YK_HIP_ARCHITECTURE_SIZE];
    snprintf(architecture, sizeof architecture, "%.*s", (int)length, name);
    const void *code_object = yk_code_object_choose(image, architecture, name + length);
    if (code_object)
        return yk_hip.hipModuleLoadData((hipModule_t *)module, code_object);
    snprintf(log, log_size, "the bundle has no code for %s", name);
    return hipErrorNoBinaryForGpu;
}

static int unload(void *module) {
    return yk_hip.hipModuleUnload(module);
}

static int find_function(void *module, const char *symbol, size_t local_bytes, void **function,
                         yk_function_limits *limits) {
    enum { GROUP, LOCAL, PRIVATE, REGISTERS, COUNT };
    static const hipFunction_attribute asked[COUNT] = {
        [GROUP] = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        [LOCAL] = HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        [PRIVATE] = HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
        [REGISTERS] = HIP_FUNC_ATTRIBUTE_NUM_REGS,
    };
    (void)local_bytes; /* Every function may use it all. */
    int values[COUNT];
    hipError_t code = yk_hip.hipModuleGetFunction((hipFunction_t *)function, module, symbol);
    for (size_t i = 0; !code && i < COUNT; i++)
        code = yk_hip.hipFuncGetAttribute(&values[i], asked[i], *function);
    if (!code)
        *limits = (yk_function_limits){.max_group_size = values[GROUP],
                                       .local_bytes = values[LOCAL],
                                       .private_bytes = values[PRIVATE],
                                       .registers = values[REGISTERS]};
    return code;
}

static int stream_create(void **stream) {
    return yk_hip.hipStreamCreateWithFlags((hipStream_t *)stream, hipStreamNonBlocking);
}

static int stream_destroy(void *stream) {
    return yk_hip.hipStreamDestroy(stream);
}

static int stream_wait(void *stream) {
    return yk_hip.hipStreamSynchronize(stream);
}

static int wait_all(void) {
    return yk_hip.hipDeviceSynchronize();
}

static int stream_binding(void *stream, yk_gpu_binding *binding) {
    const int device = yk_hip.hipGetStreamDeviceId(stream);
    *binding = (yk_gpu_binding)device + 1;
    return device < 0 ? hipErrorInvalidHandle : 0;
}

static int launch(void *stream, const yk_gpu_grid *grid) {
    return yk_hip.hipModuleLaunchKernel(
        grid->function, grid->groups[0], grid->groups[1], grid->groups[2], grid->group[0],
        grid->group[1], grid->group[2], grid->local_bytes, stream, grid->parameters, NULL);
}

static int copy(void *stream, void *to, const void *from, size_t size) {
    return yk_hip.hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream);
}

/* Left to find a pitched copy's direction, ROCm 5.6 to 6.0 mishandle an offset into pinned or
 * managed memory. */
static int find_direction(const yk_gpu_region *region, hipMemcpyKind *direction) {
    *direction = hipMemcpyDefault;
    if (yk_hip.version < YK_HIP_RELEASE(5, 6) || yk_hip.version >= YK_HIP_RELEASE(6, 1))
        return 0;
    yk_gpu_allocation to = {.kind = YK_MEMORY_HOST};
    yk_gpu_allocation from = {.kind = YK_MEMORY_HOST};
    int code = locate(region->to, &to);
    if (!code)
        code = locate((void *)region->from, &from);
    if (from.kind == YK_MEMORY_DEVICE)
        *direction = to.kind == YK_MEMORY_DEVICE ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost;
    else
        *direction = to.kind == YK_MEMORY_DEVICE ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
    return code;
}

static int copy_rows(void *stream, const yk_gpu_region *region) {
    hipMemcpyKind direction;
    const int code = find_direction(region, &direction);
    if (code)
        return code;
    return yk_hip.hipMemcpy2DAsync(region->to, region->to_pitch[0], region->from,
                                   region->from_pitch[0], region->extent[0], region->extent[1],
                                   direction, stream);
}

static int set(void *stream, void *to, uint32_t word, size_t word_size, size_t count) {
    if (word_size == 1)
        return yk_hip.hipMemsetD8Async(to, (unsigned char)word, count, stream);
    if (word_size == 2)
        return yk_hip.hipMemsetD16Async(to, (unsigned short)word, count, stream);
    return yk_hip.hipMemsetD32Async(to, (int)word, count, stream);
}

static int event_create(bool timed, void **event) {
    return yk_hip.hipEventCreateWithFlags((hipEvent_t *)event,
                                          timed ? hipEventDefault : hipEventDisableTiming);
}

static int event_destroy(void *event) {
    return yk_hip.hipEventDestroy(event);
}

static int event_record(void *stream, void *event) {
    return yk_hip.hipEventRecord(event, stream);
}

static int event_await(void *stream, void *event) {
    return yk_hip.hipStreamWaitEvent(stream, event, 0);
}

static int event_query(void *event) {
    return yk_hip.hipEventQuery(event);
}

/* hipEventSynchronize holds the event's lock while it waits, which would block every thread that
 * polls or awaits the event, and with it the work of other devices. */
static int event_wait(void *event) {
    const uint64_t start = yk_now_ns();
    for (;;) {
        const int code = yk_hip.exiting ? YK_GPU_SHUT_DOWN : event_query(event);
        if (code != YK_GPU_NOT_READY)
            return code;
        const uint64_t waited = yk_now_ns() - start;
        const uint64_t nap = YK_MIN(waited / NAP_SHARE, (uint64_t)LONGEST_NAP_NS);
        if (waited < SPIN_NS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)nap}, NULL);
    }
}

static int event_elapsed(void *start, void *end, float *milliseconds) {
    return yk_hip.hipEventElapsedTime(milliseconds, start, end);
}

const yk_gpu_driver yk_hip_driver = {
    .backend = YOKE_BACKEND_HIP,
    .explain = explain,
    .attribute = attribute,
    .retain = retain,
    .current = current,
    .make_current = make_current,
    .can_reach = can_reach,
    .reach = reach,
    .free_memory = free_memory,
    .alloc = allocate,
    .free = deallocate,
    .locate = locate,
    .load = load,
    .unload = unload,
    .function = find_function,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .wait_all = wait_all,
    .stream_binding = stream_binding,
    .launch = launch,
    .transfers = {.copy = copy, .copy_rows = copy_rows, .set = set},
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_await = event_await,
    .event_query = event_query,
    .event_wait = event_wait,
    .event_elapsed = event_elapsed,
    .graphs = &yk_hip_graphs,
    .pages = &yk_hip_pages,
};
