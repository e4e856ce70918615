#include "core/language/arena.h"

#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 65536, ALIGNMENT = 8 };

struct yk_arena_block {
    struct yk_arena_block *next;
    char bytes[];
};

void *yk_arena_take(yk_arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->blocks || size > arena->left) {
        const size_t capacity = YK_MAX(size, (size_t)BLOCK_SIZE);
        struct yk_arena_block *block = calloc(1, sizeof *block + capacity);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->next = arena->blocks;
        arena->blocks = block;
        arena->left = capacity;
    }
    arena->left -= size;
    return arena->blocks->bytes + arena->left;
}

const char *yk_arena_print(yk_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = yk_arena_take(arena, size);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

yoke_status yk_arena_status(const yk_arena *arena) {
    return arena->failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

void yk_arena_clear(yk_arena *arena) {
    while (arena->blocks) {
        struct yk_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (yk_arena){0};
}
