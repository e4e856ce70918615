/* Code that is loaded on a remote device. */
#include "backends/remote/remote.h"
#include "core/program/entry.h"

#include <stdlib.h>

typedef struct remote_module {
    yk_link *link;
    const yk_image *image;
    uint64_t number;
    yk_function_limits only_limits; /* If it has one kernel, they come with the reply to loading. */
    yk_remote_function functions[];
} remote_module;

yoke_status yk_remote_load(yk_context *context, const yk_image *image, yk_module **module) {
    const yk_remote_device *device = (yk_remote_device *)context;
    remote_module *made = malloc(sizeof *made + image->signature_count * sizeof *made->functions);
    if (!made)
        return yk_out_of_memory();
    *made = (remote_module){device->link, image, .number = yk_link_new_number(device->link)};
    for (size_t i = 0; i < image->signature_count; i++)
        made->functions[i] = (yk_remote_function){made->number, i};
    yk_call call;
    yk_writer *writer = yk_remote_ask(device, YK_ASK_LOAD, &call);
    yk_write_integer(writer, made->number);
    yk_image_write(writer, image);
    yoke_status status = yk_link_await(device->link, &call);
    if (image->signature_count == 1)
        made->only_limits = yk_limits_read(&call.results);
    status = yk_link_conclude(device->link, &call, status);
    if (status)
        free(made);
    else
        *module = (yk_module *)made;
    return status;
}

yoke_status yk_remote_function_of(yk_module *module, const yk_signature *signature,
                                  yk_function **function, yk_function_limits *limits) {
    remote_module *own = (remote_module *)module;
    const size_t index = (size_t)(signature - own->image->signatures);
    *limits = own->only_limits;
    if (own->image->signature_count > 1) {
        yk_call call;
        yk_writer *writer = yk_link_ask(own->link, YK_ASK_FUNCTION, &call);
        yk_write_integer(writer, own->number);
        yk_write_integer(writer, index);
        const yoke_status status = yk_link_await(own->link, &call);
        *limits = yk_limits_read(&call.results);
        YK_TRY(yk_link_conclude(own->link, &call, status));
    }
    *function = (yk_function *)&own->functions[index];
    return YOKE_SUCCESS;
}

void yk_remote_unload(yk_module *module) {
    remote_module *own = (remote_module *)module;
    yk_link_tell(own->link, YK_DO_UNLOAD, own->number);
    free(own);
}
