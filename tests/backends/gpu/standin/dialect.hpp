// As much of CUDA C++ and HIP as the prelude and the tests use, for the CPU. It follows kernel.h,
// and like the real run-time compilers it includes no standard header.
#define STANDIN_EXPORT extern "C" __attribute__((visibility("default")))

extern "C" {
__attribute__((visibility("default"))) standin_state standin_item;
alignas(128) char standin_local[STANDIN_LOCAL_SIZE];
int printf(const char *, ...);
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
#define __grid_constant__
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

template <class To, class From> To bits(From from) {
    return __builtin_bit_cast(To, from);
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
inline void __trap() {
    standin_item.trap();
}

#ifdef STANDIN_HIP
template <class T> T __shfl(T value, int lane) {
    return standin::exchange(value, lane);
}
inline unsigned long long __ballot(int vote) {
    return standin::ballot(vote);
}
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
#endif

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
