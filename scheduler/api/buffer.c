#include "scheduler/api/device.h"
#include "scheduler/api/enter.h"
#include "scheduler/distribute/distribute.h"
#include "scheduler/operation/validate.h"
#include "scheduler/route/submit.h"
#include "scheduler/route/wrapped.h"

static yoke_status create(const yoke_runtime *runtime, size_t size, yoke_buffer **buffer) {
    YK_TRY(yk_enter(runtime));
    const yoke_status status = yk_buffer_create(runtime->scheduler, size, buffer);
    yk_unlock(runtime->scheduler);
    return status;
}

yoke_status yoke_buffer_create(yoke_runtime *runtime, size_t size, yoke_buffer **buffer) {
    if (!buffer)
        return yk_null_argument("buffer");
    *buffer = NULL;
    return create(runtime, size, buffer);
}

yoke_status yoke_buffer_wrap(yoke_runtime *runtime, yoke_device *device, void *memory, size_t size,
                             yoke_buffer **buffer) {
    if (!buffer)
        return yk_null_argument("buffer");
    *buffer = NULL;
    if (size == 0)
        return create(runtime, 0, buffer);
    if (!memory)
        return yk_null_argument("memory");
    if (device && device->runtime != runtime)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s belongs to another runtime", device->id);
    yk_worker *worker = NULL;
    if (device)
        YK_TRY(yk_worker_open(device, &worker));
    YK_TRY(yk_enter(runtime));
    yk_scheduler *scheduler = runtime->scheduler;
    const yoke_status status =
        yk_buffer_wrap(worker ? worker->space : &scheduler->host, memory, size, buffer);
    yk_unlock(scheduler);
    return status;
}

yoke_status yoke_buffer_view(yoke_buffer *buffer, size_t offset, size_t size, yoke_buffer **view) {
    if (!view)
        return yk_null_argument("view");
    *view = NULL;
    if (!buffer)
        return yk_null_argument("buffer");
    YK_TRY(yk_enter(buffer->scheduler->runtime));
    const yoke_status status =
        offset > buffer->size || size > buffer->size - offset
            ? yoke_fail(YOKE_ERROR_ARGUMENT,
                        "a view of %zu bytes at offset %zu is outside the buffer's %zu bytes", size,
                        offset, buffer->size)
            : yk_buffer_create_view(buffer, offset, size, view);
    if (!status && buffer->root->home)
        buffer->root->wrappers++;
    yk_unlock(buffer->scheduler);
    return status;
}

static yoke_status submit_resize(yoke_buffer *buffer, size_t size) {
    const yoke_argument argument = yoke_updates(buffer);
    const yk_request request = {&argument, 1, .kind = YK_OPERATION_RESIZE,
                                .region = {.extent = {size}}};
    yk_operation *operation = NULL;
    YK_TRY(yk_validate(&(yk_worker_list){.scheduler = buffer->scheduler}, &request, &operation));
    const yoke_status status =
        yk_submit(NULL, operation, &(yk_submission){.options = &(yoke_command_options){0}});
    yk_operation_release(operation);
    return status;
}

/* Replicas grow when they are next used, and bytes that are valid nowhere read as zero. */
static yoke_status resize(yoke_buffer *buffer, size_t size) {
    YK_TRY(yk_buffer_check_size(size));
    if (buffer->root->home)
        return yoke_fail(YOKE_ERROR_STATE, "a buffer over the application's memory has one size");
    if (buffer->root->views)
        return yoke_fail(YOKE_ERROR_STATE, "a view, and a buffer that has views, have one size");
    if (buffer->blocking_holds)
        return yoke_fail(YOKE_ERROR_STATE, "the buffer is acquired; release it before resizing");
    if (size == buffer->size)
        return YOKE_SUCCESS;
    YK_TRY(submit_resize(buffer, size));
    if (buffer->spread)
        yk_distribute_resize(buffer, size);
    buffer->size = size;
    buffer->resized = ++buffer->scheduler->layout;
    return YOKE_SUCCESS;
}

yoke_status yoke_buffer_resize(yoke_buffer *buffer, size_t size) {
    if (!buffer)
        return yk_null_argument("buffer");
    YK_TRY(yk_may_wait());
    YK_TRY(yk_enter(buffer->scheduler->runtime));
    const yoke_status status = resize(buffer, size);
    yk_leave(buffer->scheduler);
    return status;
}

/* A buffer's root and origin never change, so this needs no lock. */
bool yoke_buffer_distance(const yoke_buffer *first, const yoke_buffer *second,
                          ptrdiff_t *distance) {
    const bool related = first && second && first->root == second->root;
    if (distance)
        *distance = related ? (ptrdiff_t)(second->origin - first->origin) : 0;
    return related;
}

yoke_status yoke_buffer_set_home(yoke_buffer *buffer, yoke_device *device) {
    if (!buffer)
        return yk_null_argument("buffer");
    const yoke_runtime *runtime = buffer->scheduler->runtime;
    if (device && device->runtime != runtime)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s belongs to another runtime", device->id);
    yk_worker *worker = NULL;
    if (device)
        YK_TRY(yk_worker_open(device, &worker));
    YK_TRY(yk_enter(runtime));
    buffer->root->preferred = worker;
    yk_unlock(buffer->scheduler);
    return YOKE_SUCCESS;
}

size_t yoke_buffer_size(const yoke_buffer *buffer) {
    if (!buffer || yk_enter_aside(buffer->scheduler->runtime))
        return 0;
    const size_t size = buffer->size;
    yk_unlock(buffer->scheduler);
    return size;
}

void yoke_buffer_release(yoke_buffer *buffer) {
    if (!buffer || yk_enter(buffer->scheduler->runtime))
        return;
    yk_scheduler *scheduler = buffer->scheduler;
    if (buffer->root->home && buffer->root->spread)
        yk_distribute_give_back(buffer);
    if (buffer->root->home)
        yk_wrapped_give_back(buffer);
    yk_buffer_drop_handle(buffer);
    yk_leave(scheduler);
}
