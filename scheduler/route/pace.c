#include "scheduler/route/pace.h"

enum {
    STRIDE = 8, /* Launches from one milestone to the next. */
    FEWEST_AHEAD = 2,
    /* A kernel that has not been timed is most likely short if it has fewer items. */
    FEWEST_ITEMS = 1 << 14
};

/* Longer than the progress thread ever sleeps. */
static const double seconds_ahead = 3e-3;

/* An earlier launch may be waiting for the application, which a later one need not. */
static bool ends_by_itself(const yk_command *command) {
    const yk_scheduler *scheduler = command->scheduler;
    return command->timeline && !command->timeline->foreign &&
           (command->stage == YK_ISSUED || (!scheduler->external_count && !scheduler->tasks));
}

/* The earlier launch that is to end before this one is placed, if any. */
static yk_command *find_milestone(const yk_node *node, const yk_kernel_entry *entry) {
    if (entry->searching_launches < (size_t)FEWEST_AHEAD * STRIDE || node->meant_for ||
        (node->queue && node->queue->foreign))
        return NULL;
    size_t ahead = YK_MILESTONES;
    double seconds = 0;
    if (yk_timing_predict(entry->timing, (double)node->operation->items, &seconds))
        ahead = (size_t)YK_MIN(seconds_ahead / seconds / STRIDE + FEWEST_AHEAD, (double)ahead);
    else if (node->operation->items < FEWEST_ITEMS)
        return NULL;
    const size_t passed = entry->searching_launches / STRIDE;
    return passed >= ahead ? yk_live(entry->milestones[(passed - ahead) % YK_MILESTONES]) : NULL;
}

void yk_pace_assign(yk_node *node, yk_worker *worker, bool *later) {
    /* Across a network, hearing of a milestone would cost more than any form can gain. */
    const bool near = worker->traits.link_latency_seconds < seconds_ahead / STRIDE;
    yk_command *behind =
        near ? find_milestone(node, node->operation->kernel->entries[worker->index]) : NULL;
    if (behind && ends_by_itself(behind))
        yk_node_park(node, behind, later);
    else
        yk_node_assign(node, worker);
}

void yk_pace_note(yk_launch_node *launch) {
    yk_command *command = &launch->node.command;
    const yk_operation *operation = launch->node.operation;
    yk_kernel_entry *entry = operation->kernel->entries[command->worker->index];
    if (launch->choice.lasting || launch->choice.deferred || operation->guard ||
        command->worker->backend->due) {
        entry->searching_launches = 0;
    } else if (++entry->searching_launches % STRIDE == 0) {
        entry->milestones[(entry->searching_launches / STRIDE - 1) % YK_MILESTONES] =
            yk_ref_to(command);
        command->wants_mark = true;
    }
}
