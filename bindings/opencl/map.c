/* Mapping is a read, and unmapping a write. Yoke's holds would not do: programs leave a buffer
 * mapped while kernels read it, or for ever, to use its pinned memory for transfers. */
#include "bindings/opencl/transfer.h"

#include <stdlib.h>

static cl_int allocate(cl_command_queue queue, size_t size, char **pointer) {
    void *made = NULL;
    if (!icd_enter(queue->context->platform))
        return ICD_CLOSED;
    const cl_int error = icd_report(
        queue->context, yoke_malloc(queue->device->members[0], YOKE_POINTER_PINNED, size, &made));
    icd_leave(queue->context->platform);
    *pointer = made;
    return error ? CL_MAP_FAILURE : CL_SUCCESS;
}

/* The caller holds the root's lock. */
static cl_int place(cl_command_queue queue, cl_mem memory, icd_mapping *mapping) {
    cl_mem root = memory->root;
    if (!root->host && (root->flags & CL_MEM_ALLOC_HOST_PTR))
        ICD_TRY(allocate(queue, root->size, &root->host));
    mapping->own = !root->host;
    if (mapping->own)
        return allocate(queue, mapping->size, &mapping->pointer);
    mapping->pointer = root->host + memory->origin + mapping->offset;
    return CL_SUCCESS;
}

static void enlist(cl_mem memory, icd_mapping *mapping) {
    pthread_mutex_lock(&memory->root->lock);
    mapping->next = memory->mappings;
    memory->mappings = mapping;
    pthread_mutex_unlock(&memory->root->lock);
}

static cl_int check_map(cl_mem memory, cl_map_flags flags, size_t offset, size_t size) {
    const bool discards = flags & CL_MAP_WRITE_INVALIDATE_REGION;
    if (!size || !icd_memory_has(memory, offset, size) ||
        (discards ? flags != CL_MAP_WRITE_INVALIDATE_REGION
                  : flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE)))
        return CL_INVALID_VALUE;
    if (((flags & CL_MAP_READ) && !icd_host_may_read(memory)) ||
        ((flags & ~(cl_map_flags)CL_MAP_READ) && !icd_host_may_write(memory)))
        return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

static cl_int map(cl_command_queue queue, cl_mem memory, bool blocking, cl_map_flags flags,
                  icd_mapping *mapping, icd_order order) {
    pthread_mutex_lock(&memory->root->lock);
    cl_int error = place(queue, memory, mapping);
    pthread_mutex_unlock(&memory->root->lock);
    ICD_TRY(error);
    icd_command command =
        icd_exchange(memory, mapping->offset, mapping->size, mapping->pointer, true);
    command.type = CL_COMMAND_MAP_BUFFER;
    command.blocking = blocking;
    /* Later transfers may write the mapped bytes, so kernels that read them must have ended. */
    if (memory->root->direct && mapping->writes)
        command.access.kind = YOKE_ARGUMENT_UPDATES;
    else if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        command.submit = NULL;
    error = icd_enqueue(queue, &command, order);
    cl_platform_id platform = queue->context->platform;
    if (error && mapping->own && icd_enter(platform)) {
        yoke_free(platform->runtime, mapping->pointer);
        icd_leave(platform);
    }
    return error;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                         const cl_event *wait, cl_event *event, cl_int *stored) {
    cl_int error = icd_check_memory(queue, memory);
    if (!error)
        error = check_map(memory, flags, offset, size);
    icd_mapping *mapping = error ? NULL : malloc(sizeof *mapping);
    if (!mapping)
        return icd_deliver(NULL, error ? error : CL_OUT_OF_HOST_MEMORY, stored);
    *mapping = (icd_mapping){.offset = offset, .size = size, .writes = flags != CL_MAP_READ};
    error = map(queue, memory, blocking, flags, mapping, (icd_order){count, wait, event});
    void *pointer = error ? NULL : mapping->pointer;
    if (error)
        free(mapping);
    else
        enlist(memory, mapping);
    icd_deliver(NULL, error, stored);
    return pointer;
}

static icd_mapping *take(cl_mem memory, const void *pointer) {
    pthread_mutex_lock(&memory->root->lock);
    icd_mapping **link = &memory->mappings;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    icd_mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    pthread_mutex_unlock(&memory->root->lock);
    return mapping;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint count,
                               const cl_event *wait, cl_event *event) {
    ICD_TRY(icd_check_memory(queue, memory));
    icd_mapping *mapping = take(memory, pointer);
    if (!mapping)
        return CL_INVALID_VALUE;
    icd_command command = icd_exchange(memory, mapping->offset, mapping->size, pointer, false);
    command.type = CL_COMMAND_UNMAP_MEM_OBJECT;
    command.spent = mapping->own ? pointer : NULL;
    /* Earlier transfers may read the mapped bytes, so kernels that write them must wait. */
    if (memory->root->direct && !mapping->writes)
        command.access.kind = YOKE_ARGUMENT_READS;
    else if (!mapping->writes)
        command.submit = NULL;
    const cl_int error = icd_enqueue(queue, &command, (icd_order){count, wait, event});
    if (error)
        enlist(memory, mapping);
    else
        free(mapping);
    return error;
}
