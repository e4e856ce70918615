#include "backends/host/backlog.h"

#include "core/base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 2 * YK_BACKLOG_MAX_RECORD };

/* It precedes each record. A size of 0 says that the record is at the start of the next block. */
typedef struct header {
    alignas(16) size_t size;
} header;

struct yk_backlog_block {
    yk_backlog_block *next;
    alignas(YK_CACHE_LINE) char bytes[BLOCK_SIZE];
};

static header *header_at(const yk_backlog_cursor *cursor) {
    return (header *)(cursor->block->bytes + cursor->offset);
}

yoke_status yk_backlog_init(yk_backlog *backlog) {
    yk_backlog_block *block = aligned_alloc(YK_CACHE_LINE, sizeof *block);
    yk_backlog_block *spare = aligned_alloc(YK_CACHE_LINE, sizeof *spare);
    if (!block || !spare) {
        free(block);
        free(spare);
        return yk_out_of_memory();
    }
    block->next = NULL;
    /* A second block, so that a reader that has caught up always leaves one to reuse. */
    spare->next = block;
    *backlog = (yk_backlog){
        .writer.block = block, .oldest = spare, .reader.block = block, .reading = block};
    return YOKE_SUCCESS;
}

void yk_backlog_destroy(yk_backlog *backlog) {
    while (backlog->oldest) {
        yk_backlog_block *next = backlog->oldest->next;
        free(backlog->oldest);
        backlog->oldest = next;
    }
}

static bool begin_block(yk_backlog *backlog) {
    yk_backlog_block *block = backlog->oldest;
    if (block != backlog->reading)
        backlog->oldest = block->next;
    else
        block = aligned_alloc(YK_CACHE_LINE, sizeof *block);
    if (!block)
        return false;
    block->next = NULL;
    header_at(&backlog->writer)->size = 0;
    backlog->writer.block->next = block;
    backlog->writer.block = block;
    backlog->writer.offset = 0;
    return true;
}

/* Whole cache lines, so that the two threads never work in the same one. */
static size_t footprint(size_t size) {
    return (sizeof(header) + size + YK_CACHE_LINE - 1) / YK_CACHE_LINE * YK_CACHE_LINE;
}

void *yk_backlog_reserve(yk_backlog *backlog, size_t size) {
    if (backlog->writer.offset + footprint(size) + sizeof(header) > BLOCK_SIZE &&
        !begin_block(backlog))
        return NULL;
    return header_at(&backlog->writer) + 1;
}

void yk_backlog_publish(yk_backlog *backlog, size_t size) {
    size = footprint(size);
    header_at(&backlog->writer)->size = size;
    backlog->writer.offset += size;
    backlog->published = ++backlog->writer.count;
    /* The reader's cache has the lines ahead from their last use; fetch them before they stall. */
    const size_t end = YK_MIN(backlog->writer.offset + 2 * size, (size_t)BLOCK_SIZE);
    for (size_t at = backlog->writer.offset + size; at < end; at += YK_CACHE_LINE) {
#if defined(__x86_64__)
        __asm__("prefetchw %0" : : "m"(backlog->writer.block->bytes[at]));
#else
        __builtin_prefetch(backlog->writer.block->bytes + at, 1);
#endif
    }
}

void *yk_backlog_peek(yk_backlog *backlog, bool refresh) {
    if (refresh && backlog->reader.count == backlog->seen)
        backlog->seen = backlog->published;
    if (backlog->reader.count == backlog->seen)
        return NULL;
    if (!header_at(&backlog->reader)->size) {
        backlog->reader.block = backlog->reader.block->next;
        backlog->reader.offset = 0;
        backlog->reading = backlog->reader.block;
    }
    return header_at(&backlog->reader) + 1;
}

void yk_backlog_pop(yk_backlog *backlog) {
    backlog->reader.offset += header_at(&backlog->reader)->size;
    backlog->reader.count++;
}
