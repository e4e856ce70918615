/* The stand-in libcuda.so.1: streams, events and graphs. */
#include "tests/backends/gpu/standin/engine.h"

#include <cuda.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* Like a driver of CUDA 11, it has only the first versions of these. */
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER(CONTEXT);
    return flags <= CU_STREAM_NON_BLOCKING ? stream_create((void **)stream)
                                           : violation(INVALID_VALUE, "flags");
}

CUresult cuStreamDestroy(CUstream stream) {
    ENTER(CONTEXT);
    return stream_destroy(stream);
}

CUresult cuCtxSynchronize(void) {
    ENTER(CONTEXT);
    return device_synchronize();
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER(STARTED);
    return stream_synchronize(stream);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    ENTER(STARTED);
    TRY(object_check(stream, STREAM, false));
    *context = (CUcontext)&gpus[((object *)stream)->device];
    return 0;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    ENTER(CONTEXT);
    return flags ? violation(INVALID_VALUE, "flags") : stream_await(stream, event);
}

CUresult cuLaunchKernel(CUfunction handle, unsigned x, unsigned y, unsigned z, unsigned group_x,
                        unsigned group_y, unsigned group_z, unsigned local_bytes, CUstream stream,
                        void **parameters, void **extra) {
    ENTER(CONTEXT);
    const grid launch = {
        (function *)handle, {x, y, z}, {group_x, group_y, group_z}, local_bytes, parameters};
    return extra ? violation(INVALID_VALUE, "extra") : stream_launch(stream, &launch);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    ENTER(CONTEXT);
    return stream_copy(stream,
                       &(region){.to = (char *)to, .from = (char *)from, .extent = {size, 1, 1}});
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    ENTER(CONTEXT);
    if (copy->srcMemoryType != CU_MEMORYTYPE_UNIFIED ||
        copy->dstMemoryType != CU_MEMORYTYPE_UNIFIED)
        return violation(INVALID_VALUE, "memory types");
    return stream_copy(stream, &(region){.to = (char *)copy->dstDevice,
                                         .from = (char *)copy->srcDevice,
                                         .extent = {copy->WidthInBytes, copy->Height, 1},
                                         .to_pitch = {copy->dstPitch},
                                         .from_pitch = {copy->srcPitch}});
}

static int region_of(const CUDA_MEMCPY3D *copy, region *bytes) {
    *bytes = (region){.to = (char *)copy->dstDevice,
                      .from = (char *)copy->srcDevice,
                      .extent = {copy->WidthInBytes, copy->Height, copy->Depth},
                      .to_pitch = {copy->dstPitch, copy->dstPitch * copy->dstHeight},
                      .from_pitch = {copy->srcPitch, copy->srcPitch * copy->srcHeight}};
    if (copy->srcMemoryType != CU_MEMORYTYPE_UNIFIED ||
        copy->dstMemoryType != CU_MEMORYTYPE_UNIFIED)
        return violation(INVALID_VALUE, "memory types");
    return copy->Height * copy->Depth > 1 && (!copy->srcPitch || !copy->dstPitch)
               ? violation(INVALID_VALUE, "rows without a pitch")
               : 0;
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    ENTER(CONTEXT);
    region bytes;
    TRY(region_of(copy, &bytes));
    return stream_copy(stream, &bytes);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char word, size_t count, CUstream stream) {
    ENTER(CONTEXT);
    return stream_set(stream, (void *)to, word, sizeof word, count);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short word, size_t count, CUstream stream) {
    ENTER(CONTEXT);
    return stream_set(stream, (void *)to, word, sizeof word, count);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream stream) {
    ENTER(CONTEXT);
    return stream_set(stream, (void *)to, word, sizeof word, count);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned word, size_t width,
                            size_t height, CUstream stream) {
    ENTER(CONTEXT);
    return stream_copy(stream, &(region){.to = (char *)to,
                                         .extent = {width * sizeof word, height, 1},
                                         .to_pitch = {pitch},
                                         .word = word,
                                         .word_size = sizeof word});
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER(CONTEXT);
    return event_create(!(flags & CU_EVENT_DISABLE_TIMING), (void **)event);
}

CUresult cuEventDestroy(CUevent event) {
    ENTER(CONTEXT);
    return event_destroy(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER(CONTEXT);
    return event_record(event, stream);
}

CUresult cuEventQuery(CUevent event) {
    ENTER(CONTEXT);
    return event_finish(event, false);
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER(CONTEXT);
    return event_finish(event, true);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(CONTEXT);
    return event_elapsed(start, end, milliseconds);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER(CONTEXT);
    return flags ? violation(INVALID_VALUE, "flags") : graph_create((void **)graph);
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER(CONTEXT);
    return graph_destroy(graph, GRAPH);
}

static grid grid_of(const CUDA_KERNEL_NODE_PARAMS *node) {
    return (grid){(function *)node->func,
                  {node->gridDimX, node->gridDimY, node->gridDimZ},
                  {node->blockDimX, node->blockDimY, node->blockDimZ},
                  node->sharedMemBytes,
                  node->kernelParams};
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t after_count, const CUDA_KERNEL_NODE_PARAMS *parameters) {
    ENTER(CONTEXT);
    const grid launch = grid_of(parameters);
    return graph_add(graph, (void *const *)after, after_count, &launch, (void **)node);
}

static int check_context(CUcontext context) {
    return context == (CUcontext)&gpus[current_gpu] ? 0 : violation(INVALID_CONTEXT, "the context");
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t after_count, const CUDA_MEMCPY3D *copy, CUcontext context) {
    ENTER(CONTEXT);
    region bytes;
    TRY(check_context(context));
    TRY(region_of(copy, &bytes));
    return graph_add_region(graph, (void *const *)after, after_count, &bytes, (void **)node);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t after_count, const CUDA_MEMSET_NODE_PARAMS *set,
                              CUcontext context) {
    ENTER(CONTEXT);
    TRY(check_context(context));
    if (set->elementSize != 1 && set->elementSize != 2 && set->elementSize != 4)
        return violation(INVALID_VALUE, "words of %u bytes", set->elementSize);
    const region bytes = {.to = (char *)set->dst,
                          .extent = {set->width * set->elementSize, set->height, 1},
                          .to_pitch = {set->height > 1 ? set->pitch : 0},
                          .word = set->value,
                          .word_size = set->elementSize};
    return graph_add_region(graph, (void *const *)after, after_count, &bytes, (void **)node);
}

/* Headers before 12.3 lack it. An edge's kind is 8 bytes: two ports, a type, and zeros. */
CUresult add_edges(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, const char *kinds,
                   size_t count) __asm__("cuGraphAddDependencies_v2");

CUresult add_edges(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, const char *kinds,
                   size_t count) {
    ENTER(CONTEXT);
    if (count != 1 || memcmp(kinds, (char[8]){1, 0, 1}, 8) != 0)
        return violation(INVALID_VALUE, "the stand-in takes one programmatic edge");
    return graph_add_early_edge(graph, *from, *to);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph,
                                     unsigned long long flags) {
    ENTER(CONTEXT);
    return flags ? violation(INVALID_VALUE, "flags") : graph_instantiate(graph, (void **)instance);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *parameters) {
    ENTER(CONTEXT);
    const grid launch = grid_of(parameters);
    return graph_update(instance, node, &launch);
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
    ENTER(CONTEXT);
    return graph_destroy(instance, INSTANCE);
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
    ENTER(CONTEXT);
    return graph_launch(instance, stream);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
