/* The table of GPU calls, on CUDA's driver API. */
#include "backends/cuda/api.h"

#include "core/base/error.h"

/* The driver's default number of hardware queues; further streams would share them. */
enum { STREAMS = 8 };

/* Hopper was the first to start a kernel before its predecessor has ended. */
enum { EARLY_START_MAJOR = 9 };

static void explain(int code, const char **name, const char **text) {
    yk_cuda.cuGetErrorName((CUresult)code, name);
    yk_cuda.cuGetErrorString((CUresult)code, text);
}

static int attribute(int device, int number, int *value) {
    return yk_cuda.cuDeviceGetAttribute(value, (CUdevice_attribute)number, device);
}

static int retain(int device, yk_gpu_binding *binding, yk_gpu_limits *limits, yk_traits *traits) {
    enum {
        GRID_X,
        GRID_Y,
        GRID_Z,
        LOCAL,
        LOCAL_OPT_IN,
        PITCH,
        WARP,
        INTEGRATED,
        PAGEABLE,
        MAJOR,
        COUNT
    };
    static const CUdevice_attribute asked[COUNT] = {
        [GRID_X] = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
        [GRID_Y] = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
        [GRID_Z] = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
        [LOCAL] = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
        [LOCAL_OPT_IN] = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        [PITCH] = CU_DEVICE_ATTRIBUTE_MAX_PITCH,
        [WARP] = CU_DEVICE_ATTRIBUTE_WARP_SIZE,
        [INTEGRATED] = CU_DEVICE_ATTRIBUTE_INTEGRATED,
        [PAGEABLE] = CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
        [MAJOR] = CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
    };
    int values[COUNT];
    CUcontext context = NULL;
    CUresult code = CUDA_SUCCESS;
    for (size_t i = 0; !code && i < COUNT; i++)
        code = yk_cuda.cuDeviceGetAttribute(&values[i], asked[i], device);
    if (!code)
        code = yk_cuda.cuDevicePrimaryCtxRetain(&context, device);
    if (code)
        return code;
    *binding = (yk_gpu_binding)context;
    *limits =
        (yk_gpu_limits){.grid = {values[GRID_X], values[GRID_Y], values[GRID_Z]},
                        .items = SIZE_MAX,
                        .local_bytes = YK_MAX(values[LOCAL], values[LOCAL_OPT_IN]),
                        .pitch = values[PITCH],
                        .sub_group_size = values[WARP],
                        .largest_mapping = SIZE_MAX,
                        .graphs = true,
                        .early_starts = values[MAJOR] >= EARLY_START_MAJOR && yk_cuda.add_edges};
    traits->streams = STREAMS;
    traits->page_size = yk_cuda_page_size(device);
    traits->profiled = yk_cuda_is_profiled();
    traits->host_memory = values[INTEGRATED] && values[PAGEABLE];
    return 0;
}

static void release(int device) {
    yk_cuda.cuDevicePrimaryCtxRelease(device);
}

static int current(yk_gpu_binding *binding) {
    CUcontext context = NULL;
    const CUresult code = yk_cuda.cuCtxGetCurrent(&context);
    *binding = (yk_gpu_binding)context;
    return code;
}

static int make_current(yk_gpu_binding binding) {
    return yk_cuda.cuCtxSetCurrent((CUcontext)binding);
}

static int can_reach(int device, int source, int *reaches) {
    return yk_cuda.cuDeviceCanAccessPeer(reaches, device, source);
}

static int reach(yk_gpu_binding source) {
    return yk_cuda.cuCtxEnablePeerAccess((CUcontext)source, 0);
}

static int free_memory(size_t *bytes) {
    size_t total;
    return yk_cuda.cuMemGetInfo(bytes, &total);
}

static int allocate(yk_memory_kind kind, size_t size, void **address) {
    if (kind == YK_MEMORY_PINNED)
        return yk_cuda.cuMemHostAlloc(address, size,
                                      CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr pointer = 0;
    const CUresult code = kind == YK_MEMORY_SHARED
                              ? yk_cuda.cuMemAllocManaged(&pointer, size, CU_MEM_ATTACH_GLOBAL)
                              : yk_cuda.cuMemAlloc(&pointer, size);
    *address = (void *)pointer;
    return code;
}

static int deallocate(yk_memory_kind kind, void *address) {
    if (kind == YK_MEMORY_PINNED)
        return yk_cuda.cuMemFreeHost(address);
    return yk_cuda.cuMemFree((CUdeviceptr)address);
}

/* For an address that it does not know, this call succeeds and gives zeros. */
static int locate(void *address, yk_gpu_allocation *allocation) {
    unsigned type = 0;
    unsigned managed = 0;
    CUdeviceptr start = 0;
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&type, &managed, &allocation->device, &start, &allocation->size};
    const CUresult code =
        yk_cuda.cuPointerGetAttributes(YK_COUNT(asked), asked, answers, (CUdeviceptr)address);
    allocation->start = (char *)start;
    if (managed)
        allocation->kind = YK_MEMORY_SHARED;
    else if (type)
        allocation->kind = type == CU_MEMORYTYPE_HOST ? YK_MEMORY_PINNED : YK_MEMORY_DEVICE;
    return code;
}

static int load(const void *image, void **module, char *log, size_t log_size) {
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(log_size - 1)};
    return yk_cuda.cuModuleLoadDataEx((CUmodule *)module, image, YK_COUNT(options), options,
                                      values);
}

static int unload(void *module) {
    return yk_cuda.cuModuleUnload(module);
}

static int find_function(void *module, const char *symbol, size_t local_bytes, void **function,
                         yk_function_limits *limits) {
    enum { GROUP, LOCAL, PRIVATE, REGISTERS, COUNT };
    static const CUfunction_attribute asked[COUNT] = {
        [GROUP] = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        [LOCAL] = CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        [PRIVATE] = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
        [REGISTERS] = CU_FUNC_ATTRIBUTE_NUM_REGS,
    };
    int values[COUNT];
    CUresult code = yk_cuda.cuModuleGetFunction((CUfunction *)function, module, symbol);
    for (size_t i = 0; !code && i < COUNT; i++)
        code = yk_cuda.cuFuncGetAttribute(&values[i], asked[i], *function);
    if (code)
        return code;
    *limits = (yk_function_limits){.max_group_size = values[GROUP],
                                   .local_bytes = values[LOCAL],
                                   .private_bytes = values[PRIVATE],
                                   .registers = values[REGISTERS]};
    /* Without this a launch gets at most 48 KiB. It reserves nothing. */
    return yk_cuda.cuFuncSetAttribute(*function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      (int)local_bytes - values[LOCAL]);
}

/* It does not synchronise with the application's default stream. */
static int stream_create(void **stream) {
    return yk_cuda.cuStreamCreate((CUstream *)stream, CU_STREAM_NON_BLOCKING);
}

static int stream_destroy(void *stream) {
    return yk_cuda.cuStreamDestroy(stream);
}

static int stream_wait(void *stream) {
    return yk_cuda.cuStreamSynchronize(stream);
}

static int wait_all(void) {
    return yk_cuda.cuCtxSynchronize();
}

static int stream_binding(void *stream, yk_gpu_binding *binding) {
    CUcontext context = NULL;
    const CUresult code = yk_cuda.cuStreamGetCtx(stream, &context);
    *binding = (yk_gpu_binding)context;
    return code;
}

static int launch(void *stream, const yk_gpu_grid *grid) {
    return yk_cuda.cuLaunchKernel(grid->function, grid->groups[0], grid->groups[1], grid->groups[2],
                                  grid->group[0], grid->group[1], grid->group[2], grid->local_bytes,
                                  stream, grid->parameters, NULL);
}

static int copy(void *stream, void *to, const void *from, size_t size) {
    return yk_cuda.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, size, stream);
}

static int copy_rows(void *stream, const yk_gpu_region *region) {
    const CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .srcDevice = (CUdeviceptr)region->from,
                                .srcPitch = region->from_pitch[0],
                                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .dstDevice = (CUdeviceptr)region->to,
                                .dstPitch = region->to_pitch[0],
                                .WidthInBytes = region->extent[0],
                                .Height = region->extent[1]};
    return yk_cuda.cuMemcpy2DAsync(&rows, stream);
}

static int copy_slices(void *stream, const yk_gpu_region *region) {
    const CUDA_MEMCPY3D slices = yk_cuda_describe_copy(region);
    return yk_cuda.cuMemcpy3DAsync(&slices, stream);
}

static int set(void *stream, void *to, uint32_t word, size_t word_size, size_t count) {
    if (word_size == 1)
        return yk_cuda.cuMemsetD8Async((CUdeviceptr)to, (unsigned char)word, count, stream);
    if (word_size == 2)
        return yk_cuda.cuMemsetD16Async((CUdeviceptr)to, (unsigned short)word, count, stream);
    return yk_cuda.cuMemsetD32Async((CUdeviceptr)to, word, count, stream);
}

static int set_column(void *stream, void *to, uint32_t word, size_t pitch, size_t count) {
    return yk_cuda.cuMemsetD2D32Async((CUdeviceptr)to, pitch, word, 1, count, stream);
}

static int event_create(bool timed, void **event) {
    return yk_cuda.cuEventCreate((CUevent *)event,
                                 timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
}

static int event_destroy(void *event) {
    return yk_cuda.cuEventDestroy(event);
}

static int event_record(void *stream, void *event) {
    return yk_cuda.cuEventRecord(event, stream);
}

static int event_await(void *stream, void *event) {
    return yk_cuda.cuStreamWaitEvent(stream, event, 0);
}

static int event_query(void *event) {
    return yk_cuda.cuEventQuery(event);
}

static int event_wait(void *event) {
    return yk_cuda.cuEventSynchronize(event);
}

static int event_elapsed(void *start, void *end, float *milliseconds) {
    return yk_cuda.cuEventElapsedTime(milliseconds, start, end);
}

const yk_gpu_driver yk_cuda_driver = {
    .backend = YOKE_BACKEND_CUDA,
    .explain = explain,
    .attribute = attribute,
    .retain = retain,
    .release = release,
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
    .transfers = {copy, copy_rows, copy_slices, set, set_column},
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_await = event_await,
    .event_query = event_query,
    .event_wait = event_wait,
    .event_elapsed = event_elapsed,
    .graphs = &yk_cuda_graphs,
    .pages = &yk_cuda_pages,
};
