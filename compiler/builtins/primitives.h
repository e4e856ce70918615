/* Every primitive that is not a core one (ir/primitive.h). Each is named yk_NAME_TYPE, and has a
 * portable definition in library/. A dialect may provide any of them, with the meaning and the
 * error bound that OpenCL gives to NAME. Unless a comment says otherwise, all arguments and the
 * result are of TYPE. */
#ifndef CC_PRIMITIVES_H
#define CC_PRIMITIVES_H

/* clang-format off */

/* f32 and f64, with the number of arguments. The second of ldexp, pown and rootn is an int, and so
 * is the result of ilogb. */
#define CC_MATH_PRIMITIVES(X)                                                                      \
    X(acos, 1) X(acosh, 1) X(acospi, 1) X(asin, 1) X(asinh, 1) X(asinpi, 1) X(atan, 1) X(atan2, 2) \
    X(atan2pi, 2) X(atanh, 1) X(atanpi, 1) X(cbrt, 1) X(cos, 1) X(cosh, 1) X(cospi, 1) X(erf, 1)   \
    X(erfc, 1) X(exp, 1) X(exp10, 1) X(exp2, 1) X(expm1, 1) X(fdim, 2) X(fmod, 2) X(hypot, 2)      \
    X(ilogb, 1) X(ldexp, 2) X(lgamma, 1) X(log, 1) X(log10, 1) X(log1p, 1) X(log2, 1) X(logb, 1)   \
    X(maxmag, 2) X(minmag, 2) X(pow, 2) X(pown, 2) X(powr, 2) X(remainder, 2) X(rootn, 2)          \
    X(round, 1) X(rsqrt, 1) X(sin, 1) X(sinh, 1) X(sinpi, 1) X(tan, 1) X(tanh, 1) X(tanpi, 1)      \
    X(tgamma, 1)

/* f32, as yk_native_NAME_f32. */
#define CC_NATIVE_PRIMITIVES(X)                                                                    \
    X(cos, 1) X(divide, 2) X(exp, 1) X(exp10, 1) X(exp2, 1) X(log, 1) X(log10, 1) X(log2, 1)       \
    X(powr, 2) X(recip, 1) X(rsqrt, 1) X(sin, 1) X(sqrt, 1) X(tan, 1)

/* clang-format on */

/* The others:
 *
 * NAME                           TYPE             Note
 * nextafter                      f16 f32 f64
 * fma                            f16
 * frexp                          f32 f64          The fraction alone.
 * frexp_exponent                 f32 f64          An int: what frexp stores.
 * lgamma_sign, remquo_quotient   f32 f64          An int: what lgamma_r and remquo store.
 * mul_hi                         i32 u32 i64 u64
 * mad_sat                        i64 u64
 * rotate                         u32 u64
 * quotient                       u128             The low word alone.
 *
 * These give the type in their name. R is rtz, rtp or rtn.
 * convert_{int,uint,long,ulong}_sat   f32 f64
 * convert_float_R                     i32 u32 i64 u64 f64
 * convert_double_R                    i64 u64
 * convert_half_R                      f32
 * convert_half_rte                    f64
 * convert_float, convert_double       u128
 *
 * A u128 is given as two words, the low one first.
 *
 * G is sub_group or work_group, and OP is add, min or max.
 * G_reduce_OP, G_scan_inclusive_OP, G_scan_exclusive_OP   i32 u32 i64 u64 f32 f64
 * sub_group_broadcast, sub_group_shuffle_{xor,up,down}    u32       The second is a uint.
 * work_group_broadcast                                    u32 u64   The second is a uint: the
 *                                                                   linear local id. */

#endif
