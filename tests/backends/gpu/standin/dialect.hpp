// As much of CUDA C++ and HIP as the prelude and the tests use, for the CPU. It follows kernel.h,
// and like the real run-time compilers it includes no standard header.
#define STANDIN_EXPORT extern "C" __attribute__((visibility("default")))

extern "C" {
__attribute__((visibility("default"))) standin_state standin_item;
alignas(128) char standin_local[STANDIN_LOCAL_SIZE];
int printf(const char *, ...);
void *memcpy(void *, const void *, size_t);
}

#ifndef STANDIN_WARP_SIZE
#define STANDIN_WARP_SIZE 32
#endif

#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __noinline__
#define __builtin_assume(fact) ((fact) ? void() : __builtin_trap())
#define __launch_bounds__(...)
#define __align__(size) __attribute__((aligned(size)))
#define threadIdx standin_item.thread
#define blockIdx standin_item.block
#define blockDim standin_item.block_size
#define gridDim standin_item.grid_size
constexpr int warpSize = STANDIN_WARP_SIZE;

namespace standin {

template <size_t... indices> struct sequence {};

template <class... Parameters, size_t... indices>
void call(void (*kernel)(Parameters...), void *const *parameters, sequence<indices...>) {
    kernel(*static_cast<Parameters *>(parameters[indices])...);
}

template <class... Parameters> constexpr size_t sizes[] = {sizeof(Parameters)..., 0};

template <auto kernel, class... Parameters>
constexpr standin_kernel describe(const char *symbol, void (*)(Parameters...)) {
    const auto run = [](void *const *parameters) {
        call(kernel, parameters, sequence<__integer_pack(sizeof...(Parameters))...>());
    };
    return {symbol, run, sizeof...(Parameters), sizes<Parameters...>};
}

template <auto kernel> constexpr standin_kernel entry(const char *symbol) {
    return describe<kernel>(symbol, kernel);
}

inline unsigned item() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// What the work-item in this lane of the warp passed.
template <class T> T exchange(T value, unsigned lane) {
    static T values[STANDIN_MAX_GROUP];
    values[item()] = value;
    standin_item.barrier(false);
    value = values[item() / warpSize * warpSize + lane % warpSize];
    standin_item.barrier(false);
    return value;
}

inline unsigned long long ballot(bool vote) {
    static unsigned long long votes[STANDIN_MAX_GROUP];
    unsigned long long &ours = votes[item() / warpSize];
    ours |= (unsigned long long)vote << item() % warpSize;
    standin_item.barrier(false);
    const unsigned long long result = ours;
    standin_item.barrier(false);
    ours = 0;
    standin_item.barrier(false);
    return result;
}

} // namespace standin

inline void __syncthreads() {
    standin_item.barrier(true);
}
inline void __threadfence() {
}
inline void __threadfence_block() {
}

#ifdef STANDIN_HIP
template <class T> T __shfl(T value, int lane) {
    return standin::exchange(value, lane);
}
inline unsigned long long __ballot(int vote) {
    return standin::ballot(vote);
}
#define __builtin_amdgcn_wave_barrier() standin_item.barrier(false)
#define __builtin_amdgcn_is_shared __isShared
#define __builtin_amdgcn_is_private __isLocal
#else
template <class T> T __shfl_sync(unsigned, T value, int lane) {
    return standin::exchange(value, lane);
}
inline unsigned __ballot_sync(unsigned, int vote) {
    return standin::ballot(vote);
}
inline void __syncwarp(unsigned = ~0U) {
    standin_item.barrier(false);
}
#define __shfl_xor_sync(mask, value, by) __shfl_sync(mask, value, standin::item() ^ (by))
#define __shfl_up_sync(mask, value, by) __shfl_sync(mask, value, standin::item() - (by))
#define __shfl_down_sync(mask, value, by) __shfl_sync(mask, value, standin::item() + (by))
#endif

// A work-item's private memory is its stack, above the frame of this call.
__attribute__((noinline)) inline bool __isLocal(const void *address) {
    return size_t((const char *)address - (const char *)__builtin_frame_address(0)) < 16384;
}
#define __isShared(address) (!standin_item.is_global(address) && !__isLocal(address))

// One work-item runs at a time.
#define STANDIN_ATOMIC(name, result)                                                               \
    template <class T, class Value> T name(T *address, Value given) {                              \
        const T old = *address, value = given;                                                     \
        *address = result;                                                                         \
        return old;                                                                                \
    }
STANDIN_ATOMIC(atomicAdd, old + value)
STANDIN_ATOMIC(atomicSub, old - value)
STANDIN_ATOMIC(atomicExch, value)
STANDIN_ATOMIC(atomicMin, value < old ? value : old)
STANDIN_ATOMIC(atomicMax, value > old ? value : old)
STANDIN_ATOMIC(atomicAnd, old &value)
STANDIN_ATOMIC(atomicOr, old | value)
STANDIN_ATOMIC(atomicXor, old ^ value)
template <class T> T atomicCAS(T *address, T expected, T value) {
    const T old = *address;
    *address = old == expected ? value : old;
    return old;
}

#define STANDIN_MATH_1(name)                                                                       \
    float name##f(float);                                                                          \
    double name(double);
#define STANDIN_MATH_2(name)                                                                       \
    float name##f(float, float);                                                                   \
    double name(double, double);
extern "C" {
// clang-format off
STANDIN_MATH_1(acos) STANDIN_MATH_1(acosh) STANDIN_MATH_1(asin) STANDIN_MATH_1(asinh)
STANDIN_MATH_1(atan) STANDIN_MATH_1(atanh) STANDIN_MATH_1(cbrt) STANDIN_MATH_1(ceil)
STANDIN_MATH_1(cos) STANDIN_MATH_1(cosh) STANDIN_MATH_1(erf) STANDIN_MATH_1(erfc)
STANDIN_MATH_1(exp) STANDIN_MATH_1(exp2) STANDIN_MATH_1(exp10) STANDIN_MATH_1(expm1)
STANDIN_MATH_1(fabs) STANDIN_MATH_1(floor) STANDIN_MATH_1(lgamma) STANDIN_MATH_1(log)
STANDIN_MATH_1(log2) STANDIN_MATH_1(log10) STANDIN_MATH_1(log1p) STANDIN_MATH_1(logb)
STANDIN_MATH_1(rint) STANDIN_MATH_1(round) STANDIN_MATH_1(sin) STANDIN_MATH_1(sinh)
STANDIN_MATH_1(sqrt) STANDIN_MATH_1(tan) STANDIN_MATH_1(tanh) STANDIN_MATH_1(tgamma)
STANDIN_MATH_1(trunc)
STANDIN_MATH_2(atan2) STANDIN_MATH_2(copysign) STANDIN_MATH_2(fdim) STANDIN_MATH_2(fmax)
STANDIN_MATH_2(fmin) STANDIN_MATH_2(fmod) STANDIN_MATH_2(hypot) STANDIN_MATH_2(nextafter)
STANDIN_MATH_2(pow) STANDIN_MATH_2(remainder)
float fmaf(float, float, float);
double fma(double, double, double);
float ldexpf(float, int);
double ldexp(double, int);
// clang-format on
}
inline double rsqrt(double x) {
    return 1 / sqrt(x);
}
#define rsqrtf(x) rsqrt(x)
#define __cosf ::cosf
#define __sinf ::sinf
#define __expf ::expf
#define __exp10f ::exp10f
#define __logf ::logf
#define __log2f ::log2f
#define __log10f ::log10f
#define __powf ::powf
#define __fdividef(x, y) (float(x) / float(y))
#define __clz(x) ((x) ? __builtin_clz(x) : 32)
#define __clzll(x) ((x) ? __builtin_clzll(x) : 64)
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __umulhi(a, b) unsigned((unsigned long long)(a) * (b) >> 32)
#define __mulhi(a, b) int((long long)(a) * (b) >> 32)
#define __mul64hi(a, b) (long long)((__int128)(a) * (b) >> 64)
#define __float_as_uint(x) __builtin_bit_cast(unsigned, float(x))
#define __uint_as_float(x) __builtin_bit_cast(float, unsigned(x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, double(x))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long)(x))
#define __umul64hi(a, b) ((unsigned __int128)(a) * (b) >> 64)
