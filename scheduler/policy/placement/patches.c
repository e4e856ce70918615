/* Buffers that tasks go through together make a patch, and what a task reads of another patch makes
 * an edge. The patches are partitioned among the fastest few devices, or all. */
#include "core/base/error.h"
#include "scheduler/policy/placement/cut.h"
#include "scheduler/policy/placement/watch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A task that touches more of a buffer for each item only spans it, as a column of ghosts does. */
enum { MOST_BYTES_PER_ITEM = 128 };

/* A patch with more of the load is a graph of tasks in itself, which are best placed one by one,
 * unless they are so short that parting them would cost about as much as running them. */
static const double largest_patch = 0.6;
/* Patches whose launches are this long are rather split than left this unevenly spread. */
static const double worth_splitting = 200e-6;
static const double uneven = 1.15;
static const double gain_to_move = 1.08;

typedef struct patches {
    const yk_step_link *links;
    size_t device_count, count, edge_count;
    double steps;    /* How often the usual task has run. */
    double *seconds; /* Of each patch on each device, in one step. */
    double *loads, *sizes;
    int *fixed, *present, *tried, *best;
    yk_cut_edge *edges; /* From the patch that is read to the one that is written. */
    double speeds[YOKE_MAX_DEVICES];
    double total, measured, splittable; /* Of the loads. */
    double within;                      /* What the edges inside the patches would cost. */
    bool any_fixed;
} patches;

static yk_seen_buffer *first_of_patch(yk_seen_buffer *buffer) {
    for (; buffer->joined; buffer = buffer->joined)
        buffer->joined = buffer->joined->joined ? buffer->joined->joined : buffer->joined;
    return buffer;
}

static bool goes_through(const yk_seen_task *task, const yk_seen_touch *touch) {
    return touch->buffer->written && touch->bytes >= touch->buffer->size / 2 &&
           touch->bytes / MOST_BYTES_PER_ITEM <= task->items;
}

/* Numbers them in the order in which their buffers were made. Returns the most edges. */
static size_t find_patches(yk_step_graph *graph, patches *found) {
    size_t touches = 0;
    yk_seen_buffer *buffer = NULL;
    YK_EACH_SEEN (buffer, graph->buffers) {
        buffer->joined = NULL;
        /* Scratch buffers come and go within a step, and need no home. */
        buffer->written &= buffer->last_run - buffer->first_run > YK_MAX(graph->repeated / 4, 4);
    }
    const yk_seen_task *task = NULL;
    YK_EACH_SEEN (task, graph->tasks) {
        touches += task->touch_count - 1;
        for (size_t i = 1; i < task->touch_count && goes_through(task, task->touches); i++) {
            yk_seen_buffer *own = first_of_patch(task->touches[0].buffer);
            yk_seen_buffer *other = first_of_patch(task->touches[i].buffer);
            if (own != other && goes_through(task, &task->touches[i]))
                *(own->keyed.key < other->keyed.key ? &other->joined : &own->joined) =
                    own->keyed.key < other->keyed.key ? own : other;
        }
    }
    YK_EACH_SEEN (buffer, graph->buffers) {
        if (buffer->written)
            buffer->patch =
                buffer->joined ? first_of_patch(buffer)->patch : (uint32_t)found->count++;
    }
    return touches;
}

/* Watching ends somewhere in a step, so one run more or less must not count. */
static double weight_of(const yk_seen_task *task, double steps) {
    const double runs = (double)task->runs;
    return 4 * runs < steps ? runs / steps : ceil(runs / (steps + 1.5));
}

static void add_task(patches *found, const yk_seen_task *task, yk_step_link link) {
    const double weight = weight_of(task, found->steps);
    const uint32_t own = task->touches[0].buffer->patch;
    double least = INFINITY;
    for (size_t i = 0; i < found->device_count; i++) {
        found->seconds[own * found->device_count + i] += weight * task->seconds[i];
        found->speeds[i] += weight * task->seconds[i];
        least = fmin(least, task->seconds[i]);
    }
    found->loads[own] += weight * least;
    found->total += weight * least;
    found->measured += task->measured ? weight * least : 0;
    found->splittable += task->splittable && least >= worth_splitting ? weight * least : 0;
    /* What nothing writes is soon on every device. */
    for (size_t i = 1; i < task->touch_count; i++) {
        const yk_seen_touch *touch = &task->touches[i];
        const double seconds = weight * ((double)touch->runs * link.latency_seconds +
                                         (double)touch->bytes / link.bytes_per_second);
        if (touch->buffer->written && touch->buffer->patch != own)
            found->edges[found->edge_count++] = (yk_cut_edge){touch->buffer->patch, own, seconds};
        else if (touch->buffer->written)
            found->within += seconds;
    }
}

static yk_step_link mean_link(const patches *found) {
    yk_step_link mean = {0};
    for (size_t i = 0; i < found->device_count; i++) {
        mean.latency_seconds += found->links[i].latency_seconds / (double)found->device_count;
        mean.bytes_per_second += found->links[i].bytes_per_second / (double)found->device_count;
    }
    return mean;
}

static void describe(const yk_step_graph *graph, patches *found) {
    for (size_t i = 0; i < found->count; i++)
        found->fixed[i] = found->present[i] = YK_NO_HOME;
    const yk_seen_buffer *buffer = NULL;
    YK_EACH_SEEN (buffer, graph->buffers) {
        if (!buffer->written)
            continue;
        found->sizes[buffer->patch] += (double)buffer->size;
        found->fixed[buffer->patch] = YK_MAX(found->fixed[buffer->patch], buffer->given_home);
        found->present[buffer->patch] = YK_MAX(found->present[buffer->patch], buffer->home);
        found->any_fixed |= buffer->given_home != YK_NO_HOME;
    }
    const yk_seen_task *task = NULL;
    YK_EACH_SEEN (task, graph->tasks) {
        if (task->touches[0].buffer->written)
            add_task(found, task, mean_link(found));
    }
    for (size_t i = 0; i < found->device_count; i++)
        found->speeds[i] = found->total / found->speeds[i];
}

/* The time of a step. Patches without a device may have only a little of the load. */
static double cost_of(const patches *found, const int *devices) {
    double seconds[YOKE_MAX_DEVICES] = {0};
    double sizes[YOKE_MAX_DEVICES] = {0};
    double homeless = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (devices[i] == YK_NO_HOME) {
            homeless += found->loads[i];
            continue;
        }
        seconds[devices[i]] += found->seconds[i * found->device_count + (size_t)devices[i]];
        sizes[devices[i]] += found->sizes[i];
    }
    for (const yk_cut_edge *edge = found->edges; edge < found->edges + found->edge_count; edge++) {
        if (devices[edge->to] != YK_NO_HOME && devices[edge->from] != devices[edge->to])
            seconds[devices[edge->to]] += edge->seconds;
    }
    double longest = homeless > 0.05 * found->total ? INFINITY : 0;
    for (size_t i = 0; i < found->device_count; i++) {
        /* Patches that do not fit together evict each other at every step. */
        const yk_step_link *link = &found->links[i];
        const bool full = sizes[i] > (double)link->memory;
        longest = fmax(longest, seconds[i] + (full ? 8 * sizes[i] / link->bytes_per_second : 0));
    }
    return longest;
}

/* Partitions among the `count` fastest devices, which keep their order. */
static yoke_status try_fastest(patches *found, size_t count) {
    int chosen[YOKE_MAX_DEVICES];
    double speeds[YOKE_MAX_DEVICES];
    for (size_t i = 0, taken = 0; i < found->device_count; i++) {
        size_t faster = 0;
        for (size_t other = 0; other < found->device_count; other++)
            faster += found->speeds[other] > found->speeds[i] ||
                      (found->speeds[other] == found->speeds[i] && other < i);
        chosen[taken] = (int)i;
        speeds[taken] = found->speeds[i];
        taken += faster < count;
    }
    const yk_cut_graph graph = {found->count, found->edge_count, found->loads, found->fixed,
                                found->edges};
    YK_TRY(yk_cut(&graph, speeds, count, found->tried));
    for (size_t i = 0; i < found->count; i++)
        found->tried[i] = chosen[found->tried[i]];
    return YOKE_SUCCESS;
}

static double find_best(patches *found) {
    double best = INFINITY;
    for (size_t count = found->device_count; count > 0 && !try_fastest(found, count);
         count = found->any_fixed ? 0
                 : count > 4      ? count / 2
                                  : count - 1) {
        const double cost = cost_of(found, found->tried);
        if (cost < best)
            memcpy(found->best, found->tried, found->count * sizeof *found->best);
        best = fmin(best, cost);
    }
    return best;
}

static bool is_made_of_patches(const patches *found) {
    double largest = 0;
    for (size_t i = 0; i < found->count; i++)
        largest = fmax(largest, found->loads[i]);
    const bool tight = found->within > found->total / 2;
    return found->count && found->measured >= found->total / 2 &&
           (tight || (found->edge_count && largest <= largest_patch * found->total));
}

/* The steps that have been watched are the best guess at how many more there will be. */
static bool moving_pays(const patches *found, double present, double best) {
    double bytes = 0;
    for (size_t i = 0; i < found->count; i++)
        bytes += found->best[i] != found->present[i] ? found->sizes[i] : 0;
    return present > best * gain_to_move &&
           (present - best) * found->steps >
               bytes / mean_link(found).bytes_per_second / (double)found->device_count;
}

/* The devices of the patches, or NULL if they are to have none. */
static const int *decide(patches *found) {
    if (!is_made_of_patches(found))
        return NULL;
    double speed = 0;
    for (size_t i = 0; i < found->device_count; i++)
        speed += found->speeds[i];
    const double best = find_best(found);
    if (best == INFINITY ||
        (found->splittable > found->total / 2 && best > uneven * found->total / speed))
        return NULL;
    return moving_pays(found, cost_of(found, found->present), best) ? found->best : found->present;
}

void yk_patches_place(yk_step_graph *graph, const yk_step_link *links) {
    patches found = {links, graph->device_count,
                     .steps = 1 + (double)graph->repeats / (double)graph->repeated};
    const size_t most_edges = find_patches(graph, &found);
    const size_t count = found.count;
    double *numbers = calloc(count * (found.device_count + 2) + 1, sizeof *numbers);
    int *devices = calloc(4 * count + 1, sizeof *devices);
    found.edges = calloc(most_edges + 1, sizeof *found.edges);
    if (numbers && devices && found.edges) {
        found.loads = numbers;
        found.sizes = numbers + count;
        found.seconds = numbers + 2 * count;
        found.fixed = devices;
        found.present = devices + count;
        found.tried = devices + 2 * count;
        found.best = devices + 3 * count;
        describe(graph, &found);
        const int *homes = decide(&found);
        graph->has_homes = homes;
        yk_seen_buffer *buffer = NULL;
        YK_EACH_SEEN (buffer, graph->buffers)
            buffer->home = homes && buffer->written ? homes[buffer->patch] : YK_NO_HOME;
    }
    free(numbers);
    free(devices);
    free(found.edges);
}
