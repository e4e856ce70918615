#include "scheduler/policy/tuning/tuner.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

/* A trial's number, its class and the class's generation make up yk_group_choice.trial. */
enum { FIELD_BITS = 8, FIELD_MASK = 0xFF, GENERATION_MASK = 0xFFFF };

/* A kernel that was too short may have been given more to do, so it is timed again this seldom. */
enum { SECOND_LOOK_PERIOD = 1 << 16 };

static double factor_between(double first, double second) {
    return first > second ? first / second : second / first;
}

static yk_size_class *nearest_class(yk_tuner *tuner, const yk_shape *shape) {
    yk_size_class *nearest = NULL;
    double least = 2;
    for (yk_size_class *sizes = tuner->classes; sizes < tuner->classes + tuner->class_count;
         sizes++) {
        const yk_shape *anchor = &sizes->anchor;
        if (anchor->dimensions != shape->dimensions || anchor->local_bytes != shape->local_bytes)
            continue;
        double factor = factor_between(yk_shape_items(anchor), yk_shape_items(shape));
        for (size_t d = 0; d < shape->dimensions && factor < least; d++) {
            const double side = factor_between((double)anchor->count[d], (double)shape->count[d]);
            factor = YK_MAX(factor, side);
        }
        if (factor < least) {
            least = factor;
            nearest = sizes;
        }
    }
    return nearest;
}

yk_size_class *yk_tuner_class(yk_tuner *tuner, const yk_shape *shape) {
    yk_size_class *sizes = nearest_class(tuner, shape);
    if (sizes || tuner->class_count == YK_MOST_CLASSES || yk_shape_items(shape) < 1)
        return sizes;
    sizes = &tuner->classes[tuner->class_count++];
    *sizes = (yk_size_class){.anchor = *shape};
    return sizes;
}

static void end_search(yk_size_class *sizes, yk_class_state state) {
    free(sizes->search);
    sizes->search = NULL;
    sizes->state = state;
}

void yk_class_begin(yk_size_class *sizes, const yk_group_limits *limits) {
    sizes->search = malloc(sizeof *sizes->search);
    if (!sizes->search)
        return;
    yk_search_start(sizes->search, limits, &sizes->anchor);
    sizes->state = YK_CLASS_SEARCHING;
    sizes->generation = (sizes->generation + 1) & GENERATION_MASK;
    if (sizes->search->candidates.count == 1)
        end_search(sizes, YK_CLASS_SHORT);
}

void yk_class_settle(yk_size_class *sizes, const size_t group[3]) {
    memcpy(sizes->group, group, sizeof sizes->group);
    end_search(sizes, YK_CLASS_TUNED);
}

void yk_tuner_clear(yk_tuner *tuner) {
    for (size_t i = 0; i < tuner->class_count; i++)
        free(tuner->classes[i].search);
    tuner->class_count = 0;
}

/* A CPU's driver compiles the kernel again for each group size, which costs more than it gains. */
static bool is_tunable(const yk_tuner *tuner, const yk_shape *shape) {
    if (tuner->mode == YOKE_TUNING_OFF || (tuner->chunked && !tuner->limits.exact))
        return false;
    return shape->tune || !(tuner->limits.exact || tuner->limits.cpu);
}

static bool take(const yk_tuner *tuner, const yk_shape *shape, const size_t group[3],
                 const char *reason, yk_group_choice *choice) {
    if (!yk_group_allowed(&tuner->limits, shape, group))
        return false;
    *choice = (yk_group_choice){{group[0], group[1], group[2]}, .reason = reason};
    return true;
}

static bool choose_in_search(yk_tuner *tuner, yk_size_class *sizes, const yk_shape *shape,
                             bool peek, yk_group_choice *choice) {
    yk_search *search = sizes->search;
    size_t index = 0;
    const size_t trial = peek ? 0 : yk_search_next(search, &tuner->limits, shape, &index);
    if (!trial)
        return search->best && take(tuner, shape, search->candidates.items[search->best].group,
                                    "the fastest of those tried so far", choice);
    take(tuner, shape, search->candidates.items[index].group,
         index ? "a trial of the tuner" : "the default, which the tuner is timing", choice);
    choice->measure = true;
    choice->trial = (uint32_t)trial | (uint32_t)(sizes - tuner->classes) << FIELD_BITS |
                    sizes->generation << 2 * FIELD_BITS;
    return true;
}

/* Returns whether the choice will stay the same for this shape. */
static bool choose_afresh(yk_tuner *tuner, const yk_shape *shape, bool peek,
                          yk_group_choice *choice) {
    const bool tunable = is_tunable(tuner, shape);
    const bool may_learn = tunable && tuner->mode != YOKE_TUNING_FROZEN;
    yk_size_class *sizes = NULL;
    if (tunable)
        sizes = may_learn && !peek ? yk_tuner_class(tuner, shape) : nearest_class(tuner, shape);
    if (sizes && sizes->state == YK_CLASS_NEW && may_learn && !peek)
        yk_class_begin(sizes, &tuner->limits);
    if (sizes && sizes->state == YK_CLASS_TUNED &&
        take(tuner, shape, sizes->group, "tuned: the fastest of those measured at this size",
             choice))
        return true;
    const bool searching = sizes && sizes->state == YK_CLASS_SEARCHING && may_learn;
    if (searching && choose_in_search(tuner, sizes, shape, peek, choice))
        return false;
    *choice = (yk_group_choice){0};
    choice->reason = yk_default_group(&tuner->limits, shape, choice->group);
    if (tuner->chunked && !tuner->limits.exact)
        choice->reason = "no groups: each thread runs long contiguous rows of the range";
    return !searching && !peek;
}

static void forget_recent(yk_tuner *tuner) {
    memset(tuner->recent, 0, sizeof tuner->recent);
}

static void look_again(yk_tuner *tuner) {
    forget_recent(tuner);
    for (size_t i = 0; i < tuner->class_count; i++) {
        if (tuner->classes[i].state == YK_CLASS_SHORT)
            tuner->classes[i].state = YK_CLASS_NEW;
    }
}

static bool is_same_shape(const yk_shape *first, const yk_shape *second) {
    return first->count[0] == second->count[0] && first->count[1] == second->count[1] &&
           first->count[2] == second->count[2] && first->dimensions == second->dimensions &&
           first->local_bytes == second->local_bytes && first->tune == second->tune;
}

void yk_tuner_choose(yk_tuner *tuner, const yk_shape *shape, bool peek, yk_group_choice *choice) {
    if (!peek && ++tuner->launches % SECOND_LOOK_PERIOD == 0)
        look_again(tuner);
    for (size_t i = 0; i < YK_RECENT_SHAPES; i++) {
        if (is_same_shape(&tuner->recent[i].shape, shape)) {
            *choice = tuner->recent[i].choice;
            return;
        }
    }
    const bool lasting = choose_afresh(tuner, shape, peek, choice);
    choice->lasting = lasting;
    if (lasting)
        tuner->recent[tuner->next_recent++ % YK_RECENT_SHAPES] =
            (yk_recent_choice){*shape, *choice};
}

bool yk_tuner_report(yk_tuner *tuner, const yk_shape *shape, const yk_group_choice *choice,
                     uint64_t ns) {
    const size_t index = choice->trial >> FIELD_BITS & FIELD_MASK;
    if (choice->trial == 0 || index >= tuner->class_count)
        return true;
    yk_size_class *sizes = &tuner->classes[index];
    yk_search *search = sizes->search;
    if (!search || sizes->generation != choice->trial >> 2 * FIELD_BITS)
        return false;
    yk_search_report(search, choice->trial & FIELD_MASK, yk_shape_items(shape), ns);
    const size_t candidate = yk_candidates_find(&search->candidates, choice->group);
    const bool typical = candidate == 0 || candidate == search->best;
    tuner->learned |= candidate != 0;
    if (search->stage == YK_STAGE_SETTLED) {
        tuner->learned = true;
        yk_class_settle(sizes, search->candidates.items[search->best].group);
    } else if (search->stage == YK_STAGE_SHORT) {
        end_search(sizes, YK_CLASS_SHORT);
    }
    return typical;
}
