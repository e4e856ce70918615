/* Whether a launch can be divided among the ranks.
 *
 * Each rank has memory of its own, so one may read what another writes: it sees the old bytes, as a
 * work-item may. But no two ranks may write the same byte. */
#include "scheduler/distribute/kinds.h"
#include "scheduler/distribute/launch.h"
#include "scheduler/operation/division.h"
#include "scheduler/operation/evaluation.h"

#include <stdio.h>

enum { SAMPLED_RANKS = 8, MOST_CERTAIN = 64, REASON_SIZE = 320 };

static const yk_kernel_entry *entry_of(const yk_operation *launch, uint64_t workers) {
    return launch->kernel->entries[__builtin_ctzll(workers)];
}

/* Returns whether something but its footprints keeps the launch whole. Slices ask for a division,
 * whatever else the kernel does. */
static bool find_obstacle(const yk_operation *launch, char *reason) {
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_facts *facts = entry_of(launch, rest)->facts;
        const yk_effect effect = facts ? yk_facts_against_split(facts) : YK_EFFECT_COUNT;
        if (effect != YK_EFFECT_COUNT && !yk_has_slices(launch))
            return snprintf(reason, REASON_SIZE, "%s has %s", facts->places[facts->effects[effect]],
                            yk_effect_name(effect));
        if (!facts && launch->scheduler->checking)
            return snprintf(reason, REASON_SIZE, "YOKE_CHECK tries native code only whole");
    }
    return !yk_least_grain(launch) &&
           snprintf(reason, REASON_SIZE,
                    "it uses its groups, and is native code or has no fixed group size");
}

/* Adds a rank's writes to those of other ranks. Returns a slot in which they meet, or -1. */
static int add_writes(const yk_launch_pattern *pattern, int rank, yk_intervals *written) {
    const yk_pattern *base = &pattern->pattern;
    yk_touch_list touches = {0};
    int slot = -1;
    base->evaluate(base, rank, rank + 1, &touches);
    YK_EACH_TOUCH (touch, &touches) {
        if (touch->writes && yk_intervals_meet(&written[touch->slot], touch->begin, touch->end))
            slot = (int)touch->slot;
        else if (touch->writes)
            yk_set_add(base->scheduler, &written[touch->slot], touch->begin, touch->end);
    }
    free(touches.items);
    return slot;
}

/* Whether no two work-items write one byte, by the facts or by what slices declare. */
static bool items_keep_apart(const yk_launch_pattern *pattern) {
    const yk_operation *launch = pattern->launch;
    for (uint32_t i = 0; i < launch->use_count; i++) {
        const yk_use *use = &launch->uses[i];
        if (!yk_slot_is_written(pattern, (uint32_t)(use->buffer - pattern->stand_ins)))
            continue;
        if (use->repeated || yk_several(launch->fact_workers) ||
            (entry_of(launch, launch->workers)->facts && !use->guarded &&
             !yk_launches_keep_apart(launch, use->value, launch, use->value)))
            return false;
    }
    return true;
}

/* The rank that has this unit. */
static int rank_of(const yk_launch_pattern *pattern, size_t unit) {
    int low = 0;
    for (int high = pattern->pattern.ranks; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        if (yk_division_cut(&pattern->division, middle, pattern->pattern.ranks) <= unit)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Where the items keep apart, ranks meet only if their bytes are so finely interleaved that
 * footprints blur them. That shows at the ends or in the middle, so two ranks at each are tried. */
static int find_shared_slot(const yk_launch_pattern *pattern) {
    const int ranks = pattern->pattern.ranks;
    const bool sampled = ranks > SAMPLED_RANKS && items_keep_apart(pattern);
    const size_t units = pattern->units;
    const size_t last = yk_division_cut(&pattern->division, rank_of(pattern, units - 1), ranks);
    const size_t before_last = last ? last - 1 : 0;
    yk_intervals written[YOKE_MAX_ARGUMENTS] = {0};
    int slot = -1;
    for (size_t unit = 0, tried = 0; unit < units && slot < 0; tried++) {
        const int rank = rank_of(pattern, unit);
        slot = add_writes(pattern, rank, written);
        unit = yk_division_cut(&pattern->division, rank + 1, ranks);
        if (sampled && (tried == 1 || tried == 3))
            unit = YK_MAX(unit, tried == 1 ? units / 2 : before_last);
    }
    for (uint32_t i = 0; i < pattern->launch->use_count; i++)
        yk_intervals_clear(&written[i]);
    return slot;
}

static yk_line line_of_write(const yk_operation *launch, const yk_facts *facts, uint32_t value) {
    yk_known *known = NULL;
    const unsigned axis = yk_slowest_axis(launch);
    yk_line line = 0;
    if (!yk_known_evaluate(launch, facts, launch->launch.first[axis], launch->launch.count[axis],
                           &known))
        line = known->footprints[value].written.line;
    yk_known_release(known);
    for (size_t i = 0; !line && i < facts->access_count; i++) {
        if (facts->accesses[i].parameter == value && facts->accesses[i].writes)
            line = facts->accesses[i].line;
    }
    return line;
}

static bool find_conflict(const yk_launch_pattern *pattern, char *reason) {
    const yk_operation *launch = pattern->launch;
    const int slot = find_shared_slot(pattern);
    if (slot < 0)
        return false;
    const yk_facts *facts = entry_of(launch, launch->workers)->facts;
    for (const yk_use *use = launch->uses; facts && use < launch->uses + launch->use_count; use++) {
        const yk_line line =
            use->buffer == &pattern->stand_ins[slot] ? line_of_write(launch, facts, use->value) : 0;
        if (line)
            return snprintf(reason, REASON_SIZE,
                            "at %s, different ranks might write the same bytes of argument %u",
                            facts->places[line], use->value);
    }
    return snprintf(reason, REASON_SIZE,
                    "Yoke cannot see where native code writes argument %u; use yoke_sliced",
                    launch->uses[slot].value);
}

/* Standard error hears it from one rank only. */
static void warn(const yk_team *team, const yk_operation *launch, const char *how,
                 const char *reason) {
    yoke_runtime *runtime = team->scheduler->runtime;
    char message[2 * REASON_SIZE];
    if (launch->kernel->warned_undivided || team->ranks == 1 ||
        (team->rank && !runtime->options.on_warning))
        return;
    launch->kernel->warned_undivided = true;
    snprintf(message, sizeof message, "kernel %.128s is not split, and runs whole on %s: %s",
             launch->name, how, reason);
    yk_runtime_warn(runtime, "not_distributed", message);
}

/* Such a launch, as the last of a reduction, gives every rank its result without a message. */
static bool is_tiny(const yk_team *team, const yk_launch_pattern *pattern) {
    const yk_facts *facts = entry_of(pattern->launch, pattern->launch->workers)->facts;
    if (pattern->units > 1 || !facts || yk_facts_against_split(facts) != YK_EFFECT_COUNT)
        return false;
    size_t sizes[2] = {0, 0};
    yk_touch_list all = {0};
    yk_launch_touches(pattern, 0, 1, &all);
    YK_EACH_TOUCH (touch, &all)
        sizes[touch->writes] += touch->end - touch->begin;
    free(all.items);
    return sizes[true] <= YK_FEW_BYTES && sizes[false] <= team->transport.merge_size;
}

static void add_certain(yk_launch_pattern *pattern, const yk_use *use, const yk_known *known) {
    yk_interval intervals[MOST_CERTAIN];
    const size_t count = yk_bytes_inside(yk_certain(&known->footprints[use->value].written),
                                         YK_FEW_BYTES, MOST_CERTAIN, intervals);
    for (size_t i = 0; i < count; i++)
        yk_touch_add(pattern->pattern.scheduler, &pattern->pattern.certain,
                     (yk_touch){use->origin + intervals[i].begin, use->origin + intervals[i].end,
                                (uint32_t)(use->buffer - pattern->stand_ins), .writes = true});
}

/* Without facts, or on one rank, the parts' footprints add up to exactly that of the whole. */
static void find_certain(yk_launch_pattern *pattern, bool whole) {
    const yk_operation *launch = pattern->launch;
    const yk_facts *facts = entry_of(launch, launch->workers)->facts;
    const unsigned axis = yk_slowest_axis(launch);
    yk_known *known = NULL;
    if (whole || (!facts && !yk_several(launch->fact_workers))) {
        const yk_touch_list *all = yk_pattern_touches(&pattern->pattern, 0, pattern->pattern.ranks);
        YK_EACH_TOUCH (touch, all) {
            if (touch->writes)
                yk_touch_add(pattern->pattern.scheduler, &pattern->pattern.certain, *touch);
        }
    } else if (facts && !yk_known_evaluate(launch, facts, launch->launch.first[axis],
                                           launch->launch.count[axis], &known)) {
        for (uint32_t i = 0; i < launch->use_count; i++)
            add_certain(pattern, &launch->uses[i], known);
    }
    yk_known_release(known);
}

static void note_rival(const yk_rank_search *search, int rank, yk_interval bytes) {
    (void)bytes;
    *(int *)search->data = rank;
}

/* For what the samples could miss: footprints that blur on some ranks only. */
static yoke_status check_own_writes(const yk_team *team, yk_launch_pattern *pattern) {
    const yk_touch_list *own = yk_pattern_touches(&pattern->pattern, team->rank, team->rank + 1);
    int rival = -1;
    for (uint32_t slot = 0; slot < pattern->launch->use_count; slot++) {
        yk_intervals written = {0};
        YK_EACH_TOUCH (touch, own) {
            if (touch->writes && touch->slot == slot)
                yk_set_add(team->scheduler, &written, touch->begin, touch->end);
        }
        yk_search_ranks(&(yk_rank_search){&pattern->pattern, slot, true, &written, team->rank,
                                          note_rival, &rival});
        yk_intervals_clear(&written);
    }
    return rival < 0
               ? YOKE_SUCCESS
               : yoke_fail(YOKE_ERROR_UNSUPPORTED,
                           "%s: the writes of ranks %d and %d are too finely interleaved to be "
                           "told apart; launch it with YOKE_COMMAND_WHOLE",
                           pattern->launch->name, team->rank, rival);
}

yoke_status yk_launch_pattern_settle(const yk_team *team, yk_launch_pattern *pattern,
                                     yk_division wanted) {
    const yk_operation *launch = pattern->launch;
    char reason[REASON_SIZE] = "";
    pattern->wanted = pattern->division = wanted;
    const unsigned axis = yk_slowest_axis(launch);
    const bool should_split = !(launch->request.flags & YOKE_COMMAND_WHOLE) &&
                              launch->launch.count[axis] > YK_MAX(yk_fixed_group(launch)[axis], 1);
    pattern->everywhere = launch->pointer_count || is_tiny(team, pattern);
    if (launch->pointer_count && should_split)
        warn(team, launch, "every rank", "it takes a pointer, and only buffers are distributed");
    if (pattern->everywhere)
        return YOKE_SUCCESS;
    if (should_split && (find_obstacle(launch, reason) || find_conflict(pattern, reason))) {
        warn(team, launch, "one rank", reason);
        pattern->division = yk_give_to_first(pattern->units);
    }
    find_certain(pattern, reason[0] || pattern->units == 1);
    return check_own_writes(team, pattern);
}
