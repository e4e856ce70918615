/* What the parts of a launch touch, and how it goes through its buffers. */
#include "scheduler/distribute/launch.h"
#include "scheduler/operation/division.h"
#include "scheduler/operation/footprint.h"
#include "scheduler/operation/guard.h"

void yk_launch_indices(const yk_launch_pattern *pattern, size_t low, size_t high, size_t *first,
                       size_t *count) {
    const yk_launch *launch = &pattern->launch->launch;
    const unsigned axis = yk_slowest_axis(pattern->launch);
    *first = launch->first[axis] + low * pattern->grain;
    *count = YK_MIN(high * pattern->grain, launch->count[axis]) - low * pattern->grain;
}

void yk_launch_touches(const yk_launch_pattern *pattern, size_t low, size_t high,
                       yk_touch_list *touches) {
    if (low >= high)
        return;
    yk_scheduler *scheduler = pattern->pattern.scheduler;
    size_t first = 0;
    size_t count = 0;
    yk_access_list list;
    yk_accesses_init(&list);
    yk_launch_indices(pattern, low, high, &first, &count);
    if (yk_must(scheduler, yk_footprint_of_part(pattern->launch, first, count, &list))) {
        for (const yk_access *each = list.items; each < list.items + list.count; each++)
            yk_touch_add(scheduler, touches,
                         (yk_touch){each->begin, each->end,
                                    (uint32_t)(each->buffer - pattern->stand_ins), each->reads,
                                    each->writes});
    }
    yk_accesses_free(&list);
}

static void evaluate(const yk_pattern *base, int first, int end, yk_touch_list *touches) {
    const yk_launch_pattern *pattern = (const yk_launch_pattern *)base;
    yk_launch_touches(pattern, yk_division_cut(&pattern->division, first, base->ranks),
                      yk_division_cut(&pattern->division, end, base->ranks), touches);
}

static void clear(yk_pattern *base) {
    yk_launch_pattern *pattern = (yk_launch_pattern *)base;
    if (pattern->launch)
        yk_operation_release(pattern->launch);
    free(pattern->stand_ins);
    free(pattern->courses);
}

yoke_status yk_launch_prepare(const yk_operation *launch, yk_operation **prepared) {
    yk_operation *judged = NULL;
    yk_operation *guarded = NULL;
    YK_TRY(yk_operation_copy(launch, &judged));
    yk_operation_retain(judged);
    judged->among_ranks = true;
    yoke_status status = yk_footprint_assign(judged);
    if (!status && judged->unproved)
        status = yk_operation_guard(judged, false, &guarded);
    if (status || guarded)
        yk_operation_release(judged);
    if (!status)
        *prepared = guarded ? guarded : judged;
    return status;
}

static yoke_status take_launch(yk_launch_pattern *pattern, const yk_operation *given,
                               const yk_operation *prepared) {
    pattern->stand_ins = calloc(given->use_count + 1, sizeof *pattern->stand_ins);
    pattern->courses = calloc(given->use_count + 1, sizeof *pattern->courses);
    if (!pattern->stand_ins || !pattern->courses)
        return yk_out_of_memory();
    YK_TRY(yk_operation_copy(prepared, &pattern->launch));
    pattern->prepared = prepared->guard;
    for (uint32_t i = 0; i < given->use_count; i++) {
        uint32_t slot = 0;
        while (given->uses[slot].buffer != given->uses[i].buffer)
            slot++;
        pattern->stand_ins[i].resized = i;
        pattern->stand_ins[i].handles = 1;
        pattern->launch->uses[i].buffer = &pattern->stand_ins[slot];
        pattern->prepared |= prepared->uses[i].contradicted != given->uses[i].contradicted;
    }
    yk_operation_retain(pattern->launch);
    const size_t count = given->launch.count[yk_slowest_axis(given)];
    const size_t grain = yk_least_grain(prepared);
    pattern->grain = grain ? grain : count;
    pattern->units = (count + pattern->grain - 1) / pattern->grain;
    return YOKE_SUCCESS;
}

/* The slot's first touch from `from` on, of its writes if it has any. Short ones beside long ones
 * are such things as a flag or a coefficient, and say nothing of the course. */
static const yk_touch *next_touch(const yk_launch_pattern *pattern, const yk_touch_list *touches,
                                  uint32_t slot, size_t from) {
    const bool writes = yk_slot_is_written(pattern, slot);
    const yk_touch *first = NULL;
    size_t longest = 0;
    YK_EACH_TOUCH (touch, touches) {
        if (touch->slot == slot && touch->writes == writes)
            longest = YK_MAX(longest, touch->end - touch->begin);
    }
    YK_EACH_TOUCH (touch, touches) {
        if (touch->slot == slot && touch->writes == writes && touch->begin >= from &&
            touch->end - touch->begin >= longest / 4 && (!first || touch->begin < first->begin))
            first = touch;
    }
    return first;
}

/* Components are taken to divide the buffer evenly if they nearly do. */
static int64_t period_of(size_t distance, size_t size) {
    const size_t components = (size + distance / 2) / distance;
    if (components > YK_MOST_COMPONENTS)
        return 0;
    const size_t even = size / components;
    return (int64_t)(YK_MAX(even, distance) - YK_MIN(even, distance) <= even / 8 ? even : distance);
}

/* From two stretches of the range that are away from its ends, where a kernel may wrap around. */
static void find_courses(yk_launch_pattern *pattern) {
    const size_t units = pattern->units;
    const size_t length = YK_MAX(units / 8, 1);
    const size_t early = units / 4;
    const size_t late = YK_MIN(YK_MAX(units / 8 * 5, early + 1), units - 1);
    yk_touch_list stretches[2] = {{0}, {0}};
    yk_launch_touches(pattern, early, early + length, &stretches[0]);
    yk_launch_touches(pattern, late, late + length, &stretches[1]);
    for (uint32_t slot = 0; slot < pattern->launch->use_count; slot++) {
        const yk_touch *from = next_touch(pattern, &stretches[0], slot, 0);
        const yk_touch *to = next_touch(pattern, &stretches[1], slot, 0);
        if (!from || !to || (units > 1 && to->begin <= from->begin))
            continue;
        const size_t stride = late > early
                                  ? (to->begin - from->begin + (late - early) / 2) / (late - early)
                                  : from->end - from->begin;
        const size_t size = pattern->launch->uses[slot].buffer_size;
        if (!stride || stride > 2 * size / units)
            continue;
        const size_t covered = stride * units;
        const yk_touch *next =
            next_touch(pattern, &stretches[0], slot, from->begin + covered - covered / 8);
        pattern->courses[slot] =
            (yk_course){(int64_t)from->begin - (int64_t)(early * stride), (int64_t)stride,
                        next ? period_of(next->begin - from->begin, size) : 0};
    }
    free(stretches[0].items);
    free(stretches[1].items);
}

static void find_written(yk_launch_pattern *pattern) {
    yk_touch_list all = {0};
    yk_launch_touches(pattern, 0, pattern->units, &all);
    YK_EACH_TOUCH (touch, &all)
        pattern->written[touch->slot / 64] |= (uint64_t)touch->writes << touch->slot % 64;
    free(all.items);
}

yoke_status yk_launch_pattern_create(const yk_team *team, const yk_operation *launch,
                                     yk_launch_pattern **created) {
    yk_pattern *base = NULL;
    yk_operation *prepared = NULL;
    YK_TRY(yk_pattern_create(team->scheduler, team->ranks, sizeof(yk_launch_pattern), &base));
    yk_launch_pattern *pattern = (yk_launch_pattern *)base;
    base->evaluate = evaluate;
    base->clear = clear;
    yoke_status status = yk_launch_prepare(launch, &prepared);
    if (!status) {
        status = take_launch(pattern, launch, prepared);
        yk_operation_release(prepared);
    }
    if (status) {
        yk_pattern_release(base);
        return status;
    }
    find_written(pattern);
    find_courses(pattern);
    *created = pattern;
    return YOKE_SUCCESS;
}
