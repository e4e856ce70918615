// Swizzles. `v.xy` is written v.yk_get(lanes), which is a value, or where it may be assigned to,
// v.yk_at(lanes), which also knows its place.

// For a name that a struct may have as a member, too.
#define YK_ACCESSOR(name, ...)                                                                     \
    template <class S> constexpr auto yk_get_##name(S &&s)->decltype((s.name)) {                   \
        return s.name;                                                                             \
    }                                                                                              \
    template <class S> constexpr auto yk_at_##name(S &&s)->decltype((s.name)) {                    \
        return s.name;                                                                             \
    }                                                                                              \
    template <class S> constexpr auto yk_get_##name(S &&s)->decltype(s.yk_get(__VA_ARGS__)) {      \
        return s.yk_get(__VA_ARGS__);                                                              \
    }                                                                                              \
    template <class S> constexpr auto yk_at_##name(S &&s)->decltype(s.yk_at(__VA_ARGS__)) {        \
        return s.yk_at(__VA_ARGS__);                                                               \
    }

namespace yk {

#define YK_PART_ASSIGNMENT(symbol)                                                                 \
    template <class B, when<is_number<B> || (width<B> > 1)> = 0>                                   \
    vec<T, N> operator symbol##=(const B &b) {                                                     \
        return *this = +*this symbol b;                                                            \
    }

namespace vectors {
template <class T, int N> struct part;
}
using vectors::part;

template <class T, int N> struct vectors::part : vec<T, N> {
    T *yk_whole;
    ulong yk_places; // One hexadecimal digit for each lane.

    part(const part &) = default;
    part(vec<T, N> value, T *whole, ulong places)
        : vec<T, N>(value), yk_whole(whole), yk_places(places) {
    }

    vec<T, N> operator=(vec<T, N> value) {
        YK_FOR_LANES(N, yk_whole[yk_places >> 4 * i & 15] = value.yk_lanes[i]);
        return value;
    }
    vec<T, N> operator=(const part &other) {
        return *this = +other;
    }
    YK_PART_ASSIGNMENT(+)
    YK_PART_ASSIGNMENT(-)
    YK_PART_ASSIGNMENT(*)
    YK_PART_ASSIGNMENT(/)
    YK_PART_ASSIGNMENT(%)
    YK_PART_ASSIGNMENT(&)
    YK_PART_ASSIGNMENT(|)
    YK_PART_ASSIGNMENT(^)
    YK_PART_ASSIGNMENT(<<)
    YK_PART_ASSIGNMENT(>>)
    vec<T, N> operator++() {
        return *this += 1;
    }
    vec<T, N> operator--() {
        return *this -= 1;
    }
    vec<T, N> operator++(int) {
        return *this += 1, +*this;
    }
    vec<T, N> operator--(int) {
        return *this -= 1, +*this;
    }

    template <class Lanes> decltype(auto) yk_at(Lanes) const {
        return Lanes::template place<T, N>(yk_whole, yk_places);
    }
};

// Self says how many lanes it takes from a vector of N, and which.
template <class Self> struct selector {
    template <class T, int N> static constexpr auto read(const T *whole, ulong places) {
        static_assert(Self::fits(N), "the swizzle names a lane that the vector lacks");
        if constexpr (Self::count(N) == 1) {
            return whole[places >> 4 * Self::index(N, 0) & 15];
        } else {
            vec<T, Self::count(N)> result{};
            YK_FOR_LANES(Self::count(N),
                         result.yk_lanes[i] = whole[places >> 4 * Self::index(N, i) & 15]);
            return result;
        }
    }

    template <class T, int N> static decltype(auto) place(T *whole, ulong places) {
        const auto value = read<T, N>(whole, places);
        ulong chosen = 0;
        YK_FOR_LANES(Self::count(N), chosen |= (places >> 4 * Self::index(N, i) & 15) << 4 * i);
        if constexpr (Self::count(N) == 1)
            return whole[chosen];
        else
            return part<T, Self::count(N)>(value, whole, chosen);
    }
};

template <int Count, ulong Code> struct lanes : selector<lanes<Count, Code>> {
    static constexpr int count(int) {
        return Count;
    }
    static constexpr int index(int, int i) {
        return Code >> 4 * i & 15;
    }
    static constexpr bool fits(int n) {
        bool all = true;
        for (int i = 0; i < Count; i++)
            all &= index(n, i) < n;
        return all;
    }
};

// lo and hi, or even and odd. A vector of 3 counts as one of 4.
template <bool Interleaved, int Second> struct halves : selector<halves<Interleaved, Second>> {
    static constexpr int count(int n) {
        return (n + 1) / 2;
    }
    static constexpr int index(int n, int i) {
        return Interleaved ? 2 * i + Second : Second * count(n) + i;
    }
    static constexpr bool fits(int) {
        return true;
    }
};

} // namespace yk
