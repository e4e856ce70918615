#include "scheduler/policy/tuning/candidates.h"

#include "core/base/error.h"

#include <math.h>
#include <string.h>

/* A candidate promises what its measured neighbours cost, less its doubt, plus a bonus for being
 * far from all that were tried. These are logarithms of times, for each step. */
static const float curiosity = 0.03F;
static const float doubt_per_step = 0.02F;
static const float farthest = 3;
/* A group that is slower than this tells no more of its neighbours. */
static const double worst_cost = 0.6;

size_t yk_candidates_find(const yk_candidates *candidates, const size_t group[3]) {
    size_t index = 0;
    while (index < candidates->count &&
           memcmp(candidates->items[index].group, group, sizeof(size_t[3])) != 0)
        index++;
    return index;
}

static float doubt_of(const yk_group_limits *limits, const yk_candidate *candidate) {
    const float *place = candidate->place;
    const float row = log2f((float)limits->multiple);
    /* The kernel walks through memory along some dimension, most likely the first, and the best
     * group is long in it. */
    const float other = fmaxf(place[1], place[2]);
    const float shortness = fminf(fmaxf(row - place[0], 0), 0.5F + fmaxf(row - other, 0));
    const float odd_size = fmaxf(fabsf(place[3] - log2f((float)limits->usual_size)) - 0.5F, 0);
    const size_t size = candidate->group[0] * candidate->group[1] * candidate->group[2];
    const size_t idle = limits->items_per_unit % size;
    const float idle_share = idle ? (float)idle / (float)limits->items_per_unit : 0;
    return doubt_per_step * (shortness + odd_size / 2 + idle_share);
}

/* Not if half of a side would cover the range, or the group is less than a sub-group. */
static bool is_worth_trying(const yk_group_limits *limits, const yk_shape *shape,
                            const size_t group[3]) {
    for (size_t d = 0; d < 3; d++) {
        if (group[d] / 2 >= shape->count[d])
            return false;
    }
    return yk_group_allowed(limits, shape, group) &&
           group[0] * group[1] * group[2] >= YK_MIN(limits->multiple, limits->max_size / 4);
}

static void add(yk_candidates *candidates, const yk_group_limits *limits, const size_t group[3]) {
    const bool listed =
        candidates->count > 0 && memcmp(candidates->items[0].group, group, sizeof(size_t[3])) == 0;
    if (listed || candidates->count == YK_MOST_CANDIDATES)
        return;
    yk_candidate *candidate = &candidates->items[candidates->count++];
    *candidate = (yk_candidate){.group = {group[0], group[1], group[2]}};
    for (size_t d = 0; d < 3; d++) {
        candidate->place[d] = log2f((float)group[d]);
        candidate->place[3] += candidate->place[d];
    }
    candidate->doubt = doubt_of(limits, candidate);
}

static bool is_row_length(const yk_group_limits *limits, const yk_shape *shape, size_t length) {
    if ((length & (length - 1)) == 0)
        return true;
    if (limits->exact)
        return shape->count[0] % length == 0;
    /* A line has so few powers of two that there is time for the sizes between them. */
    if (shape->dimensions == 1)
        return length % limits->multiple == 0;
    return length == shape->count[0] && length < 4 * limits->multiple;
}

void yk_candidates_list(const yk_group_limits *limits, const yk_shape *shape,
                        yk_candidates *candidates) {
    size_t group[3];
    candidates->count = 0;
    yk_default_group(limits, shape, group);
    add(candidates, limits, group);
    for (size_t x = limits->max_size; x > 0; x--) {
        if (!is_row_length(limits, shape, x))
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

static size_t next_within(const yk_candidates *candidates, size_t centre, float steps) {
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
        if (candidates->items[i].tried ||
            steps_between(&candidates->items[i], &candidates->items[centre]) > steps)
            continue;
        const double value = promise(&candidates->items[i], tried, tried_count, best);
        if (value > most) {
            most = value;
            next = i;
        }
    }
    return next;
}

size_t yk_candidates_next(const yk_candidates *candidates) {
    return next_within(candidates, 0, INFINITY);
}

size_t yk_candidates_next_beside(const yk_candidates *candidates, size_t centre) {
    return next_within(candidates, centre, 1.01F);
}
