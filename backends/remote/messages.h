/* What a client and `yoke serve` say to each other.
 *
 * The server starts with a greeting, which is a line of text, and the client is silent until then.
 * All that follows is messages: a word for the kind, a word for the size, and fields as in
 * core/program/record.h. The client gives each object a number that it never uses again, so it need
 * not wait to hear of one. A request marked "?" starts with such a number too, and gets a REPLY.
 * The others get none: if one fails, its device is lost, and the marks that follow say why. */
#ifndef YK_REMOTE_MESSAGES_H
#define YK_REMOTE_MESSAGES_H

#include "core/backend.h"
#include "core/program/record.h"

typedef enum yk_message_kind {
    /* From the client. */
    YK_ASK_OPEN = 1,    /* ? device -> streams, needs_flush, nanoseconds taken */
    YK_ASK_FREE_MEMORY, /* ? device -> bytes */
    YK_ASK_PEER,        /* ? device, source device -> whether it is one */
    YK_ASK_MACHINE,     /* ? device, source, hardware -> hardware */
    YK_ASK_FINISH,      /* ? device, source, image -> image */
    YK_ASK_BUILD,       /* ? device, source, included files -> image */
    YK_ASK_ALLOC,       /* ? device, memory, kind, size -> address */
    YK_ASK_LOAD,        /* ? device, module, image -> limits, if it has only one kernel */
    YK_ASK_FUNCTION,    /* ? module, index -> limits */
    YK_DO_FREE,         /* memory */
    YK_DO_UNLOAD,       /* module */
    YK_DO_STREAM_OPEN,  /* device, stream, role */
    YK_DO_STREAM_CLOSE, /* stream */
    YK_DO_LAUNCH,       /* stream, module, index, range, values */
    YK_DO_FILL,         /* stream, memory, offset, size, pattern */
    YK_DO_COPY,         /* stream, extent, end, end. An end is memory, offset and two pitches. */
    YK_DO_UPLOAD,       /* stream, extent, end. The bytes follow the message, without gaps. */
    YK_DO_DOWNLOAD,     /* stream, extent, end, download */
    YK_DO_MARK,         /* stream, mark, timed */
    YK_DO_AWAIT,        /* stream, mark */
    YK_DO_RELEASE,      /* mark */
    YK_DO_END,          /* 0 */
    /* From the server. */
    YK_SAY_DEVICES, /* count, each one's JSON. It is the first message. */
    YK_SAY_REPLY,   /* request, status, message or nothing, results */
    YK_SAY_MARK,    /* mark, nanoseconds on its device's clock, message of a fault or nothing */
    YK_SAY_DATA,    /* download, size. The next bytes follow the message; with 0, none ever will. */
    YK_SAY_OUTPUT,  /* what kernels have printed */
    YK_SAY_ALIVE,
    YK_MESSAGE_KINDS
} yk_message_kind;

/* The largest message holds the largest image. */
#define YK_LARGEST_MESSAGE (YOKE_MAX_BINARY_SIZE + ((size_t)64 << 20))

enum { YK_ALIVE_EVERY_MS = 250, YK_MOST_REMOTE_DEVICES = 256, YK_GREETING_SIZE = 160 };

/* A greeting is these words, then the version and what else both ends must agree on, and a newline.
 */
#define YK_GREETING_START "yoke serve "
void yk_greeting(char text[YK_GREETING_SIZE]);

/* Appends a message's head, and returns where it is, for yk_message_end to put the size there. */
size_t yk_message_begin(yk_writer *writer, yk_message_kind kind);
void yk_message_end(yk_writer *writer, size_t start);

/* Fails unless the fields were sound and there are no more. */
yoke_status yk_message_check(const yk_reader *reader);

void yk_limits_write(yk_writer *writer, const yk_function_limits *limits);
yk_function_limits yk_limits_read(yk_reader *reader);

/* A launch without its function and values. One that breaks the rules of yk_launch is malformed. */
void yk_shape_write(yk_writer *writer, const yk_launch *launch);
void yk_shape_read(yk_reader *reader, yk_launch *launch);

#endif
