/* Copies and fills of bytes that are spread over several memories. Each run of them is done where
 * it is, so nothing is gathered. */
#ifndef YK_SCATTER_H
#define YK_SCATTER_H

#include "scheduler/route/node.h"

/* Sets the node's `expansion` to such runs, or its `space` if there is only one, or neither. */
yoke_status yk_consider_scatter(yk_node *node);

static inline bool yk_is_run(const yk_node *node) {
    return node->parent && node->parent->operation->kind == node->operation->kind;
}

#endif
