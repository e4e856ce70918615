#include "scheduler/policy/steps/period.h"

/* The length less the longest border, as in Knuth, Morris and Pratt's search. */
static size_t shortest_period(const uint64_t *words, size_t count) {
    uint16_t borders[YK_LONGEST_ROW];
    size_t border = borders[0] = 0;
    for (size_t i = 1; i < count; i++) {
        while (border && words[i] != words[border])
            border = borders[border - 1];
        border += words[i] == words[border];
        borders[i] = (uint16_t)border;
    }
    return count - border;
}

yk_period_found yk_period_find(const uint64_t *words, size_t count) {
    size_t start = count / 4;
    const size_t length = shortest_period(words + start, count - start);
    while (start && words[start - 1] == words[start - 1 + length])
        start--;
    return count - start >= 2 * length ? (yk_period_found){start, length} : (yk_period_found){0};
}
