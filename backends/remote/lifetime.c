/* Opening and closing a link. */
#include "backends/remote/link.h"
#include "core/base/environment.h"
#include "core/base/message.h"
#include "core/base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    SILENCE_SECONDS = 10,
    START_SECONDS = 120,
    /* For a command whose output has ended to say why, and for one that is still talking. */
    LAST_WORDS_MS = 2000,
    INTERRUPTED_MS = 50
};

static void destroy(yk_link *link) {
    for (yk_parcel *parcel = NULL; (parcel = STAILQ_FIRST(&link->outbox));) {
        STAILQ_REMOVE_HEAD(&link->outbox, next);
        free(parcel->messages.bytes);
        free(parcel);
    }
    for (int kind = YK_HANDLE_MARK; kind <= YK_HANDLE_DOWNLOAD; kind++) {
        for (yk_handle *left = NULL; (left = yk_handles_any(&link->awaited, kind));) {
            yk_handles_remove(&link->awaited, left);
            free(left);
        }
    }
    if (link->alarm >= 0)
        close(link->alarm);
    yk_channel_clear(&link->in);
    pthread_mutex_destroy(&link->lock);
    pthread_cond_destroy(&link->news);
    pthread_cond_destroy(&link->posted);
    free(link);
}

static yoke_status end_command(yk_link *link, yoke_status status) {
    yk_remote_command_end(&link->command,
                          status == YOKE_ERROR_DEVICE_LOST ? LAST_WORDS_MS : INTERRUPTED_MS);
    return yk_within(status == YOKE_ERROR_TIMEOUT ? YOKE_ERROR_DEVICE_LOST : status, "`%s`",
                     link->command.name);
}

yoke_status yk_link_abandon(yk_link *link, yoke_status status) {
    status = end_command(link, status);
    destroy(link);
    return status;
}

static yoke_status read_seconds(yk_variable variable, uint64_t *seconds) {
    YK_TRY(yk_env_size(variable, seconds));
    *seconds = *seconds ? YK_MIN(*seconds, UINT32_MAX) : UINT32_MAX;
    return YOKE_SUCCESS;
}

static yoke_status meet(yk_link *link, yk_reader *devices) {
    yk_channel_init(&link->in, link->command.output);
    yk_channel_init(&link->out, link->command.input);
    link->in.pause = yk_link_pause_receiving;
    link->out.pause = yk_link_pause_sending;
    link->in.data = link->out.data = link;
    YK_TRY(yk_link_greet(link));
    yk_message_kind kind = YK_SAY_DEVICES;
    return yk_channel_receive(&link->in, kind, kind, &kind, devices);
}

yoke_status yk_link_open(const char *command, yk_link **link, yk_reader *devices) {
    uint64_t start_seconds = START_SECONDS;
    uint64_t silence_seconds = SILENCE_SECONDS;
    YK_TRY(read_seconds(YK_ENV_REMOTE_START_SECONDS, &start_seconds));
    YK_TRY(read_seconds(YK_ENV_REMOTE_SILENCE_SECONDS, &silence_seconds));
    yk_link *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_link){.alarm = eventfd(0, EFD_CLOEXEC),
                      .patience_seconds = start_seconds,
                      .references = 1,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .news = PTHREAD_COND_INITIALIZER,
                      .posted = PTHREAD_COND_INITIALIZER,
                      .outbox = STAILQ_HEAD_INITIALIZER(made->outbox),
                      .downloads = TAILQ_HEAD_INITIALIZER(made->downloads)};
    yoke_status status = made->alarm < 0
                             ? yoke_fail(YOKE_ERROR_FILE, "eventfd: %s", strerror(errno))
                             : yk_remote_command_start(command, &made->command);
    if (status) {
        destroy(made);
        return status;
    }
    status = meet(made, devices);
    if (status == YOKE_ERROR_TIMEOUT)
        yoke_fail(status, "%s; if it needs longer to start, raise YOKE_REMOTE_START_SECONDS",
                  yoke_last_error());
    if (status)
        return yk_link_abandon(made, status);
    made->patience_seconds = silence_seconds;
    *link = made;
    return YOKE_SUCCESS;
}

/* The receiver's thread, which outlasts the sender's and has the last word. */
static void *attend(void *data) {
    yk_link *link = data;
    yoke_status status = yk_thread_start(&link->sender, "yoke-send", yk_link_send, link);
    const bool has_sender = !status;
    if (has_sender)
        status = yk_link_receive(link);
    pthread_mutex_lock(&link->lock);
    yk_link_stop(link, status);
    status = yoke_fail(link->stopping, "%s", link->failure);
    pthread_mutex_unlock(&link->lock);
    if (has_sender)
        pthread_join(link->sender, NULL);
    end_command(link, status);
    pthread_mutex_lock(&link->lock);
    snprintf(link->failure, sizeof link->failure, "%s", yoke_last_error());
    link->broken = true;
    pthread_cond_broadcast(&link->news);
    pthread_mutex_unlock(&link->lock);
    return NULL;
}

yoke_status yk_link_run(yk_link *link) {
    return yk_thread_start(&link->receiver, "yoke-receive", attend, link);
}

/* A server that is told to end closes its output, which ends the receiver. One whose driver hangs
 * is not waited for. */
void yk_link_release(yk_link *link) {
    if (--link->references)
        return;
    yk_message saved;
    yk_message_save(&saved);
    yk_link_tell(link, YK_DO_END, 0);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += SILENCE_SECONDS;
    if (pthread_timedjoin_np(link->receiver, NULL, &deadline) != 0) {
        pthread_mutex_lock(&link->lock);
        yk_link_stop(link, YOKE_ERROR_TIMEOUT);
        pthread_mutex_unlock(&link->lock);
        pthread_join(link->receiver, NULL);
    }
    destroy(link);
    yk_message_restore(&saved, YOKE_SUCCESS);
}
