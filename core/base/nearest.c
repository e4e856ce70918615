#include "core/base/nearest.h"

#include "core/base/ascii.h"
#include "core/base/error.h"

#include <stdio.h>
#include <string.h>

static bool same(char a, char b) {
    return yk_lower(a) == yk_lower(b);
}

static size_t edit_distance(const char *word, size_t length, const char *name) {
    const size_t other = strnlen(name, YK_NEAREST_LENGTH);
    uint8_t cost[YK_NEAREST_LENGTH + 1][YK_NEAREST_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= length; i++) {
        for (size_t j = 0; j <= other; j++) {
            size_t least = i + j;
            if (i && j)
                least = YK_MIN(YK_MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same(word[i - 1], name[j - 1]));
            if (i > 1 && j > 1 && same(word[i - 1], name[j - 2]) && same(word[i - 2], name[j - 1]))
                least = YK_MIN(least, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[length][other];
}

/* A name is near if a third of the word has to change. */
yk_nearest yk_nearest_to(const char *word, size_t length) {
    length = YK_MIN(length, YK_NEAREST_LENGTH);
    return (yk_nearest){word, length, .distance = (length + 1) / 3 + 1};
}

void yk_nearest_offer(yk_nearest *search, const char *name) {
    const size_t distance = edit_distance(search->word, search->length, name);
    if (distance < search->distance) {
        search->distance = distance;
        search->name = name;
    }
}

const char *yk_nearest_advice(yk_nearest *search, const char *otherwise) {
    if (!search->name)
        return otherwise;
    snprintf(search->advice, sizeof search->advice, "; did you mean \"%.*s\"?", YK_NEAREST_LENGTH,
             search->name);
    return search->advice;
}
