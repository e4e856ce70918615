/* The client's end of a link. Callers put messages into an outbox and never wait for the link. One
 * thread sends them (send.c), and another acts on what the server says (receive.c). */
#ifndef YK_REMOTE_LINK_H
#define YK_REMOTE_LINK_H

#include "backends/remote/channel.h"
#include "backends/remote/command.h"
#include "backends/remote/handles.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum { YK_FAILURE_SIZE = 1024 };

/* The client's memory at one end of a copy. Its bytes cross the link in the order of their rows. */
typedef struct yk_rows {
    char *start;
    size_t row_pitch, slice_pitch;
    size_t extent[3];
} yk_rows;

static inline size_t yk_rows_size(const yk_rows *rows) {
    return rows->extent[0] * rows->extent[1] * rows->extent[2];
}

/* Where the byte with this number lies, and how many follow it in its row. */
static inline char *yk_rows_at(const yk_rows *rows, size_t number, size_t *run) {
    const size_t row = number / rows->extent[0];
    *run = rows->extent[0] - number % rows->extent[0];
    return rows->start + row / rows->extent[1] * rows->slice_pitch +
           row % rows->extent[1] * rows->row_pitch + number % rows->extent[0];
}

/* Messages, and then perhaps the bytes of an upload, which are read only when their turn comes. */
typedef struct yk_parcel {
    STAILQ_ENTRY(yk_parcel) next;
    yk_writer messages;
    yk_rows upload;         /* `start` is NULL if there is none. */
    uint64_t upload_number; /* Downloads with lower numbers were issued before it. */
} yk_parcel;

/* What the link knows of a stream: the marks and downloads that the server has yet to report. */
typedef struct yk_arrears {
    uint64_t issued, reported;
    bool incomplete; /* A download was given up, so every later mark must tell of a fault. */
} yk_arrears;

/* A mark or a download. The server reports those of one stream in order. */
typedef struct yk_promise {
    yk_handle handle;
    yk_arrears *stream;
    uint64_t place; /* The stream's `issued` before it. */
} yk_promise;

typedef struct yk_download {
    yk_promise promise;
    TAILQ_ENTRY(yk_download) next;
    yk_rows to;
    size_t received;
} yk_download;

typedef struct yk_remote_mark {
    yk_promise promise;
    struct yk_link *link;
    atomic_bool reported; /* Set after the next two. */
    uint64_t time_ns;
    char *fault;
    bool released; /* It is then freed once it is reported. */
} yk_remote_mark;

typedef struct yk_call {
    yk_handle handle;
    bool answered;
    char *bytes;
    yk_reader results;
} yk_call;

typedef struct yk_link {
    yk_remote_command command;
    yk_channel in, out;
    int alarm; /* An eventfd that is readable once both threads are to stop. */
    pthread_t sender, receiver;
    uint64_t patience_seconds; /* How long the server may be silent. */
    atomic_size_t references;
    _Atomic uint64_t last_number;

    pthread_mutex_t lock;  /* Guards the rest. */
    pthread_cond_t news;   /* Something was reported, or the link is broken. */
    pthread_cond_t posted; /* For the sender. */
    STAILQ_HEAD(, yk_parcel) outbox;
    yk_parcel *open;      /* The last of the outbox, while it takes more messages. */
    size_t message_start; /* In that. */
    yk_writer discarded;  /* Takes the message once nothing more is sent. */
    TAILQ_HEAD(, yk_download) downloads;
    bool uploads_wait; /* The sender waits for one of those. */
    yk_handles awaited;
    yoke_status stopping; /* The first failure, of which `failure` is the message. */
    /* Both threads have let go of the application's memory, and `failure` is final. */
    atomic_bool broken;
    char failure[YK_FAILURE_SIZE];
} yk_link;

/* Starts the command, and gives the fields of the server's first message. The caller then calls
 * yk_link_run or yk_link_abandon. After a failure there is no link. */
yoke_status yk_link_open(const char *command, yk_link **link, yk_reader *devices);
yoke_status yk_link_run(yk_link *link);
/* Ends the command because of the present failure, and returns that with the command's words. */
yoke_status yk_link_abandon(yk_link *link, yoke_status status);
/* The last reference ends the server. */
void yk_link_release(yk_link *link);

static inline uint64_t yk_link_new_number(yk_link *link) {
    return ++link->last_number;
}

/* Takes the lock, and starts a message. Between these two the caller writes its fields, and may use
 * what the lock guards. */
yk_writer *yk_link_begin(yk_link *link, yk_message_kind kind);
yoke_status yk_link_post(yk_link *link);

/* Between those two: the server's answer to the message is to find this object. If that fails, the
 * link stops, and the object stays the caller's. */
bool yk_link_expect(yk_link *link, yk_handle *handle);

/* A message of one field. */
void yk_link_tell(yk_link *link, yk_message_kind kind, uint64_t number);

/* The same for a request. yk_link_await gives the server's status and message, and after a success
 * the call has results to read. yk_link_conclude follows in any case, and passes on the status; if
 * the results were malformed, the link is lost. */
yk_writer *yk_link_ask(yk_link *link, yk_message_kind kind, yk_call *call);
yoke_status yk_link_await(yk_link *link, yk_call *call);
yoke_status yk_link_conclude(yk_link *link, yk_call *call, yoke_status status);

/* YOKE_ERROR_DEVICE_LOST, with the reason. Only once the link is broken. */
yoke_status yk_link_lost(const yk_link *link);

/* Under the lock: has both threads stop, with the present message unless there is an earlier one.
 */
void yk_link_stop(yk_link *link, yoke_status status);

/* send.c */

void *yk_link_send(void *data);
yoke_status yk_link_pause_sending(void *data);

/* receive.c */

yoke_status yk_link_greet(yk_link *link);
/* Returns only with a failure. */
yoke_status yk_link_receive(yk_link *link);
yoke_status yk_link_pause_receiving(void *data);

#endif
