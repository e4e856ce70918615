// Vector and half loads and stores, for which core/language/prelude.c writes macros, and copies
// between global and local memory.
/* Provides: half event_t async_work_group_copy async_work_group_strided_copy wait_group_events
 * prefetch */

namespace yk {

template <int N, class T> vec<T, N> load(size_t offset, const T *from) {
    vec<T, N> result{};
    YK_FOR_LANES(N, result[i] = from[offset * N + i]);
    return result;
}

template <int N, class A, class T> void store(A value, size_t offset, T *to) {
    static_assert(width<A> == N || width<A> == 1, "vstore needs a vector of its own width");
    YK_FOR_LANES(N, to[offset * N + i] = lane(value, i));
}

// Only for storage, as without cl_khr_fp16.
struct half {
    ushort yk_bits;
};

inline float half_value(uint bits) {
    const uint magnitude = bits & 0x7fff;
    const float value = magnitude < 0x400 ? float(magnitude) * 0x1p-24f
                        : magnitude < 0x7c00
                            ? bits_as<float>((magnitude << 13) + ((127 - 15) << 23))
                            : bits_as<float>(magnitude << 13 | 0x7f800000);
    return bits_as<float>(bits_as<uint>(value) | (bits & 0x8000) << 16);
}

// The roundings are numbered as for conversions: 0 and 1 to nearest, 2 to zero, 3 up, 4 down.
inline ushort half_bits(double value, int rounding) {
    const ulong bits = bits_as<ulong>(value);
    const ushort sign = bits >> 48 & 0x8000;
    const ulong fraction = bits & ((1ul << 52) - 1);
    const int exponent = int(bits >> 52 & 0x7ff) - 1023;
    const bool nearest = rounding < 2;
    const bool away = rounding == (sign ? 4 : 3);
    if (exponent == 1024)
        return sign | (fraction ? 0x7e00 : 0x7c00);
    if (exponent > 15)
        return sign | (nearest || away ? 0x7c00 : 0x7bff);
    const ulong significand = exponent == -1023 ? fraction : fraction | 1ul << 52;
    const int dropped = 42 + smaller(larger(-14 - exponent, 0), 20);
    const ulong kept = significand >> dropped;
    const ulong rest = significand - (kept << dropped);
    const bool increment = nearest ? rest + (kept & 1) > 1ul << (dropped - 1) : away && rest;
    return sign | ushort((larger(exponent + 14, 0) << 10) + kept + increment);
}

template <int N, bool Aligned, int> auto load_half(size_t offset, const void *start) {
    const half *from = (const half *)start + offset * (Aligned && N == 3 ? 4 : N);
    if constexpr (N == 1) {
        return half_value(from->yk_bits);
    } else {
        vec<float, N> result{};
        YK_FOR_LANES(N, result[i] = half_value(from[i].yk_bits));
        return result;
    }
}

template <int N, bool Aligned, int Rounding, class A>
void store_half(A value, size_t offset, void *start) {
    static_assert(width<A> == N, "vstore_half needs a value of its own width");
    half *to = (half *)start + offset * (Aligned && N == 3 ? 4 : N);
    YK_FOR_LANES(N, to[i].yk_bits = half_bits(lane(value, i), Rounding));
}

// The work-items share a copy out among themselves, so waiting for it is a barrier.
typedef int event_t;

template <class T>
void copy_together(T *to, size_t to_stride, const T *from, size_t from_stride, size_t count) {
    const size_t row = get_local_id(2) * get_local_size(1) + get_local_id(1);
    const size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    for (size_t i = row * get_local_size(0) + get_local_id(0); i < count; i += items)
        to[i * to_stride] = from[i * from_stride];
}

template <class T, class Event>
event_t async_work_group_copy(T *to, const T *from, size_t count, Event) {
    copy_together(to, 1, from, 1, count);
    return 1;
}

#if YK_HOST
// Local variables are in this library's thread-local block. The loader knows where that is: these
// are the leading fields of its struct dl_phdr_info, and of Elf64_Phdr.
struct segment {
    uint type, flags;
    ulong offset, address, physical, file_size, memory_size, alignment;
};
struct loaded_object {
    ulong base, name;
    const segment *segments;
    ushort segment_count;
    ulong added, removed, module, thread_block;
};
extern "C" int dl_iterate_phdr(int (*)(loaded_object *, size_t, void *), void *);

static thread_local ulong block_start, block_size;

inline int find_thread_block(loaded_object *object, size_t, void *) {
    constexpr uint thread_local_segment = 7;
    for (const segment *one = object->segments; one < object->segments + object->segment_count;
         one++) {
        if (one->type == thread_local_segment &&
            ulong(&block_start) - object->thread_block < one->memory_size) {
            block_start = object->thread_block;
            block_size = one->memory_size;
        }
    }
    return block_size != 0;
}

inline bool is_thread_local(const volatile void *address) {
    if (!block_size)
        dl_iterate_phdr(find_thread_block, nullptr);
    return ulong(address) - block_start < block_size;
}
#elif defined(__HIP__)
extern "C" __device__ bool __ockl_is_local_addr(const void *);
#endif

template <class T> bool is_local_address(const T *address) {
#if YK_HOST
    return ulong(address) - ulong(sized_local) < launched.local_bytes || is_thread_local(address);
#elif defined(__HIP__)
    return __ockl_is_local_addr((const void *)address);
#else
    return __isShared(address);
#endif
}

// The stride is for the end that is in global memory.
template <class T, class Event>
event_t async_work_group_strided_copy(T *to, const T *from, size_t count, size_t stride, Event) {
    const bool gathers = is_local_address(to);
    copy_together(to, gathers ? 1 : stride, from, gathers ? stride : 1, count);
    return 1;
}

inline void wait_group_events(int, event_t *) {
    barrier(local_fence | global_fence);
}

template <class T> void prefetch(const T *, size_t) {
}

} // namespace yk
