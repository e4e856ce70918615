/* Graphs. A launch is one of the driver's nodes; a copy or fill may be a short chain of them. */
#include "backends/common/gpu/launch.h"

#include <stdlib.h>

/* A copy that would take more of the driver's nodes is cheaper in a stream. */
enum { LONGEST_CHAIN = 256 };

typedef struct gpu_graph {
    const yk_gpu_context *context;
    void *handle; /* Kept, because an update names a node of it. */
    void *instance;
    void *last[]; /* For each of our nodes, the last of the driver's. */
} gpu_graph;

static yoke_status checked(const gpu_graph *graph, int code) {
    return code ? yk_gpu_fail(graph->context->driver, code, "building a graph") : YOKE_SUCCESS;
}

static yoke_status pack_node(const yk_gpu_context *context, const yk_launch *launch,
                             yk_gpu_packed *packed) {
    YK_TRY(yk_gpu_pack(context, launch, packed));
    if (!packed->pieces.whole)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a launch of several grids is no graph node");
    return YOKE_SUCCESS;
}

static yoke_status add_launch(const gpu_graph *graph, yk_gpu_cursor *cursor,
                              const yk_launch *launch, bool early) {
    const yk_gpu_graphs *calls = graph->context->driver->graphs;
    void *previous = early ? cursor->after[0] : NULL;
    yk_gpu_packed packed;
    YK_TRY(pack_node(graph->context, launch, &packed));
    if (early)
        cursor->after_count = 0;
    YK_TRY(checked(graph, calls->add_launch(cursor, &packed.grid)));
    return early ? checked(graph, calls->add_early_edge(graph->handle, previous, cursor->node))
                 : YOKE_SUCCESS;
}

/* The drivers restrict nodes on ordinary, pinned and managed memory, each in its own way. */
static bool is_on_device(yk_memory memory) {
    return memory.kind == YK_MEMORY_DEVICE || memory.kind == YK_MEMORY_BUFFER;
}

static yoke_status add_transfer(const gpu_graph *graph, yk_gpu_cursor *cursor,
                                const yk_graph_node *node) {
    const yk_gpu_sink sink = {graph->context, &graph->context->driver->graphs->transfers, cursor};
    if (node->kind == YK_WORK_COPY && is_on_device(node->copy.to.memory) &&
        is_on_device(node->copy.from.memory))
        return checked(graph, yk_gpu_emit_copy(&sink, &node->copy));
    if (node->kind == YK_WORK_FILL && is_on_device(node->fill.to) && node->fill.size)
        return checked(graph, yk_gpu_emit_fill(&sink, &node->fill));
    return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a graph copies and fills only the device's memory");
}

/* `after` has room for the node's dependencies. */
static yoke_status add_node(gpu_graph *graph, const yk_graph_node *nodes, size_t index,
                            void **after) {
    const yk_graph_node *node = &nodes[index];
    for (size_t i = 0; i < node->after_count; i++)
        after[i] = graph->last[node->after[i]];
    yk_gpu_cursor cursor = {.graph = graph->handle,
                            .binding = graph->context->binding,
                            .after = node->after_count ? after : NULL,
                            .after_count = node->after_count,
                            .nodes_left = LONGEST_CHAIN};
    const bool early = node->starts_early && graph->context->limits.early_starts &&
                       node->after_count == 1 && nodes[node->after[0]].kind == YK_WORK_LAUNCH;
    YK_TRY(node->kind == YK_WORK_LAUNCH ? add_launch(graph, &cursor, &node->launch, early)
                                        : add_transfer(graph, &cursor, node));
    graph->last[index] = cursor.node;
    return YOKE_SUCCESS;
}

static yoke_status build(gpu_graph *graph, const yk_graph_node *nodes, size_t count, void **after) {
    const yk_gpu_graphs *calls = graph->context->driver->graphs;
    void *made = NULL; /* A call that fails leaves its output undefined. */
    YK_TRY(checked(graph, calls->create(&made)));
    graph->handle = made;
    for (size_t i = 0; i < count; i++)
        YK_TRY(add_node(graph, nodes, i, after));
    YK_TRY(checked(graph, calls->instantiate(graph->handle, &made)));
    graph->instance = made;
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_graph_create(yk_context *context, const yk_graph_node *nodes, size_t count,
                                yk_graph **graph) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    if (!own->limits.graphs)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "this driver's graphs are not used");
    /* The second half of `last` lists the dependencies of the node that is being added. */
    gpu_graph *created = calloc(1, sizeof *created + 2 * count * sizeof(void *));
    if (!created)
        return yk_out_of_memory();
    created->context = own;
    yk_gpu_binding before;
    yoke_status status = checked(created, yk_gpu_enter(own, &before));
    if (!status)
        status = build(created, nodes, count, created->last + count);
    yk_gpu_leave(own, before);
    if (status)
        yk_gpu_graph_destroy((yk_graph *)created);
    else
        *graph = (yk_graph *)created;
    return status;
}

yoke_status yk_gpu_graph_update(yk_graph *graph, size_t index, const yk_launch *launch) {
    const gpu_graph *own = (gpu_graph *)graph;
    const yk_gpu_context *context = own->context;
    yk_gpu_packed packed;
    YK_TRY(pack_node(context, launch, &packed));
    yk_gpu_binding before;
    int code = yk_gpu_enter(context, &before);
    if (!code)
        code = context->driver->graphs->update(own->instance, own->last[index], &packed.grid);
    return yk_gpu_finish(context, before, code, "updating a graph");
}

yoke_status yk_gpu_graph_launch(yk_stream *stream, yk_graph *graph) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->context, &before);
    if (!code)
        code = own->context->driver->graphs->launch(own->handle, ((gpu_graph *)graph)->instance);
    return yk_gpu_finish(own->context, before, code, "launching a graph");
}

void yk_gpu_graph_destroy(yk_graph *graph) {
    gpu_graph *own = (gpu_graph *)graph;
    yk_gpu_binding before;
    if (!yk_gpu_enter(own->context, &before) && own->handle)
        own->context->driver->graphs->destroy(own->handle, own->instance);
    yk_gpu_leave(own->context, before);
    free(own);
}
