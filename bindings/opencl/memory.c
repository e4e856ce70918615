#include "bindings/opencl/memory.h"

#include "bindings/opencl/event.h"
#include "core/base/array.h"
#include "core/base/environment.h"

#include <stdlib.h>

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_MEMORY = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    WIDEST_TYPE = sizeof(cl_long16),
    ALLOCATION_GRANULE = 512
};

static void release_storage(cl_mem memory) {
    cl_platform_id platform = memory->context->platform;
    const bool open = icd_enter(platform);
    for (icd_mapping *next; memory->mappings; memory->mappings = next) {
        next = memory->mappings->next;
        if (open && memory->mappings->own)
            yoke_free(platform->runtime, memory->mappings->pointer);
        free(memory->mappings);
    }
    if (!open)
        return;
    if (memory->host && !(memory->flags & CL_MEM_USE_HOST_PTR))
        yoke_free(platform->runtime, memory->host);
    yoke_buffer_release(memory->buffer);
    icd_leave(platform);
}

/* Yoke reports a failure once, so one that is seen here is kept for the application's next wait. */
static bool has_ended(cl_context context, yoke_event *transfer, bool waits) {
    bool ended = waits;
    const yoke_status status =
        waits ? yoke_event_wait(transfer) : yoke_event_test(transfer, &ended);
    if (status) {
        yoke_warn(context->platform->runtime, "opencl_error", yoke_last_error());
        context->overheard = true;
    }
    if (ended)
        yoke_event_release(transfer);
    return ended;
}

static void forget_ended_transfers(cl_mem memory) {
    size_t kept = 0;
    for (size_t i = 0; i < memory->transfer_count; i++) {
        if (!has_ended(memory->context, memory->transfers[i], false))
            memory->transfers[kept++] = memory->transfers[i];
    }
    memory->transfer_count = kept;
}

/* Without room to remember the transfer, it is waited for now. */
void icd_memory_remember(cl_mem memory, yoke_event *transfer) {
    pthread_mutex_lock(&memory->root->lock);
    size_t wanted = memory->transfer_count + 1;
    if (wanted > memory->transfer_capacity) {
        forget_ended_transfers(memory);
        wanted = 2 * memory->transfer_count + 1; /* So that they are not all polled each time. */
    }
    const bool has_room = !YK_RESERVE(memory->transfers, memory->transfer_capacity, wanted);
    if (has_room)
        memory->transfers[memory->transfer_count++] = transfer;
    pthread_mutex_unlock(&memory->root->lock);
    if (!has_room)
        has_ended(memory->context, transfer, true);
}

/* The application may reuse its memory once a destructor is called, or a buffer over that memory
 * has ended. A sub-buffer that need not wait leaves its transfers to its buffer, which may have to.
 */
static void end_transfers(cl_mem memory) {
    const bool is_root = memory->root == memory;
    if (!memory->transfer_count || !icd_enter(memory->context->platform))
        return;
    for (size_t i = 0; i < memory->transfer_count; i++) {
        if (memory->destructors || (is_root && (memory->flags & CL_MEM_USE_HOST_PTR)))
            has_ended(memory->context, memory->transfers[i], true);
        else if (is_root)
            yoke_event_release(memory->transfers[i]);
        else
            icd_memory_remember(memory->root, memory->transfers[i]);
    }
    icd_leave(memory->context->platform);
}

static void destroy(void *object) {
    cl_mem memory = object;
    end_transfers(memory);
    free((void *)memory->transfers);
    release_storage(memory);
    for (icd_destructor *next, *one = memory->destructors; one; one = next) {
        ((void (*)(cl_mem, void *))one->function)(memory, one->data);
        next = one->next;
        free(one);
    }
    pthread_mutex_destroy(&memory->lock);
    if (memory->root != memory)
        icd_release(memory->root);
    icd_release(memory->context);
}

cl_mem icd_memory_create(cl_context context, cl_mem_flags flags, size_t size) {
    cl_mem memory = icd_create(ICD_MEMORY, sizeof *memory, destroy);
    if (!memory)
        return NULL;
    memory->context = icd_retain(context);
    memory->root = memory;
    memory->size = size;
    memory->flags = flags;
    pthread_mutex_init(&memory->lock, NULL);
    return memory;
}

cl_int icd_check_memory(cl_command_queue queue, cl_mem memory) {
    if (!icd_is(queue, ICD_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!icd_is(memory, ICD_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    return memory->context == queue->context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

static bool has_several(cl_mem_flags flags) {
    return flags & (flags - 1);
}

static bool are_valid(cl_mem_flags flags) {
    return !(flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | HOST_MEMORY)) &&
           !has_several(flags & KERNEL_ACCESS) && !has_several(flags & HOST_ACCESS) &&
           !((flags & CL_MEM_USE_HOST_PTR) && has_several(flags & HOST_MEMORY));
}

static yoke_status fill(cl_mem memory, const void *contents) {
    cl_context context = memory->context;
    if (!context->filler) {
        yoke_queue *opened = NULL;
        yoke_queue *none = NULL;
        const yoke_status status = icd_open_queue(context->devices[0], &opened);
        if (status)
            return status;
        if (!atomic_compare_exchange_strong(&context->filler, &none, opened))
            yoke_queue_release(opened);
    }
    return yoke_write(context->filler, memory->buffer, 0, contents, memory->size);
}

/* Drivers round allocations up, so a program whose last group writes a few items too many works on
 * them. Yoke would refuse its launches; under YOKE_CHECK it does. */
static size_t with_slack(cl_mem memory) {
    bool checks = false;
    const size_t rounded = ((memory->size - 1) | (ALLOCATION_GRANULE - 1)) + 1;
    return yk_env_flag(YK_ENV_CHECK, &checks) || checks ||
                   rounded > memory->context->devices[0]->largest_buffer
               ? memory->size
               : rounded;
}

/* Only the host works in the application's memory. With another device, a wrapped buffer would be
 * written back when it ends, by which time many programs have freed that memory. */
static yoke_status allocate(cl_mem memory, void *host) {
    cl_context context = memory->context;
    yoke_runtime *runtime = context->platform->runtime;
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        memory->host = host;
    memory->direct = memory->host && context->device_count == 1 && context->devices[0]->is_host &&
                     (uintptr_t)host % WIDEST_TYPE == 0 &&
                     !yoke_buffer_wrap(runtime, NULL, host, memory->size, &memory->buffer);
    if (memory->direct)
        return YOKE_SUCCESS;
    const yoke_status status = yoke_buffer_create(runtime, with_slack(memory), &memory->buffer);
    return status || !host ? status : fill(memory, host);
}

static cl_int create(cl_context context, cl_mem_flags flags, size_t size, void *host,
                     cl_mem *made) {
    if (!are_valid(flags))
        return CL_INVALID_VALUE;
    bool fits = false;
    for (cl_uint i = 0; i < context->device_count; i++)
        fits |= size <= context->devices[i]->largest_buffer;
    if (!size || !fits)
        return CL_INVALID_BUFFER_SIZE;
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return CL_INVALID_HOST_PTR;
    *made = icd_memory_create(context, flags ? flags : CL_MEM_READ_WRITE, size);
    if (!*made)
        return CL_OUT_OF_HOST_MEMORY;
    if (!icd_enter(context->platform))
        return ICD_CLOSED;
    const cl_int error = icd_report(context, allocate(*made, host));
    icd_leave(context->platform);
    return error;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *stored) {
    if (!icd_is(context, ICD_CONTEXT))
        return icd_deliver(NULL, CL_INVALID_CONTEXT, stored);
    cl_mem memory = NULL;
    const cl_int error = properties && *properties ? CL_INVALID_PROPERTY
                                                   : create(context, flags, size, host, &memory);
    if (!error)
        memory->has_properties = properties;
    return icd_deliver(memory, error, stored);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *stored) {
    return clCreateBufferWithProperties(context, NULL, flags, size, host, stored);
}

/* A sub-buffer may allow less than its buffer, and takes the rest from it. */
static cl_int inherit_flags(cl_mem_flags whole, cl_mem_flags *flags) {
    const cl_mem_flags kernel = *flags & KERNEL_ACCESS;
    const cl_mem_flags host = *flags & HOST_ACCESS;
    if (!are_valid(*flags) || (*flags & HOST_MEMORY) ||
        (kernel && (whole & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) && !(kernel & whole)) ||
        (host && host != CL_MEM_HOST_NO_ACCESS && (whole & HOST_ACCESS) && !(host & whole)))
        return CL_INVALID_VALUE;
    *flags |= whole & (HOST_MEMORY | (kernel ? 0 : KERNEL_ACCESS) | (host ? 0 : HOST_ACCESS));
    return CL_SUCCESS;
}

static bool is_aligned(cl_context context, size_t origin) {
    bool aligned = false;
    for (cl_uint i = 0; i < context->device_count; i++) {
        const uint64_t bits = icd_device_number(context->devices[i], "opencl.mem_base_addr_align");
        aligned |= bits < 8 || origin % (bits / 8) == 0;
    }
    return aligned;
}

static cl_int create_part(cl_mem whole, cl_mem_flags flags, const cl_buffer_region *region,
                          cl_mem *made) {
    cl_context context = whole->context;
    ICD_TRY(inherit_flags(whole->flags, &flags));
    if (!icd_memory_has(whole, region->origin, region->size))
        return CL_INVALID_VALUE;
    if (!region->size)
        return CL_INVALID_BUFFER_SIZE;
    if (!is_aligned(context, region->origin))
        return CL_MISALIGNED_SUB_BUFFER_OFFSET;
    cl_mem part = *made = icd_memory_create(context, flags, region->size);
    if (!part)
        return CL_OUT_OF_HOST_MEMORY;
    part->root = icd_retain(whole);
    part->origin = region->origin;
    if (!icd_enter(context->platform))
        return ICD_CLOSED;
    const cl_int error = icd_report(
        context, yoke_buffer_view(whole->buffer, region->origin, region->size, &part->buffer));
    icd_leave(context->platform);
    return error;
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *stored) {
    if (!icd_is(whole, ICD_MEMORY) || whole->root != whole)
        return icd_deliver(NULL, CL_INVALID_MEM_OBJECT, stored);
    cl_mem part = NULL;
    const cl_int error = type != CL_BUFFER_CREATE_TYPE_REGION || !region
                             ? CL_INVALID_VALUE
                             : create_part(whole, flags, region, &part);
    return icd_deliver(part, error, stored);
}

cl_int clRetainMemObject(cl_mem memory) {
    return icd_retain_handle(memory, ICD_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem memory) {
    return icd_release_handle(memory, ICD_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*function)(cl_mem, void *),
                                        void *data) {
    return icd_is(memory, ICD_MEMORY)
               ? icd_destructor_add(&memory->destructors, (void (*)(void))function, data)
               : CL_INVALID_MEM_OBJECT;
}

static cl_uint count_mappings(cl_mem memory) {
    cl_uint count = 0;
    pthread_mutex_lock(&memory->root->lock);
    for (const icd_mapping *mapping = memory->mappings; mapping; mapping = mapping->next)
        count++;
    pthread_mutex_unlock(&memory->root->lock);
    return count;
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void *answer,
                          size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(memory, ICD_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE:
        return ICD_ANSWER(query, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return ICD_ANSWER(query, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE:
        return ICD_ANSWER(query, size_t, memory->size);
    case CL_MEM_HOST_PTR:
        return ICD_ANSWER(query, void *,
                          memory->flags &CL_MEM_USE_HOST_PTR ? memory->root->host + memory->origin
                                                             : NULL);
    case CL_MEM_MAP_COUNT:
        return ICD_ANSWER(query, cl_uint, count_mappings(memory));
    case CL_MEM_REFERENCE_COUNT:
        return ICD_ANSWER(query, cl_uint, memory->object.references);
    case CL_MEM_CONTEXT:
        return ICD_ANSWER(query, cl_context, memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return ICD_ANSWER(query, cl_mem, memory->root == memory ? NULL : memory->root);
    case CL_MEM_OFFSET:
        return ICD_ANSWER(query, size_t, memory->origin);
    case CL_MEM_USES_SVM_POINTER:
        return ICD_ANSWER(query, cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return icd_answer(query, &(cl_mem_properties){0},
                          memory->has_properties ? sizeof(cl_mem_properties) : 0);
    default:
        return CL_INVALID_VALUE;
    }
}
