/* Choosing a kernel's implementation for a device. */
#include "core/base/message.h"
#include "core/device/device.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>

/* The kernel's own signature, as built for this device or else for any target; NULL if there is
 * none. Only running out of memory fails. */
static yoke_status own_signature(const yk_implementation *own, yoke_device *device,
                                 const yk_signature **signature) {
    yoke_program *program = own->program;
    yk_product *product = NULL;
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&program->lock);
    yk_order order = yk_order_for(program, device);
    if (yk_program_suits(program, device))
        status = yk_product_obtain(&order, &product);
    *signature = product ? yk_product_signature(product, own->name) : NULL;
    for (product = program->products; product && !(*signature && (*signature)->parameters_known);
         product = product->next)
        *signature = yk_product_signature(product, own->name);
    pthread_mutex_unlock(&program->lock);
    return status == YOKE_ERROR_OUT_OF_MEMORY ? status : YOKE_SUCCESS;
}

static bool parameters_agree(const yk_parameter *own, const yk_parameter *native) {
    if (native->kind == YK_PARAMETER_OPAQUE && own->kind != YK_PARAMETER_VALUE)
        return own->kind != YK_PARAMETER_MEMORY || native->size == sizeof(uint64_t);
    if (own->kind == YK_PARAMETER_OPAQUE || native->kind == YK_PARAMETER_OPAQUE)
        return !own->size || !native->size || own->size == native->size;
    if (own->kind != YK_PARAMETER_VALUE || native->kind != YK_PARAMETER_VALUE)
        return own->kind == native->kind;
    if (own->type && native->type &&
        (own->type >= YOKE_TYPE_FLOAT) != (native->type >= YOKE_TYPE_FLOAT))
        return false;
    return !own->size || !native->size || own->size == native->size;
}

static yoke_status compare_parameters(const yk_signature *own, const yk_signature *native) {
    if (own->parameter_count != native->parameter_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it has %zu parameters, but the native %s has %zu",
                         own->parameter_count, native->name, native->parameter_count);
    for (size_t i = 0; i < own->parameter_count; i++) {
        const char *name = own->parameters[i].name;
        if (!parameters_agree(&own->parameters[i], &native->parameters[i]))
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "parameter %zu (%s) has another type or size in the native %s", i,
                             name ? name : "unnamed", native->name);
    }
    return YOKE_SUCCESS;
}

static bool knows_less(const yk_signature *native) {
    for (size_t i = 0; native->parameters_known && i < native->parameter_count; i++) {
        if (native->parameters[i].kind == YK_PARAMETER_OPAQUE)
            return true;
    }
    return !native->parameters_known;
}

/* So that a launch is checked, and gets its group, as it would on the other devices. */
static yoke_status inherit(const yoke_kernel *kernel, yoke_device *device, yk_signature *native) {
    const yk_signature *own = NULL;
    YK_TRY(own_signature(&kernel->own, device, &own));
    if (own && !native->guarded && !native->required_group[0])
        memcpy(native->required_group, own->required_group, sizeof own->required_group);
    if (!own || !own->parameters_known)
        return YOKE_SUCCESS;
    if (native->parameters_known)
        YK_TRY(compare_parameters(own, native));
    if (knows_less(native)) {
        native->parameters_known = true;
        native->parameter_count = own->parameter_count;
        native->parameters = own->parameters;
    }
    return YOKE_SUCCESS;
}

static yoke_status refuse_device(const yoke_kernel *kernel, const yoke_device *device) {
    const yoke_status status =
        yoke_fail(YOKE_ERROR_UNSUPPORTED, "it has no implementation for this device: it is %s",
                  yk_language_name(kernel->own.program->source.given.language));
    for (size_t i = 0; i < kernel->native_count; i++)
        yoke_fail(status, "%s and %s", yoke_last_error(),
                  yk_language_name(kernel->natives[i].program->source.given.language));
    const yk_compiler *compiler = device->backend->compiler;
    const char *joint = ", and the device runs";
    for (yoke_language language = 0; compiler && language <= YOKE_LANGUAGE_FUNCTION; language++) {
        if (!compiler->accepts(device->description, language))
            continue;
        yoke_fail(status, "%s%s %s", yoke_last_error(), joint, yk_language_name(language));
        joint = " or";
    }
    return yoke_fail(status, "%s; add one with yoke_kernel_attach", yoke_last_error());
}

/* A mistake in a source is never passed over, but code made for another architecture is. */
static bool may_pass_over(const yk_implementation *native, yoke_status status) {
    const yoke_language language = native->program->source.given.language;
    return status == YOKE_ERROR_UNSUPPORTED || status == YOKE_ERROR_UNAVAILABLE ||
           (status == YOKE_ERROR_BUILD && yk_language_is_binary(language));
}

static yoke_status choose(yoke_kernel *kernel, yoke_device *device, yk_resolution *resolution) {
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i <= kernel->native_count; i++) {
        const bool native = i < kernel->native_count;
        const yk_implementation *candidate = native ? &kernel->natives[i] : &kernel->own;
        if (!yk_program_suits(candidate->program, device))
            continue;
        if (status) {
            yk_within(status, "a native implementation of kernel %s is passed over on %s",
                      kernel->own.name, device->id);
            yk_runtime_warn(kernel->owner->runtime, "native_passed_over", yoke_last_error());
        }
        status = yk_implementation_load(candidate, device, resolution);
        if (!status)
            return native ? inherit(kernel, device, &resolution->signature) : status;
        if (!may_pass_over(candidate, status))
            return status;
    }
    return status ? status : refuse_device(kernel, device);
}

static bool may_pass(yoke_status status) {
    return status == YOKE_ERROR_OUT_OF_MEMORY || status == YOKE_ERROR_DRIVER ||
           status == YOKE_ERROR_FILE || status == YOKE_ERROR_NOT_FOUND ||
           status == YOKE_ERROR_FORKED;
}

static inline const yk_resolution *find_resolution(yoke_kernel *kernel, const yoke_device *device) {
    const yk_resolution *resolution =
        atomic_load_explicit(&kernel->resolutions, memory_order_acquire);
    while (resolution && resolution->device != device)
        resolution = resolution->next;
    return resolution;
}

/* The caller holds the kernel's lock. */
static yoke_status add_resolution(yoke_kernel *kernel, yoke_device *device,
                                  const yk_variant **variant) {
    const yk_resolution *known = find_resolution(kernel, device);
    if (known) {
        *variant = known->status ? NULL : &known->variant;
        const yoke_status status = known->status;
        if (status)
            yoke_fail(status, "%s", known->message);
        return status;
    }
    yk_resolution *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    const yoke_status status =
        yk_within(choose(kernel, device, made), "kernel %s on %s", kernel->own.name, device->id);
    if (status && !may_pass(status))
        made->message = strdup(yoke_last_error());
    if (status && !made->message) {
        free(made);
        return status;
    }
    made->status = status;
    made->device = device;
    made->next = atomic_load(&kernel->resolutions);
    atomic_store(&kernel->resolutions, made);
    *variant = status ? NULL : &made->variant;
    return status;
}

/* Out of line, to keep its large frame off the path of every launch. */
__attribute__((noinline)) static yoke_status resolve(yoke_kernel *kernel, yoke_device *device,
                                                     const yk_variant **variant) {
    *variant = NULL;
    YK_TRY(yk_runtime_check(kernel->owner->runtime));
    yk_message saved;
    yk_message_save(&saved);
    pthread_mutex_lock(&kernel->lock);
    const yoke_status status = add_resolution(kernel, device, variant);
    pthread_mutex_unlock(&kernel->lock);
    return yk_message_restore(&saved, status);
}

yoke_status yk_kernel_variant(yoke_kernel *kernel, yoke_device *device,
                              const yk_variant **variant) {
    const yk_resolution *resolution = find_resolution(kernel, device);
    if (!resolution || resolution->status)
        return resolve(kernel, device, variant);
    *variant = &resolution->variant;
    return YOKE_SUCCESS;
}

static const yk_resolution *find_form(yoke_kernel *kernel, const yoke_device *device,
                                      const yk_form *form) {
    const yk_resolution *known = atomic_load_explicit(&kernel->forms, memory_order_acquire);
    while (known && (known->device != device || memcmp(&known->form, form, sizeof *form) != 0))
        known = known->next;
    return known;
}

/* Two threads may add the same form; both are sound. */
static yoke_status add_form(yoke_kernel *kernel, yoke_device *device, const yk_form *form,
                            const yk_resolution **added) {
    yk_resolution *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->device = device;
    made->form = *form;
    const yoke_status status = made->status =
        yk_within(yk_implementation_load(&kernel->own, device, made), "kernel %s on %s",
                  kernel->own.name, device->id);
    if (status && !may_pass(status))
        made->message = strdup(yoke_last_error());
    if (status && !made->message) {
        free(made);
        return status;
    }
    made->next = atomic_load(&kernel->forms);
    while (!atomic_compare_exchange_weak(&kernel->forms, &made->next, made))
        continue;
    *added = made;
    return YOKE_SUCCESS;
}

yoke_status yk_kernel_form(yoke_kernel *kernel, yoke_device *device, const yk_form *form,
                           const yk_variant **variant) {
    YK_TRY(yk_kernel_variant(kernel, device, variant));
    if (yk_form_is_plain(form))
        return YOKE_SUCCESS;
    const yoke_language language = (*variant)->language;
    *variant = NULL;
    if (language != YOKE_LANGUAGE_OPENCL_C)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "kernel %s on %s is %s, which Yoke cannot rewrite",
                         kernel->own.name, device->id, yk_language_name(language));
    const yk_resolution *known = find_form(kernel, device, form);
    if (!known) {
        yk_message saved;
        yk_message_save(&saved);
        YK_TRY(yk_message_restore(&saved, add_form(kernel, device, form, &known)));
    }
    if (known->status)
        return yoke_fail(known->status, "%s", known->message);
    *variant = &known->variant;
    return YOKE_SUCCESS;
}
