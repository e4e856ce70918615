/* What the files of the remote backend share. */
#ifndef YK_REMOTE_H
#define YK_REMOTE_H

#include "backends/remote/link.h"
#include "core/base/error.h"

/* It is its own context too. */
typedef struct yk_remote_device {
    yk_link *link;  /* It holds a reference. */
    uint64_t index; /* Among the server's. */
} yk_remote_device;

/* The `handle` of a yk_memory. */
typedef struct yk_remote_memory {
    uint64_t number;
    size_t start;    /* What to add to an offset here, to get one in the server's allocation. */
    size_t reserved; /* The bytes of this process's addresses that are kept free for it. */
} yk_remote_memory;

typedef struct yk_remote_function {
    uint64_t module;
    uint64_t index; /* Among the image's signatures. */
} yk_remote_function;

/* Starts a request whose first field is the device. */
static inline yk_writer *yk_remote_ask(const yk_remote_device *device, yk_message_kind kind,
                                       yk_call *call) {
    yk_writer *writer = yk_link_ask(device->link, kind, call);
    yk_write_integer(writer, device->index);
    return writer;
}

/* compiler.c */

extern const yk_compiler yk_remote_compiler;

/* memory.c */

yoke_status yk_remote_free_memory(yk_context *context, uint64_t *bytes);
yoke_status yk_remote_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                            yk_memory *memory);
void yk_remote_free(yk_context *context, yk_memory memory);
bool yk_remote_peer(yk_context *context, yk_context *source);

/* module.c */

yoke_status yk_remote_load(yk_context *context, const yk_image *image, yk_module **module);
yoke_status yk_remote_function_of(yk_module *module, const yk_signature *signature,
                                  yk_function **function, yk_function_limits *limits);
void yk_remote_unload(yk_module *module);

/* stream.c */

yoke_status yk_remote_stream_open(yk_context *context, yk_stream_role role, void *native,
                                  yk_stream **stream);
void yk_remote_stream_close(yk_stream *stream);
yoke_status yk_remote_launch(yk_stream *stream, const yk_launch *launch);
yoke_status yk_remote_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_remote_fill(yk_stream *stream, const yk_fill *fill);
yoke_status yk_remote_add_mark(yk_stream *stream, bool timed, yk_mark **mark);
yoke_status yk_remote_await(yk_stream *stream, yk_mark *mark);
yoke_status yk_remote_poll(yk_mark *mark, bool *complete);
yoke_status yk_remote_wait(yk_mark *mark);
yoke_status yk_remote_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);
void yk_remote_mark_release(yk_mark *mark);

#endif
