/* A stream is an immediate command list. Such a list may run its commands in any order, unless it
 * was made in-order, which came with API 1.7; before that, a barrier stands between each two. */
#include "backends/level_zero/level_zero.h"

#include <stdlib.h>
#include <string.h>

enum {
    IN_ORDER_FLAG = 1 << 1, /* ZE_COMMAND_QUEUE_FLAG_IN_ORDER, which older headers lack. */
    IN_ORDER_VERSION = ZE_MAKE_VERSION(1, 7),
    LONGEST_PIECE = 1 << 30 /* Of a copy or fill: some drivers count their bytes in 32 bits. */
};

/* Streams for computing take the queues from the first, and those for copies from the last, since
 * both roles may have the same group. A group that only copies has its best engine first. */
static uint32_t take_queue(const yk_ze_stream *stream, yk_stream_role role) {
    const yk_ze_engine *engine = stream->engine;
    const uint32_t turn = stream->context->next_queue[role]++ % engine->queue_count;
    return role == YK_STREAM_COPY && engine->computes ? engine->queue_count - 1 - turn : turn;
}

static yoke_status create_list(yk_ze_stream *stream, uint32_t queue) {
    const yk_ze_context *context = stream->context;
    ze_device_handle_t device = context->device->handle;
    ze_command_queue_desc_t description = {
        ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = stream->engine->ordinal, .index = queue,
        .flags = IN_ORDER_FLAG, .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t list = NULL;
    ze_result_t result =
        ZE_RESULT_ERROR_INVALID_ENUMERATION; /* As from an older validation layer. */
    if ((uint32_t)context->device->driver->api_version >= IN_ORDER_VERSION)
        result = yk_ze.zeCommandListCreateImmediate(context->handle, device, &description, &list);
    stream->in_order = result == ZE_RESULT_SUCCESS;
    description.flags = 0;
    if (result == ZE_RESULT_ERROR_INVALID_ENUMERATION)
        result = yk_ze.zeCommandListCreateImmediate(context->handle, device, &description, &list);
    YK_TRY(yk_ze_check(result, "zeCommandListCreateImmediate"));
    stream->list = list;
    /* The validation layer's check of lifetimes takes a list for closed until it is reset. */
    return getenv("ZE_ENABLE_HANDLE_LIFETIME") ? YK_ZE(zeCommandListReset, list) : YOKE_SUCCESS;
}

yoke_status yk_ze_stream_open(yk_context *context, yk_stream_role role, void *native,
                              yk_stream **made) {
    if (native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a queue cannot adopt a Level Zero command list; "
                                                 "use yoke_native_task");
    yk_ze_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return yk_out_of_memory();
    stream->context = (yk_ze_context *)context;
    stream->engine = &stream->context->device->engines[role];
    STAILQ_INIT(&stream->printing);
    yoke_status status = yk_ze_event_take(stream->context, false, &stream->last);
    if (!status)
        status = create_list(stream, take_queue(stream, role));
    if (status)
        yk_ze_stream_close((yk_stream *)stream);
    else
        *made = (yk_stream *)stream;
    return status;
}

void yk_ze_stream_close(yk_stream *opened) {
    yk_ze_stream *stream = (yk_ze_stream *)opened;
    yk_ze_event *last = stream->last;
    if (stream->busy)
        last->appended = !YK_ZE(zeCommandListAppendBarrier, stream->list, last->handle, 0, NULL);
    if (last && last->appended)
        yk_ze.zeEventHostSynchronize(last->handle, UINT64_MAX);
    yk_ze_print(stream, true);
    if (stream->list)
        yk_ze.zeCommandListDestroy(stream->list);
    if (last)
        yk_ze_mark_release((yk_mark *)last);
    free(stream);
}

yoke_status yk_ze_order(yk_ze_stream *stream) {
    if (stream->needs_barrier)
        YK_TRY(YK_ZE(zeCommandListAppendBarrier, stream->list, NULL, 0, NULL));
    stream->needs_barrier = !stream->in_order;
    stream->unmarked = true;
    stream->busy = true;
    return YOKE_SUCCESS;
}

static yoke_status copy_bytes(const yk_ze_stream *stream, char *to, const char *from, size_t size) {
    for (size_t done = 0; done < size; done += LONGEST_PIECE)
        YK_TRY(YK_ZE(zeCommandListAppendMemoryCopy, stream->list, to + done, from + done,
                     YK_MIN(size - done, LONGEST_PIECE), NULL, 0, NULL));
    return YOKE_SUCCESS;
}

/* No query gives this limit, and Intel's driver aborts the process or truncates a pitch above it.
 * The blitters of Xe-LP, which is in DG1 and in many integrated GPUs, have a signed 16-bit field.
 */
static size_t copy_engine_pitch(const yk_ze_device *device) {
    const bool dg1 = device->core.deviceId >> 4 == 0x490;
    return dg1 || device->core.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED ? INT16_MAX : 256 << 10;
}

/* The driver's regions count in 32 bits. On a copy engine, so does their place in the allocation.
 */
static bool fits_region(const yk_ze_stream *stream, const yk_copy_end *end, size_t first,
                        size_t rows, size_t slices) {
    const size_t start = yk_ze_place(end->memory) + first * end->slice_pitch;
    if (!stream->engine->computes &&
        (start > UINT32_MAX || end->row_pitch > copy_engine_pitch(stream->context->device)))
        return false;
    return end->row_pitch <= UINT32_MAX / rows &&
           (slices == 1 ||
            (end->slice_pitch % end->row_pitch == 0 && end->slice_pitch <= UINT32_MAX / slices));
}

static bool is_region(const yk_ze_stream *stream, const yk_copy *copy, size_t first,
                      size_t slices) {
    return fits_region(stream, &copy->to, first, copy->extent[1], slices) &&
           fits_region(stream, &copy->from, first, copy->extent[1], slices);
}

/* Copies these slices in one call if the driver can, or else row by row. */
static yoke_status copy_slices(const yk_ze_stream *stream, const yk_copy *copy, size_t first,
                               size_t slices) {
    const size_t width = copy->extent[0];
    const size_t rows = copy->extent[1];
    char *to = yk_ze_address(copy->to.memory) + first * copy->to.slice_pitch;
    const char *from = yk_ze_address(copy->from.memory) + first * copy->from.slice_pitch;
    if (slices == 1 &&
        (rows == 1 || (copy->to.row_pitch == width && copy->from.row_pitch == width)))
        return copy_bytes(stream, to, from, width * rows);
    if (is_region(stream, copy, first, slices)) {
        const bool flat = slices == 1;
        const ze_copy_region_t region = {.width = (uint32_t)width,
                                         .height = (uint32_t)rows,
                                         .depth = flat ? 0 : (uint32_t)slices};
        return YK_ZE(zeCommandListAppendMemoryCopyRegion, stream->list, to, &region,
                     (uint32_t)copy->to.row_pitch, flat ? 0 : (uint32_t)copy->to.slice_pitch, from,
                     &region, (uint32_t)copy->from.row_pitch,
                     flat ? 0 : (uint32_t)copy->from.slice_pitch, NULL, 0, NULL);
    }
    for (size_t row = 0; row < rows; row++)
        YK_TRY(copy_bytes(stream, to + row * copy->to.row_pitch, from + row * copy->from.row_pitch,
                          width));
    return YOKE_SUCCESS;
}

yoke_status yk_ze_copy(yk_stream *opened, const yk_copy *copy) {
    yk_ze_stream *stream = (yk_ze_stream *)opened;
    const size_t slices = copy->extent[2];
    YK_TRY(yk_ze_order(stream));
    if (is_region(stream, copy, 0, slices))
        return copy_slices(stream, copy, 0, slices);
    for (size_t slice = 0; slice < slices; slice++)
        YK_TRY(copy_slices(stream, copy, slice, 1));
    return YOKE_SUCCESS;
}

/* For a pattern that is longer than the engine takes: written once in parts, it doubles itself. */
static yoke_status fill_by_doubling(yk_ze_stream *stream, const yk_fill *fill) {
    const size_t part = YK_MAX(stream->engine->max_fill_pattern, 1);
    char *to = yk_ze_address(fill->to);
    for (size_t done = 0; done < fill->pattern_size; done += part)
        YK_TRY(YK_ZE(zeCommandListAppendMemoryFill, stream->list, to + done,
                     (const char *)fill->pattern + done, part, part, NULL, 0, NULL));
    for (size_t done = fill->pattern_size; done < fill->size; done *= 2) {
        YK_TRY(yk_ze_order(stream));
        YK_TRY(copy_bytes(stream, to + done, to, YK_MIN(done, fill->size - done)));
    }
    return YOKE_SUCCESS;
}

/* Intel's driver allocates for a pattern of several bytes, and keeps that until the list ends. */
static yk_fill with_shortest_pattern(yk_fill fill) {
    const char *bytes = fill.pattern;
    while (fill.pattern_size > 1 &&
           !memcmp(bytes, bytes + fill.pattern_size / 2, fill.pattern_size / 2))
        fill.pattern_size /= 2;
    return fill;
}

yoke_status yk_ze_fill(yk_stream *opened, const yk_fill *asked) {
    yk_ze_stream *stream = (yk_ze_stream *)opened;
    const yk_fill fill = with_shortest_pattern(*asked);
    YK_TRY(yk_ze_order(stream));
    if (fill.size && fill.pattern_size > stream->engine->max_fill_pattern)
        return fill_by_doubling(stream, &fill);
    for (size_t done = 0; done < fill.size; done += LONGEST_PIECE)
        YK_TRY(YK_ZE(zeCommandListAppendMemoryFill, stream->list, yk_ze_address(fill.to) + done,
                     fill.pattern, fill.pattern_size, YK_MIN(fill.size - done, LONGEST_PIECE), NULL,
                     0, NULL));
    return YOKE_SUCCESS;
}
