/* atomic_add_float and atomic_add_double for OpenCL compilers. */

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

/* NVIDIA's devices have an instruction for it, which OpenCL C has no name for. */
#define YK_ADD_IN_PTX(name, real, instruction, constraint)                                         \
    static inline __attribute__((overloadable))                                                    \
    real name(volatile __global real *sum, real term) {                                            \
        real before;                                                                               \
        __asm__ volatile(instruction " %0, [%1], %2;"                                              \
                         : "=" constraint(before)                                                  \
                         : "l"(sum), constraint(term)                                              \
                         : "memory");                                                              \
        return before;                                                                             \
    }

#if YK_ADD_FLOAT
#ifdef __NV_CL_C_VERSION
YK_ADD_IN_PTX(atomic_add_float, float, "atom.global.add.f32", "f")
#else
YK_ADD_BY_EXCHANGE(atomic_add_float, __global, float, uint, atomic_cmpxchg)
#endif
YK_ADD_BY_EXCHANGE(atomic_add_float, __local, float, uint, atomic_cmpxchg)
#endif

#if YK_ADD_DOUBLE && defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
YK_ADD_BY_EXCHANGE(atomic_add_double, __global, double, ulong, atom_cmpxchg)
YK_ADD_BY_EXCHANGE(atomic_add_double, __local, double, ulong, atom_cmpxchg)
#endif
