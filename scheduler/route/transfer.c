#include "scheduler/route/transfer.h"

#include "core/profile.h"
#include "scheduler/execute/staging.h"
#include "scheduler/execute/streams.h"
#include "scheduler/execute/trace.h"

#include <string.h>

enum {
    /* Up to this, a copy is cheaper than a hand-off to another thread or stream. */
    SMALL_COPY = 256 << 10,
    SMALLEST_BOUNCE = 4096,
    MEASURED_COPY = 1 << 20,
    BYTES_PER_PART = 4 << 20
};

static yk_worker *device_of(const yk_end *end) {
    return yk_device_of(end->owner, end->memory.kind);
}

/* The end as `device` sees it: another device's pinned memory is ordinary memory. */
static yk_copy_end copy_end(yk_end end, const yk_worker *device, const size_t extent[3]) {
    yk_copy_end seen = {end.memory, NULL, end.row_pitch ? end.row_pitch : extent[0], 0};
    seen.slice_pitch = end.slice_pitch ? end.slice_pitch : seen.row_pitch * extent[1];
    if (device_of(&end) || (device && end.owner == device))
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

yk_copy yk_copy_between(yk_end to, yk_end from, const size_t extent[3], const yk_worker *device) {
    yk_copy copy = {copy_end(to, device, extent),
                    copy_end(from, device, extent),
                    {extent[0], extent[1], extent[2]}};
    fold(&copy);
    return copy;
}

/* It is taken only now, so that copies which wait hold no pinned memory. */
static yoke_status take_bounce(yk_worker *worker, yk_transfer *transfer) {
    size_t size = SMALLEST_BOUNCE;
    while (size < size_of(&transfer->copy))
        size *= 2;
    yk_lock(worker->scheduler);
    const yoke_status status =
        yk_pool_take(&worker->pinned, YK_MEMORY_PINNED, size, YK_DONE, &transfer->bounce);
    yk_unlock(worker->scheduler);
    return status;
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    yk_transfer *transfer = command->data;
    yk_worker *worker = command->worker;
    yk_copy copy = transfer->copy;
    if (transfer->pattern_size)
        return worker->backend->fill(stream, &(yk_fill){copy.to.memory, copy.extent[0],
                                                        transfer->pattern, transfer->pattern_size});
    if (transfer->bounced) {
        YK_TRY(take_bounce(worker, transfer));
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

static yoke_status run(yk_command *command) {
    yk_transfer *transfer = command->data;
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

static void give_work(yk_command *command, yk_transfer *transfer, yk_worker *device) {
    static const yk_work work = {"copy", issue, run};
    command->work = &work;
    command->data = transfer;
    if (device || (command->worker && !command->worker->traits.host_memory))
        command->worker = device;
}

static void make_job(yk_command *command, size_t size, size_t parts) {
    command->job_kind = size <= SMALL_COPY ? YK_JOB_QUICK : YK_JOB_COPY;
    command->parts = (uint8_t)YK_MIN(parts, command->scheduler->jobs.copy_limit);
}

void yk_transfer_plan_copy(yk_command *command, yk_transfer *transfer, yk_end to, yk_end from,
                           const size_t extent[3]) {
    yk_worker *target = device_of(&to);
    yk_worker *source = device_of(&from);
    give_work(command, transfer, target ? target : source);
    const yk_worker *worker = command->worker;
    const yk_copy *copy = &transfer->copy;
    transfer->copy = yk_copy_between(to, from, extent, worker);
    transfer->upload = target && !source;
    transfer->download = source && !target;
    transfer->peer = target && source != target ? source : NULL;
    const size_t size = size_of(copy);
    const bool crossing = transfer->upload || transfer->download;
    const bool staged = crossing && !worker->traits.direct_copies &&
                        !(transfer->upload ? copy->from.owner : copy->to.owner);
    command->timed |= crossing && worker->load.queues && size >= MEASURED_COPY;
    if (command->scheduler->trace)
        yk_trace_bytes(command, size);
    transfer->in_stream = worker && (!staged || size <= SMALL_COPY);
    transfer->bounced = staged && transfer->in_stream;
    if (!transfer->in_stream || (transfer->bounced && transfer->download))
        make_job(command, size, (size + BYTES_PER_PART - 1) / BYTES_PER_PART);
}

void yk_transfer_plan_fill(yk_command *command, yk_transfer *transfer, yk_end to, size_t size,
                           const void *pattern, size_t pattern_size) {
    give_work(command, transfer, device_of(&to));
    transfer->pattern = pattern;
    transfer->pattern_size = pattern_size;
    transfer->copy = (yk_copy){.extent = {size, 1, 1}};
    transfer->copy.to = copy_end(to, command->worker, transfer->copy.extent);
    transfer->in_stream = command->worker;
    if (!transfer->in_stream)
        make_job(command, size, 1);
}

/* A small copy stays with the kernels, unless the host would then wait for unrelated ones. */
void yk_transfer_choose_timeline(yk_command *command, yk_timeline *foreign,
                                 const yk_predecessor *before, size_t count) {
    const yk_transfer *transfer = command->data;
    if (!transfer->in_stream || foreign) {
        command->timeline = transfer->in_stream ? foreign : NULL;
        return;
    }
    const bool leaves = transfer->upload || transfer->download || transfer->peer;
    if (!leaves || (size_of(&transfer->copy) <= SMALL_COPY && !transfer->aside)) {
        yk_choose_stream(command, before, count, YK_WEIGHT_COPY);
        const yk_command_list *ahead = &command->timeline->in_flight;
        if (!transfer->download || !ahead->first ||
            ahead->last->seen_by == command->scheduler->hazard_stamp)
            return;
    }
    command->chained = false;
    command->timeline =
        &command->worker->timelines[transfer->download ? YK_TIMELINE_OUT : YK_TIMELINE_IN];
}

static void learn_link(yk_worker *worker, size_t size, uint64_t ns) {
    yk_traits *traits = &worker->traits;
    const double seconds = (double)ns * 1e-9 - traits->link_latency_seconds;
    if (seconds > 0)
        traits->link_bytes_per_second +=
            ((double)size / seconds - traits->link_bytes_per_second) / 4;
}

static void profile(const yk_command *command, const yk_transfer *transfer) {
    yk_profile *table = command->scheduler->runtime->profile;
    const char *own = command->worker ? command->worker->device->id : "host";
    const yk_period period = {command->start_ns, command->start_ns + command->duration_ns};
    const char *from = transfer->peer ? transfer->peer->device->id : own;
    if (transfer->pattern_size)
        yk_profile_work(table, own, "fill", NULL, period);
    else
        yk_profile_transfer(table, own, transfer->upload ? "host" : from,
                            transfer->download ? "host" : own, size_of(&transfer->copy), period);
}

void yk_transfer_end(yk_command *command) {
    const yk_transfer *transfer = command->data;
    if (transfer->bounce)
        yk_pool_give(transfer->bounce);
    if (!command->failure && command->scheduler->runtime->profile)
        profile(command, transfer);
    if (command->failure || !(transfer->upload || transfer->download || transfer->peer))
        return;
    const size_t size = size_of(&transfer->copy);
    command->worker->counters[transfer->peer     ? YOKE_COUNTER_BYTES_PEER
                              : transfer->upload ? YOKE_COUNTER_BYTES_IN
                                                 : YOKE_COUNTER_BYTES_OUT] += size;
    if (command->duration_ns && size >= MEASURED_COPY && !transfer->peer)
        learn_link(command->worker, size, command->duration_ns);
}
