// The relational functions, and shuffles.
/* Provides: isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite
 * isinf isnan isnormal isordered isunordered signbit any all bitselect select shuffle shuffle2 */

// True is 1 for a scalar, and all bits in a vector.
#define YK_TEST(name, parameters, ...)                                                             \
    YK_FUNCTION(name##_mask, real, parameters, return signed_of<sizeof(T)>(__VA_ARGS__ ? -1 : 0);) \
    template <class... A> auto name(A... a) {                                                      \
        if constexpr (widest<A...>() == 1)                                                         \
            return name##_mask(a...) ? 1 : 0;                                                      \
        else                                                                                       \
            return name##_mask(a...);                                                              \
    }

namespace yk {

// Tests of the bits still hold under fast math.
template <class T> unsigned_of<sizeof(T)> magnitude_bits(T x) {
    return bits_as<unsigned_of<sizeof(T)>>(x) << 1 >> 1;
}
template <class T> constexpr ulong infinite_bits = sizeof(T) == 4 ? 0x7f800000 : 0x7fful << 52;
template <class T> constexpr ulong normal_bits = sizeof(T) == 4 ? 0x800000 : 1ul << 52;

YK_TEST(isequal, (T x, T y), x == y)
YK_TEST(isnotequal, (T x, T y), x != y)
YK_TEST(isgreater, (T x, T y), x > y)
YK_TEST(isgreaterequal, (T x, T y), x >= y)
YK_TEST(isless, (T x, T y), x < y)
YK_TEST(islessequal, (T x, T y), x <= y)
YK_TEST(islessgreater, (T x, T y), x<y || x> y)
YK_TEST(isfinite, (T x), magnitude_bits(x) < infinite_bits<T>)
YK_TEST(isinf, (T x), magnitude_bits(x) == infinite_bits<T>)
YK_TEST(isnan, (T x), magnitude_bits(x) > infinite_bits<T>)
YK_TEST(isnormal, (T x), isfinite(x) && magnitude_bits(x) >= normal_bits<T>)
YK_TEST(isordered, (T x, T y), !isnan(x) && !isnan(y))
YK_TEST(isunordered, (T x, T y), isnan(x) || isnan(y))
YK_TEST(signbit, (T x), bits_as<signed_of<sizeof(T)>>(x) < 0)

template <class A> int any(A a) {
    bool found = false;
    YK_FOR_LANES(width<A>, found |= top_bit(lane(a, i)));
    return found;
}
template <class A> int all(A a) {
    bool every = true;
    YK_FOR_LANES(width<A>, every &= top_bit(lane(a, i)));
    return every;
}

YK_FUNCTION(bitselect, common, (T a, T b, T c), typedef unsigned_of<sizeof(T)> Bits;
            const Bits from_b = bits_as<Bits>(c);
            return bits_as<T>(Bits((bits_as<Bits>(a) & ~from_b) | (bits_as<Bits>(b) & from_b)));)

template <class A, class B, class C> auto select(A a, B b, C c) {
    typedef common<A, B> T;
    constexpr int N = widest<A, B, C>();
    static_assert(width<C> == N, "select needs a condition for each lane");
    if constexpr (N == 1) {
        return c ? T(b) : T(a);
    } else {
        vec<T, N> result{};
        YK_FOR_LANES(N, result[i] = top_bit(c[i]) ? T(lane(b, i)) : T(lane(a, i)));
        return result;
    }
}

template <class T, int N, class U, int M>
vec<T, M> shuffle(const vec<T, N> &from, const vec<U, M> &mask) {
    vec<T, M> result{};
    YK_FOR_LANES(M, result[i] = from[mask[i] & (N - 1)]);
    return result;
}

template <class T, int N, class U, int M>
vec<T, M> shuffle2(const vec<T, N> &low, const vec<T, N> &high, const vec<U, M> &mask) {
    vec<T, M> result{};
    YK_FOR_LANES(M, result[i] = (mask[i] & N ? high : low)[mask[i] & (N - 1)]);
    return result;
}

} // namespace yk
