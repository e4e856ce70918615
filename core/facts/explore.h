/* The search through a situation: it cuts the items and passes into pieces, in each of which an
 * access has an offset that is a plain sum (linear.h). */
#ifndef YK_EXPLORE_H
#define YK_EXPLORE_H

#include "core/facts/footprint.h"
#include "core/facts/linear.h"

/* An access, in a piece where it may happen. */
typedef struct yk_sighting {
    const yk_kernel_access *access;
    const yk_piece *piece; /* Its first three variables are the global ids, less the offsets. */
    yk_sum offset;
    yk_wide size; /* The greatest, and never 0. */
    bool certain; /* It happens at every point of the piece, with this offset and size. */
} yk_sighting;

typedef struct yk_visitor {
    bool whole_ids; /* Never cut the range of items, so that offsets stay in terms of the ids. */
    /* Whether an access is of interest. It is asked again after each sighting. */
    bool (*wants)(void *data, const yk_kernel_access *access);
    yoke_status (*sees)(void *data, const yk_sighting *sighting);
    void *data;
} yk_visitor;

/* Whatever a wanted access does in the situation is in some sighting. */
yoke_status yk_explore(const yk_situation *situation, const yk_visitor *visitor);

#endif
