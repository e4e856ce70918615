/* Compaction and gathering. An item of any size is `units` units of VALUE_WIDTH bits. */
#if VALUE_WIDTH == 8
typedef uchar unit;
#elif VALUE_WIDTH == 32
typedef uint unit;
#else
typedef ulong unit;
#endif

static inline uint is_flagged(global const uchar *flags, uint flag_size, ulong i) {
    return (flag_size == 1 ? flags[i] : ((global const uint *)flags)[i]) != 0;
}

kernel IN_GROUPS void count_flags(global const uchar *flags, ulong first, uint flag_size,
                                  ulong count, ulong run_length, global uint *totals) {
    local uint work[WORK_SIZE];
    const uint length = length_of_run(run_length, count);
    first += run_start(run_length);
    uint mine = 0;
    for (uint i = member(); i < length; i += GROUP)
        mine += is_flagged(flags, flag_size, first + i);
    const uint total = group_total(mine, work);
    if (member() == 0)
        totals[get_group_id(0)] = total;
}

/* Lists the flagged items of a tile in order, and returns how many there are. */
static inline uint list_flagged(local ushort *list, global const uchar *flags, ulong first,
                                uint flag_size, uint length, local uint *work) {
    const uint begin = member() * ITEMS;
    uint flagged = 0;
    for (uint k = 0; k < ITEMS; k++) {
        if (begin + k < length)
            flagged |= is_flagged(flags, flag_size, first + begin + k) << k;
    }
    uint total;
    uint place = group_scan(popcount(flagged), work, &total);
    for (; flagged; flagged &= flagged - 1)
        list[place++] = (ushort)(begin + popcount(~flagged & (flagged - 1)));
    group_barrier();
    return total;
}

kernel IN_GROUPS void compact_runs(global unit *to, ulong to_first, ulong capacity,
                                   global const unit *from, ulong from_first, ulong units,
                                   global const uchar *flags, ulong flags_first, uint flag_size,
                                   ulong count, ulong run_length, global const uint *totals,
                                   global uchar *kept, ulong kept_offset) {
    local uint work[WORK_SIZE];
    local ushort list[TILE];
    const uint length = length_of_run(run_length, count);
    ulong place = total_before_run(totals, work);
    for (uint done = 0; done < length; done += TILE) {
        const ulong start = run_start(run_length) + done;
        const uint listed = list_flagged(list, flags, flags_first + start, flag_size,
                                         min(length - done, (uint)TILE), work);
        const ulong fitting = min((ulong)listed, capacity - min(place, capacity));
        for (ulong i = member(); i < fitting * units; i += GROUP) {
            const ulong entry = units == 1 ? i : i / units;
            to[(to_first + place) * units + i] =
                from[(from_first + start + list[entry] - entry) * units + i];
        }
        place += listed;
    }
    if (get_group_id(0) == get_num_groups(0) - 1) {
        for (uint k = member(); k < sizeof place; k += GROUP)
            kept[kept_offset + k] = ((const uchar *)&place)[k];
    }
}

/* The range has one index for each unit of `to`. A negative index converts to a huge one. */
kernel void gather_units(global unit *to, ulong to_first, global const unit *from, ulong from_first,
                         ulong from_count, ulong units, global const uint *indices,
                         ulong indices_first, uint index_size, uint is_signed) {
    const ulong i = get_global_id(0);
    const ulong entry = units == 1 ? i : i / units;
    ulong source;
    if (index_size == 8)
        source = ((global const ulong *)indices)[indices_first + entry];
    else if (is_signed)
        source = (ulong)(long)(int)indices[indices_first + entry];
    else
        source = indices[indices_first + entry];
    to[to_first * units + i] =
        source < from_count ? from[(from_first + source - entry) * units + i] : 0;
}
