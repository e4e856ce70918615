/* An unbounded queue of records from one thread at a time to one other. It takes no lock, and
 * allocates only while it grows. */
#ifndef YK_HOST_BACKLOG_H
#define YK_HOST_BACKLOG_H

#include "backends/host/thread_pool.h"

#include <stdalign.h>

enum { YK_BACKLOG_MAX_RECORD = 32 * 1024 };

typedef struct yk_backlog_block yk_backlog_block;

typedef struct yk_backlog_cursor {
    yk_backlog_block *block;
    size_t offset;
    uint64_t count; /* Of the records passed. */
} yk_backlog_cursor;

typedef struct yk_backlog {
    alignas(YK_CACHE_LINE) yk_backlog_cursor writer;
    yk_backlog_block *oldest; /* The blocks form a list, which the writer reuses from here. */
    alignas(YK_CACHE_LINE) _Atomic uint64_t published;
    alignas(YK_CACHE_LINE) yk_backlog_cursor reader;
    uint64_t seen; /* What the reader last found in `published`. */
    yk_backlog_block *_Atomic reading;
} yk_backlog;

yoke_status yk_backlog_init(yk_backlog *backlog);
void yk_backlog_destroy(yk_backlog *backlog);

/* Room for the next record, aligned to 16; NULL if there is no memory. It may then be published
 * with a smaller size. */
void *yk_backlog_reserve(yk_backlog *backlog, size_t size);
void yk_backlog_publish(yk_backlog *backlog, size_t size);

/* The oldest record, or NULL. Only with `refresh` does it look beyond those it saw last time. */
void *yk_backlog_peek(yk_backlog *backlog, bool refresh);
void yk_backlog_pop(yk_backlog *backlog);

#endif
