/* A scan in one pass, after Merrill and Garland's decoupled look-back. Groups wait for each other,
 * so it needs the device's promise of progress, and it needs sub-groups. Its order of combination
 * varies, so it is not for floating-point sums.
 *
 * A group finds the total of one tile, and scans another that lies `lead` tiles behind, which by
 * then comes from the cache. So the totals that it looks back at were published long before, and it
 * does not wait for the slowest of its neighbours' loads. `to` may be `from`: a tile is written
 * only after its total has been published. */
#define INLINED static inline __attribute__((always_inline))

#if OPERATION == EXTREMUM
#define team_scan sub_group_scan_exclusive_max
#define team_total sub_group_reduce_max
#else
#define team_scan sub_group_scan_exclusive_add
#define team_total sub_group_reduce_add
#endif

/* A tile's values are published in 8-byte cells, each with 32 of the bits and a stage. A value is
 * whole when its cells show the same stage, so no fence is needed. */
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

/* For one team: each of its lanes watches an earlier tile, the nearest first. Returns the total of
 * all of those, and publishes that through this one. */
static inline value look_back(volatile global ulong *cells, uint index) {
    const uint lane = get_sub_group_local_id();
    const uint lanes = get_max_sub_group_size();
    value before = 0;
    value own = 0;
    for (uint end = index + 1, last = lanes; last == lanes; end -= lanes) {
        value total = 0;
        const uint stage =
            lane < end ? await_stage(cells + (size_t)(end - 1 - lane) * CELLS, &total) : THROUGH_TILE;
        last = sub_group_reduce_min(stage == THROUGH_TILE ? lane : lanes);
        if (end - lane == index + 1)
            own = total;
        else if (lane <= last)
            before = combine(before, total);
    }
    before = team_total(before);
    if (lane == 0)
        publish(cells + (size_t)index * CELLS, THROUGH_TILE, combine(before, own));
    return before;
}

/* A team takes a contiguous part of a tile in rows, and a lane 16 bytes of each row. */
#define PACKET (128 / WIDTH)
#define ROWS (ITEMS / PACKET)

#if WIDTH == 32
typedef uint4 packet;
#else
typedef ulong2 packet;
#endif

typedef union unpacked {
    packet whole;
    item items[PACKET];
} unpacked;

INLINED uint place_of(uint row) {
    return ((get_sub_group_id() * ROWS + row) * get_max_sub_group_size() +
            get_sub_group_local_id()) * PACKET;
}

INLINED bool has_packets(global const item *tile, uint length) {
    return length == TILE && (size_t)tile % sizeof(packet) == 0;
}

INLINED void load_rows(value *values, global const item *tile, uint length, uint order) {
    if (has_packets(tile, length)) {
#pragma unroll
        for (uint row = 0; row < ROWS; row++) {
            const unpacked loaded = {*(global const packet *)(tile + place_of(row))};
#pragma unroll
            for (uint k = 0; k < PACKET; k++)
                values[row * PACKET + k] = value_of(loaded.items[k], order);
        }
    } else {
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            const uint place = place_of(k / PACKET) + k % PACKET;
            values[k] = place < length ? value_of(tile[place], order) : 0;
        }
    }
}

INLINED void store_rows(global item *tile, uint length, const value *values, value before,
                        uint order) {
    if (has_packets(tile, length)) {
#pragma unroll
        for (uint row = 0; row < ROWS; row++) {
            unpacked stored;
#pragma unroll
            for (uint k = 0; k < PACKET; k++)
                stored.items[k] = item_of(combine(before, values[row * PACKET + k]), order);
            *(global packet *)(tile + place_of(row)) = stored.whole;
        }
    } else {
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            const uint place = place_of(k / PACKET) + k % PACKET;
            if (place < length)
                tile[place] = item_of(combine(before, values[k]), order);
        }
    }
}

/* Scans the team's part in place, and returns its total. */
INLINED value scan_rows(value *values, uint inclusive) {
    value total = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        value *own = values + row * PACKET;
        value sum = 0;
#pragma unroll
        for (uint k = 0; k < PACKET; k++)
            sum = combine(sum, own[k]);
        sum = combine(total, team_scan(sum));
#pragma unroll
        for (uint k = 0; k < PACKET; k++) {
            const value next = combine(sum, own[k]);
            own[k] = inclusive ? next : sum;
            sum = next;
        }
        total = sub_group_broadcast(sum, get_max_sub_group_size() - 1);
    }
    return total;
}

static inline value total_of_teams(local const value *totals, uint teams) {
    value mine = 0;
    for (uint team = get_sub_group_local_id(); team < teams; team += get_max_sub_group_size())
        mine = combine(mine, totals[team]);
    return team_total(mine);
}

static inline uint length_of_tile(uint index, ulong count) {
    return (uint)min(count - (ulong)index * TILE, (ulong)TILE);
}

/* There are `lead` more groups than tiles. `board` starts as zeros: a counter of tickets, then the
 * tiles' cells. Tickets go to groups in the order in which they start, so a group waits only for
 * groups that are running. */
kernel IN_GROUPS void scan_once(global item *to, ulong to_first, global const item *from,
                                ulong from_first, ulong count, uint order, uint inclusive,
                                uint lead, volatile global ulong *board) {
    local value leading_totals[GROUP];
    local value totals[GROUP];
    local value before_tile;
    local uint ticket;
    if (member() == 0)
        ticket = atomic_inc((volatile global uint *)board);
    group_barrier();
    volatile global ulong *cells = board + BOARD_HEADER;
    const uint leading = ticket;
    const uint index = leading - lead;
    const uint team = get_sub_group_id();
    const bool leads = (ulong)leading * TILE < count;
    from += from_first;

    value values[ITEMS];
    value sum = 0;
    if (leads) {
        load_rows(values, from + (ulong)leading * TILE, length_of_tile(leading, count), order);
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            sum = combine(sum, values[k]);
    }
    sum = team_total(sum);
    if (get_sub_group_local_id() == 0)
        leading_totals[team] = sum;
    const uint length = leading < lead ? 0 : length_of_tile(index, count);
    load_rows(values, from + (length ? (ulong)index * TILE : 0), length, order);
    group_barrier();
    if (team == 0) {
        sum = total_of_teams(leading_totals, get_num_sub_groups());
        if (leads && get_sub_group_local_id() == 0)
            publish(cells + (size_t)leading * CELLS, OF_TILE, sum);
        sum = length ? look_back(cells, index) : 0;
        if (get_sub_group_local_id() == 0)
            before_tile = sum;
    }
    sum = scan_rows(values, inclusive);
    if (get_sub_group_local_id() == 0)
        totals[team] = sum;
    group_barrier();
    store_rows(to + to_first + (length ? (ulong)index * TILE : 0), length, values,
               combine(before_tile, total_of_teams(totals, team)), order);
}
