/* The baseline for a task graph: Heterogeneous Earliest Finish Time, planned offline with exact
 * knowledge of every cost. Its links never contend, which favours it. */
#ifndef BENCH_HEFT_H
#define BENCH_HEFT_H

#include "examples/cholesky/tasks.h"

enum { HEFT_MOST_DEVICES = 8 };

typedef struct heft_node {
    size_t devices;
    double seconds[HEFT_MOST_DEVICES][CHOLESKY_STEPS];
    double load_seconds; /* A tile from the host. */
    double move_seconds; /* A tile from another device. */
} heft_node;

double heft_makespan(const heft_node *node, const cholesky_task *tasks, size_t count);

#endif
