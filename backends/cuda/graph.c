/* The table of graph calls, on CUDA's driver API. */
#include "backends/cuda/api.h"

/* CUgraphEdgeData, which headers before 12.3 lack. */
typedef struct edge_kind {
    unsigned char from_port, to_port, type, reserved[5];
} edge_kind;

enum { PROGRAMMATIC_PORT = 1, PROGRAMMATIC_TYPE = 1 };

static int graph_create(void **graph) {
    return yk_cuda.cuGraphCreate((CUgraph *)graph, 0);
}

static CUDA_KERNEL_NODE_PARAMS node_of(const yk_gpu_grid *grid) {
    return (CUDA_KERNEL_NODE_PARAMS){.func = grid->function,
                                     .gridDimX = grid->groups[0],
                                     .gridDimY = grid->groups[1],
                                     .gridDimZ = grid->groups[2],
                                     .blockDimX = grid->group[0],
                                     .blockDimY = grid->group[1],
                                     .blockDimZ = grid->group[2],
                                     .sharedMemBytes = grid->local_bytes,
                                     .kernelParams = grid->parameters};
}

static int add_launch(yk_gpu_cursor *cursor, const yk_gpu_grid *grid) {
    const CUDA_KERNEL_NODE_PARAMS parameters = node_of(grid);
    CUgraphNode node = NULL;
    const CUresult code = yk_cuda.cuGraphAddKernelNode(
        &node, cursor->graph, (const CUgraphNode *)cursor->after, cursor->after_count, &parameters);
    return yk_gpu_advance(cursor, code, node);
}

/* Programmatic dependent launch. */
static int add_early_edge(void *graph, void *from, void *to) {
    const edge_kind kind = {.from_port = PROGRAMMATIC_PORT, .type = PROGRAMMATIC_TYPE};
    return yk_cuda.add_edges(graph, &(CUgraphNode){from}, &(CUgraphNode){to}, &kind, 1);
}

CUDA_MEMCPY3D yk_cuda_describe_copy(const yk_gpu_region *region) {
    const bool flat = region->extent[2] == 1;
    return (CUDA_MEMCPY3D){
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = (CUdeviceptr)region->from,
        .srcPitch = region->from_pitch[0],
        .srcHeight = flat ? region->extent[1] : region->from_pitch[1] / region->from_pitch[0],
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = (CUdeviceptr)region->to,
        .dstPitch = region->to_pitch[0],
        .dstHeight = flat ? region->extent[1] : region->to_pitch[1] / region->to_pitch[0],
        .WidthInBytes = region->extent[0],
        .Height = region->extent[1],
        .Depth = region->extent[2]};
}

static int add_region(void *place, const yk_gpu_region *region) {
    yk_gpu_cursor *cursor = place;
    const CUDA_MEMCPY3D parameters = yk_cuda_describe_copy(region);
    CUgraphNode node = NULL;
    const CUresult code =
        yk_cuda.cuGraphAddMemcpyNode(&node, cursor->graph, (const CUgraphNode *)cursor->after,
                                     cursor->after_count, &parameters, (CUcontext)cursor->binding);
    return yk_gpu_advance(cursor, code, node);
}

static int add_copy(void *place, void *to, const void *from, size_t size) {
    return add_region(place, &(yk_gpu_region){.to = to, .from = from, .extent = {size, 1, 1}});
}

static int add_words(yk_gpu_cursor *cursor, const CUDA_MEMSET_NODE_PARAMS *parameters) {
    CUgraphNode node = NULL;
    const CUresult code =
        yk_cuda.cuGraphAddMemsetNode(&node, cursor->graph, (const CUgraphNode *)cursor->after,
                                     cursor->after_count, parameters, (CUcontext)cursor->binding);
    return yk_gpu_advance(cursor, code, node);
}

static int add_set(void *place, void *to, uint32_t word, size_t word_size, size_t count) {
    return add_words(place, &(CUDA_MEMSET_NODE_PARAMS){.dst = (CUdeviceptr)to,
                                                       .value = word,
                                                       .elementSize = (unsigned)word_size,
                                                       .width = count,
                                                       .height = 1});
}

static int add_column(void *place, void *to, uint32_t word, size_t pitch, size_t count) {
    return add_words(place, &(CUDA_MEMSET_NODE_PARAMS){.dst = (CUdeviceptr)to,
                                                       .pitch = pitch,
                                                       .value = word,
                                                       .elementSize = sizeof word,
                                                       .width = 1,
                                                       .height = count});
}

static int graph_instantiate(void *graph, void **instance) {
    return yk_cuda.cuGraphInstantiateWithFlags((CUgraphExec *)instance, graph, 0);
}

static int graph_update(void *instance, void *node, const yk_gpu_grid *grid) {
    const CUDA_KERNEL_NODE_PARAMS parameters = node_of(grid);
    return yk_cuda.cuGraphExecKernelNodeSetParams(instance, node, &parameters);
}

static int graph_launch(void *stream, void *instance) {
    return yk_cuda.cuGraphLaunch(instance, stream);
}

static void graph_destroy(void *graph, void *instance) {
    if (instance)
        yk_cuda.cuGraphExecDestroy(instance);
    yk_cuda.cuGraphDestroy(graph);
}

const yk_gpu_graphs yk_cuda_graphs = {
    .create = graph_create,
    .add_launch = add_launch,
    .add_early_edge = add_early_edge,
    .instantiate = graph_instantiate,
    .update = graph_update,
    .launch = graph_launch,
    .destroy = graph_destroy,
    .transfers = {add_copy, add_region, add_region, add_set, add_column},
};
