// What a kernel that is printed as CUDA or HIP stands on.

typedef bool yk_u1;
typedef unsigned char yk_u8;
typedef unsigned short yk_u16;
typedef unsigned yk_u32;
typedef unsigned long long yk_u64;
typedef signed char yk_i8;
typedef short yk_i16;
typedef int yk_i32;
typedef long long yk_i64;
typedef float yk_f32;
typedef double yk_f64;
typedef char *yk_constant_pointer;

#define YK_INLINE static __device__ __forceinline__
#define YK_GLOBAL
#define YK_CONSTANT
#define YK_LOCAL
#define YK_SHARED __shared__
#define YK_RESTRICT __restrict__
#define YK_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define YK_TABLE(type) static __device__ type const

template <class T, int N> struct YK_ALIGNED(sizeof(T) * N) yk_wide { T lanes[N]; };
#define YK_WIDE(type, count) yk_wide<yk_##type, count>
#define YK_LANE(wide, digit) wide.lanes[0x##digit]

extern __shared__ __attribute__((aligned(128))) char yk_local_memory[];
#define YK_LOCAL_PARAMETER yk_u32
#define YK_LOCAL_ARGUMENT(offset) (yk_local_memory + (offset))

// ---- Work-items ----

// yk_gpu_range in backends/common/gpu/pieces.h.
struct yk_range {
    yk_u64 first[3], count[3], global[3], offset[3];
    yk_u32 first_group[3];
    yk_u16 dimensions, device_memory;
};

#define YK_AXIS_0 x
#define YK_AXIS_1 y
#define YK_AXIS_2 z
// This fits in 32 bits, because a launch is cut into pieces that do.
#define YK_IN_PIECE(d) (blockIdx.YK_AXIS_##d * blockDim.YK_AXIS_##d + threadIdx.YK_AXIS_##d)
#define YK_OUTSIDE(d) (YK_IN_PIECE(d) >= (yk_u32)range.count[d])
#define yk_global_id(d) (range.first[d] + YK_IN_PIECE(d))
#define yk_global_size(d) range.global[d]
#define yk_global_offset(d) range.offset[d]
#define yk_local_id(d) threadIdx.YK_AXIS_##d
#define yk_local_size(d) blockDim.YK_AXIS_##d
#define yk_group_id(d) (range.first_group[d] + blockIdx.YK_AXIS_##d)
#define yk_group_count(d) range.count[d]
#define yk_dimensions() range.dimensions

#define YK_ITEMS (blockDim.x * blockDim.y * blockDim.z)
#define YK_ITEM ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define yk_sub_group_lane() (YK_ITEM % YK_WIDTH)
#define yk_sub_group_id() (YK_ITEM / YK_WIDTH)
#define yk_sub_group_width() YK_WIDTH
#define yk_sub_group_size() yk_umin(32, YK_WIDTH, YK_ITEMS - yk_sub_group_id() * YK_WIDTH)
#define yk_sub_group_count() ((YK_ITEMS + YK_WIDTH - 1) / YK_WIDTH)

// Lets the kernel after it be launched to wait in turn, and waits for the one before it.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define YK_START_EARLY                                                                             \
    asm volatile("griddepcontrol.launch_dependents;\n\tgriddepcontrol.wait;" ::: "memory")
#else
#define YK_START_EARLY
#endif

#define yk_barrier(flags) __syncthreads()
#define yk_fence(flags) ((flags)&2 ? __threadfence() : __threadfence_block())
#if YK_HIP
#define yk_sub_group_barrier(flags) (__threadfence_block(), __builtin_amdgcn_wave_barrier())
#define yk_shuffle(value, lane) __shfl(value, (int)(lane))
#define yk_ballot(vote) __ballot(vote)
#define yk_space_of(p) (__builtin_amdgcn_is_shared(p) ? 3 : __builtin_amdgcn_is_private(p) ? 0 : 1)
#else
// A mask may name lanes that a group's last warp does not have.
#define yk_sub_group_barrier(flags) __syncwarp()
#define yk_shuffle(value, lane) __shfl_sync(~0u, value, (int)(lane))
#define yk_ballot(vote) __ballot_sync(~0u, vote)
#define yk_space_of(p) (__isShared(p) ? 3 : __isLocal(p) ? 0 : 1)
#endif

// ---- Bits ----

#define yk_as_u32 __float_as_uint
#define yk_as_f32 __uint_as_float
#define yk_as_u64(x) (yk_u64) __double_as_longlong(x)
#define yk_as_f64(x) __longlong_as_double((yk_i64)(x))
#define yk_ctlz(bits, x) (bits == 64 ? __clzll(x) : __clz((yk_u32)(x)) - (32 - bits))
#define yk_ctpop(bits, x) (bits == 64 ? __popcll(x) : __popc((yk_u32)(x)))

#ifdef __CUDA_ARCH__
YK_INLINE float yk_from_half(yk_u16 bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
YK_INLINE yk_u16 yk_to_half(float x) {
    yk_u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
// The assembler of CUDA 13.0 widens the 16-bit negation of -32768 to +32768. This keeps the
// compiler from doing in 16 bits what was written in 32.
YK_INLINE yk_u16 yk_cut_u16(yk_u32 word) {
    asm("" : "+r"(word));
    return (yk_u16)word;
}
#else
#define yk_from_half(bits) (float)__builtin_bit_cast(_Float16, (yk_u16)(bits))
#define yk_to_half(x) __builtin_bit_cast(yk_u16, (_Float16)(x))
#define yk_cut_u16(word) (yk_u16)(word)
#endif

// ---- Atomics ----

template <class Word, class Change> YK_INLINE Word yk_change(Word *place, Change change) {
    for (Word seen = *(volatile Word *)place;;) {
        const Word expected = seen, wanted = change(seen);
        if (wanted == expected || (seen = atomicCAS(place, expected, wanted)) == expected)
            return expected;
    }
}

#define yk_atomic_compare(space, bits, p, old, x) atomicCAS((yk_u##bits *)(p), old, x)
#define yk_atomic_swap(space, bits, p, x) atomicExch((yk_u##bits *)(p), x)
#define yk_atomic_add(space, bits, p, x) atomicAdd((yk_u##bits *)(p), x)
#define yk_atomic_sub(space, bits, p, x) atomicAdd((yk_u##bits *)(p), 0 - (x))
#define yk_atomic_and(space, bits, p, x) atomicAnd((yk_u##bits *)(p), x)
#define yk_atomic_or(space, bits, p, x) atomicOr((yk_u##bits *)(p), x)
#define yk_atomic_xor(space, bits, p, x) atomicXor((yk_u##bits *)(p), x)
#define yk_atomic_umin(space, bits, p, x) atomicMin((yk_u##bits *)(p), x)
#define yk_atomic_umax(space, bits, p, x) atomicMax((yk_u##bits *)(p), x)
#define yk_atomic_smin(space, bits, p, x) YK_EXTREME_##bits(Min, yk_smin, p, x)
#define yk_atomic_smax(space, bits, p, x) YK_EXTREME_##bits(Max, yk_smax, p, x)
#define YK_EXTREME_32(name, choose, p, x) atomic##name((yk_i32 *)(p), (yk_i32)(x))
#if YK_HIP // Not every release has them for long.
#define YK_EXTREME_64(name, choose, p, x)                                                          \
    yk_change((yk_u64 *)(p), [=](yk_u64 old) { return choose(64, old, x); })
#else
#define YK_EXTREME_64(name, choose, p, x) atomic##name((yk_i64 *)(p), (yk_i64)(x))
#endif

// AMD's hardware adds only in the device's own memory, and silently does nothing elsewhere.
#define YK_IN_DEVICE_MEMORY range.device_memory
#define YK_HARDWARE_ADDS(in_device_memory) (!YK_HIP || (in_device_memory))

#define YK_ADD_BY_LOOP(bits, p, x)                                                                 \
    yk_as_f##bits(yk_change(                                                                       \
        (yk_u##bits *)(p), [=](yk_u##bits old) { return yk_as_u##bits(yk_as_f##bits(old) + x); }))

// The hardware's float addition flushes subnormals, which only a tiny addend can show.
#define yk_add_global_f32(p, x, in_device_memory)                                                  \
    (YK_HARDWARE_ADDS(in_device_memory) && (YK_FAST_MATH || fabsf(x) >= 0x1p-100f)                 \
         ? atomicAdd((float *)(p), x)                                                              \
         : YK_ADD_BY_LOOP(32, p, x))
#define yk_add_local_f32(p, x, unused) atomicAdd((float *)(p), x)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define yk_add_global_f64(p, x, unused) YK_ADD_BY_LOOP(64, p, x)
#else
#define yk_add_global_f64(p, x, in_device_memory)                                                  \
    (YK_HARDWARE_ADDS(in_device_memory) ? atomicAdd((double *)(p), x) : YK_ADD_BY_LOOP(64, p, x))
#endif
#define yk_add_local_f64(p, x, unused) yk_add_global_f64(p, x, true)
