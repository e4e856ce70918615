/* Graphs. Their nodes run level by level, and within a level last to first, so that a dependency
 * that was left out shows in the result. */
#include "backends/sim/sim.h"

#include <stdlib.h>
#include <string.h>

enum { VALUE_ALIGNMENT = 16 };

typedef struct sim_node {
    yk_graph_node work;
    void *storage; /* What `work` points to, apart from `after`. */
    size_t level;  /* The nodes on the longest path before it. */
    uint64_t end_ns;
} sim_node;

typedef struct sim_graph {
    size_t count;
    sim_node **order;
    uint32_t *edges;
    sim_node nodes[];
} sim_graph;

static size_t aligned(size_t size) {
    return (size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
}

static yoke_status keep_launch(sim_node *node, const yk_launch *launch) {
    const size_t values_size = aligned((launch->value_count + 1) * sizeof(yk_value));
    size_t size = values_size;
    for (size_t i = 0; i < launch->value_count; i++)
        size += launch->values[i].kind == YK_VALUE_BYTES ? aligned(launch->values[i].size) : 0;
    yk_value *values = aligned_alloc(VALUE_ALIGNMENT, size);
    if (!values)
        return yk_out_of_memory();
    char *bytes = (char *)values + values_size;
    for (size_t i = 0; i < launch->value_count; i++) {
        values[i] = launch->values[i];
        if (values[i].kind == YK_VALUE_BYTES) {
            values[i].bytes = memcpy(bytes, values[i].bytes, values[i].size);
            bytes += aligned(values[i].size);
        }
    }
    free(node->storage);
    node->storage = values;
    node->work.launch = *launch;
    node->work.launch.values = values;
    return YOKE_SUCCESS;
}

static yoke_status keep_node(sim_node *node, const yk_graph_node *given) {
    node->work = *given;
    if (given->kind == YK_WORK_LAUNCH)
        return keep_launch(node, &given->launch);
    if (given->kind == YK_WORK_FILL) {
        node->storage = malloc(given->fill.pattern_size);
        if (!node->storage)
            return yk_out_of_memory();
        node->work.fill.pattern =
            memcpy(node->storage, given->fill.pattern, given->fill.pattern_size);
    }
    return YOKE_SUCCESS;
}

static int by_level_then_last(const void *first, const void *second) {
    const sim_node *a = *(sim_node *const *)first;
    const sim_node *b = *(sim_node *const *)second;
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    return (a < b) - (a > b);
}

static yoke_status build(sim_graph *graph, const yk_graph_node *nodes) {
    size_t edge_count = 0;
    for (size_t i = 0; i < graph->count; i++)
        edge_count += nodes[i].after_count;
    graph->edges = calloc(edge_count + 1, sizeof *graph->edges);
    graph->order = (sim_node **)calloc(graph->count + 1, sizeof(sim_node *));
    if (!graph->edges || !graph->order)
        return yk_out_of_memory();
    uint32_t *edge = graph->edges;
    for (size_t i = 0; i < graph->count; i++) {
        sim_node *node = graph->order[i] = &graph->nodes[i];
        YK_TRY(keep_node(node, &nodes[i]));
        node->work.after = edge;
        for (size_t k = 0; k < nodes[i].after_count; k++, edge++) {
            *edge = nodes[i].after[k];
            node->level = YK_MAX(node->level, graph->nodes[*edge].level + 1);
        }
    }
    qsort((void *)graph->order, graph->count, sizeof(sim_node *), by_level_then_last);
    return YOKE_SUCCESS;
}

yoke_status yk_sim_graph_create(yk_context *context, const yk_graph_node *nodes, size_t count,
                                yk_graph **graph) {
    if (!((yk_sim_context *)context)->device->graphs)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the device's file does not ask for \"graphs\"");
    sim_graph *made = calloc(1, sizeof *made + count * sizeof *made->nodes);
    if (!made)
        return yk_out_of_memory();
    made->count = count;
    const yoke_status status = build(made, nodes);
    if (status)
        yk_sim_graph_destroy((yk_graph *)made);
    else
        *graph = (yk_graph *)made;
    return status;
}

yoke_status yk_sim_graph_update(yk_graph *graph, size_t index, const yk_launch *launch) {
    return keep_launch(&((sim_graph *)graph)->nodes[index], launch);
}

static yoke_status run_node(yk_stream *stream, const yk_graph_node *work) {
    if (work->kind == YK_WORK_LAUNCH)
        return yk_sim_launch(stream, &work->launch);
    return work->kind == YK_WORK_COPY ? yk_sim_copy(stream, &work->copy)
                                      : yk_sim_fill(stream, &work->fill);
}

/* Each node runs in the stream, whose time is set back to the moment at which that node is ready.
 */
yoke_status yk_sim_graph_launch(yk_stream *stream, yk_graph *graph) {
    yk_sim_stream *sim = (yk_sim_stream *)stream;
    const sim_graph *own = (sim_graph *)graph;
    const uint64_t start_ns = sim->time_ns;
    uint64_t end_ns = start_ns;
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < own->count && !status; i++) {
        sim_node *node = own->order[i];
        sim->time_ns = start_ns;
        for (size_t k = 0; k < node->work.after_count; k++)
            sim->time_ns = YK_MAX(sim->time_ns, own->nodes[node->work.after[k]].end_ns);
        status = run_node(stream, &node->work);
        node->end_ns = sim->time_ns;
        end_ns = YK_MAX(end_ns, node->end_ns);
    }
    sim->time_ns = end_ns;
    return status;
}

void yk_sim_graph_destroy(yk_graph *graph) {
    sim_graph *own = (sim_graph *)graph;
    for (size_t i = 0; i < own->count; i++)
        free(own->nodes[i].storage);
    free((void *)own->order);
    free(own->edges);
    free(own);
}
