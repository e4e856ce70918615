/* Graphs of kernel nodes. Nodes that are not ordered by dependencies run in reverse. */
#include "tests/backends/gpu/standin/engine.h"

#include <stdlib.h>

typedef struct graph_node {
    grid *launch;
    const struct graph_node *original; /* In an instance, the node that it was made from. */
    struct graph_node *next;
} graph_node;

typedef struct node_list {
    object head;
    const object *source; /* Of an instance. */
    graph_node *first;
} node_list;

static int insert(graph_node **link, const grid *launch, const graph_node *original) {
    grid *copy;
    TRY(grid_capture(launch, &copy));
    graph_node *node = malloc(sizeof *node);
    if (!node)
        abort();
    *node = (graph_node){copy, original, *link};
    *link = node;
    return 0;
}

int graph_create(void **graph) {
    *graph = object_create(GRAPH, sizeof(node_list));
    return 0;
}

int graph_add(void *graph, void *const *after, size_t after_count, const grid *launch,
              void **node) {
    TRY(object_check(graph, GRAPH, true));
    graph_node **link = &((node_list *)graph)->first;
    size_t found = 0;
    for (; *link && found < after_count; link = &(*link)->next) {
        for (size_t i = 0; i < after_count; i++)
            found += after[i] == *link;
    }
    if (found < after_count)
        return violation(INVALID_VALUE, "a dependency is no node of the graph");
    TRY(insert(link, launch, NULL));
    *node = *link;
    return 0;
}

int graph_instantiate(void *graph, void **instance) {
    TRY(object_check(graph, GRAPH, true));
    node_list *made = *instance = object_create(INSTANCE, sizeof *made);
    made->source = graph;
    graph_node **link = &made->first;
    for (const graph_node *node = ((node_list *)graph)->first; node; node = node->next) {
        TRY(insert(link, node->launch, node));
        link = &(*link)->next;
    }
    return 0;
}

int graph_update(void *instance, void *node, const grid *launch) {
    TRY(object_check(instance, INSTANCE, true));
    TRY(object_check(((node_list *)instance)->source, GRAPH, true));
    graph_node *found = ((node_list *)instance)->first;
    while (found && found->original != node)
        found = found->next;
    if (!found)
        return violation(INVALID_VALUE, "%p is no node of the graph", node);
    grid *copy;
    TRY(grid_capture(launch, &copy));
    free(found->launch);
    found->launch = copy;
    return 0;
}

int graph_launch(void *instance, void *stream) {
    TRY(object_check(instance, INSTANCE, true));
    for (const graph_node *node = ((node_list *)instance)->first; node; node = node->next)
        TRY(stream_launch(stream, node->launch));
    return 0;
}

int graph_destroy(void *graph, object_kind kind) {
    TRY(object_check(graph, kind, true));
    for (graph_node **link = &((node_list *)graph)->first; *link;) {
        graph_node *node = *link;
        *link = node->next;
        free(node->launch);
        free(node);
    }
    object_end(graph);
    return 0;
}
