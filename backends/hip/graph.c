/* The table of graph calls, on the HIP runtime. It has no update: for each one the runtime takes
 * device memory without checking that it got any, and so crashes when the GPU is full. */
#include "backends/hip/api.h"

static int graph_create(void **graph) {
    return yk_hip.hipGraphCreate((hipGraph_t *)graph, 0);
}

static int add_launch(yk_gpu_cursor *cursor, const yk_gpu_grid *grid) {
    const hipKernelNodeParams parameters = {
        .func = grid->function,
        .gridDim = {grid->groups[0], grid->groups[1], grid->groups[2]},
        .blockDim = {grid->group[0], grid->group[1], grid->group[2]},
        .sharedMemBytes = grid->local_bytes,
        .kernelParams = grid->parameters};
    hipGraphNode_t node = NULL;
    const hipError_t code =
        yk_hip.hipGraphAddKernelNode(&node, cursor->graph, (const hipGraphNode_t *)cursor->after,
                                     cursor->after_count, &parameters);
    return yk_gpu_advance(cursor, code, node);
}

static int add_copy(void *place, void *to, const void *from, size_t size) {
    yk_gpu_cursor *cursor = place;
    hipGraphNode_t node = NULL;
    const hipError_t code = yk_hip.hipGraphAddMemcpyNode1D(
        &node, cursor->graph, (const hipGraphNode_t *)cursor->after, cursor->after_count, to, from,
        size, hipMemcpyDeviceToDevice);
    return yk_gpu_advance(cursor, code, node);
}

static int add_rows(void *place, const yk_gpu_region *region) {
    yk_gpu_cursor *cursor = place;
    const size_t width = region->extent[0];
    const size_t rows = region->extent[1];
    const hipMemcpy3DParms parameters = {
        .srcPtr = {(void *)region->from, region->from_pitch[0], width, rows},
        .dstPtr = {region->to, region->to_pitch[0], width, rows},
        .extent = {width, rows, 1},
        .kind = hipMemcpyDeviceToDevice};
    hipGraphNode_t node = NULL;
    const hipError_t code =
        yk_hip.hipGraphAddMemcpyNode(&node, cursor->graph, (const hipGraphNode_t *)cursor->after,
                                     cursor->after_count, &parameters);
    return yk_gpu_advance(cursor, code, node);
}

static int add_set(void *place, void *to, uint32_t word, size_t word_size, size_t count) {
    yk_gpu_cursor *cursor = place;
    const hipMemsetParams parameters = {
        .dst = to, .elementSize = (unsigned)word_size, .height = 1, .value = word, .width = count};
    hipGraphNode_t node = NULL;
    const hipError_t code =
        yk_hip.hipGraphAddMemsetNode(&node, cursor->graph, (const hipGraphNode_t *)cursor->after,
                                     cursor->after_count, &parameters);
    return yk_gpu_advance(cursor, code, node);
}

static int graph_instantiate(void *graph, void **instance) {
    return yk_hip.hipGraphInstantiate((hipGraphExec_t *)instance, graph, NULL, NULL, 0);
}

static int graph_launch(void *stream, void *instance) {
    return yk_hip.hipGraphLaunch(instance, stream);
}

static void graph_destroy(void *graph, void *instance) {
    if (instance)
        (void)yk_hip.hipGraphExecDestroy(instance);
    (void)yk_hip.hipGraphDestroy(graph);
}

const yk_gpu_graphs yk_hip_graphs = {
    .create = graph_create,
    .add_launch = add_launch,
    .instantiate = graph_instantiate,
    .launch = graph_launch,
    .destroy = graph_destroy,
    .transfers = {.copy = add_copy, .copy_rows = add_rows, .set = add_set},
};
