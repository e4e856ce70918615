#include "scheduler/policy/tuning/candidates.h"

#include "core/base/error.h"

#include <math.h>
#include <string.h>

/* Items along the contiguous axis, the next one and the slowest. */
typedef struct pattern {
    uint8_t items[3];
    bool spread;
    float doubts[2]; /* What it usually costs over a line, and over a plane or a volume. */
} pattern;

/* These and the other guesses here are fitted to tests/scheduler/policy/gpu_sweep.txt. */
static const pattern gpu_patterns[] = {
    {{1, 1, 1}, false, {-0.10F, -0.02F}}, {{2, 1, 1}, false, {-0.12F, -0.10F}},
    {{4, 1, 1}, false, {-0.11F, -0.07F}}, {{8, 1, 1}, false, {0, 0.1F}},
    {{2, 1, 1}, true, {-0.12F, -0.04F}},  {{4, 1, 1}, true, {-0.10F, -0.04F}},
    {{1, 2, 1}, false, {0, -0.08F}},      {{1, 4, 1}, false, {0, -0.10F}},
    {{1, 8, 1}, false, {0, -0.07F}},      {{2, 2, 1}, false, {0, -0.16F}},
    {{2, 4, 1}, false, {0, -0.14F}},      {{4, 2, 1}, false, {0, -0.11F}},
    {{4, 4, 1}, false, {0, -0.09F}},      {{1, 1, 2}, false, {0, -0.06F}},
    {{1, 1, 4}, false, {0, -0.08F}},      {{1, 2, 2}, false, {0, -0.10F}},
    {{2, 1, 2}, false, {0, -0.14F}}};

/* A CPU's lanes already run neighbours along the first axis together. */
static const pattern cpu_patterns[] = {{{1, 1, 1}, false, {-0.1F, -0.1F}},
                                       {{1, 2, 1}, false, {0, -0.1F}},
                                       {{1, 4, 1}, false, {0, -0.1F}}};

/* Of costs: the parts that all candidates share, that come from the layout, from the group, and
 * from both; and the steps over which two layouts, or groups, become unlike. */
static const float shared_variance = 0.01F;
static const float layout_variance = 0.025F;
static const float group_variance = 0.006F;
static const float joint_variance = 0.005F;
static const float layout_reach = 2;
static const float group_reach = 6;

/* The row of a tile that suits scattered reads. */
enum { SHORT_ROW = 8 };

_Static_assert(YK_COUNT(gpu_patterns) + 2 <= YK_MOST_LAYOUTS, "the plain kernel and `first` fit");

static size_t find_layout(const yk_candidates *candidates, const yk_candidate *candidate) {
    size_t index = candidate->rewritten;
    while (index && index < candidates->layout_count &&
           memcmp(&candidates->layouts[index], &candidate->layout, sizeof(yk_layout)) != 0)
        index++;
    return index;
}

static size_t find_group(const yk_candidates *candidates, const uint16_t group[3]) {
    size_t index = 0;
    while (index < candidates->group_count &&
           memcmp(candidates->groups[index], group, sizeof *candidates->groups) != 0)
        index++;
    return index;
}

size_t yk_candidates_find(const yk_candidates *candidates, const yk_candidate *candidate) {
    const size_t layout = find_layout(candidates, candidate);
    const size_t group = find_group(candidates, candidate->group);
    return layout < candidates->layout_count && group < candidates->group_count
               ? layout * candidates->group_count + group
               : yk_candidates_count(candidates);
}

yk_candidate yk_candidate_at(const yk_candidates *candidates, size_t index) {
    const size_t layout = index / candidates->group_count;
    const uint16_t *group = candidates->groups[index % candidates->group_count];
    return (yk_candidate){layout > 0, candidates->layouts[layout], {group[0], group[1], group[2]}};
}

/* ---- Listing ---- */

static void add_layout(yk_candidates *candidates, yk_layout layout, float doubt) {
    if (find_layout(candidates, &(yk_candidate){true, layout, {0}}) < candidates->layout_count)
        return;
    candidates->doubts[candidates->layout_count] = doubt;
    candidates->layouts[candidates->layout_count++] = layout;
}

static unsigned contiguous_axis(const yk_candidates *candidates) {
    return yk_axis_within(candidates->limits.walk.read_axis, &candidates->shape);
}

static float above(float value, float limit) {
    return value > limit ? value - limit : 0;
}

/* A GPU that has too few threads to hide its latencies loses about what their items have grown. */
static float cost_of_fewer_threads(const yk_candidates *candidates, unsigned items) {
    const yk_group_limits *limits = &candidates->limits;
    const double enough = (double)(limits->compute_units * limits->items_per_unit) / 2;
    const double threads = yk_shape_items(&candidates->shape) / items;
    return limits->cpu
               ? 0
               : 0.4F * fminf(log2f((float)items), above(log2f((float)(enough / threads)), 0));
}

/* Items that are spread lie a row of threads apart. */
static void add_pattern(yk_candidates *candidates, const pattern *wanted) {
    const yk_shape *shape = &candidates->shape;
    const unsigned along = contiguous_axis(candidates);
    const unsigned axes[3] = {along, along == 1 ? 0 : 1, along == 2 ? 0 : 2};
    const bool tiled = candidates->limits.walk.scattered && shape->dimensions > 1;
    yk_layout layout = {.spread = !wanted->spread ? 0 : tiled ? SHORT_ROW : YK_MOST_SPREAD};
    unsigned items = 1;
    for (size_t i = 0; i < 3; i++) {
        const size_t step = i == 0 && wanted->spread ? layout.spread : 1;
        if (wanted->items[i] == 1)
            continue;
        if (wanted->items[i] * step > shape->count[axes[i]] || (step > 1 && along != 0))
            return;
        items *= layout.items[axes[i]] = wanted->items[i];
    }
    const bool like_line = shape->dimensions == 1 || (tiled && wanted->spread);
    add_layout(candidates, layout,
               wanted->doubts[!like_line] + cost_of_fewer_threads(candidates, items));
}

static void add_group(yk_candidates *candidates, const size_t sides[3]) {
    const uint16_t group[3] = {(uint16_t)sides[0], (uint16_t)sides[1], (uint16_t)sides[2]};
    if (candidates->group_count < YK_MOST_GROUPS &&
        find_group(candidates, group) == candidates->group_count)
        memcpy(candidates->groups[candidates->group_count++], group, sizeof group);
}

static bool is_row_length(const yk_candidates *candidates, size_t length) {
    const yk_shape *shape = &candidates->shape;
    if ((length & (length - 1)) == 0)
        return true;
    if (candidates->limits.exact)
        return shape->count[0] % length == 0;
    return length == shape->count[0] && length < 4 * candidates->limits.multiple;
}

/* Not if half of a side would cover the range, or the group is less than a sub-group. A volume has
 * so many that those are left out which are short along the axes that memory runs along. */
static bool is_worth_trying(const yk_candidates *candidates, const size_t group[3]) {
    const yk_group_limits *limits = &candidates->limits;
    const yk_shape *shape = &candidates->shape;
    const size_t size = group[0] * group[1] * group[2];
    for (size_t d = 0; d < 3; d++) {
        if (group[d] / 2 >= shape->count[d])
            return false;
    }
    const unsigned along = contiguous_axis(candidates);
    const size_t row = YK_MIN(shape->count[along], (size_t)(limits->walk.scattered ? 4 : 8));
    const bool crosses = limits->walk.read_axis != limits->walk.write_axis;
    if (shape->dimensions == 3 && !limits->exact &&
        (size < 2 * limits->multiple || group[along] < (crosses ? YK_MIN(row, (size_t)4) : row)))
        return false;
    return yk_group_allowed(limits, shape, group) &&
           size >= YK_MIN(limits->multiple, limits->max_size / 4);
}

/* The usual sizes come first, in case there is no room for all. */
static void add_groups(yk_candidates *candidates, bool usual) {
    const size_t most = candidates->limits.max_size;
    for (size_t x = most; x > 0; x--) {
        for (size_t y = 1; x * y <= most && is_row_length(candidates, x); y *= 2) {
            for (size_t z = 1; x * y * z <= most; z *= 2) {
                const size_t sides[3] = {x, y, z};
                const double octaves =
                    log2((double)(x * y * z) / (double)candidates->limits.usual_size);
                if ((fabs(octaves) < 1.5) == usual && is_worth_trying(candidates, sides))
                    add_group(candidates, sides);
            }
        }
    }
}

void yk_candidates_list(const yk_group_limits *limits, const yk_shape *shape, yk_freedom freedom,
                        const yk_candidate *first, yk_candidates *candidates) {
    *candidates = (yk_candidates){*limits, *shape, .layout_count = 1};
    const pattern *patterns = limits->cpu ? cpu_patterns : gpu_patterns;
    const size_t all = limits->cpu ? YK_COUNT(cpu_patterns) : YK_COUNT(gpu_patterns);
    for (size_t i = 0; freedom.forms && i < (freedom.layouts ? all : 1); i++)
        add_pattern(candidates, &patterns[i]);
    if (first->rewritten)
        add_layout(candidates, first->layout, 0);
    add_group(candidates, (const size_t[]){first->group[0], first->group[1], first->group[2]});
    if (!freedom.groups)
        return;
    size_t group[3];
    yk_default_group(limits, shape, group);
    add_group(candidates, group);
    add_groups(candidates, true);
    add_groups(candidates, false);
}

/* ---- What to expect ---- */

/* Groups with few items start too slowly, large ones leave a compute unit idle as they end, and
 * short rows waste memory transactions. */
float yk_candidate_guess(const yk_candidates *candidates, size_t index) {
    const yk_group_limits *limits = &candidates->limits;
    const yk_candidate candidate = yk_candidate_at(candidates, index);
    const float cost = candidates->doubts[index / candidates->group_count];
    if (!candidate.group[0])
        return cost;
    const unsigned along = contiguous_axis(candidates);
    const yk_layout layout = candidate.layout;
    const bool several = layout.items[0] || layout.items[1] || layout.items[2];
    const float size = log2f((float)(candidate.group[0] * candidate.group[1] * candidate.group[2]));
    const float usual = log2f((float)limits->usual_size) + (float)limits->walk.gathers / 2;
    const float smallness = above(usual - 1, size + (float)several);
    const bool tiles = limits->walk.scattered || limits->walk.read_axis != limits->walk.write_axis;
    const size_t full_row =
        tiles && candidates->shape.dimensions > 1 ? SHORT_ROW : limits->multiple;
    const float shortness =
        above(log2f((float)YK_MIN(full_row, candidates->shape.count[along])),
              log2f(candidate.group[along]) + (layout.items[along] && !layout.spread ? 0.5F : 0));
    return cost + 0.1F * smallness + 0.015F * fabsf(size - usual) + 0.015F * above(size, usual) +
           0.1F * fminf(shortness, 4);
}

/* Doubling one side is a step of 1. */
static float group_likeness(const uint16_t *a, const uint16_t *b) {
    float steps = 0;
    float size = 0;
    for (size_t d = 0; d < 3 && a[0]; d++) {
        const float apart = log2f((float)a[d] / (float)b[d]);
        steps += apart * apart;
        size += apart;
    }
    return expf(-sqrtf(steps + size * size) / group_reach);
}

static float layout_likeness(const yk_candidates *candidates, size_t first, size_t second) {
    const yk_layout a = candidates->layouts[first];
    const yk_layout b = candidates->layouts[second];
    float steps = (float)((first == 0) != (second == 0)) + (float)(a.spread != b.spread);
    for (unsigned d = 0; d < 3; d++) {
        const float apart = log2f((float)yk_layout_items(a, d) / (float)yk_layout_items(b, d));
        steps += apart * apart;
    }
    return expf(-sqrtf(steps) / layout_reach);
}

void yk_candidates_likeness(const yk_candidates *candidates, size_t index, float *covariances) {
    const size_t groups = candidates->group_count;
    const size_t own_layout = index / groups;
    float by_group[YK_MOST_GROUPS];
    for (size_t g = 0; g < groups; g++)
        by_group[g] = group_likeness(candidates->groups[g], candidates->groups[index % groups]);
    for (size_t layout = 0; layout < candidates->layout_count; layout++) {
        const float by_layout = layout_likeness(candidates, layout, own_layout);
        for (size_t g = 0; g < groups; g++)
            covariances[layout * groups + g] =
                shared_variance + layout_variance * by_layout +
                (group_variance + joint_variance * by_layout) * by_group[g];
    }
}
