#include "scheduler/policy/tuning/tuner.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

/* The class's place follows its own bits in yk_group_choice.trial. */
enum { CLASS_SHIFT = 24 };

/* A kernel that was too short may have been given more to do, so it is timed again this seldom. */
enum { SECOND_LOOK_PERIOD = 1 << 16 };

static double factor_between(double first, double second) {
    return first > second ? first / second : second / first;
}

static inline bool differ_only_in_size(const yk_shape *first, const yk_shape *second) {
    return first->dimensions == second->dimensions && first->local_bytes == second->local_bytes &&
           first->group[0] == second->group[0] && first->group[1] == second->group[1] &&
           first->group[2] == second->group[2] && first->tune == second->tune &&
           first->part == second->part;
}

/* The class count if there is none. */
static size_t nearest_class(const yk_tuner *tuner, const yk_shape *shape) {
    size_t nearest = tuner->class_count;
    double least = 2;
    for (size_t i = 0; i < tuner->class_count; i++) {
        const yk_shape *anchor = &tuner->classes[i]->anchor;
        if (!differ_only_in_size(anchor, shape))
            continue;
        double factor = factor_between(yk_shape_items(anchor), yk_shape_items(shape));
        for (size_t d = 0; d < shape->dimensions && factor < least; d++) {
            const double side = factor_between((double)anchor->count[d], (double)shape->count[d]);
            factor = YK_MAX(factor, side);
        }
        if (factor < least) {
            least = factor;
            nearest = i;
        }
    }
    return nearest;
}

/* YOKE_COMMAND_TUNE makes a class of its own only where it frees the group. */
static yk_shape essential(const yk_tuner *tuner, const yk_shape *shape) {
    yk_shape kept = *shape;
    kept.tune = false;
    kept.tune = yk_freedom_of(&tuner->setting, shape).groups &&
                !yk_freedom_of(&tuner->setting, &kept).groups;
    return kept;
}

static size_t find_class(yk_tuner *tuner, const yk_shape *shape, bool may_add) {
    const yk_shape kept = essential(tuner, shape);
    const size_t index = nearest_class(tuner, &kept);
    if (index == tuner->class_count && may_add && index < YK_MOST_CLASSES &&
        yk_shape_items(shape) >= 1 && (tuner->classes[index] = calloc(1, sizeof(yk_size_class))))
        tuner->classes[tuner->class_count++]->anchor = kept;
    return index;
}

yk_size_class *yk_tuner_class(yk_tuner *tuner, const yk_shape *shape) {
    const size_t index = find_class(tuner, shape, true);
    return index < tuner->class_count ? tuner->classes[index] : NULL;
}

bool yk_tuner_has_learned(const yk_tuner *tuner) {
    bool learned = false;
    for (size_t i = 0; i < tuner->class_count; i++)
        learned |= tuner->classes[i]->learned;
    return learned;
}

void yk_tuner_clear(yk_tuner *tuner) {
    for (size_t i = 0; i < tuner->class_count; i++) {
        yk_class_clear(tuner->classes[i]);
        free(tuner->classes[i]);
    }
    tuner->class_count = 0;
}

static void look_again(yk_tuner *tuner) {
    memset(tuner->recent, 0, sizeof tuner->recent);
    for (size_t i = 0; i < tuner->class_count; i++) {
        if (tuner->classes[i]->state == YK_CLASS_SHORT)
            tuner->classes[i]->state = YK_CLASS_NEW;
    }
}

bool yk_tuner_recall(yk_tuner *tuner, const yk_shape *shape, bool peek, yk_group_choice *choice) {
    if (!peek && ++tuner->launches % SECOND_LOOK_PERIOD == 0)
        look_again(tuner);
    for (const yk_recent_choice *seen = tuner->recent; seen < tuner->recent + YK_RECENT_SHAPES;
         seen++) {
        if (seen->shape.count[0] == shape->count[0] && seen->shape.count[1] == shape->count[1] &&
            seen->shape.count[2] == shape->count[2] && differ_only_in_size(&seen->shape, shape)) {
            *choice = seen->choice;
            return true;
        }
    }
    return false;
}

static void choose_default(const yk_tuning_setting *setting, const yk_shape *shape,
                           yk_group_choice *choice) {
    *choice = (yk_group_choice){{shape->group[0], shape->group[1], shape->group[2]},
                                setting->group_is_required ? "the kernel requires it"
                                                           : "the caller gave it",
                                .lasting = true};
    if (shape->group[0])
        return;
    choice->reason = yk_default_group(&setting->limits, shape, choice->group);
    if (setting->chunked && !setting->limits.exact)
        choice->reason = "no groups: each thread runs long contiguous rows of the range";
}

void yk_tuner_choose(yk_tuner *tuner, const yk_shape *shape, const yk_supply *supply, bool peek,
                     yk_group_choice *choice) {
    const yk_tuning_setting *setting = &tuner->setting;
    const yk_freedom freedom = yk_freedom_of(setting, shape);
    const bool tunable = freedom.groups || freedom.forms;
    const bool learns = tunable && setting->mode != YOKE_TUNING_FROZEN;
    choose_default(setting, shape, choice);
    const size_t index = tunable ? find_class(tuner, shape, learns && !peek) : tuner->class_count;
    if (index < tuner->class_count)
        yk_class_choose(tuner->classes[index], setting, shape, supply, peek, choice);
    else if (learns && peek && index < YK_MOST_CLASSES)
        choice->lasting = false;
    if (choice->trial || choice->deferred)
        choice->trial |= (uint32_t)index << CLASS_SHIFT;
    if (choice->lasting && !choice->watched && !peek)
        tuner->recent[tuner->next_recent++ % YK_RECENT_SHAPES] =
            (yk_recent_choice){*shape, *choice};
}

void yk_tuner_pass(yk_tuner *tuner, const yk_group_choice *choice, size_t launches) {
    if (choice->deferred)
        yk_class_pass(tuner->classes[choice->trial >> CLASS_SHIFT], &tuner->setting, launches);
}

bool yk_tuner_report(yk_tuner *tuner, const yk_shape *shape, const yk_group_choice *choice,
                     uint64_t ns) {
    const size_t index = choice->trial >> CLASS_SHIFT;
    const uint32_t trial = choice->trial & ((1U << CLASS_SHIFT) - 1);
    if (trial == 0 || index >= tuner->class_count)
        return true;
    return yk_class_report(tuner->classes[index], trial, yk_shape_items(shape), ns);
}
