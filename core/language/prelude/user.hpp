// OpenCL C's keywords and work-item functions, and the start of the user's namespace.
/* Provides: mem_fence read_mem_fence write_mem_fence vec_type_hint work_group_size_hint */

#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define __ENDIAN_LITTLE__ 1
#if YK_FAST_MATH
#define __FAST_RELAXED_MATH__ 1
#endif
#if YK_FP64
#define cl_khr_fp64 1
#endif
#if YK_SUB_GROUPS
#define cl_khr_subgroups 1
#define cl_khr_subgroup_ballot 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#endif
#define cl_khr_byte_addressable_store 1
#define cl_khr_global_int32_base_atomics 1
#define cl_khr_global_int32_extended_atomics 1
#define cl_khr_local_int32_base_atomics 1
#define cl_khr_local_int32_extended_atomics 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#define __global
#define global
#define __private
#define private
#define __read_only
#define read_only
#define __write_only
#define write_only
// CUDA's printf has no conversions for bytes.
#if YK_HOST || YK_HIP
#define YK_HH "hh"
#else
#define YK_HH "h"
#endif
#define __constant const
#define constant const
#define __local __attribute__(())
#define local __attribute__(())
#define restrict __restrict__
#define yk_c___restrict __restrict__
#define yk_c___restrict__ __restrict__
#define __const const
#define __volatile volatile
#define register
#define _Bool bool
#define _Static_assert static_assert
#define _Alignas alignas
#define _Alignof alignof
#ifdef __CUDACC_RTC__
#define __typeof__(...) decltype(yk::copy_of(__VA_ARGS__))
#endif
#undef NULL
#define NULL nullptr
#define CLK_LOCAL_MEM_FENCE 1u
#define CLK_GLOBAL_MEM_FENCE 2u

// In a kernel, yk_self is the hidden parameter.
#define get_global_id(...) yk_self.yk_global_id(__VA_ARGS__)
#define get_global_size(...) yk_self.yk_global_size(__VA_ARGS__)
#define get_global_offset(...) yk_self.yk_global_offset(__VA_ARGS__)
#define get_group_id(...) yk_self.yk_group_id(__VA_ARGS__)
#define get_num_groups(...) yk_self.yk_num_groups(__VA_ARGS__)
#define get_work_dim() yk_self.yk_work_dim()

namespace yk {

typedef uint cl_mem_fence_flags;

template <class T> T copy_of(T value);

// The operand of sizeof, if it may be a comparison.
template <class T> either<is_same<T, bool>, int, T> as_in_c(T &&value);

inline void work_group_barrier(uint flags, int = 0) {
    barrier(flags);
}
inline void read_mem_fence(uint flags) {
    mem_fence(flags);
}
inline void write_mem_fence(uint flags) {
    mem_fence(flags);
}

constexpr ambient_item yk_self{};
constexpr shift_tag yk_shift{};
#if YK_HOST
constexpr divide_tag yk_divide{};
#endif

namespace user {
