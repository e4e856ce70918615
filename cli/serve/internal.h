/* What the files of the server share.
 *
 * One thread reads the requests and carries them out in order; only it uses the handles. Each
 * stream has a thread that waits for its work and reports it. Each build has a thread, and one more
 * tells the client that the server is alive. */
#ifndef CLI_SERVE_INTERNAL_H
#define CLI_SERVE_INTERNAL_H

#include "backends/remote/channel.h"
#include "backends/remote/handles.h"
#include "cli/serve/server.h"
#include "core/base/error.h"
#include "core/device/device.h"

#include <limits.h>
#include <sys/queue.h>
#include <sys/types.h>

/* Bytes cross between the link and a device in chunks. */
enum { CHUNK_SIZE = 256 << 10, MOST_CHUNKS = 256, MOST_BUILDS = 16 };

typedef struct serve_chunk {
    struct serve_chunk *next;
    yk_memory memory;
} serve_chunk;

typedef struct serve_mark serve_mark;

typedef struct serve_device {
    struct server *server;
    yoke_device *device;
    const yk_backend *backend;
    yk_context *context; /* NULL until the client opens it. */
    bool peers[YK_MOST_REMOTE_DEVICES];
    _Atomic bool lost; /* Set after `fault`. Nothing more is issued. */
    char fault[YK_MESSAGE_SIZE / 4];
    size_t chunk_count;
    /* The rest is under the server's lock. */
    serve_chunk *idle_chunks;
    serve_mark *clock; /* The timed mark that was reported last, and its time. */
    uint64_t clock_ns;
} serve_device;

typedef struct serve_memory {
    yk_handle handle;
    serve_device *device;
    yk_memory memory;
    size_t size;
} serve_memory;

typedef struct serve_module {
    yk_handle handle;
    serve_device *device;
    yk_image image;
    yk_module *module;
    yk_function **functions; /* For each signature; NULL until the client asks for it. */
} serve_module;

typedef struct serve_stream {
    yk_handle handle;
    serve_device *device;
    yk_stream *stream; /* NULL if the device was lost. */
    yk_stream_role role;
    _Atomic size_t marks;
    size_t client_marks; /* Those that the client has not released. */
    pthread_t reporter;
    /* The rest is under the server's lock. */
    pthread_cond_t wake;
    STAILQ_HEAD(, serve_duty) duties;
    bool closing;
} serve_stream;

struct serve_mark {
    yk_handle handle;
    serve_stream *stream;
    yk_mark *mark; /* NULL if the device was lost. */
    bool timed;
    /* The rest is under the server's lock. */
    bool reported;
    bool sound; /* No work before it has failed. */
    size_t references;
};

typedef enum serve_duty_kind {
    DUTY_REPORT,  /* Tell the client when the mark is complete. */
    DUTY_FOLLOW,  /* Wait until another stream's mark has been reported. */
    DUTY_RECLAIM, /* The chunk is idle once the mark is complete. */
    DUTY_SEND     /* Likewise, but first send the bytes. Without any, give the download up. */
} serve_duty_kind;

/* It owns a reference to the mark, and the chunk. */
typedef struct serve_duty {
    STAILQ_ENTRY(serve_duty) next;
    serve_duty_kind kind;
    serve_mark *mark;
    serve_chunk *chunk;
    uint64_t download;
    const char *bytes; /* The chunk's, or else the allocation's own, which are then lent. */
    size_t size;
} serve_duty;

typedef struct server {
    serve_setup setup;
    serve_device *devices;
    yk_channel in;
    yk_handles handles;
    /* Counts the messages sent. A request may rest on one, so loading this orders its handler after
     * the work that was reported. */
    _Atomic uint64_t said;
    pthread_mutex_t speaking; /* Guards the next two. */
    yk_channel out;
    off_t forwarded; /* The bytes of `printed` that the client has. */
    pthread_mutex_t lock;
    pthread_cond_t change; /* A chunk is idle, a mark is reported, or a build has ended. */
    size_t builds;
    _Atomic size_t lent; /* Downloads that are sent straight from an allocation. */
} server;

/* Carries out a message. A failure is the client's breach of the rules, or the server's own end. */
typedef yoke_status serve_handler(server *self, yk_reader *fields);

/* speak.c */

/* Ends and sends a message that starts the writer, with `size` more bytes after it, and frees it.
 */
void serve_say(server *self, yk_writer *message, const void *bytes, size_t size);
/* Starts a reply with the status and this thread's message. */
yk_writer serve_reply(uint64_t request, yoke_status status);
void serve_forward_printed(server *self);
void serve_fail(const server *self, yoke_status status);

/* devices.c */

serve_handler serve_open, serve_free_memory, serve_peer;
/* An open device; if there is none, the reader is malformed. */
serve_device *serve_read_device(server *self, yk_reader *fields);
/* If the status is a failure, the device is lost, with this thread's message. */
yoke_status serve_check(serve_device *device, yoke_status status);
yoke_status serve_greet(server *self);

/* memory.c */

serve_handler serve_alloc, serve_free;
void serve_memory_destroy(serve_memory *memory);
/* Reads a memory and an offset, and gives how many bytes follow that. The number 0 is NULL. */
serve_memory *serve_read_place(server *self, yk_reader *fields, yk_memory *place, size_t *room);
/* Waits if all are busy. NULL if the device is lost. */
serve_chunk *serve_chunk_take(serve_device *device);
void serve_chunks_destroy(serve_device *device);

/* code.c */

serve_handler serve_load, serve_function, serve_unload, serve_launch;
void serve_module_destroy(serve_module *module);

/* build.c */

serve_handler serve_machine, serve_finish, serve_build;

/* files.c */

/* The client's included files, in a temporary folder that stands for the root of its own. */
typedef struct serve_files {
    char root[PATH_MAX]; /* Empty if there is none. */
    char **folders;      /* To search. */
    size_t folder_count;
} serve_files;

/* `packed` holds paths and contents. Paths that are not absolute start at `working_folder`. The
 * caller clears the files, also after a failure. */
yoke_status serve_files_unpack(yk_reader packed, const char *working_folder,
                               const yk_source *source, serve_files *files);
/* Makes the paths in a compiler's message the client's own. */
void serve_files_rename(const serve_files *files, char *text);
void serve_files_clear(serve_files *files);

/* transfer.c */

serve_handler serve_fill, serve_copy, serve_upload, serve_download;
/* Before anything that may change or free an allocation. */
void serve_await_lent(server *self);

/* stream.c */

serve_handler serve_stream_open, serve_stream_close, serve_add_mark, serve_await, serve_release;
void serve_stream_destroy(serve_stream *stream);
void serve_mark_forget(serve_mark *mark);
/* Has the reporter do this after all that is in the stream now. */
yoke_status serve_then(serve_stream *stream, serve_duty duty);

/* report.c */

void *serve_report(void *data);
/* Under the lock. */
void serve_mark_release(serve_mark *mark);

#endif
