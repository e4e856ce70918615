/* Reductions, scans and broadcasts of sub-groups and work-groups. */
#include "library.h"

/* A work-group passes through this many words of local memory, in several rounds if it is larger.
 * Each function ends with a barrier, so the next may use them at once. Loops with barriers
 * run at least once, since PoCL builds a kernel far more slowly if its barriers may be skipped. */
#define SLOTS 256
local ulong *library_scratch(void);

uint portable_sub_group_broadcast_u32(uint x, uint lane) {
    return sub_group_shuffle(x, lane);
}

uint portable_sub_group_shuffle_xor_u32(uint x, uint mask) {
    return sub_group_shuffle(x, (get_sub_group_local_id() ^ mask) & (get_max_sub_group_size() - 1));
}

/* An item that would read beyond the sub-group's width keeps its own value. */
uint portable_sub_group_shuffle_up_u32(uint x, uint distance) {
    const uint lane = get_sub_group_local_id();
    return sub_group_shuffle(x, lane >= distance ? lane - distance : lane);
}

uint portable_sub_group_shuffle_down_u32(uint x, uint distance) {
    const uint lane = get_sub_group_local_id(), width = get_max_sub_group_size();
    return sub_group_shuffle(x, distance < width - lane ? lane + distance : lane);
}

HELPER uint items_in_group(void) {
    return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2));
}

#define BROADCAST(type, suffix)                                                                    \
    type portable_work_group_broadcast_##suffix(type x, uint from) {                               \
        local type *slot = (local type *)library_scratch();                                        \
        if ((uint)get_local_linear_id() == from)                                                   \
            *slot = x;                                                                             \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        x = *slot;                                                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return x;                                                                                  \
    }

BROADCAST(uint, u32)
BROADCAST(ulong, u64)

#define add(x, y) ((x) + (y))

#define SUB_GROUP(operation, type, suffix, identity)                                               \
    type portable_sub_group_reduce_##operation##_##suffix(type x) {                                \
        const uint lane = get_sub_group_local_id(), size = get_sub_group_size();                   \
        for (uint distance = get_max_sub_group_size() / 2; distance; distance /= 2) {              \
            const type both = operation(x, sub_group_shuffle_xor(x, distance));                    \
            x = (lane ^ distance) < size ? both : x;                                               \
        }                                                                                          \
        /* Without all of its items, only the first is sure to have met every other. */            \
        return size == get_max_sub_group_size() ? x : sub_group_broadcast(x, 0);                   \
    }                                                                                              \
    type portable_sub_group_scan_inclusive_##operation##_##suffix(type x) {                        \
        for (uint distance = 1; distance < get_max_sub_group_size(); distance *= 2) {              \
            const type both = operation(sub_group_shuffle_up(x, distance), x);                     \
            x = get_sub_group_local_id() >= distance ? both : x;                                   \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    type portable_sub_group_scan_exclusive_##operation##_##suffix(type x) {                        \
        const type earlier = sub_group_shuffle_up(sub_group_scan_inclusive_##operation(x), 1);     \
        return get_sub_group_local_id() ? earlier : (identity);                                    \
    }

/* The items fold their values into the slots, and the slots are halved until one is left. */
#define WORK_GROUP_REDUCE(operation, type, suffix)                                                 \
    type portable_work_group_reduce_##operation##_##suffix(type x) {                               \
        local type *slots = (local type *)library_scratch();                                       \
        const uint id = (uint)get_local_linear_id(), size = items_in_group();                      \
        uint first = 0, left = min(size, (uint)SLOTS);                                             \
        do {                                                                                       \
            if (id - first < SLOTS)                                                                \
                slots[id - first] = first ? operation(slots[id - first], x) : x;                   \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            first += SLOTS;                                                                        \
        } while (first < size);                                                                    \
        do {                                                                                       \
            if (id < left / 2)                                                                     \
                slots[id] = operation(slots[id], slots[id + (left + 1) / 2]);                      \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            left = (left + 1) / 2;                                                                 \
        } while (left > 1);                                                                        \
        x = slots[0];                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return x;                                                                                  \
    }

/* Each round scans SLOTS items, and `carried` combines all items of the rounds before. */
#define WORK_GROUP_SCAN(operation, type, suffix, identity)                                         \
    HELPER type scan_##operation##_##suffix(type x, bool inclusive) {                              \
        local type *slots = (local type *)library_scratch();                                       \
        const uint size = items_in_group();                                                        \
        type carried = identity, result = identity;                                                \
        uint first = 0;                                                                            \
        do {                                                                                       \
            const uint own = (uint)get_local_linear_id() - first;                                  \
            const uint count = min(size - first, (uint)SLOTS);                                     \
            if (own < count)                                                                       \
                slots[own] = own == 0 && first ? operation(carried, x) : x;                        \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            uint span = 1;                                                                         \
            do {                                                                                   \
                if (own < count && (own & span))                                                   \
                    slots[own] = operation(slots[(own & -span) - 1], slots[own]);                  \
                barrier(CLK_LOCAL_MEM_FENCE);                                                      \
                span *= 2;                                                                         \
            } while (span < count);                                                                \
            if (own < count)                                                                       \
                result = inclusive ? slots[own] : own ? slots[own - 1] : carried;                  \
            carried = slots[count - 1];                                                            \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            first += SLOTS;                                                                        \
        } while (first < size);                                                                    \
        return result;                                                                             \
    }                                                                                              \
    type portable_work_group_scan_inclusive_##operation##_##suffix(type x) {                       \
        return scan_##operation##_##suffix(x, true);                                               \
    }                                                                                              \
    type portable_work_group_scan_exclusive_##operation##_##suffix(type x) {                       \
        return scan_##operation##_##suffix(x, false);                                              \
    }

#define COLLECTIVES(operation, type, suffix, identity)                                             \
    SUB_GROUP(operation, type, suffix, identity)                                                   \
    WORK_GROUP_REDUCE(operation, type, suffix)                                                     \
    WORK_GROUP_SCAN(operation, type, suffix, identity)

#define EXTREMES(type, suffix, lowest, highest)                                                    \
    COLLECTIVES(min, type, suffix, highest)                                                        \
    COLLECTIVES(max, type, suffix, lowest)

/* Signed sums wrap, as unsigned ones do. */
COLLECTIVES(add, uint, i32, 0)
COLLECTIVES(add, uint, u32, 0)
COLLECTIVES(add, ulong, i64, 0)
COLLECTIVES(add, ulong, u64, 0)
COLLECTIVES(add, float, f32, 0)
COLLECTIVES(add, double, f64, 0)
EXTREMES(int, i32, INT_MIN, INT_MAX)
EXTREMES(uint, u32, 0, UINT_MAX)
EXTREMES(long, i64, LONG_MIN, LONG_MAX)
EXTREMES(ulong, u64, 0, ULONG_MAX)
EXTREMES(float, f32, -INFINITY, INFINITY)
EXTREMES(double, f64, -INFINITY, INFINITY)
