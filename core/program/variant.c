/* Choosing a kernel's implementation for a device, and loading it. */
#include "core/base/message.h"
#include "core/device/device.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>

static yoke_status load_product(yoke_program *program, yoke_device *device,
                                const yk_product *product, yk_loaded **loaded) {
    YK_TRY(yk_device_open(device));
    yk_loaded *made =
        calloc(1, sizeof *made + product->image.signature_count * sizeof(yk_entry_point));
    if (!made)
        return yk_out_of_memory();
    const yoke_status status =
        device->backend->load(device->context, &product->image, &made->module);
    if (status) {
        free(made);
        return status;
    }
    made->device = device;
    made->product = product;
    made->next = program->loaded;
    program->loaded = made;
    *loaded = made;
    return YOKE_SUCCESS;
}

/* Stored code can be sound and still not load: another node's compiler may be newer than this
 * node's driver or C library. */
static bool is_worth_rebuilding(const yoke_program *program, const yk_product *product,
                                const yoke_device *device, yoke_status status) {
    return status && status != YOKE_ERROR_OUT_OF_MEMORY && status != YOKE_ERROR_DEVICE_LOST &&
           device->context && product->origin != YOKE_BUILD_COMPILED &&
           !(program->owner->runtime->options.flags & YOKE_RUNTIME_REQUIRE_CACHED);
}

static yoke_status load(yoke_program *program, yoke_device *device, yk_loaded **loaded) {
    for (*loaded = program->loaded; *loaded; *loaded = (*loaded)->next) {
        if ((*loaded)->device == device)
            return YOKE_SUCCESS;
    }
    for (;;) {
        yk_product *product = NULL;
        YK_TRY(yk_product_obtain(program, device->backend->compiler, device->description, device,
                                 &product));
        const yoke_status status = load_product(program, device, product, loaded);
        if (!is_worth_rebuilding(program, product, device, status))
            return status;
        product->rejected = true;
        yk_within(status, "the stored code of %s does not load on %s, so it is built again",
                  program->source.name, device->id);
        yk_runtime_warn(program->owner->runtime, "stored_code_rejected", yoke_last_error());
    }
}

static yoke_status identify(const yoke_program *program, const yk_product *product,
                            const char *name, uint64_t *identity) {
    *identity = 0;
    if (product->image.language == YOKE_LANGUAGE_FUNCTION)
        return YOKE_SUCCESS;
    yk_key key;
    YK_TRY(yk_source_identity(&program->source, &key));
    yk_key_add_text(&key, product->image.compiler_version);
    yk_key_add_text(&key, name);
    *identity = key.low | 1;
    return YOKE_SUCCESS;
}

/* The caller holds the program's lock. */
static yoke_status find_function(const yk_implementation *implementation, yoke_device *device,
                                 yk_resolution *resolution) {
    yk_loaded *loaded = NULL;
    YK_TRY(load(implementation->program, device, &loaded));
    const yk_product *product = loaded->product;
    const yk_signature *signature = yk_product_signature(product, implementation->name);
    if (!signature)
        return yk_product_lacks(implementation->program, product, implementation->name);
    if (signature->refusal)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s", signature->refusal);
    yk_entry_point *known = &loaded->entry_points[signature - product->image.signatures];
    yk_entry_point found = *known;
    if (!found.function)
        YK_TRY(
            device->backend->function(loaded->module, signature, &found.function, &found.limits));
    *known = found;
    uint64_t identity = 0;
    YK_TRY(identify(implementation->program, product, signature->name, &identity));
    resolution->signature = *signature;
    resolution->variant = (yk_variant){found.function, &resolution->signature, found.limits,
                                       identity, product->image.language};
    return YOKE_SUCCESS;
}

static yoke_status realize(const yk_implementation *implementation, yoke_device *device,
                           yk_resolution *resolution) {
    pthread_mutex_lock(&implementation->program->lock);
    const yoke_status status = find_function(implementation, device, resolution);
    pthread_mutex_unlock(&implementation->program->lock);
    return status;
}

/* The kernel's own signature, as built for this device or else for any target; NULL if there is
 * none. Only running out of memory fails. */
static yoke_status own_signature(const yk_implementation *own, yoke_device *device,
                                 const yk_signature **signature) {
    yoke_program *program = own->program;
    yk_product *product = NULL;
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&program->lock);
    if (yk_program_suits(program, device))
        status = yk_product_obtain(program, device->backend->compiler, device->description, device,
                                   &product);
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
        status = realize(candidate, device, resolution);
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
        return known->status ? yoke_fail(known->status, "%s", known->message) : YOKE_SUCCESS;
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
