/* What the client makes of the server's words, none of which it trusts. */
#include "backends/remote/link.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICK_MS = 100, LONGEST_BANNER = 300 };

/* Silence is counted in ticks that this thread was awake for: an application that sat in a debugger
 * has not lost its server. */
yoke_status yk_link_pause_receiving(void *data) {
    yk_link *link = data;
    for (uint64_t silent_ms = 0; silent_ms / 1000 < link->patience_seconds;) {
        struct pollfd files[] = {{link->alarm, POLLIN, 0},
                                 {link->in.file, POLLIN, 0},
                                 {link->command.errors, POLLIN, 0}};
        const uint64_t before_ms = yk_now_ns() / 1000000;
        poll(files, YK_COUNT(files), TICK_MS);
        if (files[0].revents)
            return YOKE_ERROR_STATE;
        if (files[2].revents)
            yk_remote_command_hear(&link->command);
        if (files[1].revents)
            return YOKE_SUCCESS;
        silent_ms += YK_MIN(yk_now_ns() / 1000000 - before_ms, (uint64_t)TICK_MS);
    }
    return yoke_fail(YOKE_ERROR_TIMEOUT, "the server has been silent for %" PRIu64 " s",
                     link->patience_seconds);
}

/* `text` has room for what else has arrived. */
static yoke_status refuse_banner(const yk_channel *in, char *text, size_t size) {
    const size_t more = YK_MIN(in->end - in->begin, LONGEST_BANNER - size);
    memcpy(text + size, in->buffer + in->begin, more);
    size += more;
    const char *greeting = memmem(text, size, YK_GREETING_START, strlen(YK_GREETING_START));
    size = greeting ? (size_t)(greeting - text) : size;
    while (size > 1 && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        size--;
    yk_make_printable(text, size);
    return yoke_fail(YOKE_ERROR_FORMAT,
                     "it printed \"%.*s\" where the greeting of `yoke serve` belongs. If that is a "
                     "login banner, or comes from a start-up file such as .bashrc, have it go to "
                     "standard error, or only to terminals",
                     (int)size, text);
}

yoke_status yk_link_greet(yk_link *link) {
    char own[YK_GREETING_SIZE];
    char heard[LONGEST_BANNER];
    const size_t start = strlen(YK_GREETING_START);
    size_t size = 0;
    yk_greeting(own);
    do {
        YK_TRY(yk_within(yk_channel_read(&link->in, &heard[size++], 1), "no server has answered"));
        if (size <= start && heard[size - 1] != own[size - 1])
            return refuse_banner(&link->in, heard, size);
    } while (heard[size - 1] != '\n' && size < sizeof own);
    if (size == strlen(own) && memcmp(heard, own, size) == 0)
        return YOKE_SUCCESS;
    if (heard[size - 2] == '\r')
        return yoke_fail(YOKE_ERROR_FORMAT, "a terminal is in the way and changes the bytes; leave "
                                            "out options such as -t and --pty");
    yk_make_printable(heard, size);
    return yoke_fail(YOKE_ERROR_FORMAT,
                     "the versions differ: the server is Yoke %.*s, and this is Yoke %.*s; install "
                     "the same at both ends",
                     (int)(size - 1 - start), heard + start, (int)(strlen(own) - 1 - start),
                     own + start);
}

/* The next three run under the lock. */

static yoke_status take_reply(yk_link *link, yk_reader *fields) {
    yk_call *call = yk_handles_read(&link->awaited, fields, YK_HANDLE_REQUEST);
    if (!call || call->answered)
        return yoke_fail(YOKE_ERROR_FORMAT, "it answers no request");
    call->bytes = yk_channel_take_message(&link->in);
    call->results = *fields;
    call->answered = true;
    return YOKE_SUCCESS;
}

/* A mark that came before a download's last bytes would pass for a result. */
static void *read_promise(yk_link *link, yk_reader *fields, yk_handle_kind kind) {
    yk_promise *promise = yk_handles_read(&link->awaited, fields, kind);
    fields->malformed |= promise && promise->place != promise->stream->reported;
    return promise;
}

static yoke_status take_mark(yk_link *link, yk_reader *fields) {
    yk_remote_mark *mark = read_promise(link, fields, YK_HANDLE_MARK);
    const uint64_t time_ns = yk_read_integer(fields, UINT64_MAX);
    const char *fault = yk_read_text(fields);
    YK_TRY(yk_message_check(fields));
    if (!fault && mark->promise.stream->incomplete)
        return yoke_fail(YOKE_ERROR_FORMAT, "it reports success after a download has failed");
    if (fault && !mark->released && !(mark->fault = strdup(fault)))
        return yk_out_of_memory();
    yk_handles_remove(&link->awaited, &mark->promise.handle);
    mark->promise.stream->reported++;
    mark->time_ns = time_ns;
    mark->reported = true;
    if (mark->released)
        free(mark);
    return YOKE_SUCCESS;
}

static yoke_status receive_rows(yk_channel *in, yk_download *download, size_t size) {
    for (size_t run = 0; size; size -= run, download->received += run) {
        char *row = yk_rows_at(&download->to, download->received, &run);
        run = YK_MIN(run, size);
        YK_TRY(yk_channel_read(in, row, run));
    }
    return YOKE_SUCCESS;
}

/* Drops the lock. Only this thread ends a download. */
static yoke_status take_data(yk_link *link, yk_reader *fields) {
    yk_download *download = read_promise(link, fields, YK_HANDLE_DOWNLOAD);
    const size_t missing = download ? yk_rows_size(&download->to) - download->received : 0;
    const size_t size = yk_read_integer(fields, missing);
    YK_TRY(yk_message_check(fields));
    pthread_mutex_unlock(&link->lock);
    const yoke_status status = receive_rows(&link->in, download, size);
    pthread_mutex_lock(&link->lock);
    if (status || (size && size < missing))
        return status;
    download->promise.stream->incomplete |= !size;
    download->promise.stream->reported++;
    yk_handles_remove(&link->awaited, &download->promise.handle);
    TAILQ_REMOVE(&link->downloads, download, next);
    free(download);
    if (link->uploads_wait)
        pthread_cond_signal(&link->posted);
    return YOKE_SUCCESS;
}

static yoke_status print_output(yk_reader *fields) {
    size_t size = 0;
    const char *text = yk_read_bytes(fields, &size);
    YK_TRY(yk_message_check(fields));
    if (size)
        fwrite(text, 1, size, stdout);
    fflush(stdout);
    return YOKE_SUCCESS;
}

static yoke_status take(yk_link *link, yk_message_kind kind, yk_reader *fields) {
    if (kind == YK_SAY_ALIVE)
        return yk_message_check(fields);
    if (kind == YK_SAY_OUTPUT)
        return print_output(fields);
    pthread_mutex_lock(&link->lock);
    yoke_status status = link->stopping;
    if (!status)
        status = kind == YK_SAY_REPLY  ? take_reply(link, fields)
                 : kind == YK_SAY_MARK ? take_mark(link, fields)
                                       : take_data(link, fields);
    pthread_mutex_unlock(&link->lock);
    if (kind != YK_SAY_DATA)
        pthread_cond_broadcast(&link->news);
    return status;
}

yoke_status yk_link_receive(yk_link *link) {
    for (;;) {
        yk_message_kind kind = YK_SAY_ALIVE;
        yk_reader fields;
        YK_TRY(yk_channel_receive(&link->in, YK_SAY_REPLY, YK_SAY_ALIVE, &kind, &fields));
        const yoke_status status = take(link, kind, &fields);
        if (status == YOKE_ERROR_FORMAT)
            yk_within(status, "the server's message of kind %d is malformed", (int)kind);
        YK_TRY(status);
    }
}
