/* A graph of operations. Its steps are in an order in which running them one at a time is right,
 * and its edges are worked out from their accesses. So whoever makes a graph, a pass included, only
 * lists operations, and cannot get an edge wrong. */
#ifndef YK_DAG_H
#define YK_DAG_H

#include "scheduler/operation/operation.h"

typedef struct yk_step {
    yk_operation *operation; /* Retained. */
    yk_worker *meant_for;    /* Where it is to run unless that device is lost; or NULL. */
    int32_t priority;
    const yk_variant *early; /* The form in which its launch may start early; or NULL. */
    size_t early_group[3];   /* The group that it then has, or 0 for the usual one. */
    /* Once the graph is linked: the earlier steps that it must follow, each once. Others that it
     * conflicts with are reached through these. */
    const uint32_t *after;
    size_t after_count;
} yk_step;

/* Zero is an empty graph. */
typedef struct yk_dag {
    yk_step *steps;
    size_t count, capacity;
    uint32_t *edges;
} yk_dag;

/* Adds a copy of the step, without its edges, and retains its operation. */
yoke_status yk_dag_add(yk_dag *graph, const yk_step *step);

/* Validates the request, and adds that. It may drop the lock, as yk_validate does. */
yoke_status yk_dag_add_request(yk_dag *graph, const yk_worker_list *list,
                               const yk_request *request);

/* Sets every step's edges: from conflicting accesses, and from the queue's order as far as
 * it can matter to the results. */
yoke_status yk_dag_link(yk_dag *graph);

void yk_dag_clear(yk_dag *graph);

#endif
