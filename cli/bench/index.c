#include "cli/bench/index.h"

#include "core/base/error.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { KEY_SIZE = 128 };

static uint64_t hash(const char *text) {
    return text ? XXH3_64bits(text, strlen(text)) : 0;
}

/* Names in a file have any length, so the key holds their hashes. */
static const char *key_of(const bench_result *result, unsigned match, char key[KEY_SIZE]) {
    const bool sized = match & BENCH_BY_SIZE;
    snprintf(key, KEY_SIZE, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64,
             hash(result->benchmark), hash(result->peer),
             match & BENCH_BY_DEVICE ? hash(result->device) : 0, sized ? hash(result->unit) : 0,
             sized ? result->size : 0);
    return key;
}

yoke_status bench_index_build(const json_t *document, unsigned match, bench_index *index) {
    *index = (bench_index){document, match, json_object()};
    for (size_t i = bench_result_count(document); index->places && i-- > 0;) {
        const bench_result result = bench_result_at(document, i);
        char key[KEY_SIZE];
        cli_json_put(&index->places, key_of(&result, match, key), json_integer((json_int_t)i));
    }
    return index->places ? YOKE_SUCCESS : yk_out_of_memory();
}

void bench_index_clear(bench_index *index) {
    json_decref(index->places);
    index->places = NULL;
}

size_t bench_index_place(const bench_index *index, const bench_result *like) {
    char key[KEY_SIZE];
    const json_t *place = json_object_get(index->places, key_of(like, index->match, key));
    return place ? (size_t)json_integer_value(place) : BENCH_NOWHERE;
}

bench_result bench_index_find(const bench_index *index, const char *device, const char *benchmark,
                              const char *peer) {
    const bench_result none = {.device = device,
                               .peer = peer,
                               .benchmark = benchmark,
                               .unit = "",
                               .status = BENCH_SKIPPED,
                               .message = ""};
    const size_t place = bench_index_place(index, &none);
    return place == BENCH_NOWHERE ? none : bench_result_at(index->document, place);
}

double bench_index_transfer(const bench_index *index, size_t from, size_t to) {
    return bench_index_find(index, bench_device_id(index->document, from), "device_to_device",
                            bench_device_id(index->document, to))
        .figure.median;
}
