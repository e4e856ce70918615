/* Copies of up to three dimensions with any pitches, in as few driver calls as those allow. */
#include "backends/common/gpu/context.h"

static void swap_sizes(size_t *first, size_t *second) {
    const size_t kept = *first;
    *first = *second;
    *second = kept;
}

static void swap_rows_and_slices(yk_gpu_region *region) {
    swap_sizes(&region->extent[1], &region->extent[2]);
    swap_sizes(&region->to_pitch[0], &region->to_pitch[1]);
    swap_sizes(&region->from_pitch[0], &region->from_pitch[1]);
}

/* Joins dimensions that follow each other without a gap at both ends. */
static void simplify(yk_gpu_region *region) {
    size_t *extent = region->extent;
    if (region->to_pitch[1] == extent[1] * region->to_pitch[0] &&
        region->from_pitch[1] == extent[1] * region->from_pitch[0]) {
        extent[1] *= extent[2];
        extent[2] = 1;
    }
    for (int pass = 0; pass < 2; pass++) {
        if (region->to_pitch[0] == extent[0] && region->from_pitch[0] == extent[0]) {
            extent[0] *= extent[1];
            extent[1] = 1;
        }
        if (extent[1] == 1)
            swap_rows_and_slices(region);
    }
}

/* Whether one call can step along the rows (0) or the slices (1). */
static bool can_step(const yk_gpu_context *context, const yk_gpu_region *region, size_t along) {
    const size_t to = region->to_pitch[along];
    const size_t from = region->from_pitch[along];
    return YK_MIN(to, from) >= region->extent[0] && YK_MAX(to, from) <= context->limits.pitch;
}

static bool slices_are_whole_rows(const size_t pitch[2], size_t rows) {
    return pitch[1] % pitch[0] == 0 && pitch[1] / pitch[0] >= rows;
}

static int copy_slice(const yk_gpu_sink *sink, const yk_gpu_region *slice) {
    if (slice->extent[1] > 1 && can_step(sink->context, slice, 0))
        return sink->calls->copy_rows(sink->place, slice);
    int code = 0;
    for (size_t row = 0; !code && row < slice->extent[1]; row++)
        code = sink->calls->copy(sink->place, slice->to + row * slice->to_pitch[0],
                                 slice->from + row * slice->from_pitch[0], slice->extent[0]);
    return code;
}

int yk_gpu_emit_copy(const yk_gpu_sink *sink, const yk_copy *copy) {
    const yk_gpu_context *context = sink->context;
    yk_gpu_region region = {
        .to = copy->to.memory.address + copy->to.memory.offset,
        .from = copy->from.memory.address + copy->from.memory.offset,
        .extent = {copy->extent[0], copy->extent[1], copy->extent[2]},
        .to_pitch = {copy->to.row_pitch, copy->to.slice_pitch},
        .from_pitch = {copy->from.row_pitch, copy->from.slice_pitch},
    };
    simplify(&region);
    if (region.extent[2] > 1 && sink->calls->copy_slices && can_step(context, &region, 0) &&
        slices_are_whole_rows(region.to_pitch, region.extent[1]) &&
        slices_are_whole_rows(region.from_pitch, region.extent[1]))
        return sink->calls->copy_slices(sink->place, &region);
    if (region.extent[2] > region.extent[1] && can_step(context, &region, 1))
        swap_rows_and_slices(&region);

    int code = 0;
    for (size_t index = 0; !code && index < region.extent[2]; index++) {
        yk_gpu_region slice = region;
        slice.to += index * region.to_pitch[1];
        slice.from += index * region.from_pitch[1];
        slice.extent[2] = 1;
        code = copy_slice(sink, &slice);
    }
    return code;
}

yoke_status yk_gpu_copy(yk_stream *stream, const yk_copy *copy) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    const yk_gpu_sink sink = yk_gpu_stream_sink(own);
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->context, &before);
    if (!code)
        code = yk_gpu_emit_copy(&sink, copy);
    return yk_gpu_finish_series(own, before, code, "a copy");
}
