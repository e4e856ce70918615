// The integer functions.
/* Provides: abs abs_diff add_sat sub_sat hadd rhadd clz popcount mul_hi mad_hi mad_sat rotate
 * upsample mul24 mad24 */

namespace yk {

template <class T> using bits_of = unsigned_of<sizeof(T)>;

#if YK_HOST
inline int leading_zeros(uint x) {
    return x ? __builtin_clz(x) : 32;
}
inline int leading_zeros(ulong x) {
    return x ? __builtin_clzl(x) : 64;
}
inline int ones(uint x) {
    return __builtin_popcount(x);
}
inline int ones(ulong x) {
    return __builtin_popcountl(x);
}
inline ulong high_product(ulong a, ulong b) {
    return ulong((unsigned __int128)a * b >> 64);
}
#else
inline int leading_zeros(uint x) {
    return __clz(x);
}
inline int leading_zeros(ulong x) {
    return __clzll(x);
}
inline int ones(uint x) {
    return __popc(x);
}
inline int ones(ulong x) {
    return __popcll(x);
}
inline ulong high_product(ulong a, ulong b) {
    return __umul64hi(a, b);
}
#endif

// Zero-extended to a width that the instructions take.
template <class T> auto word_of(T x) {
    return either<sizeof(T) == 8, ulong, uint>(bits_of<T>(x));
}

template <class T> T high_half(T a, T b) {
    if constexpr (sizeof(T) < 8)
        return T(either<is_signed<T>, long, ulong>(a) * b >> 8 * sizeof(T));
    else
        return T(high_product(a, b) - (a < 0 ? ulong(b) : 0) - (b < 0 ? ulong(a) : 0));
}

// a * b + c is worked out in two words, and fits if the high one only repeats the sign.
template <class T> T saturated_product(T a, T b, T c) {
    const bits_of<T> low = word_of(a) * word_of(b) + word_of(c);
    const T high = T(word_of(high_half(a, b)) + (low < bits_of<T>(c)) - (c < 0));
    return high == (T(low) < 0 ? T(-1) : T(0)) ? T(low) : high < 0 ? lowest<T> : highest<T>;
}

YK_FUNCTION(abs, integer, (T x), return bits_of<T>(x < 0 ? 0 - word_of(x) : word_of(x));)
YK_FUNCTION(abs_diff, integer, (T a, T b),
            return bits_of<T>(word_of(larger(a, b)) - word_of(smaller(a, b)));)
YK_FUNCTION(add_sat, integer, (T a, T b),
            return b > 0 ? (a > highest<T> - b ? highest<T> : T(a + b))
                         : (a < lowest<T> - b ? lowest<T> : T(a + b));)
YK_FUNCTION(sub_sat, integer, (T a, T b),
            return b > 0 ? (a < lowest<T> + b ? lowest<T> : T(a - b))
                         : (a > highest<T> + b ? highest<T> : T(a - b));)
YK_FUNCTION(hadd, integer, (T a, T b), return T((a >> 1) + (b >> 1) + (a & b & 1));)
YK_FUNCTION(rhadd, integer, (T a, T b), return T((a >> 1) + (b >> 1) + ((a | b) & 1));)
YK_FUNCTION(clz, integer, (T x),
            return T(leading_zeros(word_of(x)) - 8 * int(sizeof(word_of(x)) - sizeof(T)));)
YK_FUNCTION(popcount, integer, (T x), return T(ones(word_of(x)));)
YK_FUNCTION(mul_hi, integer, (T a, T b), return high_half(a, b);)
YK_FUNCTION(mad_hi, integer, (T a, T b, T c), return T(word_of(high_half(a, b)) + word_of(c));)
YK_FUNCTION(mad_sat, integer, (T a, T b, T c), return saturated_product(a, b, c);)
YK_FUNCTION(rotate, integer, (T x, T count), constexpr uint mask = 8 * sizeof(T) - 1;
            return T(word_of(x) << (uint(count) & mask) | word_of(x) >> (-uint(count) & mask));)
YK_FUNCTION(upsample, first, (T high, bits_of<T> low),
            typedef either<is_signed<T>, signed_of<2 * sizeof(T)>, unsigned_of<2 * sizeof(T)>> Wide;
            return Wide(ulong(high) << 8 * sizeof(T) | low);)

// There are no overloads for long, so beside an int or a uint a size_t does not decide the sign.
template <class... A> constexpr bool has_signed_word() {
    constexpr bool has_int = (is_same<decltype(+element<A>()), int> || ...);
    constexpr bool has_uint = (is_same<element<A>, uint> || ...);
    return widest<A...>() == 1 && has_int != has_uint ? has_int
                                                      : is_signed<decltype(+integer<A...>())>;
}
template <class... A> using word = either<has_signed_word<A...>(), int, uint>;

// Past 24 bits the result is the implementation's own.
YK_FUNCTION(mul24, word, (T a, T b), return T(uint(a) * uint(b));)
YK_FUNCTION(mad24, word, (T a, T b, T c), return T(uint(a) * uint(b) + uint(c));)

} // namespace yk
