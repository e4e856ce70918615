#include "scheduler/execute/streams.h"

#include "scheduler/execute/worker.h"

/* Commands that follow the same one may be independent of each other. This many brief ones stay
 * behind it all the same, since parting and joining would cost more than they could overlap. */
enum { BRIEF_FOLLOWERS = 8 };

/* The first that has no kernel to run; else each in turn. A copy does not use up a turn, so that it
 * is where the next kernel will be. */
static yk_timeline *least_busy(yk_worker *worker, yk_weight weight) {
    for (unsigned i = 0; i < worker->stream_count; i++) {
        if (!yk_live(worker->timelines[i].last_kernel))
            return &worker->timelines[i];
    }
    const unsigned next = worker->next_stream;
    if (weight != YK_WEIGHT_COPY)
        worker->next_stream = next + 1 < worker->stream_count ? next + 1 : 0;
    return &worker->timelines[next];
}

/* The predecessor whose chain the command continues, if any. A brief command that joins several
 * chains takes the lowest timeline, so that brief work which is coupled ends up in one stream. */
static yk_command *find_leader(const yk_worker *worker, const yk_predecessor *before, size_t count,
                               yk_weight weight) {
    const unsigned most_followers = weight == YK_WEIGHT_LONG ? 1 : BRIEF_FOLLOWERS;
    yk_command *leader = NULL;
    for (size_t i = 0; i < count; i++) {
        yk_command *other = before[i].command;
        const yk_timeline *timeline = other->timeline;
        if (!other->chained || other->worker != worker || other->stage == YK_DONE ||
            (weight != YK_WEIGHT_COPY && other->followers >= most_followers))
            continue;
        if (!leader || (weight != YK_WEIGHT_LONG && timeline != leader->timeline
                            ? timeline->index < leader->timeline->index
                            : other->id > leader->id))
            leader = other;
    }
    return leader;
}

void yk_choose_stream(yk_command *command, const yk_predecessor *before, size_t count,
                      yk_weight weight) {
    yk_worker *worker = command->worker;
    if (worker->stream_count == 1) {
        command->timeline = worker->timelines;
        return;
    }
    yk_command *leader = find_leader(worker, before, count, weight);
    if (leader && weight != YK_WEIGHT_COPY)
        leader->followers++;
    yk_timeline *timeline = command->timeline =
        leader ? leader->timeline : least_busy(worker, weight);
    command->chained = leader || weight != YK_WEIGHT_COPY;
    if (!command->chained) {
        timeline->loose_copies++;
        return;
    }
    timeline->last_kernel = yk_ref_to(command);
    /* Copies that it does not need are the inputs of kernels still to come. A mark before it lets
     * those start on other streams without waiting for this one. */
    if (timeline->loose_copies > count)
        yk_timeline_flush(timeline);
    timeline->loose_copies = 0;
}
