/* Memory, text and failure in yoke-cc. It serves one request and exits, so it frees nothing, and a
 * failure ends it at once. */
#ifndef CC_BASE_H
#define CC_BASE_H

#include "core/base/array.h"
#include "core/base/error.h"

#include <stdio.h>
#include <string.h>

/* YOKE_ERROR_BUILD is a mistake in the source. YOKE_ERROR_UNSUPPORTED says what the machine lacks,
 * and refuses only the kernel whose code is being made. */
_Noreturn void cc_fail(yoke_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Fails with the library's message, unless the status is success. */
void cc_check(yoke_status status);

/* Sets what tells of a failure before the process ends. */
void cc_on_failure(void (*report)(yoke_status status, const char *message));

/* Zeroed, and never NULL. */
void *cc_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
#define CC_NEW(type, count) ((type *)cc_allocate(count, sizeof(type)))

char *cc_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

static inline bool cc_starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* A growing array. Start it from zero. */
#define CC_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define CC_PUSH(list, ...)                                                                         \
    do {                                                                                           \
        cc_check(YK_RESERVE((list).items, (list).capacity, (list).count + 1));                     \
        (list).items[(list).count] = __VA_ARGS__;                                                  \
        (list).count++;                                                                            \
    } while (0)

/* A map whose keys are addresses. Start it from zero. What was never put is NULL, or 0. */
typedef struct cc_map {
    struct cc_map_entry *entries;
} cc_map;

void cc_map_put(cc_map *map, const void *key, void *value);
void *cc_map_get(const cc_map *map, const void *key);
void cc_map_clear(cc_map *map);

static inline void cc_map_put_number(cc_map *map, const void *key, size_t number) {
    cc_map_put(map, key, (void *)number);
}

static inline size_t cc_map_get_number(const cc_map *map, const void *key) {
    return (size_t)cc_map_get(map, key);
}

#endif
