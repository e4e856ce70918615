/* Appended to a program, for a kernel that writes each named type's size, alignment and yoke_type. */
#ifdef __clang__
#define YK_IS(type, scalar, code) (__builtin_types_compatible_p(type, scalar) ? code : 0)
#else
#define YK_IS(type, scalar, code) 0
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define YK_IS_DOUBLE(type) YK_IS(type, double, 10)
#else
#define YK_IS_DOUBLE(type) 0
#endif

#define YK_MEASURE(type)                                                                           \
    *yk_out++ = sizeof(type);                                                                      \
    *yk_out++ = __alignof__(type);                                                                 \
    *yk_out++ = YK_IS(type, char, 1) + YK_IS(type, uchar, 2) + YK_IS(type, short, 3) +             \
                YK_IS(type, ushort, 4) + YK_IS(type, int, 5) + YK_IS(type, uint, 6) +              \
                YK_IS(type, long, 7) + YK_IS(type, ulong, 8) + YK_IS(type, float, 9) +             \
                YK_IS_DOUBLE(type)
