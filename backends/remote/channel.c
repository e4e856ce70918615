#include "backends/remote/channel.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 20, GROWTH = 1 << 20, HEAD_SIZE = 16, QUOTED = 80 };

void yk_channel_init(yk_channel *channel, int file) {
    *channel = (yk_channel){.file = file};
    fcntl(file, F_SETPIPE_SZ, PIPE_SIZE);
}

void yk_channel_clear(yk_channel *channel) {
    free(channel->message);
}

/* After a call that moved nothing. Success means that it is worth another. */
static yoke_status recover(const yk_channel *channel, ssize_t result, short events) {
    if (result == 0 || errno == EPIPE || errno == ECONNRESET)
        return yoke_fail(YOKE_ERROR_DEVICE_LOST, "the link has closed");
    if (errno == EINTR)
        return YOKE_SUCCESS;
    if (errno != EAGAIN)
        return yoke_fail(YOKE_ERROR_FILE, "the link has failed: %s", strerror(errno));
    if (channel->pause)
        return channel->pause(channel->data);
    poll(&(struct pollfd){channel->file, events, 0}, 1, -1);
    return YOKE_SUCCESS;
}

yoke_status yk_channel_write(yk_channel *channel, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(channel->file, (const char *)bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else
            YK_TRY(recover(channel, count, POLLOUT));
    }
    return YOKE_SUCCESS;
}

/* Some memory cannot be lent, such as a driver's. */
yoke_status yk_channel_lend(yk_channel *channel, const void *bytes, size_t size) {
    struct iovec rest = {(void *)bytes, size};
    while (rest.iov_len) {
        const ssize_t count = vmsplice(channel->file, &rest, 1, SPLICE_F_NONBLOCK);
        if (count > 0)
            rest = (struct iovec){(char *)rest.iov_base + count, rest.iov_len - (size_t)count};
        else if (count < 0 && errno == EAGAIN)
            YK_TRY(recover(channel, count, POLLOUT));
        else
            break;
    }
    return yk_channel_write(channel, rest.iov_base, rest.iov_len);
}

yoke_status yk_channel_read(yk_channel *channel, void *bytes, size_t size) {
    for (char *next = bytes; size;) {
        size_t taken = YK_MIN(size, channel->end - channel->begin);
        if (taken) {
            memcpy(next, channel->buffer + channel->begin, taken);
            channel->begin += taken;
        } else {
            const bool direct = size >= sizeof channel->buffer;
            const ssize_t count = read(channel->file, direct ? next : channel->buffer,
                                       direct ? size : sizeof channel->buffer);
            if (count <= 0) {
                YK_TRY(recover(channel, count, POLLIN));
            } else if (direct) {
                taken = (size_t)count;
            } else {
                channel->begin = 0;
                channel->end = (size_t)count;
            }
        }
        next += taken;
        size -= taken;
    }
    return YOKE_SUCCESS;
}

void yk_make_printable(char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const unsigned char letter = (unsigned char)text[i];
        if (letter == '\r' || letter == '\t')
            text[i] = ' ';
        else if ((letter < ' ' && letter != '\n') || letter == 0x7F)
            text[i] = '?';
    }
}

static yoke_status refuse_head(const yk_channel *channel, const char head[HEAD_SIZE]) {
    char text[QUOTED];
    const size_t more = YK_MIN(channel->end - channel->begin, sizeof text - HEAD_SIZE);
    memcpy(mempcpy(text, head, HEAD_SIZE), channel->buffer + channel->begin, more);
    yk_make_printable(text, HEAD_SIZE + more);
    return yoke_fail(YOKE_ERROR_FORMAT, "something that is no message is in the stream: \"%.*s\"",
                     (int)(HEAD_SIZE + more), text);
}

yoke_status yk_channel_receive(yk_channel *channel, yk_message_kind first, yk_message_kind last,
                               yk_message_kind *kind, yk_reader *fields) {
    char head[HEAD_SIZE];
    YK_TRY(yk_channel_read(channel, head, sizeof head));
    yk_reader words = {head, sizeof head, false};
    *kind = (yk_message_kind)yk_read_integer(&words, last);
    const size_t size = yk_read_integer(&words, YK_LARGEST_MESSAGE);
    if (words.malformed || *kind < first)
        return refuse_head(channel, head);
    /* Memory is taken for bytes that arrive, and not for those that a size promises. */
    for (size_t done = 0, step = 0; done < size; done += step) {
        step = YK_MIN(size - done, (size_t)GROWTH);
        YK_TRY(YK_RESERVE(channel->message, channel->capacity, done + step));
        YK_TRY(yk_channel_read(channel, channel->message + done, step));
    }
    *fields = (yk_reader){channel->message, size, false};
    return YOKE_SUCCESS;
}

char *yk_channel_take_message(yk_channel *channel) {
    char *message = channel->message;
    channel->message = NULL;
    channel->capacity = 0;
    return message;
}
