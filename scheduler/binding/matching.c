/* A minimum-cost flow by successive shortest paths. The nodes are the devices alone: a step from
 * one to another moves a rank between them. A path that ends on the least loaded device it can
 * reach keeps the loads as even as visibility allows. */
#include "scheduler/binding/matching.h"

#include <yoke/binding.h>

enum { MOST = YOKE_MAX_BOUND_DEVICES, START = MOST, LOAD_SHIFT = YK_COST_BITS + 10 };

/* The cheapest known way to give each device one more rank. */
typedef struct paths {
    int64_t cost[MOST];
    size_t rank[MOST];     /* The rank that takes the device... */
    size_t previous[MOST]; /* ...and the device that it leaves, or START. */
    bool changed[MOST];
    int64_t last_cost[MOST]; /* From the search before. */
} paths;

static void offer(const yk_matching *matching, paths *found, size_t rank, size_t leaves,
                  int64_t so_far) {
    const int64_t *cost = matching->cost + rank * matching->device_count;
    const bool *holds = matching->holds + rank * matching->device_count;
    for (size_t device = 0; device < matching->device_count; device++) {
        if (cost[device] == YK_HIDDEN || so_far + cost[device] >= found->cost[device] ||
            holds[device])
            continue;
        found->cost[device] = so_far + cost[device];
        found->rank[device] = rank;
        found->previous[device] = leaves;
        found->changed[device] = true;
    }
}

static void clear(const yk_matching *matching, paths *found) {
    for (size_t device = 0; device < matching->device_count; device++) {
        found->cost[device] = YK_HIDDEN;
        found->changed[device] = false;
    }
}

/* Measured against the last search, no step is negative, so that taking the least first visits each
 * device once. Any other order would only be slower. */
static size_t next_to_visit(const yk_matching *matching, const paths *found) {
    size_t next = START;
    int64_t least = INT64_MAX;
    for (size_t device = 0; device < matching->device_count; device++) {
        if (found->changed[device] && found->cost[device] - found->last_cost[device] < least) {
            least = found->cost[device] - found->last_cost[device];
            next = device;
        }
    }
    return next;
}

/* No cycle is negative, because the matching so far is the cheapest of its size. */
static void settle(const yk_matching *matching, paths *found) {
    for (size_t device = 0; (device = next_to_visit(matching, found)) != START;) {
        found->changed[device] = false;
        for (size_t rank = 0; rank < matching->rank_count; rank++) {
            const size_t cell = rank * matching->device_count + device;
            if (matching->holds[cell])
                offer(matching, found, rank, device, found->cost[device] - matching->cost[cell]);
        }
    }
    for (size_t device = 0; device < matching->device_count; device++) {
        if (found->cost[device] != YK_HIDDEN)
            found->last_cost[device] = found->cost[device];
    }
}

/* Follows the best path to a device with at most `most` ranks. Returns whether there is one. */
static bool augment(const yk_matching *matching, paths *found, size_t *loads, size_t most) {
    settle(matching, found);
    size_t end = START;
    for (size_t device = 0; device < matching->device_count; device++) {
        if (found->cost[device] == YK_HIDDEN || loads[device] > most)
            continue;
        if (end == START || loads[device] < loads[end] ||
            (loads[device] == loads[end] && found->cost[device] < found->cost[end]))
            end = device;
    }
    if (end == START)
        return false;
    loads[end]++;
    for (size_t device = end; device != START; device = found->previous[device]) {
        bool *holds = matching->holds + found->rank[device] * matching->device_count;
        holds[device] = true;
        if (found->previous[device] != START)
            holds[found->previous[device]] = false;
    }
    return true;
}

static bool give_an_idle_device(const yk_matching *matching, paths *found, size_t *loads) {
    clear(matching, found);
    for (size_t rank = 0; rank < matching->rank_count; rank++) {
        int64_t held = 0;
        for (size_t device = 0; device < matching->device_count; device++)
            held += matching->holds[rank * matching->device_count + device];
        offer(matching, found, rank, START, held << LOAD_SHIFT);
    }
    return augment(matching, found, loads, 0);
}

void yk_match(const yk_matching *matching, size_t per_rank) {
    paths found = {0};
    size_t loads[MOST] = {0};
    for (size_t turn = 0; turn < (per_rank ? per_rank : 1); turn++) {
        for (size_t rank = 0; rank < matching->rank_count; rank++) {
            clear(matching, &found);
            offer(matching, &found, rank, START, 0);
            augment(matching, &found, loads, SIZE_MAX);
        }
    }
    while (per_rank == 0 && give_an_idle_device(matching, &found, loads))
        continue;
}
