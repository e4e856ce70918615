#include "backends/common/gpu/context.h"

#include "core/device/enumeration.h"

#include <stdlib.h>

typedef struct listed_device {
    const yk_gpu_driver *driver;
    int ordinal;
} listed_device;

yoke_status yk_gpu_add_device(const yk_gpu_driver *driver, int ordinal, yk_enumeration *found,
                              yoke_target **description) {
    listed_device *device = malloc(sizeof *device);
    if (!device)
        return yk_out_of_memory();
    *device = (listed_device){driver, ordinal};
    const yoke_status status = yk_enumeration_add(found, device, description);
    if (status)
        free(device);
    return status;
}

void yk_gpu_forget(void *device) {
    free(device);
}

yoke_status yk_gpu_open(void *device, yk_context **context, yk_traits *traits) {
    const listed_device *listed = device;
    yk_gpu_context *opened = calloc(1, sizeof *opened);
    if (!opened)
        return yk_out_of_memory();
    opened->driver = listed->driver;
    opened->device = listed->ordinal;
    const int code =
        opened->driver->retain(opened->device, &opened->binding, &opened->limits, traits);
    if (code) {
        free(opened);
        return yk_gpu_fail(listed->driver, code, "opening the device");
    }
    opened->page_size = traits->page_size;
    pthread_mutex_init(&opened->backing_lock, NULL);
    traits->early_starts = opened->limits.early_starts;
    *context = (yk_context *)opened;
    return YOKE_SUCCESS;
}

void yk_gpu_close(yk_context *context) {
    yk_gpu_context *own = (yk_gpu_context *)context;
    if (own->driver->release)
        own->driver->release(own->device);
    pthread_mutex_destroy(&own->backing_lock);
    free(own->readers);
    free(own);
}

bool yk_gpu_peer(yk_context *context, yk_context *source) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_context *other = (yk_gpu_context *)source;
    int reaches = 0;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->can_reach(own->device, other->device, &reaches);
    if (!code && reaches)
        code = own->driver->reach(other->binding);
    /* The application shares the context and may have enabled it, so it is never disabled. */
    if (code == YK_GPU_PEER_ALREADY_ENABLED) {
        yk_gpu_dismiss(own->driver, code);
        code = 0;
    }
    if (!code && reaches)
        code = yk_gpu_share_backings(other, own->device);
    yk_gpu_leave(own, before);
    if (code)
        yk_gpu_dismiss(own->driver, code);
    return reaches && !code;
}

yoke_status yk_gpu_native(yk_context *context, yk_stream *stream, yoke_native *native) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_stream *own_stream = (yk_gpu_stream *)stream;
    yk_gpu_binding before;
    const int code = yk_gpu_enter(own, &before);
    if (code || !own_stream)
        YK_TRY(yk_gpu_finish(own, before, code, "making the device current"));
    else
        own_stream->before_native = before;
    native->backend = own->driver->backend;
    native->device = (void *)(intptr_t)own->device;
    native->context = own->driver->backend == YOKE_BACKEND_CUDA ? (void *)own->binding : NULL;
    native->stream = own_stream ? own_stream->handle : NULL;
    return YOKE_SUCCESS;
}

void yk_gpu_native_end(yk_stream *stream) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    yk_gpu_leave(own->context, own->before_native);
}

yoke_status yk_gpu_finish_series(const yk_gpu_stream *stream, yk_gpu_binding before, int code,
                                 const char *doing) {
    if (code && code != YK_GPU_SHUT_DOWN)
        stream->context->driver->stream_wait(stream->handle);
    return yk_gpu_finish(stream->context, before, code, doing);
}

yoke_status yk_gpu_wait_all(yk_context *context) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->wait_all();
    return yk_gpu_finish(own, before, code, "waiting for the application's work");
}
