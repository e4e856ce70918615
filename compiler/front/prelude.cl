/* What Clang reads after its own header and before the user's text. YK_ macros are set by clang.c.
 * Clang declares an extension's functions only while its macro is defined. */

/* The target is only a means to get IR. */
#undef __SPIR__
#undef __SPIR64__
#undef __SPIR
#undef __SPIR64
#undef __NVPTX__
#undef __PTX__
#undef __CUDA_ARCH__

/* What Clang's header promises for that target, and Yoke does not have. */
#undef __IMAGE_SUPPORT__
#undef __opencl_c_images
#undef __opencl_c_read_write_images
#undef __opencl_c_atomic_scope_all_devices
#undef __opencl_c_integer_dot_product_input_4x8bit
#undef __opencl_c_integer_dot_product_input_4x8bit_packed
#undef __opencl_c_kernel_clock_scope_device
#undef __opencl_c_kernel_clock_scope_work_group
#undef __opencl_c_kernel_clock_scope_sub_group
#undef __opencl_c_ext_fp16_global_atomic_add
#undef __opencl_c_ext_fp16_global_atomic_load_store
#undef __opencl_c_ext_fp16_global_atomic_min_max
#undef __opencl_c_ext_fp16_local_atomic_add
#undef __opencl_c_ext_fp16_local_atomic_load_store
#undef __opencl_c_ext_fp16_local_atomic_min_max
#undef __opencl_c_ext_fp32_global_atomic_add
#undef __opencl_c_ext_fp32_global_atomic_min_max
#undef __opencl_c_ext_fp32_local_atomic_add
#undef __opencl_c_ext_fp32_local_atomic_min_max
#undef __opencl_c_ext_fp64_global_atomic_add
#undef __opencl_c_ext_fp64_global_atomic_min_max
#undef __opencl_c_ext_fp64_local_atomic_add
#undef __opencl_c_ext_fp64_local_atomic_min_max
#undef cl_ext_float_atomics
#undef cl_khr_depth_images
#undef cl_khr_extended_bit_ops
#undef cl_khr_integer_dot_product
#undef cl_khr_kernel_clock
#undef cl_khr_subgroup_clustered_reduce
#undef cl_khr_subgroup_non_uniform_arithmetic
#undef cl_khr_subgroup_non_uniform_vote
#undef cl_khr_subgroup_rotate
#undef cl_khr_work_group_uniform_arithmetic
#undef cl_intel_bfloat16_conversions
#undef cl_intel_subgroups_char
#undef cl_intel_subgroups_long
#undef cl_intel_subgroups_short
#undef cl_intel_subgroup_buffer_prefetch
#undef cl_intel_subgroup_local_block_io

#ifdef YK_HIDE_FP64
#undef cl_khr_fp64
#undef __opencl_c_fp64
#undef YK_HIDE_FP64
#endif

#undef cl_khr_subgroups
#undef cl_khr_subgroup_ballot
#undef cl_khr_subgroup_extended_types
#undef cl_khr_subgroup_shuffle
#undef cl_khr_subgroup_shuffle_relative
#undef __opencl_subgroup_builtins
#if YK_SUB_GROUPS
#define cl_khr_subgroups 1
#define cl_khr_subgroup_ballot 1
#define cl_khr_subgroup_extended_types 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#define __opencl_subgroup_builtins 1
#endif

#if __OPENCL_C_VERSION__ >= 300
#undef __opencl_c_work_group_collective_functions
#undef __opencl_c_atomic_scope_device
#undef __opencl_c_int64
#define __opencl_c_work_group_collective_functions 1
#define __opencl_c_atomic_scope_device 1
#define __opencl_c_int64 1
#endif

/* An OpenCL program is told that its device is of version 3.0, and so defines this itself. */
#if defined(__OPENCL_VERSION__)
#elif __OPENCL_C_VERSION__ > 120
#define __OPENCL_VERSION__ 300
#else
#define __OPENCL_VERSION__ 120
#endif

#ifdef YK_WHOLE_HEADER
#include <opencl-c.h>
#undef YK_WHOLE_HEADER
#endif

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* Clang has no pragma for these, and would warn of a source that enables one. */
#if YK_SUB_GROUPS
#pragma OPENCL EXTENSION cl_khr_subgroups : begin
#pragma OPENCL EXTENSION cl_khr_subgroup_ballot : begin
#pragma OPENCL EXTENSION cl_khr_subgroup_extended_types : begin
#pragma OPENCL EXTENSION cl_khr_subgroup_shuffle : begin
#pragma OPENCL EXTENSION cl_khr_subgroup_shuffle_relative : begin
#endif
#ifdef cl_nv_pragma_unroll
#pragma OPENCL EXTENSION cl_nv_pragma_unroll : begin
#pragma OPENCL EXTENSION cl_nv_device_attribute_query : begin
#endif
#ifdef cl_amd_device_attribute_query
#pragma OPENCL EXTENSION cl_amd_device_attribute_query : begin
#endif

#if __OPENCL_C_VERSION__ >= 200
#define YK_ADDITION(type) type __attribute__((overloadable)) atomic_add_##type(volatile type *, type);
#else
#define YK_ADDITION(type)                                                                          \
    type __attribute__((overloadable)) atomic_add_##type(volatile __global type *, type);          \
    type __attribute__((overloadable)) atomic_add_##type(volatile __local type *, type);
#endif
#if YK_ADD_FLOAT
YK_ADDITION(float)
#endif
#if YK_ADD_DOUBLE && defined(cl_khr_fp64)
YK_ADDITION(double)
#endif

/* Clang declares the shuffles of sub-groups for scalars alone, and not at all once these exist. */
#if YK_SUB_GROUPS
#define YK_SHUFFLES(type)                                                                          \
    type __attribute__((overloadable)) sub_group_shuffle(type, uint);                              \
    type __attribute__((overloadable)) sub_group_shuffle_xor(type, uint);                          \
    type __attribute__((overloadable)) sub_group_shuffle_up(type, uint);                           \
    type __attribute__((overloadable)) sub_group_shuffle_down(type, uint);
#define YK_WIDTHS(type)                                                                           \
    YK_SHUFFLES(type) YK_SHUFFLES(type##2) YK_SHUFFLES(type##3) YK_SHUFFLES(type##4)               \
    YK_SHUFFLES(type##8) YK_SHUFFLES(type##16)
YK_WIDTHS(char) YK_WIDTHS(uchar) YK_WIDTHS(short) YK_WIDTHS(ushort) YK_WIDTHS(int)
YK_WIDTHS(uint) YK_WIDTHS(long) YK_WIDTHS(ulong) YK_WIDTHS(half) YK_WIDTHS(float)
#ifdef cl_khr_fp64
YK_WIDTHS(double)
#endif
#undef YK_WIDTHS
#undef YK_SHUFFLES
#endif

#undef YK_ADDITION
#undef YK_ADD_FLOAT
#undef YK_ADD_DOUBLE
#undef YK_SUB_GROUPS
