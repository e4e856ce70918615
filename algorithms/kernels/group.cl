/* What a group does together. It needs no sub-groups, and with a group of 1 no barrier. */

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#define SEGMENT 16
#define WORK_SIZE (GROUP + GROUP / SEGMENT)

static inline void group_barrier(void) {
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

static inline uint member(void) {
    return GROUP == 1 ? 0 : (uint)get_local_id(0);
}

/* Combines the values of the work-items before this one, and in *total those of all. `work` has
 * WORK_SIZE values, and is free again on return. The order of combination is fixed. */
static inline value group_scan(value mine, local value *work, value *total) {
#if GROUP == 1
    *total = mine;
    return 0;
#else
    const uint me = member();
    work[me] = mine;
    group_barrier();
    if (me < GROUP / SEGMENT) {
        value sum = 0;
#pragma unroll
        for (uint k = 0; k < SEGMENT; k++) {
            const value next = work[me * SEGMENT + k];
            work[me * SEGMENT + k] = sum;
            sum = combine(sum, next);
        }
        work[GROUP + me] = sum;
    }
    group_barrier();
    value before = 0;
    value all = 0;
#pragma unroll
    for (uint segment = 0; segment < GROUP / SEGMENT; segment++) {
        before = segment == me / SEGMENT ? all : before;
        all = combine(all, work[GROUP + segment]);
    }
    before = combine(before, work[me]);
    group_barrier();
    *total = all;
    return before;
#endif
}

static inline value group_total(value mine, local value *work) {
    value total;
    group_scan(mine, work, &total);
    return total;
}

/* An array is cut into runs of equal length, one for each group. */
static inline ulong run_start(ulong run_length) {
    return get_group_id(0) * run_length;
}

static inline uint length_of_run(ulong run_length, ulong count) {
    return (uint)min(run_length, count - run_start(run_length));
}

/* Combines the totals of the runs before this group's. */
static inline value total_before_run(global const value *totals, local value *work) {
    value mine = 0;
    for (uint run = member(); run < get_group_id(0); run += GROUP)
        mine = combine(mine, totals[run]);
    return group_total(mine, work);
}
