/* The groups that are worth trying for a range, and which of them to try next. Pure. */
#ifndef YK_CANDIDATES_H
#define YK_CANDIDATES_H

#include "scheduler/policy/tuning/rule.h"

enum { YK_MOST_CANDIDATES = 320 };

typedef struct yk_candidate {
    size_t group[3];
    float place[4]; /* The logarithms of its sides and its size. */
    float doubt;    /* How seldom such a group is the best. */
    bool tried;
    bool known;
    double cost; /* Once known: the logarithm of its time over the default group's. */
} yk_candidate;

/* The first is the default group. */
typedef struct yk_candidates {
    size_t count;
    yk_candidate items[YK_MOST_CANDIDATES];
} yk_candidates;

void yk_candidates_list(const yk_group_limits *limits, const yk_shape *shape,
                        yk_candidates *candidates);

/* The untried one that promises most, given the costs known so far; 0 if all are tried. With no
 * cost known, successive answers cover the usual shapes evenly. */
size_t yk_candidates_next(const yk_candidates *candidates);

/* The same, among the neighbours of one. */
size_t yk_candidates_next_beside(const yk_candidates *candidates, size_t centre);

/* The index of the group; the count if it is not there. */
size_t yk_candidates_find(const yk_candidates *candidates, const size_t group[3]);

#endif
