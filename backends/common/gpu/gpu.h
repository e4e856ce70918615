/* The entries of the backend interface that CUDA and HIP share, over a yk_gpu_driver. */
#ifndef YK_GPU_H
#define YK_GPU_H

#include "backends/common/gpu/driver.h"

/* Adds the driver's device of this ordinal, and gives its description to fill. */
yoke_status yk_gpu_add_device(const yk_gpu_driver *driver, int ordinal, yk_enumeration *found,
                              yoke_target **description);

void yk_gpu_forget(void *device);
yoke_status yk_gpu_open(void *device, yk_context **context, yk_traits *traits);
void yk_gpu_close(yk_context *context);
bool yk_gpu_peer(yk_context *context, yk_context *source);
yoke_status yk_gpu_native(yk_context *context, yk_stream *stream, yoke_native *native);
void yk_gpu_native_end(yk_stream *stream);
yoke_status yk_gpu_wait_all(yk_context *context);

yoke_status yk_gpu_free_memory(yk_context *context, uint64_t *bytes);
yoke_status yk_gpu_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory);
void yk_gpu_free(yk_context *context, yk_memory memory);
yoke_status yk_gpu_wrap(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                        yk_memory *memory);
void yk_gpu_unwrap(yk_context *context, yk_memory memory);

yoke_status yk_gpu_reserve(yk_context *context, size_t size, yk_memory *memory);
yoke_status yk_gpu_back(yk_context *context, yk_memory at, size_t size, yk_backing **backing);
void yk_gpu_unback(yk_context *context, yk_backing *backing);
void yk_gpu_unreserve(yk_context *context, yk_memory memory, size_t size);

yoke_status yk_gpu_load(yk_context *context, const yk_image *image, yk_module **module);
yoke_status yk_gpu_find_function(yk_module *module, const yk_signature *signature,
                                 yk_function **function, yk_function_limits *limits);
void yk_gpu_unload(yk_module *module);

yoke_status yk_gpu_stream_open(yk_context *context, yk_stream_role role, void *native,
                               yk_stream **stream);
void yk_gpu_stream_close(yk_stream *stream);
yoke_status yk_gpu_record(yk_stream *stream, bool timed, yk_mark **mark);
yoke_status yk_gpu_await(yk_stream *stream, yk_mark *mark);
yoke_status yk_gpu_poll(yk_mark *mark, bool *complete);
yoke_status yk_gpu_wait(yk_mark *mark);
yoke_status yk_gpu_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);
void yk_gpu_mark_release(yk_mark *mark);

yoke_status yk_gpu_launch(yk_stream *stream, const yk_launch *launch);
yoke_status yk_gpu_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_gpu_fill(yk_stream *stream, const yk_fill *fill);

yoke_status yk_gpu_graph_create(yk_context *context, const yk_graph_node *nodes, size_t count,
                                yk_graph **graph);
yoke_status yk_gpu_graph_update(yk_graph *graph, size_t index, const yk_launch *launch);
yoke_status yk_gpu_graph_launch(yk_stream *stream, yk_graph *graph);
void yk_gpu_graph_destroy(yk_graph *graph);

/* All of a yk_backend but its name, id, compiler, `enumerate`, `graph_update` and ranges. */
#define YK_GPU_ENTRIES                                                                             \
    .forget = yk_gpu_forget, .open = yk_gpu_open, .close = yk_gpu_close,                           \
    .free_memory = yk_gpu_free_memory, .alloc = yk_gpu_alloc, .free = yk_gpu_free,                 \
    .load = yk_gpu_load, .function = yk_gpu_find_function, .unload = yk_gpu_unload,                \
    .stream_open = yk_gpu_stream_open, .stream_close = yk_gpu_stream_close,                        \
    .launch = yk_gpu_launch, .copy = yk_gpu_copy, .fill = yk_gpu_fill, .mark = yk_gpu_record,      \
    .await = yk_gpu_await, .poll = yk_gpu_poll, .wait = yk_gpu_wait, .elapsed = yk_gpu_elapsed,    \
    .mark_release = yk_gpu_mark_release, .peer = yk_gpu_peer, .graph_create = yk_gpu_graph_create, \
    .reserve = yk_gpu_reserve, .back = yk_gpu_back, .unback = yk_gpu_unback,                       \
    .unreserve = yk_gpu_unreserve, .graph_launch = yk_gpu_graph_launch,                            \
    .graph_destroy = yk_gpu_graph_destroy, .native = yk_gpu_native,                                \
    .native_end = yk_gpu_native_end, .wrap = yk_gpu_wrap, .unwrap = yk_gpu_unwrap,                 \
    .wait_all = yk_gpu_wait_all

#endif
