/* Memory that is all freed at once. A failure is remembered, so that a pass checks only once. */
#ifndef YK_ARENA_H
#define YK_ARENA_H

#include <yoke/types.h>

typedef struct yk_arena {
    struct yk_arena_block *blocks;
    size_t left; /* In the first block. */
    bool failed;
} yk_arena;

/* Zeroed memory, or NULL. */
void *yk_arena_take(yk_arena *arena, size_t size);

/* Never NULL: after a failure the text is empty. */
const char *yk_arena_print(yk_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

yoke_status yk_arena_status(const yk_arena *arena);
void yk_arena_clear(yk_arena *arena);

#endif
