#include "scheduler/operation/division.h"

#include "scheduler/operation/footprint.h"
#include "scheduler/operation/room.h"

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

/* Tries one cut, at an odd number of grains so that it suits no coarser grain by chance. The parts
 * of a real split are checked again. */
static yoke_status try_cut(yk_operation *launch) {
    const size_t grains = yk_grains(launch);
    const size_t cut = (grains / 2 - 1) | 1;
    yk_access_list sides[2];
    yk_accesses_init(&sides[0]);
    yk_accesses_init(&sides[1]);
    yoke_status status = yk_footprint_of_grains(launch, 0, cut, &sides[0]);
    if (!status)
        status = yk_footprint_of_grains(launch, cut, grains, &sides[1]);
    launch->splittable = !status && !yk_accesses_conflict(sides[0].items, sides[0].count,
                                                          sides[1].items, sides[1].count);
    launch->halo_bytes = launch->splittable ? shared_halo(sides) : 0;
    yk_accesses_free(&sides[0]);
    yk_accesses_free(&sides[1]);
    return status;
}

yoke_status yk_operation_judge_division(yk_operation *launch) {
    launch->grain = yk_least_grain(launch);
    launch->splittable = false;
    if (!launch->grain || !launch->access_count || !launch->accesses[0].writes ||
        has_effect(launch, YK_EFFECT_ATOMIC, YK_EFFECT_PRINTF))
        return YOKE_SUCCESS;
    return try_cut(launch);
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
    if (!status || !space->worker || !launch->grain ||
        (yk_has_flag(launch->scheduler, YOKE_RUNTIME_NO_EVICTION) &&
         !(launch->splittable && yk_several(launch->workers))))
        return status;
    return yk_room_of_grains(launch, 1, space) <= space->pool.limit ? YOKE_SUCCESS : status;
}
