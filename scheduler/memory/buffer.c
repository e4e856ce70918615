#include "scheduler/memory/buffer.h"

#include "scheduler/command/hold.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/submit.h"
#include "scheduler/memory/coherence.h"
#include "scheduler/worker.h"

#include <stdlib.h>

/* Beyond any machine, and far enough from SIZE_MAX that sums of offsets cannot wrap. */
static const size_t largest_buffer = (size_t)1 << 48;

static yoke_status check_size(size_t size) {
    if (size > largest_buffer)
        return yoke_fail(YOKE_ERROR_LIMIT, "%zu bytes are more than the largest buffer, %zu bytes",
                         size, largest_buffer);
    return YOKE_SUCCESS;
}

static yoke_status create(yk_scheduler *scheduler, size_t size, yoke_buffer **created) {
    YK_TRY(check_size(size));
    yoke_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return yk_out_of_memory();
    buffer->scheduler = scheduler;
    buffer->size = size;
    buffer->handles = 1;
    LIST_INSERT_HEAD(&scheduler->buffers, buffer, link);
    *created = buffer;
    return YOKE_SUCCESS;
}

yoke_status yoke_buffer_create(yoke_runtime *runtime, size_t size, yoke_buffer **buffer) {
    if (!buffer)
        return yk_null_argument("buffer");
    *buffer = NULL;
    YK_TRY(yk_enter(runtime));
    const yoke_status status = create(runtime->scheduler, size, buffer);
    yk_unlock(runtime->scheduler);
    return status;
}

static yoke_status adopt(yoke_buffer *buffer, yk_space *space, void *memory) {
    yk_block *block = NULL;
    yk_replica *replica = NULL;
    YK_TRY(yk_pool_wrap(&space->pool, YK_MEMORY_BUFFER, memory, buffer->size, &block));
    YK_TRY(yk_replica_create(buffer, space, block, &replica));
    buffer->home = buffer->last_space = space;
    return yk_ranges_set(&replica->ranges, 0, buffer->size, true);
}

yoke_status yoke_buffer_wrap(yoke_runtime *runtime, yoke_device *device, void *memory, size_t size,
                             yoke_buffer **buffer) {
    if (!buffer)
        return yk_null_argument("buffer");
    *buffer = NULL;
    if (size == 0)
        return yoke_buffer_create(runtime, 0, buffer);
    if (!memory)
        return yk_null_argument("memory");
    if (device && device->runtime != runtime)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s belongs to another runtime", device->id);
    yk_worker *worker = NULL;
    if (device)
        YK_TRY(yk_worker_open(device, &worker));
    YK_TRY(yk_enter(runtime));
    yk_scheduler *scheduler = runtime->scheduler;
    yoke_status status = create(scheduler, size, buffer);
    if (!status)
        status = adopt(*buffer, worker ? worker->space : &scheduler->host, memory);
    if (status && *buffer) {
        yk_buffer_drop_handle(*buffer);
        *buffer = NULL;
    }
    yk_unlock(scheduler);
    return status;
}

static void destroy_replicas(yoke_buffer *buffer) {
    while (buffer->replicas)
        yk_replica_destroy(buffer->replicas);
}

static void destroy(yoke_buffer *buffer) {
    destroy_replicas(buffer);
    LIST_REMOVE(buffer, link);
    yk_ranges_free(&buffer->order);
    yk_ranges_free(&buffer->poison);
    yk_failure_release(buffer->poison_cause);
    free(buffer);
}

void yk_buffer_collect(yoke_buffer *buffer) {
    if (buffer->commands == 0)
        destroy(buffer);
    else if (buffer->unplaced == 0 && !buffer->home && !buffer->holds)
        destroy_replicas(buffer);
}

void yk_buffer_drop_handle(yoke_buffer *buffer) {
    if (--buffer->handles == 0)
        yk_buffer_collect(buffer);
}

void yk_buffers_destroy(yk_scheduler *scheduler) {
    for (yoke_buffer *buffer = LIST_FIRST(&scheduler->buffers), *next = NULL; buffer;
         buffer = next) {
        next = LIST_NEXT(buffer, link);
        destroy(buffer);
    }
}

/* Submits a command of the scheduler's own, with one access. */
static yoke_status submit_upkeep(const yk_command_type *type, yk_access access) {
    yk_command *command = NULL;
    YK_TRY(yk_command_create(access.buffer->scheduler, type, (yk_room){.accesses = 1}, &command));
    access.buffer_size = access.buffer->size;
    command->accesses[command->access_count++] = access;
    return yk_submit(command, &(yoke_command_options){0});
}

static yoke_status discard_bytes(yk_command *command, bool *later) {
    *later = false;
    command->delegated = true;
    yk_coherence_discard(&command->accesses[0]);
    return YOKE_SUCCESS;
}

static yoke_status resize(yoke_buffer *buffer, size_t size) {
    static const yk_command_type shrink = {.name = "resize", .locate = discard_bytes};
    YK_TRY(check_size(size));
    if (buffer->home)
        return yoke_fail(YOKE_ERROR_STATE, "a buffer over the application's memory has one size");
    if (buffer->blocking_holds)
        return yoke_fail(YOKE_ERROR_STATE, "the buffer is acquired; release it before resizing");
    /* Replicas grow when they are next used, and bytes that are valid nowhere read as zero. */
    if (size < buffer->size)
        YK_TRY(submit_upkeep(
            &shrink,
            (yk_access){.buffer = buffer, .begin = size, .end = buffer->size, .writes = true}));
    buffer->scheduler->layout += size != buffer->size;
    buffer->size = size;
    yk_buffer_touch(buffer);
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

size_t yoke_buffer_size(const yoke_buffer *buffer) {
    if (!buffer || yk_enter(buffer->scheduler->runtime))
        return 0;
    const size_t size = buffer->size;
    yk_unlock(buffer->scheduler);
    return size;
}

static yoke_status go_home(yk_command *command, bool *later) {
    *later = false;
    command->space = command->accesses[0].buffer->home;
    command->worker = command->space->worker;
    return YOKE_SUCCESS;
}

static void report_at_close(yk_command *command) {
    if (command->failure && !command->scheduler->unreported)
        command->scheduler->unreported = yk_failure_retain(command->failure);
}

static void write_back(yoke_buffer *buffer) {
    static const yk_command_type type = {
        .name = "write-back", .locate = go_home, .end = report_at_close};
    const yoke_status status =
        submit_upkeep(&type, (yk_access){.buffer = buffer, .end = buffer->size, .reads = true});
    if (status && !buffer->scheduler->unreported)
        buffer->scheduler->unreported = yk_failure_create(status);
}

void yk_buffers_write_back_all(yk_scheduler *scheduler) {
    yoke_buffer *buffer = NULL;
    LIST_FOREACH (buffer, &scheduler->buffers, link) {
        if (buffer->home && buffer->handles)
            write_back(buffer);
    }
}

static bool is_idle(const void *data) {
    const yoke_buffer *buffer = data;
    return buffer->commands == 0 || yk_caller_holds(buffer);
}

void yk_buffer_await_idle(yoke_buffer *buffer) {
    if (!yk_in_callback())
        yk_wait(buffer->scheduler, is_idle, buffer, YOKE_FOREVER);
}

void yoke_buffer_release(yoke_buffer *buffer) {
    if (!buffer || yk_enter(buffer->scheduler->runtime))
        return;
    yk_scheduler *scheduler = buffer->scheduler;
    if (buffer->home) {
        write_back(buffer);
        yk_buffer_await_idle(buffer);
    }
    yk_buffer_drop_handle(buffer);
    yk_leave(scheduler);
}
