/* Scans. `to` may be `from`: each tile is read before it is written, by one group only. */

#if GROUP == 1
kernel IN_GROUPS void scan_runs(global item *to, ulong to_first, global const item *from,
                                ulong from_first, ulong count, uint order, uint inclusive,
                                ulong run_length, global const value *totals) {
    local value work[WORK_SIZE];
    const value before = total_before_run(totals, work);
    const uint length = length_of_run(run_length, count);
    to += to_first + run_start(run_length);
    from += from_first + run_start(run_length);
    /* Kept apart from `before`, so that small items are not rounded away one by one. */
    value sum = 0;
    for (size_t i = 0; i < length; i++) {
        const value next = combine(sum, value_of(from[i], order));
        to[i] = item_of(combine(before, inclusive ? next : sum), order);
        sum = next;
    }
}
#else
/* Memory is read in stripes, and each work-item then takes ITEMS neighbours from the tile. ITEMS
 * is odd, so that neither pattern has bank conflicts. Returns this work-item's total. */
static inline value load_tile(local value *tile, global const item *from, uint length, uint order) {
    const uint me = member();
    if (length == TILE) {
        from += me;
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            tile[me + k * GROUP] = value_of(from[k * GROUP], order);
    } else {
        for (uint i = me; i < TILE; i += GROUP)
            tile[i] = i < length ? value_of(from[i], order) : 0;
    }
    group_barrier();
    value sum = 0;
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        sum = combine(sum, tile[me * ITEMS + k]);
    return sum;
}

/* `before` combines everything before this work-item's items. */
static inline void store_tile(global item *to, local value *tile, uint length, value before,
                              uint order, uint inclusive) {
    const uint me = member();
    value sum = 0;
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        const value next = combine(sum, tile[me * ITEMS + k]);
        tile[me * ITEMS + k] = combine(before, inclusive ? next : sum);
        sum = next;
    }
    group_barrier();
    if (length == TILE) {
        to += me;
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            to[k * GROUP] = item_of(tile[me + k * GROUP], order);
    } else {
        for (uint i = me; i < length; i += GROUP)
            to[i] = item_of(tile[i], order);
    }
}

/* The second pass, after reduce_runs. No group waits for another. */
kernel IN_GROUPS void scan_runs(global item *to, ulong to_first, global const item *from,
                                ulong from_first, ulong count, uint order, uint inclusive,
                                ulong run_length, global const value *totals) {
    local value tile[TILE];
    local value work[WORK_SIZE];
    value before = total_before_run(totals, work);
    const uint length = length_of_run(run_length, count);
    to += to_first + run_start(run_length);
    from += from_first + run_start(run_length);
    for (uint done = 0; done < length; done += TILE) {
        const uint part = min(length - done, (uint)TILE);
        value total;
        const value mine = group_scan(load_tile(tile, from + done, part, order), work, &total);
        store_tile(to + done, tile, part, combine(before, mine), order, inclusive);
        before = combine(before, total);
    }
}

#if OPERATION != FLOATING_SUM
/* A scan in one pass (Merrill and Garland's decoupled look-back). Groups wait for each other, so
 * it needs the device's promise of progress. Its order of combination varies, so it is not for
 * floating-point sums.
 *
 * A tile publishes a value in 8-byte cells, each with 32 of its bits and a stage. A value is whole
 * when its cells show the same stage, so no fence is needed. */
#define CELLS (WIDTH / 32)
#define OF_TILE 1U      /* The value is the tile's own total. */
#define THROUGH_TILE 2U /* It includes all earlier tiles. */

static inline void publish(volatile global ulong *cells, uint stage, value total) {
    for (uint k = 0; k < CELLS; k++)
        cells[k] = (ulong)stage << 32 | (uint)((ulong)total >> 32 * k);
}

static inline uint await_stage(volatile global ulong *cells, value *total) {
    ulong low;
    ulong high;
    do {
        low = cells[0];
        high = CELLS == 2 ? cells[1] : low;
    } while (low >> 32 == 0 || low >> 32 != high >> 32);
    *total = (value)(high << 32 | (uint)low);
    return (uint)(low >> 32);
}

/* Each work-item watches one earlier tile, the nearest first. *nearest starts as GROUP. */
static inline value look_back(volatile global ulong *cells, uint index, local value *work,
                              local uint *nearest) {
    const uint me = member();
    value before = 0;
    for (uint end = index;; end -= GROUP) {
        value total = 0;
        const uint stage =
            me < end ? await_stage(cells + (size_t)(end - 1 - me) * CELLS, &total) : THROUGH_TILE;
        if (stage == THROUGH_TILE)
            atomic_min(nearest, me);
        group_barrier();
        const uint last = *nearest;
        before = combine(before, group_total(me <= last ? total : 0, work));
        if (last < GROUP)
            return before;
    }
}

/* `board` starts as zeros: a counter of tickets, then the tiles' cells. Tiles go to groups in the
 * order in which they start, so a group waits only for groups that are running. */
kernel IN_GROUPS void scan_once(global item *to, ulong to_first, global const item *from,
                                ulong from_first, ulong count, uint order, uint inclusive,
                                volatile global ulong *board) {
    local value tile[TILE];
    local value work[WORK_SIZE];
    local uint ticket;
    local uint nearest;
    if (member() == 0) {
        ticket = atomic_inc((volatile global uint *)board);
        nearest = GROUP;
    }
    group_barrier();
    const uint index = ticket;
    const ulong start = (ulong)index * TILE;
    const uint length = (uint)min(count - start, (ulong)TILE);
    volatile global ulong *cells = board + BOARD_HEADER;

    value total;
    const value mine =
        group_scan(load_tile(tile, from + from_first + start, length, order), work, &total);
    if (member() == 0)
        publish(cells + (size_t)index * CELLS, OF_TILE, total);
    const value before = look_back(cells, index, work, &nearest);
    if (member() == 0)
        publish(cells + (size_t)index * CELLS, THROUGH_TILE, combine(before, total));
    store_tile(to + to_first + start, tile, length, combine(before, mine), order, inclusive);
}
#endif
#endif
