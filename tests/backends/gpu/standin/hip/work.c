/* The stand-in libamdhip64.so.7: streams, events and graphs. */
#include "tests/backends/gpu/standin/engine.h"

#include <hip/hip_runtime_api.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    ENTER(CONTEXT);
    return flags <= hipStreamNonBlocking ? stream_create((void **)stream)
                                         : violation(INVALID_VALUE, "flags");
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    ENTER(CONTEXT);
    return stream_destroy(stream);
}

hipError_t hipDeviceSynchronize(void) {
    ENTER(CONTEXT);
    return device_synchronize();
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    ENTER(STARTED);
    return stream_synchronize(stream);
}

int hipGetStreamDeviceId(hipStream_t stream) {
    __attribute__((cleanup(call_end))) const int entered = call_begin(__func__, STARTED);
    return entered || object_check(stream, STREAM, false) ? -1 : ((object *)stream)->device;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    ENTER(CONTEXT);
    return flags ? violation(INVALID_VALUE, "flags") : stream_await(stream, event);
}

hipError_t hipModuleLaunchKernel(hipFunction_t handle, unsigned x, unsigned y, unsigned z,
                                 unsigned group_x, unsigned group_y, unsigned group_z,
                                 unsigned local_bytes, hipStream_t stream, void **parameters,
                                 void **extra) {
    ENTER(CONTEXT);
    if (((size_t)x * group_x | (size_t)y * group_y | (size_t)z * group_z) > UINT32_MAX)
        return violation(INVALID_VALUE, "2^32 or more work-items along one side");
    const grid launch = {
        (function *)handle, {x, y, z}, {group_x, group_y, group_z}, local_bytes, parameters};
    return extra ? violation(INVALID_VALUE, "extra") : stream_launch(stream, &launch);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
    ENTER(CONTEXT);
    return kind == hipMemcpyDefault
               ? stream_copy(stream, &(region){.to = to, .from = from, .extent = {size, 1, 1}})
               : violation(INVALID_VALUE, "the kind");
}

static bool is_on_device(const void *address) {
    const allocation *found = memory_find(address);
    return found && found->kind == DEVICE_MEMORY;
}

static bool is_inside_host_allocation(const void *address) {
    const allocation *found = memory_find(address);
    return found && found->kind != DEVICE_MEMORY && found->start != address;
}

static int check_direction(const void *to, const void *from, hipMemcpyKind kind) {
    if (kind != hipMemcpyDefault) {
        const bool to_device = kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice;
        const bool from_device = kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice;
        return to_device == is_on_device(to) && from_device == is_on_device(from)
                   ? 0
                   : violation(INVALID_VALUE, "the kind");
    }
    const size_t release = setting("STANDIN_RELEASE", 0);
    if (release >= 50600000 && release < 60100000 &&
        (is_inside_host_allocation(to) || is_inside_host_allocation(from)))
        return violation(INVALID_VALUE, "ROCm 5.6 to 6.0 need the direction of this copy");
    return 0;
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
    ENTER(CONTEXT);
    const region rows = {.to = to,
                         .from = from,
                         .extent = {width, height, 1},
                         .to_pitch = {to_pitch},
                         .from_pitch = {from_pitch}};
    TRY(check_direction(to, from, kind));
    return stream_copy(stream, &rows);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char word, size_t count,
                            hipStream_t stream) {
    ENTER(CONTEXT);
    return stream_set(stream, to, word, sizeof word, count);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short word, size_t count,
                             hipStream_t stream) {
    ENTER(CONTEXT);
    return stream_set(stream, to, word, sizeof word, count);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int word, size_t count, hipStream_t stream) {
    ENTER(CONTEXT);
    return stream_set(stream, to, word, sizeof word, count);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    ENTER(CONTEXT);
    return event_create(!(flags & hipEventDisableTiming), (void **)event);
}

hipError_t hipEventDestroy(hipEvent_t event) {
    ENTER(CONTEXT);
    return event_destroy(event);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    ENTER(CONTEXT);
    return event_record(event, stream);
}

hipError_t hipEventQuery(hipEvent_t event) {
    ENTER(CONTEXT);
    return event_finish(event, false);
}

/* As in the real runtime, other threads' calls on the event block until this one returns. */
hipError_t hipEventSynchronize(hipEvent_t event) {
    ENTER(CONTEXT);
    int code;
    while ((code = event_finish(event, false)) == NOT_READY)
        usleep(100);
    return code;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
    ENTER(CONTEXT);
    return event_elapsed(start, end, milliseconds);
}

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
    ENTER(CONTEXT);
    return flags ? violation(INVALID_VALUE, "flags") : graph_create((void **)graph);
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    ENTER(CONTEXT);
    return graph_destroy(graph, GRAPH);
}

static grid grid_of(const hipKernelNodeParams *node) {
    return (grid){node->func,
                  {node->gridDim.x, node->gridDim.y, node->gridDim.z},
                  {node->blockDim.x, node->blockDim.y, node->blockDim.z},
                  node->sharedMemBytes,
                  node->kernelParams};
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *after, size_t after_count,
                                 const hipKernelNodeParams *parameters) {
    ENTER(CONTEXT);
    const grid launch = grid_of(parameters);
    return graph_add(graph, (void *const *)after, after_count, &launch, (void **)node);
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *after, size_t after_count, void *to,
                                   const void *from, size_t size, hipMemcpyKind kind) {
    ENTER(CONTEXT);
    const region bytes = {.to = to, .from = from, .extent = {size, 1, 1}};
    TRY(check_direction(to, from, kind));
    return graph_add_region(graph, (void *const *)after, after_count, &bytes, (void **)node);
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *after, size_t after_count,
                                 const hipMemcpy3DParms *copy) {
    ENTER(CONTEXT);
    const region bytes = {
        .to = copy->dstPtr.ptr,
        .from = copy->srcPtr.ptr,
        .extent = {copy->extent.width, copy->extent.height, copy->extent.depth},
        .to_pitch = {copy->dstPtr.pitch, copy->dstPtr.pitch * copy->dstPtr.ysize},
        .from_pitch = {copy->srcPtr.pitch, copy->srcPtr.pitch * copy->srcPtr.ysize}};
    if (!copy->srcPtr.pitch || !copy->dstPtr.pitch)
        return violation(INVALID_VALUE, "a pitch of 0");
    TRY(check_direction(bytes.to, bytes.from, copy->kind));
    return graph_add_region(graph, (void *const *)after, after_count, &bytes, (void **)node);
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *after, size_t after_count,
                                 const hipMemsetParams *set) {
    ENTER(CONTEXT);
    if (set->height != 1 ||
        (set->elementSize != 1 && set->elementSize != 2 && set->elementSize != 4))
        return violation(INVALID_VALUE, "%zu rows of words of %u bytes", set->height,
                         set->elementSize);
    const region bytes = {.to = set->dst,
                          .extent = {set->width * set->elementSize, 1, 1},
                          .word = set->value,
                          .word_size = set->elementSize};
    return graph_add_region(graph, (void *const *)after, after_count, &bytes, (void **)node);
}

hipError_t hipGraphInstantiate(hipGraphExec_t *instance, hipGraph_t graph, hipGraphNode_t *culprit,
                               char *log, size_t log_size) {
    ENTER(CONTEXT);
    (void)culprit;
    return !log != !log_size ? violation(INVALID_VALUE, "the log")
                             : graph_instantiate(graph, (void **)instance);
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                           const hipKernelNodeParams *parameters) {
    ENTER(CONTEXT);
    (void)instance, (void)node, (void)parameters;
    return violation(INVALID_VALUE, "the real runtime crashes here when the device is full");
}

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
    ENTER(CONTEXT);
    return graph_destroy(instance, INSTANCE);
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
    ENTER(CONTEXT);
    return graph_launch(instance, stream);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
