// Vector types, with OpenCL's layout, literals and operators.
/* Provides: vec_step */

// The operand of a cast. Several values become a list; a single one stays as it is.
#define YK_LITERAL(...) YK_SEVENTEENTH(__VA_ARGS__, YK_LISTS, , )(__VA_ARGS__)
#define YK_SEVENTEENTH(...) YK_PICK(__VA_ARGS__)
#define YK_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, picked, ...) picked
#define YK_LISTS                                                                                   \
    YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST,      \
        YK_LIST, YK_LIST, YK_LIST, YK_LIST, YK_LIST
#define YK_LIST(...) (yk::no_values(), __VA_ARGS__)

// A macro after a cast, which may turn out to start with such an operand.
#define YK_OPERAND(...) YK_SECOND(YK_PROBE __VA_ARGS__, , ) __VA_ARGS__
#define YK_PROBE(...) , YK_LITERAL,
#define YK_SECOND(...) YK_PICK_SECOND(__VA_ARGS__)
#define YK_PICK_SECOND(a, picked, ...) picked

// This is a cast if it is given a type, and a product if a value.
#define vec_step(...) yk::step_of<decltype((__VA_ARGS__)*yk::step_probe())>

namespace yk {

template <class T, class = int> inline constexpr bool is_number = false;
template <class T>
inline constexpr bool is_number<T, when<sizeof(value_of<int (&)(double)>()(value_of<T>())) != 0>> =
    !__is_class(T);

enum class step_probe {};
int operator*(step_probe);
template <class T> T operator*(T, step_probe);
template <class T> inline constexpr int step_of = width<T> == 3 ? 4 : width<T>;

enum : ulong { all_lanes = 0xfedcba9876543210 }; // In their own places.

struct no_values {};
template <class Earlier, class Last> struct values {
    Earlier earlier;
    Last last;
    // For a cast to a scalar, the list was a comma expression after all.
    constexpr operator Last() const {
        return last;
    }
};
template <class T> constexpr values<no_values, T> operator,(no_values, T last) {
    return {{}, last};
}
template <class A, class B, class T>
constexpr values<values<A, B>, T> operator,(values<A, B> earlier, T last) {
    return {earlier, last};
}
template <> inline constexpr int width<no_values> = 0;
template <class A, class B> inline constexpr int width<values<A, B>> = width<A> + width<B>;

namespace vectors {
// clang-format off
template <class T, int N> struct storage;
#define YK_STORAGE(N, ...)                                                                         \
    template <class T> struct alignas(N * sizeof(T)) storage<T, N> {                               \
        union { T yk_lanes[N]; __VA_ARGS__ };                                                      \
    };
YK_STORAGE(2, struct { T x, y; }; struct { T s0, s1; };)
YK_STORAGE(4, struct { T x, y, z, w; }; struct { T s0, s1, s2, s3; };)
YK_STORAGE(8, struct { T x, y, z, w; }; struct { T s0, s1, s2, s3, s4, s5, s6, s7; };)
YK_STORAGE(16, struct { T x, y, z, w; };
           struct { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf; };
           struct { T yk_digits[10], sA, sB, sC, sD, sE, sF; };)
// clang-format on
} // namespace vectors

// A cast of a true bool sets all bits, but a comparison is no bool in C. So a lone word after a
// cast is written cast_word(word).
struct truth {
    bool flag;
    constexpr operator bool() const {
        return flag;
    }
};
constexpr truth cast_word(bool flag) {
    return {flag};
}
template <class T> constexpr T cast_word(T value) {
    return value;
}

template <class T> constexpr T negated(T value) {
    return T(-value);
}
#ifdef __CUDACC_RTC__
// The ptxas of CUDA 13.0 widens the 16-bit negation of -32768 to +32768.
template <class T> T negated_word(T value) {
    int word;
    asm("neg.s32 %0, %1;" : "=r"(word) : "r"(int(value)));
    return T(word);
}
inline short negated(short value) {
    return negated_word(value);
}
inline ushort negated(ushort value) {
    return negated_word(value);
}
#endif

#define YK_EACH_LANE(Result, value)                                                                \
    Result result{};                                                                               \
    YK_FOR_LANES(N, result.yk_lanes[i] = value);                                                   \
    return result;

#define YK_ARITHMETIC(symbol, value)                                                               \
    friend constexpr vec operator symbol(vec a, vec b) {                                           \
        YK_EACH_LANE(vec, T(value))                                                                \
    }                                                                                              \
    friend vec operator symbol##=(vec &a, vec b) {                                                 \
        return a = a symbol b;                                                                     \
    }                                                                                              \
    friend vec operator symbol##=(volatile vec &a, vec b) {                                        \
        return a = vec(a) symbol b;                                                                \
    }
#define YK_PLAIN_ARITHMETIC(symbol) YK_ARITHMETIC(symbol, a.yk_lanes[i] symbol b.yk_lanes[i])

#define YK_COMPARISON(symbol)                                                                      \
    friend constexpr mask operator symbol(vec a, vec b) {                                          \
        YK_EACH_LANE(mask, a.yk_lanes[i] symbol b.yk_lanes[i] ? -1 : 0)                            \
    }

// The count is taken modulo the lane's own width, without promotion.
#define YK_SHIFT(symbol, Operand)                                                                  \
    template <class B, when<is_number<B> || width<B> == N> = 0>                                    \
    friend constexpr vec operator symbol(vec a, B b) {                                             \
        YK_EACH_LANE(vec, T(Operand(a.yk_lanes[i]) symbol(lane(b, i) & (8 * sizeof(T) - 1))))      \
    }                                                                                              \
    template <class B, when<is_number<B> || width<B> == N> = 0>                                    \
    friend vec operator symbol##=(vec &a, B b) {                                                   \
        return a = a symbol b;                                                                     \
    }

// In a packed struct, GCC and Clang leave a member with constructors aligned, unless its type is
// packed too.
#if YK_PACKS && !defined(__CUDACC_RTC__)
#if defined(__clang__) && __clang_major__ >= 16
#pragma clang diagnostic error "-Wpacked-non-pod"
#endif
#define YK_PACKABLE __attribute__((packed, aligned(sizeof(T) * (N == 3 ? 4 : N))))
#else
#define YK_PACKABLE
#endif

template <class T, int N> struct YK_PACKABLE vectors::vec : storage<T, N == 3 ? 4 : N> {
    typedef storage<T, N == 3 ? 4 : N> base;
    typedef vec<signed_of<sizeof(T)>, N> mask;
    typedef T yk_element;
    static constexpr int yk_width = N;

    vec() = default;

    template <class S, when<is_number<S>> = 0> constexpr vec(const S &value) : base{} {
        YK_FOR_LANES(N, this->yk_lanes[i] = T(value));
    }

    constexpr explicit vec(truth flag) : vec(flag ? (is_real<T> ? 1 : -1) : 0) {
    }

    template <class A, class B> constexpr vec(const values<A, B> &list) : base{} {
        static_assert(width<values<A, B>> == N,
                      "the vector literal has the wrong number of values");
        yk_fill(list);
    }

    template <class A, class B, class... Rest>
    constexpr vec(A a, B b, Rest... rest) : vec(((no_values(), a, b), ..., rest)) {
    }

    template <int = 0> vec(const volatile vec &other) : base{} {
        YK_FOR_LANES(N, this->yk_lanes[i] = other.yk_lanes[i]);
    }
    template <class Other, when<is_same<const Other, const volatile vec>> = 0>
    vec operator=(Other &other) {
        return *this = vec(other);
    }
    template <int = 0> vec operator=(vec other) volatile {
        YK_FOR_LANES(N, this->yk_lanes[i] = other.yk_lanes[i]);
        return other;
    }

    constexpr void yk_fill(no_values) {
    }
    template <class A, class B> constexpr void yk_fill(const values<A, B> &list) {
        yk_fill(list.earlier);
        YK_FOR_LANES(width<B>, this->yk_lanes[width<A> + i] = T(lane(list.last, i)));
    }

    constexpr T &operator[](int i) {
        return this->yk_lanes[i];
    }
    constexpr const T &operator[](int i) const {
        return this->yk_lanes[i];
    }

    template <class Lanes> constexpr const auto yk_get(Lanes) const {
        return Lanes::template read<T, N>(this->yk_lanes, all_lanes);
    }
    template <class Lanes> auto yk_get(Lanes) const volatile {
        return Lanes::template read<T, N>(vec(*this).yk_lanes, all_lanes);
    }
    template <class Lanes> constexpr decltype(auto) yk_at(Lanes lanes) const & {
        return yk_get(lanes);
    }
    template <class Lanes> decltype(auto) yk_at(Lanes) & {
        return Lanes::template place<T, N>(this->yk_lanes, all_lanes);
    }

    YK_PLAIN_ARITHMETIC(+)
    YK_PLAIN_ARITHMETIC(-)
    YK_PLAIN_ARITHMETIC(*)
    YK_PLAIN_ARITHMETIC(&)
    YK_PLAIN_ARITHMETIC(|)
    YK_PLAIN_ARITHMETIC(^)
    YK_ARITHMETIC(/, quotient(a.yk_lanes[i], b.yk_lanes[i]))
    YK_ARITHMETIC(%, modulus(a.yk_lanes[i], b.yk_lanes[i]))
    YK_COMPARISON(==)
    YK_COMPARISON(!=)
    YK_COMPARISON(<)
    YK_COMPARISON(>)
    YK_COMPARISON(<=)
    YK_COMPARISON(>=)
    YK_COMPARISON(&&)
    YK_COMPARISON(||)
    YK_SHIFT(<<, unsigned_of<sizeof(T)>)
    YK_SHIFT(>>, T)

    friend constexpr vec operator+(vec a) {
        return a;
    }
    friend constexpr vec operator-(vec a) {
        YK_EACH_LANE(vec, negated(a.yk_lanes[i]))
    }
    friend constexpr vec operator~(vec a) {
        YK_EACH_LANE(vec, T(~a.yk_lanes[i]))
    }
    friend constexpr mask operator!(vec a) {
        return a == vec(0);
    }
    friend vec operator++(vec &a) {
        return a += 1;
    }
    friend vec operator--(vec &a) {
        return a -= 1;
    }
    friend vec operator++(vec &a, int) {
        const vec before = a;
        return a += 1, before;
    }
    friend vec operator--(vec &a, int) {
        const vec before = a;
        return a -= 1, before;
    }
};

#define YK_VECTORS(T)                                                                              \
    typedef vec<T, 2> T##2;                                                                        \
    typedef vec<T, 3> T##3;                                                                        \
    typedef vec<T, 4> T##4;                                                                        \
    typedef vec<T, 8> T##8;                                                                        \
    typedef vec<T, 16> T##16;
YK_VECTORS(char)
YK_VECTORS(uchar)
YK_VECTORS(short)
YK_VECTORS(ushort)
YK_VECTORS(int)
YK_VECTORS(uint)
YK_VECTORS(long)
YK_VECTORS(ulong)
YK_VECTORS(float)
YK_VECTORS(double)

// `c ? a : b`, where the condition may be a vector.
template <class C, class A, class B> auto choose(C condition, A first, B second) {
    typedef decltype(first()) First;
    typedef decltype(second()) Second;
    if constexpr (width < C >> 1) {
        constexpr int N = width<C>;
        const auto a = first();
        const auto b = second();
        typedef decltype(lane(a, 0)) T;
        typedef decltype(lane(b, 0)) U;
        // Scalars are widened to the condition's lanes.
        typedef decltype(true ? T() : U()) Common;
        typedef either<is_real<Common> || sizeof(Common) == sizeof(condition.yk_lanes[0]), Common,
                       typename C::yk_element>
            Widened;
        typedef either<(width<First> > 1), T, either<(width<Second> > 1), U, Widened>> Element;
        typedef vec<Element, N> Result;
        YK_EACH_LANE(Result,
                     top_bit(condition.yk_lanes[i]) ? Element(lane(a, i)) : Element(lane(b, i)))
    } else if constexpr (is_pointer<First> && is_same<Second, int>) {
        return condition ? first() : nullptr;
    } else if constexpr (is_same<First, int> && is_pointer<Second>) {
        return condition ? nullptr : second();
    } else {
        return condition ? first() : second();
    }
}

} // namespace yk
