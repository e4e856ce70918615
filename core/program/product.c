/* Products: what a build gave. */
#include "core/base/error.h"
#include "core/base/nearest.h"
#include "core/device/device.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>

void yk_product_destroy(yk_product *product) {
    for (size_t i = 0; product->codes && i < product->image.signature_count; i++) {
        for (yk_product *code; (code = product->codes[i]);) {
            product->codes[i] = code->next;
            yk_product_destroy(code);
        }
    }
    for (yk_loaded *loaded; (loaded = product->loaded);) {
        product->loaded = loaded->next;
        loaded->device->backend->unload(loaded->module);
        free(loaded);
    }
    yk_image_clear(&product->image);
    free((void *)product->codes);
    free(product->message);
    free((void *)product->names);
    free((void *)product->refusals);
    free(product->kinds);
    free(product);
}

const yk_signature *yk_product_signature(const yk_product *product, const char *name) {
    for (size_t i = 0; !product->status && i < product->image.signature_count; i++) {
        if (strcmp(product->image.signatures[i].name, name) == 0)
            return &product->image.signatures[i];
    }
    return NULL;
}

yoke_status yk_product_lacks(const yoke_program *program, const yk_product *product,
                             const char *name) {
    const size_t count = product->image.signature_count;
    yk_nearest nearest = yk_nearest_to(name, strlen(name));
    for (size_t i = 0; i < count; i++)
        yk_nearest_offer(&nearest, product->names[i]);
    const char *otherwise = count
                                ? "; its kernels are"
                                : "; it has no kernels. In OpenCL C, declare one as `kernel void`";
    const yoke_status status =
        yoke_fail(YOKE_ERROR_NOT_FOUND, "%s has no kernel \"%s\"%s%s", program->source.name, name,
                  yk_nearest_advice(&nearest, otherwise), nearest.name ? " Its kernels are" : "");
    for (size_t i = 0; i < count; i++)
        yoke_fail(status, "%s%s %s", yoke_last_error(), i ? "," : "", product->names[i]);
    return status;
}

yoke_status yk_product_list_kernels(yk_product *product) {
    const size_t count = product->image.signature_count;
    product->names = (const char **)calloc(count + 1, sizeof(char *));
    product->refusals = (const char **)calloc(count + 1, sizeof(char *));
    product->kinds = calloc(count + 1, sizeof *product->kinds);
    product->codes = (yk_product **)calloc(count + 1, sizeof(yk_product *));
    if (!product->names || !product->refusals || !product->kinds || !product->codes)
        return yk_out_of_memory();
    if (product->image.outline_target)
        yk_key_add(&product->digest, product->image.bytes, product->image.size);
    for (size_t i = 0; i < count; i++) {
        const yk_signature *signature = &product->image.signatures[i];
        product->names[i] = signature->name;
        product->refusals[i] = signature->refusal;
        product->kinds[i] = signature->nd_range ? YOKE_KERNEL_ND_RANGE : YOKE_KERNEL_RANGE;
    }
    return YOKE_SUCCESS;
}

yoke_status yk_product_conclude(yk_product *product, yoke_status status) {
    /* Only the compiler's verdict on the source is final: a bundle may yet supply what is missing.
     */
    if (status == YOKE_ERROR_BUILD || status == YOKE_ERROR_UNSUPPORTED ||
        status == YOKE_ERROR_LIMIT) {
        product->status = status;
        product->message = strdup(yoke_last_error());
    }
    if (!status || product->message)
        return YOKE_SUCCESS;
    yk_product_destroy(product);
    return status;
}

yoke_status yk_product_outcome(const yk_product *product) {
    return product->status ? yoke_fail(product->status, "%s", product->message) : YOKE_SUCCESS;
}

yoke_status yk_order_prepare(yk_order *order, yk_build *build) {
    const yk_program_source *source = &order->program->source;
    *build = (yk_build){&source->given, order->target, NULL};
    if (!order->compiler->in_driver)
        return YOKE_SUCCESS;
    if (!order->device)
        YK_TRY(yk_target_device(order->program->owner->runtime, order->compiler, order->target,
                                &order->device));
    YK_TRY(yk_device_open(order->device));
    build->context = order->device->context;
    return YOKE_SUCCESS;
}
