/* A mark is an event that a barrier signals. An event is reset and reused once it is released,
 * signalled, and past every wait for it: resetting it earlier would leave that wait hanging. */
#include "backends/level_zero/level_zero.h"

#include <stdlib.h>

enum { POOL_SIZE = 64, REUSE_ATTEMPTS = 4 };

typedef struct yk_ze_event_pool {
    SLIST_ENTRY(yk_ze_event_pool) link;
    ze_event_pool_handle_t handle;
    uint32_t count;
    yk_ze_event events[POOL_SIZE];
} event_pool;

static yoke_status add_pool(yk_ze_context *context, bool timed) {
    const ze_event_pool_desc_t description = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                              .flags =
                                                  ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                                                  (timed ? ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP : 0),
                                              .count = POOL_SIZE};
    ze_device_handle_t device = context->device->handle;
    event_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return yk_out_of_memory();
    const yoke_status status =
        YK_ZE(zeEventPoolCreate, context->handle, &description, 1, &device, &pool->handle);
    if (status)
        free(pool);
    else
        SLIST_INSERT_HEAD(&context->pools[timed], pool, link);
    return status;
}

static yoke_status create_event(yk_ze_context *context, bool timed, yk_ze_event **made) {
    if (SLIST_EMPTY(&context->pools[timed]) ||
        SLIST_FIRST(&context->pools[timed])->count == POOL_SIZE)
        YK_TRY(add_pool(context, timed));
    event_pool *pool = SLIST_FIRST(&context->pools[timed]);
    const ze_event_desc_t description = {ZE_STRUCTURE_TYPE_EVENT_DESC, .index = pool->count,
                                         .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                                         .wait = ZE_EVENT_SCOPE_FLAG_HOST};
    yk_ze_event *event = &pool->events[pool->count];
    *event = (yk_ze_event){.context = context, .timed = timed};
    YK_TRY(YK_ZE(zeEventCreate, pool->handle, &description, &event->handle));
    pool->count++;
    *made = event;
    return YOKE_SUCCESS;
}

static void release_locked(yk_ze_event *event) {
    if (--event->references == 0)
        STAILQ_INSERT_TAIL(&event->context->released[event->timed], event, link);
}

static bool reset_if_idle(yk_ze_event *event) {
    if (event->appended && (yk_ze.zeEventQueryStatus(event->handle) != ZE_RESULT_SUCCESS ||
                            yk_ze.zeEventHostReset(event->handle) != ZE_RESULT_SUCCESS))
        return false;
    if (event->awaited)
        release_locked(event->awaited);
    event->awaited = NULL;
    event->appended = false;
    return true;
}

/* One that is still pending goes to the back, so that a slow stream does not hold up the rest. */
static yk_ze_event *reuse_event(yk_ze_context *context, bool timed) {
    for (int i = 0; i < REUSE_ATTEMPTS && !STAILQ_EMPTY(&context->released[timed]); i++) {
        yk_ze_event *event = STAILQ_FIRST(&context->released[timed]);
        STAILQ_REMOVE_HEAD(&context->released[timed], link);
        if (reset_if_idle(event))
            return event;
        STAILQ_INSERT_TAIL(&context->released[timed], event, link);
    }
    return NULL;
}

yoke_status yk_ze_event_take(yk_ze_context *context, bool timed, yk_ze_event **taken) {
    pthread_mutex_lock(&context->mark_lock);
    yk_ze_event *event = reuse_event(context, timed);
    const yoke_status status = event ? YOKE_SUCCESS : create_event(context, timed, &event);
    if (event)
        event->references = 1;
    pthread_mutex_unlock(&context->mark_lock);
    *taken = event;
    return status;
}

void yk_ze_mark_release(yk_mark *mark) {
    yk_ze_event *event = (yk_ze_event *)mark;
    pthread_mutex_lock(&event->context->mark_lock);
    release_locked(event);
    pthread_mutex_unlock(&event->context->mark_lock);
}

void yk_ze_events_destroy(yk_ze_context *context) {
    for (size_t timed = 0; timed < YK_COUNT(context->pools); timed++) {
        while (!SLIST_EMPTY(&context->pools[timed])) {
            event_pool *pool = SLIST_FIRST(&context->pools[timed]);
            SLIST_REMOVE_HEAD(&context->pools[timed], link);
            for (uint32_t i = 0; i < pool->count; i++)
                yk_ze.zeEventDestroy(pool->events[i].handle);
            yk_ze.zeEventPoolDestroy(pool->handle);
            free(pool);
        }
    }
}

/* Intel's driver prints a kernel's text when the host waits for the event of that very launch, and
 * otherwise only when the kernel is destroyed. */
yoke_status yk_ze_append_printing(yk_ze_stream *stream, ze_kernel_handle_t kernel,
                                  const ze_group_count_t *groups) {
    yk_ze_event *event = NULL;
    YK_TRY(yk_ze_event_take(stream->context, false, &event));
    const yoke_status status = YK_ZE(zeCommandListAppendLaunchKernel, stream->list, kernel, groups,
                                     event->handle, 0, NULL);
    event->appended = !status;
    pthread_mutex_lock(&stream->context->mark_lock);
    if (status)
        release_locked(event);
    else
        STAILQ_INSERT_TAIL(&stream->printing, event, link);
    pthread_mutex_unlock(&stream->context->mark_lock);
    return status;
}

void yk_ze_print(yk_ze_stream *stream, bool closing) {
    pthread_mutex_lock(&stream->context->mark_lock);
    while (!STAILQ_EMPTY(&stream->printing)) {
        yk_ze_event *event = STAILQ_FIRST(&stream->printing);
        if (yk_ze.zeEventQueryStatus(event->handle) == ZE_RESULT_SUCCESS)
            yk_ze.zeEventHostSynchronize(event->handle, UINT64_MAX);
        else if (!closing)
            break;
        STAILQ_REMOVE_HEAD(&stream->printing, link);
        release_locked(event);
    }
    pthread_mutex_unlock(&stream->context->mark_lock);
}

static yoke_status append_mark(yk_ze_stream *stream, bool timed, yk_mark **mark) {
    yk_ze_event *event = NULL;
    YK_TRY(yk_ze_event_take(stream->context, timed, &event));
    const yoke_status status =
        YK_ZE(zeCommandListAppendBarrier, stream->list, event->handle, 0, NULL);
    if (status) {
        yk_ze_mark_release((yk_mark *)event);
        return status;
    }
    event->appended = true;
    event->stream = stream;
    stream->needs_barrier = false;
    stream->unmarked = false;
    stream->busy = true;
    *mark = (yk_mark *)event;
    return YOKE_SUCCESS;
}

/* On an in-order list that computes, Intel's driver flushes no cache for a barrier with timestamps,
 * whatever the event's scope. So one without them goes first. */
yoke_status yk_ze_mark(yk_stream *opened, bool timed, yk_mark **mark) {
    yk_ze_stream *stream = (yk_ze_stream *)opened;
    if (timed && stream->unmarked && stream->in_order && stream->engine->computes) {
        yk_mark *flush = NULL;
        YK_TRY(append_mark(stream, false, &flush));
        yk_ze_mark_release(flush);
    }
    return append_mark(stream, timed, mark);
}

/* The barrier signals a receipt, which holds the awaited event until the wait is over. It waits for
 * that event only, and so does not order the stream's earlier commands. */
yoke_status yk_ze_await(yk_stream *opened, yk_mark *mark) {
    yk_ze_stream *stream = (yk_ze_stream *)opened;
    yk_ze_event *awaited = (yk_ze_event *)mark;
    yk_ze_event *receipt = NULL;
    ze_event_handle_t handle = awaited->handle;
    YK_TRY(yk_ze_event_take(stream->context, false, &receipt));
    const yoke_status status =
        YK_ZE(zeCommandListAppendBarrier, stream->list, receipt->handle, 1, &handle);
    pthread_mutex_lock(&stream->context->mark_lock);
    if (!status) {
        awaited->references++;
        receipt->awaited = awaited;
        receipt->appended = true;
        stream->busy = true;
    }
    release_locked(receipt);
    pthread_mutex_unlock(&stream->context->mark_lock);
    return status;
}

yoke_status yk_ze_poll(yk_mark *mark, bool *complete) {
    const ze_result_t result = yk_ze.zeEventQueryStatus(((yk_ze_event *)mark)->handle);
    *complete = result == ZE_RESULT_SUCCESS;
    if (*complete)
        yk_ze_print(((yk_ze_event *)mark)->stream, false);
    return result == ZE_RESULT_NOT_READY ? YOKE_SUCCESS : yk_ze_check(result, "zeEventQueryStatus");
}

yoke_status yk_ze_wait(yk_mark *mark) {
    const yk_ze_event *event = (yk_ze_event *)mark;
    YK_TRY(YK_ZE(zeEventHostSynchronize, event->handle, UINT64_MAX));
    yk_ze_print(event->stream, false);
    return YOKE_SUCCESS;
}

yoke_status yk_ze_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    const yk_ze_device *device = ((yk_ze_event *)start)->context->device;
    ze_kernel_timestamp_result_t first = {0};
    ze_kernel_timestamp_result_t last = {0};
    YK_TRY(YK_ZE(zeEventQueryKernelTimestamp, ((yk_ze_event *)start)->handle, &first));
    YK_TRY(YK_ZE(zeEventQueryKernelTimestamp, ((yk_ze_event *)end)->handle, &last));
    const uint32_t bits = device->core.kernelTimestampValidBits; /* Often 32, so the count wraps. */
    const uint64_t mask = bits && bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    const uint64_t ticks = (last.global.kernelEnd - first.global.kernelEnd) & mask;
    const bool reversed =
        ((yk_ze_event *)start)->stream != ((yk_ze_event *)end)->stream && ticks > mask / 2;
    *ns = reversed ? 0 : (uint64_t)((double)ticks * device->ns_per_tick);
    return YOKE_SUCCESS;
}
