// An attribute that a launch must honour is written YK_NOTES((...)) in front of its kernel, where
// it may have come from any macro or condition. The two find each other by counting kernels.
/* Provides: reqd_work_group_size intel_reqd_sub_group_size */

// NVRTC has no __COUNTER__. Each step of this one declares an overload that sets one bit.
#define YK_BIT(bit, above) decltype(yk_count(yk::number<bit>(), yk::number<above>()))::yk_value
#define YK_BITS(low, above) YK_BIT(low, YK_BIT(2 * low, YK_BIT(4 * low, YK_BIT(8 * low, above))))
#define YK_PLACE YK_BITS(1, YK_BITS(16, YK_BITS(256, YK_BIT(4096, 0))))

#undef YK_NEXT_PLACE
#define YK_NEXT_PLACE                                                                              \
    yk::number<YK_PLACE + 1> yk_count(yk::number<yk::new_bit(YK_PLACE)>,                           \
                                      yk::number<yk::kept_bits(YK_PLACE)>);

#undef YK_NOTED
#define YK_NOTED yk::noted<yk_note_at, YK_PLACE>()

#define YK_NOTES(list)                                                                             \
    template <> struct yk_note_at<YK_PLACE, yk::kind_of(yk::merged list)> {                        \
        static constexpr yk::note yk_note = yk::merged list;                                       \
    };

#define vec_type_hint(...) yk::note()
#define work_group_size_hint(...) yk::note()

namespace yk {

template <int N> struct number { static constexpr int yk_value = N; };
constexpr int new_bit(int count) {
    return (count + 1) & ~count;
}
constexpr int kept_bits(int count) {
    return (count + 1) & count;
}

constexpr note reqd_work_group_size(uint x, uint y, uint z) {
    return {{x, y, z}, 0};
}
constexpr note intel_reqd_sub_group_size(uint size) {
    return {{}, size};
}
constexpr note merged(note a, note b = {}, note c = {}) {
    note all = a.group[0] ? a : b.group[0] ? b : c;
    all.sub_group_size = a.sub_group_size | b.sub_group_size | c.sub_group_size;
    return all;
}
constexpr int kind_of(note one) {
    return (one.group[0] != 0) + 2 * (one.sub_group_size != 0);
}
template <template <int, int> class At, int Place> constexpr note noted() {
    return merged(At<Place, 1>::yk_note, At<Place, 2>::yk_note, At<Place, 3>::yk_note);
}

namespace user {

template <int Bit, int Above> number<Above> yk_count(number<Bit>, number<Above>);

template <int Place, int Kind> struct yk_note_at {
    static constexpr note yk_note = {};
};

} // namespace user
} // namespace yk
