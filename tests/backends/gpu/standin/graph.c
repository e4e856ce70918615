/* Graphs. Of the nodes whose dependencies have run, the one that was added last runs next, so a
 * dependency that was left out shows in the result. */
#include "tests/backends/gpu/standin/engine.h"

#include <stdlib.h>

typedef struct graph_edge {
    struct graph_node *from;
    struct graph_edge *next;
} graph_edge;

typedef struct graph_node {
    grid *launch; /* Or else `bytes`. */
    region bytes;
    graph_edge *edges;
    bool placed;                       /* While an instance is being made. */
    const struct graph_node *original; /* In an instance, the node that it was made from. */
    struct graph_node *next;
} graph_node;

typedef struct node_list {
    object head;
    const object *source; /* Of an instance. */
    graph_node *first;    /* The newest of a graph; the first to run of an instance. */
} node_list;

static _Atomic size_t early_edges;

size_t standin_early_edges(void) {
    return early_edges;
}

static int insert(graph_node **link, const grid *launch, const region *bytes,
                  const graph_node *original) {
    grid *copy = NULL;
    TRY(launch ? grid_capture(launch, &copy) : region_check(bytes));
    graph_node *node = malloc(sizeof *node);
    if (!node)
        abort();
    *node = (graph_node){.launch = copy, .bytes = *bytes, .original = original, .next = *link};
    *link = node;
    return 0;
}

int graph_create(void **graph) {
    *graph = object_create(GRAPH, sizeof(node_list));
    return 0;
}

/* Only an older node can be depended on, which rules out cycles. */
static int add_edge(graph_node *from, graph_node *to) {
    const graph_node *older = to->next;
    while (older && older != from)
        older = older->next;
    if (!older)
        return violation(INVALID_VALUE, "a dependency is no earlier node of the graph");
    for (const graph_edge *edge = to->edges; edge; edge = edge->next) {
        if (edge->from == from)
            return violation(INVALID_VALUE, "a dependency is given twice");
    }
    graph_edge *edge = malloc(sizeof *edge);
    if (!edge)
        abort();
    *edge = (graph_edge){from, to->edges};
    to->edges = edge;
    return 0;
}

static int add_node(node_list *graph, void *const *after, size_t after_count, const grid *launch,
                    const region *bytes, void **node) {
    TRY(object_check(graph, GRAPH, true));
    TRY(insert(&graph->first, launch, bytes, NULL));
    for (size_t i = 0; i < after_count; i++)
        TRY(add_edge(after[i], graph->first));
    *node = graph->first;
    return 0;
}

int graph_add(void *graph, void *const *after, size_t after_count, const grid *launch,
              void **node) {
    return add_node(graph, after, after_count, launch, &(region){0}, node);
}

static bool is_on_device(const void *address) {
    const allocation *found = memory_find(address);
    return found && found->kind == DEVICE_MEMORY;
}

int graph_add_region(void *graph, void *const *after, size_t after_count, const region *bytes,
                     void **node) {
    if (!is_on_device(bytes->to) || (bytes->from && !is_on_device(bytes->from)))
        return violation(INVALID_VALUE, "the stand-in's nodes take only device memory");
    return add_node(graph, after, after_count, NULL, bytes, node);
}

int graph_add_early_edge(void *graph, void *from, void *to) {
    TRY(object_check(graph, GRAPH, true));
    graph_node *found = ((node_list *)graph)->first;
    while (found && found != to)
        found = found->next;
    if (!found)
        return violation(INVALID_VALUE, "%p is no node of the graph", to);
    TRY(add_edge(from, found));
    if (!found->launch || !((graph_node *)from)->launch)
        return violation(INVALID_VALUE, "a programmatic edge joins two kernels");
    early_edges++;
    return 0;
}

static bool is_ready(const graph_node *node) {
    const graph_edge *edge = node->edges;
    while (edge && edge->from->placed)
        edge = edge->next;
    return !node->placed && !edge;
}

int graph_instantiate(void *graph, void **instance) {
    TRY(object_check(graph, GRAPH, true));
    node_list *made = *instance = object_create(INSTANCE, sizeof *made);
    graph_node *const newest = ((node_list *)graph)->first;
    made->source = graph;
    for (graph_node *node = newest; node; node = node->next)
        node->placed = false;
    for (graph_node **link = &made->first;; link = &(*link)->next) {
        graph_node *node = newest;
        while (node && !is_ready(node))
            node = node->next;
        if (!node)
            return 0;
        node->placed = true;
        TRY(insert(link, node->launch, &node->bytes, node));
    }
}

int graph_update(void *instance, void *node, const grid *launch) {
    TRY(object_check(instance, INSTANCE, true));
    TRY(object_check(((node_list *)instance)->source, GRAPH, true));
    graph_node *found = ((node_list *)instance)->first;
    while (found && found->original != node)
        found = found->next;
    if (!found || !found->launch)
        return violation(INVALID_VALUE, "%p is no kernel node of the graph", node);
    grid *copy;
    TRY(grid_capture(launch, &copy));
    free(found->launch);
    found->launch = copy;
    return 0;
}

int graph_launch(void *instance, void *stream) {
    TRY(object_check(instance, INSTANCE, true));
    for (const graph_node *node = ((node_list *)instance)->first; node; node = node->next)
        TRY(node->launch ? stream_launch(stream, node->launch) : stream_copy(stream, &node->bytes));
    return 0;
}

static void free_node(graph_node *node) {
    while (node->edges) {
        graph_edge *edge = node->edges;
        node->edges = edge->next;
        free(edge);
    }
    free(node->launch);
    free(node);
}

int graph_destroy(void *graph, object_kind kind) {
    TRY(object_check(graph, kind, true));
    for (graph_node **link = &((node_list *)graph)->first; *link;) {
        graph_node *node = *link;
        *link = node->next;
        free_node(node);
    }
    object_end(graph);
    return 0;
}
