#include "scheduler/route/placement.h"

#include "scheduler/execute/worker.h"
#include "scheduler/policy/placement/offers.h"
#include "scheduler/route/estimate.h"
#include "scheduler/route/helpers.h"
#include "scheduler/route/homes.h"

#include <math.h>

enum {
    SHORTEST_WINDOW = 2, /* One runs while the next one's inputs arrive. */
    LONGEST_WINDOW = 256,
    TENTATIVE_LOOKED_AT = 32,
    SEGMENTS_LOOKED_AT = 64,
    LAUNCHES_PER_SAMPLE = 64
};

/* Enough work that a device does not run dry between two polls that come on time. */
static const double window_seconds = 200e-6;
static const double seconds_per_mark = 100e-6;
/* Timing a launch costs the device a few microseconds, so shorter ones are only sampled. */
static const double always_timed_seconds = 500e-6;

static double seconds_between(uint64_t earlier_ns, uint64_t later_ns) {
    return later_ns > earlier_ns ? (double)(later_ns - earlier_ns) * 1e-9 : 0;
}

/* Work that is overdue is expected to go on for half as long again. */
static double committed_remaining(const yk_worker *worker, uint64_t now) {
    const yk_load *load = &worker->load;
    const double left = load->committed_seconds - seconds_between(load->head_since_ns, now);
    return !load->committed ? 0 : left >= 0 ? left : -left / 2;
}

/* Committed work that waits for a host task must not keep other work from the device. */
static bool is_stalled(const yk_worker *worker) {
    if (!worker->scheduler->jobs.unfinished[YK_JOB_TASK] || worker->issuing || worker->wanted)
        return false;
    for (unsigned i = 0; i < worker->stream_count; i++) {
        if (worker->timelines[i].in_flight.first)
            return false;
    }
    return true;
}

/* No other device would finish a leader's launches much sooner, so it gets enough to overlap. */
static bool has_room(const yk_worker *worker) {
    const yk_load *load = &worker->load;
    const size_t shortest = SHORTEST_WINDOW * (load->leads ? (size_t)worker->stream_count : 1);
    const double seconds = window_seconds + 2e-9 * (double)worker->scheduler->progress.gap_ns;
    return load->committed < shortest ||
           (load->committed < LONGEST_WINDOW && load->committed_seconds < seconds) ||
           is_stalled(worker);
}

static yk_launch_node *launch_at(const yk_tree_node *node) {
    return yk_launch_node_of(yk_sorted(node));
}

static double tentative_ahead(const yk_load *load, const yk_command *command) {
    if (!load->tentative.last || yk_goes_before(yk_sorted(load->tentative.last), command))
        return load->tentative_seconds;
    double seconds = 0;
    unsigned looked_at = 0;
    for (const yk_tree_node *other = load->tentative.first;
         yk_goes_before(yk_sorted(other), command); other = yk_tree_next(other)) {
        if (++looked_at == TENTATIVE_LOOKED_AT)
            return load->tentative_seconds;
        seconds += launch_at(other)->expected;
    }
    return seconds;
}

/* The unfinished commands that a launch needs the results of. Transfers are not among them. */
typedef struct producers {
    yk_command *latest;
    uint64_t latest_end_ns; /* 0 unless it is a launch whose end was predicted. */
    bool scattered;         /* They are not all on the latest one's device. */
} producers;

static void note_producer(producers *found, yk_command *command, const yk_node *consumer) {
    if (!command || command->stage == YK_DONE || command->type != consumer->command.type)
        return;
    const bool launches = yk_node_of(command)->kind == consumer->kind;
    const uint64_t end_ns = launches ? yk_launch_node_of(command)->expected_end_ns : 0;
    if (found->latest && found->latest->worker != command->worker)
        found->scattered = true;
    if (!found->latest || end_ns >= found->latest_end_ns) {
        found->latest = command;
        found->latest_end_ns = end_ns;
    }
}

static void note_writers(producers *found, const yk_replica *replica, const yk_access *access,
                         const yk_node *consumer) {
    unsigned looked_at = 0;
    YK_EACH_SEGMENT (segment, &replica->usage, access->begin, access->end) {
        if (yk_intervals_meet(&replica->valid, YK_MAX(segment->begin, access->begin),
                              YK_MIN(segment->end, access->end)))
            note_producer(found, yk_live(segment->writer), consumer);
        if (++looked_at == SEGMENTS_LOOKED_AT)
            return;
    }
}

static producers find_producers(const yk_node *node) {
    const yk_operation *operation = node->operation;
    producers found = {0};
    for (size_t i = 0; i < node->after_count; i++)
        note_producer(&found, node->after[i].command, node);
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        for (const yk_replica *replica = access->buffer->replicas; replica && access->reads;
             replica = replica->next)
            note_writers(&found, replica, access, node);
    }
    return found;
}

static yk_offer make_offer(const yk_node *node, yk_worker *worker, const producers *inputs,
                           uint64_t now) {
    const yk_operation *operation = node->operation;
    bool measured = false;
    yk_offer offer = {
        .wait = committed_remaining(worker, now) + tentative_ahead(&worker->load, &node->command),
        .transfer = yk_estimate_transfers(operation->accesses, operation->access_count, worker),
        .compute =
            yk_estimate_compute(operation->kernel, worker, (double)operation->items, &measured),
        .idle = !worker->load.committed && !worker->load.tentative.first};
    offer.measured = measured;
    const yk_command *producer = inputs->latest;
    if (producer && producer->worker != worker)
        offer.inputs = fmax(seconds_between(now, inputs->latest_end_ns),
                            producer->worker ? committed_remaining(producer->worker, now) : 0) +
                       YK_HAND_OVER_SECONDS;
    return offer;
}

static void add_tentative(yk_worker *worker, yk_launch_node *launch, double seconds) {
    launch->expected = seconds;
    worker->load.tentative_seconds += seconds;
    yk_commands_insert(&worker->load.tentative, &launch->node.command);
    worker->scheduler->tentative++;
    worker->scheduler->retry_due |= has_room(worker);
    for (unsigned i = 0; i < worker->stream_count; i++)
        yk_timeline_flush(&worker->timelines[i]);
}

static void place_tentative(yk_worker *worker, yk_launch_node *launch) {
    yk_load *load = &worker->load;
    yk_command *command = &launch->node.command;
    yk_tree_remove(&load->tentative, &command->sorted);
    load->tentative_seconds =
        load->tentative.first ? load->tentative_seconds - launch->expected : 0;
    launch->expected = 0;
    worker->scheduler->tentative--;
    command->type->place(command);
}

void yk_choose_worker(yk_launch_node *launch, uint64_t workers, bool *later) {
    yk_node *node = &launch->node;
    const yk_worker_list *list = &node->queue->list;
    const uint64_t now = yk_clock_ns(list->scheduler);
    const producers inputs = find_producers(node);
    workers = yk_without_slow_helpers(node->operation, workers);
    yk_offer offers[YOKE_MAX_DEVICES];
    yk_worker *bidders[YOKE_MAX_DEVICES];
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        bidders[count] = list->order[i];
        if (!(bidders[count]->bit & workers))
            continue;
        offers[count] = make_offer(node, bidders[count], &inputs, now);
        count++;
    }
    const yk_verdict verdict = yk_offers_judge(offers, count, yk_estimate_streak(node->operation));
    yk_worker *worker = bidders[verdict.best];
    /* Behind its producers on their device a launch loses nothing by being committed early.
     * Anywhere else it would only hold a place in the window, so it is judged again later. */
    if (inputs.latest && (inputs.scattered || inputs.latest->worker != worker)) {
        yk_node_park(node, inputs.latest, later);
        return;
    }
    const yk_command *first = yk_sorted(worker->load.tentative.first);
    const bool room =
        has_room(worker) || (verdict.clear && worker->load.committed < LONGEST_WINDOW);
    if (room && (!first || yk_goes_before(&node->command, first))) {
        yk_node_assign(node, worker);
        launch->reason = verdict.reason;
        return;
    }
    add_tentative(worker, launch, offers[verdict.best].compute);
    *later = true;
}

/* Returns whether the thief got the launch that another worker would have reached last. */
static bool steal(yk_worker *thief) {
    yk_scheduler *scheduler = thief->scheduler;
    yk_worker *victim = NULL;
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_worker *other = scheduler->workers[i];
        const yk_launch_node *last = launch_at(other->load.tentative.last);
        if (last && (last->node.eligible & thief->bit) &&
            (!victim || other->load.tentative_seconds > victim->load.tentative_seconds))
            victim = other;
    }
    const size_t before = thief->load.committed;
    if (victim)
        place_tentative(victim, launch_at(victim->load.tentative.last));
    return thief->load.committed > before;
}

void yk_fill_windows(yk_scheduler *scheduler) {
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_worker *worker = scheduler->workers[i];
        while (worker->load.tentative.first && (worker->lost || has_room(worker)))
            place_tentative(worker, launch_at(worker->load.tentative.first));
    }
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_worker *worker = scheduler->workers[i];
        while (!worker->lost && !worker->load.tentative.first && has_room(worker) &&
               steal(worker)) {
        }
    }
}

void yk_fix_worker(yk_node *node) {
    yoke_queue *queue = node->queue;
    const yk_operation *operation = node->operation;
    const yk_worker *home = yk_given_home(operation);
    if (home) {
        node->eligible = home->bit;
        return;
    }
    yoke_buffer *buffer = NULL; /* The first argument that it writes. */
    for (uint32_t use = operation->use_count; use-- > 0;) {
        for (uint32_t i = 0; i < operation->access_count && operation->accesses[i].writes; i++) {
            if (operation->accesses[i].buffer == operation->uses[use].buffer)
                buffer = operation->uses[use].buffer;
        }
    }
    if (buffer && !buffer->fixed)
        buffer->fixed = queue->list.order[queue->fixed_buffers++ % queue->list.count]->bit;
    const bool follows = buffer && (buffer->fixed & node->eligible);
    node->eligible = follows ? buffer->fixed : yk_first_of(&queue->list, node->eligible)->bit;
}

/* A launch that is timed runs alone, which a leader cannot afford each time. */
static bool wants_timing(const yk_operation *launch, const yk_worker *worker, double seconds,
                         bool measured) {
    yk_kernel_entry *entry = launch->kernel->entries[worker->index];
    const double items = (double)launch->items;
    const bool new_size = items > 1.5 * entry->timed_items || entry->timed_items > 1.5 * items;
    const bool timed = !measured || entry->timed < 4 ||
                       (seconds >= always_timed_seconds && !worker->load.leads) ||
                       ++entry->untimed >= LAUNCHES_PER_SAMPLE / (new_size ? 8 : 1);
    if (timed) {
        entry->timed++;
        entry->untimed = 0;
        entry->timed_items = items;
    }
    return timed;
}

void yk_load_add(yk_launch_node *launch) {
    yk_command *command = &launch->node.command;
    const yk_operation *operation = launch->node.operation;
    yk_worker *worker = command->worker;
    yk_load *load = &worker->load;
    const uint64_t now = yk_clock_ns(command->scheduler);
    const double items = (double)operation->items;
    const bool is_part = launch->node.meant_for;
    bool measured = false;
    launch->expected = yk_estimate_compute(operation->kernel, worker, items, &measured);
    if (is_part || wants_timing(operation, worker, launch->expected, measured))
        command->timed = command->alone = true;
    if (!load->committed) {
        load->head_since_ns = now;
        launch->expected +=
            yk_estimate_transfers(operation->accesses, operation->access_count, worker);
    }
    load->committed++;
    load->committed_seconds += launch->expected;
    launch->expected_end_ns = now + (uint64_t)(committed_remaining(worker, now) * 1e9);
    load->unmarked_seconds += launch->expected;
    if (command->timed || load->unmarked_seconds >= seconds_per_mark) {
        command->wants_mark = true;
        load->unmarked_seconds = 0;
    }
    for (uint32_t i = 0; i < operation->use_count; i++) {
        yoke_buffer *buffer = operation->uses[i].buffer;
        buffer->streak += buffer->streak < UINT16_MAX;
        buffer->last_space = is_part ? NULL : launch->node.space;
    }
    for (uint32_t i = 0; !is_part && i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        if (access->writes && access->end - access->begin >= access->buffer->size / 2)
            access->buffer->divided = false;
    }
}

void yk_load_remove(const yk_launch_node *launch) {
    yk_load *load = &launch->node.command.worker->load;
    load->committed_seconds = --load->committed ? load->committed_seconds - launch->expected : 0;
    load->head_since_ns = yk_clock_ns(launch->node.command.scheduler);
}
