#include "scheduler/route/launch.h"
#include "scheduler/graph/nest.h"

#include "core/profile.h"
#include "scheduler/execute/streams.h"
#include "scheduler/execute/trace.h"
#include "scheduler/operation/division.h"
#include "scheduler/route/fault.h"
#include "scheduler/route/homes.h"
#include "scheduler/route/kinds.h"
#include "scheduler/route/pace.h"
#include "scheduler/route/pieces.h"
#include "scheduler/route/placement.h"
#include "scheduler/route/shares.h"

#include <string.h>

/* Crossing between streams takes a few microseconds, so shorter kernels gain nothing by it. It
 * includes all that the tuner finds too short to time again. */
static const double brief_seconds = 12e-6;
/* Beside a kernel this long, a mark after it costs nothing, and lets its followers part ways. */
static const double marked_seconds = 200e-6;

static yoke_status choose_among(yk_launch_node *launch, uint64_t workers, bool *later) {
    yk_node *node = &launch->node;
    const yk_operation *operation = node->operation;
    yk_worker *home = yk_home_of(node, workers);
    if (home) {
        yk_node_assign(node, home);
        launch->reason = "the home of the buffer that it writes";
        return YOKE_SUCCESS;
    }
    if (yk_may_split(operation))
        YK_TRY(yk_consider_split(node, workers, later));
    if (!*later && !node->expansion)
        yk_choose_worker(launch, workers, later);
    return YOKE_SUCCESS;
}

static yoke_status locate(yk_node *node, bool *later) {
    yk_launch_node *launch = yk_launch_node_of(&node->command);
    const yk_operation *operation = node->operation;
    uint64_t workers = 0;
    YK_TRY(yk_node_usable_workers(node, &workers));
    if (node->meant_for && (workers & node->meant_for->bit)) {
        workers = node->meant_for->bit;
        launch->reason = operation->passing ? "a piece of a launch that is too large for it"
                                            : "its share of a split launch";
    } else if (yk_several(operation->workers) && !node->queue->predicts &&
               yk_may_split(operation) && !yk_given_home(operation)) {
        YK_TRY(yk_consider_fixed_split(node));
    }
    if (yk_several(workers) && !node->expansion)
        YK_TRY(choose_among(launch, workers, later));
    else if (!node->expansion)
        yk_pace_assign(node, yk_first_worker(node->command.scheduler, workers), later);
    return operation->oversized && node->space ? yk_consider_pieces(node) : YOKE_SUCCESS;
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    return command->worker->backend->launch(stream, command->data);
}

/* The operation's own launch keeps its count of items, which need not be that of the threads. */
static yoke_status issue_form(yk_command *command, yk_stream *stream) {
    yk_launch launch = *(const yk_launch *)command->data;
    yk_choice_apply(&yk_launch_node_of(command)->choice, &launch);
    return command->worker->backend->launch(stream, &launch);
}

/* 0 if nothing is measured yet. */
static double predicted_seconds(yk_kernel_entry *entry, double items) {
    if (entry->predicted_items != items &&
        !yk_timing_predict(entry->timing, items, &entry->predicted_seconds))
        entry->predicted_seconds = 0;
    entry->predicted_items = items;
    return entry->predicted_seconds;
}

static const char *why_there(const yk_launch_node *launch) {
    if (launch->reason)
        return launch->reason;
    return launch->node.eligible == launch->node.operation->workers
               ? "the only device that it may use"
               : "fixed, for reproducible results";
}

static yoke_status bind(yk_node *node) {
    static const yk_work work = {"launch", issue, NULL};
    static const yk_work form_work = {"launch", issue_form, NULL};
    yk_command *command = &node->command;
    yk_launch_node *launch = yk_launch_node_of(command);
    yk_scheduler *scheduler = command->scheduler;
    const yk_operation *operation = node->operation;
    const yk_worker *worker = command->worker;
    yk_kernel_entry *entry = operation->kernel->entries[worker->index];
    YK_TRY(yk_node_bind_values(node));
    if (operation->guard) {
        yk_fault_bind(launch);
    } else {
        yk_choose_launch(operation, worker, false, &launch->choice);
        node->launch->function = entry->variant->function;
        command->work = launch->choice.variant == entry->variant ? &work : &form_work;
        command->data = node->launch;
    }
    memcpy(node->launch->group, launch->choice.group, sizeof launch->choice.group);
    const double seconds = predicted_seconds(entry, (double)operation->items);
    launch->brief = seconds < brief_seconds;
    command->wants_mark |= seconds >= marked_seconds && worker->stream_count > 1;
    if (launch->choice.measure) {
        command->timed = command->alone = true;
        scheduler->measuring++;
        scheduler->measured++;
    }
    yk_pace_note(launch);
    if (worker->load.queues)
        yk_load_add(launch);
    /* A launch that counts as load must be seen by placement, unless it is too brief to matter. */
    launch->repeatable = launch->choice.lasting && !launch->choice.watched &&
                         !worker->traits.profiled &&
                         (!worker->load.queues || (launch->brief && seconds > 0));
    if (scheduler->trace) {
        yk_trace_group(command, &launch->choice);
        yk_trace_reason(command, why_there(launch));
    }
    return YOKE_SUCCESS;
}

static void choose_timeline(yk_node *node, const yk_predecessor *before, size_t count) {
    const yk_launch_node *launch = yk_launch_node_of(&node->command);
    node->command.timeline = yk_node_foreign_timeline(node);
    if (!node->command.timeline)
        yk_choose_stream(&node->command, before, count,
                         launch->brief ? YK_WEIGHT_BRIEF : YK_WEIGHT_LONG);
}

static void issued(yk_node *node) {
    const yk_command *command = &node->command;
    const yk_launch_node *launch = yk_launch_node_of(command);
    yk_operation *operation = node->operation;
    if (!launch->repeatable || node->launch != &operation->launch || !node->position ||
        command->failure || yk_several(operation->workers))
        return;
    operation->last.queue = node->queue;
    operation->last.timeline = command->timeline;
    operation->last.ticket = command->ticket;
}

/* A time counts only if no other kernel could overlap it. */
static void report_time(yk_launch_node *launch) {
    const yk_command *command = &launch->node.command;
    const yk_operation *operation = launch->node.operation;
    yk_kernel_entry *entry = operation->kernel->entries[command->worker->index];
    command->scheduler->measuring -= launch->choice.measure;
    if (!launch->choice.measure &&
        !(command->duration_ns && (command->alone || command->worker->stream_count == 1)))
        return;
    yk_timing_report(entry->timing, &operation->shape, &launch->choice,
                     command->failure ? 0 : command->duration_ns);
    entry->predicted_items = 0;
}

static void end(yk_node *node) {
    const yk_command *command = &node->command;
    yk_launch_node *launch = yk_launch_node_of(command);
    yk_worker *worker = command->worker;
    if (launch->expected > 0)
        yk_load_remove(launch);
    if (node->operation->guard)
        yk_fault_end(launch);
    if (command->timed && !(command->scheduler->checking && node->operation->guard))
        report_time(launch);
    if (command->failure)
        return;
    if (node->operation->nest) {
        yk_tally_count(&node->operation->nest->tally, worker);
        return;
    }
    worker->counters[YOKE_COUNTER_LAUNCHES]++;
    worker->counters[YOKE_COUNTER_ITEMS] += node->operation->items;
    worker->counters[YOKE_COUNTER_SPLIT_PARTS] += node->meant_for != NULL;
    if (command->timed && command->scheduler->runtime->profile)
        yk_profile_work(command->scheduler->runtime->profile, worker->device->id, command->name,
                        launch->choice.group,
                        (yk_period){command->start_ns, command->start_ns + command->duration_ns});
}

const yk_node_kind yk_launch_kind = {sizeof(yk_launch_node), locate,        bind,
                                     choose_timeline,        issued,        end,
                                     yk_retreat_to_pieces,   yk_split_ended};
