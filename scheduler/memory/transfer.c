#include "scheduler/memory/transfer.h"

#include "scheduler/command/queue.h"
#include "scheduler/command/trace.h"
#include "scheduler/memory/staging.h"

#include <string.h>

enum {
    /* Up to this, a copy is cheaper than a hand-off to another thread or lane. */
    SMALL_COPY = 256 << 10,
    SMALLEST_BOUNCE = 4096,
    MEASURED_COPY = 1 << 20,
    BYTES_PER_PART = 4 << 20
};

yk_worker *yk_end_device(const yk_end *end) {
    return end->owner && !end->owner->traits.host_memory && end->memory.kind != YK_MEMORY_PINNED
               ? end->owner
               : NULL;
}

/* The end as `device` sees it: another device's pinned memory is ordinary memory. */
static yk_copy_end copy_end(yk_end end, const yk_worker *device, const size_t extent[3]) {
    yk_copy_end seen = {end.memory, NULL, end.row_pitch ? end.row_pitch : extent[0], 0};
    seen.slice_pitch = end.slice_pitch ? end.slice_pitch : seen.row_pitch * extent[1];
    if (yk_end_device(&end) || (device && end.owner == device))
        seen.owner = end.owner->context;
    else
        seen.memory =
            (yk_memory){.address = end.memory.address + end.memory.offset, .kind = YK_MEMORY_HOST};
    return seen;
}

static size_t size_of(const yk_copy *copy) {
    return copy->extent[0] * copy->extent[1] * copy->extent[2];
}

/* Folds rows and slices that follow one another without a gap at both ends. */
static void fold(yk_copy *copy) {
    size_t *extent = copy->extent;
    for (int pass = 0; pass < 2; pass++) {
        if (extent[1] > 1 && (copy->to.row_pitch != extent[0] || copy->from.row_pitch != extent[0]))
            return;
        extent[0] *= extent[1];
        extent[1] = extent[2];
        extent[2] = 1;
        yk_copy_end *ends[] = {&copy->to, &copy->from};
        for (size_t i = 0; i < YK_COUNT(ends); i++) {
            ends[i]->row_pitch = extent[1] > 1 ? ends[i]->slice_pitch : extent[0];
            ends[i]->slice_pitch = ends[i]->row_pitch * extent[1];
        }
    }
}

static void bind_job(yk_command *command, size_t size) {
    const size_t parts = (size + BYTES_PER_PART - 1) / BYTES_PER_PART;
    command->job_kind = size <= SMALL_COPY ? YK_JOB_QUICK : YK_JOB_COPY;
    command->parts = (uint32_t)YK_MIN(parts, command->scheduler->jobs.copy_limit);
}

/* A small copy stays in the compute lane unless it would wait there for unrelated kernels. */
static yk_lane *lane_for(const yk_command *command, const yk_transfer *transfer,
                         const yk_command *producer) {
    yk_lane *compute = yk_compute_lane(command);
    const bool small = size_of(&transfer->copy) <= SMALL_COPY;
    const yk_command *last = TAILQ_LAST(&compute->in_flight, yk_commands);
    if (compute->foreign || !(transfer->upload || transfer->download || transfer->peer) ||
        (small && (!transfer->download || !last || last == producer)))
        return compute;
    return &command->worker->lanes[transfer->download ? YK_LANE_OUT : YK_LANE_IN];
}

static yoke_status take_bounce(yk_command *command, yk_transfer *transfer) {
    size_t size = SMALLEST_BOUNCE;
    while (size < size_of(&transfer->copy))
        size *= 2;
    YK_TRY(
        yk_pool_take(&command->worker->pinned, YK_MEMORY_PINNED, size, YK_DONE, &transfer->bounce));
    command->reads_at_issue = transfer->upload;
    if (transfer->download)
        bind_job(command, size);
    return YOKE_SUCCESS;
}

yoke_status yk_transfer_bind_copy(yk_command *command, yk_end to, yk_end from,
                                  const size_t extent[3], const yk_command *producer) {
    yk_transfer *transfer = command->state;
    yk_worker *target = yk_end_device(&to);
    yk_worker *source = yk_end_device(&from);
    if (target || source)
        command->worker = target ? target : source;
    else if (command->worker && !command->worker->traits.host_memory)
        command->worker = NULL;
    yk_worker *worker = command->worker;
    yk_copy *copy = &transfer->copy;
    *copy = (yk_copy){copy_end(to, worker, extent),
                      copy_end(from, worker, extent),
                      {extent[0], extent[1], extent[2]}};
    fold(copy);
    transfer->upload = target && !source;
    transfer->download = source && !target;
    transfer->peer = target && source != target ? source : NULL;
    const size_t size = size_of(copy);
    const bool crossing = transfer->upload || transfer->download;
    const bool staged = crossing && !worker->traits.direct_copies &&
                        !(transfer->upload ? copy->from.owner : copy->to.owner);
    command->timed |= crossing && worker->predicted && size >= MEASURED_COPY;
    if (command->scheduler->trace)
        yk_trace_bytes(command, size);
    if (!worker || (staged && size > SMALL_COPY)) {
        bind_job(command, size);
        return YOKE_SUCCESS;
    }
    if (staged)
        YK_TRY(take_bounce(command, transfer));
    command->lane = lane_for(command, transfer, producer);
    return YOKE_SUCCESS;
}

void yk_transfer_bind_fill(yk_command *command, yk_end to, size_t size) {
    yk_transfer *transfer = command->state;
    if (yk_end_device(&to))
        command->worker = to.owner;
    else if (command->worker && !command->worker->traits.host_memory)
        command->worker = NULL;
    transfer->copy = (yk_copy){.extent = {size, 1, 1}};
    transfer->copy.to = copy_end(to, command->worker, transfer->copy.extent);
    if (command->worker) {
        command->lane = yk_compute_lane(command);
    } else {
        command->job_kind = size <= SMALL_COPY ? YK_JOB_QUICK : YK_JOB_COPY;
        command->parts = 1;
    }
}

yoke_status yk_transfer_issue(yk_command *command, yk_stream *stream) {
    const yk_transfer *transfer = command->state;
    const yk_worker *worker = command->worker;
    yk_copy copy = transfer->copy;
    if (transfer->pattern_size)
        return worker->backend->fill(stream, &(yk_fill){copy.to.memory, copy.extent[0],
                                                        transfer->pattern, transfer->pattern_size});
    if (transfer->bounce) {
        const yk_copy_end packed =
            yk_packed(transfer->bounce->memory, worker->context, copy.extent);
        if (transfer->upload)
            yk_copy_on_host(&packed, &copy.from, copy.extent);
        *(transfer->upload ? &copy.from : &copy.to) = packed;
    }
    return worker->backend->copy(stream, &copy);
}

static void fill_on_host(const yk_transfer *transfer) {
    char *bytes = transfer->copy.to.memory.address;
    const size_t size = transfer->copy.extent[0];
    memcpy(bytes, transfer->pattern, transfer->pattern_size);
    for (size_t done = transfer->pattern_size, step = 0; done < size; done += step) {
        step = YK_MIN(YK_MIN(done, (size_t)SMALL_COPY), size - done);
        memcpy(bytes + done, bytes, step);
    }
}

yoke_status yk_transfer_run(yk_command *command) {
    yk_transfer *transfer = command->state;
    const yk_copy *copy = &transfer->copy;
    if (transfer->pattern_size) {
        fill_on_host(transfer);
    } else if (transfer->bounce) {
        const yk_copy_end packed = yk_packed(transfer->bounce->memory, NULL, copy->extent);
        yk_copy_on_host(&copy->to, &packed, copy->extent);
    } else if (command->worker) {
        return yk_stage_copy(command->worker, copy, transfer->upload, &transfer->next_piece);
    } else {
        yk_copy_share_on_host(copy, &transfer->next_piece);
    }
    return YOKE_SUCCESS;
}

static void learn_link(yk_worker *worker, size_t size, uint64_t ns) {
    yk_traits *traits = &worker->traits;
    const double seconds = (double)ns * 1e-9 - traits->link_latency_seconds;
    if (seconds > 0)
        traits->link_bytes_per_second +=
            ((double)size / seconds - traits->link_bytes_per_second) / 4;
}

void yk_transfer_end(yk_command *command) {
    const yk_transfer *transfer = command->state;
    if (transfer->bounce)
        yk_pool_give(transfer->bounce);
    if (command->failure || !(transfer->upload || transfer->download || transfer->peer))
        return;
    const size_t size = size_of(&transfer->copy);
    command->worker->counters[transfer->peer     ? YOKE_COUNTER_BYTES_PEER
                              : transfer->upload ? YOKE_COUNTER_BYTES_IN
                                                 : YOKE_COUNTER_BYTES_OUT] += size;
    if (command->duration_ns && size >= MEASURED_COPY && !transfer->peer)
        learn_link(command->worker, size, command->duration_ns);
}

yoke_status yk_transfer_create(yk_replica *to, yk_replica *from, size_t begin, size_t end,
                               const yk_command *consumer, yk_command **created) {
    static const yk_command_type type = {.name = "transfer",
                                         .issue = yk_transfer_issue,
                                         .run = yk_transfer_run,
                                         .end = yk_transfer_end};
    static const _Alignas(16) char zeros[4] = {0};
    yk_command *command = NULL;
    YK_TRY(yk_command_create(consumer->scheduler, &type,
                             (yk_room){.state_size = sizeof(yk_transfer), .accesses = 1},
                             &command));
    command->accesses[command->access_count++] =
        (yk_access){.buffer = to->buffer, .begin = begin, .end = end, .writes = true};
    command->space = to->space;
    command->worker = consumer->worker;
    command->priority = consumer->priority;
    yk_command_admit(command);
    if (from) {
        const yk_command *producer = yk_live(yk_ranges_at(&from->ranges, begin)->writer);
        yk_command_fail(command, yk_transfer_bind_copy(command, yk_replica_end(to, begin),
                                                       yk_replica_end(from, begin),
                                                       (size_t[]){end - begin, 1, 1}, producer));
    } else {
        yk_transfer *transfer = command->state;
        command->name = "zero";
        transfer->pattern = zeros;
        transfer->pattern_size = (begin | end) % sizeof zeros ? 1 : sizeof zeros;
        yk_transfer_bind_fill(command, yk_replica_end(to, begin), end - begin);
    }
    *created = command;
    return YOKE_SUCCESS;
}
