/* What Yoke's language has beyond OpenCL C, for text that only a driver reads. */

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#if YK_STRICT_MATH
#pragma OPENCL FP_CONTRACT OFF
#undef mad
#define mad(a, b, c) ((a) * (b) + (c))
#endif

#define YK_ADD_BY_EXCHANGE(name, space, real, bits, exchange)                                      \
    static inline __attribute__((overloadable)) real name(volatile space real *sum, real term) {   \
        volatile space bits *word = (volatile space bits *)sum;                                    \
        bits seen = *word;                                                                         \
        bits expected;                                                                             \
        do {                                                                                       \
            expected = seen;                                                                       \
            seen = exchange(word, expected, as_##bits(as_##real(expected) + term));                \
        } while (seen != expected);                                                                \
        return as_##real(seen);                                                                    \
    }

#if YK_ADD_FLOAT
YK_ADD_BY_EXCHANGE(atomic_add_float, __global, float, uint, atomic_cmpxchg)
YK_ADD_BY_EXCHANGE(atomic_add_float, __local, float, uint, atomic_cmpxchg)
#endif

#if YK_ADD_DOUBLE && defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
YK_ADD_BY_EXCHANGE(atomic_add_double, __global, double, ulong, atom_cmpxchg)
YK_ADD_BY_EXCHANGE(atomic_add_double, __local, double, ulong, atom_cmpxchg)
#endif
