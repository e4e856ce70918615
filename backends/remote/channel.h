/* One direction of the link: reading and writing a descriptor that may or may not block. */
#ifndef YK_REMOTE_CHANNEL_H
#define YK_REMOTE_CHANNEL_H

#include "backends/remote/messages.h"

enum { YK_CHANNEL_BUFFER = 16 << 10 };

/* The end of the stream is YOKE_ERROR_DEVICE_LOST. One thread uses a channel at a time. */
typedef struct yk_channel {
    int file;
    /* Waits until the file may be ready; a failure ends the transfer. NULL waits without limit. */
    yoke_status (*pause)(void *data);
    void *data;
    /* The rest is for reading. */
    size_t begin, end;
    char buffer[YK_CHANNEL_BUFFER];
    char *message;
    size_t capacity;
} yk_channel;

/* Enlarges the file if it is a pipe. */
void yk_channel_init(yk_channel *channel, int file);
/* Leaves the file open. */
void yk_channel_clear(yk_channel *channel);

yoke_status yk_channel_write(yk_channel *channel, const void *bytes, size_t size);
/* A pipe is given the pages themselves, so they must not change until the other end has read them.
 */
yoke_status yk_channel_lend(yk_channel *channel, const void *bytes, size_t size);

yoke_status yk_channel_read(yk_channel *channel, void *bytes, size_t size);

/* Reads a message of a kind in [first, last]. Its fields stay valid until the next is read. What is
 * no such message is YOKE_ERROR_FORMAT, and is quoted. */
yoke_status yk_channel_receive(yk_channel *channel, yk_message_kind first, yk_message_kind last,
                               yk_message_kind *kind, yk_reader *fields);

/* Gives the caller the block in which the last message's fields lie, to free. */
char *yk_channel_take_message(yk_channel *channel);

/* Replaces what a terminal would not simply show. */
void yk_make_printable(char *text, size_t size);

#endif
