#define add(x, y) ((x) + (y))

/* Small integers, so that sums of reals are exact in any order. */
#define VALUE(type, item) ((type)(in[item] % 4 + 3 * ((item) % 3 == 0)))

#define COMBINES(group, operation, type, identity)                                                 \
    {                                                                                              \
        type before = identity, all = identity;                                                    \
        for (uint k = 0; k < size; k++) {                                                          \
            all = operation(all, VALUE(type, first + k));                                          \
            before = k < own ? all : before;                                                       \
        }                                                                                          \
        const type x = VALUE(type, first + own);                                                   \
        CHECK(group##_reduce_##operation(x) == all);                                               \
        CHECK(group##_scan_exclusive_##operation(x) == before);                                    \
        CHECK(group##_scan_inclusive_##operation(x) == (type)operation(before, x));                \
    }

uint items_in_group(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

KERNEL(work_groups) {
    const uint size = items_in_group(), own = get_local_linear_id();
    const uint first = get_group_id(0) * size;
    COMBINES(work_group, add, int, 0)
    COMBINES(work_group, min, uint, UINT_MAX)
    COMBINES(work_group, max, long, LONG_MIN)
    COMBINES(work_group, add, double, 0)
    COMBINES(work_group, min, float, INFINITY)
    const size_t x = get_local_size(0) / 2, y = get_local_size(1) - 1;
    const uint from = first + y * get_local_size(0) + x;
    CHECK(work_group_broadcast(in[first + own] * 0x100000001L, x, y) == in[from] * 0x100000001L);
    CHECK(work_group_broadcast((float)own, x, y, 0) == from - first);
    CHECK(work_group_any(own == size - 1 ? 8 : 0) && !work_group_any(0));
    CHECK(work_group_all(own + 1) && !work_group_all(own));
    FINISH();
}

#ifdef cl_khr_subgroups
uint first_of_sub_group(void) {
    return get_group_id(0) * items_in_group() + get_sub_group_id() * get_max_sub_group_size();
}

KERNEL(sub_group_sums) {
    const uint size = get_sub_group_size(), own = get_sub_group_local_id();
    const uint first = first_of_sub_group();
    COMBINES(sub_group, add, int, 0)
    COMBINES(sub_group, add, uchar, 0)
    COMBINES(sub_group, min, char, CHAR_MAX)
    COMBINES(sub_group, max, short, SHRT_MIN)
    COMBINES(sub_group, min, ushort, USHRT_MAX)
    COMBINES(sub_group, max, ulong, 0)
    COMBINES(sub_group, max, half, -INFINITY)
    COMBINES(sub_group, add, double, 0)
    FINISH();
}

KERNEL(sub_group_moves) {
    const uint size = get_sub_group_size(), own = get_sub_group_local_id();
    global const int *values = in + first_of_sub_group();
    const int x = values[own];
    CHECK(sub_group_shuffle(x / 3.0, size - 1 - own) == values[size - 1 - own] / 3.0);
    CHECK(sub_group_shuffle((float4)(own), size - 1).w == size - 1);
    CHECK(sub_group_broadcast((char3)(1, x, 3), size / 2).y == (char)values[size / 2]);
    CHECK(sub_group_broadcast_first(x) == values[0]);
    CHECK(sub_group_shuffle_xor((short)x, 3) == (short)values[own ^ 3] || (own ^ 3) >= size);
    CHECK(sub_group_shuffle_up(-(long)own, 2) == 2 - (long)own || own < 2);
    CHECK(sub_group_shuffle_down((half)own, 1) == own + 1 || own + 1 >= size);
    CHECK(sub_group_any(own == size - 1 ? 8 : 0) && !sub_group_any(0));
    CHECK(sub_group_all(own + 1) && !sub_group_all(own));
    FINISH();
}

KERNEL(ballots) {
    const uint size = get_sub_group_size(), own = get_sub_group_local_id();
    global const int *values = in + first_of_sub_group();
    ulong votes = 0;
    for (uint k = 0; k < size; k++)
        votes |= (ulong)(values[k] < 0) << k;
    const uint4 ballot = sub_group_ballot(values[own] & INT_MIN);
    const ulong earlier = (1UL << own) - 1;
    CHECK(as_ulong2(ballot).x == votes && as_ulong2(ballot).y == 0);
    CHECK(sub_group_inverse_ballot(ballot) == (values[own] < 0));
    CHECK(sub_group_ballot_bit_extract(ballot, size - 1) == (values[size - 1] < 0));
    CHECK(sub_group_ballot_bit_count((uint4)UINT_MAX) == size);
    CHECK(sub_group_ballot_exclusive_scan(ballot) == popcount(votes & earlier));
    CHECK(sub_group_ballot_inclusive_scan(ballot) == popcount(votes & (2 * earlier + 1)));
    CHECK(!votes || sub_group_ballot_find_lsb(ballot) == ctz(votes));
    CHECK(!votes || sub_group_ballot_find_msb(ballot) == 63 - clz(votes));
    CHECK(as_ulong2(get_sub_group_lt_mask()).x == earlier);
    CHECK(as_ulong2(get_sub_group_eq_mask()).x == earlier + 1);
    CHECK(sub_group_ballot_bit_count(get_sub_group_gt_mask()) == size - 1 - own);
    FINISH();
}
#endif
