/* The name that a misspelt word was most likely meant to be. */
#ifndef YK_NEAREST_H
#define YK_NEAREST_H

#include <stddef.h>

/* Longer words and names are compared by their starts. */
enum { YK_NEAREST_LENGTH = 63 };

typedef struct yk_nearest {
    const char *word;
    size_t length;
    const char *name; /* NULL while no name is near enough. */
    size_t distance;  /* Letters to add, drop, replace or swap; their case does not count. */
    char advice[YK_NEAREST_LENGTH + sizeof "; did you mean \"\"?"];
} yk_nearest;

/* The word need not end at `length`. It and the names must outlive the search. */
yk_nearest yk_nearest_to(const char *word, size_t length);

/* Of two names that are equally near, the first stays. */
void yk_nearest_offer(yk_nearest *search, const char *name);

/* The end of a message: `; did you mean "NAME"?`, or `otherwise` if no name was near. */
const char *yk_nearest_advice(yk_nearest *search, const char *otherwise);

#endif
