/* The digests under which things are stored. */
#ifndef YK_KEY_H
#define YK_KEY_H

#include <yoke/types.h>

typedef struct yk_key {
    uint64_t high, low;
} yk_key;

enum { YK_KEY_TEXT_SIZE = 33 };

/* Each call is one field, so ("ab", "c") and ("a", "bc") give different keys. Start from zero. */
void yk_key_add(yk_key *key, const void *bytes, size_t size);
void yk_key_add_integer(yk_key *key, uint64_t value);
/* NULL is the empty text. */
void yk_key_add_text(yk_key *key, const char *text);

void yk_key_print(yk_key key, char text[YK_KEY_TEXT_SIZE]);

/* Reads the digits with which the text starts. */
yk_key yk_key_parse(const char *text);

static inline bool yk_key_equal(yk_key first, yk_key second) {
    return first.high == second.high && first.low == second.low;
}

#endif
