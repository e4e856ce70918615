/* Getting a kernel's code onto a device. */
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/program/outline.h"

#include <stdlib.h>

/* The code that holds a kernel. */
typedef struct found_code {
    yk_product *code;
    size_t index;    /* Among the code's signatures. */
    yk_facts *facts; /* The outline's. */
} found_code;

static yoke_status find_code(const yk_implementation *implementation, yoke_device *device,
                             const yk_form *form, found_code *found) {
    yoke_program *program = implementation->program;
    yk_order order = yk_order_for(program, device);
    for (;;) {
        yk_product *product = NULL;
        pthread_mutex_lock(&program->lock);
        yoke_status status = yk_product_obtain(&order, &product);
        pthread_mutex_unlock(&program->lock);
        YK_TRY(status);
        const yk_signature *signature = yk_product_signature(product, implementation->name);
        found->code = product;
        if (!signature)
            return yk_product_lacks(program, product, implementation->name);
        const size_t index = (size_t)(signature - product->image.signatures);
        *found = (found_code){product, index, yk_form_is_plain(form) ? signature->facts : NULL};
        if (!product->image.outline_target && !yk_form_is_plain(form))
            return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                             "only its driver has read it, so Yoke cannot rewrite it");
        if (!product->image.outline_target || signature->refusal)
            return YOKE_SUCCESS;
        found->index = 0;
        status = yk_outline_code(&order, product, index, form, &found->code);
        if (!yk_outline_is_stale(program, product, status))
            return status;
    }
}

/* The caller holds the program's lock, here and in find_function. */
static yoke_status load(yk_product *code, yoke_device *device, yk_loaded **loaded) {
    for (*loaded = code->loaded; *loaded; *loaded = (*loaded)->next) {
        if ((*loaded)->device == device)
            return YOKE_SUCCESS;
    }
    YK_TRY(yk_device_open(device));
    yk_loaded *made =
        calloc(1, sizeof *made + code->image.signature_count * sizeof(yk_entry_point));
    if (!made)
        return yk_out_of_memory();
    const yoke_status status = device->backend->load(device->context, &code->image, &made->module);
    if (status) {
        free(made);
        return status;
    }
    made->device = device;
    made->next = code->loaded;
    code->loaded = made;
    *loaded = made;
    return YOKE_SUCCESS;
}

/* Stored code can be sound and still not load: another node's compiler may be newer than this
 * node's driver or C library. */
static bool is_worth_rebuilding(const yoke_program *program, const yk_product *code,
                                const yoke_device *device, yoke_status status) {
    return status && status != YOKE_ERROR_OUT_OF_MEMORY && status != YOKE_ERROR_DEVICE_LOST &&
           device->context && code->origin != YOKE_BUILD_COMPILED &&
           !(program->owner->runtime->options.flags & YOKE_RUNTIME_REQUIRE_CACHED);
}

static yoke_status find_function(const yoke_program *program, found_code found, yoke_device *device,
                                 yk_entry_point *entry) {
    yk_loaded *loaded = NULL;
    const yoke_status status = load(found.code, device, &loaded);
    found.code->rejected |= is_worth_rebuilding(program, found.code, device, status);
    YK_TRY(status);
    *entry = loaded->entry_points[found.index];
    if (!entry->function)
        YK_TRY(device->backend->function(loaded->module, &found.code->image.signatures[found.index],
                                         &entry->function, &entry->limits));
    loaded->entry_points[found.index] = *entry;
    return YOKE_SUCCESS;
}

static yoke_status identify(const yoke_program *program, const yk_product *code, const char *name,
                            const yk_form *form, uint64_t *identity) {
    *identity = 0;
    if (code->image.language == YOKE_LANGUAGE_FUNCTION)
        return YOKE_SUCCESS;
    yk_key key;
    YK_TRY(yk_source_identity(&program->source, &key));
    yk_key_add_text(&key, code->image.compiler_version);
    yk_key_add_text(&key, name);
    if (!yk_form_is_plain(form))
        yk_key_add(&key, form, sizeof *form);
    *identity = key.low | 1;
    return YOKE_SUCCESS;
}

static yoke_status load_sound_code(const yk_implementation *implementation, yoke_device *device,
                                   const yk_form *form, found_code *found, yk_entry_point *entry) {
    yoke_program *program = implementation->program;
    for (;;) {
        YK_TRY(find_code(implementation, device, form, found));
        const char *refusal = found->code->image.signatures[found->index].refusal;
        if (refusal)
            return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s", refusal);
        pthread_mutex_lock(&program->lock);
        const yoke_status status = find_function(program, *found, device, entry);
        const bool rejected = found->code->rejected;
        pthread_mutex_unlock(&program->lock);
        if (!status || !rejected)
            return status;
        yk_within(status, "the stored code of %s does not load on %s, so it is built again",
                  program->source.name, device->id);
        yk_runtime_warn(program->owner->runtime, "stored_code_rejected", yoke_last_error());
    }
}

yoke_status yk_implementation_load(const yk_implementation *implementation, yoke_device *device,
                                   yk_resolution *resolution) {
    found_code found = {0};
    yk_entry_point entry = {0};
    uint64_t identity = 0;
    YK_TRY(load_sound_code(implementation, device, &resolution->form, &found, &entry));
    YK_TRY(identify(implementation->program, found.code, implementation->name, &resolution->form,
                    &identity));
    resolution->signature = found.code->image.signatures[found.index];
    resolution->signature.facts = found.facts;
    resolution->variant =
        (yk_variant){entry.function, &resolution->signature,     entry.limits,
                     identity,       found.code->image.language, &resolution->form};
    return YOKE_SUCCESS;
}
