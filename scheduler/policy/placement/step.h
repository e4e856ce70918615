/* Placement that sees a whole step. Choosing a device for one launch at a time scatters a grid of
 * patches, and then every ghost cell travels. So a queue notes its tasks, and once they repeat, it
 * partitions the graph of their buffers and gives each buffer a home. Pure. */
#ifndef YK_STEP_H
#define YK_STEP_H

#include <yoke/queue.h>

enum { YK_NO_HOME = -1 };

typedef struct yk_step_touch {
    uint64_t buffer; /* A number that no other buffer has had. */
    size_t size, first_byte;
    size_t bytes, runs;
    int given_home;
    bool writes;
} yk_step_touch;

/* A launch or a copy. Devices are numbered as in the queue. */
typedef struct yk_step_task {
    uint64_t kind, items;
    bool splittable;
    bool measured;                /* On some device. */
    const yk_step_touch *touches; /* One for each buffer. */
    size_t touch_count;
    double seconds[YOKE_MAX_DEVICES];
} yk_step_task;

/* How bytes reach a device from the others, and how many it holds. */
typedef struct yk_step_link {
    double latency_seconds, bytes_per_second;
    uint64_t memory;
} yk_step_link;

/* NULL has seen nothing. Without memory it learns less, and stays right. */
typedef struct yk_step_graph yk_step_graph;

/* Returns whether it has seen enough for a review. */
bool yk_step_graph_note(yk_step_graph **graph, size_t device_count, const yk_step_task *task);

/* Sets, changes or withdraws the homes, and starts to watch anew. */
void yk_step_graph_review(yk_step_graph *graph, const yk_step_link *links);

/* That of the buffer of which the task writes most. Only its touches are looked at. */
int yk_step_graph_home(const yk_step_graph *graph, const yk_step_task *task);

void yk_step_graph_destroy(yk_step_graph *graph);

#endif
