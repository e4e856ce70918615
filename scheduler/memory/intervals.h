/* A set of bytes, as intervals that neither overlap nor touch. Zero is the empty set. Every range
 * that is given to these functions is [begin, end), and not empty. */
#ifndef YK_INTERVALS_H
#define YK_INTERVALS_H

#include "scheduler/base/tree.h"

typedef struct yk_run {
    yk_tree_node node;
    size_t begin, end;
} yk_run;

typedef struct yk_intervals {
    yk_tree runs;
} yk_intervals;

static inline yk_run *yk_run_at(const yk_tree_node *node) {
    return YK_OWNER(node, yk_run, node);
}

static inline bool yk_intervals_empty(const yk_intervals *set) {
    return !set->runs.root;
}

/* Whether the set has the byte at `begin`. `*end` is lowered to where that answer stops holding. */
bool yk_intervals_have(const yk_intervals *set, size_t begin, size_t *end);

static inline bool yk_intervals_cover(const yk_intervals *set, size_t begin, size_t end) {
    const yk_run *root = yk_run_at(set->runs.root);
    size_t reached = end;
    return (root && root->begin <= begin && end <= root->end) ||
           (yk_intervals_have(set, begin, &reached) && reached == end);
}

static inline bool yk_intervals_meet(const yk_intervals *set, size_t begin, size_t end) {
    size_t reached = end;
    return !yk_intervals_empty(set) && (yk_intervals_have(set, begin, &reached) || reached < end);
}

yoke_status yk_intervals_add(yk_intervals *set, size_t begin, size_t end);
yoke_status yk_intervals_remove(yk_intervals *set, size_t begin, size_t end);
void yk_intervals_clear(yk_intervals *set);

#endif
