/* The commands that copy and fill. */
#include "scheduler/command/arguments.h"
#include "scheduler/command/place.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/submit.h"
#include "scheduler/memory/pointer.h"
#include "scheduler/memory/residency.h"
#include "scheduler/worker.h"

#include <string.h>

/* A blocking write up to this size is copied aside, so that the caller need not wait. */
enum { LARGEST_SNAPSHOT = 64 << 10 };

typedef struct side {
    yk_end end;              /* Its memory is known from the start for a pointer. */
    const yk_access *access; /* For a buffer. */
    uintptr_t begin;         /* The address, or the offset in the buffer. */
    size_t span;
} side;

typedef struct copy_state {
    yk_transfer transfer;
    side to, from;
    size_t extent[3];
    _Alignas(16) char bytes[]; /* The snapshot or the pattern. */
} copy_state;

static bool holds_all(const yk_access *access, const yk_space *space) {
    const yk_replica *replica = yk_replica_find(access->buffer, space);
    return replica && yk_ranges_at(&replica->ranges, access->begin)->set &&
           yk_ranges_run_end(&replica->ranges, access->begin, access->end) == access->end;
}

/* Reads come straight from wherever the bytes all are; scattered ones gather on the host. */
static yk_space *space_to_read(yk_scheduler *scheduler, const yk_access *access) {
    const yk_replica *replicas = access->buffer->replicas;
    if (holds_all(access, &scheduler->host))
        return &scheduler->host;
    for (const yk_replica *replica = replicas; replica; replica = replica->next) {
        const yk_worker *worker = replica->space->worker;
        if (worker && !worker->lost && replica->block->size >= access->buffer_size &&
            (!replicas->next || holds_all(access, replica->space)))
            return replica->space;
    }
    return &scheduler->host;
}

static yoke_status space_to_write(yk_command *command, const copy_state *state, yk_space **space) {
    uint64_t workers = 0;
    YK_TRY(yk_usable_workers(command, &workers));
    *space = yk_preferred_worker(command, workers)->space;
    if (!(workers & (workers - 1)))
        return YOKE_SUCCESS;
    const yk_space *last = state->to.access->buffer->last_space;
    /* Among several devices, bytes from the host wait there until a launch says where they go. */
    if ((!state->from.access && !state->transfer.pattern_size) || yk_check_fit(command, *space))
        *space = &command->scheduler->host;
    for (uint64_t rest = workers; rest; rest &= rest - 1) {
        yk_space *candidate = yk_first_worker(command->scheduler, rest)->space;
        const bool has_source = state->from.access && holds_all(state->from.access, candidate);
        if ((has_source || candidate == last) && !yk_check_fit(command, candidate)) {
            *space = candidate;
            if (has_source)
                break;
        }
    }
    return YOKE_SUCCESS;
}

static yoke_status locate(yk_command *command, bool *later) {
    *later = false;
    yk_scheduler *scheduler = command->scheduler;
    const copy_state *state = command->state;
    yk_worker *ends[] = {yk_end_device(&state->from.end), yk_end_device(&state->to.end)};
    command->space = &scheduler->host;
    for (size_t i = 0; i < YK_COUNT(ends); i++) {
        if (ends[i]) {
            YK_TRY(yk_failure_raise(ends[i]->lost));
            command->space = ends[i]->space;
        }
    }
    if (!ends[0] && !ends[1] && state->to.access)
        YK_TRY(space_to_write(command, state, &command->space));
    else if (!ends[0] && !ends[1] && state->from.access)
        command->space = space_to_read(scheduler, state->from.access);
    const uint64_t hosts = command->eligible & scheduler->host_workers & ~scheduler->lost_workers;
    command->worker = command->space->worker;
    if (!command->worker && hosts && command->queue->worker_count == 1)
        command->worker = yk_first_worker(scheduler, hosts);
    return YOKE_SUCCESS;
}

static yk_end bound(const side *at) {
    if (!at->access)
        return at->end;
    yk_end end = yk_replica_end(at->access->replica, at->begin);
    end.row_pitch = at->end.row_pitch;
    end.slice_pitch = at->end.slice_pitch;
    return end;
}

static yoke_status bind(yk_command *command) {
    const copy_state *state = command->state;
    if (state->to.access)
        state->to.access->buffer->streak = 0;
    if (state->transfer.pattern_size) {
        yk_transfer_bind_fill(command, bound(&state->to), state->extent[0]);
        return YOKE_SUCCESS;
    }
    const yk_access *source = state->from.access;
    const yk_command *producer = NULL;
    if (source)
        producer = yk_live(yk_ranges_at(&source->replica->ranges, source->begin)->writer);
    else if (command->after_count)
        producer = command->after[command->after_count - 1].command;
    return yk_transfer_bind_copy(command, bound(&state->to), bound(&state->from), state->extent,
                                 producer);
}

static const yk_command_type copy_type = {.name = "copy",
                                          .locate = locate,
                                          .bind = bind,
                                          .issue = yk_transfer_issue,
                                          .run = yk_transfer_run,
                                          .end = yk_transfer_end};

/* Sets the pitches, and the bytes from the first to the last. */
static yoke_status measure(const yoke_location *location, const size_t extent[3], side *at) {
    const size_t row = location->row_pitch ? location->row_pitch : extent[0];
    size_t slice_span = 0;
    size_t slice = 0;
    bool wrapped = __builtin_mul_overflow(row, extent[1], &slice);
    slice_span = slice - row + extent[0];
    slice = location->slice_pitch ? location->slice_pitch : slice;
    wrapped |= __builtin_mul_overflow(slice, extent[2] - 1, &at->span);
    wrapped |= __builtin_add_overflow(at->span, slice_span, &at->span);
    if (wrapped || at->span > INT64_MAX)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%zu x %zu x %zu bytes are outside any memory",
                         extent[0], extent[1], extent[2]);
    if (row < extent[0] || slice < slice_span)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "pitches of %zu and %zu bytes are too small for %zu rows of %zu bytes",
                         row, slice, extent[1], extent[0]);
    at->end.row_pitch = row;
    at->end.slice_pitch = slice;
    return YOKE_SUCCESS;
}

static yoke_status take_pointer(yk_command *command, const yoke_location *location, side *at) {
    if (!location->pointer)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it has neither a buffer nor a pointer");
    const char *address = (const char *)location->pointer + location->offset;
    size_t left = 0;
    const yk_end end = yk_pointer_resolve(command, address, &left);
    at->end.memory = end.memory;
    at->end.owner = end.owner;
    at->begin = (uintptr_t)address;
    if (at->span > left)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%zu bytes are outside the allocation, which has %zu from there on",
                         at->span, left);
    return YOKE_SUCCESS;
}

static yoke_status take_side(yk_command *command, const yoke_location *location, bool writes,
                             side *at) {
    const size_t *extent = ((copy_state *)command->state)->extent;
    YK_TRY(measure(location, extent, at));
    if (!location->buffer)
        return take_pointer(command, location, at);
    if (location->buffer->scheduler != command->scheduler)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the buffer belongs to another runtime");
    const bool has_gaps = at->span != extent[0] * extent[1] * extent[2];
    const yoke_argument whole = !writes    ? yoke_reads(location->buffer)
                                : has_gaps ? yoke_updates(location->buffer)
                                           : yoke_overwrites(location->buffer);
    const yoke_argument part = yoke_part(whole, location->offset, at->span);
    yk_access *access = &command->accesses[command->access_count];
    YK_TRY(yk_access_resolve(&part, NULL, access));
    command->access_count++;
    at->access = access;
    at->begin = location->offset;
    return YOKE_SUCCESS;
}

/* Whether any row of one side overlaps a row of the other. The rows of each are in order. */
static bool overlap(const side *first, const side *second, const size_t extent[3]) {
    if (first->begin >= second->begin + second->span || second->begin >= first->begin + first->span)
        return false;
    const side *sides[] = {first, second};
    size_t rows[] = {0, 0};
    while (YK_MAX(rows[0], rows[1]) < extent[1] * extent[2]) {
        uintptr_t starts[2];
        for (size_t i = 0; i < 2; i++)
            starts[i] = sides[i]->begin + rows[i] / extent[1] * sides[i]->end.slice_pitch +
                        rows[i] % extent[1] * sides[i]->end.row_pitch;
        const size_t lower = starts[1] < starts[0];
        if (starts[!lower] - starts[lower] < extent[0])
            return true;
        rows[lower]++;
    }
    return false;
}

static yoke_status create(yoke_queue *queue, const yk_step *step, size_t bytes,
                          const yoke_command_options *options, yk_command **built) {
    const yk_room room = {sizeof(copy_state), .accesses = 2, .allocations = 2, .bytes = bytes};
    YK_TRY(yk_submit_create(queue, options, &copy_type, room, built));
    yk_command *command = *built;
    copy_state *state = command->state;
    if (step->argument_count)
        command->name = "fill";
    else if (!step->to.buffer != !step->from.buffer)
        command->name = step->to.buffer ? "write" : "read";
    if (yk_has_flag(queue->scheduler, YOKE_RUNTIME_REPRODUCIBLE))
        command->eligible = yk_preferred_worker(command, command->eligible)->bit;
    memcpy(state->extent, step->extent, sizeof state->extent);
    return yk_within(take_side(command, &step->to, true, &state->to), "%s: the destination",
                     command->name);
}

static bool is_empty(const yk_step *step) {
    return !step->extent[0] || !step->extent[1] || !step->extent[2];
}

/* Whether the source is the host's, and no earlier command may still write it or have failed to. */
static bool can_snapshot(const yoke_queue *queue, const yk_step *step) {
    const yk_command *last = queue->last_ordered;
    return step->blocking && step->to.buffer && step->from.pointer &&
           step->extent[0] <= LARGEST_SNAPSHOT && !queue->foreign_lane &&
           (!last || (last->stage == YK_DONE && !yk_unreported(last))) &&
           !yk_allocation_find(queue->scheduler, step->from.pointer);
}

static yoke_status build_copy(yoke_queue *queue, const yk_step *step, uint64_t workers,
                              const yoke_command_options *options, yk_command **built) {
    (void)workers;
    if (is_empty(step))
        return yk_submit_create(queue, options, &yk_empty_type, (yk_room){0}, built);
    const bool snapshot = can_snapshot(queue, step);
    YK_TRY(create(queue, step, snapshot ? step->extent[0] : 0, options, built));
    yk_command *command = *built;
    copy_state *state = command->state;
    YK_TRY(yk_within(take_side(command, &step->from, false, &state->from), "%s: the source",
                     command->name));
    if (step->to.buffer == step->from.buffer && overlap(&state->to, &state->from, state->extent))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "copy: the source and the destination overlap");
    command->detached = step->blocking && !snapshot;
    if (snapshot) {
        state->from.end.memory.address = memcpy(state->bytes, step->from.pointer, step->extent[0]);
        command->ordered = false;
    }
    return YOKE_SUCCESS;
}

static yoke_status build_fill(yoke_queue *queue, const yk_step *step, uint64_t workers,
                              const yoke_command_options *options, yk_command **built) {
    (void)workers;
    const size_t size = step->arguments[0].size;
    if (!step->arguments[0].value.address)
        return yk_null_argument("pattern");
    if (!size || size > YOKE_MAX_PATTERN_SIZE || (size & (size - 1)))
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "fill: a pattern's size is a power of two up to %d, not %zu",
                         YOKE_MAX_PATTERN_SIZE, size);
    if (is_empty(step))
        return yk_submit_create(queue, options, &yk_empty_type, (yk_room){0}, built);
    YK_TRY(create(queue, step, size, options, built));
    copy_state *state = (*built)->state;
    const size_t offset = state->to.access ? state->to.begin : state->to.end.memory.offset;
    if ((offset | step->extent[0]) % size)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "fill: the offset %zu and the size %zu must be multiples of the "
                         "pattern's %zu bytes",
                         offset, step->extent[0], size);
    state->transfer.pattern = memcpy(state->bytes, step->arguments[0].value.address, size);
    state->transfer.pattern_size = size;
    return YOKE_SUCCESS;
}

static const yk_step_kind copy_kind = {.build = build_copy};
static const yk_step_kind fill_kind = {.build = build_fill};

static yk_worker *device_at(const yk_scheduler *scheduler, const yoke_location *location) {
    const yk_allocation *allocation =
        yk_allocation_find(scheduler, (const char *)location->pointer + location->offset);
    return allocation ? yk_end_device(&(yk_end){allocation->memory, allocation->owner, 0, 0})
                      : NULL;
}

static bool needs_relay(yoke_queue *queue, const yk_step *step) {
    yk_scheduler *scheduler = queue->scheduler;
    if (step->to.buffer || step->from.buffer || !step->to.pointer || !step->from.pointer ||
        yk_enter(scheduler->runtime))
        return false;
    yk_worker *target = device_at(scheduler, &step->to);
    yk_worker *source = device_at(scheduler, &step->from);
    const bool apart = target && source && target != source && !yk_worker_reaches(target, source);
    yk_unlock(scheduler);
    return apart;
}

/* Between the pointers of two devices that are not peers, a buffer carries the bytes. */
static yoke_status relay(yoke_queue *queue, const yk_step *step,
                         const yoke_command_options *options) {
    yoke_buffer *carrier = NULL;
    YK_TRY(yoke_buffer_create(queue->scheduler->runtime,
                              step->extent[0] * step->extent[1] * step->extent[2], &carrier));
    yk_step out = *step;
    yk_step in = *step;
    out.to = in.from = yoke_in_buffer(carrier, 0);
    yoke_command_options first = *options;
    first.event = NULL;
    yoke_status status = yk_step_submit(queue, &out, &first);
    if (!status)
        status = yk_step_submit(queue, &in, options);
    yoke_buffer_release(carrier);
    return status;
}

yoke_status yoke_copy_region(yoke_queue *queue, yoke_location to, yoke_location from,
                             size_t row_size, size_t rows, size_t slices,
                             const yoke_command_options *given) {
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    const yk_step step = {&copy_kind, .to = to, .from = from, .extent = {row_size, rows, slices}};
    return needs_relay(queue, &step) ? relay(queue, &step, &options)
                                     : yk_step_submit(queue, &step, &options);
}

yoke_status yoke_copy(yoke_queue *queue, yoke_location to, yoke_location from, size_t size,
                      const yoke_command_options *options) {
    return yoke_copy_region(queue, to, from, size, 1, 1, options);
}

static yoke_status exchange(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                            const void *memory, size_t size, bool to_buffer, bool blocking,
                            const yoke_command_options *given) {
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    if (!buffer)
        return yk_null_argument("buffer");
    if (!memory && size)
        return yk_null_argument(to_buffer ? "source" : "destination");
    const yoke_location ends[] = {yoke_at_pointer(memory), yoke_in_buffer(buffer, offset)};
    const yk_step step = {&copy_kind, .to = ends[to_buffer], .from = ends[!to_buffer],
                          .extent = {size, 1, 1}, .blocking = blocking};
    return yk_step_submit(queue, &step, &options);
}

yoke_status yoke_write(yoke_queue *queue, yoke_buffer *buffer, size_t offset, const void *source,
                       size_t size) {
    return exchange(queue, buffer, offset, source, size, true, true, NULL);
}

yoke_status yoke_read(yoke_queue *queue, yoke_buffer *buffer, size_t offset, void *destination,
                      size_t size) {
    return exchange(queue, buffer, offset, destination, size, false, true, NULL);
}

yoke_status yoke_write_async(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                             const void *source, size_t size, const yoke_command_options *options) {
    return exchange(queue, buffer, offset, source, size, true, false, options);
}

yoke_status yoke_read_async(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                            void *destination, size_t size, const yoke_command_options *options) {
    return exchange(queue, buffer, offset, destination, size, false, false, options);
}

yoke_status yoke_fill(yoke_queue *queue, yoke_location to, const void *pattern, size_t pattern_size,
                      size_t size, const yoke_command_options *given) {
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    const yoke_argument argument = yoke_value(pattern, pattern_size);
    const yk_step step = {&fill_kind, &argument, 1, .to = to, .extent = {size, 1, 1}};
    return yk_step_submit(queue, &step, &options);
}
