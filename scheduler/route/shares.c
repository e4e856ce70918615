#include "scheduler/route/shares.h"

#include "scheduler/operation/division.h"
#include "scheduler/passes/passes.h"
#include "scheduler/policy/placement/shares.h"
#include "scheduler/route/estimate.h"

#include <math.h>
#include <string.h>

/* Shorter launches cannot win back the hand-over between devices. */
static const double shortest_split = 200e-6;
/* A split must beat the whole launch by this factor, and new shares the present ones by that. */
static const double gain_to_split = 1.06;
static const double gain_to_move = 1.015;
/* A launch this long is worth one slow step, to learn an unknown device's speed. */
static const double shortest_probe = 1e-3;

/* The launch, and the devices among which it could be divided. */
typedef struct division {
    const yk_operation *launch;
    yk_split_history *history;
    size_t first, slices; /* Of its slowest dimension. */
    double items;
    double horizon; /* Launches over which moving data can pay off. */
    size_t count;
    yk_worker *workers[YOKE_MAX_DEVICES];
    bool unmeasured; /* Some device's speed is a guess. */
} division;

/* Infinite without the memory to find out. */
static double part_seconds(const division *split, yk_worker *worker, size_t first, size_t count) {
    bool measured = false;
    double seconds =
        yk_estimate_compute(split->launch->kernel, worker,
                            split->items * (double)count / (double)split->slices, &measured);
    yk_access_list list;
    yk_accesses_init(&list);
    if (yk_footprint_of_grains(split->launch, first, first + count, &list))
        seconds = INFINITY;
    seconds += yk_estimate_transfers(list.items, list.count, worker) / split->horizon;
    yk_accesses_free(&list);
    return seconds;
}

/* What every step pays for being split: the hand-over, and halos over the slowest link. */
static double step_overhead(const division *split, const size_t *bounds) {
    const double halo_bytes = split->launch->halo_bytes;
    double seconds = 0;
    for (size_t i = 0; i < split->count && halo_bytes > 0; i++) {
        const yk_traits *link = &split->workers[i]->traits;
        if (bounds[i] < bounds[i + 1] && !link->host_memory)
            seconds = fmax(seconds, 2 * link->link_latency_seconds +
                                        halo_bytes / link->link_bytes_per_second);
    }
    return seconds + 2 * YK_HAND_OVER_SECONDS;
}

/* Infinite if the shares leave fewer than two parts. */
static double split_seconds(const division *split, const double *shares) {
    size_t bounds[YOKE_MAX_DEVICES + 1];
    yk_shares_bounds(shares, split->count, split->slices, bounds);
    double longest = 0;
    size_t parts = 0;
    for (size_t i = 0; i < split->count; i++) {
        if (bounds[i] == bounds[i + 1])
            continue;
        parts++;
        longest = fmax(
            longest, part_seconds(split, split->workers[i], bounds[i], bounds[i + 1] - bounds[i]));
    }
    return parts < 2 ? INFINITY : longest + step_overhead(split, bounds);
}

/* A device's rate depends on its share, so the two are found together. */
static void balance(division *split, double *shares) {
    double rates[YOKE_MAX_DEVICES];
    for (size_t i = 0; i < split->count; i++)
        shares[i] = 1 / (double)split->count;
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < split->count; i++) {
            bool measured = false;
            const double items = split->items * fmax(shares[i], 1 / (double)split->slices);
            rates[i] = items / yk_estimate_compute(split->launch->kernel, split->workers[i], items,
                                                   &measured);
            split->unmeasured |= !measured;
        }
        yk_shares_balance(rates, split->count, split->slices, shares);
    }
}

/* Returns whether to split, and by which shares. */
static bool decide(division *split, double *shares) {
    double whole = INFINITY;
    for (size_t i = 0; i < split->count; i++)
        whole = fmin(whole, part_seconds(split, split->workers[i], 0, split->slices));
    if (split->launch->oversized)
        whole = 1e9;
    if (whole < shortest_split)
        return false;
    balance(split, shares);
    double seconds = split_seconds(split, shares);
    double present[YOKE_MAX_DEVICES];
    double present_total = 0;
    for (size_t i = 0; i < split->count; i++)
        present_total += present[i] = split->history->shares[split->workers[i]->index];
    const double kept = present_total > 0 ? split_seconds(split, present) : INFINITY;
    if (kept < INFINITY && kept < seconds * gain_to_move) {
        memcpy(shares, present, split->count * sizeof *shares);
        seconds = kept;
    }
    const bool probe = split->unmeasured && whole >= shortest_probe && split->horizon > 2;
    return seconds * gain_to_split < whole || (probe && seconds < INFINITY);
}

static yoke_status expand(const division *split, const double *shares, yk_operation **parts) {
    size_t bounds[YOKE_MAX_DEVICES + 1];
    yk_shares_bounds(shares, split->count, split->slices, bounds);
    yk_dag graph = {0};
    yoke_status status = yk_pass_split(split->launch, split->workers, split->count, bounds, &graph);
    if (!status && graph.count)
        status = yk_nest_create(&graph, split->launch->name, NULL, parts);
    yk_dag_clear(&graph);
    return status;
}

static void remember(const division *split, const double *shares, yk_node *node) {
    yk_split_history *history = split->history;
    memset(history->shares, 0, sizeof history->shares);
    for (size_t i = 0; i < split->count; i++)
        history->shares[split->workers[i]->index] = shares[i];
    history->recent[0] = history->recent[1];
    history->recent[1] = yk_ref_to(&node->command);
}

yoke_status yk_consider_split(yk_node *node, uint64_t workers, bool *later) {
    yoke_queue *queue = node->queue;
    const yk_operation *launch = node->operation;
    /* With launches to spare, every device is busy without splitting any. */
    if (!launch->oversized && queue->list.scheduler->tentative > queue->list.count)
        return YOKE_SUCCESS;
    /* Two steps ahead keeps the devices fed, and lets the shares follow what is measured. */
    yk_command *older = yk_live(queue->split.recent[0]);
    if (older && older->stage >= YK_PLACED) {
        yk_node_park(node, older, later);
        return YOKE_SUCCESS;
    }
    const unsigned axis = launch->launch.dimensions - 1;
    division split = {launch,
                      &queue->split,
                      launch->launch.first[axis],
                      yk_grains(launch),
                      (double)launch->items,
                      .horizon = 1 + yk_estimate_streak(launch)};
    for (size_t i = 0; i < queue->list.count; i++) {
        if (queue->list.order[i]->bit & workers)
            split.workers[split.count++] = queue->list.order[i];
    }
    double shares[YOKE_MAX_DEVICES];
    if (!decide(&split, shares))
        return YOKE_SUCCESS;
    YK_TRY(expand(&split, shares, &node->expansion));
    if (node->expansion)
        remember(&split, shares, node);
    return YOKE_SUCCESS;
}
