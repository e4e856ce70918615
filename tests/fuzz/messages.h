/* Messages of a link from a fuzzer's input, in which sizes and handles at random would never be
 * accepted. A message is a byte for its kind, a byte for its number of words, and a byte for each
 * word; 255 is followed by a whole one. The kind 0 stands for words that have no head. */
#ifndef TEST_FUZZ_MESSAGES_H
#define TEST_FUZZ_MESSAGES_H

#include "backends/remote/messages.h"
#include "tests/fuzz/fuzz.h"

/* Appends the next message; false at the input's end. */
static inline bool fuzz_message(const uint8_t **next, const uint8_t *end, yk_writer *writer) {
    if (end - *next < 2)
        return false;
    const yk_message_kind kind = *(*next)++ % YK_MESSAGE_KINDS;
    const size_t start = kind ? yk_message_begin(writer, kind) : 0;
    for (size_t words = *(*next)++; words && *next < end; words--) {
        uint64_t word = *(*next)++;
        if (word == UINT8_MAX && (size_t)(end - *next) >= sizeof word) {
            memcpy(&word, *next, sizeof word);
            *next += sizeof word;
        }
        yk_write_integer(writer, word);
    }
    if (kind)
        yk_message_end(writer, start);
    return true;
}

#endif
