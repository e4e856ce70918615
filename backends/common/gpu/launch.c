#include "backends/common/gpu/launch.h"

#include "core/local.h"

#include <string.h>

/* A native kernel sees only the driver's own indices, so its range must be one plain grid. */
static yoke_status native_grid(const yk_gpu_limits *limits, const yk_launch *launch,
                               yk_gpu_packed *packed) {
    for (unsigned d = 0; d < 3; d++) {
        const size_t groups = launch->count[d] / launch->group[d];
        if (launch->first[d])
            return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                             "a native kernel's range cannot have an offset; pass it as a value");
        if (groups > limits->grid[d])
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "a native kernel can have %u groups in dimension %u, not %zu",
                             limits->grid[d], d, groups);
        if (launch->count[d] > limits->items)
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "a native kernel can have %zu indices in dimension %u, not %zu",
                             limits->items, d, launch->count[d]);
        packed->pieces.groups[d] = (uint32_t)groups;
    }
    packed->pieces.whole = true;
    return YOKE_SUCCESS;
}

/* The driver reads as many bytes as the kernel declares, whatever it is given. */
static yoke_status check_native_values(const yk_signature *signature, const yk_launch *launch) {
    if (launch->value_count != signature->parameter_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the native kernel takes %zu arguments, not %zu",
                         signature->parameter_count, launch->value_count);
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        const yk_parameter *parameter = &signature->parameters[i];
        size_t given = value->size;
        if (value->kind != YK_VALUE_BYTES)
            given = value->kind == YK_VALUE_MEMORY ? sizeof(uint64_t) : sizeof(uint32_t);
        if (given != parameter->size)
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "argument %zu of the native kernel has %u bytes, not %zu", i,
                             parameter->size, given);
    }
    return YOKE_SUCCESS;
}

/* A native kernel may count on its local arguments lying as close as they can. */
static uint32_t place_local(size_t size, bool native, size_t *total) {
    if (!native)
        return (uint32_t)yk_place_local(size, total);
    *total += -*total % YK_LEAST_LOCAL_ALIGNMENT + size;
    return (uint32_t)(*total - size);
}

/* Returns the bytes of local memory that the arguments take. */
static size_t place_values(const yk_launch *launch, bool native, yk_gpu_packed *packed) {
    void **parameters = packed->parameters + !native;
    size_t local_bytes = 0;
    bool device_memory = true;
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        parameters[i] = &packed->words[i];
        if (value->kind == YK_VALUE_BYTES) {
            parameters[i] = (void *)value->bytes;
        } else if (value->kind == YK_VALUE_MEMORY) {
            packed->words[i] = (uintptr_t)value->memory.address + value->memory.offset;
            device_memory &= value->memory.kind == YK_MEMORY_BUFFER ||
                             value->memory.kind == YK_MEMORY_DEVICE || !value->memory.address;
        } else {
            const uint32_t offset = place_local(value->size, native, &local_bytes);
            memcpy(&packed->words[i], &offset, sizeof offset);
        }
    }
    packed->pieces.range.device_memory = device_memory;
    return local_bytes;
}

yoke_status yk_gpu_pack(const yk_gpu_context *context, const yk_launch *launch,
                        yk_gpu_packed *packed) {
    const yk_gpu_function *function = (yk_gpu_function *)launch->function;
    if (function->native) {
        YK_TRY(check_native_values(function->signature, launch));
        YK_TRY(native_grid(&context->limits, launch, packed));
    } else {
        YK_TRY(yk_gpu_first_piece(launch, function->signature->nd_range, context->limits.grid,
                                  &packed->pieces));
        packed->parameters[0] = &packed->pieces.range;
    }
    const size_t local_bytes = place_values(launch, function->native, packed);
    if (local_bytes > context->limits.local_bytes)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "the local arguments take %zu bytes once aligned, but a group has %zu",
                         local_bytes, context->limits.local_bytes);
    const uint32_t *groups = packed->pieces.groups;
    packed->grid = (yk_gpu_grid){
        .function = function->handle,
        .groups = {groups[0], groups[1], groups[2]},
        .group = {(unsigned)launch->group[0], (unsigned)launch->group[1],
                  (unsigned)launch->group[2]},
        .local_bytes = (unsigned)local_bytes,
        .parameters = packed->parameters,
    };
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_launch(yk_stream *stream, const yk_launch *launch) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    const yk_gpu_context *context = own->context;
    yk_gpu_packed packed;
    YK_TRY(yk_gpu_pack(context, launch, &packed));

    yk_gpu_binding before;
    int code = yk_gpu_enter(context, &before);
    if (!code)
        code = context->driver->launch(own->handle, &packed.grid);
    if (packed.pieces.whole)
        return yk_gpu_finish(context, before, code, "the launch");
    while (!code && yk_gpu_next_piece(launch, &packed.pieces)) {
        memcpy(packed.grid.groups, packed.pieces.groups, sizeof packed.grid.groups);
        code = context->driver->launch(own->handle, &packed.grid);
    }
    return yk_gpu_finish_series(own, before, code, "the launch");
}
