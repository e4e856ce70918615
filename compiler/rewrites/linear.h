/* What can be said of integers and addresses, given a form's premises: an interval, and a sum of
 * multiples of unknowns. Two addresses with the same multiples are a known distance apart. */
#ifndef CC_LINEAR_H
#define CC_LINEAR_H

#include "compiler/kernel.h"

enum { CC_MOST_MULTIPLES = 12 };

/* i32 (i32 axis): the number of a thread that runs several items, counted from 0. */
#define CC_THREAD "yk_thread"

typedef struct cc_multiple {
    const void *unknown; /* Only its identity counts. */
    uint64_t factor;
} cc_multiple;

/* The sum is the value, read as signed, modulo 2^64. */
typedef struct cc_linear {
    int64_t least, most;
    bool assumed; /* The sum, but never the interval, may rest on arithmetic that does not wrap. */
    uint64_t constant;
    size_t count;
    cc_multiple multiples[CC_MOST_MULTIPLES]; /* By unknown. */
    cc_value base; /* Of a pointer: what the sum is added to. It has no interval. */
} cc_linear;

/* Start it with only the form set. No instruction may be erased while it is in use. */
typedef struct cc_study {
    const yk_form *form;
    cc_map known;
    CC_LIST(cc_linear *) quotients;
} cc_study;

/* Of an integer or a pointer. Ask in the order of cc_in_order, which keeps recursion shallow. */
const cc_linear *cc_linear_of(cc_study *study, cc_value value);

/* Studies every integer and pointer, so that later changes to their uses do not show. */
void cc_study_all(cc_study *study, cc_values in_order);

/* A phi that grows by `step` in each pass, for as long as it stays below `limit`. */
typedef struct cc_counter {
    cc_value start;
    int64_t step, limit;
} cc_counter;

bool cc_is_counter(cc_value phi, cc_counter *counter);

/* The power of two, up to YK_FORM_ALIGNMENT, that divides the address less its constant. */
unsigned cc_known_alignment(const cc_kernel *kernel, const cc_linear *address);

/* Whether two differ by their constants alone. */
bool cc_are_parallel(const cc_linear *first, const cc_linear *second);

static inline bool cc_fits(const cc_linear *linear, unsigned bits) {
    return bits == 64 || (linear->least >= -(INT64_C(1) << (bits - 1)) &&
                          linear->most < INT64_C(1) << (bits - 1));
}

/* Whether it is proved that an addition, subtraction or product does not wrap. */
bool cc_cannot_wrap(cc_study *study, cc_value instruction);

#endif
