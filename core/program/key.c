#include "core/program/key.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void yk_key_add(yk_key *key, const void *bytes, size_t size) {
    const XXH128_hash_t field = XXH3_128bits(bytes, size);
    const uint64_t both[] = {key->high, key->low, field.high64, field.low64};
    const XXH128_hash_t next = XXH3_128bits(both, sizeof both);
    *key = (yk_key){next.high64, next.low64};
}

void yk_key_add_integer(yk_key *key, uint64_t value) {
    yk_key_add(key, &value, sizeof value);
}

void yk_key_add_text(yk_key *key, const char *text) {
    yk_key_add(key, text, text ? strlen(text) : 0);
}

void yk_key_print(yk_key key, char text[YK_KEY_TEXT_SIZE]) {
    snprintf(text, YK_KEY_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}

static uint64_t parse_half(const char *text) {
    char digits[YK_KEY_TEXT_SIZE / 2 + 1] = {0};
    memcpy(digits, text, sizeof digits - 1);
    return strtoull(digits, NULL, 16);
}

yk_key yk_key_parse(const char *text) {
    return (yk_key){parse_half(text), parse_half(text + YK_KEY_TEXT_SIZE / 2)};
}
