/* The node that copies or fills. */
#include "scheduler/operation/copy.h"
#include "scheduler/operation/room.h"
#include "scheduler/route/homes.h"
#include "scheduler/route/kinds.h"
#include "scheduler/route/scatter.h"
#include "scheduler/route/transfer.h"

#include <string.h>

typedef struct copy_node {
    yk_node node;
    yk_transfer transfer;
} copy_node;

static bool holds_source(const yk_operation *operation, const yk_space *space) {
    const yk_use *source = yk_copy_use(operation, 1);
    const yk_replica *replica = source ? yk_replica_find(source->buffer, space) : NULL;
    for (uint32_t i = 0; replica && i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        if (access->buffer == source->buffer && access->reads &&
            !yk_intervals_cover(&replica->valid, access->begin, access->end))
            return false;
    }
    return replica;
}

/* Reads come straight from wherever the bytes all are; scattered ones gather on the host. */
static yk_space *space_to_read(const yk_operation *operation, const yk_use *source) {
    yk_space *host = &operation->scheduler->host;
    const yk_replica *replicas = source->buffer->replicas;
    if (holds_source(operation, host))
        return host;
    for (const yk_replica *replica = replicas; replica; replica = replica->next) {
        const yk_worker *worker = replica->space->worker;
        if (worker && !worker->lost && replica->block->size >= source->buffer_size &&
            ((!replicas->next && !replica->block->pages) ||
             holds_source(operation, replica->space)))
            return replica->space;
    }
    return host;
}

static yoke_status choose_space_to_write(yk_node *node, const yk_use *target) {
    const yk_operation *operation = node->operation;
    yk_scheduler *scheduler = operation->scheduler;
    uint64_t workers = 0;
    YK_TRY(yk_node_usable_workers(node, &workers));
    node->space = yk_first_of(&node->queue->list, workers)->space;
    /* Bytes that the device could only take in pieces wait on the host for those. */
    if (!yk_several(workers) &&
        yk_may_be_sparse(target->buffer, target->buffer_size, node->space) &&
        !yk_has_flag(scheduler, YOKE_RUNTIME_NO_EVICTION) &&
        yk_operation_check_whole(operation, node->space))
        node->space = &scheduler->host;
    if (!yk_several(workers))
        return YOKE_SUCCESS;
    /* Among several devices, bytes from the host wait there until a launch says where they go. */
    if ((operation->kind == YK_OPERATION_COPY && !yk_copy_use(operation, 1)) ||
        yk_operation_check_fit(operation, node->space))
        node->space = &scheduler->host;
    for (uint64_t rest = workers; rest; rest &= rest - 1) {
        yk_space *candidate = yk_first_worker(scheduler, rest)->space;
        const bool has_source = holds_source(operation, candidate);
        if ((has_source || candidate == target->buffer->last_space) &&
            !yk_operation_check_fit(operation, candidate)) {
            node->space = candidate;
            if (has_source)
                break;
        }
    }
    return YOKE_SUCCESS;
}

/* Sets the space or the expansion, if a home or spread bytes decide on them. */
static yoke_status follow_data(yk_node *node, const yk_use *target) {
    const bool is_run = yk_is_run(node);
    const uint64_t workers = node->eligible & ~node->command.scheduler->lost_workers;
    const yk_worker *wanted = is_run ? node->meant_for : NULL;
    if (!is_run && target && yk_several(node->queue->list.workers) && workers)
        wanted = yk_home_of(node, workers);
    if (wanted && !wanted->lost && !yk_operation_check_fit(node->operation, wanted->space))
        node->space = wanted->space;
    else if (is_run)
        node->space = &node->command.scheduler->host;
    return node->space ? YOKE_SUCCESS : yk_consider_scatter(node);
}

/* Zeroing a new buffer would only tie it to a device before a launch has said where it belongs. */
static bool has_no_effect(const yk_operation *operation, const yk_use *target) {
    const yk_value *pattern = &operation->launch.values[1];
    static const char zeros[YOKE_MAX_PATTERN_SIZE] = {0};
    return operation->kind == YK_OPERATION_FILL && yk_several(operation->workers) && target &&
           !target->buffer->replicas && yk_intervals_empty(&target->buffer->poison) &&
           memcmp(pattern->bytes, zeros, pattern->size) == 0;
}

static yoke_status locate(yk_node *node, bool *later) {
    (void)later;
    const yk_operation *operation = node->operation;
    yk_scheduler *scheduler = operation->scheduler;
    for (uint32_t end = 2; end-- > 0;) {
        const yk_worker *device = yk_copy_device(operation, end);
        if (device) {
            YK_TRY(yk_failure_raise(device->lost));
            node->space = device->space;
        }
    }
    const yk_use *target = yk_copy_use(operation, 0);
    const yk_use *source = yk_copy_use(operation, 1);
    if (!node->space && !node->command.timed && has_no_effect(operation, target))
        return YOKE_SUCCESS;
    if (!node->space)
        YK_TRY(follow_data(node, target));
    if (node->expansion)
        return YOKE_SUCCESS;
    if (!node->space && target)
        YK_TRY(choose_space_to_write(node, target));
    else if (!node->space)
        node->space = source ? space_to_read(operation, source) : &scheduler->host;
    const uint64_t hosts = node->eligible & scheduler->host_workers & ~scheduler->lost_workers;
    node->command.worker = node->space->worker;
    if (!node->command.worker && hosts && node->queue->list.count == 1)
        node->command.worker = yk_first_worker(scheduler, hosts);
    return YOKE_SUCCESS;
}

static yk_end end_of(const yk_node *node, uint32_t index) {
    const yk_operation *operation = node->operation;
    const yk_use *use = yk_copy_use(operation, index);
    const yk_value *value = &operation->launch.values[index];
    yk_end end = {.memory = {.address = (char *)value->bytes, .kind = YK_MEMORY_HOST}};
    if (use)
        end = yk_replica_end(yk_replica_find(use->buffer, node->space), use->origin);
    else if (value->kind == YK_VALUE_MEMORY)
        end = (yk_end){value->memory, .owner = yk_copy_owner(operation, index)};
    end.row_pitch = operation->request.region.row_pitch[index];
    end.slice_pitch = operation->request.region.slice_pitch[index];
    return end;
}

static yoke_status bind(yk_node *node) {
    const yk_operation *operation = node->operation;
    const size_t *extent = operation->request.region.extent;
    const yk_value *pattern = &operation->launch.values[1];
    yk_transfer *transfer = &((copy_node *)node)->transfer;
    const yk_use *target = yk_copy_use(operation, 0);
    if (target && extent[0] * extent[1] * extent[2] >= target->buffer_size / 4)
        target->buffer->streak = 0;
    if (operation->kind == YK_OPERATION_FILL)
        yk_transfer_plan_fill(&node->command, transfer, end_of(node, 0), extent[0], pattern->bytes,
                              pattern->size);
    else
        yk_transfer_plan_copy(&node->command, transfer, end_of(node, 0), end_of(node, 1), extent);
    node->reads_at_issue = transfer->bounced && transfer->upload;
    return YOKE_SUCCESS;
}

static void choose_timeline(yk_node *node, const yk_predecessor *before, size_t count) {
    yk_transfer_choose_timeline(&node->command, yk_node_foreign_timeline(node), before, count);
}

static void end(yk_node *node) {
    yk_transfer_end(&node->command);
}

/* Bytes that the device could take in pieces can as well wait on the host. */
static yoke_status retreat(yk_node *node, yoke_status status) {
    const yk_operation *operation = node->operation;
    const yk_use *use = operation->uses;
    if (yk_copy_device(operation, 0) || yk_copy_device(operation, 1) ||
        !yk_may_be_sparse(use->buffer, use->buffer_size, node->space))
        return status;
    node->space = &operation->scheduler->host;
    node->command.worker = NULL;
    return YOKE_SUCCESS;
}

const yk_node_kind yk_copy_kind = {sizeof(copy_node), locate,     bind,
                                   choose_timeline,   .end = end, .retreat = retreat};
