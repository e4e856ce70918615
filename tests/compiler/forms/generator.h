/* Random kernels full of what the rewrites look for: neighbours, guards, divisions, loops whose
 * bounds are arguments, and stores that a later load may see through another pointer. */
#ifndef FORMS_GENERATOR_H
#define FORMS_GENERATOR_H

#include "tests/support/test.h"

/* An item writes only its own cells of a, b and c. It has CELLS of each, which lie either a plane
 * apart or side by side. So the result is certain even if those three overlap, as long as they are
 * fewer than CELLS whole steps apart. `in` is only read, and has READ_ELEMENTS. */
enum {
    CELLS = 4,
    MOST_ITEMS = 4096,
    WRITTEN_ELEMENTS = 3 * CELLS * MOST_ITEMS,
    READ_ELEMENTS = 8 * MOST_ITEMS,
    GROUP_SIDE = 8 /* Of a kernel that observes its group. */
};

typedef struct settings {
    float weight;
    int32_t count, shift;
} settings;

/* The kernels `first` and `second` take: a, b, c, in, int *total, int nx, int ny, uint m, long
 * zero, short s, settings p, float f. */
enum { POINTERS = 5, PARAMETERS = 12 };

typedef struct random_program {
    char *source; /* From malloc. */
    size_t element_size;
    bool real, side_by_side, observes_group;
    bool has_rows; /* Loops that are too long to be unrolled whole. */
} random_program;

random_program generate_kernels(uint64_t seed);

#endif
