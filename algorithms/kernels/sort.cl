/* One pass of a stable radix sort, by one of two methods. Either count each run's digits, scan the
 * counts, which are stored by digit and then by run, and move the items. Or, where groups may wait
 * for each other, count all passes' digits once, and sweep: each tile looks back at the counts of
 * those before it (Adinets and Merrill's Onesweep). Also given:
 *   FLOATING_KEYS   0 or 1
 *   VALUE_WIDTH     the bits that move with each key: 0, 32 or 64
 *   TEAM            how many work-items rank together, 32 or 64 */
#define RADIX 256

#if VALUE_WIDTH == 64
typedef ulong payload;
#else
typedef uint payload;
#endif

/* `digit` holds the shift in its low byte, the mask in the next, and the bits to flip above. */
static inline uint digit_of(word key, uint digit) {
#if FLOATING_KEYS
    key = is_nan_bits(key) ? ALL_BITS : floating_rank(key == SIGN_BIT ? 0 : key);
#endif
    return ((uint)(key >> (digit & (WIDTH - 1))) ^ digit >> 16) & (digit >> 8 & 0xFF);
}

kernel IN_GROUPS void count_digits(global const word *restrict keys, ulong first, ulong count,
                                   ulong run_length, uint digit, global uint *restrict counts) {
    local uint histogram[RADIX];
    const uint me = member();
    const uint length = length_of_run(run_length, count);
    keys += first + run_start(run_length);
    for (uint d = me; d < RADIX; d += GROUP)
        histogram[d] = 0;
    group_barrier();
#if GROUP == 1
    for (size_t i = 0; i < length; i++)
        histogram[digit_of(keys[i], digit)]++;
#else
    if (length == TILE) {
        word mine[ITEMS];
        keys += me;
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            mine[k] = keys[k * GROUP];
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            atomic_inc(&histogram[digit_of(mine[k], digit)]);
    } else {
        for (uint i = me; i < length; i += GROUP)
            atomic_inc(&histogram[digit_of(keys[i], digit)]);
    }
#endif
    group_barrier();
    for (uint d = me; d < RADIX; d += GROUP)
        counts[d * get_num_groups(0) + get_group_id(0)] = histogram[d];
}

#if GROUP > 1
/* `digits` has each pass's `digit`, and `totals` starts as zeros. */
kernel IN_GROUPS void count_passes(global const word *restrict keys, ulong first, ulong count,
                                   uint8 digits, uint passes, global uint *totals) {
    local uint histograms[WIDTH / 8][RADIX];
    const uint each[] = {digits.s0, digits.s1, digits.s2, digits.s3,
                         digits.s4, digits.s5, digits.s6, digits.s7};
    const uint me = member();
    for (uint pass = 0; pass < passes && me < RADIX; pass++)
        histograms[pass][me] = 0;
    group_barrier();
    for (ulong start = run_start(TILE); start < count; start += get_num_groups(0) * TILE) {
        const uint length = (uint)min(count - start, (ulong)TILE);
        global const word *tile = keys + first + start + me;
        word mine[ITEMS];
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            mine[k] = me + k * GROUP < length ? tile[k * GROUP] : 0;
#pragma unroll
        for (uint pass = 0; pass < WIDTH / 8; pass++) {
            if (pass >= passes)
                break;
            if (length == TILE) {
#pragma unroll
                for (uint k = 0; k < ITEMS; k++)
                    atomic_inc(&histograms[pass][digit_of(mine[k], each[pass])]);
            } else {
                for (uint k = 0; me + k * GROUP < length; k++)
                    atomic_inc(&histograms[pass][digit_of(tile[k * GROUP], each[pass])]);
            }
        }
    }
    group_barrier();
    for (uint pass = 0; pass < passes && me < RADIX; pass++)
        atomic_add(&totals[pass * RADIX + me], histograms[pass][me]);
}

#define TEAMS (GROUP / TEAM)
#define TEAM_WORDS (TEAM / 32)

/* A run is one tile, of which each team takes a contiguous part. The tile is sorted in local
 * memory first, so that neighbouring work-items write neighbouring addresses. */
typedef struct sorter {
    union {
        uint matches[TEAMS * RADIX * TEAM_WORDS];
        uint work[WORK_SIZE];
        word keys[TILE];
        payload values[TILE];
    } stage;
    ushort tallies[TEAMS][RADIX];
    uint targets[RADIX]; /* Added to a place in the sorted tile, it gives that in the output. */
} sorter;

/* A team is a sub-group if the device's have that size. Otherwise it is neighbouring work-items,
 * and its barrier is the whole group's. */
typedef struct seat {
    bool native;
    uint team;
    uint lane;
} seat;

#if defined(cl_khr_subgroups) && defined(cl_khr_subgroup_ballot)
#define BALLOTS 1
#else
#define BALLOTS 0
#endif

static inline seat take_seat(void) {
    seat me = {false, member() / TEAM, member() % TEAM};
#if BALLOTS
    if (get_max_sub_group_size() == TEAM) {
        me.native = true;
        me.team = get_sub_group_id();
        me.lane = get_sub_group_local_id();
    }
#endif
    return me;
}

static inline void team_barrier(seat me) {
#if BALLOTS
    if (me.native) {
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        return;
    }
#endif
    group_barrier();
}

/* A bit for each lane of the team that has the same digit. */
static inline ulong match_digit(local sorter *shared, seat me, uint mine) {
#if BALLOTS
    if (me.native) {
        uint low = ~0U;
        uint high = TEAM == 64 ? ~0U : 0;
#pragma unroll
        for (uint bit = 0; bit < 8; bit++) {
            /* All ones if the bit is set. A condition here compiles to twice the instructions. */
            const int spread = (int)(mine << (31 - bit)) >> 31;
            const uint4 votes = sub_group_ballot(spread < 0);
            low &= ~(votes.x ^ (uint)spread);
            high &= ~(votes.y ^ (uint)spread);
        }
        return (ulong)high << 32 | low;
    }
#endif
    local uint *lanes = &shared->stage.matches[(me.team * RADIX + mine) * TEAM_WORDS];
    atomic_or(&lanes[me.lane / 32], 1U << me.lane % 32);
    group_barrier();
    return (TEAM == 64 ? (ulong)lanes[TEAM_WORDS - 1] << 32 : 0) | lanes[0];
}

/* How many of the team's earlier items have this digit. */
static inline uint rank_in_team(local sorter *shared, seat me, uint mine) {
    const ulong peers = match_digit(shared, me, mine);
    const ulong earlier = peers & (((ulong)1 << me.lane) - 1);
    const uint rank = shared->tallies[me.team][mine] + popcount((uint)earlier) +
                      popcount((uint)(earlier >> 32));
    team_barrier(me);
    if ((TEAM == 32 ? (uint)peers >> me.lane : peers >> me.lane) == 1) {
        shared->tallies[me.team][mine] = (ushort)(rank + 1);
        for (uint k = 0; k < TEAM_WORDS && !me.native; k++)
            shared->stage.matches[(me.team * RADIX + mine) * TEAM_WORDS + k] = 0;
    }
    team_barrier(me);
    return rank;
}

/* A sweep's cell has a tile's count of a digit, under one of these. */
#define OF_TILE (1U << 30)
#define THROUGH_TILE (2U << 30) /* With all lower digits, and this one in all earlier tiles. */
#define COUNT_BITS (OF_TILE - 1)
#define WINDOW 4 /* The cells that are loaded at once. */

/* Where a tile's items of this work-item's digit go. */
typedef struct origin {
    uint start; /* In a sweep, only the first tile knows it. */
    volatile global uint *cell;
    uint tile;
    bool sweeps;
} origin;

static inline uint look_back(origin from, uint count) {
    volatile global uint *cell = from.cell;
    uint before = 0;
    for (uint left = from.tile;; left -= WINDOW, cell -= WINDOW * RADIX) {
        uint seen[WINDOW];
#pragma unroll
        for (int k = 0; k < WINDOW; k++)
            seen[k] = k < left ? cell[-(k + 1) * RADIX] : THROUGH_TILE | from.start;
#pragma unroll
        for (int k = 0; k < WINDOW; k++) {
            while (!seen[k])
                seen[k] = cell[-(k + 1) * RADIX];
            before += seen[k] & COUNT_BITS;
            if (seen[k] & THROUGH_TILE) {
                *from.cell = THROUGH_TILE | ((before + count) & COUNT_BITS);
                return before;
            }
        }
    }
}

/* Turns each tally into the place in the sorted tile where that team's items of the digit start.
 * Returns that of the first team for this work-item's digit, and gives its count. */
static inline uint place_digits(local sorter *shared, origin from, uint *count) {
    const uint d = member();
    uint sum = 0;
#pragma unroll
    for (uint team = 0; team < TEAMS; team++)
        sum += d < RADIX ? shared->tallies[team][d] : 0;
    if (from.sweeps && from.tile && d < RADIX)
        *from.cell = OF_TILE | sum;
    uint total;
    const uint start = group_scan(sum, shared->stage.work, &total);
    if (d < RADIX) {
        uint place = start;
#pragma unroll
        for (uint team = 0; team < TEAMS; team++) {
            const uint tally = shared->tallies[team][d];
            shared->tallies[team][d] = (ushort)place;
            place += tally;
        }
    }
    *count = sum;
    return start;
}

/* These are inlined so that their arrays stay in registers, and so that whole tiles lose their
 * bounds checks. */
#define INLINED static inline __attribute__((always_inline))

/* A work-item's k-th item is TEAM * k after its first. */
INLINED uint first_item(seat me) {
    return me.team * (TEAM * ITEMS) + me.lane;
}

INLINED bool has_item(seat me, uint k, uint length) {
    return length == TILE || first_item(me) + k * TEAM < length;
}

/* Places are kept two to a register, and digits four. */
INLINED void pack(uint *words, uint bits, uint k, uint number) {
    const uint shift = k % (32 / bits) * bits;
    words[k / (32 / bits)] = (shift ? words[k / (32 / bits)] : 0) | number << shift;
}

INLINED uint unpack(const uint *words, uint bits, uint k) {
    return words[k / (32 / bits)] >> k % (32 / bits) * bits & ((1U << bits) - 1);
}

/* Items past `length` count as the highest digit; being last, they stay last. */
INLINED void rank_keys(local sorter *shared, seat me, const word *keys, uint length, uint digit,
                       uint *places) {
    for (uint d = me.lane; d < RADIX; d += TEAM)
        shared->tallies[me.team][d] = 0;
    for (uint i = me.lane; i < RADIX * TEAM_WORDS && !me.native; i += TEAM)
        shared->stage.matches[me.team * RADIX * TEAM_WORDS + i] = 0;
    team_barrier(me);
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        const uint mine = has_item(me, k, length) ? digit_of(keys[k], digit) : RADIX - 1;
        pack(places, 16, k, rank_in_team(shared, me, mine));
    }
}

/* Turns the ranks into places in the sorted tile, and puts the keys there. */
INLINED void stage_keys(local sorter *shared, seat me, const word *keys, uint length, uint digit,
                        uint *places) {
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        const uint mine = has_item(me, k, length) ? digit_of(keys[k], digit) : RADIX - 1;
        places[k / 2] += (uint)shared->tallies[me.team][mine] << k % 2 * 16;
        shared->stage.keys[unpack(places, 16, k)] = keys[k];
    }
}

/* The values take the keys' way through local memory. */
INLINED void move_values(local sorter *shared, seat me, global payload *to, const payload *values,
                         uint length, const uint *places, const uint *digits) {
    group_barrier();
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        shared->stage.values[unpack(places, 16, k)] = values[k];
    group_barrier();
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        const uint place = member() + k * GROUP;
        if (length == TILE || place < length)
            to[shared->targets[unpack(digits, 8, k)] + place] = shared->stage.values[place];
    }
}

INLINED void move_tile(local sorter *shared, global word *to_keys, global const word *keys,
                       global payload *to_values, global const payload *values, uint length,
                       uint digit, origin from) {
    const seat me = take_seat();
    word my_keys[ITEMS];
    payload my_values[ITEMS];
    uint places[(ITEMS + 1) / 2];
    uint digits[(ITEMS + 3) / 4];
    keys += first_item(me);
    values += first_item(me);
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        my_keys[k] = has_item(me, k, length) ? keys[k * TEAM] : 0;
    rank_keys(shared, me, my_keys, length, digit, places);
    group_barrier();
    uint count;
    const uint start = place_digits(shared, from, &count);
    group_barrier();
    stage_keys(shared, me, my_keys, length, digit, places);
    /* Loaded now, they take the keys' registers, and arrive during the look back. */
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        my_values[k] = VALUE_WIDTH && has_item(me, k, length) ? values[k * TEAM] : 0;
    if (member() < RADIX)
        shared->targets[member()] = (from.sweeps ? look_back(from, count) : from.start) - start;
    group_barrier();
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        const uint place = member() + k * GROUP;
        const word key = shared->stage.keys[place];
        pack(digits, 8, k, digit_of(key, digit));
        if (length == TILE || place < length)
            to_keys[shared->targets[digit_of(key, digit)] + place] = key;
    }
#if VALUE_WIDTH
    move_values(shared, me, to_values, my_values, length, places, digits);
#endif
}

/* PoCL miscompiles barriers in both branches, so the shortcut is only taken with ballots. */
INLINED void move_any_tile(local sorter *shared, global word *to_keys, global const word *keys,
                           global payload *to_values, global const payload *values, uint length,
                           uint digit, origin from) {
    if (BALLOTS && length == TILE)
        move_tile(shared, to_keys, keys, to_values, values, TILE, digit, from);
    else
        move_tile(shared, to_keys, keys, to_values, values, length, digit, from);
}

/* For fewer than 2^30 items. `board` starts as zeros: a row whose first word counts tickets, and then
 * a row of cells for each tile. Tiles go to groups in the order in which they start, so a group waits
 * only for groups that are running. `totals` are this pass's. */
kernel IN_GROUPS void sweep_items(global word *to_keys, ulong to_keys_first, global const word *keys,
                                  ulong keys_first, global payload *to_values,
                                  ulong to_values_first, global const payload *values,
                                  ulong values_first, uint count, uint digit,
                                  global const uint *totals, uint totals_first,
                                  volatile global uint *board) {
    local sorter shared;
    local uint ticket;
    if (member() == 0)
        ticket = atomic_inc(board);
    group_barrier();
    origin from = {0, board + (ticket + 1) * RADIX + member(), ticket, true};
    /* The first tile publishes nothing but THROUGH_TILE, so the others never need the start. */
    if (from.tile == 0) {
        uint total;
        from.start = group_scan(member() < RADIX ? totals[totals_first + member()] : 0,
                                shared.stage.work, &total);
    }
    const uint first = from.tile * TILE;
    move_any_tile(&shared, to_keys + to_keys_first, keys + keys_first + first,
                  to_values + to_values_first, values + values_first + first,
                  min(count - first, (uint)TILE), digit, from);
}
#endif

/* Without values, their arguments repeat those of the keys and are not used. */
kernel IN_GROUPS void move_items(global word *to_keys, ulong to_keys_first, global const word *keys,
                                 ulong keys_first, global payload *to_values, ulong to_values_first,
                                 global const payload *values, ulong values_first, ulong count,
                                 ulong run_length, uint digit, global const uint *starts) {
    const uint length = length_of_run(run_length, count);
    to_keys += to_keys_first;
    to_values += to_values_first;
    keys += keys_first + run_start(run_length);
    values += values_first + run_start(run_length);
    starts += get_group_id(0);
#if GROUP == 1
    uint next[RADIX];
    for (uint d = 0; d < RADIX; d++)
        next[d] = starts[d * get_num_groups(0)];
    for (size_t i = 0; i < length; i++) {
        const word key = keys[i];
        const uint to = next[digit_of(key, digit)]++;
        to_keys[to] = key;
        if (VALUE_WIDTH)
            to_values[to] = values[i];
    }
#else
    local sorter shared;
    const origin from = {member() < RADIX ? starts[member() * get_num_groups(0)] : 0};
    move_any_tile(&shared, to_keys, keys, to_values, values, length, digit, from);
#endif
}
