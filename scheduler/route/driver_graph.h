/* A driver's graph, which outlives the nests that it runs: when a recording changes, the new nest
 * takes it over, and only what differs is given to the driver. */
#ifndef YK_DRIVER_GRAPH_H
#define YK_DRIVER_GRAPH_H

#include "scheduler/graph/nest.h"

typedef struct yk_driver_graph {
    size_t references; /* One for each nest. */
    yk_worker *worker;
    yk_ref last_run;      /* Each run follows the one before, so they are issued in turn. */
    _Atomic bool refused; /* The driver cannot make a graph of these steps. */
    yk_cleanup cleanup;

    /* The worker's issuer alone uses the rest. */
    yk_graph *graph;
    uint64_t loaded;  /* A hash of the nest and the memory that `graph` stands for; 0 if none. */
    uint64_t offered; /* Of those of the last run... */
    uint64_t offered_serial; /* ...and that nest's serial. */
    uint64_t shape;          /* Of all that an update cannot change. */
    uint64_t *hashes;        /* Of each launch as the graph has it. */
} yk_driver_graph;

/* Gives the nest the driver's graph of `earlier`, which may be NULL, or else a new one. */
yoke_status yk_driver_graph_attach(yk_nest *nest, const yk_nest *earlier);

typedef struct yk_graph_run {
    bool same_memory; /* As in the nest's last run. The rest is set by issuing it. */
    bool as_graph;
    yk_graph *replaced; /* To be destroyed once the run has finished, as all before it then have. */
} yk_graph_run;

/* Issues the nest's steps, as a graph if the driver can. `buffers` holds the memory of the nest's
 * uses. Without the lock. */
yoke_status yk_driver_graph_issue(const yk_nest *nest, const yk_launch *buffers, yk_stream *stream,
                                  yk_graph_run *run);

#endif
