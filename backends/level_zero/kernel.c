/* Modules, kernels and launches.
 *
 * A kernel that is built as usual may address a buffer with 32-bit offsets, which is faster but
 * wrong for an allocation past the device's stated limit. A launch with such an argument uses a
 * second, wide build of the module, made on first need. */
#include "backends/level_zero/level_zero.h"
#include "core/language/entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NARROW, WIDE, WIDTHS };

/* A driver's kernel, and the state that was last set on it. */
typedef struct kernel {
    ze_kernel_handle_t handle;
    uint32_t group[3];
    uint32_t offset[3];
} kernel;

typedef struct function {
    SLIST_ENTRY(function) link;
    struct module *module;
    const yk_signature *signature;
    pthread_mutex_t lock; /* A kernel holds its arguments, so it serves one launch at a time. */
    kernel kernels[WIDTHS];
} function;

typedef struct module {
    const yk_ze_context *context;
    const yk_image *image;
    pthread_mutex_t lock; /* Guards the rest. */
    ze_module_handle_t handles[WIDTHS];
    SLIST_HEAD(, function) functions;
} module;

static yoke_status fail_with_log(ze_result_t result, ze_module_build_log_handle_t log) {
    const yoke_status status = yk_ze_fail(result, "zeModuleCreate");
    size_t size = 0;
    if (!log || yk_ze.zeModuleBuildLogGetString(log, &size, NULL) != ZE_RESULT_SUCCESS)
        return status;
    char *text = calloc(size + 1, 1);
    if (text && yk_ze.zeModuleBuildLogGetString(log, &size, text) == ZE_RESULT_SUCCESS && *text)
        yk_within(status, "%s", text);
    free(text);
    return status;
}

static yoke_status build_module(module *loaded, size_t width) {
    const yk_ze_device *device = loaded->context->device;
    const yk_image *image = loaded->image;
    const bool fast = image->signature_count && (image->signatures->convention & YK_ZE_FAST_MATH);
    const bool can_round = device->module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    char flags[128];
    snprintf(flags, sizeof flags, "%s%s",
             fast        ? "-cl-fast-relaxed-math"
             : can_round ? "-cl-fp32-correctly-rounded-divide-sqrt"
                         : "",
             width == WIDE ? " -ze-opt-greater-than-4GB-buffer-required" : "");
    const ze_module_desc_t description = {
        ZE_STRUCTURE_TYPE_MODULE_DESC, .format = ZE_MODULE_FORMAT_IL_SPIRV,
        .inputSize = image->size, .pInputModule = image->bytes, .pBuildFlags = flags};
    ze_module_handle_t handle = NULL;
    ze_module_build_log_handle_t log = NULL;
    const ze_result_t result =
        yk_ze.zeModuleCreate(loaded->context->handle, device->handle, &description, &handle, &log);
    const yoke_status status =
        result == ZE_RESULT_SUCCESS ? YOKE_SUCCESS : fail_with_log(result, log);
    if (log)
        yk_ze.zeModuleBuildLogDestroy(log);
    if (!status)
        loaded->handles[width] = handle;
    return status;
}

yoke_status yk_ze_module_load(yk_context *context, const yk_image *image, yk_module **made) {
    module *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return yk_out_of_memory();
    loaded->context = (const yk_ze_context *)context;
    loaded->image = image;
    pthread_mutex_init(&loaded->lock, NULL);
    const yoke_status status = build_module(loaded, NARROW);
    if (status)
        yk_ze_unload((yk_module *)loaded);
    else
        *made = (yk_module *)loaded;
    return status;
}

void yk_ze_unload(yk_module *unloaded) {
    module *loaded = (module *)unloaded;
    while (!SLIST_EMPTY(&loaded->functions)) {
        function *ended = SLIST_FIRST(&loaded->functions);
        SLIST_REMOVE_HEAD(&loaded->functions, link);
        for (size_t width = 0; width < WIDTHS; width++)
            if (ended->kernels[width].handle)
                yk_ze.zeKernelDestroy(ended->kernels[width].handle);
        pthread_mutex_destroy(&ended->lock);
        free(ended);
    }
    for (size_t width = 0; width < WIDTHS; width++)
        if (loaded->handles[width])
            yk_ze.zeModuleDestroy(loaded->handles[width]);
    pthread_mutex_destroy(&loaded->lock);
    free(loaded);
}

static yoke_status create_kernel(function *owner, size_t width) {
    module *loaded = owner->module;
    pthread_mutex_lock(&loaded->lock);
    yoke_status status = loaded->handles[width] ? YOKE_SUCCESS : build_module(loaded, width);
    pthread_mutex_unlock(&loaded->lock);
    YK_TRY(status);
    const ze_kernel_desc_t description = {ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                          .pKernelName = owner->signature->name};
    ze_kernel_handle_t handle = NULL;
    YK_TRY(YK_ZE(zeKernelCreate, loaded->handles[width], &description, &handle));
    /* It may follow pointers that are stored in memory, which the driver cannot see. */
    status = YK_ZE(zeKernelSetIndirectAccess, handle,
                   ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                       ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    if (status)
        yk_ze.zeKernelDestroy(handle);
    else
        owner->kernels[width].handle = handle;
    return status;
}

static yoke_status read_limits(const function *made, yk_function_limits *limits) {
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    YK_TRY(YK_ZE(zeKernelGetProperties, made->kernels[NARROW].handle, &properties));
    const uint32_t required = made->signature->required_sub_group_size;
    if (required && required != properties.maxSubgroupSize)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "the kernel is built with sub-groups of %u, not the %u that are required",
                         properties.maxSubgroupSize, required);
    const size_t device_limit = made->module->context->device->compute.maxTotalGroupSize;
    const size_t own_limit = (size_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    *limits = (yk_function_limits){
        .max_group_size = own_limit ? YK_MIN(own_limit, device_limit) : device_limit,
        .group_multiple = properties.maxSubgroupSize,
        .sub_group_size = properties.maxSubgroupSize,
        .local_bytes = properties.localMemSize,
        .private_bytes = (size_t)properties.privateMemSize + properties.spillMemSize};
    return YOKE_SUCCESS;
}

yoke_status yk_ze_function(yk_module *owner, const yk_signature *signature, yk_function **found,
                           yk_function_limits *limits) {
    module *loaded = (module *)owner;
    function *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->module = loaded;
    made->signature = signature;
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_lock(&loaded->lock);
    SLIST_INSERT_HEAD(&loaded->functions, made, link);
    pthread_mutex_unlock(&loaded->lock);
    YK_TRY(create_kernel(made, NARROW));
    YK_TRY(read_limits(made, limits));
    *found = (yk_function *)made;
    return YOKE_SUCCESS;
}

static size_t width_of(const yk_ze_device *device, const yk_launch *launch) {
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        if (value->kind != YK_VALUE_MEMORY || !value->memory.handle)
            continue;
        const size_t before = (size_t)(yk_ze_address(value->memory) - (char *)value->memory.handle);
        if (before + value->size > YK_MIN(device->core.maxMemAllocSize, UINT32_MAX))
            return WIDE;
    }
    return NARROW;
}

static yoke_status set_arguments(ze_kernel_handle_t handle, const yk_launch *launch, bool guarded) {
    for (uint32_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        const void *address = value->kind == YK_VALUE_MEMORY ? yk_ze_address(value->memory) : NULL;
        if (value->kind == YK_VALUE_MEMORY)
            YK_TRY(YK_ZE(zeKernelSetArgumentValue, handle, i, sizeof address,
                         address ? &address : NULL));
        else
            YK_TRY(YK_ZE(zeKernelSetArgumentValue, handle, i, value->size,
                         value->kind == YK_VALUE_BYTES ? value->bytes : NULL));
    }
    if (!guarded)
        return YOKE_SUCCESS;
    const yk_opencl_range range = yk_opencl_range_of(launch);
    return YK_ZE(zeKernelSetArgumentValue, handle, (uint32_t)launch->value_count, sizeof range,
                 &range);
}

static yoke_status set_shape(kernel *used, const yk_launch *launch) {
    uint32_t group[3];
    uint32_t offset[3];
    for (size_t d = 0; d < 3; d++) {
        group[d] = (uint32_t)launch->group[d];
        offset[d] = (uint32_t)launch->first[d];
    }
    if (memcmp(group, used->group, sizeof group) != 0) {
        used->group[0] = 0; /* Unknown, should the call fail half-way. */
        YK_TRY(YK_ZE(zeKernelSetGroupSize, used->handle, group[0], group[1], group[2]));
        memcpy(used->group, group, sizeof group);
    }
    if (memcmp(offset, used->offset, sizeof offset) != 0) {
        YK_TRY(YK_ZE(zeKernelSetGlobalOffsetExp, used->handle, offset[0], offset[1], offset[2]));
        memcpy(used->offset, offset, sizeof offset);
    }
    return YOKE_SUCCESS;
}

/* The driver passes a kernel its offset and its global size in 32 bits. A guarded kernel reads its
 * size from Yoke's own argument, and so may be longer. */
static yoke_status count_groups(const yk_ze_device *device, const yk_launch *launch, bool guarded,
                                ze_group_count_t *groups) {
    const uint32_t limits[] = {device->compute.maxGroupCountX, device->compute.maxGroupCountY,
                               device->compute.maxGroupCountZ};
    uint32_t counts[3];
    for (size_t d = 0; d < 3; d++) {
        const size_t count = (launch->count[d] - 1) / launch->group[d] + 1;
        if (launch->first[d] > UINT32_MAX || (!guarded && launch->count[d] > UINT32_MAX))
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "along dimension %zu the range has %zu indices from %zu; Level Zero "
                             "holds an offset, and the size of an nd-range, in 32 bits",
                             d, launch->count[d], launch->first[d]);
        if (count > limits[d])
            return yoke_fail(
                YOKE_ERROR_LIMIT,
                "the range has %zu groups along dimension %zu; the device's limit is %u", count, d,
                limits[d]);
        counts[d] = (uint32_t)count;
    }
    *groups = (ze_group_count_t){counts[0], counts[1], counts[2]};
    return YOKE_SUCCESS;
}

static yoke_status launch_locked(yk_ze_stream *stream, function *launched,
                                 const yk_launch *launch) {
    const yk_ze_device *device = stream->context->device;
    const bool guarded = launched->signature->guarded;
    const size_t width = width_of(device, launch);
    kernel *used = &launched->kernels[width];
    ze_group_count_t groups;
    YK_TRY(count_groups(device, launch, guarded, &groups));
    if (!used->handle)
        YK_TRY(create_kernel(launched, width));
    YK_TRY(set_arguments(used->handle, launch, guarded));
    YK_TRY(set_shape(used, launch));
    YK_TRY(yk_ze_order(stream));
    return YK_ZE(zeCommandListAppendLaunchKernel, stream->list, used->handle, &groups, NULL, 0,
                 NULL);
}

yoke_status yk_ze_launch(yk_stream *stream, const yk_launch *launch) {
    function *launched = (function *)launch->function;
    pthread_mutex_lock(&launched->lock);
    const yoke_status status = launch_locked((yk_ze_stream *)stream, launched, launch);
    pthread_mutex_unlock(&launched->lock);
    return status;
}
