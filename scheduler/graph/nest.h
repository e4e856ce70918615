/* A graph as one operation, whose accesses are those of all its steps. It takes one place in the
 * order of submission. When its turn comes it is given to a driver whole, or its steps are placed
 * one by one. */
#ifndef YK_NEST_H
#define YK_NEST_H

#include "scheduler/graph/dag.h"

/* What the passes can do to the steps of a nest, in the order in which they are tried. */
typedef enum yk_rewrite {
    YK_REWRITE_MERGE,
    YK_REWRITE_FUSE,
    YK_REWRITE_EARLY,
    YK_REWRITE_COUNT
} yk_rewrite;

/* A set of rewrites has a bit for each. */
enum { YK_REWRITE_SETS = 1 << YK_REWRITE_COUNT };

/* The application's launches that an operation stands for, and those that each rewrite reached. */
typedef struct yk_tally {
    uint64_t launches, items;
    uint64_t rewritten[YK_REWRITE_COUNT];
} yk_tally;

typedef struct yk_nest {
    yk_dag graph;      /* Linked, except in a fused launch. */
    yk_worker *worker; /* Whose driver may take it whole; else NULL. */
    uint64_t serial;   /* No other nest has had it. It is renewed when the values change. */
    /* For each use of each step in turn: the place of its buffer among the operation's uses. */
    uint32_t *use_places;
    yk_tally tally;
    /* If the steps run as one launch of the operation's kernel: how they are joined. A fused launch
     * is an ordinary one otherwise. A merged one has the kind of a graph, and this group. */
    yk_joint *joint;
    size_t group[3];
    /* What route/ keeps of it. */
    struct yk_ways *ways;
    void (*destroy_ways)(struct yk_ways *ways);
} yk_nest;

/* Gives an operation with one reference. Takes the steps of a graph that is not empty, also if it
 * fails, and leaves that zero. `name` is static, or lives as long as one of the steps. */
yoke_status yk_nest_create(yk_dag *graph, const char *name, yk_worker *worker,
                           yk_operation **created);

/* The same, for steps that do the work of the nest `original`. It has the uses of that one and no
 * accesses, so it can only run in its node, or be its expansion. */
yoke_status yk_nest_create_like(yk_dag *graph, const yk_operation *original,
                                yk_operation **created);

/* Makes an operation that has no nest stand for the steps, which it takes as above. */
yoke_status yk_nest_attach(yk_operation *operation, yk_dag *graph);

/* Gives the operation the accesses of the steps, as they follow each other. */
yoke_status yk_nest_take_accesses(yk_operation *whole, const yk_dag *graph);

static inline bool yk_is_merged(const yk_operation *operation) {
    return operation->nest && operation->nest->joint && operation->nest->joint->dimensions;
}

/* Adds to the worker's counters. */
void yk_tally_count(const yk_tally *tally, yk_worker *worker);

#endif
