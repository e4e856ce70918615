#include "scheduler/command/command.h"

#include "core/base/array.h"
#include "scheduler/command/placement.h"
#include "scheduler/command/queue.h"
#include "scheduler/command/trace.h"
#include "scheduler/memory/coherence.h"
#include "scheduler/worker.h"

#include <stdlib.h>
#include <string.h>

/* A slot keeps its storage up to this size. */
enum { LARGEST_KEPT_STORAGE = 8192 };

static yk_command *take_slot(yk_scheduler *scheduler) {
    yk_command *command = yk_commands_take(&scheduler->free_slots);
    if (command)
        return command;
    command = calloc(1, sizeof *command);
    if (command) {
        command->scheduler = scheduler;
        command->next_slot = scheduler->slots;
        scheduler->slots = command;
    }
    return command;
}

static size_t aligned(size_t size) {
    return (size + 15) & ~(size_t)15;
}

yoke_status yk_command_create(yk_scheduler *scheduler, const yk_command_type *type, yk_room room,
                              yk_command **created) {
    yk_command *command = take_slot(scheduler);
    if (!command)
        return yk_out_of_memory();
    const size_t values = aligned(room.state_size) + aligned(room.bytes);
    const size_t accesses = values + room.values * sizeof(yk_value);
    const size_t allocations = accesses + room.accesses * sizeof(yk_access);
    const size_t size = allocations + room.allocations * sizeof(void *) + 1;
    if (YK_RESERVE(command->storage, command->storage_size, size)) {
        TAILQ_INSERT_HEAD(&scheduler->free_slots, command, link);
        return YOKE_ERROR_OUT_OF_MEMORY;
    }
    memset(&command->id, 0, sizeof *command - offsetof(yk_command, id));
    memset(command->storage, 0, room.state_size);
    command->id = ++scheduler->last_id;
    command->type = type;
    command->name = type->name;
    command->state = command->storage;
    command->values = (yk_value *)(command->storage + values);
    command->accesses = (yk_access *)(command->storage + accesses);
    command->allocations = (struct yk_allocation **)(command->storage + allocations);
    command->references = 1;
    command->blockers = 1;
    command->timed = scheduler->trace;
    *created = command;
    return YOKE_SUCCESS;
}

void yk_command_release(yk_command *command) {
    if (--command->references)
        return;
    if (command->failure)
        yk_failure_release(command->failure);
    command->failure = NULL;
    if (command->queue)
        yk_queue_unreference(command->queue);
    if (command->storage_size > LARGEST_KEPT_STORAGE) {
        free(command->storage);
        command->storage = NULL;
        command->storage_size = 0;
    }
    TAILQ_INSERT_HEAD(&command->scheduler->free_slots, command, link);
}

static void end(yk_command *command) {
    if (command->type->end)
        command->type->end(command);
    for (uint32_t i = 0; i < command->after_count; i++)
        yk_command_release(command->after[i].command);
    command->after_count = 0;
    if (command->notes)
        yk_trace_forget(command);
}

void yk_command_discard(yk_command *command) {
    end(command);
    command->stage = YK_DONE;
    yk_command_release(command);
}

void yk_command_admit(yk_command *command) {
    command->scheduler->unfinished++;
    for (uint32_t i = 0; i < command->access_count; i++) {
        yk_buffer_touch(command->accesses[i].buffer);
        command->accesses[i].buffer->commands++;
        command->accesses[i].buffer->unplaced++;
    }
}

yoke_status yk_command_after(yk_command *command, yk_command *predecessor, yk_need need) {
    YK_TRY(YK_RESERVE(command->after, command->after_capacity, command->after_count + 1));
    command->after[command->after_count++] = (yk_predecessor){predecessor, need};
    predecessor->references++;
    return YOKE_SUCCESS;
}

void yk_edge_add(yk_edge **list, yk_command *successor, yk_need need) {
    if (*list && (*list)->successor == successor) {
        (*list)->need = YK_MAX((*list)->need, need);
        return;
    }
    yk_scheduler *scheduler = successor->scheduler;
    yk_edge *edge = scheduler->free_edges;
    if (edge)
        scheduler->free_edges = edge->next;
    else
        edge = malloc(sizeof *edge);
    if (!edge) {
        yk_keep_books(scheduler, yk_out_of_memory());
        return;
    }
    *edge = (yk_edge){*list, successor, need};
    *list = edge;
    successor->blockers++;
    scheduler->edges++;
}

void yk_edges_resolve(yk_edge **list, yk_command *predecessor) {
    /* Oldest first, so that the successors enter the sorted lists at their ends. */
    yk_edge *edge = NULL;
    while (*list) {
        yk_edge *newest = *list;
        *list = newest->next;
        newest->next = edge;
        edge = newest;
    }
    while (edge) {
        const yk_edge resolved = *edge;
        yk_scheduler *scheduler = resolved.successor->scheduler;
        edge->next = scheduler->free_edges;
        scheduler->free_edges = edge;
        scheduler->edges--;
        if (predecessor) {
            yk_command_inherit(resolved.successor, predecessor->failure, resolved.need);
            if (predecessor->stage == YK_ISSUED)
                yk_lane_follow(resolved.successor, predecessor);
        }
        yk_command_unblock(resolved.successor);
        edge = resolved.next;
    }
}

void yk_command_await(yk_command *command, yk_command *predecessor, yk_stage stage, yk_need need) {
    yk_command_inherit(command, predecessor->failure, need);
    if (predecessor->stage >= stage)
        return;
    yk_edge_add(&predecessor->successors[stage], command, need);
    if (stage == YK_DONE)
        yk_lane_watch(predecessor);
}

/* Whether the device itself can keep the two in order. */
static bool share_device(const yk_command *command, const yk_command *predecessor) {
    const yk_lane *lane = predecessor->lane;
    return command->lane && lane && !predecessor->parts &&
           (lane == command->lane || (lane->worker == command->lane->worker && !lane->foreign));
}

void yk_command_follow(yk_command *command, yk_command *predecessor, yk_need need) {
    if (command == predecessor)
        return;
    if (!share_device(command, predecessor)) {
        yk_command_await(command, predecessor, YK_DONE, need);
        return;
    }
    yk_command_await(command, predecessor, YK_ISSUED, need);
    if (predecessor->stage == YK_ISSUED && predecessor->lane != command->lane)
        yk_lane_follow(command, predecessor);
}

void yk_command_unblock(yk_command *command) {
    if (--command->blockers)
        return;
    if (command->stage == YK_SUBMITTED) {
        command->blockers = 1;
        yk_commands_insert(&command->scheduler->ready, command);
    } else if (command->lane) {
        yk_lane_add(command);
    } else if (command->parts) {
        yk_job_add(command);
    } else if (command->type->arrive) {
        command->type->arrive(command);
    } else {
        yk_command_finish_later(command);
    }
}

void yk_command_reach(yk_command *command, yk_stage stage) {
    command->stage = stage;
    if (command->successors[stage])
        yk_edges_resolve(&command->successors[stage], command);
    for (uint32_t i = 0; stage == YK_PLACED && i < command->access_count; i++) {
        yoke_buffer *buffer = command->accesses[i].buffer;
        if (--buffer->unplaced == 0 && buffer->handles == 0)
            yk_buffer_collect(buffer);
    }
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

void yk_command_inherit(yk_command *command, yk_failure *failure, yk_need need) {
    if (failure && !command->failure && need != YK_NEED_ORDER)
        command->failure =
            need == YK_NEED_DATA ? yk_failure_as_poison(failure) : yk_failure_retain(failure);
}

void yk_command_finish(yk_command *command) {
    yk_scheduler *scheduler = command->scheduler;
    if (command->failure)
        yk_coherence_fail(command);
    command->stage = YK_DONE;
    if (command->successors[YK_DONE])
        yk_edges_resolve(&command->successors[YK_DONE], command);
    if (command->expected > 0)
        yk_load_remove(command);
    if (scheduler->trace)
        yk_trace_command(command);
    end(command);
    for (uint32_t i = 0; i < command->access_count; i++) {
        yoke_buffer *buffer = command->accesses[i].buffer;
        if (--buffer->commands == 0 && buffer->handles == 0)
            yk_buffer_collect(buffer);
    }
    if (command->position)
        yk_queue_remove(command);
    scheduler->unfinished--;
    scheduler->changed = true;
    scheduler->reconsider |= scheduler->tentative || !TAILQ_EMPTY(&scheduler->starved);
    yk_command_release(command);
}

void yk_command_finish_later(yk_command *command) {
    TAILQ_INSERT_TAIL(&command->scheduler->finishing, command, link);
}

void yk_commands_insert(yk_commands *list, yk_command *command) {
    yk_command *before = TAILQ_LAST(list, yk_commands);
    while (before && (before->priority < command->priority ||
                      (before->priority == command->priority && before->id > command->id)))
        before = TAILQ_PREV(before, yk_commands, link);
    if (before)
        TAILQ_INSERT_AFTER(list, before, command, link);
    else
        TAILQ_INSERT_HEAD(list, command, link);
}

void yk_slots_destroy(yk_scheduler *scheduler) {
    while (scheduler->slots) {
        yk_command *command = scheduler->slots;
        scheduler->slots = command->next_slot;
        yk_failure_release(command->failure);
        free(command->storage);
        free(command->after);
        free(command);
    }
    while (scheduler->free_edges) {
        yk_edge *edge = scheduler->free_edges;
        scheduler->free_edges = edge->next;
        free(edge);
    }
}
