/* A driver's graph, which outlives the nests that it runs: when a recording changes, the new nest
 * takes it over, and only what differs is given to the driver. */
#ifndef YK_DRIVER_GRAPH_H
#define YK_DRIVER_GRAPH_H

#include "scheduler/route/listing.h"

/* Zero has no graph yet. */
typedef struct yk_driver_graph {
    yk_ref last_run;      /* Each run follows the one before, so they are issued in turn. */
    _Atomic bool refused; /* The driver cannot make a graph of these steps. */

    /* The worker's issuer alone uses the rest. */
    yk_graph *graph;
    uint64_t loaded;  /* A hash of the nest and the memory that `graph` stands for; 0 if none. */
    uint64_t offered; /* Of those of the last run... */
    uint64_t offered_serial, offered_binding; /* ...and what names them. */
    yk_graph_node *listed;                    /* The steps of that run, or NULL. */
    uint64_t shape;                           /* Of all that an update cannot change. */
    uint64_t *hashes;                         /* Of each launch as the graph has it. */
} yk_driver_graph;

/* Fewer steps than this are issued as fast one by one. */
enum { YK_FEWEST_IN_GRAPH = 3 };

static inline bool yk_driver_graph_suits(const yk_driver_graph *kept, const yk_operation *nest) {
    return nest->nest->worker->backend->graph_create && !kept->refused &&
           yk_listing_count(nest) >= YK_FEWEST_IN_GRAPH;
}

typedef struct yk_graph_run {
    const yk_operation *nest;
    const yk_group_choice *choices; /* For its steps. */
    const yk_worker *worker;
    uint64_t binding; /* Runs of a nest that have the same number have the same memory. */
    /* Set by issuing it. */
    bool as_graph;
    yk_graph *replaced; /* To be destroyed once the run has finished, as all before it then have. */
} yk_graph_run;

/* Issues the nest's steps, as a graph if that suits. `buffers` holds the memory of the nest's uses.
 * This and the next are called without the lock. */
yoke_status yk_driver_graph_issue(yk_driver_graph *kept, const yk_launch *buffers,
                                  yk_stream *stream, yk_graph_run *run);

/* Its runs have finished. */
void yk_driver_graph_clear(yk_driver_graph *kept, const yk_backend *backend);

#endif
