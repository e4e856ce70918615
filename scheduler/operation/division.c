#include "scheduler/operation/division.h"

#include "scheduler/operation/part.h"
#include "scheduler/operation/room.h"

#include <string.h>

enum { WIDEST_SEAM_SHARE = 64, ENOUGH_GRAINS = 32 };

/* Whether on some device the kernel has one of the effects from `first` to `last`. Slices ask for a
 * cut, whatever the kernel does. */
static bool has_effect(const yk_operation *launch, yk_effect first, yk_effect last) {
    for (uint64_t rest = yk_has_slices(launch) ? 0 : launch->workers; rest; rest &= rest - 1) {
        const yk_facts *facts = launch->kernel->entries[__builtin_ctzll(rest)]->facts;
        for (yk_effect effect = first; facts && effect <= last; effect++) {
            if (facts->effects[effect])
                return true;
        }
    }
    return false;
}

size_t yk_least_grain(const yk_operation *launch) {
    if (launch->kind != YK_OPERATION_LAUNCH || launch->pointer_count ||
        (launch->request.flags & YOKE_COMMAND_WHOLE) ||
        has_effect(launch, YK_EFFECT_ASSEMBLY, YK_EFFECT_VOLATILE))
        return 0;
    const unsigned axis = yk_slowest_axis(launch);
    size_t grain = 1;
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_kernel_entry *entry = launch->kernel->entries[__builtin_ctzll(rest)];
        if (entry->variant->signature->guarded)
            continue;
        /* Native code would count its groups from the part's first. */
        const size_t *group = yk_fixed_group(launch);
        if (!entry->facts || !group[0])
            return 0;
        grain = group[axis];
    }
    return launch->launch.count[axis] > grain ? grain : 0;
}

yoke_status yk_footprint_of_grains(const yk_operation *launch, size_t begin, size_t end,
                                   yk_access_list *list) {
    const unsigned axis = yk_slowest_axis(launch);
    const size_t last = YK_MIN(end * launch->grain, launch->launch.count[axis]);
    return yk_footprint_of_part(launch, launch->launch.first[axis] + begin * launch->grain,
                                last - begin * launch->grain, list);
}

yoke_status yk_operation_of_grains(const yk_operation *launch, size_t begin, size_t end,
                                   yk_operation **part) {
    const unsigned axis = yk_slowest_axis(launch);
    const size_t last = YK_MIN(end * launch->grain, launch->launch.count[axis]);
    return yk_operation_part(launch, launch->launch.first[axis] + begin * launch->grain,
                             last - begin * launch->grain, part);
}

/* The bytes that both sides read. Where that is most of an access, it is a table that every part
 * gets once, and no halo. */
static double shared_halo(const yk_access_list sides[2]) {
    double bytes = 0;
    for (const yk_access *a = sides[0].items; a < sides[0].items + sides[0].count; a++) {
        for (const yk_access *b = sides[1].items; b < sides[1].items + sides[1].count; b++) {
            const size_t begin = YK_MAX(a->begin, b->begin);
            const size_t end = YK_MIN(a->end, b->end);
            if (a->buffer == b->buffer && a->reads && begin < end &&
                2 * (end - begin) < YK_MAX(a->end - a->begin, b->end - b->begin))
                bytes += (double)(end - begin);
        }
    }
    return bytes;
}

/* Tries one cut, at an odd number of grains so that it suits no coarser grain by chance, leaving
 * out a seam on both sides and at the range's ends. The parts of a real split are checked again. */
static yoke_status try_cut(yk_operation *launch, size_t seam, bool *apart) {
    const size_t grains = yk_grains(launch);
    const size_t cut = (grains / 2 - 1) | 1;
    yk_access_list sides[2];
    yk_accesses_init(&sides[0]);
    yk_accesses_init(&sides[1]);
    yoke_status status = yk_footprint_of_grains(launch, seam, cut - seam, &sides[0]);
    if (!status)
        status = yk_footprint_of_grains(launch, cut + seam, grains - seam, &sides[1]);
    *apart = !status &&
             !yk_accesses_conflict(sides[0].items, sides[0].count, sides[1].items, sides[1].count);
    launch->halo_bytes = *apart ? shared_halo(sides) : 0;
    yk_accesses_free(&sides[0]);
    yk_accesses_free(&sides[1]);
    return status;
}

/* A kernel that updates a field in place, or pushes to its neighbours' cells, overlaps only near a
 * cut. */
static yoke_status find_seam(yk_operation *launch) {
    const size_t widest = yk_grains(launch) / WIDEST_SEAM_SHARE;
    bool apart = false;
    if (widest && !yk_has_slices(launch))
        YK_TRY(try_cut(launch, widest, &apart));
    for (size_t seam = 1; apart && !launch->seam; seam = YK_MIN(2 * seam, widest)) {
        bool enough = false;
        YK_TRY(try_cut(launch, seam, &enough));
        launch->seam = enough ? seam : 0;
    }
    return YOKE_SUCCESS;
}

static yoke_status judge_axis(yk_operation *launch) {
    launch->grain = yk_least_grain(launch);
    launch->splittable = launch->fine_writes = false;
    launch->seam = 0;
    if (!launch->grain || !launch->access_count || !launch->accesses[0].writes ||
        has_effect(launch, YK_EFFECT_ATOMIC, YK_EFFECT_PRINTF))
        return YOKE_SUCCESS;
    YK_TRY(try_cut(launch, 0, &launch->splittable));
    launch->fine_writes = !launch->splittable;
    if (launch->fine_writes)
        YK_TRY(try_cut(launch, 0, &launch->splittable));
    launch->fine_writes &= launch->splittable;
    return launch->splittable ? YOKE_SUCCESS : find_seam(launch);
}

static bool may_change_axis(const yk_operation *launch) {
    return !launch->axis_fixed && !yk_has_slices(launch) &&
           memcmp(launch->launch.count, launch->launch.global, sizeof launch->launch.count) == 0;
}

/* Takes the slowest dimension that can be split finely, or else the one that can be split best. */
yoke_status yk_operation_judge_division(yk_operation *launch) {
    const uint8_t given = launch->axes_skipped;
    uint8_t best = given;
    for (size_t most = 0;; launch->axes_skipped++) {
        YK_TRY(judge_axis(launch));
        const size_t grains = yk_may_split(launch) ? yk_grains(launch) : 0;
        best = grains > most ? launch->axes_skipped : best;
        most = YK_MAX(most, grains);
        if (most >= ENOUGH_GRAINS || !yk_slowest_axis(launch) || !may_change_axis(launch))
            break;
    }
    if (launch->axes_skipped == best)
        return YOKE_SUCCESS;
    launch->axes_skipped = best;
    return judge_axis(launch);
}

uint64_t yk_room_of_grains(const yk_operation *launch, size_t count, const yk_space *space) {
    uint64_t most = 0;
    for (size_t sample = 0; sample < 3; sample++) {
        const size_t begin = (yk_grains(launch) - count) * sample / 2;
        yk_access_list list;
        yk_accesses_init(&list);
        const uint64_t room =
            yk_footprint_of_grains(launch, begin, begin + count, &list)
                ? UINT64_MAX
                : yk_room_needed((yk_touches){launch, list.items, list.count}, space);
        most = YK_MAX(most, room);
        yk_accesses_free(&list);
    }
    return most;
}

yoke_status yk_pieces_check_fit(const yk_operation *launch, const yk_space *space) {
    const yoke_status status = yk_operation_check_fit(launch, space);
    if (!status || !space->worker)
        return status;
    if (yk_has_flag(launch->scheduler, YOKE_RUNTIME_NO_EVICTION) &&
        !(yk_may_split(launch) && yk_several(launch->workers)))
        return yk_within(status, "eviction is switched off");
    if (launch->grain && yk_room_of_grains(launch, 1, space) <= space->pool.limit)
        return YOKE_SUCCESS;
    return yk_within(status, launch->grain ? "even the smallest piece of it touches too much"
                                           : "it cannot be cut into pieces");
}
