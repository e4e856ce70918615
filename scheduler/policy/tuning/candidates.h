/* The forms and groups that are worth trying for a range, and what to expect of each. Pure. */
#ifndef YK_CANDIDATES_H
#define YK_CANDIDATES_H

#include "scheduler/policy/tuning/rule.h"

enum { YK_MOST_LAYOUTS = 20, YK_MOST_GROUPS = 112 };

/* A way to run a kernel. */
typedef struct yk_candidate {
    bool rewritten; /* It is a form, and not the plain kernel. */
    yk_layout layout;
    uint16_t group[3]; /* All 0 where the launch dictates it. */
} yk_candidate;

/* What may be varied. */
typedef struct yk_freedom {
    bool groups, forms, layouts;
} yk_freedom;

/* Every layout in every group. A candidate's index is its layout's times `group_count`, plus its
 * group's. The first layout stands for the plain kernel. */
typedef struct yk_candidates {
    yk_group_limits limits;
    yk_shape shape;
    size_t layout_count, group_count;
    yk_layout layouts[YK_MOST_LAYOUTS];
    float doubts[YK_MOST_LAYOUTS]; /* What each layout usually costs, against the plain kernel. */
    uint16_t groups[YK_MOST_GROUPS][3];
} yk_candidates;

/* `first` is listed whatever it is. */
void yk_candidates_list(const yk_group_limits *limits, const yk_shape *shape, yk_freedom freedom,
                        const yk_candidate *first, yk_candidates *candidates);

static inline size_t yk_candidates_count(const yk_candidates *candidates) {
    return candidates->layout_count * candidates->group_count;
}

yk_candidate yk_candidate_at(const yk_candidates *candidates, size_t index);

/* The count if it is not there. */
size_t yk_candidates_find(const yk_candidates *candidates, const yk_candidate *candidate);

/* A cost is the logarithm of a ratio of times. This is the one to expect before any is measured,
 * give or take a constant. */
float yk_candidate_guess(const yk_candidates *candidates, size_t index);

/* For each candidate: the covariance of its cost with this one's. */
void yk_candidates_likeness(const yk_candidates *candidates, size_t index, float *covariances);

#endif
