/* Modules, kernels and launches.
 *
 * Most launches use a module's usual build. Some need another, which is made on first need: one
 * with an allocation past the device's stated limit, which the usual build may address with 32-bit
 * offsets, and one that gives the constants of prelude.cl other values. */
#include "backends/level_zero/level_zero.h"
#include "core/opencl_entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct variety {
    uint64_t wide;
    uint64_t constants[YK_ZE_CONSTANT_COUNT];
} variety;

static const variety usual = {.constants[YK_ZE_DIMENSIONS] = 1};

typedef struct build {
    SLIST_ENTRY(build) link;
    variety variety;
    ze_module_handle_t handle;
} build;

/* A driver's kernel, and the state that was last set on it. */
typedef struct kernel {
    SLIST_ENTRY(kernel) link;
    const build *build;
    ze_kernel_handle_t handle;
    uint32_t group[3];
    uint32_t offset[3];
} kernel;

typedef struct function {
    SLIST_ENTRY(function) link;
    struct module *module;
    const yk_signature *signature;
    pthread_mutex_t lock; /* A kernel holds its arguments, so it serves one launch at a time. */
    SLIST_HEAD(, kernel) kernels;
} function;

typedef struct module {
    const yk_ze_context *context;
    const yk_image *image;
    uint32_t convention;  /* The same for all its kernels. */
    pthread_mutex_t lock; /* Guards the rest. */
    SLIST_HEAD(, build) builds;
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

static yoke_status compile(const module *loaded, build *made) {
    const yk_ze_device *device = loaded->context->device;
    const bool can_round = device->module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    char flags[128];
    snprintf(flags, sizeof flags, "%s%s",
             loaded->convention & YK_ZE_FAST_MATH ? "-cl-fast-relaxed-math"
             : can_round                          ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                                  : "",
             made->variety.wide ? " -ze-opt-greater-than-4GB-buffer-required" : "");
    uint32_t ids[YK_ZE_CONSTANT_COUNT];
    const void *values[YK_ZE_CONSTANT_COUNT];
    ze_module_constants_t constants = {0, ids, values};
    for (uint32_t i = 0; i < YK_ZE_CONSTANT_COUNT; i++) {
        ids[constants.numConstants] = YK_ZE_FIRST_CONSTANT + i;
        values[constants.numConstants] = &made->variety.constants[i];
        constants.numConstants += made->variety.constants[i] != usual.constants[i];
    }
    const ze_module_desc_t description = {ZE_STRUCTURE_TYPE_MODULE_DESC,
                                          .format = ZE_MODULE_FORMAT_IL_SPIRV,
                                          .inputSize = loaded->image->size,
                                          .pInputModule = loaded->image->bytes,
                                          .pBuildFlags = flags,
                                          .pConstants = constants.numConstants ? &constants : NULL};
    ze_module_build_log_handle_t log = NULL;
    const ze_result_t result = yk_ze.zeModuleCreate(loaded->context->handle, device->handle,
                                                    &description, &made->handle, &log);
    const yoke_status status =
        result == ZE_RESULT_SUCCESS ? YOKE_SUCCESS : fail_with_log(result, log);
    if (log)
        yk_ze.zeModuleBuildLogDestroy(log);
    return status;
}

/* NULL on failure. The caller holds the module's lock, or is alone. */
static const build *find_build(module *loaded, const variety *wanted, yoke_status *status) {
    build *found = NULL;
    SLIST_FOREACH (found, &loaded->builds, link)
        if (!memcmp(&found->variety, wanted, sizeof *wanted))
            return found;
    found = calloc(1, sizeof *found);
    if (found)
        found->variety = *wanted;
    *status = found ? compile(loaded, found) : yk_out_of_memory();
    if (*status) {
        free(found);
        return NULL;
    }
    SLIST_INSERT_HEAD(&loaded->builds, found, link);
    return found;
}

yoke_status yk_ze_module_load(yk_context *context, const yk_image *image, yk_module **made) {
    module *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return yk_out_of_memory();
    loaded->context = (const yk_ze_context *)context;
    loaded->image = image;
    loaded->convention = image->signature_count ? image->signatures->convention : 0;
    pthread_mutex_init(&loaded->lock, NULL);
    yoke_status status = YOKE_SUCCESS;
    if (find_build(loaded, &usual, &status))
        *made = (yk_module *)loaded;
    else
        yk_ze_unload((yk_module *)loaded);
    return status;
}

static void destroy_function(function *ended) {
    while (!SLIST_EMPTY(&ended->kernels)) {
        kernel *first = SLIST_FIRST(&ended->kernels);
        SLIST_REMOVE_HEAD(&ended->kernels, link);
        yk_ze.zeKernelDestroy(first->handle);
        free(first);
    }
    pthread_mutex_destroy(&ended->lock);
    free(ended);
}

void yk_ze_unload(yk_module *unloaded) {
    module *loaded = (module *)unloaded;
    while (!SLIST_EMPTY(&loaded->functions)) {
        function *first = SLIST_FIRST(&loaded->functions);
        SLIST_REMOVE_HEAD(&loaded->functions, link);
        destroy_function(first);
    }
    while (!SLIST_EMPTY(&loaded->builds)) {
        build *first = SLIST_FIRST(&loaded->builds);
        SLIST_REMOVE_HEAD(&loaded->builds, link);
        yk_ze.zeModuleDestroy(first->handle);
        free(first);
    }
    pthread_mutex_destroy(&loaded->lock);
    free(loaded);
}

static yoke_status create_kernel(const function *owner, const variety *wanted, kernel *made) {
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&owner->module->lock);
    made->build = find_build(owner->module, wanted, &status);
    pthread_mutex_unlock(&owner->module->lock);
    if (!made->build)
        return status;
    const ze_kernel_desc_t description = {ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                          .pKernelName = owner->signature->symbol
                                                             ? owner->signature->symbol
                                                             : owner->signature->name};
    YK_TRY(YK_ZE(zeKernelCreate, made->build->handle, &description, &made->handle));
    /* It may follow pointers that are stored in memory, which the driver cannot see. */
    status = YK_ZE(zeKernelSetIndirectAccess, made->handle,
                   ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                       ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    if (status)
        yk_ze.zeKernelDestroy(made->handle);
    return status;
}

/* NULL on failure. The caller holds the function's lock, or is alone. */
static kernel *find_kernel(function *owner, const variety *wanted, yoke_status *status) {
    kernel *found = NULL;
    SLIST_FOREACH (found, &owner->kernels, link)
        if (!memcmp(&found->build->variety, wanted, sizeof *wanted))
            return found;
    found = calloc(1, sizeof *found);
    *status = found ? create_kernel(owner, wanted, found) : yk_out_of_memory();
    if (*status) {
        free(found);
        return NULL;
    }
    SLIST_INSERT_HEAD(&owner->kernels, found, link);
    return found;
}

static yoke_status read_limits(const function *made, const kernel *used,
                               yk_function_limits *limits) {
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    YK_TRY(YK_ZE(zeKernelGetProperties, used->handle, &properties));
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
    yoke_status status = YOKE_SUCCESS;
    const kernel *used = find_kernel(made, &usual, &status);
    *found = (yk_function *)made;
    return used ? read_limits(made, used, limits) : status;
}

static bool needs_wide_build(const yk_ze_device *device, const yk_launch *launch) {
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        if (value->kind != YK_VALUE_MEMORY || !value->memory.handle)
            continue;
        if (yk_ze_place(value->memory) + value->size >
            YK_MIN(device->core.maxMemAllocSize, UINT32_MAX))
            return true;
    }
    return false;
}

static variety variety_of(const module *loaded, const yk_launch *launch) {
    variety wanted = usual;
    wanted.wide = needs_wide_build(loaded->context->device, launch);
    for (size_t i = 0; i < YK_ZE_CONSTANT_COUNT; i++)
        if (loaded->convention >> i & 1)
            wanted.constants[i] =
                i == YK_ZE_DIMENSIONS ? launch->dimensions : launch->first[i] >> 32 << 32;
    return wanted;
}

static yoke_status set_arguments(ze_kernel_handle_t handle, const yk_launch *launch,
                                 bool takes_range) {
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
    if (!takes_range)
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

static yoke_status count_groups(const module *loaded, const yk_launch *launch,
                                ze_group_count_t *groups) {
    const ze_device_compute_properties_t *device = &loaded->context->device->compute;
    const uint32_t limits[] = {device->maxGroupCountX, device->maxGroupCountY,
                               device->maxGroupCountZ};
    uint32_t counts[3];
    for (size_t d = 0; d < 3; d++) {
        const size_t count = (launch->count[d] - 1) / launch->group[d] + 1;
        if (loaded->image->language == YOKE_LANGUAGE_SPIRV &&
            (launch->first[d] > UINT32_MAX || launch->count[d] > UINT32_MAX))
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "along dimension %zu the range has %zu indices from %zu; the driver "
                             "gives native SPIR-V each of those numbers in 32 bits",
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
    const variety wanted = variety_of(launched->module, launch);
    yoke_status status = YOKE_SUCCESS;
    ze_group_count_t groups;
    YK_TRY(count_groups(launched->module, launch, &groups));
    kernel *used = find_kernel(launched, &wanted, &status);
    if (!used)
        return status;
    YK_TRY(set_arguments(used->handle, launch,
                         launched->signature->convention & YK_OPENCL_TAKES_RANGE));
    YK_TRY(set_shape(used, launch));
    YK_TRY(yk_ze_order(stream));
    if (launched->module->convention & YK_ZE_PRINTS)
        return yk_ze_append_printing(stream, used->handle, &groups);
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
