/* Launches: finding the pattern, and running this rank's part around its messages. */
#include "scheduler/distribute/launch.h"

#include "scheduler/distribute/distribute.h"
#include "scheduler/distribute/kinds.h"
#include "scheduler/distribute/messages.h"
#include "scheduler/operation/division.h"
#include "scheduler/operation/footprint.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A smaller part is over before two more launches have paid for themselves. */
enum { FEWEST_ITEMS_TO_OVERLAP = 1 << 16 };

static void add_dependencies(XXH3_state_t *state, const yk_operation *launch,
                             const yk_facts *facts) {
    for (size_t i = 0; facts && i < facts->dependency_count; i++) {
        const yk_dependency *needed = &facts->dependencies[i];
        const yk_value *value = &launch->launch.values[needed->parameter];
        uint64_t bits = 0;
        if (value->kind == YK_VALUE_BYTES && needed->offset + needed->size <= value->size)
            memcpy(&bits, (const char *)value->bytes + needed->offset, needed->size);
        bits &= needed->mask;
        XXH3_128bits_update(state, &bits, sizeof bits);
    }
}

static XXH128_hash_t key_of(const yk_operation *launch) {
    const uint64_t head[] = {(uintptr_t)launch->kernel, launch->workers, launch->request.flags,
                             launch->pointer_count};
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, head, sizeof head);
    XXH3_128bits_update(&state, &launch->request.range, sizeof launch->request.range);
    for (const yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        const yoke_argument *argument = yk_argument_of(launch, use);
        uint64_t slot = 0;
        while (launch->uses[slot].buffer != use->buffer)
            slot++;
        const uint64_t words[] = {
            slot,           use->value,       use->origin,    use->size,        use->buffer_size,
            argument->kind, argument->offset, argument->size, argument->stride, argument->halo};
        XXH3_128bits_update(&state, words, sizeof words);
    }
    for (uint64_t rest = launch->fact_workers; rest; rest &= rest - 1)
        add_dependencies(&state, launch, launch->kernel->entries[__builtin_ctzll(rest)]->facts);
    return XXH3_128bits_digest(&state);
}

static yk_division divide_by(const yk_launch_pattern *pattern, const yk_operation *launch,
                             uint32_t slot) {
    const yoke_buffer *buffer = launch->uses[slot].buffer;
    return yk_divide(buffer->spread->tiling, buffer->size, pattern->courses[slot], pattern->units);
}

/* By the buffer of which a unit moves the most, where written bytes count twice. */
static yk_division wanted_division(const yk_launch_pattern *pattern, const yk_operation *launch) {
    int64_t heaviest = 0;
    uint32_t leader = 0;
    for (uint32_t slot = 0; slot < launch->use_count; slot++) {
        const int64_t weight =
            pattern->courses[slot].stride * (1 + yk_slot_is_written(pattern, slot));
        leader = weight > heaviest ? slot : leader;
        heaviest = YK_MAX(weight, heaviest);
    }
    return heaviest ? divide_by(pattern, launch, leader) : yk_divide_evenly(pattern->units);
}

static yoke_status find_pattern(yk_team *team, const yk_operation *launch,
                                yk_launch_pattern **found) {
    const XXH128_hash_t key = key_of(launch);
    yk_pattern **pair = &team->patterns[key.low64 % (YK_KEPT_PATTERNS / 2) * 2];
    for (size_t i = 0; i < 2; i++) {
        yk_launch_pattern *kept = *found = (yk_launch_pattern *)pair[i];
        if (!kept || kept->launch_key[0] != key.low64 || kept->launch_key[1] != key.high64)
            continue;
        const yk_division wanted = wanted_division(kept, launch);
        if (memcmp(&wanted, &kept->wanted, sizeof wanted) == 0)
            return YOKE_SUCCESS;
    }
    YK_TRY(yk_launch_pattern_create(team, launch, found));
    yk_launch_pattern *made = *found;
    const yoke_status status = yk_launch_pattern_settle(team, made, wanted_division(made, launch));
    if (status) {
        yk_pattern_release(&made->pattern);
        return status;
    }
    made->launch_key[0] = key.low64;
    made->launch_key[1] = key.high64;
    made->pattern.key[0] =
        XXH3_64bits_withSeed(&made->division, sizeof made->division, key.low64) | 1;
    made->pattern.key[1] = key.high64;
    yk_pattern_release(pair[1]);
    pair[1] = pair[0];
    pair[0] = &made->pattern;
    return YOKE_SUCCESS;
}

static bool needs_messages(const yk_team *team, const yk_launch_pattern *pattern,
                           const yk_operation *launch, size_t low, size_t high) {
    yk_touch_list touches = {0};
    bool needs = false;
    yk_launch_touches(pattern, low, high, &touches);
    YK_EACH_TOUCH (touch, &touches) {
        for (size_t i = 0; i < team->receives.count && !needs; i++) {
            const yoke_piece *piece = &team->receives.items[i];
            needs = piece->buffer == launch->uses[touch->slot].buffer &&
                    piece->offset < touch->end && touch->begin < piece->offset + piece->size;
        }
    }
    free(touches.items);
    return needs;
}

/* Narrows this rank's units to those that can run while the messages travel, unless that leaves
 * less than half. */
static void find_interior(const yk_team *team, yk_launch_pattern *pattern,
                          const yk_operation *launch, size_t bounds[2]) {
    uint64_t hash = 1;
    for (size_t i = 0; i < team->receives.count; i++) {
        const yoke_piece *piece = &team->receives.items[i];
        hash =
            XXH3_64bits_withSeed((size_t[]){piece->offset, piece->size}, 2 * sizeof(size_t), hash);
    }
    if (pattern->interior_for != hash) {
        const size_t most = (bounds[1] - bounds[0]) / 4;
        const size_t middle = bounds[0] + 2 * most;
        size_t edges[2] = {0, 0};
        while (edges[0] <= most &&
               needs_messages(team, pattern, launch, bounds[0] + edges[0], middle))
            edges[0] = YK_MAX(2 * edges[0], 1);
        while (edges[1] <= most &&
               needs_messages(team, pattern, launch, middle, bounds[1] - edges[1]))
            edges[1] = YK_MAX(2 * edges[1], 1);
        const bool found = edges[0] <= most && edges[1] <= most;
        pattern->interior[0] = bounds[0] + (found ? edges[0] : 0);
        pattern->interior[1] = bounds[1] - (found ? edges[1] : 0);
        pattern->interior_for = hash;
    }
    memcpy(bounds, pattern->interior, sizeof pattern->interior);
}

/* Whether a part may pass for a launch of its own range. A declaration to write would then be taken
 * to speak of that range. */
static bool can_stand_alone(const yk_operation *part) {
    bool able = !part->guard && !part->scheduler->checking;
    for (uint64_t rest = part->workers; rest; rest &= rest - 1) {
        const yk_facts *facts =
            part->kernel->entries[__builtin_ctzll(rest)]->variant->signature->facts;
        able = able && part->kernel->entries[__builtin_ctzll(rest)]->facts &&
               facts->ignores_range && yk_facts_against_fusion(facts) == YK_EFFECT_COUNT;
    }
    for (uint32_t i = 0; i < part->use_count; i++) {
        const yoke_argument_kind kind = yk_argument_of(part, &part->uses[i])->kind;
        able = able && (kind == YOKE_ARGUMENT_USES || kind == YOKE_ARGUMENT_READS);
    }
    return able;
}

/* Only a whole launch gets a kernel's fastest forms. */
static yoke_status make_part(const yk_launch_pattern *pattern, const yk_operation *source,
                             size_t low, size_t high, yk_operation **part) {
    size_t first = 0;
    size_t count = 0;
    yk_launch_indices(pattern, low, high, &first, &count);
    YK_TRY(yk_operation_part(source, first, count, part));
    if (can_stand_alone(*part)) {
        const unsigned axis = yk_slowest_axis(source);
        (*part)->launch.offset[axis] = (*part)->request.range.offset[axis] = first;
        (*part)->launch.global[axis] = (*part)->request.range.global[axis] = count;
    }
    return yk_several(source->workers) || source->oversized ? yk_operation_judge_division(*part)
                                                            : YOKE_SUCCESS;
}

static yoke_status run_units(yk_team *team, const yk_launch_pattern *pattern,
                             const yk_operation *source, size_t low, size_t high,
                             const yk_submission *how) {
    yk_operation *part = NULL;
    if (low == high)
        return YOKE_SUCCESS;
    yoke_status status = yk_team_must(team, make_part(pattern, source, low, high, &part));
    if (!status)
        status = yk_team_run(team, part, *how);
    if (part)
        yk_operation_release(part);
    return status;
}

/* The interior goes first, so that it runs while the messages travel. The edges follow, and they
 * are all that the next step's messages wait for. */
static yoke_status run_own_part(yk_team *team, yk_launch_pattern *pattern,
                                const yk_operation *launch, const yk_operation *source,
                                const yk_submission *how) {
    const size_t low = yk_division_cut(&pattern->division, team->rank, team->ranks);
    const size_t high = yk_division_cut(&pattern->division, team->rank + 1, team->ranks);
    size_t interior[2] = {low, high};
    if (low == high)
        return yk_team_run_nothing(team, how->options);
    if (team->receives.count && !how->options->event && high - low < pattern->units &&
        launch->items / pattern->units * (high - low) >= FEWEST_ITEMS_TO_OVERLAP)
        find_interior(team, pattern, launch, interior);
    YK_TRY(run_units(team, pattern, source, interior[0], interior[1], how));
    YK_TRY(run_units(team, pattern, source, low, interior[0], how));
    return run_units(team, pattern, source, interior[1], high, how);
}

static void note_tilings(const yk_launch_pattern *pattern, const yk_operation *launch) {
    for (uint32_t slot = 0; slot < launch->use_count; slot++) {
        if (yk_slot_is_written(pattern, slot) && pattern->courses[slot].stride)
            launch->uses[slot].buffer->spread->tiling = divide_by(pattern, launch, slot).tiling;
    }
}

/* Under YOKE_CHECK each part gets a checked form, which does all that a guard does. */
static yoke_status run_divided(yk_team *team, yk_launch_pattern *pattern, yk_operation *launch,
                               const yk_submission *how) {
    yk_operation *prepared = NULL;
    if (pattern->prepared && !team->scheduler->checking) {
        YK_TRY(yk_note_refusal(team->queue, yk_launch_prepare(launch, &prepared)));
        prepared->among_ranks = false;
    }
    yk_team_count_operation(team, launch);
    note_tilings(pattern, launch);
    yoke_status status = yk_team_exchange(team, &pattern->pattern, launch->uses, launch->use_count);
    if (!status)
        status = run_own_part(team, pattern, launch, prepared ? prepared : launch, how);
    if (prepared)
        yk_operation_release(prepared);
    return status;
}

/* A copy of it runs, since a launch that the route could repeat would not be counted. */
static yoke_status run_everywhere(yk_team *team, const yk_launch_pattern *pattern,
                                  const yk_operation *launch, const yk_submission *how) {
    yk_team_count_operation(team, launch);
    YK_TRY(yk_team_gather(team, launch->accesses, launch->access_count));
    return run_units(team, pattern, launch, 0, pattern->units, how);
}

yoke_status yk_divide_launch(yk_team *team, yk_operation *launch, const yk_submission *how) {
    yk_launch_pattern *pattern = NULL;
    YK_TRY(yk_note_refusal(team->queue, find_pattern(team, launch, &pattern)));
    return pattern->everywhere ? run_everywhere(team, pattern, launch, how)
                               : run_divided(team, pattern, launch, how);
}
