#include "bindings/opencl/transfer.h"

#include <string.h>

static yoke_status submit_copy(const icd_command *command, cl_command_queue queue,
                               const yoke_command_options *options) {
    const size_t *extent = command->copy.extent;
    return yoke_copy_region(queue->queue, command->copy.to, command->copy.from, extent[0],
                            extent[1], extent[2], options);
}

static yoke_status submit_touch(const icd_command *command, cl_command_queue queue,
                                const yoke_command_options *options) {
    return icd_submit_idle_task(queue, &command->access, 1, options);
}

static yoke_status submit_fill(const icd_command *command, cl_command_queue queue,
                               const yoke_command_options *options) {
    return yoke_fill(queue->queue, command->fill.to, command->fill.pattern,
                     command->fill.pattern_size, command->fill.size, options);
}

icd_command icd_exchange(cl_mem memory, size_t offset, size_t size, const void *host,
                         bool to_host) {
    icd_command command = {.submit = submit_copy, .memories = {memory}};
    /* The bytes are in place, and Yoke need only know that the host uses them. */
    if (memory->root->direct && host == memory->root->host + memory->origin + offset) {
        command.submit = submit_touch;
        command.access = yoke_part(
            to_host ? yoke_reads(memory->buffer) : yoke_updates(memory->buffer), offset, size);
        return command;
    }
    *(to_host ? &command.copy.to : &command.copy.from) = yoke_at_pointer(host);
    *(to_host ? &command.copy.from : &command.copy.to) = yoke_in_buffer(memory->buffer, offset);
    memcpy(command.copy.extent, (const size_t[]){size, 1, 1}, sizeof command.copy.extent);
    return command;
}

static cl_int check_access(cl_mem memory, bool to_host) {
    return (to_host ? icd_host_may_read(memory) : icd_host_may_write(memory))
               ? CL_SUCCESS
               : CL_INVALID_OPERATION;
}

static cl_int exchange(cl_command_queue queue, cl_mem memory, bool blocking, size_t offset,
                       size_t size, const void *host, bool to_host, icd_order order) {
    ICD_TRY(icd_check_memory(queue, memory));
    if (!host || !icd_memory_has(memory, offset, size))
        return CL_INVALID_VALUE;
    ICD_TRY(check_access(memory, to_host));
    icd_command command = icd_exchange(memory, offset, size, host, to_host);
    command.type = to_host ? CL_COMMAND_READ_BUFFER : CL_COMMAND_WRITE_BUFFER;
    command.blocking = blocking;
    return icd_enqueue(queue, &command, order);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t size, void *host, cl_uint count, const cl_event *wait,
                           cl_event *event) {
    return exchange(queue, memory, blocking, offset, size, host, true,
                    (icd_order){count, wait, event});
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *wait,
                            cl_event *event) {
    return exchange(queue, memory, blocking, offset, size, host, false,
                    (icd_order){count, wait, event});
}

/* One end of a rectangle, as the application states it: in a memory object, or else on the host. */
typedef struct side {
    cl_mem memory;
    const void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} side;

/* Adds the offset of a position, unless that overflows. */
static bool advance(size_t *offset, const yoke_location *pitches, size_t x, size_t y, size_t z) {
    return !__builtin_mul_overflow(y, pitches->row_pitch, &y) &&
           !__builtin_mul_overflow(z, pitches->slice_pitch, &z) &&
           !__builtin_add_overflow(*offset, x, offset) &&
           !__builtin_add_overflow(*offset, y, offset) &&
           !__builtin_add_overflow(*offset, z, offset);
}

static cl_int locate(const side *end, const size_t *extent, yoke_location *place) {
    if (!end->origin || !extent || !extent[0] || !extent[1] || !extent[2] ||
        !(end->memory || end->host))
        return CL_INVALID_VALUE;
    *place = end->memory ? yoke_in_buffer(end->memory->buffer, 0) : yoke_at_pointer(end->host);
    place->row_pitch = end->row_pitch ? end->row_pitch : extent[0];
    size_t slice = 0;
    if (place->row_pitch < extent[0] || __builtin_mul_overflow(extent[1], place->row_pitch, &slice))
        return CL_INVALID_VALUE;
    place->slice_pitch = end->slice_pitch ? end->slice_pitch : slice;
    size_t span = 0;
    if (place->slice_pitch < slice ||
        !advance(&place->offset, place, end->origin[0], end->origin[1], end->origin[2]) ||
        !advance(&span, place, extent[0], extent[1] - 1, extent[2] - 1))
        return CL_INVALID_VALUE;
    return !end->memory || icd_memory_has(end->memory, place->offset, span) ? CL_SUCCESS
                                                                            : CL_INVALID_VALUE;
}

static size_t start_of_row(const yoke_location *place, const size_t *extent, size_t row) {
    return place->offset + row / extent[1] * place->slice_pitch +
           row % extent[1] * place->row_pitch;
}

/* Yoke checks this too, but a held command reaches it only after the call has returned. */
static bool overlaps(const icd_command *command) {
    const size_t *extent = command->copy.extent;
    const size_t rows = extent[1] * extent[2];
    if (!command->memories[0] || !command->memories[1] ||
        command->memories[0]->root != command->memories[1]->root)
        return false;
    for (size_t to_row = 0, from_row = 0; to_row < rows && from_row < rows;) {
        const size_t to =
            command->memories[0]->origin + start_of_row(&command->copy.to, extent, to_row);
        const size_t from =
            command->memories[1]->origin + start_of_row(&command->copy.from, extent, from_row);
        if (to < from + extent[0] && from < to + extent[0])
            return true;
        ++*(to < from ? &to_row : &from_row);
    }
    return false;
}

static cl_int copy(cl_command_queue queue, cl_command_type type, bool blocking, side to, side from,
                   const size_t *extent, icd_order order) {
    icd_command command = {type, submit_copy, blocking, .memories = {to.memory, from.memory}};
    ICD_TRY(locate(&to, extent, &command.copy.to));
    ICD_TRY(locate(&from, extent, &command.copy.from));
    memcpy(command.copy.extent, extent, sizeof command.copy.extent);
    if (!to.memory || !from.memory)
        ICD_TRY(check_access(to.memory ? to.memory : from.memory, !to.memory));
    if (to.memory == from.memory && command.copy.to.row_pitch != command.copy.from.row_pitch &&
        command.copy.to.slice_pitch != command.copy.from.slice_pitch &&
        type == CL_COMMAND_COPY_BUFFER_RECT)
        return CL_INVALID_VALUE;
    return overlaps(&command) ? CL_MEM_COPY_OVERLAP : icd_enqueue(queue, &command, order);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *extent, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               cl_uint count, const cl_event *wait, cl_event *event) {
    ICD_TRY(icd_check_memory(queue, memory));
    return copy(queue, CL_COMMAND_READ_BUFFER_RECT, blocking,
                (side){NULL, host, host_origin, host_row_pitch, host_slice_pitch},
                (side){memory, NULL, origin, row_pitch, slice_pitch}, extent,
                (icd_order){count, wait, event});
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *extent, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                cl_uint count, const cl_event *wait, cl_event *event) {
    ICD_TRY(icd_check_memory(queue, memory));
    return copy(queue, CL_COMMAND_WRITE_BUFFER_RECT, blocking,
                (side){memory, NULL, origin, row_pitch, slice_pitch},
                (side){NULL, host, host_origin, host_row_pitch, host_slice_pitch}, extent,
                (icd_order){count, wait, event});
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *extent, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, cl_uint count,
                               const cl_event *wait, cl_event *event) {
    ICD_TRY(icd_check_memory(queue, from));
    ICD_TRY(icd_check_memory(queue, to));
    return copy(queue, CL_COMMAND_COPY_BUFFER_RECT, false,
                (side){to, NULL, to_origin, to_row_pitch, to_slice_pitch},
                (side){from, NULL, from_origin, from_row_pitch, from_slice_pitch}, extent,
                (icd_order){count, wait, event});
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint count, const cl_event *wait,
                           cl_event *event) {
    ICD_TRY(icd_check_memory(queue, from));
    ICD_TRY(icd_check_memory(queue, to));
    const icd_order order = {count, wait, event};
    if (!size && icd_memory_has(from, from_offset, 0) && icd_memory_has(to, to_offset, 0))
        return icd_enqueue(queue, &(icd_command){.type = CL_COMMAND_COPY_BUFFER}, order);
    return copy(queue, CL_COMMAND_COPY_BUFFER, false,
                (side){to, .origin = (const size_t[]){to_offset, 0, 0}},
                (side){from, .origin = (const size_t[]){from_offset, 0, 0}},
                (const size_t[]){size, 1, 1}, order);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count,
                           const cl_event *wait, cl_event *event) {
    ICD_TRY(icd_check_memory(queue, memory));
    if (!pattern || __builtin_popcountl(pattern_size) != 1 ||
        pattern_size > YOKE_MAX_PATTERN_SIZE || (offset | size) % pattern_size ||
        !icd_memory_has(memory, offset, size))
        return CL_INVALID_VALUE;
    icd_command command = {
        CL_COMMAND_FILL_BUFFER, submit_fill, .memories = {memory},
        .fill = {yoke_in_buffer(memory->buffer, offset), size, pattern_size, ""}};
    memcpy(command.fill.pattern, pattern, pattern_size);
    return icd_enqueue(queue, &command, (icd_order){count, wait, event});
}

/* It is a hint, and Yoke moves the bytes that a command needs when it places the command. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint memory_count,
                                  const cl_mem *memories, cl_mem_migration_flags flags,
                                  cl_uint count, const cl_event *wait, cl_event *event) {
    const cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    if (!icd_is(queue, ICD_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!memory_count || !memories || (flags & ~known))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < memory_count; i++)
        ICD_TRY(icd_check_memory(queue, memories[i]));
    return icd_enqueue(queue, &(icd_command){.type = CL_COMMAND_MIGRATE_MEM_OBJECTS},
                       (icd_order){count, wait, event});
}
