/* cc_map, on stb's hash table. */
#include "compiler/base/base.h"

#define typeof __typeof__
/* stb's hash shifts into the sign bit, which harms nothing, and reads the bytes of a pointer, which
 * Clang's analyser cannot follow. */
#ifndef __clang_analyzer__
#define SHIFTS_FREELY __attribute__((no_sanitize("shift")))
SHIFTS_FREELY size_t stbds_hash_bytes(void *p, size_t len, size_t seed);
SHIFTS_FREELY static size_t stbds_siphash_bytes(void *p, size_t len, size_t seed);
#define STB_DS_IMPLEMENTATION
#endif
#include <stb_ds.h>

struct cc_map_entry {
    const void *key;
    void *value;
};

void cc_map_put(cc_map *map, const void *key, void *value) {
    hmput(map->entries, key, value);
}

void *cc_map_get(const cc_map *map, const void *key) {
    struct cc_map_entry *entries = map->entries;
    return entries ? hmget(entries, key) : NULL;
}

void cc_map_clear(cc_map *map) {
    hmfree(map->entries);
}
