/* Creating, combining, describing and ending kernels. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/facts/explain.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>

yoke_status yk_implementation_make(yoke_program *program, const char *name,
                                   yk_implementation *implementation) {
    *implementation = (yk_implementation){program, strdup(name)};
    if (!implementation->name)
        return yk_out_of_memory();
    atomic_fetch_add(&program->references, 1);
    return YOKE_SUCCESS;
}

yoke_status yk_kernel_make(yoke_program *program, const char *name, yoke_kernel **kernel) {
    yoke_kernel *made = calloc(1, sizeof *made);
    const yoke_status status =
        made ? yk_implementation_make(program, name, &made->own) : yk_out_of_memory();
    if (status) {
        free(made);
        return status;
    }
    made->owner = program->owner;
    atomic_init(&made->references, 1);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_lock(&made->owner->lock);
    LIST_INSERT_HEAD(&made->owner->kernels, made, link);
    pthread_mutex_unlock(&made->owner->lock);
    *kernel = made;
    return YOKE_SUCCESS;
}

/* Conditions in the source can give each target its own kernels, so any product will do. */
static yoke_status check_name(const yoke_program *program, const char *name) {
    const yk_product *built = NULL;
    for (const yk_product *product = program->products; product; product = product->next) {
        if (yk_product_signature(product, name))
            return YOKE_SUCCESS;
        if (!product->status)
            built = product;
    }
    return built ? yk_product_lacks(program, built, name) : YOKE_SUCCESS;
}

yoke_status yoke_kernel_create(yoke_program *program, const char *name, yoke_kernel **kernel) {
    if (!kernel)
        return yk_null_argument("kernel");
    *kernel = NULL;
    if (!program || !name)
        return yk_null_argument(program ? "name" : "program");
    YK_TRY(yk_runtime_check(program->owner->runtime));
    pthread_mutex_lock(&program->lock);
    const yoke_status status = check_name(program, name);
    pthread_mutex_unlock(&program->lock);
    return status ? status : yk_kernel_make(program, name, kernel);
}

yoke_status yoke_kernel_create_function(yoke_runtime *runtime, const char *name,
                                        yoke_function function, void *data, yoke_kernel **kernel) {
    if (!kernel)
        return yk_null_argument("kernel");
    *kernel = NULL;
    YK_TRY(yk_runtime_check(runtime));
    if (!name || !function)
        return yk_null_argument(name ? "function" : "name");
    yoke_program *program = NULL;
    YK_TRY(yk_program_of_function(runtime, name, (yk_function_image){function, data}, &program));
    const yoke_status status = yk_kernel_make(program, name, kernel);
    yoke_program_release(program);
    return status;
}

static yoke_status attach(yoke_kernel *kernel, const yk_implementation *native) {
    if (atomic_load(&kernel->resolutions))
        return yoke_fail(YOKE_ERROR_STATE,
                         "kernel %s has been launched or queried; attach native code before that",
                         kernel->own.name);
    YK_TRY(YK_RESERVE(kernel->natives, kernel->native_capacity, kernel->native_count + 1));
    YK_TRY(yk_implementation_make(native->program, native->name,
                                  &kernel->natives[kernel->native_count]));
    kernel->native_count++;
    return YOKE_SUCCESS;
}

yoke_status yoke_kernel_attach(yoke_kernel *kernel, yoke_kernel *native) {
    if (!kernel || !native)
        return yk_null_argument(kernel ? "native" : "kernel");
    YK_TRY(yk_runtime_check(kernel->owner->runtime));
    if (kernel->owner != native->owner)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "kernels %s and %s belong to different runtimes",
                         kernel->own.name, native->own.name);
    if (kernel == native || native->own.program->source.given.language == YOKE_LANGUAGE_OPENCL_C)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "kernel %s is %s; attach a native kernel to the portable one",
                         native->own.name, kernel == native ? "both arguments" : "OpenCL C");
    pthread_mutex_lock(&kernel->lock);
    const yoke_status status = attach(kernel, &native->own);
    pthread_mutex_unlock(&kernel->lock);
    return status;
}

static void free_resolutions(yk_resolution *resolution) {
    for (yk_resolution *next; resolution; resolution = next) {
        next = resolution->next;
        free(resolution->message);
        free(resolution);
    }
}

void yk_kernel_disown(yoke_kernel *kernel) {
    yoke_kernel *joined = atomic_exchange(&kernel->joined, NULL);
    for (yoke_kernel *next; joined; joined = next) {
        next = joined->next_joined;
        yoke_kernel_release(joined);
    }
}

void yk_kernel_destroy(yoke_kernel *kernel) {
    pthread_mutex_lock(&kernel->owner->lock);
    LIST_REMOVE(kernel, link);
    pthread_mutex_unlock(&kernel->owner->lock);
    void *state = atomic_load(&kernel->slot.state);
    if (state && kernel->slot.end)
        kernel->slot.end(state);
    yk_kernel_disown(kernel);
    yk_wishes_free(kernel->wishes);
    free_resolutions(atomic_load(&kernel->resolutions));
    free_resolutions(atomic_load(&kernel->forms));
    for (size_t i = 0; i < kernel->native_count; i++)
        yk_implementation_clear(&kernel->natives[i]);
    free(kernel->natives);
    yk_implementation_clear(&kernel->own);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel);
}

void yk_kernel_retain(yoke_kernel *kernel) {
    atomic_fetch_add_explicit(&kernel->references, 1, memory_order_relaxed);
}

void yoke_kernel_release(yoke_kernel *kernel) {
    if (kernel && atomic_fetch_sub(&kernel->references, 1) == 1 &&
        !yk_programs_forked(kernel->owner))
        yk_kernel_destroy(kernel);
}

yoke_runtime *yk_kernel_runtime(const yoke_kernel *kernel) {
    return kernel->owner->runtime;
}

const char *yk_kernel_name(const yoke_kernel *kernel) {
    return kernel->own.name;
}

const char *yoke_kernel_name(const yoke_kernel *kernel) {
    return kernel ? kernel->own.name : NULL;
}

yk_kernel_slot *yk_kernel_get_slot(yoke_kernel *kernel) {
    return &kernel->slot;
}

static yoke_status variant_for_query(yoke_kernel *kernel, yoke_device *device,
                                     const yk_variant **variant) {
    if (!kernel || !device)
        return yk_null_argument(kernel ? "device" : "kernel");
    YK_TRY(yk_runtime_check(kernel->owner->runtime));
    if (device->runtime == kernel->owner->runtime)
        return yk_kernel_variant(kernel, device, variant);
    yoke_fail(YOKE_ERROR_ARGUMENT, "kernel %s and %s belong to different runtimes",
              kernel->own.name, device->id);
    return YOKE_ERROR_ARGUMENT;
}

yoke_status yoke_kernel_query(yoke_kernel *kernel, yoke_device *device, yoke_kernel_info *info) {
    YK_TRY(yk_info_check(info, "yoke_kernel_info"));
    const yk_variant *variant = NULL;
    YK_TRY(variant_for_query(kernel, device, &variant));
    const yk_signature *signature = variant->signature;
    yoke_kernel_info whole = {
        .kind = signature->nd_range ? YOKE_KERNEL_ND_RANGE : YOKE_KERNEL_RANGE,
        .language = variant->language,
        .splittable = signature->guarded,
        .parameters_known = signature->parameters_known,
        .parameter_count = signature->parameters_known ? signature->parameter_count : 0,
        .max_group_size = variant->limits.max_group_size,
        .group_multiple = variant->limits.group_multiple,
        .sub_group_size = variant->limits.sub_group_size,
        .local_bytes = variant->limits.local_bytes,
        .private_bytes = variant->limits.private_bytes,
        .registers = variant->limits.registers,
        .attributes = signature->attributes ? signature->attributes : "",
    };
    memcpy(whole.required_group, signature->required_group, sizeof whole.required_group);
    yk_info_write(info, &whole, sizeof whole);
    return YOKE_SUCCESS;
}

yoke_status yoke_kernel_explain(yoke_kernel *kernel, yoke_device *device,
                                yoke_explanation **explanation) {
    if (!explanation)
        return yk_null_argument("explanation");
    *explanation = NULL;
    const yk_variant *variant = NULL;
    YK_TRY(variant_for_query(kernel, device, &variant));
    return yk_explain(variant->signature, explanation);
}

yoke_status yoke_kernel_parameter(yoke_kernel *kernel, yoke_device *device, size_t index,
                                  yoke_parameter_info *info) {
    static const yoke_parameter_kind kinds[] = {[YK_PARAMETER_VALUE] = YOKE_PARAMETER_VALUE,
                                                [YK_PARAMETER_MEMORY] = YOKE_PARAMETER_MEMORY,
                                                [YK_PARAMETER_LOCAL] = YOKE_PARAMETER_LOCAL,
                                                [YK_PARAMETER_OPAQUE] = YOKE_PARAMETER_OPAQUE};
    YK_TRY(info ? yk_info_check(info, "yoke_parameter_info") : yk_null_argument("info"));
    const yk_variant *variant = NULL;
    YK_TRY(variant_for_query(kernel, device, &variant));
    const yk_signature *signature = variant->signature;
    if (!signature->parameters_known)
        return yoke_fail(YOKE_ERROR_ABSENT,
                         "kernel %s on %s is %s, which does not tell its parameters",
                         kernel->own.name, device->id, yk_language_name(variant->language));
    if (index >= signature->parameter_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "kernel %s has %zu parameters, so none has index %zu",
                         kernel->own.name, signature->parameter_count, index);
    const yk_parameter *parameter = &signature->parameters[index];
    const yoke_parameter_info whole = {.kind = kinds[parameter->kind],
                                       .type = parameter->type,
                                       .value_size = parameter->size,
                                       .read_only = parameter->read_only,
                                       .name = parameter->name,
                                       .type_name = parameter->type_name,
                                       .plain_type = parameter->plain_type,
                                       .qualifiers = parameter->qualifiers};
    yk_info_write(info, &whole, sizeof whole);
    return YOKE_SUCCESS;
}
