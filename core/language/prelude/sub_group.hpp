// Sub-groups: runs of work-items in the order of their local ids. A group's last may be smaller.
/* Provides: get_sub_group_size get_max_sub_group_size get_num_sub_groups
 * get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id sub_group_barrier
 * sub_group_all sub_group_any sub_group_broadcast sub_group_ballot sub_group_reduce_add
 * sub_group_reduce_min sub_group_reduce_max sub_group_scan_inclusive_add
 * sub_group_scan_inclusive_min sub_group_scan_inclusive_max sub_group_scan_exclusive_add
 * sub_group_scan_exclusive_min sub_group_scan_exclusive_max sub_group_shuffle sub_group_shuffle_xor
 * sub_group_shuffle_up sub_group_shuffle_down */

namespace yk {

inline uint items_in_group() {
    return uint(get_local_size(0)) * uint(get_local_size(1)) * uint(get_local_size(2));
}
inline uint place_in_group() {
    const uint row = uint(get_local_id(2)) * uint(get_local_size(1)) + uint(get_local_id(1));
    return row * uint(get_local_size(0)) + uint(get_local_id(0));
}

inline uint get_sub_group_id() {
    return place_in_group() / get_max_sub_group_size();
}
inline uint get_sub_group_local_id() {
    return place_in_group() % get_max_sub_group_size();
}
inline uint get_num_sub_groups() {
    return (items_in_group() + get_max_sub_group_size() - 1) / get_max_sub_group_size();
}
inline uint get_enqueued_num_sub_groups() {
    return get_num_sub_groups();
}
// The first test is a constant in a kernel that requires its group size.
inline uint get_sub_group_size() {
    const uint most = get_max_sub_group_size();
    return items_in_group() % most == 0
               ? most
               : smaller(most, items_in_group() - get_sub_group_id() * most);
}

#if YK_HIP
template <class T> T lane_word(T word, uint lane, uint) {
    return __shfl(word, int(lane));
}
inline ulong lane_votes(bool vote, uint) {
    return __ballot(vote);
}
inline void sub_group_barrier(uint, int = 0) {
    __threadfence_block();
    __builtin_amdgcn_wave_barrier();
}
#elif !YK_HOST
inline uint members(uint lanes) {
    return 0xffffffffu >> (32 - lanes);
}
template <class T> T lane_word(T word, uint lane, uint lanes) {
    return __shfl_sync(members(lanes), word, int(lane));
}
inline ulong lane_votes(bool vote, uint lanes) {
    return __ballot_sync(members(lanes), vote);
}
inline void sub_group_barrier(uint, int = 0) {
    __syncwarp(members(get_sub_group_size()));
}
#endif

#if !YK_HOST
template <class T> T lane_value(T value, uint lane, uint lanes) {
    typedef unsigned_of<sizeof(T)> Bits;
    typedef either<sizeof(T) == 8, unsigned long long, uint> Word;
    return bits_as<T>(Bits(lane_word(Word(bits_as<Bits>(value)), lane, lanes)));
}
#endif

template <class A> auto sub_group_shuffle(A value, uint from) {
    widened<element<A>, width<A>> result = value;
    if constexpr (width<A> == 1)
        result = lane_value(result, from, get_sub_group_size());
    else
        for (int i = 0; i < width<A>; i++)
            result[i] = lane_value(result[i], from, get_sub_group_size());
    return result;
}
template <class A> auto sub_group_broadcast(A value, uint from) {
    return sub_group_shuffle(value, from);
}
template <class A> auto sub_group_shuffle_xor(A value, uint mask) {
    return sub_group_shuffle(value, get_sub_group_local_id() ^ mask);
}
template <class A> auto sub_group_shuffle_up(A value, uint distance) {
    return sub_group_shuffle(value, get_sub_group_local_id() - distance);
}
template <class A> auto sub_group_shuffle_down(A value, uint distance) {
    return sub_group_shuffle(value, get_sub_group_local_id() + distance);
}

inline int sub_group_any(int vote) {
    return lane_votes(vote != 0, get_sub_group_size()) != 0;
}
inline int sub_group_all(int vote) {
    return !sub_group_any(!vote);
}
template <class Word = uint> vec<Word, 4> sub_group_ballot(int vote) {
    const ulong votes = lane_votes(vote != 0, get_sub_group_size());
    return {Word(votes), Word(votes >> 32), 0, 0};
}

template <class T, class Combine> T reduce_lanes(T value, Combine combine) {
    const uint lanes = get_sub_group_size();
    if (lanes == get_max_sub_group_size()) {
        for (uint distance = get_max_sub_group_size() / 2; distance; distance /= 2)
            value = combine(value, sub_group_shuffle_xor(value, distance));
        return value;
    }
    for (uint distance = get_max_sub_group_size() / 2; distance; distance /= 2) {
        const T other = sub_group_shuffle_down(value, distance);
        value = get_sub_group_local_id() + distance < lanes ? combine(value, other) : value;
    }
    return sub_group_broadcast(value, 0);
}

template <class T, class Combine> T scan_lanes(T value, Combine combine) {
    for (uint distance = 1; distance < get_max_sub_group_size(); distance *= 2) {
        const T earlier = sub_group_shuffle_up(value, distance);
        value = get_sub_group_local_id() >= distance ? combine(earlier, value) : value;
    }
    return value;
}

template <class T> T extreme(bool high) {
    if constexpr (is_real<T>)
        return high ? infinity<T>() : -infinity<T>();
    else
        return high ? highest<T> : lowest<T>;
}

#define YK_COLLECTIVE(name, combined, identity)                                                    \
    template <class A, class T = element<A>> T sub_group_reduce_##name(A value) {                  \
        return reduce_lanes(T(value), [](T a, T b) { return T(combined); });                       \
    }                                                                                              \
    template <class A, class T = element<A>> T sub_group_scan_inclusive_##name(A value) {          \
        return scan_lanes(T(value), [](T a, T b) { return T(combined); });                         \
    }                                                                                              \
    template <class A, class T = element<A>> T sub_group_scan_exclusive_##name(A value) {          \
        const T earlier = sub_group_shuffle_up(sub_group_scan_inclusive_##name(value), 1);         \
        return get_sub_group_local_id() ? earlier : identity;                                      \
    }
YK_COLLECTIVE(add, a + b, T(0))
YK_COLLECTIVE(min, smaller(a, b), extreme<T>(true))
YK_COLLECTIVE(max, larger(a, b), extreme<T>(false))

} // namespace yk
