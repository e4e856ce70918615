/* A mark is a value of its stream's timeline semaphore, and if it is timed, a timestamp query. */
#include "backends/vulkan/vulkan.h"

#include <stdlib.h>

typedef struct yk_vulkan_mark {
    STAILQ_ENTRY(yk_vulkan_mark) link;
    yk_vulkan_stream *stream;
    uint64_t value;
    VkQueryPool query;
} vulkan_mark;

/* A query is reused only once the device has written it. */
static vulkan_mark *take_released(yk_vulkan_stream *stream, bool timed) {
    pthread_mutex_lock(&stream->mark_lock);
    vulkan_mark *mark = STAILQ_FIRST(&stream->marks[timed]);
    bool idle = !timed;
    if (mark && timed)
        yk_vulkan_reached(stream, mark->value, &idle);
    if (mark && idle)
        STAILQ_REMOVE_HEAD(&stream->marks[timed], link);
    pthread_mutex_unlock(&stream->mark_lock);
    return idle ? mark : NULL;
}

static yoke_status write_timestamp(vulkan_mark *mark) {
    VkDevice device = mark->stream->context->handle;
    if (!mark->query) {
        const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                            .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
        VkQueryPool query = VK_NULL_HANDLE;
        YK_TRY(YK_VK(vkCreateQueryPool, device, &info, NULL, &query));
        mark->query = query;
    }
    VkCommandBuffer commands = NULL;
    YK_TRY(yk_vulkan_record(mark->stream, &commands));
    yk_vk.vkResetQueryPool(device, mark->query, 0, 1);
    yk_vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, mark->query, 0);
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_mark(yk_stream *opened, bool timed, yk_mark **made) {
    yk_vulkan_stream *stream = (yk_vulkan_stream *)opened;
    timed = timed && stream->family->timestamp_bits;
    vulkan_mark *mark = take_released(stream, timed);
    if (!mark && !(mark = calloc(1, sizeof *mark)))
        return yk_out_of_memory();
    mark->stream = stream;
    yoke_status status = timed ? write_timestamp(mark) : YOKE_SUCCESS;
    if (!status)
        status = yk_vulkan_flush(stream);
    mark->value = stream->submitted;
    if (status)
        yk_vulkan_mark_release((yk_mark *)mark);
    else
        *made = (yk_mark *)mark;
    return status;
}

yoke_status yk_vulkan_await(yk_stream *opened, yk_mark *awaited) {
    yk_vulkan_stream *stream = (yk_vulkan_stream *)opened;
    const vulkan_mark *mark = (const vulkan_mark *)awaited;
    if (mark->stream == stream || mark->value == 0)
        return YOKE_SUCCESS;
    /* A wait holds up its whole submission, so what came before goes first. */
    if (stream->recording || stream->awaited_count == YK_VULKAN_MAX_AWAITED)
        YK_TRY(yk_vulkan_flush(stream));
    uint32_t i = 0;
    while (i < stream->awaited_count && stream->awaited[i] != mark->stream->semaphore)
        i++;
    if (i == stream->awaited_count) {
        stream->awaited[stream->awaited_count++] = mark->stream->semaphore;
        stream->awaited_values[i] = 0;
    }
    stream->awaited_values[i] = YK_MAX(stream->awaited_values[i], mark->value);
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_poll(yk_mark *polled, bool *complete) {
    const vulkan_mark *mark = (const vulkan_mark *)polled;
    YK_TRY(yk_vulkan_reached(mark->stream, mark->value, complete));
    return *complete ? yk_vulkan_reports_read(mark->stream, mark->value) : YOKE_SUCCESS;
}

yoke_status yk_vulkan_wait(yk_mark *awaited) {
    const vulkan_mark *mark = (const vulkan_mark *)awaited;
    YK_TRY(yk_vulkan_wait_for(mark->stream, mark->value));
    return yk_vulkan_reports_read(mark->stream, mark->value);
}

static yoke_status read_timestamp(const vulkan_mark *mark, uint64_t *ticks) {
    if (!mark->query)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the device's queue has no timestamps");
    return YK_VK(vkGetQueryPoolResults, mark->stream->context->handle, mark->query, 0, 1,
                 sizeof *ticks, ticks, sizeof *ticks,
                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

yoke_status yk_vulkan_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    const yk_vulkan_stream *stream = ((const vulkan_mark *)start)->stream;
    uint64_t first = 0;
    uint64_t last = 0;
    YK_TRY(read_timestamp((const vulkan_mark *)start, &first));
    YK_TRY(read_timestamp((const vulkan_mark *)end, &last));
    const yk_vulkan_stream *other = ((const vulkan_mark *)end)->stream;
    const uint32_t bits = YK_MIN(stream->family->timestamp_bits, other->family->timestamp_bits);
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    const uint64_t ticks = (last - first) & mask;
    const bool reversed = other != stream && ticks > mask / 2;
    const double tick_ns = stream->context->device->core.limits.timestampPeriod;
    *ns = reversed ? 0 : (uint64_t)((double)ticks * tick_ns);
    return YOKE_SUCCESS;
}

void yk_vulkan_mark_release(yk_mark *released) {
    vulkan_mark *mark = (vulkan_mark *)released;
    yk_vulkan_stream *stream = mark->stream;
    pthread_mutex_lock(&stream->mark_lock);
    STAILQ_INSERT_TAIL(&stream->marks[mark->query != VK_NULL_HANDLE], mark, link);
    pthread_mutex_unlock(&stream->mark_lock);
}

void yk_vulkan_marks_destroy(yk_vulkan_stream *stream) {
    for (size_t timed = 0; timed < YK_COUNT(stream->marks); timed++) {
        while (!STAILQ_EMPTY(&stream->marks[timed])) {
            vulkan_mark *mark = STAILQ_FIRST(&stream->marks[timed]);
            STAILQ_REMOVE_HEAD(&stream->marks[timed], link);
            yk_vk.vkDestroyQueryPool(stream->context->handle, mark->query, NULL);
            free(mark);
        }
    }
}
