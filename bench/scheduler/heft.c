#include "bench/scheduler/heft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct planned {
    const cholesky_task *task;
    struct planned *producers[3]; /* NULL for a tile that is still on the host. */
    double rank, start, finish;
    size_t device;
} planned;

/* A device's tasks, by their start. */
typedef struct timeline {
    planned **tasks;
    size_t count;
} timeline;

/* A tile is read only after its last update, so the last writers are all the dependencies. */
static void link_tasks(planned *plan, const cholesky_task *tasks, size_t count) {
    planned **writers = calloc(count, sizeof(planned *));
    for (size_t i = 0; i < count; i++) {
        plan[i].task = &tasks[i];
        for (size_t input = 0; input < (size_t)tasks[i].step; input++)
            plan[i].producers[input] = writers[tasks[i].inputs[input]];
        plan[i].producers[tasks[i].step] = writers[tasks[i].output];
        writers[tasks[i].output] = &plan[i];
    }
    free(writers);
}

static void rank_upwards(const heft_node *node, planned *plan, size_t count) {
    for (size_t i = count; i-- > 0;) {
        for (size_t device = 0; device < node->devices; device++)
            plan[i].rank += node->seconds[device][plan[i].task->step] / (double)node->devices;
        for (size_t input = 0; input < 3; input++) {
            planned *producer = plan[i].producers[input];
            if (producer)
                producer->rank = fmax(producer->rank, plan[i].rank + node->move_seconds);
        }
    }
}

static int by_falling_rank(const void *first, const void *second) {
    const double a = (*(planned *const *)first)->rank;
    const double b = (*(planned *const *)second)->rank;
    return (a < b) - (a > b);
}

/* The earliest gap that holds the task; returns its place in the timeline. */
static size_t find_gap(const heft_node *node, const planned *task, size_t device,
                       const timeline *line, double *start) {
    *start = 0;
    for (size_t input = 0; input <= (size_t)task->task->step; input++) {
        const planned *producer = task->producers[input];
        *start = fmax(*start, !producer                    ? node->load_seconds
                              : producer->device == device ? producer->finish
                                                           : producer->finish + node->move_seconds);
    }
    size_t place = 0;
    for (;
         place<line->count && * start + node->seconds[device][task->task->step]> line->tasks[place]
             ->start;
         place++)
        *start = fmax(*start, line->tasks[place]->finish);
    return place;
}

static void schedule(const heft_node *node, planned *task, timeline *lines) {
    size_t best_place = 0;
    task->finish = INFINITY;
    for (size_t device = 0; device < node->devices; device++) {
        double start = 0;
        const size_t place = find_gap(node, task, device, &lines[device], &start);
        if (start + node->seconds[device][task->task->step] < task->finish) {
            task->start = start;
            task->finish = start + node->seconds[device][task->task->step];
            task->device = device;
            best_place = place;
        }
    }
    timeline *line = &lines[task->device];
    memmove(line->tasks + best_place + 1, line->tasks + best_place,
            (line->count++ - best_place) * sizeof(planned *));
    line->tasks[best_place] = task;
}

double heft_makespan(const heft_node *node, const cholesky_task *tasks, size_t count) {
    planned *plan = calloc(count, sizeof *plan);
    planned **order = calloc((HEFT_MOST_DEVICES + 1) * count, sizeof(planned *));
    timeline lines[HEFT_MOST_DEVICES];
    for (size_t device = 0; device < HEFT_MOST_DEVICES; device++)
        lines[device] = (timeline){order + (device + 1) * count, 0};
    link_tasks(plan, tasks, count);
    rank_upwards(node, plan, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &plan[i];
    qsort(order, count, sizeof(planned *), by_falling_rank);
    double makespan = 0;
    for (size_t i = 0; i < count; i++) {
        schedule(node, order[i], lines);
        makespan = fmax(makespan, order[i]->finish);
    }
    free(order);
    free(plan);
    return makespan;
}
