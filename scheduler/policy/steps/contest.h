/* Which rewrites a step keeps. Each is tried in turn, on top of those that have won so far: runs
 * with and without it alternate, and their best times decide. */
#ifndef YK_CONTEST_H
#define YK_CONTEST_H

#include <stdbool.h>

typedef enum yk_side { YK_SIDE_WITH, YK_SIDE_WITHOUT, YK_SIDE_NEITHER } yk_side;

/* Rewrites are bits. */
typedef struct yk_contest {
    unsigned kept;
    unsigned untried; /* The lowest is being tried. */
    unsigned round;   /* Rises whenever those two change. */
    unsigned started[2], finished[2];
    double best[2];
} yk_contest;

void yk_contest_start(yk_contest *contest, unsigned kept, unsigned untried);

static inline unsigned yk_contest_trying(const yk_contest *contest) {
    return contest->untried & -contest->untried;
}

/* For a rewrite that changes nothing. */
void yk_contest_skip(yk_contest *contest);

/* The side to time next; neither if enough runs have started. The caller counts it as started. */
yk_side yk_contest_next(const yk_contest *contest);

/* A run that started in this round. A failed one has a cost of 0. */
void yk_contest_report(yk_contest *contest, unsigned round, yk_side side, double cost);

#endif
