/* What step.c has seen of a queue's step, for patches.c to judge. */
#ifndef YK_WATCH_H
#define YK_WATCH_H

#include "scheduler/base/tree.h"
#include "scheduler/policy/placement/step.h"

/* What both trees hold. */
typedef struct yk_keyed {
    yk_tree_node node;
    uint64_t key;
} yk_keyed;

typedef struct yk_seen_buffer {
    yk_keyed keyed;
    size_t size;
    int home, given_home;
    bool touched, written;         /* Since the last review. */
    uint64_t first_run, last_run;  /* Those of all tasks, counted, that touched it since then. */
    struct yk_seen_buffer *joined; /* During one: another of its patch, or NULL for the first... */
    uint32_t patch;                /* ...which has the patch's number. */
} yk_seen_buffer;

typedef struct yk_seen_touch {
    yk_seen_buffer *buffer;
    size_t bytes, runs;
} yk_seen_touch;

typedef struct yk_seen_task {
    yk_keyed keyed;
    uint64_t runs, items;
    bool splittable, measured;
    size_t touch_count;
    yk_seen_touch *touches; /* The first is the one that it writes most of. */
    double seconds[];
} yk_seen_task;

struct yk_step_graph {
    size_t device_count;
    yk_tree buffers, tasks;
    size_t task_count;
    size_t repeated; /* Those that have run again... */
    size_t homeless; /* ...and those of them that write a buffer without a home. */
    uint64_t repeats;
    unsigned patience; /* The further steps to watch before the next review. */
    bool has_homes;
};

#define YK_EACH_SEEN(name, tree)                                                                   \
    for ((name) = (void *)(tree).first; name; (name) = (void *)yk_tree_next(&(name)->keyed.node))

/* Sets the homes of the touched buffers, and `has_homes`. */
void yk_patches_place(yk_step_graph *graph, const yk_step_link *links);

#endif
