#include "backends/common/gpu/launch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct loaded_module {
    const yk_gpu_context *context;
    const yk_image *image;
    void *handle;
    yk_gpu_function *_Atomic functions;
} loaded_module;

yoke_status yk_gpu_load(yk_context *context, const yk_image *image, yk_module **module) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    loaded_module *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return yk_out_of_memory();
    *loaded = (loaded_module){.context = own, .image = image};
    char log[YK_MESSAGE_SIZE / 2] = "";
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->load(image->bytes, &loaded->handle, log, sizeof log);
    const yoke_status status = yk_gpu_finish(own, before, code, "loading the code");
    if (status) {
        free(loaded);
        return log[0] ? yk_within(status, "%s", log) : status;
    }
    if (memmem(image->bytes, image->size, "vprintf", strlen("vprintf")))
        ((yk_gpu_context *)context)->prints = true;
    *module = (yk_module *)loaded;
    return YOKE_SUCCESS;
}

/* The image's own copy, which lasts as long as the module. */
static const yk_signature *signature_in(const yk_image *image, const char *name) {
    for (size_t i = 0; i < image->signature_count; i++) {
        if (strcmp(image->signatures[i].name, name) == 0)
            return &image->signatures[i];
    }
    return NULL;
}

yoke_status yk_gpu_find_function(yk_module *module, const yk_signature *signature,
                                 yk_function **function, yk_function_limits *limits) {
    loaded_module *own = (loaded_module *)module;
    const yk_gpu_context *context = own->context;
    const yk_signature *kept = signature_in(own->image, signature->name);
    if (!kept)
        return yoke_fail(YOKE_ERROR_NOT_FOUND, "the code has no kernel %s", signature->name);

    void *handle = NULL;
    yk_gpu_binding before;
    int code = yk_gpu_enter(context, &before);
    if (!code)
        code = context->driver->function(own->handle, kept->symbol ? kept->symbol : kept->name,
                                         context->limits.local_bytes, &handle, limits);
    YK_TRY(yk_gpu_finish(context, before, code, "finding the kernel in its code"));
    limits->group_multiple = context->limits.sub_group_size;
    limits->sub_group_size = context->limits.sub_group_size;

    yk_gpu_function *found = malloc(sizeof *found);
    if (!found)
        return yk_out_of_memory();
    *found = (yk_gpu_function){.handle = handle,
                               .signature = kept,
                               .native = own->image->language != YOKE_LANGUAGE_OPENCL_C};
    found->next = atomic_exchange(&own->functions, found); /* Only unloading reads the list. */
    *function = (yk_function *)found;
    return YOKE_SUCCESS;
}

void yk_gpu_unload(yk_module *module) {
    loaded_module *own = (loaded_module *)module;
    yk_gpu_binding before;
    if (!yk_gpu_enter(own->context, &before))
        own->context->driver->unload(own->handle);
    yk_gpu_leave(own->context, before);
    for (yk_gpu_function *function = own->functions, *next; function; function = next) {
        next = function->next;
        free(function);
    }
    free(own);
}
