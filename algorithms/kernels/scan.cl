/* Scans in two passes. `to` may be `from`: each tile is read before it is written, by one group only. */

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
#endif
