/* A graph as one operation, whose accesses are those of all its steps. It takes one place in the
 * order of submission. When its turn comes it is given to a driver whole, or its steps are placed
 * one by one. */
#ifndef YK_NEST_H
#define YK_NEST_H

#include "scheduler/graph/dag.h"

typedef struct yk_nest {
    yk_dag graph;      /* Linked. */
    yk_worker *worker; /* Whose driver may take it whole; else NULL. */
    uint64_t serial;   /* No other nest has had it. */
    /* For each use of each step in turn: the place of its buffer among the operation's uses. */
    uint32_t *use_places;
    /* What route/replay.c keeps of it. */
    size_t launches;
    yk_group_choice *choices; /* For each step. */
    struct yk_driver_graph *driver_graph;
    void (*release_driver_graph)(struct yk_driver_graph *driver_graph);
} yk_nest;

/* Gives an operation with one reference. Takes the steps of a graph that is not empty, also if it
 * fails, and leaves that zero. `name` is static, or lives as long as one of the steps. */
yoke_status yk_nest_create(yk_dag *graph, const char *name, yk_worker *worker,
                           yk_operation **created);

#endif
