/* Partitioning a weighted graph among devices, by bisecting it again and again. Pure. */
#ifndef YK_CUT_H
#define YK_CUT_H

#include <yoke/types.h>

typedef struct yk_cut_edge {
    uint32_t from, to;
    double seconds; /* If its ends are on different devices. */
} yk_cut_edge;

typedef struct yk_cut_graph {
    size_t vertex_count, edge_count;
    const double *loads; /* Seconds on a device of speed 1. */
    const int *fixed;    /* The device that a vertex must have, or -1. */
    const yk_cut_edge *edges;
} yk_cut_graph;

/* Gives each vertex one of `count` devices, so that loads follow the speeds and little is cut. */
yoke_status yk_cut(const yk_cut_graph *graph, const double *speeds, size_t count, int *devices);

#endif
