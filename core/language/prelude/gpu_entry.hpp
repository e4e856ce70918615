// The entry of a kernel on CUDA and HIP.

// These macros expand to words that OpenCL C or the user may define, such as `global`.
#if defined(__CUDACC_RTC__) || defined(__HIP__)
#undef __global__
#undef __device__
#undef __shared__
#define __global__ __attribute__((__global__))
#define __device__ __attribute__((__device__))
#define __shared__ __attribute__((__shared__))
#endif

#define YK_BODY static inline __attribute__((__always_inline__))
#if YK_HIP
#define YK_EXPORTED __device__ __attribute__((__used__))
#else
#define YK_EXPORTED __device__
#endif
#define YK_ENTRY(entry, Kernel, body)                                                              \
    extern "C" __global__ void __launch_bounds__(yk::most_threads(Kernel::yk_facts.required))      \
        entry(Kernel::yk_block yk_given) {                                                         \
        yk::enter<Kernel, body>(yk_given);                                                         \
    }

extern __shared__ __attribute__((aligned(128))) char yk_local_memory[];

namespace yk {

// To CUDA, 0 is no bound.
constexpr uint most_threads(note required) {
    const uint threads = required.group[0] * required.group[1] * required.group[2];
    return threads && threads <= 1024 ? threads : YK_HIP ? 1024 : 0;
}

template <class Kernel, auto Body>
inline __attribute__((always_inline)) void enter(const typename Kernel::yk_block &given) {
    constexpr facts all = Kernel::yk_facts;
    const range &launched = given;
    if constexpr (all.required.group[0] != 0) {
        __builtin_assume(blockDim.x == all.required.group[0]);
        __builtin_assume(blockDim.y == all.required.group[1]);
        __builtin_assume(blockDim.z == all.required.group[2]);
    }
    if constexpr ((all.traits & helpers_read_range) != 0) {
        if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0)
            published = launched;
        __syncthreads();
    }
    if constexpr (!(all.traits & observes_group)) {
        if ((piece_index(0) >= uint(launched.count[0])) |
            (piece_index(1) >= uint(launched.count[1])) |
            (piece_index(2) >= uint(launched.count[2])))
            return;
    }
    given.template yk_call<Kernel, Body>({{}, launched}, yk_local_memory);
}

} // namespace yk
