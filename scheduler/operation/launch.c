#include "scheduler/operation/launch.h"

#include "scheduler/operation/arguments.h"

#include <inttypes.h>
#include <string.h>

yoke_status yk_range_read(const yoke_range *given, yoke_range *range) {
    if (given->dimensions < 1 || given->dimensions > 3)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "a range has 1, 2 or 3 dimensions, not %zu; make it with yoke_range1, "
                         "yoke_range2 or yoke_range3",
                         given->dimensions);
    const bool grouped = given->group[0];
    *range = (yoke_range){given->dimensions, {1, 1, 1}, {0, 0, 0}, {grouped, grouped, grouped}};
    int64_t items = 1;
    for (size_t axis = 0; axis < given->dimensions; axis++) {
        if (given->offset[axis] > INT64_MAX ||
            given->global[axis] > INT64_MAX - given->offset[axis] ||
            __builtin_mul_overflow(items, given->global[axis], &items))
            return yoke_fail(
                YOKE_ERROR_LIMIT,
                "the range has indices, or a size, of 2^63 or more; was a number negative?");
        if ((given->group[axis] != 0) != grouped)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "the group size is 0 in some dimensions only");
        range->global[axis] = given->global[axis];
        range->offset[axis] = given->offset[axis];
        range->group[axis] = given->group[axis];
    }
    return YOKE_SUCCESS;
}

static yoke_status check_group_size(const yk_variant *variant, const yk_worker *worker,
                                    const size_t group[3]) {
    const uint64_t device_limit = worker->properties.max_work_group_size;
    const uint64_t kernel_limit = variant->limits.max_group_size;
    const bool by_kernel = kernel_limit && (!device_limit || kernel_limit < device_limit);
    const uint64_t limit = by_kernel ? kernel_limit : device_limit;
    if (limit && (double)group[0] * (double)group[1] * (double)group[2] > (double)limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "a group of %zux%zux%zu is larger than the %s's limit of %" PRIu64
                         " items on %s; use a smaller one, or leave the choice to Yoke",
                         group[0], group[1], group[2], by_kernel ? "kernel" : "device", limit,
                         worker->device->id);
    for (size_t axis = 0; axis < 3; axis++) {
        const uint64_t side = worker->properties.max_work_item_sizes[axis];
        if (side && group[axis] > side)
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "a group of %zu in dimension %zu is larger than the limit of %" PRIu64
                             " on %s",
                             group[axis], axis, side, worker->device->id);
    }
    return YOKE_SUCCESS;
}

yoke_status yk_group_check(const yk_variant *variant, const yk_worker *worker,
                           const yoke_range *range) {
    const size_t *required = variant->signature->required_group;
    const size_t *group = range->group[0] ? range->group : required;
    if (!group[0])
        return YOKE_SUCCESS;
    if (required[0] && memcmp(group, required, sizeof range->group) != 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it requires groups of %zux%zux%zu, not %zux%zux%zu",
                         required[0], required[1], required[2], group[0], group[1], group[2]);
    YK_TRY(check_group_size(variant, worker, group));
    for (size_t axis = 0; axis < 3; axis++) {
        const bool padded = variant->signature->guarded && axis < range->dimensions;
        if (!padded && range->global[axis] % group[axis])
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "the range's %zu in dimension %zu is not a multiple of the group's "
                             "%zu; round the range up, and have the kernel skip the extra indices",
                             range->global[axis], axis, group[axis]);
    }
    return YOKE_SUCCESS;
}

static yoke_status check_local_memory(const yk_variant *variant, const yk_worker *worker,
                                      const yk_request *request) {
    uint64_t bytes = variant->limits.local_bytes;
    for (size_t i = 0; i < request->count; i++)
        bytes += request->arguments[i].kind == YOKE_ARGUMENT_LOCAL ? request->arguments[i].size : 0;
    const uint64_t limit = worker->properties.local_mem_size;
    if (limit && bytes > limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "it needs %" PRIu64 " bytes of local memory, and %s has %" PRIu64
                         "; use smaller groups or tiles",
                         bytes, worker->device->id, limit);
    return YOKE_SUCCESS;
}

static yoke_status check_on(yk_kernel_state *kernel, yk_worker *worker, const yk_request *request,
                            const yoke_range *range) {
    yk_kernel_entry *entry = NULL;
    YK_TRY(yk_kernel_entry_open(kernel, worker, &entry));
    yoke_status status =
        yk_arguments_match(entry->variant->signature, request->arguments, request->count);
    if (!status)
        status = yk_group_check(entry->variant, worker, range);
    if (!status)
        status = check_local_memory(entry->variant, worker, request);
    return status ? yk_within(status, "%s", kernel->name) : status;
}

static bool is_lasting(yoke_status status) {
    return status == YOKE_ERROR_BUILD || status == YOKE_ERROR_UNSUPPORTED ||
           status == YOKE_ERROR_UNAVAILABLE || status == YOKE_ERROR_NOT_FOUND;
}

/* Leaves the workers that pass. If none does, the first one's error is the answer. */
static yoke_status check_on_several(const yk_worker_list *list, yk_kernel_state *kernel,
                                    const yk_request *request, const yoke_range *range,
                                    uint64_t *workers) {
    uint64_t able = 0;
    yk_worker *first = yk_first_of(list, *workers);
    for (size_t i = 0; i < list->count; i++) {
        yk_worker *worker = list->order[i];
        if (!(*workers & worker->bit))
            continue;
        if (!first->properties.portable_kernels && worker->properties.portable_kernels)
            first = worker;
        if (kernel->unable & worker->bit)
            continue;
        const yoke_status status = check_on(kernel, worker, request, range);
        able |= status ? 0 : worker->bit;
        if (is_lasting(status) && !kernel->entries[worker->index]) {
            kernel->unable |= worker->bit;
            yk_runtime_warn(list->scheduler->runtime, "kernel_not_on_device", yoke_last_error());
        }
    }
    *workers = able ? able : first->bit;
    return able ? YOKE_SUCCESS : check_on(kernel, first, request, range);
}

yoke_status yk_launch_check(const yk_worker_list *list, const yk_request *request,
                            uint64_t *workers) {
    yk_scheduler *scheduler = list->scheduler;
    yk_kernel_state *kernel = NULL;
    YK_TRY(yk_kernel_state_open(scheduler, request->kernel, &kernel));
    yoke_range range = {0};
    yoke_status status = yk_range_read(&request->range, &range);
    if (!status)
        status = yk_arguments_check(scheduler, request->arguments, request->count);
    if (status)
        return yk_within(status, "%s", kernel->name);
    if (*workers & (*workers - 1))
        return check_on_several(list, kernel, request, &range, workers);
    return check_on(kernel, yk_first_worker(scheduler, *workers), request, &range);
}
