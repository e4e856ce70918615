/* Copies and fills. */
#include "backends/opencl/memory.h"
#include "backends/opencl/stream.h"

static bool is_host_memory(const yk_opencl_stream *stream, yk_memory memory) {
    return memory.kind == YK_MEMORY_HOST || yk_opencl_is_mapped(stream->context, memory.kind);
}

/* Pinned memory of another context is plain host memory to this one. */
static bool is_host_end(const yk_opencl_stream *stream, const yk_copy_end *end) {
    return is_host_memory(stream, end->memory) || end->owner != (const yk_context *)stream->context;
}

static char *address_of(const yk_copy_end *end) {
    return end->memory.address + end->memory.offset;
}

static yoke_status copy_row(const yk_opencl_stream *stream, const yk_copy *copy) {
    const yk_memory to = copy->to.memory;
    const yk_memory from = copy->from.memory;
    const size_t size = copy->extent[0];
    if (is_host_end(stream, &copy->from))
        return YK_CL(clEnqueueWriteBuffer, stream->queue, to.handle, CL_FALSE, to.offset, size,
                     address_of(&copy->from), 0, NULL, NULL);
    if (is_host_end(stream, &copy->to))
        return YK_CL(clEnqueueReadBuffer, stream->queue, from.handle, CL_FALSE, from.offset, size,
                     address_of(&copy->to), 0, NULL, NULL);
    return YK_CL(clEnqueueCopyBuffer, stream->queue, from.handle, to.handle, from.offset, to.offset,
                 size, 0, NULL, NULL);
}

typedef struct rectangle {
    size_t origin[3];
    size_t row_pitch;
    size_t slice_pitch;
} rectangle;

/* Some drivers refuse an origin that lies beyond its row. */
static rectangle rectangle_of(const yk_copy_end *end, const size_t extent[3], bool on_host) {
    const size_t slice_pitch = extent[2] > 1 ? end->slice_pitch : end->row_pitch * extent[1];
    const size_t offset = on_host ? 0 : end->memory.offset;
    return (rectangle){
        {offset % end->row_pitch, offset % slice_pitch / end->row_pitch, offset / slice_pitch},
        end->row_pitch,
        slice_pitch};
}

static yoke_status copy_rectangle(const yk_opencl_stream *stream, const yk_copy *copy) {
    const bool to_host = is_host_end(stream, &copy->to);
    const bool from_host = is_host_end(stream, &copy->from);
    const rectangle to = rectangle_of(&copy->to, copy->extent, to_host);
    const rectangle from = rectangle_of(&copy->from, copy->extent, from_host);
    if (from_host)
        return YK_CL(clEnqueueWriteBufferRect, stream->queue, copy->to.memory.handle, CL_FALSE,
                     to.origin, from.origin, copy->extent, to.row_pitch, to.slice_pitch,
                     from.row_pitch, from.slice_pitch, address_of(&copy->from), 0, NULL, NULL);
    if (to_host)
        return YK_CL(clEnqueueReadBufferRect, stream->queue, copy->from.memory.handle, CL_FALSE,
                     from.origin, to.origin, copy->extent, from.row_pitch, from.slice_pitch,
                     to.row_pitch, to.slice_pitch, address_of(&copy->to), 0, NULL, NULL);
    return YK_CL(clEnqueueCopyBufferRect, stream->queue, copy->from.memory.handle,
                 copy->to.memory.handle, from.origin, to.origin, copy->extent, from.row_pitch,
                 from.slice_pitch, to.row_pitch, to.slice_pitch, 0, NULL, NULL);
}

static bool slices_are_whole_rows(const yk_copy_end *end, size_t rows) {
    return end->slice_pitch % end->row_pitch == 0 && end->slice_pitch / end->row_pitch >= rows;
}

/* OpenCL wants a slice pitch that is a multiple of the row pitch; otherwise go slice by slice. */
static yoke_status copy_directly(const yk_opencl_stream *stream, yk_copy copy) {
    if (copy.extent[1] == 1) {
        copy.to.row_pitch = copy.to.slice_pitch;
        copy.from.row_pitch = copy.from.slice_pitch;
        copy.extent[1] = copy.extent[2];
        copy.extent[2] = 1;
    }
    if (copy.extent[1] == 1)
        return copy_row(stream, &copy);
    if (slices_are_whole_rows(&copy.to, copy.extent[1]) &&
        slices_are_whole_rows(&copy.from, copy.extent[1]))
        return copy_rectangle(stream, &copy);
    const size_t slices = copy.extent[2];
    copy.extent[2] = 1;
    for (size_t slice = 0; slice < slices; slice++) {
        YK_TRY(copy_rectangle(stream, &copy));
        copy.to.memory.offset += copy.to.slice_pitch;
        copy.from.memory.offset += copy.from.slice_pitch;
    }
    return YOKE_SUCCESS;
}

/* A tightly packed buffer. Once released, the driver keeps it until its commands have run. */
static yoke_status create_detour(const yk_opencl_stream *stream, const size_t extent[3],
                                 yk_copy_end *detour) {
    cl_mem buffer = NULL;
    const size_t slice = extent[0] * extent[1];
    YK_TRY(yk_opencl_create_buffer(stream->context, 0, slice * extent[2], NULL, &buffer));
    *detour = (yk_copy_end){
        {buffer, NULL, 0, YK_MEMORY_BUFFER}, (yk_context *)stream->context, extent[0], slice};
    return YOKE_SUCCESS;
}

/* OpenCL has no copy between host addresses, and none between unequal pitches of one buffer. Even
 * for equal ones, drivers differ in what they take for an overlap. */
yoke_status yk_opencl_copy(yk_stream *stream, const yk_copy *copy) {
    const yk_opencl_stream *opencl = (yk_opencl_stream *)stream;
    const bool strided = copy->extent[1] > 1 || copy->extent[2] > 1;
    if (!(is_host_end(opencl, &copy->to) && is_host_end(opencl, &copy->from)) &&
        !(strided && copy->to.memory.handle == copy->from.memory.handle))
        return copy_directly(opencl, *copy);
    yk_copy there = *copy;
    yk_copy back = *copy;
    YK_TRY(create_detour(opencl, copy->extent, &there.to));
    back.from = there.to;
    yoke_status status = copy_directly(opencl, there);
    if (!status)
        status = copy_directly(opencl, back);
    yk_cl.clReleaseMemObject(there.to.memory.handle);
    return status;
}

static yoke_status fill_buffer(const yk_opencl_stream *stream, const yk_fill *fill, yk_memory to) {
    return YK_CL(clEnqueueFillBuffer, stream->queue, to.handle, fill->pattern, fill->pattern_size,
                 to.offset, fill->size, 0, NULL, NULL);
}

yoke_status yk_opencl_fill(yk_stream *stream, const yk_fill *fill) {
    const yk_opencl_stream *opencl = (yk_opencl_stream *)stream;
    if (!is_host_memory(opencl, fill->to))
        return fill_buffer(opencl, fill, fill->to);
    yk_copy back = {.to.memory = fill->to, .extent = {fill->size, 1, 1}};
    YK_TRY(create_detour(opencl, back.extent, &back.from));
    yoke_status status = fill_buffer(opencl, fill, back.from.memory);
    if (!status)
        status = copy_row(opencl, &back);
    yk_cl.clReleaseMemObject(back.from.memory.handle);
    return status;
}
