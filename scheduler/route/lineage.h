/* What outlives a nest. A step gets a new nest whenever its buffers or ranges change, and that one
 * goes on with the contest and the driver's graphs of the one before. */
#ifndef YK_LINEAGE_H
#define YK_LINEAGE_H

#include "scheduler/policy/steps/contest.h"
#include "scheduler/policy/steps/verdicts.h"
#include "scheduler/route/driver_graph.h"

enum { YK_RUNS_AHEAD = 6 };

typedef struct yk_lineage {
    size_t references;
    yk_worker *worker;
    /* What the contest is about. A nest that is too unlike that starts a new generation. */
    uint64_t kernels;
    double mean_items;
    yk_key key;
    unsigned generation;
    yk_contest contest;
    uint64_t submissions;                    /* In this generation. */
    unsigned learning_runs[YK_REWRITE_SETS]; /* That went step by step for the tuner's sake. */
    unsigned plannings;                      /* How often the passes have been timed... */
    double planning_seconds;                 /* ...and their best time for each step. */
    yk_ref runs[YK_RUNS_AHEAD];              /* The latest to be placed, in a ring. */
    size_t run_count;
    yk_driver_graph graphs[YK_REWRITE_SETS];
    yk_cleanup cleanup;
} yk_lineage;

/* Gives the nest's lineage, with a reference: `earlier`, which may be NULL, or else a new one. */
yoke_status yk_lineage_join(const yk_nest *nest, yk_lineage *earlier, yk_lineage **lineage);

void yk_lineage_release(yk_lineage *lineage); /* Takes NULL. */

/* Ends the contest if its verdict is known, and makes it known if the contest is over. Under frozen
 * tuning that drops the lock. */
void yk_lineage_consult(yk_lineage *lineage);

#endif
