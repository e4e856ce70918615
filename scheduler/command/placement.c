#include "scheduler/command/placement.h"

#include "scheduler/command/estimate.h"
#include "scheduler/command/place.h"
#include "scheduler/memory/buffer.h"
#include "scheduler/policy/placement/offers.h"

#include <math.h>

enum {
    SHORTEST_WINDOW = 2, /* One runs while the next one's inputs arrive. */
    LONGEST_WINDOW = 256,
    TENTATIVE_LOOKED_AT = 32,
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

/* Committed work that waits for the application must not keep other work from the device. */
static bool is_stalled(const yk_worker *worker) {
    const yk_scheduler *scheduler = worker->scheduler;
    const yk_lane *lane = &worker->lanes[YK_LANE_COMPUTE];
    return (scheduler->external || scheduler->jobs.running[YK_JOB_TASK] ||
            !TAILQ_EMPTY(&scheduler->jobs.waiting[YK_JOB_TASK])) &&
           !lane->busy && TAILQ_EMPTY(&lane->in_flight) && TAILQ_EMPTY(&lane->issuable);
}

static bool has_room(const yk_worker *worker) {
    const yk_load *load = &worker->load;
    const double seconds = window_seconds + 2e-9 * (double)worker->scheduler->progress.gap_ns;
    return load->committed < SHORTEST_WINDOW ||
           (load->committed < LONGEST_WINDOW && load->committed_seconds < seconds) ||
           is_stalled(worker);
}

static bool goes_before(const yk_command *first, const yk_command *second) {
    return first->priority != second->priority ? first->priority > second->priority
                                               : first->id < second->id;
}

static double tentative_ahead(const yk_load *load, const yk_command *command) {
    const yk_command *other = TAILQ_LAST(&load->tentative, yk_commands);
    if (!other || goes_before(other, command))
        return load->tentative_seconds;
    double seconds = 0;
    unsigned looked_at = 0;
    for (other = TAILQ_FIRST(&load->tentative); goes_before(other, command);
         other = TAILQ_NEXT(other, link)) {
        if (++looked_at == TENTATIVE_LOOKED_AT)
            return load->tentative_seconds;
        seconds += other->expected;
    }
    return seconds;
}

/* The unfinished commands that a launch needs the results of. */
typedef struct producers {
    yk_command *latest;
    bool scattered; /* They are not all on the latest one's device. */
} producers;

static void note_producer(producers *found, yk_command *command) {
    if (!command || command->stage == YK_DONE || !command->queue)
        return;
    if (found->latest && found->latest->worker != command->worker)
        found->scattered = true;
    if (!found->latest || command->expected_end_ns >= found->latest->expected_end_ns)
        found->latest = command;
}

static producers find_producers(const yk_command *command) {
    producers found = {0};
    for (uint32_t i = 0; i < command->after_count; i++)
        note_producer(&found, command->after[i].command);
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        if (!access->reads || access->begin == access->end)
            continue;
        for (const yk_replica *replica = access->buffer->replicas; replica;
             replica = replica->next) {
            YK_EACH_SEGMENT (segment, &replica->ranges, access->begin, access->end) {
                if (segment->set)
                    note_producer(&found, yk_live(segment->writer));
            }
        }
    }
    return found;
}

static yk_offer make_offer(const yk_command *command, yk_worker *worker, const yk_command *producer,
                           uint64_t now) {
    const yk_launch_state *state = command->state;
    bool measured = false;
    yk_offer offer = {
        .wait = committed_remaining(worker, now) + tentative_ahead(&worker->load, command),
        .compute =
            yk_estimate_compute(state->kernel, worker, yk_launch_items(&state->launch), &measured),
        .idle = !worker->load.committed && TAILQ_EMPTY(&worker->load.tentative)};
    offer.measured = measured;
    for (uint32_t i = 0; i < command->access_count; i++)
        offer.transfer += yk_estimate_transfer(&command->accesses[i], worker);
    if (producer && producer->worker != worker)
        offer.inputs = fmax(seconds_between(now, producer->expected_end_ns),
                            producer->worker ? committed_remaining(producer->worker, now) : 0) +
                       YK_HAND_OVER_SECONDS;
    return offer;
}

void yk_park(yk_command *command, yk_command *other, bool *later) {
    yk_command_await(command, other, YK_DONE, YK_NEED_ORDER);
    yk_command_unblock(command);
    *later = true;
}

static void add_tentative(yk_worker *worker, yk_command *command, double seconds) {
    command->expected = seconds;
    worker->load.tentative_seconds += seconds;
    yk_commands_insert(&worker->load.tentative, command);
    worker->scheduler->tentative++;
    worker->scheduler->reconsider |= has_room(worker);
    yk_lane_flush(&worker->lanes[YK_LANE_COMPUTE]);
}

static void place_tentative(yk_worker *worker, yk_command *command) {
    yk_load *load = &worker->load;
    TAILQ_REMOVE(&load->tentative, command, link);
    load->tentative_seconds =
        TAILQ_EMPTY(&load->tentative) ? 0 : load->tentative_seconds - command->expected;
    command->expected = 0;
    worker->scheduler->tentative--;
    yk_place(command);
}

void yk_choose_worker(yk_command *command, uint64_t workers, bool *later) {
    const uint64_t now = yk_clock_ns(command->scheduler);
    const producers inputs = find_producers(command);
    yk_offer offers[YOKE_MAX_DEVICES];
    yk_worker *bidders[YOKE_MAX_DEVICES];
    size_t count = 0;
    for (size_t i = 0; i < command->queue->worker_count; i++) {
        bidders[count] = command->queue->order[i];
        if (!(bidders[count]->bit & workers))
            continue;
        offers[count] = make_offer(command, bidders[count], inputs.latest, now);
        count++;
    }
    const yk_verdict verdict = yk_offers_judge(offers, count, yk_estimate_streak(command));
    yk_worker *worker = bidders[verdict.best];
    /* Behind its producers on their device a launch loses nothing by being committed early.
     * Anywhere else it would only hold a place in the window, so it is judged again later. */
    if (inputs.latest && (inputs.scattered || inputs.latest->worker != worker)) {
        yk_park(command, inputs.latest, later);
        return;
    }
    const yk_command *first = TAILQ_FIRST(&worker->load.tentative);
    const bool room =
        has_room(worker) || (verdict.clear && worker->load.committed < LONGEST_WINDOW);
    if (room && (!first || goes_before(command, first))) {
        yk_assign(command, worker, verdict.reason);
        return;
    }
    add_tentative(worker, command, offers[verdict.best].compute);
    *later = true;
}

/* Returns whether the thief got the launch that another worker would have reached last. */
static bool steal(yk_worker *thief) {
    yk_scheduler *scheduler = thief->scheduler;
    yk_worker *victim = NULL;
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_worker *other = scheduler->workers[i];
        const yk_command *last = TAILQ_LAST(&other->load.tentative, yk_commands);
        if (last && (last->eligible & thief->bit) &&
            (!victim || other->load.tentative_seconds > victim->load.tentative_seconds))
            victim = other;
    }
    const size_t before = thief->load.committed;
    if (victim)
        place_tentative(victim, TAILQ_LAST(&victim->load.tentative, yk_commands));
    return thief->load.committed > before;
}

void yk_fill_windows(yk_scheduler *scheduler) {
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_worker *worker = scheduler->workers[i];
        yk_commands *tentative = &worker->load.tentative;
        while (!TAILQ_EMPTY(tentative) && (worker->lost || has_room(worker)))
            place_tentative(worker, TAILQ_FIRST(tentative));
    }
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_worker *worker = scheduler->workers[i];
        while (!worker->lost && TAILQ_EMPTY(&worker->load.tentative) && has_room(worker) &&
               steal(worker)) {
        }
    }
}

void yk_fix_worker(yk_command *command) {
    yoke_queue *queue = command->queue;
    yoke_buffer *buffer = NULL;
    for (uint32_t i = command->access_count; i-- > 0;)
        buffer = command->accesses[i].writes ? command->accesses[i].buffer : buffer;
    if (buffer && !buffer->fixed)
        buffer->fixed = queue->order[queue->fixed_buffers++ % queue->worker_count]->bit;
    const bool follows = buffer && (buffer->fixed & command->eligible);
    command->eligible =
        follows ? buffer->fixed : yk_preferred_worker(command, command->eligible)->bit;
    command->reason = "fixed, for reproducible results";
}

static bool wants_timing(yk_kernel_entry *entry, double items, double seconds, bool measured) {
    const bool new_size = items > 1.5 * entry->timed_items || entry->timed_items > 1.5 * items;
    const bool timed = !measured || entry->timed < 4 || seconds >= always_timed_seconds ||
                       ++entry->untimed >= LAUNCHES_PER_SAMPLE / (new_size ? 8 : 1);
    if (timed) {
        entry->timed++;
        entry->untimed = 0;
        entry->timed_items = items;
    }
    return timed;
}

void yk_load_add(yk_command *command) {
    const yk_launch_state *state = command->state;
    yk_worker *worker = command->worker;
    yk_load *load = &worker->load;
    const uint64_t now = yk_clock_ns(command->scheduler);
    const double items = yk_launch_items(&state->launch);
    bool measured = false;
    command->expected = yk_estimate_compute(state->kernel, worker, items, &measured);
    command->timed |= state->whole || wants_timing(state->kernel->entries[worker->index], items,
                                                   command->expected, measured);
    if (!load->committed) {
        double transfer = 0;
        for (uint32_t i = 0; i < command->access_count; i++)
            transfer += yk_estimate_transfer(&command->accesses[i], worker);
        load->head_since_ns = now;
        command->expected += transfer;
    }
    load->committed++;
    load->committed_seconds += command->expected;
    command->expected_end_ns = now + (uint64_t)(committed_remaining(worker, now) * 1e9);
    load->unmarked_seconds += command->expected;
    if (command->timed || load->unmarked_seconds >= seconds_per_mark) {
        command->wants_mark = true;
        load->unmarked_seconds = 0;
    }
    for (uint32_t i = 0; i < command->access_count; i++) {
        yoke_buffer *buffer = command->accesses[i].buffer;
        buffer->streak += buffer->streak < UINT16_MAX;
        buffer->last_space = state->whole ? NULL : command->space;
    }
}

void yk_load_remove(yk_command *command) {
    yk_load *load = &command->worker->load;
    load->committed_seconds = --load->committed ? load->committed_seconds - command->expected : 0;
    load->head_since_ns = yk_clock_ns(command->scheduler);
}
