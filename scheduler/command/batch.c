#include "scheduler/command/batch.h"

#include "scheduler/command/arguments.h"
#include "scheduler/command/progress.h"
#include "scheduler/memory/pointer.h"
#include "scheduler/worker.h"

#include <string.h>

enum { MOST_ARGUMENTS = 32, MOST_VALUE_BYTES = 1024, MOST_KERNELS = 32, MOST_ACCESSES = 64 };

/* After this many unmeasured choices, the tuner is asked once for each batch. */
enum { SETTLED_CHOICES = 64 };

/* The driver's own work between two launches empties the first-level caches, so a launch costs what
 * it touches. This keeps all that the usual one does not need out of its way. */
#define RARE __attribute__((noinline))

typedef struct batch_state {
    size_t launches;
    uint64_t items;
    size_t kernel_count;
    yk_kernel_state *kernels[MOST_KERNELS];
} batch_state;

typedef struct request {
    const yoke_range *range;
    const yoke_argument *arguments;
    size_t count;
} request;

/* A launch on its way, on the caller's stack. */
typedef struct passage {
    yk_lane *lane;
    yk_command *batch; /* The one that is open, or NULL. */
    bool recorded;     /* The batch already stands for everything that this launch uses. */
    size_t access_count, allocation_count, value_bytes;
    yk_access accesses[MOST_ARGUMENTS];
    yk_allocation *allocations[MOST_ARGUMENTS];
    yk_value values[MOST_ARGUMENTS];
    _Alignas(16) char bytes[MOST_VALUE_BYTES];
} passage;

static void end_batch(yk_command *batch) {
    const batch_state *state = batch->state;
    batch->scheduler->unfinished -= state->launches;
    if (!batch->failure) {
        batch->worker->counters[YOKE_COUNTER_LAUNCHES] += state->launches;
        batch->worker->counters[YOKE_COUNTER_ITEMS] += state->items;
    }
    for (size_t i = 0; i < state->kernel_count; i++)
        yk_kernel_state_unuse(state->kernels[i]);
}

static const yk_command_type batch_type = {.name = "launches", .end = end_batch};

static yk_command *open_batch(const yoke_queue *queue, const yk_lane *lane, size_t arguments) {
    yk_command *last = TAILQ_LAST(&queue->commands, yk_commands);
    return last && last->type == &batch_type && last->ticket == lane->issued &&
                   lane->marked < lane->issued &&
                   ((batch_state *)last->state)->kernel_count < MOST_KERNELS &&
                   last->access_count + arguments <= MOST_ACCESSES
               ? last
               : NULL;
}

/* Whether the lane's own order puts the launch safely after this command. */
static bool is_ahead(const yk_command *command, const yk_lane *lane) {
    return !command || (command->lane == lane && command->stage == YK_ISSUED && !command->failure &&
                        !command->parts);
}

static bool segment_is_ready(passage *launch, const yk_segment *segment, bool writes) {
    const yk_command *writer = yk_live(segment->writer);
    const yk_refs *readers = &segment->readers;
    if (!segment->set || !is_ahead(writer, launch->lane))
        return false;
    for (size_t i = 0; writes && i < readers->count; i++) {
        if (!is_ahead(yk_live(readers->items[i]), launch->lane))
            return false;
    }
    if (writer != launch->batch)
        launch->recorded &= !writes && readers->count &&
                            yk_live(readers->items[readers->count - 1]) == launch->batch;
    return true;
}

/* The whole of a buffer that the open batch already uses in this way needs no look at any map. */
static bool take_known_access(const passage *launch, const yoke_argument *argument,
                              yk_value *value) {
    const yoke_buffer *buffer = argument->value.buffer;
    if (!launch->batch || !buffer || argument->size != YOKE_WHOLE ||
        (argument->offset | argument->stride) || buffer->scheduler != launch->batch->scheduler ||
        (argument->kind == YOKE_ARGUMENT_READS ? buffer->batch_reads : buffer->batch_writes) !=
            launch->batch->id)
        return false;
    *value = (yk_value){YK_VALUE_MEMORY, buffer->size, NULL, buffer->batch_memory};
    return true;
}

RARE static bool take_access(passage *launch, const yoke_argument *argument,
                             const yoke_range *range, yk_value *value) {
    yoke_buffer *buffer = argument->value.buffer;
    const yk_worker *worker = launch->lane->worker;
    yk_access *access = &launch->accesses[launch->access_count++];
    if (!buffer || buffer->scheduler != worker->scheduler || buffer->unplaced)
        return false;
    if (yk_access_resolve(argument, range, access))
        return false;
    yk_replica *replica = access->replica = yk_replica_find(buffer, worker->space);
    if (!replica || replica->block->size < buffer->size || access->begin == access->end)
        return false;
    YK_EACH_SEGMENT (segment, &replica->ranges, access->begin, access->end) {
        if (!segment_is_ready(launch, segment, access->writes))
            return false;
    }
    for (const yk_replica *other = buffer->replicas; other && access->writes; other = other->next) {
        if (other != replica && yk_ranges_any_set(&other->ranges, access->begin, access->end))
            return false;
    }
    replica->last_use = worker->scheduler->last_id;
    *value = (yk_value){YK_VALUE_MEMORY, buffer->size, NULL, replica->block->memory};
    return true;
}

RARE static bool take_pointer(passage *launch, const char *address, yk_value *value) {
    const yk_worker *worker = launch->lane->worker;
    yk_allocation *allocation = yk_allocation_find(worker->scheduler, address);
    if (!allocation || allocation->owner != worker || allocation->memory.kind == YK_MEMORY_PINNED)
        return false;
    const size_t offset = (size_t)(address - allocation->memory.address);
    *value = (yk_value){YK_VALUE_MEMORY, allocation->memory.offset + allocation->size - offset,
                        NULL, allocation->memory};
    value->memory.offset = offset;
    launch->allocations[launch->allocation_count++] = allocation;
    launch->recorded = false;
    return true;
}

static bool take_bytes(passage *launch, const yoke_argument *argument, yk_value *value) {
    const size_t size = argument->size;
    char *bytes = launch->bytes + launch->value_bytes;
    if (!size || size > MOST_VALUE_BYTES - launch->value_bytes)
        return false;
    if (argument->kind == YOKE_ARGUMENT_SCALAR && size <= sizeof argument->value)
        memcpy(bytes, &argument->value, sizeof argument->value);
    else if (argument->kind == YOKE_ARGUMENT_BYTES && argument->value.address)
        memcpy(bytes, argument->value.address, size);
    else
        return false;
    launch->value_bytes += (size + 15) & ~(size_t)15;
    *value = (yk_value){.kind = YK_VALUE_BYTES, .size = size, .bytes = bytes};
    return true;
}

/* Anything that is wrong is left for the long way to name. */
static bool take_arguments(passage *launch, const request *asked, yk_kernel_entry *entry) {
    const yk_signature *signature = entry->variant->signature;
    if (signature->parameters_known && signature->parameter_count != asked->count)
        return false;
    size_t local_bytes = 0;
    for (size_t i = 0; i < asked->count; i++) {
        const yoke_argument *argument = &asked->arguments[i];
        yk_value *value = &launch->values[i];
        bool taken =
            !signature->parameters_known || yk_argument_fits(&signature->parameters[i], argument);
        if (yk_is_access(argument)) {
            taken = taken && (take_known_access(launch, argument, value) ||
                              take_access(launch, argument, asked->range, value));
        } else if (argument->kind == YOKE_ARGUMENT_POINTER) {
            taken = taken && take_pointer(launch, argument->value.address, value);
        } else if (argument->kind == YOKE_ARGUMENT_LOCAL) {
            taken &= argument->size && argument->size <= UINT32_MAX;
            local_bytes += argument->size;
            *value = (yk_value){.kind = YK_VALUE_LOCAL, .size = argument->size};
        } else {
            taken = taken && take_bytes(launch, argument, value);
        }
        if (!taken)
            return false;
    }
    if (entry->last.shape.local_bytes != local_bytes)
        entry->last.settled = 0;
    entry->last.shape.local_bytes = local_bytes;
    return local_bytes + entry->variant->limits.local_bytes <=
               launch->lane->worker->properties.local_mem_size ||
           !local_bytes;
}

RARE static bool set_range(yk_kernel_entry *entry, const yk_worker *worker,
                           const yoke_range *given) {
    yoke_range range;
    if (yk_range_read(given, &range) || yk_group_check(entry->variant, worker, &range) ||
        !range.global[0] || !range.global[1] || !range.global[2])
        return false;
    entry->last.given = *given;
    yk_launch_set_range(&entry->last.launch, &entry->last.shape, &range);
    entry->last.launch.function = entry->variant->function;
    if (entry->variant->signature->required_group[0])
        memcpy(entry->last.launch.group, entry->variant->signature->required_group,
               sizeof range.group);
    entry->last.fixed = entry->last.launch.group[0];
    entry->last.settled = 0;
    return true;
}

/* Makes the entry's last launch one over this range. */
static bool take_range(yk_kernel_entry *entry, const yk_worker *worker, const yoke_range *given) {
    const yoke_range *last = &entry->last.given;
    size_t difference = (given->dimensions ^ last->dimensions) | !given->dimensions;
    for (size_t axis = 0; axis < 3; axis++)
        difference |= (given->global[axis] ^ last->global[axis]) |
                      (given->offset[axis] ^ last->offset[axis]) |
                      (given->group[axis] ^ last->group[axis]);
    return !difference || set_range(entry, worker, given);
}

static yoke_status begin_batch(yoke_queue *queue, yk_lane *lane, const char *name,
                               yk_command **begun) {
    const yk_room room = {.state_size = sizeof(batch_state), .accesses = MOST_ACCESSES};
    YK_TRY(yk_submit_create(queue, &(yoke_command_options){0}, &batch_type, room, begun));
    yk_command *batch = *begun;
    batch->name = name;
    batch->worker = lane->worker;
    batch->space = lane->worker->space;
    batch->lane = lane;
    yk_command_admit(batch);
    yk_queue_append(batch);
    yk_lane_enter(batch);
    return YOKE_SUCCESS;
}

RARE static yoke_status record(passage *launch, yoke_queue *queue, yk_kernel_state *kernel) {
    yk_command *batch = launch->batch;
    if (!batch)
        YK_TRY(begin_batch(queue, launch->lane, kernel->name, &launch->batch));
    batch = launch->batch;
    batch_state *state = batch->state;
    if (kernel->batch != batch->id) {
        kernel->batch = batch->id;
        state->kernels[state->kernel_count++] = kernel;
        yk_kernel_state_use(kernel);
        batch->name = state->kernel_count == 1 ? kernel->name : batch_type.name;
    }
    for (size_t i = 0; i < launch->access_count; i++) {
        const yk_access *access = &launch->accesses[i];
        yk_ranges *ranges = &access->replica->ranges;
        batch->accesses[batch->access_count++] = (yk_access){
            .buffer = access->buffer, access->begin, access->end, .writes = access->writes};
        access->buffer->commands++;
        YK_TRY(access->writes ? yk_ranges_set_writer(ranges, access->begin, access->end, batch)
                              : yk_ranges_add_reader(ranges, access->begin, access->end, batch));
    }
    for (size_t i = 0; i < launch->allocation_count; i++)
        YK_TRY(yk_refs_add(&launch->allocations[i]->users, batch));
    if (launch->allocation_count)
        yk_queue_order_after(batch);
    return YOKE_SUCCESS;
}

static void stamp_buffers(const passage *launch) {
    for (size_t i = 0; i < launch->access_count; i++) {
        const yk_access *access = &launch->accesses[i];
        yoke_buffer *buffer = access->buffer;
        if (buffer->batch_reads != launch->batch->id)
            yk_buffer_touch(buffer);
        if (access->begin || access->end < buffer->size)
            continue;
        buffer->batch_memory = access->replica->block->memory;
        buffer->batch_reads = launch->batch->id;
        buffer->batch_writes = access->writes ? launch->batch->id : buffer->batch_writes;
    }
}

static bool pointers_are_ready(const passage *launch, const yoke_queue *queue) {
    const yk_command *last = queue->last_ordered;
    return !launch->allocation_count || !last ||
           (last->stage == YK_DONE ? !yk_unreported(last) : is_ahead(last, launch->lane));
}

static yoke_status send(yk_command *batch, const yk_launch *launch) {
    yk_lane *lane = batch->lane;
    yk_worker *worker = lane->worker;
    yk_scheduler *scheduler = worker->scheduler;
    batch_state *state = batch->state;
    lane->busy = true;
    yk_unlock(scheduler);
    const yoke_status status = worker->backend->launch(lane->stream, launch);
    yk_lock(scheduler);
    if (status == YOKE_ERROR_DEVICE_LOST)
        yk_worker_lose(worker);
    if (!status) {
        /* It counts towards the depth like any command. */
        scheduler->last_id++;
        scheduler->unfinished++;
        state->launches++;
        state->items += launch->count[0] * launch->count[1] * launch->count[2];
        batch->ticket = ++lane->issued;
    }
    yk_lane_leave(lane);
    return status;
}

static yoke_status try_launch(yoke_queue *queue, const request *asked, yk_kernel_state *kernel,
                              yk_group_choice *choice, bool *taken) {
    yk_scheduler *scheduler = queue->scheduler;
    yk_worker *worker = queue->order[0];
    yk_kernel_entry *entry = kernel->entries[worker->index];
    passage launch;
    yk_lane *lane = launch.lane = &worker->lanes[YK_LANE_COMPUTE];
    if (!entry || lane->busy || lane->wanted || worker->lost || queue->recording ||
        worker->predicted || scheduler->trace || scheduler->broken ||
        yk_has_flag(scheduler, YOKE_RUNTIME_CHECK))
        return YOKE_SUCCESS;
    launch.batch = open_batch(queue, lane, asked->count);
    const bool again = launch.recorded = launch.batch && kernel->batch == launch.batch->id;
    launch.access_count = launch.allocation_count = launch.value_bytes = 0;
    if (!take_range(entry, worker, asked->range) || !take_arguments(&launch, asked, entry) ||
        !pointers_are_ready(&launch, queue))
        return YOKE_SUCCESS;
    yk_launch *sent = &entry->last.launch;
    sent->values = launch.values;
    sent->value_count = asked->count;
    if (!entry->last.fixed && (!again || entry->last.settled < SETTLED_CHOICES)) {
        yk_timing_choose(entry->timing, &entry->last.shape, false, choice);
        entry->last.settled =
            choice->measure ? 0 : YK_MIN(entry->last.settled + 1, SETTLED_CHOICES);
        if (choice->measure)
            return YOKE_SUCCESS;
        memcpy(sent->group, choice->group, sizeof sent->group);
    }
    *taken = true;
    if (!launch.recorded && !yk_keep_books(scheduler, record(&launch, queue, kernel)))
        return yk_failure_raise(scheduler->broken);
    stamp_buffers(&launch);
    const yoke_status status = send(launch.batch, sent);
    return status ? yk_within(status, "%s on %s", kernel->name, worker->device->id) : status;
}

yoke_status yk_batch_launch(yoke_queue *queue, yoke_kernel *kernel, const yoke_range *range,
                            const yoke_argument *arguments, size_t count, yk_group_choice *choice,
                            bool *taken) {
    yk_kernel_state *state = kernel ? yk_kernel_state_of(kernel) : NULL;
    if (!state || state->scheduler != queue->scheduler || queue->worker_count > 1 ||
        queue->foreign_lane || count > MOST_ARGUMENTS || (count && !arguments) ||
        yk_submit_enter(queue))
        return YOKE_SUCCESS;
    const yoke_status status =
        try_launch(queue, &(request){range, arguments, count}, state, choice, taken);
    /* Whatever another thread began meanwhile, it has left to this one only if the lane is wanted.
     */
    const yk_lane *lane = &queue->order[0]->lanes[YK_LANE_COMPUTE];
    if (*taken && !status && !lane->wanted && !lane->unflushed && !queue->scheduler->edges)
        yk_unlock(queue->scheduler);
    else
        yk_leave(queue->scheduler);
    return status;
}
