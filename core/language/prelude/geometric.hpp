// The geometric functions.
/* Provides: dot cross length distance normalize fast_length fast_distance fast_normalize */

namespace yk {

template <class A, class B> auto dot(A a, B b) {
    typedef real<A, B> T;
    T sum = T(lane(a, 0)) * T(lane(b, 0));
    YK_FOR_LANES((widest<A, B>()), if (i) sum += T(lane(a, i)) * T(lane(b, i)));
    return sum;
}

template <class T, int N> vec<T, N> cross(const vec<T, N> &a, const vec<T, N> &b) {
    static_assert(N == 3 || N == 4, "cross takes vectors of 3 or 4");
    vec<T, N> result{};
    YK_FOR_LANES(3, result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
    return result;
}

// The power of two that brings a vector with this sum of squares into range, or 1.
template <class T> T scale_for(T squares) {
    const T large = sizeof(T) == 4 ? 0x1p100 : 0x1p600;
    return squares < T(sizeof(T) == 4 ? 0x1p-100 : 0x1p-960) ? large
           : squares == infinity<T>()                        ? 1 / large
                                                             : 1;
}

template <class A> auto length(A a) {
    const auto squares = dot(a, a);
    const auto scale = scale_for(squares);
    if (__builtin_expect(scale == 1, 1))
        return sqrt(squares);
    return sqrt(dot(a * scale, a * scale)) / scale;
}

YK_FUNCTION(infinite_part, real, (T x), return copysign(T(is_finite(x) ? 0 : 1), x);)

template <class A> auto normalize(A a) {
    auto squares = dot(a, a);
    const auto scale = scale_for(squares);
    if (__builtin_expect(scale == 1, 1))
        return a * rsqrt(squares);
    auto scaled = a * scale;
    if (dot(scaled, scaled) == infinity<decltype(squares)>())
        scaled = infinite_part(scaled);
    squares = dot(scaled, scaled);
    return squares == 0 ? scaled : scaled * rsqrt(squares);
}

template <class A, class B> auto distance(A a, B b) {
    return length(a - b);
}
template <class A> auto fast_length(A a) {
    return sqrt(dot(a, a));
}
template <class A, class B> auto fast_distance(A a, B b) {
    return fast_length(a - b);
}
template <class A> auto fast_normalize(A a) {
    const auto squares = dot(a, a);
    return a * (squares == 0 ? 1 : rsqrt(squares));
}

} // namespace yk
