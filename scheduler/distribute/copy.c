/* Copies and fills: each rank writes its blocks of the destination. */
#include "scheduler/operation/copy.h"
#include "scheduler/distribute/kinds.h"
#include "scheduler/distribute/messages.h"
#include "scheduler/graph/nest.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* All members are words, so that it can be hashed. */
typedef struct transfer {
    yk_region region;
    size_t to, from;  /* In the root buffers. */
    size_t reads;     /* Whether the source is a buffer. */
    size_t alignment; /* Of every cut. */
    size_t axis;      /* The region's slowest; if that is not 0, the units are along it. */
    yk_division division;
} transfer;

typedef struct copy_pattern {
    yk_pattern pattern;
    transfer plan;
} copy_pattern;

/* A part of the region: its extent, and how far after each end's start it begins. */
typedef struct portion {
    size_t extent[3];
    size_t skipped[2];
} portion;

static size_t span_of(const yk_region *region, const size_t extent[3], size_t end) {
    return extent[0] + (extent[1] - 1) * region->row_pitch[end] +
           (extent[2] - 1) * region->slice_pitch[end];
}

static size_t pitch_of(const transfer *plan, size_t end) {
    return plan->axis == 2 ? plan->region.slice_pitch[end] : plan->region.row_pitch[end];
}

/* Consecutive bytes have a portion in each component that they lie in. */
static size_t portion_count(const transfer *plan) {
    const size_t period = (size_t)plan->division.tiling.period;
    return plan->axis ? 1
                      : (plan->to + plan->region.extent[0] - 1) / period - plan->to / period + 1;
}

static size_t byte_cut(const transfer *plan, size_t index, int rank, int ranks) {
    const yk_tiling *tiling = &plan->division.tiling;
    const size_t period = (size_t)tiling->period;
    const size_t cut = (plan->to / period + index) * period + yk_tiling_cut(tiling, rank, ranks);
    const size_t inside = YK_MIN(YK_MAX(cut, plan->to) - plan->to, plan->region.extent[0]);
    return inside / plan->alignment * plan->alignment;
}

/* Returns whether the ranks [first, end) have any of it. */
static bool find_portion(const transfer *plan, size_t index, int first, int end, int ranks,
                         portion *found) {
    const bool units = plan->axis;
    const size_t low = units ? yk_division_cut(&plan->division, first, ranks)
                             : byte_cut(plan, index, first, ranks);
    const size_t high =
        units ? yk_division_cut(&plan->division, end, ranks) : byte_cut(plan, index, end, ranks);
    memcpy(found->extent, plan->region.extent, sizeof found->extent);
    found->extent[plan->axis] = high - low;
    for (size_t side = 0; side < 2; side++)
        found->skipped[side] = low * (units ? pitch_of(plan, side) : 1);
    return low < high;
}

/* The gaps between the rows of a destination keep their bytes, so those are read as well. */
static void evaluate(const yk_pattern *pattern, int first, int end, yk_touch_list *touches) {
    const transfer *plan = &((const copy_pattern *)pattern)->plan;
    for (size_t i = 0; i < portion_count(plan); i++) {
        portion part;
        if (!find_portion(plan, i, first, end, pattern->ranks, &part))
            continue;
        const size_t to = plan->to + part.skipped[0];
        const size_t span = span_of(&plan->region, part.extent, 0);
        const bool gaps = span != part.extent[0] * part.extent[1] * part.extent[2];
        const size_t from = plan->from + part.skipped[1];
        yk_touch_add(pattern->scheduler, touches, (yk_touch){to, to + span, 0, gaps, true});
        if (plan->reads)
            yk_touch_add(
                pattern->scheduler, touches,
                (yk_touch){from, from + span_of(&plan->region, part.extent, 1), 1, true, false});
    }
}

static transfer plan_transfer(const yk_operation *copy) {
    const yk_use *target = &copy->uses[0];
    const yk_use *source = yk_copy_use(copy, 1);
    const yk_region *region = &copy->request.region;
    const size_t size = target->buffer->size;
    yk_tiling tiling = target->buffer->spread->tiling;
    if (!tiling.period && source && source->buffer->size == size)
        tiling = source->buffer->spread->tiling;
    transfer plan = {*region,
                     target->origin,
                     source ? source->origin : 0,
                     source != NULL,
                     copy->kind == YK_OPERATION_FILL ? copy->request.arguments[1].size : 1,
                     region->extent[2] > 1 ? 2 : region->extent[1] > 1,
                     {.tiling = yk_tiling_or_even(tiling, size)}};
    if (plan.axis)
        plan.division =
            yk_divide(tiling, size, (yk_course){(int64_t)plan.to, (int64_t)pitch_of(&plan, 0), 0},
                      region->extent[plan.axis]);
    else if (portion_count(&plan) > YK_MOST_COMPONENTS + 1)
        plan.division.tiling = yk_tiling_or_even((yk_tiling){0}, size);
    return plan;
}

static yoke_status make_pattern(yk_team *team, const transfer *plan, yk_pattern **made) {
    YK_TRY(yk_pattern_create(team->scheduler, team->ranks, sizeof(copy_pattern), made));
    yk_pattern *pattern = *made;
    const XXH128_hash_t key = XXH3_128bits(plan, sizeof *plan);
    ((copy_pattern *)pattern)->plan = *plan;
    pattern->evaluate = evaluate;
    pattern->key[0] = key.low64 | 1;
    pattern->key[1] = key.high64;
    const size_t *extent = plan->region.extent;
    const size_t span = span_of(&plan->region, extent, 0);
    if (span == extent[0] * extent[1] * extent[2])
        yk_touch_add(team->scheduler, &pattern->certain,
                     (yk_touch){plan->to, plan->to + span, .writes = true});
    return YOKE_SUCCESS;
}

static yoke_status add_portion(const yk_team *team, const yk_operation *copy, const portion *part,
                               yk_dag *graph) {
    yk_request request = copy->request;
    yoke_argument ends[2] = {request.arguments[0], request.arguments[1]};
    request.arguments = ends;
    memcpy(request.region.extent, part->extent, sizeof part->extent);
    ends[0].offset += part->skipped[0];
    if (yk_is_access(&ends[1]))
        ends[1].offset += part->skipped[1];
    else if (copy->kind == YK_OPERATION_COPY)
        ends[1].value.address = (const char *)ends[1].value.address + part->skipped[1];
    if (copy->kind == YK_OPERATION_COPY && ends[1].kind == YOKE_ARGUMENT_BYTES)
        ends[1].size = part->extent[0];
    return yk_dag_add_request(graph, &team->queue->list, &request);
}

/* Leaves `*own` NULL if this rank has no part. */
static yoke_status make_own_part(const yk_team *team, const yk_operation *copy,
                                 const transfer *plan, yk_operation **own) {
    yk_dag graph = {0};
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < portion_count(plan) && !status; i++) {
        portion part;
        if (find_portion(plan, i, team->rank, team->rank + 1, team->ranks, &part))
            status = add_portion(team, copy, &part, &graph);
    }
    if (!status && graph.count == 1)
        yk_operation_retain(*own = graph.steps[0].operation);
    else if (!status && graph.count)
        status = yk_nest_create(&graph, copy->name, NULL, own);
    yk_dag_clear(&graph);
    return status;
}

bool yk_is_worth_dividing(const yk_operation *copy) {
    const yk_use *source = yk_copy_use(copy, 1);
    const yk_region *region = &copy->request.region;
    if (!yk_copy_use(copy, 0))
        return false;
    return span_of(region, region->extent, 0) > YK_FEW_BYTES ||
           (source && yk_intervals_meet(&source->buffer->spread->scattered, source->origin,
                                        source->origin + span_of(region, region->extent, 1)));
}

yoke_status yk_divide_copy(yk_team *team, yk_operation *copy, const yk_submission *how,
                           bool compares) {
    const transfer plan = plan_transfer(copy);
    yk_pattern *pattern = NULL;
    yk_operation *own = NULL;
    yk_team_count_operation(team, copy);
    copy->uses[0].buffer->spread->tiling = plan.division.tiling;
    yoke_status status = compares ? yk_team_compare(team) : YOKE_SUCCESS;
    if (!status)
        status = yk_team_must(team, make_pattern(team, &plan, &pattern));
    if (!status)
        status = yk_team_exchange(team, pattern, copy->uses, copy->use_count);
    if (!status)
        status = yk_team_must(team, make_own_part(team, copy, &plan, &own));
    if (!status)
        status = own ? yk_team_run(team, own, *how) : yk_team_run_nothing(team, how->options);
    if (own)
        yk_operation_release(own);
    yk_pattern_release(pattern);
    return status;
}
