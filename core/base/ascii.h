/* Letters and spaces as ASCII has them. <ctype.h> and strcasecmp follow the application's locale:
 * in Turkish the lower case of I is not i. isdigit and isxdigit are the same in every locale. */
#ifndef YK_ASCII_H
#define YK_ASCII_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline char yk_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline bool yk_is_space(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static inline bool yk_is_letter_or_digit(char letter) {
    return (yk_lower(letter) >= 'a' && yk_lower(letter) <= 'z') || (letter >= '0' && letter <= '9');
}

/* Whether the texts are equal but for case, in their first `length` bytes. */
static inline bool yk_same_start(const char *first, const char *second, size_t length) {
    for (size_t i = 0; i < length && (first[i] || second[i]); i++) {
        if (yk_lower(first[i]) != yk_lower(second[i]))
            return false;
    }
    return true;
}

static inline bool yk_same_word(const char *first, const char *second) {
    return yk_same_start(first, second, SIZE_MAX);
}

#endif
