#include "core/base/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <yoke/device.h>
#include <yoke/dlpack.h>
#include <yoke/runtime.h>

/* A tensor may outlive its runtime, as garbage collectors run late. So may this. */
typedef struct lifeline {
    pthread_mutex_t lock;
    size_t users; /* The tensors, and the runtime while it is open. */
    bool open;
} lifeline;

typedef struct exported {
    DLManagedTensor tensor;
    lifeline *runtime;
    yoke_hold *hold;
    int64_t extents[]; /* The shape, then the strides. */
} exported;

static yoke_status measure(DLDataType type, const int64_t *shape, int64_t dimensions,
                           size_t *size) {
    if (dimensions < 0 || dimensions > YOKE_MAX_TENSOR_DIMENSIONS)
        return yoke_fail(YOKE_ERROR_LIMIT, "a tensor has 0 to %d dimensions, not %lld",
                         YOKE_MAX_TENSOR_DIMENSIONS, (long long)dimensions);
    if (dimensions && !shape)
        return yk_null_argument("the tensor's shape");
    const size_t bits = (size_t)type.bits * type.lanes;
    if (!bits || bits % 8)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "the tensor's items have %zu bits, not whole bytes", bits);
    *size = bits / 8;
    for (int64_t i = 0; i < dimensions; i++) {
        if (shape[i] < 0 || __builtin_mul_overflow(*size, (size_t)shape[i], size))
            return yoke_fail(YOKE_ERROR_ARGUMENT, "the tensor's dimension %d has length %lld",
                             (int)i, (long long)shape[i]);
    }
    return YOKE_SUCCESS;
}

/* In some order of the dimensions, each stride is the product of the lengths before it. */
static bool has_no_gaps(const DLTensor *tensor) {
    int64_t covered = 1;
    int left = 0;
    for (int i = 0; i < tensor->ndim; i++)
        left += tensor->shape[i] > 1;
    for (; left > 0; left--) {
        int next = 0;
        while (next < tensor->ndim &&
               (tensor->shape[next] <= 1 || tensor->strides[next] != covered))
            next++;
        if (next == tensor->ndim || __builtin_mul_overflow(covered, tensor->shape[next], &covered))
            return false;
    }
    return true;
}

/* NULL for the host's memory, pinned or not. */
static yoke_status find_device(yoke_runtime *runtime, DLDevice place, yoke_device **device) {
    *device = NULL;
    if (place.device_type == kDLCPU || place.device_type == kDLCUDAHost ||
        place.device_type == kDLROCMHost)
        return YOKE_SUCCESS;
    if (place.device_type == kDLOpenCL || place.device_type == kDLVulkan)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "an OpenCL or Vulkan tensor belongs to its producer's own context");
    yoke_device_ref ref;
    YK_TRY(yoke_device_ref_make(place.device_type == kDLCUDAManaged ? kDLCUDA
                                                                    : (int32_t)place.device_type,
                                place.device_id, &ref));
    return yoke_device_ref_find(runtime, ref, device);
}

yoke_status yoke_dlpack_import(yoke_runtime *runtime, const DLTensor *tensor,
                               yoke_buffer **buffer) {
    if (!buffer)
        return yk_null_argument("buffer");
    *buffer = NULL;
    if (!tensor)
        return yk_null_argument("tensor");
    size_t size = 0;
    yoke_device *device = NULL;
    YK_TRY(measure(tensor->dtype, tensor->shape, tensor->ndim, &size));
    YK_TRY(yk_within(find_device(runtime, tensor->device, &device), "the tensor's device"));
    if (!size)
        return yoke_buffer_create(runtime, 0, buffer);
    if (!tensor->data)
        return yk_null_argument("the tensor's data");
    if (tensor->strides && !has_no_gaps(tensor))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the tensor's strides leave gaps, repeat items or "
                                                 "run backwards; import a contiguous copy");
    return yoke_buffer_wrap(runtime, device, (char *)tensor->data + tensor->byte_offset, size,
                            buffer);
}

static yoke_status create_lifeline(yoke_runtime *runtime, void **state) {
    (void)runtime;
    lifeline *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (lifeline){.users = 1, .open = true};
    pthread_mutex_init(&made->lock, NULL);
    *state = made;
    return YOKE_SUCCESS;
}

/* A tensor passes its hold, and the runtime NULL. */
static void let_go(lifeline *line, yoke_hold *hold) {
    pthread_mutex_lock(&line->lock);
    if (line->open)
        yoke_hold_release(hold);
    line->open = line->open && hold;
    const bool last = --line->users == 0;
    pthread_mutex_unlock(&line->lock);
    if (last) {
        pthread_mutex_destroy(&line->lock);
        free(line);
    }
}

static void cut_lifeline(void *state) {
    let_go(state, NULL);
}

static void delete_tensor(DLManagedTensor *tensor) {
    exported *owner = tensor->manager_ctx;
    let_go(owner->runtime, owner->hold);
    free(owner);
}

static yoke_status check_size(yoke_argument access, size_t size) {
    if (access.kind < YOKE_ARGUMENT_READS || access.kind > YOKE_ARGUMENT_USES ||
        !access.value.buffer)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the access must be yoke_uses, yoke_reads, "
                                              "yoke_updates or yoke_overwrites of a buffer");
    const size_t whole = yoke_buffer_size(access.value.buffer);
    const size_t held =
        access.size == YOKE_WHOLE ? whole - YK_MIN(whole, access.offset) : access.size;
    if (held != size)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the tensor has %zu bytes, but the access has %zu",
                         size, held);
    return YOKE_SUCCESS;
}

static void describe(exported *owner, const yoke_device *device, size_t offset, DLDataType type,
                     const int64_t *shape, size_t dimensions) {
    const yoke_device_ref ref = device ? yoke_device_get_ref(device) : (yoke_device_ref){kDLCPU, 0};
    char *start = yoke_hold_pointer(owner->hold);
    int64_t *strides = owner->extents + dimensions;
    uint64_t stride = 1;
    for (size_t i = dimensions; i-- > 0; stride *= (uint64_t)shape[i]) {
        owner->extents[i] = shape[i];
        strides[i] = (int64_t)stride;
    }
    /* The offset is in the address, because most consumers refuse a byte_offset. */
    owner->tensor = (DLManagedTensor){
        .dl_tensor = {.data = start ? start + offset : NULL,
                      .device = {(DLDeviceType)ref.kind, ref.ordinal},
                      .ndim = (int)dimensions,
                      .dtype = type,
                      .shape = owner->extents,
                      .strides = strides},
        .manager_ctx = owner,
        .deleter = delete_tensor,
    };
}

yoke_status yoke_dlpack_export(yoke_queue *queue, yoke_argument access, yoke_device *device,
                               DLDataType type, const int64_t *shape, size_t dimensions,
                               DLManagedTensor **tensor) {
    static const char key = 0;
    if (!tensor)
        return yk_null_argument("tensor");
    *tensor = NULL;
    if (!queue)
        return yk_null_argument("queue");
    if (yoke_device_get_ref(device).kind == YOKE_KIND_REMOTE)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "%s is on another node, where no library of this process can reach a "
                         "tensor; export it on the host",
                         yoke_device_id(device));
    size_t size = 0;
    void *line = NULL;
    YK_TRY(measure(type, shape, (int64_t)dimensions, &size));
    YK_TRY(check_size(access, size));
    YK_TRY(yoke_attachment(yoke_queue_runtime(queue), &key, create_lifeline, cut_lifeline, &line));
    exported *owner = calloc(1, sizeof *owner + 2 * dimensions * sizeof(int64_t));
    if (!owner)
        return yk_out_of_memory();
    const yoke_status status = yoke_acquire(queue, access, device, &owner->hold);
    if (status) {
        free(owner);
        return status;
    }
    describe(owner, device, access.offset, type, shape, dimensions);
    owner->runtime = line;
    pthread_mutex_lock(&owner->runtime->lock);
    owner->runtime->users++;
    pthread_mutex_unlock(&owner->runtime->lock);
    *tensor = &owner->tensor;
    return YOKE_SUCCESS;
}
