#include "scheduler/command/split.h"

#include "scheduler/command/arguments.h"
#include "scheduler/command/estimate.h"
#include "scheduler/command/placement.h"
#include "scheduler/memory/buffer.h"
#include "scheduler/policy/placement/shares.h"

#include <math.h>
#include <string.h>

/* Shorter launches cannot win back the hand-over between devices. */
static const double shortest_split = 200e-6;
/* A split must beat the whole launch by this factor, and new shares the present ones by that. */
static const double gain_to_split = 1.06;
static const double gain_to_move = 1.015;
/* A launch this long is worth one slow step, to learn an unknown device's speed. */
static const double shortest_probe = 1e-3;

static bool overlaps_another(const yk_command *command, const yk_access *access) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *other = &command->accesses[i];
        const bool same_slices = other->stride == access->stride && other->base == access->base;
        if (other != access && other->buffer == access->buffer && !(same_slices && !other->halo) &&
            YK_MAX(other->begin, access->begin) < YK_MIN(other->end, access->end))
            return true;
    }
    return false;
}

bool yk_may_split(const yk_command *command) {
    const yk_launch_state *state = command->state;
    bool writes = false;
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        if (access->writes &&
            (!access->stride || access->halo || overlaps_another(command, access)))
            return false;
        writes |= access->writes;
    }
    for (uint64_t rest = command->eligible; rest; rest &= rest - 1) {
        if (!state->kernel->entries[__builtin_ctzll(rest)]->variant->signature->guarded)
            return false;
    }
    return writes && !command->ordered;
}

/* The launch, and the devices among which it could be divided. */
typedef struct division {
    yk_command *command;
    yk_launch_state *state;
    unsigned axis;
    size_t slices;
    double items;
    double horizon; /* Launches over which moving data can pay off. */
    size_t count;
    yk_worker *workers[YOKE_MAX_DEVICES];
    bool unmeasured; /* Some device's speed is a guess. */
} division;

static double part_seconds(const division *split, yk_worker *worker, size_t first, size_t count) {
    const yk_command *command = split->command;
    bool measured = false;
    double seconds =
        yk_estimate_compute(split->state->kernel, worker,
                            split->items * (double)count / (double)split->slices, &measured);
    for (uint32_t i = 0; i < command->access_count; i++) {
        yk_access access = command->accesses[i];
        if (access.stride)
            yk_access_narrow(&access, split->state->launch.first[split->axis] + first, count);
        seconds += yk_estimate_transfer(&access, worker) / split->horizon;
    }
    return seconds;
}

/* What every step pays for being split: the hand-over, and halos over the slowest link. */
static double step_overhead(const division *split, const size_t *bounds) {
    double halo_bytes = 0;
    for (uint32_t i = 0; i < split->command->access_count; i++) {
        const yk_access *access = &split->command->accesses[i];
        halo_bytes += 2 * (double)access->halo * (double)access->stride;
    }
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
            rates[i] = items / yk_estimate_compute(split->state->kernel, split->workers[i], items,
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
    if (whole < shortest_split)
        return false;
    balance(split, shares);
    double seconds = split_seconds(split, shares);
    double present[YOKE_MAX_DEVICES];
    double present_total = 0;
    for (size_t i = 0; i < split->count; i++)
        present_total += present[i] = split->command->queue->split.shares[split->workers[i]->index];
    const double kept = present_total > 0 ? split_seconds(split, present) : INFINITY;
    if (kept < INFINITY && kept < seconds * gain_to_move) {
        memcpy(shares, present, split->count * sizeof *shares);
        seconds = kept;
    }
    const bool probe = split->unmeasured && whole >= shortest_probe && split->horizon > 2;
    return seconds * gain_to_split < whole || (probe && seconds < INFINITY);
}

static yoke_status create_part(const division *split, yk_worker *worker, size_t first, size_t count,
                               yk_command **created) {
    yk_command *whole = split->command;
    const size_t used = (size_t)((char *)whole->values - whole->storage);
    const yk_room room = {
        .state_size = used, .values = whole->value_count, .accesses = whole->access_count};
    const yoke_command_options options = {.priority = whole->priority, .device = worker->device};
    YK_TRY(yk_submit_create(whole->queue, &options, &yk_launch_type, room, created));
    yk_command *part = *created;
    yk_launch_state *state = memcpy(part->storage, whole->storage, used);
    yk_kernel_state_use(state->kernel);
    state->whole = whole;
    whole->references++;
    state->launch.values = part->values;
    state->launch.first[split->axis] += first;
    state->launch.count[split->axis] = count;
    part->name = whole->name;
    part->reason = "its share of a split launch";
    for (; part->value_count < whole->value_count; part->value_count++) {
        yk_value *value = &part->values[part->value_count];
        *value = whole->values[part->value_count];
        if (value->kind == YK_VALUE_BYTES)
            value->bytes = part->storage + ((const char *)value->bytes - whole->storage);
    }
    for (; part->access_count < whole->access_count; part->access_count++) {
        yk_access *access = &part->accesses[part->access_count];
        *access = whole->accesses[part->access_count];
        if (access->stride)
            yk_access_narrow(access, state->launch.first[split->axis], count);
    }
    for (uint32_t i = 0; i < whole->after_count; i++)
        YK_TRY(yk_command_after(part, whole->after[i].command, whole->after[i].need));
    return YOKE_SUCCESS;
}

static yoke_status expand(const division *split, const double *shares) {
    yk_command *whole = split->command;
    size_t bounds[YOKE_MAX_DEVICES + 1];
    yk_shares_bounds(shares, split->count, split->slices, bounds);
    yk_command *parts[YOKE_MAX_DEVICES] = {0};
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < split->count && !status; i++) {
        if (bounds[i] < bounds[i + 1])
            status = create_part(split, split->workers[i], bounds[i], bounds[i + 1] - bounds[i],
                                 &parts[i]);
    }
    for (size_t i = 0; i < split->count; i++) {
        if (parts[i] && status) {
            yk_command_discard(parts[i]);
        } else if (parts[i]) {
            /* If its device is lost before it is placed, a part can run on any of the others. */
            parts[i]->eligible = whole->eligible;
            ((yk_launch_state *)parts[i]->state)->meant_for = split->workers[i];
            yk_command_admit(parts[i]);
            yk_commands_insert(&whole->scheduler->ready, parts[i]);
            yk_keep_books(whole->scheduler, yk_command_after(whole, parts[i], YK_NEED_RESULT));
            yk_command_await(whole, parts[i], YK_PLACED, YK_NEED_ORDER);
        }
    }
    return status;
}

static void remember(const division *split, const double *shares) {
    yk_split_history *history = &split->command->queue->split;
    memset(history->shares, 0, sizeof history->shares);
    for (size_t i = 0; i < split->count; i++)
        history->shares[split->workers[i]->index] = shares[i];
    history->recent[0] = history->recent[1];
    history->recent[1] = yk_ref_to(split->command);
}

yoke_status yk_split(yk_command *command, uint64_t workers, bool *later) {
    yk_launch_state *state = command->state;
    const yoke_queue *queue = command->queue;
    /* With launches to spare, every device is busy without splitting any. */
    if (command->scheduler->tentative > queue->worker_count)
        return YOKE_SUCCESS;
    /* Two steps ahead keeps the devices fed, and lets the shares follow what is measured. */
    yk_command *older = yk_live(queue->split.recent[0]);
    if (older && older->stage >= YK_PLACED && !command->scheduler->external) {
        yk_park(command, older, later);
        return YOKE_SUCCESS;
    }
    division split;
    split.command = command;
    split.state = state;
    split.axis = state->launch.dimensions - 1;
    split.slices = state->launch.count[split.axis];
    split.items = yk_launch_items(&state->launch);
    split.horizon = 1 + yk_estimate_streak(command);
    split.count = 0;
    split.unmeasured = false;
    for (size_t i = 0; i < queue->worker_count; i++) {
        if (queue->order[i]->bit & workers)
            split.workers[split.count++] = queue->order[i];
    }
    double shares[YOKE_MAX_DEVICES];
    if (!decide(&split, shares))
        return YOKE_SUCCESS;
    YK_TRY(expand(&split, shares));
    remember(&split, shares);
    command->delegated = true;
    yk_command_unblock(command);
    *later = true;
    return YOKE_SUCCESS;
}
