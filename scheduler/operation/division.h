/* Where a launch can be cut, along its slowest dimension. Work-items have no order, so it is right
 * to run the cuts in any, as commands of their own. Pieces do that, on one device that cannot hold
 * them all. Parts gain only if they keep apart, and so run on several devices at once. */
#ifndef YK_DIVISION_H
#define YK_DIVISION_H

#include "scheduler/operation/declared.h"

/* The grain that the kernel and the command allow: 1, a side of the group, or 0 for no cut. */
size_t yk_least_grain(const yk_operation *launch);

/* Sets whether and how a launch that has its accesses can be cut. A whole one may get another
 * dimension for it. */
yoke_status yk_operation_judge_division(yk_operation *launch);

static inline bool yk_may_split(const yk_operation *launch) {
    return launch->splittable || launch->seam;
}

/* A launch with a grain has this many of them; the last may be short. */
static inline size_t yk_grains(const yk_operation *launch) {
    return (launch->launch.count[yk_slowest_axis(launch)] + launch->grain - 1) / launch->grain;
}

/* Does for the grains [begin, end) what yk_footprint_of_part and yk_operation_part do. */
yoke_status yk_footprint_of_grains(const yk_operation *launch, size_t begin, size_t end,
                                   yk_access_list *list);
yoke_status yk_operation_of_grains(const yk_operation *launch, size_t begin, size_t end,
                                   yk_operation **part);

/* The most memory that this many grains need, as seen at the range's ends and in its middle. */
uint64_t yk_room_of_grains(const yk_operation *launch, size_t count, const yk_space *space);

/* Refuses a launch that could not run in the space, not even in pieces. */
yoke_status yk_pieces_check_fit(const yk_operation *launch, const yk_space *space);

#endif
