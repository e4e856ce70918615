#include "scheduler/policy/steps/contest.h"

#include <math.h>

/* A driver's graph is made in the first or the second run, so the third is the first that is fair.
 */
enum { FEWEST_RUNS = 3, MOST_RUNS = 6 };

static const double clear_factor = 1.25;
static const double least_gain = 0.03;

void yk_contest_start(yk_contest *contest, unsigned kept, unsigned untried) {
    *contest = (yk_contest){kept, untried, contest->round + 1, .best = {INFINITY, INFINITY}};
}

static void decide(yk_contest *contest, bool keep) {
    const unsigned tried = yk_contest_trying(contest);
    yk_contest_start(contest, contest->kept | (keep ? tried : 0), contest->untried & ~tried);
}

void yk_contest_skip(yk_contest *contest) {
    decide(contest, false);
}

/* Further runs start only once the first have shown that they are needed. */
yk_side yk_contest_next(const yk_contest *contest) {
    const yk_side side = contest->started[YK_SIDE_WITHOUT] < contest->started[YK_SIDE_WITH]
                             ? YK_SIDE_WITHOUT
                             : YK_SIDE_WITH;
    const bool close = contest->finished[0] >= FEWEST_RUNS && contest->finished[1] >= FEWEST_RUNS;
    return contest->started[side] < (close ? MOST_RUNS : FEWEST_RUNS) ? side : YK_SIDE_NEITHER;
}

/* One slow spell must not cost a rewrite its place, so it loses only after all its runs. */
void yk_contest_report(yk_contest *contest, unsigned round, yk_side side, double cost) {
    if (round != contest->round)
        return;
    contest->finished[side]++;
    if (cost > 0)
        contest->best[side] = fmin(contest->best[side], cost);
    const unsigned runs = contest->finished[contest->finished[1] < contest->finished[0]];
    const double with = contest->best[YK_SIDE_WITH];
    const double without = contest->best[YK_SIDE_WITHOUT];
    if (runs >= MOST_RUNS || (runs >= FEWEST_RUNS && with * clear_factor < without))
        decide(contest, with < (1 - least_gain) * without);
}
