#include "scheduler/policy/tuning/candidates.h"

#include "core/base/error.h"

#include <math.h>
#include <string.h>

/* How much slower a group may be expected to be, for each step away from all that were tried. */
static const float curiosity = 0.06F;
static const float farthest = 3;
/* A group that is slower than this tells no more of its neighbours. */
static const double worst_cost = 0.5;

size_t yk_candidates_find(const yk_candidates *candidates, const size_t group[3]) {
    size_t index = 0;
    while (index < candidates->count &&
           memcmp(candidates->items[index].group, group, sizeof(size_t[3])) != 0)
        index++;
    return index;
}

static void add(yk_candidates *candidates, const yk_group_limits *limits, const size_t group[3]) {
    if (candidates->count == YK_MOST_CANDIDATES ||
        yk_candidates_find(candidates, group) < candidates->count)
        return;
    yk_candidate *candidate = &candidates->items[candidates->count++];
    *candidate = (yk_candidate){.group = {group[0], group[1], group[2]}};
    for (size_t d = 0; d < 3; d++) {
        candidate->place[d] = log2f((float)group[d]);
        candidate->place[3] += candidate->place[d];
    }
    const float multiple = log2f((float)limits->multiple);
    const float narrow = fmaxf(multiple - 1 - candidate->place[0], 0);
    const float odd_size = fmaxf(fabsf(candidate->place[3] - 8) - 0.5F, 0);
    candidate->doubt = 0.02F * narrow + 0.02F * odd_size;
}

static bool is_worth_trying(const yk_group_limits *limits, const yk_shape *shape,
                            const size_t group[3]) {
    for (size_t d = 0; d < 3; d++) {
        if (group[d] > 1 && group[d] / 2 >= shape->count[d])
            return false;
    }
    /* Narrower rows waste most of every memory transaction. */
    const size_t narrowest = YK_MIN(shape->count[0], shape->dimensions == 3 ? 4 : 2);
    return yk_group_allowed(limits, shape, group) && (limits->exact || group[0] >= narrowest) &&
           group[0] * group[1] * group[2] >= YK_MIN(limits->multiple, limits->max_size / 4);
}

void yk_candidates_list(const yk_group_limits *limits, const yk_shape *shape,
                        yk_candidates *candidates) {
    size_t group[3];
    candidates->count = 0;
    yk_default_group(limits, shape, group);
    add(candidates, limits, group);
    for (size_t x = limits->max_size; x > 0; x--) {
        /* A line has few powers of two, so there is time for the sizes halfway between them. */
        const size_t odd_part = x >> __builtin_ctzll(x);
        const bool between = odd_part == 3 && shape->dimensions == 1 && x % limits->multiple == 0;
        const bool divides = limits->exact && shape->count[0] % x == 0;
        if (odd_part != 1 && !between && !divides)
            continue;
        for (size_t y = 1; x * y <= limits->max_size; y *= 2) {
            for (size_t z = 1; x * y * z <= limits->max_size; z *= 2) {
                const size_t sides[3] = {x, y, z};
                if (is_worth_trying(limits, shape, sides))
                    add(candidates, limits, sides);
            }
        }
    }
}

/* Doubling one side, or one side at another's expense, is a step of 1. */
static float steps_between(const yk_candidate *first, const yk_candidate *second) {
    float sum = 0;
    for (size_t i = 0; i < 4; i++)
        sum += fabsf(first->place[i] - second->place[i]);
    return sum / 2;
}

static double promise(const yk_candidate *candidate, const yk_candidate *const *tried,
                      size_t tried_count, double best) {
    float nearest = farthest;
    double weights = 0;
    double sum = 0;
    for (size_t i = 0; i < tried_count; i++) {
        const float steps = steps_between(candidate, tried[i]);
        nearest = YK_MIN(nearest, steps);
        if (!tried[i]->known)
            continue;
        const double weight = 1 / ((double)(steps * steps * steps * steps) + 0.01);
        weights += weight;
        sum += weight * YK_MIN(tried[i]->cost - best, worst_cost);
    }
    return (double)(curiosity * nearest - candidate->doubt) - (weights > 0 ? sum / weights : 0);
}

size_t yk_candidates_next(const yk_candidates *candidates) {
    const yk_candidate *tried[YK_MOST_CANDIDATES];
    size_t tried_count = 0;
    double best = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const yk_candidate *candidate = &candidates->items[i];
        if (candidate->tried)
            tried[tried_count++] = candidate;
        if (candidate->known)
            best = YK_MIN(best, candidate->cost);
    }
    size_t next = 0;
    double most = -HUGE_VAL;
    for (size_t i = 1; i < candidates->count; i++) {
        if (candidates->items[i].tried)
            continue;
        const double value = promise(&candidates->items[i], tried, tried_count, best);
        if (value > most) {
            most = value;
            next = i;
        }
    }
    return next;
}
