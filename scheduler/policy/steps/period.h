/* Finding the step of a loop in a row of launches, each of which is a word. */
#ifndef YK_PERIOD_H
#define YK_PERIOD_H

#include <stddef.h>
#include <stdint.h>

enum { YK_LONGEST_ROW = 2048 };

/* From `start` on, the row repeats its next `length` words. */
typedef struct yk_period_found {
    size_t start, length;
} yk_period_found;

/* The shortest period that holds for the last three quarters of the row, and that comes at least
 * twice. Its length is 0 if there is none. The time is linear. */
yk_period_found yk_period_find(const uint64_t *words, size_t count);

#endif
