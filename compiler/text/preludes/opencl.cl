/* What a kernel that is printed as OpenCL C stands on. It needs only OpenCL C 1.2. */

#pragma OPENCL FP_CONTRACT OFF
#if YK_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if YK_INT64_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#if YK_SUB_GROUPS && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

/* Memory is read as whatever type the kernel likes. */
#define YK_TYPE(type, name)                                                                        \
    typedef type __attribute__((may_alias)) yk_##name;                                             \
    typedef type##2 __attribute__((may_alias)) yk_##name##_2;                                      \
    typedef type##4 __attribute__((may_alias)) yk_##name##_4;                                      \
    typedef type##8 __attribute__((may_alias)) yk_##name##_8;                                      \
    typedef type##16 __attribute__((may_alias)) yk_##name##_16;
YK_TYPE(uchar, u8)
YK_TYPE(ushort, u16)
YK_TYPE(uint, u32)
YK_TYPE(ulong, u64)
YK_TYPE(float, f32)
#if YK_FP64
YK_TYPE(double, f64)
#endif
typedef bool yk_u1;
typedef char yk_i8;
typedef short yk_i16;
typedef int yk_i32;
typedef long yk_i64;
typedef __constant char *yk_constant_pointer;

#define YK_GLOBAL __global
#define YK_CONSTANT __constant
#define YK_LOCAL __local
#define YK_SHARED __local
#define YK_RESTRICT restrict
#define YK_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define YK_TABLE(type) type __constant
#define YK_WIDE(type, count) yk_##type##_##count
#define YK_LANE(wide, digit) wide.s##digit
/* A driver aligns local memory for the type of its parameter. */
#define YK_LOCAL_PARAMETER __local ulong16 *
#define YK_LOCAL_ARGUMENT(given) (__local char *)(given)

/* A generic pointer has in its top bits how its space's number differs from global memory's. */
#define yk_tagged(address, space) ((address) << 2 >> 2 | (ulong)((space) ^ 1) << 62)
#define yk_space_of(p) ((uint)((ulong)(p) >> 62) ^ 1)
/* Null stays null in every space. On NVIDIA's devices a local variable may lie at address 0. */
#ifdef __NV_CL_C_VERSION
#define yk_is_null(p, space) ((space) != 3 && !(p))
#else
#define yk_is_null(p, space) (!(p))
#endif

/* ---- Work-items ---- */

/* yk_opencl_range in core/opencl_entry.h. */
typedef struct {
    ulong end[3], size[3], offset[3], first_group[3], groups[3];
} yk_range;

#define YK_OUTSIDE(d) (get_global_id(d) >= range.end[d])
#define yk_global_id(d) get_global_id(d)
#define yk_global_size(d) range.size[d]
#define yk_global_offset(d) range.offset[d]
#define yk_local_id(d) get_local_id(d)
#define yk_local_size(d) get_local_size(d)
#define yk_group_id(d) (range.first_group[d] + get_group_id(d))
#define yk_group_count(d) range.groups[d]
#define yk_dimensions() get_work_dim()
#define yk_sub_group_lane() get_sub_group_local_id()
#define yk_sub_group_id() get_sub_group_id()
#define yk_sub_group_width() get_max_sub_group_size()
#define yk_sub_group_size() get_sub_group_size()
#define yk_sub_group_count() get_num_sub_groups()

#define YK_FLAGS(flags) (((flags)&1 ? CLK_LOCAL_MEM_FENCE : 0) | ((flags)&2 ? CLK_GLOBAL_MEM_FENCE : 0))
#define yk_barrier(flags) barrier(YK_FLAGS(flags))
#define yk_sub_group_barrier(flags) sub_group_barrier(YK_FLAGS(flags))
#ifdef __NV_CL_C_VERSION /* NVIDIA's own fence holds only within a group. */
#define yk_fence(flags)                                                                            \
    if ((flags)&2)                                                                                 \
        asm volatile("membar.gl;" ::: "memory");                                                   \
    else                                                                                           \
        mem_fence(CLK_LOCAL_MEM_FENCE)
#else
#define yk_fence(flags) mem_fence(YK_FLAGS(flags))
#endif

#if YK_SUB_GROUPS
static inline uint yk_shuffle(uint value, uint lane) {
#if defined(cl_khr_subgroup_shuffle)
    return sub_group_shuffle(value, lane % get_max_sub_group_size());
#elif defined(cl_intel_subgroups)
    return intel_sub_group_shuffle(value, lane % get_max_sub_group_size());
#else
    uint found = value;
    for (uint i = 0; i < get_sub_group_size(); i++) {
        const uint offered = sub_group_broadcast(value, i);
        found = i == lane ? offered : found;
    }
    return found;
#endif
}

#ifdef cl_khr_subgroup_ballot
#define yk_ballot(vote) as_ulong(sub_group_ballot((vote) != 0).xy)
#else
#define yk_ballot(vote) sub_group_reduce_add((ulong)((vote) != 0) << get_sub_group_local_id())
#endif
#endif

/* ---- Bits ---- */

#define yk_as_u32 as_uint
#define yk_as_f32 as_float
#define yk_as_u64 as_ulong
#define yk_as_f64 as_double
#define yk_ctlz(bits, x) clz((yk_u##bits)(x))
#define yk_ctpop(bits, x) popcount((yk_u##bits)(x))

static inline float yk_from_half(yk_u16 bits) {
    return vload_half(0, (const half *)&bits);
}

static inline ushort yk_to_half(float x) {
    yk_u16 bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
}

/* See gpu.hpp. */
static inline ushort yk_cut_u16(uint word) {
#ifdef __NV_CL_C_VERSION
    asm("" : "+r"(word));
#endif
    return (ushort)word;
}

/* ---- Atomics ---- */

#define YK_ATOMIC_32(name) atomic_##name
#define YK_ATOMIC_64(name) atom_##name
#define YK_AT(space, type, p) (volatile space type *)(p)
#define yk_atomic_compare(space, bits, p, old, x)                                                  \
    YK_ATOMIC_##bits(cmpxchg)(YK_AT(space, yk_u##bits, p), old, x)
#define yk_atomic_swap(space, bits, p, x) YK_ATOMIC_##bits(xchg)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_add(space, bits, p, x) YK_ATOMIC_##bits(add)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_sub(space, bits, p, x) YK_ATOMIC_##bits(sub)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_and(space, bits, p, x) YK_ATOMIC_##bits(and)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_or(space, bits, p, x) YK_ATOMIC_##bits(or)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_xor(space, bits, p, x) YK_ATOMIC_##bits(xor)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_umin(space, bits, p, x) YK_ATOMIC_##bits(min)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_umax(space, bits, p, x) YK_ATOMIC_##bits(max)(YK_AT(space, yk_u##bits, p), x)
#define yk_atomic_smin(space, bits, p, x)                                                          \
    YK_ATOMIC_##bits(min)(YK_AT(space, yk_i##bits, p), (yk_i##bits)(x))
#define yk_atomic_smax(space, bits, p, x)                                                          \
    YK_ATOMIC_##bits(max)(YK_AT(space, yk_i##bits, p), (yk_i##bits)(x))

#define YK_IN_DEVICE_MEMORY 0
#define YK_ADDITION(name, space, bits)                                                             \
    static inline yk_f##bits name(space char *p, yk_f##bits x, int unused) {                       \
        for (yk_u##bits seen = *YK_AT(space, yk_u##bits, p);;) {                                   \
            const yk_u##bits old = seen;                                                           \
            seen = yk_atomic_compare(space, bits, p, old, yk_as_u##bits(yk_as_f##bits(old) + x));  \
            if (seen == old)                                                                       \
                return yk_as_f##bits(old);                                                         \
        }                                                                                          \
    }
#ifdef __NV_CL_C_VERSION
/* NVIDIA's instruction flushes subnormals, which only a tiny addend can show. */
YK_ADDITION(yk_add_exactly, __global, 32)
static inline float yk_add_global_f32(__global char *p, float x, int unused) {
    if (!YK_FAST_MATH && !(fabs(x) >= 0x1p-100f))
        return yk_add_exactly(p, x, unused);
    float old;
    asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(p), "f"(x) : "memory");
    return old;
}
#else
YK_ADDITION(yk_add_global_f32, __global, 32)
#endif
YK_ADDITION(yk_add_local_f32, __local, 32)
#if YK_FP64 && YK_INT64_ATOMICS
YK_ADDITION(yk_add_global_f64, __global, 64)
YK_ADDITION(yk_add_local_f64, __local, 64)
#endif
