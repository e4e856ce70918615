#include "scheduler/route/shares.h"

#include "scheduler/operation/division.h"
#include "scheduler/operation/room.h"
#include "scheduler/policy/placement/lag.h"
#include "scheduler/policy/placement/shares.h"
#include "scheduler/route/estimate.h"
#include "scheduler/route/partition.h"

#include <math.h>
#include <string.h>

/* Shorter launches cannot win back the hand-over between devices. */
static const double shortest_split = 200e-6;
/* A split must beat the whole launch by this factor, and new shares the present ones by that. */
static const double gain_to_split = 1.06;
static const double gain_to_move = 1.015;
/* A launch this long is worth one slow step, to learn an unknown device's speed. */
static const double shortest_probe = 1e-3;
/* What is left of a device's memory for rounding, and for small buffers of other launches. */
static const double usable_memory = 0.97;

enum {
    /* Splits that may be unfinished. Few let the shares follow what is measured; more keep the
     * devices fed through a step of several short launches. */
    AHEAD_AT_FIRST = 2,
    AHEAD_ONCE_SETTLED = 4,
    MOST_HALVINGS = 4, /* Of a change of the shares. */
    SMALLEST_FIXED_SPLIT = 16 << 20
};

typedef struct recent_split {
    yk_ref command;
    uint64_t placed_ns;
    double predicted_seconds; /* 0 if its time would not tell how good the prediction is. */
} recent_split;

typedef struct yk_split_history {
    uint64_t workers;                /* Those that the shares and the mix are for. */
    double shares[YOKE_MAX_DEVICES]; /* In the queue's order of those. */
    bool has_shares;
    unsigned settled; /* Splits since they last changed. */
    yk_mix mix;
    /* Seconds that splitting has lately lost against running on the best device alone. */
    double regret;
    yk_lag lag;
    size_t edge_width;
    recent_split recent[AHEAD_ONCE_SETTLED]; /* The latest first. */
    uint64_t last_position, last_end_ns;
    /* Room for one decision, which does not drop the lock. */
    yk_partition partitions[2];
} yk_split_history;

typedef struct choice {
    yk_division division;
    yk_split_history *history;
    double horizon; /* Launches over which moving data can pay off. */
    bool divided;   /* Its data is spread already, for launches that will want it back. */
    bool unmeasured;
    yk_launch_cost costs[YOKE_MAX_DEVICES];
    double shares[YOKE_MAX_DEVICES];
    bool follows_data; /* So the shares do not count. */
    yk_partition *partition;
    yk_price price;
} choice;

const double *yk_queue_shares(const yoke_queue *queue) {
    const yk_split_history *history = queue->split;
    return history && history->has_shares && history->workers == queue->list.workers
               ? history->shares
               : NULL;
}

static double cap_on(const yk_operation *launch, const yk_space *space) {
    const double needed =
        launch->oversized ? (double)yk_room_needed(yk_touches_of(launch), space) : 0;
    if (needed <= (double)space->pool.limit)
        return 1;
    /* The room grows in proportion to the share, from what a single grain needs. */
    const size_t sample = YK_MAX(yk_grains(launch) / 8, 1);
    const double least = (double)yk_room_of_grains(launch, 1, space);
    const double each =
        ((double)yk_room_of_grains(launch, sample, space) - least) / (double)YK_MAX(sample - 1, 1);
    const double spare = (double)space->pool.limit * usable_memory - least;
    const double all = each > 0 ? each * (double)yk_grains(launch) : needed;
    return fmin(fmax(spare, 0) / all, 1);
}

/* A device's rate depends on its share, so it is taken at the one that it has. */
static void find_costs(choice *made) {
    const yk_operation *launch = made->division.launch;
    const yk_split_history *history = made->history;
    for (size_t i = 0; i < made->division.count; i++) {
        const yk_worker *worker = made->division.workers[i];
        const double share = history->has_shares && history->shares[i] > 0
                                 ? history->shares[i]
                                 : 1 / (double)made->division.count;
        bool measured = false;
        const double seconds =
            yk_estimate_compute(launch->kernel, worker, (double)launch->items * share, &measured);
        const double cap = cap_on(launch, worker->space);
        made->costs[i] = (yk_launch_cost){seconds / share, cap,
                                          cap < 1 ? yk_streamed_seconds(launch, worker) : 0};
        made->unmeasured |= !measured;
    }
}

static void try_shares(choice *made, const double *shares, yk_partition *room) {
    memcpy(made->shares, shares, made->division.count * sizeof *shares);
    made->partition = room;
    yk_partition_by_shares(&made->division, shares, room);
    made->price = yk_price_parts(made->division.launch, room);
}

/* The partition that the queue's launches share, unless the data is somewhere else. What this
 * launch moves, the next would move back. */
static void choose_standing(choice *made) {
    yk_split_history *history = made->history;
    made->price = (yk_price){.running = INFINITY};
    if (history->has_shares)
        try_shares(made, history->shares, &history->partitions[0]);
    if (yk_is_in_place(made->price) || !made->divided)
        return;
    yk_partition *followed = &history->partitions[1];
    yk_partition_by_data(&made->division, followed);
    yk_price price = yk_price_parts(made->division.launch, followed);
    /* A small table comes to a device once, but is priced with each of its many parts. */
    if (made->price.lacking)
        price.moving = fmin(price.moving, made->price.moving * (double)price.lacking /
                                              (double)made->price.lacking);
    if (yk_is_in_place(price) &&
        price.running + 2 * price.moving < made->price.running + 2 * made->price.moving) {
        made->follows_data = true;
        made->partition = followed;
        made->price = price;
    }
}

/* A rate holds only near the share at which it was taken: a larger part may no longer fit a cache.
 */
static bool overshoots(const choice *made, const double *shares) {
    const yk_operation *launch = made->division.launch;
    double at_present_rates = 0;
    double modelled = 0;
    for (size_t i = 0; i < made->division.count; i++) {
        const double larger = fmax(shares[i], made->history->shares[i]);
        bool measured = false;
        at_present_rates = fmax(at_present_rates, larger * made->costs[i].seconds);
        if (shares[i] > 0)
            modelled =
                fmax(modelled, yk_estimate_compute(launch->kernel, made->division.workers[i],
                                                   (double)launch->items * shares[i], &measured));
    }
    return modelled > at_present_rates * gain_to_move;
}

static void shorten_move(const choice *made, double *shares) {
    for (int halving = 0; halving < MOST_HALVINGS && overshoots(made, shares); halving++) {
        for (size_t i = 0; i < made->division.count; i++)
            shares[i] = (shares[i] + made->history->shares[i]) / 2;
    }
}

/* Changes the shares if that gains more, for the launches that share them, than it moves. */
static void rebalance(choice *made) {
    yk_split_history *history = made->history;
    const yk_operation *launch = made->division.launch;
    const size_t count = made->division.count;
    double balanced[YOKE_MAX_DEVICES];
    find_costs(made);
    yk_mix_add(&history->mix, (uintptr_t)launch->kernel ^ launch->items << 20, made->costs, count);
    yk_mix_balance(&history->mix, count, yk_grains(launch), balanced);
    if (history->has_shares && !launch->oversized)
        shorten_move(made, balanced);
    const double now =
        history->has_shares ? yk_mix_seconds(&history->mix, history->shares, count) : INFINITY;
    const double then = yk_mix_seconds(&history->mix, balanced, count);
    if (now < then * gain_to_move && made->price.running < INFINITY)
        return;
    const yk_price standing = made->price;
    try_shares(made, balanced, &history->partitions[1]);
    if (standing.running < INFINITY &&
        (now - then) * made->horizon < made->price.moving - standing.moving)
        try_shares(made, history->shares, &history->partitions[0]);
}

/* What every launch pays for being split: the hand-over, and halos over the slowest link. */
static double overhead_of(const choice *made) {
    const double halo_bytes = made->division.launch->halo_bytes;
    double seconds = 0;
    for (size_t i = 0; i < made->partition->count && halo_bytes > 0; i++) {
        const yk_traits *link = &made->partition->parts[i].worker->traits;
        if (!link->host_memory)
            seconds = fmax(seconds, 2 * link->link_latency_seconds +
                                        halo_bytes / link->link_bytes_per_second);
    }
    return seconds + (made->division.launch->seam ? 4 : 2) * YK_HAND_OVER_SECONDS;
}

static double running_seconds(const choice *made) {
    return (made->price.running + overhead_of(made)) * yk_lag_factor(&made->history->lag);
}

/* On the device where it is least, if moving counts `weight` times. */
static yk_price price_whole(const yk_division *division, double weight) {
    yk_price best = {.running = INFINITY};
    for (size_t i = 0; i < division->count; i++) {
        const yk_price own = yk_price_whole(division->launch, division->workers[i]);
        if (own.running + own.moving * weight < best.running + best.moving * weight)
            best = own;
    }
    return best;
}

static bool pays_to_start(choice *made) {
    const yk_price price = price_whole(&made->division, 1 / made->horizon);
    const double whole = price.running + price.moving / made->horizon;
    if (whole < shortest_split && !made->division.launch->oversized)
        return false;
    choose_standing(made);
    rebalance(made);
    if (made->partition->count < 2 || made->price.running == INFINITY)
        return false;
    yk_lag_fade(&made->history->lag);
    const double split = running_seconds(made) + made->price.moving / made->horizon;
    return split * gain_to_split < whole ||
           (made->unmeasured && whole >= shortest_probe && made->horizon > 2);
}

/* A short launch loses a little by staying split, and the long ones around it win that back. So the
 * data is gathered only once the losses have come to what gathering and spreading again costs. */
static bool pays_to_go_on(choice *made) {
    yk_split_history *history = made->history;
    const yk_price whole = price_whole(&made->division, 2);
    choose_standing(made);
    if (yk_is_in_place(whole) && whole.running < shortest_split)
        return false;
    if (!made->follows_data)
        rebalance(made);
    if (made->price.running == INFINITY)
        return false;
    const double split = running_seconds(made);
    if (whole.running + 2 * whole.moving < split + made->price.moving / made->horizon)
        return false;
    history->regret = fmax(history->regret + split - whole.running, 0);
    if (history->regret <= 2 * whole.moving)
        return true;
    history->regret = 0;
    return false;
}

static yoke_status expand(yk_node *node, yk_partition *partition, size_t *edge_width) {
    yk_operation *launch = node->operation;
    if (launch->seam)
        yk_partition_cut_seams(launch, partition);
    else
        yk_partition_cut_edges(launch, partition, edge_width);
    yk_dag graph = {0};
    yoke_status status = yk_pass_split(launch, partition->parts, partition->count, &graph);
    if (!status && graph.count)
        status = yk_nest_create(&graph, launch->name, NULL, &node->expansion);
    yk_dag_clear(&graph);
    return status;
}

/* A launch's time is its own unless it spreads its data, or waits behind other work. */
static double telling_prediction(const choice *made, const yk_node *node) {
    const bool follows = node->position == made->history->last_position + 1 ||
                         node == TAILQ_FIRST(&node->queue->nodes);
    const yk_scheduler *scheduler = node->command.scheduler;
    const bool may_wait = node->after_count || scheduler->tasks || scheduler->external_count;
    return follows && !may_wait && made->divided && !made->unmeasured && yk_is_in_place(made->price)
               ? made->price.running + overhead_of(made)
               : 0;
}

static void remember(const choice *made, yk_node *node) {
    yk_split_history *history = made->history;
    const size_t size = made->division.count * sizeof *made->shares;
    history->settled += history->settled < UINT16_MAX;
    if (!made->follows_data && memcmp(history->shares, made->shares, size) != 0) {
        memcpy(history->shares, made->shares, size);
        history->has_shares = true;
        history->settled = 0;
    }
    memmove(history->recent + 1, history->recent,
            (AHEAD_ONCE_SETTLED - 1) * sizeof *history->recent);
    history->recent[0] =
        (recent_split){yk_ref_to(&node->command), yk_clock_ns(node->command.scheduler),
                       telling_prediction(made, node)};
    history->last_position = node->position;
    for (uint32_t i = 0; i < node->operation->use_count; i++)
        node->operation->uses[i].buffer->divided = true;
}

static yoke_status begin(const yk_node *node, uint64_t workers, choice *made) {
    yoke_queue *queue = node->queue;
    if (!queue->split && !(queue->split = calloc(1, sizeof *queue->split)))
        return yk_out_of_memory();
    made->history = queue->split;
    made->division.launch = node->operation;
    for (size_t i = 0; i < queue->list.count; i++) {
        if (queue->list.order[i]->bit & workers)
            made->division.workers[made->division.count++] = queue->list.order[i];
    }
    if (made->history->workers != workers)
        memset(made->history, 0, offsetof(yk_split_history, recent));
    made->history->workers = workers;
    return YOKE_SUCCESS;
}

bool yk_is_divided(const yk_operation *launch) {
    const yk_access *largest = launch->accesses;
    for (const yk_access *access = largest; access < launch->accesses + launch->access_count;
         access++) {
        if (access->end - access->begin + access->reads >
            largest->end - largest->begin + largest->reads)
            largest = access;
    }
    return largest->buffer->divided;
}

yoke_status yk_consider_split(yk_node *node, uint64_t workers, bool *later) {
    const yk_operation *launch = node->operation;
    const bool divided = yk_is_divided(launch);
    /* With launches to spare, every device is busy without splitting any. */
    if (launch->scheduler->tentative > node->queue->list.count && !divided && !launch->oversized)
        return YOKE_SUCCESS;
    choice made = {.horizon = 1 + yk_estimate_streak(launch), .divided = divided};
    YK_TRY(begin(node, workers, &made));
    const yk_split_history *history = made.history;
    const size_t ahead =
        history->settled < 2 * AHEAD_ONCE_SETTLED ? AHEAD_AT_FIRST : AHEAD_ONCE_SETTLED;
    yk_command *older = yk_live(history->recent[ahead - 1].command);
    if (older && older->stage >= YK_PLACED) {
        yk_node_park(node, older, later);
        return YOKE_SUCCESS;
    }
    if (!(divided ? pays_to_go_on(&made) : pays_to_start(&made)))
        return YOKE_SUCCESS;
    YK_TRY(expand(node, made.partition, &made.history->edge_width));
    if (node->expansion)
        remember(&made, node);
    return YOKE_SUCCESS;
}

void yk_split_ended(const yk_node *node) {
    yk_split_history *history = node->queue ? node->queue->split : NULL;
    for (size_t i = 0; history && i < AHEAD_ONCE_SETTLED; i++) {
        const recent_split *ended = &history->recent[i];
        if (ended->command.id != node->command.id)
            continue;
        const uint64_t start_ns = YK_MAX(ended->placed_ns, history->last_end_ns);
        history->last_end_ns = yk_clock_ns(node->command.scheduler);
        if (ended->predicted_seconds > 0 && !node->command.failure)
            yk_lag_add(&history->lag, ended->predicted_seconds,
                       (double)(history->last_end_ns - start_ns) * 1e-9);
    }
}

yoke_status yk_consider_fixed_split(yk_node *node) {
    const yk_operation *launch = node->operation;
    size_t bytes = 0;
    for (uint32_t i = 0; i < launch->access_count; i++)
        bytes = YK_MAX(bytes, launch->accesses[i].end - launch->accesses[i].begin);
    const uint64_t workers = launch->workers & ~launch->scheduler->lost_workers;
    if ((bytes < SMALLEST_FIXED_SPLIT && !launch->oversized) || !yk_several(workers))
        return YOKE_SUCCESS;
    choice made = {0};
    YK_TRY(begin(node, workers, &made));
    double rates[YOKE_MAX_DEVICES];
    double caps[YOKE_MAX_DEVICES];
    for (size_t i = 0; i < made.division.count; i++) {
        rates[i] = made.division.workers[i]->traits.relative_speed;
        caps[i] = cap_on(launch, made.division.workers[i]->space);
    }
    yk_shares_balance(rates, made.division.count, yk_grains(launch), made.shares);
    yk_shares_cap(caps, made.division.count, made.shares);
    yk_partition_by_shares(&made.division, made.shares, made.history->partitions);
    return expand(node, made.history->partitions, &made.history->edge_width);
}
