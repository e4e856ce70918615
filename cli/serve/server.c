/* The loop over the client's messages, and the watch on the link. */
#include "cli/serve/internal.h"
#include "core/base/message.h"
#include "core/base/process.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const struct {
    serve_handler *handle;
    const char *name;
    bool writes; /* It may change or free an allocation. */
} requests[YK_DO_END] = {
    [YK_ASK_OPEN] = {serve_open, "open a device"},
    [YK_ASK_FREE_MEMORY] = {serve_free_memory, "tell the free memory"},
    [YK_ASK_PEER] = {serve_peer, "find a peer"},
    [YK_ASK_MACHINE] = {serve_machine, "describe a compiler"},
    [YK_ASK_FINISH] = {serve_finish, "compile a kernel"},
    [YK_ASK_BUILD] = {serve_build, "build native code"},
    [YK_ASK_ALLOC] = {serve_alloc, "allocate"},
    [YK_ASK_LOAD] = {serve_load, "load code"},
    [YK_ASK_FUNCTION] = {serve_function, "find a kernel"},
    [YK_DO_FREE] = {serve_free, "free memory", true},
    [YK_DO_UNLOAD] = {serve_unload, "unload code"},
    [YK_DO_STREAM_OPEN] = {serve_stream_open, "open a stream"},
    [YK_DO_STREAM_CLOSE] = {serve_stream_close, "close a stream"},
    [YK_DO_LAUNCH] = {serve_launch, "launch", true},
    [YK_DO_FILL] = {serve_fill, "fill", true},
    [YK_DO_COPY] = {serve_copy, "copy", true},
    [YK_DO_UPLOAD] = {serve_upload, "upload", true},
    [YK_DO_DOWNLOAD] = {serve_download, "download"},
    [YK_DO_MARK] = {serve_add_mark, "add a mark"},
    [YK_DO_AWAIT] = {serve_await, "await a mark"},
    [YK_DO_RELEASE] = {serve_release, "release a mark"},
};

static yoke_status obey(server *self) {
    for (;;) {
        yk_message_kind kind = YK_DO_END;
        yk_reader fields;
        YK_TRY(yk_channel_receive(&self->in, YK_ASK_OPEN, YK_DO_END, &kind, &fields));
        (void)atomic_load_explicit(&self->said, memory_order_acquire);
        if (kind == YK_DO_END)
            return YOKE_SUCCESS;
        if (requests[kind].writes)
            serve_await_lent(self);
        YK_TRY(yk_within(requests[kind].handle(self, &fields), "the client's request to %s",
                         requests[kind].name));
    }
}

typedef struct watch {
    server *self;
    int ended; /* An eventfd. */
} watch;

/* The loop may be inside a driver for as long as a kernel runs. This thread notices meanwhile that
 * the client has gone, and shows a client that is there that the link still works. */
static void *keep_watch(void *data) {
    const watch *own = data;
    server *self = own->self;
    for (;;) {
        struct pollfd files[] = {
            {own->ended, POLLIN, 0}, {self->in.file, POLLRDHUP, 0}, {self->out.file, 0, 0}};
        poll(files, YK_COUNT(files), YK_ALIVE_EVERY_MS);
        if (files[0].revents)
            return NULL;
        if (files[1].revents || files[2].revents) {
            serve_fail(self, yoke_fail(YOKE_ERROR_DEVICE_LOST, "the link has closed"));
            return NULL;
        }
        serve_forward_printed(self);
        yk_writer message = {0};
        yk_message_begin(&message, YK_SAY_ALIVE);
        serve_say(self, &message, NULL, 0);
    }
}

/* Streams wait for their work, so memory and code come after them. */
static void tidy(server *self) {
    pthread_mutex_lock(&self->lock);
    while (self->builds)
        pthread_cond_wait(&self->change, &self->lock);
    pthread_mutex_unlock(&self->lock);
    void *left = NULL;
    while ((left = yk_handles_any(&self->handles, YK_HANDLE_MARK)))
        serve_mark_forget(left);
    while ((left = yk_handles_any(&self->handles, YK_HANDLE_STREAM)))
        serve_stream_destroy(left);
    while ((left = yk_handles_any(&self->handles, YK_HANDLE_MODULE)))
        serve_module_destroy(left);
    while ((left = yk_handles_any(&self->handles, YK_HANDLE_MEMORY)))
        serve_memory_destroy(left);
    for (size_t i = 0; i < self->setup.device_count; i++)
        serve_chunks_destroy(&self->devices[i]);
    serve_forward_printed(self);
}

static yoke_status converse(watch *own) {
    server *self = own->self;
    pthread_t thread;
    YK_TRY(serve_greet(self));
    YK_TRY(yk_thread_start(&thread, "yoke-watch", keep_watch, own));
    const yoke_status status = obey(self);
    serve_fail(self, status);
    yk_message message;
    yk_message_save(&message);
    tidy(self);
    eventfd_write(own->ended, 1);
    pthread_join(thread, NULL);
    return yoke_fail(status, "%s", message.text);
}

yoke_status serve(const serve_setup *setup) {
    if (!setup->device_count || setup->device_count > YK_MOST_REMOTE_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "a server has 1 to %d devices, not %zu",
                         YK_MOST_REMOTE_DEVICES, setup->device_count);
    server self = {.setup = *setup,
                   .devices = calloc(setup->device_count, sizeof *self.devices),
                   .speaking = PTHREAD_MUTEX_INITIALIZER,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .change = PTHREAD_COND_INITIALIZER};
    if (!self.devices)
        return yk_out_of_memory();
    for (size_t i = 0; i < setup->device_count; i++)
        self.devices[i] =
            (serve_device){&self, setup->devices[i], .backend = setup->devices[i]->backend};
    yk_channel_init(&self.in, setup->input);
    yk_channel_init(&self.out, setup->output);
    watch own = {&self, eventfd(0, EFD_CLOEXEC)};
    const yoke_status status =
        own.ended < 0 ? yoke_fail(YOKE_ERROR_FILE, "eventfd: %s", strerror(errno)) : converse(&own);
    if (own.ended >= 0)
        close(own.ended);
    yk_channel_clear(&self.in);
    free(self.devices);
    return status;
}
