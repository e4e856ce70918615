/* What scans take from reductions, and the sort from scans. */
#ifndef YK_REDUCE_H
#define YK_REDUCE_H

#include "algorithms/job.h"

/* An operation on a type, in the kernels' terms. */
typedef struct yk_reduction {
    yk_recipe recipe;
    uint32_t order; /* YK_ORDER_ bits. */
} yk_reduction;

/* The YK_ORDER_ bits that rank a type's numbers from smallest to largest. */
uint32_t yk_order_of(yoke_type type);

/* Chooses the job's devices, which only floating-point sums restrict. */
bool yk_reduction_place(yk_job *job, yoke_operation operation, yoke_type type);

yk_reduction yk_reduction_of(const yk_plan *plan, yoke_operation operation, yoke_type type);

/* Each run's total, and where in the run its extremum is. */
typedef struct yk_run_totals {
    yoke_array totals;
    yoke_array places;
} yk_run_totals;

yk_run_totals yk_run_totals_create(yk_job *job, size_t item_size, yk_runs runs);

void yk_reduce_runs(yk_job *job, const yk_reduction *reduction, yoke_array items, yk_runs runs,
                    yk_run_totals results);

/* A scan of one length and type, with scratch buffers that can serve it several times. */
typedef struct yk_scan {
    yk_reduction reduction;
    bool one_pass;
    yk_runs runs;
    yk_run_totals totals; /* For two passes. */
    yoke_array board;     /* For one. */
} yk_scan;

yk_scan yk_scan_create(yk_job *job, yoke_operation operation, yoke_type type, size_t count);

/* With `last`, it ends the job. */
void yk_scan_run(yk_job *job, const yk_scan *scan, yoke_array to, yoke_array from, bool inclusive,
                 bool last);

#endif
