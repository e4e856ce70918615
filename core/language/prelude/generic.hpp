// Built-in functions that take scalars and vectors alike. Each is written once, for one lane.

// Defines `name`. Its arguments are converted as `Rule` says to find T, and `body` is for one lane.
#define YK_FUNCTION(name, Rule, parameters, ...)                                                   \
    struct name##_lane {                                                                           \
        template <class T> static auto at parameters {                                             \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    };                                                                                             \
    template <class... A> auto name(A... a) {                                                      \
        return map<name##_lane, Rule<A...>>(a...);                                                 \
    }

// Anything else that is only written if its name is used: see core/language/prelude.c.
#define YK_HELPER(name, ...) __VA_ARGS__

namespace yk {

template <class A, bool = (width<A> > 1)> struct element_type {
    typedef either<__is_enum(A) || is_same<A, bool>, int, A> type;
};
template <> struct element_type<long long> { typedef long type; };
template <> struct element_type<unsigned long long> { typedef ulong type; };
template <class A> struct element_type<A, true> { typedef typename A::yk_element type; };
template <class A> using element = typename element_type<A>::type;

// The element of the first vector; of scalars, their own type if they agree, else C's.
template <class... A> struct common_type;
template <class A> struct common_type<A> : element_type<A> {};
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...>
    : common_type<either<(width<A> > 1) || is_same<A, B>, A,
                         either<(width<B> > 1), B, decltype(element<A>() + element<B>())>>,
                  Rest...> {};

template <class... A> using common = typename common_type<A...>::type;
template <class... A> using real = either<is_real<common<A...>>, common<A...>, double>;
template <class A, class...> struct first_type : element_type<A> {};
template <class... A> using first = typename first_type<A...>::type;

template <class... A> struct integer_type : common_type<A...> {
    static_assert(!is_real<common<A...>>, "this function is for integers; for abs, write fabs");
};
template <class... A> using integer = typename integer_type<A...>::type;

template <class T, int N> using widened = either<N == 1, T, vec<T, N>>;

template <class... A> constexpr int widest() {
    int most = 1;
    ((most = width<A> > most ? width<A> : most), ...);
    return most;
}

template <class Lane, class T, class... A> auto map(const A &...a) {
    constexpr int N = widest<A...>();
    static_assert(((width<A> == 1 || width<A> == N) && ...), "the vectors differ in width");
    if constexpr (N == 1) {
        return Lane::template at<T>(a...);
    } else {
        vec<decltype(Lane::template at<T>(lane(a, 0)...)), N> result{};
        YK_FOR_LANES(N, result.yk_lanes[i] = Lane::template at<T>(lane(a, i)...));
        return result;
    }
}

template <class T> constexpr T highest = T(ulong(-1) >> (64 - 8 * sizeof(T) + is_signed<T>));
template <class T> constexpr T lowest = T(~highest<T>);
template <class T> T infinity() {
    return bits_as<float>(0x7f800000);
}
template <class T> T not_a_number() {
    return bits_as<float>(0x7fc00000);
}

// A NaN gives way to a number.
template <class T> T smaller(T a, T b) {
    if constexpr (!is_real<T>)
        return b < a ? b : a;
    else if constexpr (YK_HOST)
        return b < a || a != a ? b : a; // libm's function would keep a loop from vectorising.
    else if constexpr (sizeof(T) == 4)
        return YK_C(fminf)(a, b);
    else
        return YK_C(fmin)(a, b);
}
template <class T> T larger(T a, T b) {
    if constexpr (!is_real<T>)
        return a < b ? b : a;
    else if constexpr (YK_HOST)
        return a < b || a != a ? b : a;
    else if constexpr (sizeof(T) == 4)
        return YK_C(fmaxf)(a, b);
    else
        return YK_C(fmax)(a, b);
}

/* Provides: min max clamp */
YK_FUNCTION(min, common, (T a, T b), return smaller(a, b);)
YK_FUNCTION(max, common, (T a, T b), return larger(a, b);)
YK_FUNCTION(clamp, common, (T x, T low, T high), return smaller(larger(x, low), high);)

} // namespace yk
