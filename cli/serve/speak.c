/* Sending to the client. */
#include "cli/serve/internal.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OUTPUT_SIZE = 16 << 10 };

void serve_fail(const server *self, yoke_status status) {
    if (status && self->setup.on_failure)
        self->setup.on_failure(status);
}

static void say(server *self, yk_writer *message, const void *bytes, size_t size) {
    yk_message_end(message, 0);
    self->said++;
    yoke_status status = message->status;
    if (!status)
        status = yk_channel_write(&self->out, message->bytes, message->size);
    if (!status)
        status = yk_channel_write(&self->out, bytes, size);
    free(message->bytes);
    serve_fail(self, status);
}

void serve_say(server *self, yk_writer *message, const void *bytes, size_t size) {
    pthread_mutex_lock(&self->speaking);
    say(self, message, bytes, size);
    pthread_mutex_unlock(&self->speaking);
}

yk_writer serve_reply(uint64_t request, yoke_status status) {
    yk_writer reply = {0};
    yk_message_begin(&reply, YK_SAY_REPLY);
    yk_write_integer(&reply, request);
    yk_write_integer(&reply, status);
    yk_write_text(&reply, status ? yoke_last_error() : NULL);
    return reply;
}

/* A file, unlike a pipe, never blocks the driver that prints. */
void serve_forward_printed(server *self) {
    const int file = self->setup.printed;
    if (file < 0)
        return;
    fflush(stdout);
    pthread_mutex_lock(&self->speaking);
    char text[OUTPUT_SIZE];
    for (ssize_t size = 0; (size = pread(file, text, sizeof text, self->forwarded)) > 0;) {
        yk_writer message = {0};
        yk_message_begin(&message, YK_SAY_OUTPUT);
        yk_write_bytes(&message, text, (size_t)size);
        say(self, &message, NULL, 0);
        self->forwarded += size;
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, self->forwarded);
    }
    pthread_mutex_unlock(&self->speaking);
}
