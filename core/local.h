/* Where a launch's sized local arguments lie in a group's local memory. */
#ifndef YK_LOCAL_H
#define YK_LOCAL_H

#include "core/base/error.h"

enum { YK_LEAST_LOCAL_ALIGNMENT = 16, YK_MOST_LOCAL_ALIGNMENT = 128 };

/* Gives the argument its offset, and adds it to the total. No type in an array of this size can
 * need more alignment than the size has. */
static inline uint64_t yk_place_local(size_t size, size_t *total) {
    const size_t natural = YK_MAX(size & (~size + 1), (size_t)YK_LEAST_LOCAL_ALIGNMENT);
    const size_t offset = *total + -*total % YK_MIN(natural, (size_t)YK_MOST_LOCAL_ALIGNMENT);
    *total = offset + size;
    return offset;
}

#endif
