#include "scheduler/execute/command.h"

#include "scheduler/execute/trace.h"
#include "scheduler/execute/worker.h"

#include <stdlib.h>
#include <string.h>

enum { SLOT_UNIT = 64 };

static yk_command *add_slot(yk_scheduler *scheduler, size_t units) {
    yk_command *command = malloc(units * SLOT_UNIT);
    if (command) {
        command->next_slot = scheduler->slots;
        command->free_list = &scheduler->free_slots[units];
        scheduler->slots = command;
    }
    return command;
}

yoke_status yk_command_create(yk_scheduler *scheduler, const yk_command_type *type, size_t size,
                              yk_command **created) {
    const size_t units = (size + SLOT_UNIT - 1) / SLOT_UNIT;
    yk_command *command = scheduler->free_slots[units];
    if (command)
        scheduler->free_slots[units] = command->next;
    else if (!(command = add_slot(scheduler, units)))
        return yk_out_of_memory();
    memset(&command->id, 0, size - offsetof(yk_command, id));
    command->id = ++scheduler->last_id;
    command->type = type;
    command->scheduler = scheduler;
    command->references = 1;
    command->blockers = 1;
    command->timed = scheduler->observed;
    scheduler->unfinished++;
    *created = command;
    return YOKE_SUCCESS;
}

void yk_command_release(yk_command *command) {
    if (--command->references)
        return;
    if (command->failure)
        yk_failure_release(command->failure);
    command->failure = NULL;
    command->next = *command->free_list;
    *command->free_list = command;
}

static bool comes_after(const yk_tree_node *node, const void *command) {
    return yk_goes_before(command, yk_sorted(node));
}

void yk_commands_insert(yk_tree *set, yk_command *command) {
    const bool last = !set->last || !comes_after(set->last, command);
    yk_tree_insert(set, &command->sorted, last ? NULL : yk_tree_find(set, comes_after, command));
}

yk_command *yk_commands_take(yk_tree *set) {
    yk_command *command = yk_sorted(set->first);
    yk_tree_remove(set, set->first);
    return command;
}

static void add_edge(yk_edge **list, yk_command *successor, yk_need need) {
    if (*list && (*list)->successor == successor) {
        (*list)->need = YK_MAX((*list)->need, need);
        return;
    }
    yk_scheduler *scheduler = successor->scheduler;
    yk_edge *edge = scheduler->free_edges;
    if (edge) {
        scheduler->free_edges = edge->next;
    } else if (!(edge = malloc(sizeof *edge))) {
        yk_scheduler_break(scheduler, yk_out_of_memory());
        return;
    }
    *edge = (yk_edge){*list, successor, need};
    *list = edge;
    successor->blockers++;
    scheduler->edges++;
}

static void follow_issued(yk_command *command, const yk_command *predecessor) {
    if (predecessor->timeline == command->timeline)
        return;
    const unsigned index = predecessor->timeline->index;
    if (!(command->awaiting >> index & 1) || command->awaits[index] < predecessor->ticket)
        command->awaits[index] = predecessor->ticket;
    command->awaiting |= (uint16_t)(1U << index);
}

static yk_edge *reversed(yk_edge *edge) {
    yk_edge *done = NULL;
    while (edge) {
        yk_edge *rest = edge->next;
        edge->next = done;
        done = edge;
        edge = rest;
    }
    return done;
}

/* The oldest edge goes first, so that successors enter the sorted sets at their ends. */
static void resolve_edges(yk_command *command, yk_command_stage stage) {
    yk_scheduler *scheduler = command->scheduler;
    yk_edge *edge = reversed(command->successors[stage - 1]);
    command->successors[stage - 1] = NULL;
    while (edge) {
        const yk_edge resolved = *edge;
        edge->next = scheduler->free_edges;
        scheduler->free_edges = edge;
        scheduler->edges--;
        yk_command_inherit(resolved.successor, command->failure, resolved.need);
        if (stage == YK_ISSUED)
            follow_issued(resolved.successor, command);
        yk_command_unblock(resolved.successor);
        edge = resolved.next;
    }
}

void yk_command_await(yk_command *command, yk_command *predecessor, yk_command_stage stage,
                      yk_need need) {
    yk_command_inherit(command, predecessor->failure, need);
    if (predecessor->stage >= stage)
        return;
    add_edge(&predecessor->successors[stage - 1], command, need);
    if (stage != YK_DONE)
        return;
    predecessor->wants_mark = true;
    if (predecessor->stage == YK_ISSUED && predecessor->ticket > predecessor->timeline->marked)
        yk_timeline_flush(predecessor->timeline);
}

/* Whether the device itself can keep the two in order. */
static bool share_device(const yk_command *command, const yk_command *predecessor) {
    const yk_timeline *own = command->timeline;
    const yk_timeline *other = predecessor->timeline;
    return own && other && !predecessor->parts &&
           (own == other || (own->worker == other->worker && !other->foreign));
}

void yk_command_follow(yk_command *command, yk_command *predecessor, yk_need need) {
    if (predecessor->stage == YK_DONE) {
        yk_command_inherit(command, predecessor->failure, need);
        return;
    }
    const bool shared = share_device(command, predecessor);
    command->doubtful |= need != YK_NEED_ORDER && yk_may_fail(predecessor, command->worker);
    if (shared && predecessor->stage == YK_ISSUED) {
        yk_command_inherit(command, predecessor->failure, need);
        follow_issued(command, predecessor);
    } else {
        yk_command_await(command, predecessor, shared ? YK_ISSUED : YK_DONE, need);
    }
}

void yk_command_unblock(yk_command *command) {
    if (--command->blockers)
        return;
    yk_scheduler *scheduler = command->scheduler;
    if (command->stage == YK_SUBMITTED) {
        command->blockers = 1;
        yk_commands_insert(&scheduler->ready, command);
    } else if (command->timeline && command->stage == YK_PLACED) {
        yk_commands_insert(&command->worker->issuable, command);
        yk_worker_want(command->worker);
    } else if (command->parts && !command->failure) {
        yk_commands_insert(&scheduler->jobs.waiting[command->job_kind], command);
        scheduler->jobs.unfinished[command->job_kind]++;
        scheduler->jobs.thread_wanted |= command->job_kind != YK_JOB_QUICK;
    } else {
        yk_list_append(&scheduler->finishing, command);
    }
}

void yk_command_reach(yk_command *command, yk_command_stage stage) {
    command->stage = stage;
    if (command->successors[stage - 1])
        resolve_edges(command, stage);
}

void yk_command_fail(yk_command *command, yoke_status status) {
    if (!status || command->failure)
        return;
    yk_worker *worker = command->worker;
    if (worker)
        yk_within(status, "%s on %s", command->name, worker->device->id);
    else
        yk_within(status, "%s", command->name);
    command->failure = yk_failure_create(status);
    if (worker && status == YOKE_ERROR_DEVICE_LOST)
        yk_worker_lose(worker);
}

void yk_command_finish(yk_command *command) {
    yk_scheduler *scheduler = command->scheduler;
    if (scheduler->trace)
        yk_trace_command(command);
    if (command->type->end)
        command->type->end(command);
    yk_command_reach(command, YK_DONE);
    scheduler->unfinished--;
    scheduler->finished++;
    scheduler->changed = true;
    scheduler->retry_due |= scheduler->tentative || scheduler->starved;
    yk_command_release(command);
}

void yk_slots_destroy(yk_scheduler *scheduler) {
    while (scheduler->slots) {
        yk_command *command = scheduler->slots;
        scheduler->slots = command->next_slot;
        yk_failure_release(command->failure);
        free(command);
    }
    while (scheduler->free_edges) {
        yk_edge *edge = scheduler->free_edges;
        scheduler->free_edges = edge->next;
        free(edge);
    }
}
