/* The steps of a nest as a driver gets them. */
#ifndef YK_LISTING_H
#define YK_LISTING_H

#include "scheduler/graph/nest.h"

static inline size_t yk_listing_count(const yk_operation *nest) {
    return yk_is_merged(nest) ? 1 : nest->nest->graph.count;
}

/* One allocation, or NULL. It refers to the nest. `choices` has an entry for each step, and
 * `buffers` the memory of the nest's uses. Without the lock. */
yk_graph_node *yk_listing_make(const yk_operation *nest, const yk_group_choice *choices,
                               const yk_launch *buffers);

#endif
