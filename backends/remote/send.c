/* The thread that empties a link's outbox. Its signals are blocked, so a closed pipe is an error
 * and not the application's end. */
#include "backends/remote/link.h"
#include "core/base/error.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { PACKED_SIZE = 64 << 10 };

yoke_status yk_link_pause_sending(void *data) {
    const yk_link *link = data;
    struct pollfd files[] = {{link->alarm, POLLIN, 0}, {link->out.file, POLLOUT, 0}};
    poll(files, YK_COUNT(files), -1);
    return files[0].revents ? YOKE_ERROR_STATE : YOKE_SUCCESS;
}

static uintptr_t end_of(const yk_rows *rows) {
    size_t run = 0;
    return (uintptr_t)yk_rows_at(rows, yk_rows_size(rows) - 1, &run) + 1;
}

/* A stream is in order, so an upload may be of bytes that a download before it has yet to bring. */
static bool awaits_download(const yk_link *link, const yk_parcel *parcel) {
    const yk_download *download = NULL;
    TAILQ_FOREACH (download, &link->downloads, next) {
        if (download->promise.handle.number > parcel->upload_number)
            break;
        if ((uintptr_t)download->to.start < end_of(&parcel->upload) &&
            (uintptr_t)parcel->upload.start < end_of(&download->to))
            return true;
    }
    return false;
}

/* Long rows are lent: they cannot change before the server has read them and said so. */
static yoke_status send_rows(yk_channel *out, const yk_rows *rows) {
    char packed[PACKED_SIZE];
    size_t used = 0;
    for (size_t done = 0, run = 0; done < yk_rows_size(rows); done += run) {
        const char *row = yk_rows_at(rows, done, &run);
        if (run > sizeof packed - used) {
            YK_TRY(yk_channel_write(out, packed, used));
            used = 0;
        }
        if (run > sizeof packed) {
            YK_TRY(yk_channel_lend(out, row, run));
        } else {
            memcpy(packed + used, row, run);
            used += run;
        }
    }
    return yk_channel_write(out, packed, used);
}

static yoke_status send_parcel(yk_link *link, const yk_parcel *parcel) {
    YK_TRY(yk_channel_write(&link->out, parcel->messages.bytes, parcel->messages.size));
    if (!parcel->upload.start)
        return YOKE_SUCCESS;
    pthread_mutex_lock(&link->lock);
    while ((link->uploads_wait = !link->stopping && awaits_download(link, parcel)))
        pthread_cond_wait(&link->posted, &link->lock);
    const yoke_status status = link->stopping;
    pthread_mutex_unlock(&link->lock);
    return status ? status : send_rows(&link->out, &parcel->upload);
}

void *yk_link_send(void *data) {
    yk_link *link = data;
    pthread_mutex_lock(&link->lock);
    while (!link->stopping) {
        yk_parcel *parcel = STAILQ_FIRST(&link->outbox);
        if (!parcel) {
            pthread_cond_wait(&link->posted, &link->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&link->outbox, next);
        if (parcel == link->open)
            link->open = NULL;
        pthread_mutex_unlock(&link->lock);
        const yoke_status status = send_parcel(link, parcel);
        free(parcel->messages.bytes);
        free(parcel);
        pthread_mutex_lock(&link->lock);
        if (status)
            yk_link_stop(link, status);
    }
    pthread_mutex_unlock(&link->lock);
    return NULL;
}
