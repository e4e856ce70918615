/* A run of launches as one chain of kernel nodes. */
#include "backends/common/gpu/launch.h"

#include <stdlib.h>

typedef struct chain {
    const yk_gpu_context *context;
    void *graph; /* Kept, because an update names a node of it. */
    void *instance;
    size_t updates;
    void *nodes[];
} chain;

static yoke_status pack_node(const yk_gpu_context *context, const yk_launch *launch,
                             yk_gpu_packed *packed) {
    YK_TRY(yk_gpu_pack(context, launch, packed));
    if (!packed->pieces.whole)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a launch of several grids is no graph node");
    return YOKE_SUCCESS;
}

static yoke_status checked(const chain *graph, int code) {
    return code ? yk_gpu_fail(graph->context->driver, code, "building a graph") : YOKE_SUCCESS;
}

static yoke_status build(chain *graph, const yk_graph_node *nodes, size_t count) {
    const yk_gpu_driver *driver = graph->context->driver;
    void *handle = NULL;
    YK_TRY(checked(graph, driver->graph_create(&handle)));
    graph->graph = handle;
    for (size_t i = 0; i < count; i++) {
        yk_gpu_packed packed;
        if (nodes[i].kind != YK_WORK_LAUNCH)
            return yoke_fail(YOKE_ERROR_UNSUPPORTED, "only launches are graph nodes");
        YK_TRY(pack_node(graph->context, &nodes[i].launch, &packed));
        YK_TRY(checked(graph, driver->graph_add(graph->graph, i ? graph->nodes[i - 1] : NULL,
                                                &packed.grid, &graph->nodes[i])));
    }
    YK_TRY(checked(graph, driver->graph_instantiate(graph->graph, &handle)));
    graph->instance = handle;
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_graph_create(yk_context *context, const yk_graph_node *nodes, size_t count,
                                yk_graph **graph) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    if (!own->limits.graphs)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "this driver's graphs are not used");
    chain *created = calloc(1, sizeof *created + count * sizeof(void *));
    if (!created)
        return yk_out_of_memory();
    created->context = own;
    yk_gpu_binding before;
    yoke_status status = checked(created, yk_gpu_enter(own, &before));
    if (!status)
        status = build(created, nodes, count);
    yk_gpu_leave(own, before);
    if (status)
        yk_gpu_graph_destroy((yk_graph *)created);
    else
        *graph = (yk_graph *)created;
    return status;
}

yoke_status yk_gpu_graph_update(yk_graph *graph, size_t index, const yk_launch *launch) {
    chain *own = (chain *)graph;
    const yk_gpu_context *context = own->context;
    if (++own->updates > context->limits.graph_updates)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the graph has been updated too often");
    yk_gpu_packed packed;
    YK_TRY(pack_node(context, launch, &packed));
    yk_gpu_binding before;
    int code = yk_gpu_enter(context, &before);
    if (!code)
        code = context->driver->graph_update(own->instance, own->nodes[index], &packed.grid);
    return yk_gpu_finish(context, before, code, "updating a graph");
}

yoke_status yk_gpu_graph_launch(yk_stream *stream, yk_graph *graph) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->context, &before);
    if (!code)
        code = own->context->driver->graph_launch(own->handle, ((chain *)graph)->instance);
    return yk_gpu_finish(own->context, before, code, "launching a graph");
}

void yk_gpu_graph_destroy(yk_graph *graph) {
    chain *own = (chain *)graph;
    yk_gpu_binding before;
    if (!yk_gpu_enter(own->context, &before) && own->graph)
        own->context->driver->graph_destroy(own->graph, own->instance);
    yk_gpu_leave(own->context, before);
    free(own);
}
