#include "algorithms/job.h"

#include "core/base/message.h"
#include "core/base/options.h"
#include "core/device/device.h"

#include <stdarg.h>
#include <stdio.h>

yk_job yk_job_begin(const char *name, yoke_queue *queue, const yoke_command_options *options) {
    yk_job job = {.name = name, .queue = queue};
    job.status = yk_options_read(options, &job.options, sizeof job.options, "yoke_command_options");
    if (job.status)
        return job;
    job.options.size = sizeof job.options;
    yk_options_clear_event(&job.options);
    job.event = job.options.event;
    job.options.event = NULL;
    yk_job_require(&job, queue != NULL, "the queue is NULL");
    yk_job_require(&job, !(job.options.flags & YOKE_COMMAND_TIMED),
                   "YOKE_COMMAND_TIMED cannot time several launches; use yoke_time around a wait");
    yk_job_require(&job, !(job.options.flags & YOKE_COMMAND_TUNE),
                   "YOKE_COMMAND_TUNE does not apply, because the group sizes are fixed");
    job.spread_flags = job.options.flags;
    job.options.flags |= YOKE_COMMAND_WHOLE;
    return job;
}

void yk_job_require(yk_job *job, bool condition, const char *format, ...) {
    if (job->status || condition)
        return;
    char message[256];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    job->status = yoke_fail(YOKE_ERROR_ARGUMENT, "%s: %s", job->name, message);
}

void yk_job_check_place(yk_job *job, const char *role, yoke_array array) {
    yk_job_require(job, array.item_size > 0, "`%s` has items of no size", role);
    yk_job_require(job, !array.buffer || !array.pointer, "`%s` has both a buffer and a pointer",
                   role);
    yk_job_require(job, array.buffer || array.pointer || array.count == 0, "`%s` is NULL", role);
    const size_t type_size = yoke_type_size(array.type);
    yk_job_require(job, type_size == 0 || type_size == array.item_size,
                   "`%s` has items of %zu bytes, but a %s has %zu", role, array.item_size,
                   yoke_type_name(array.type), type_size);
    yk_job_require(job, type_size == 0 || (uintptr_t)array.pointer % type_size == 0,
                   "`%s` is not aligned for a %s", role, yoke_type_name(array.type));
    if (job->status || array.item_size == 0)
        return;
    const size_t size =
        array.buffer ? yoke_buffer_size(array.buffer) : SIZE_MAX - (uintptr_t)array.pointer;
    const size_t capacity = size / array.item_size;
    yk_job_require(job, array.first <= capacity && array.count <= capacity - array.first,
                   "`%s` has %zu items from item %zu, but its %s holds %zu", role, array.count,
                   array.first, array.buffer ? "buffer" : "address space", capacity);
}

void yk_job_check_array(yk_job *job, const char *role, yoke_array array) {
    yk_job_check_place(job, role, array);
    if (array.pointer && array.count)
        job->pointers[job->pointer_count++] = array.pointer;
}

void yk_job_check_numbers(yk_job *job, const char *role, yoke_array array) {
    yk_job_require(job, yoke_type_size(array.type) >= 4,
                   "`%s` must be int, uint, long, ulong, float or double, not %s", role,
                   yoke_type_name(array.type));
    yk_job_check_array(job, role, array);
}

void yk_job_check_counts(yk_job *job, const char *roles, yoke_array first, yoke_array second) {
    yk_job_require(job, first.count == second.count, "%s have %zu and %zu items", roles,
                   first.count, second.count);
}

static size_t offset_of(yoke_array array) {
    return array.first * array.item_size;
}

static size_t size_of(yoke_array array) {
    return array.count * array.item_size;
}

/* Returns whether they are in the same memory. The distance is in bytes, and wraps if negative. */
static bool find_distance(yoke_array first, yoke_array second, size_t *distance) {
    ptrdiff_t views = 0;
    const bool related = yoke_buffer_distance(first.buffer, second.buffer, &views);
    *distance = (size_t)views + ((uintptr_t)second.pointer + offset_of(second)) -
                ((uintptr_t)first.pointer + offset_of(first));
    return related || (!first.buffer && !second.buffer);
}

bool yk_arrays_coincide(yoke_array first, yoke_array second) {
    size_t distance = 0;
    return find_distance(first, second, &distance) && distance == 0;
}

void yk_job_check_apart(yk_job *job, const char *roles, yoke_array first, yoke_array second) {
    size_t distance = 0;
    yk_job_require(job,
                   !find_distance(first, second, &distance) || first.count == 0 ||
                       second.count == 0 ||
                       (distance >= size_of(first) && -distance >= size_of(second)),
                   "%s overlap", roles);
}

void yk_job_check_sortable(yk_job *job, yoke_array array) {
    if (!job->status && array.count > YOKE_MAX_SORTED_ITEMS)
        job->status = yoke_fail(YOKE_ERROR_LIMIT, "%s: %zu items are more than the limit of %u",
                                job->name, array.count, YOKE_MAX_SORTED_ITEMS);
}

static yoke_status check_device(const yk_job *job, yoke_device *device, bool needs_fp64) {
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    if (!properties->portable_kernels || (needs_fp64 && !properties->fp64))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s %s", yoke_device_id(device),
                         properties->portable_kernels ? "has no fp64"
                                                      : "does not run portable kernels");
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < job->pointer_count && !status; i++)
        status = yoke_pointer_check(device, job->pointers[i]);
    return status;
}

/* The first of the nominally fastest that are able, or else the very first, for its message. */
static yoke_device *choose_device(const yk_job *job, bool needs_fp64) {
    const size_t count = yoke_queue_device_count(job->queue);
    yoke_device *best = NULL;
    if (count > 1) {
        yk_message saved;
        yk_message_save(&saved);
        for (size_t i = 0; i < count; i++) {
            yoke_device *device = yoke_queue_device(job->queue, i);
            if ((!best || yk_device_nominal_speed(device) > yk_device_nominal_speed(best)) &&
                !check_device(job, device, needs_fp64))
                best = device;
        }
        yk_message_restore(&saved, YOKE_SUCCESS);
    }
    return best ? best : yoke_queue_device(job->queue, 0);
}

bool yk_job_place(yk_job *job, bool needs_fp64) {
    if (job->status)
        return false;
    yoke_device *device =
        job->options.device ? job->options.device : choose_device(job, needs_fp64);
    job->pinned = job->options.device;
    job->options.device = job->spread_device = device;
    const yoke_status status = check_device(job, device, needs_fp64);
    job->status = status ? yoke_fail(status, "%s: %s", job->name, yoke_last_error())
                         : yk_library_plan(yoke_queue_runtime(job->queue), device, &job->plan);
    if (yoke_queue_rank_count(job->queue) > 1)
        job->plan = yk_plan_for_job(job->plan, yoke_queue_is_uniform(job->queue));
    return !job->status;
}

void yk_job_allow_spreading(yk_job *job, bool needs_fp64, bool adds_floats) {
    const size_t count = yoke_queue_device_count(job->queue);
    if (job->status || job->pinned || job->pointer_count || count < 2)
        return;
    yk_message saved;
    yk_message_save(&saved);
    yk_plan plan = job->plan;
    bool able = true;
    for (size_t i = 0; i < count && able; i++) {
        yoke_device *device = yoke_queue_device(job->queue, i);
        yk_plan own = plan;
        able = !check_device(job, device, needs_fp64) &&
               !yk_library_plan(yoke_queue_runtime(job->queue), device, &own) &&
               (!adds_floats || own.flushes[needs_fp64] == plan.flushes[needs_fp64]);
        /* One plan serves all. A CPU runs a GPU's tolerably, but not the other way round. */
        plan = plan.tiled ? plan : own;
    }
    yk_message_restore(&saved, YOKE_SUCCESS);
    /* Every rank of a job must follow the same plan, whatever further devices it has. */
    const bool among_ranks = yoke_queue_rank_count(job->queue) > 1;
    if (!able || (among_ranks && plan.tiled != job->plan.tiled))
        return;
    job->plan = among_ranks ? job->plan : plan;
    job->plan.look_back = false;
    job->spread_device = NULL;
}

yoke_array yk_job_scratch(yk_job *job, size_t item_size, size_t count) {
    yoke_buffer *buffer = NULL;
    if (!job->status)
        job->status =
            yoke_buffer_create(yoke_queue_runtime(job->queue), item_size * count, &buffer);
    if (!job->status)
        job->scratch[job->scratch_count++] = buffer;
    return yoke_records_of(buffer, item_size, count);
}

yoke_array yk_bytes_at(yoke_location location, size_t size) {
    return (yoke_array){location.buffer, location.pointer, location.offset, size, 1,
                        YOKE_TYPE_UCHAR};
}

yoke_argument yk_access(yoke_argument_kind kind, yoke_array array) {
    if (!array.buffer)
        return yoke_pointer(array.pointer);
    return yoke_part(yoke_access(kind, array.buffer), offset_of(array), size_of(array));
}

void yk_job_mark_last(yk_job *job, bool last) {
    if (last)
        job->options.event = job->event;
}

void yk_job_launch(yk_job *job, const yk_recipe *recipe, const char *kernel_name, yoke_range range,
                   const yoke_argument *arguments, size_t count) {
    yoke_kernel *kernel = NULL;
    if (!job->status)
        job->status =
            yk_library_kernel(yoke_queue_runtime(job->queue), recipe, kernel_name, &kernel);
    yoke_command_options options = job->options;
    options.device = job->spreading ? job->spread_device : options.device;
    options.flags = job->spreading ? job->spread_flags : options.flags;
    if (!job->status)
        job->status = yoke_launch(job->queue, kernel, range, arguments, count, &options);
    job->submitted = true;
}

yoke_range yk_groups(const yk_recipe *recipe, size_t count) {
    return yoke_with_group(yoke_range1(count * recipe->group), recipe->group, 1, 1);
}

static yoke_location location_of(yoke_array array) {
    return (yoke_location){array.buffer, array.pointer, offset_of(array), 0, 0};
}

void yk_job_copy(yk_job *job, yoke_array to, yoke_array from) {
    if (!job->status)
        job->status =
            yoke_copy(job->queue, location_of(to), location_of(from), size_of(from), &job->options);
}

void yk_job_clear(yk_job *job, yoke_array array) {
    const uint32_t zero = 0;
    if (!job->status)
        job->status = yoke_fill(job->queue, location_of(array), &zero, sizeof zero, size_of(array),
                                &job->options);
}

yoke_status yk_job_finish(yk_job *job) {
    if (!job->submitted) {
        yk_job_mark_last(job, true);
        yk_job_clear(job, yk_job_scratch(job, sizeof(uint32_t), 0));
    }
    for (size_t i = 0; i < job->scratch_count; i++)
        yoke_buffer_release(job->scratch[i]);
    return job->status;
}
