// What every part needs. The prelude is C++17 and includes no header, since the run-time compilers
// have none. It is in namespace yk, and the user's text in yk::user, so that OpenCL's names hide
// those of CUDA and HIP, and the user's own hide both.

#if YK_HIP
#pragma clang force_cuda_host_device begin
#endif

#if YK_HOST
#define YK_C(name) __builtin_##name
#else
#define YK_C(name) ::name
#endif

// NVRTC takes the sign of char from the host, and has no option for it.
#if '\377' > 0
#define char signed char
#define YK_TEXT_CHAR decltype(' ')
#else
#define YK_TEXT_CHAR char
#endif

namespace yk {

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef ulong size_t;
typedef ulong uintptr_t;
typedef long ptrdiff_t;
typedef long intptr_t;

template <class T> using same = T;
template <class A, class B> inline constexpr bool is_same = false;
template <class A> inline constexpr bool is_same<A, A> = true;
template <class T> T &&value_of();

template <bool> struct only_if {};
template <> struct only_if<true> { typedef int type; };
template <bool Condition> using when = typename only_if<Condition>::type;

template <bool, class A, class> struct choice { typedef A type; };
template <class A, class B> struct choice<false, A, B> { typedef B type; };
template <bool First, class A, class B> using either = typename choice<First, A, B>::type;

// Runs a statement for each lane i. NVRTC flattens a loop or a fold over lanes so late that it no
// longer unrolls the user's loop around it well, so short vectors are written out.
#define YK_AT_LANE(index, count, ...)                                                              \
    if constexpr (index < count) {                                                                 \
        constexpr int i = index;                                                                   \
        __VA_ARGS__;                                                                               \
    }
#define YK_FOR_LANES(count, ...)                                                                   \
    if constexpr (YK_HOST || count > 4) {                                                          \
        for (int i = 0; i < count; i++)                                                            \
            __VA_ARGS__;                                                                           \
    } else {                                                                                       \
        YK_AT_LANE(0, count, __VA_ARGS__);                                                         \
        YK_AT_LANE(1, count, __VA_ARGS__);                                                         \
        YK_AT_LANE(2, count, __VA_ARGS__);                                                         \
        YK_AT_LANE(3, count, __VA_ARGS__);                                                         \
    }

// Apart, so that a call of the user's function with a vector finds no helper of ours by that name.
namespace vectors {
template <class T, int N> struct vec;
}
using vectors::vec;

// The lanes of a vector, or of anything made from one; 1 for all else.
template <class T, class = int> inline constexpr int width = 1;
template <class T> inline constexpr int width<T, when<(T::yk_width > 1)>> = T::yk_width;

template <class T> inline constexpr bool is_real = is_same<T, float> || is_same<T, double>;
template <class T> inline constexpr bool is_signed = T(-1) < T(0);
template <class T> inline constexpr bool is_pointer = false;
template <class T> inline constexpr bool is_pointer<T *> = true;
template <class T> inline constexpr bool is_pointer<T *__restrict__> = true;

template <size_t Size>
using signed_of = either<Size == 1, char, either<Size == 2, short, either<Size == 4, int, long>>>;
template <size_t Size>
using unsigned_of =
    either<Size == 1, uchar, either<Size == 2, ushort, either<Size == 4, uint, ulong>>>;

// Lane i of a vector. A scalar stands for all lanes.
template <class A> constexpr auto lane(const A &a, int i) {
    if constexpr (width < A >> 1)
        return a.yk_lanes[i];
    else
        return a;
}

template <class T> constexpr bool top_bit(T value) {
    return signed_of<sizeof(T)>(value) < 0;
}

template <class To, class From> To bits_as(const From &from) {
    To to;
    YK_C(memcpy)(&to, &from, sizeof to);
    return to;
}

// `a << b` is written `a << yk_shift << b`, and takes its count modulo the width of `a`.
enum class shift_tag {};
template <class A> struct shifted { A value; };
template <class A> constexpr shifted<A> operator<<(A value, shift_tag) {
    return {value};
}
template <class A, class B> constexpr auto operator<<(shifted<A> a, B b) {
    typedef decltype(+a.value) Promoted;
    if constexpr (width < A >> 1)
        return a.value << b;
    else
        return Promoted(unsigned_of<sizeof(Promoted)>(a.value)
                        << (uint(b) & (8 * sizeof(Promoted) - 1)));
}
template <class A, class B> constexpr auto operator>>(shifted<A> a, B b) {
    if constexpr (width < A >> 1)
        return a.value >> b;
    else
        return a.value >> (uint(b) & (8 * sizeof(+a.value) - 1));
}

// `a <<= b` is written `a <<= count_maker() = b`.
template <class B> struct shift_count { B value; };
struct count_maker {
    template <class B> constexpr shift_count<B> operator=(B value) const {
        return {value};
    }
};
template <class A, class B> auto operator<<=(A &&a, shift_count<B> count) {
    return a = a << shift_tag() << count.value;
}
template <class A, class B> auto operator>>=(A &&a, shift_count<B> count) {
    return a = a << shift_tag() >> count.value;
}

// `i += get_global_size(0)` gets a cast to stride_for<decltype(i)>. The sum is the same, and
// without it the compilers keep a 32-bit loop counter in 64 bits.
template <class T> using stride_for = either<is_same<T, int> || is_same<T, uint>, uint, size_t>;

// The hidden argument, as core/language/entry.c packs it.
struct range {
    ulong first[3], count[3], global[3], offset[3];
    uint group[3];
    uint dimensions : 2, local_bytes : 30;
};

template <class T> T along(uint dimension, T x, T y, T z, T beyond) {
    return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;
}
template <class T> T along(uint dimension, const T (&values)[3], T beyond) {
    return along(dimension, values[0], values[1], values[2], beyond);
}

enum { local_fence = 1, global_fence = 2 };

} // namespace yk
