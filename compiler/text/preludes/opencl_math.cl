/* The primitives that are left to the driver. One that is not defined here gets its portable
 * definition, as remainder does because some drivers' is not exact. */

#define yk_fma_f32 fma
#define yk_fma_f64 fma
#define yk_fabs_f32 fabs
#define yk_fabs_f64 fabs
#define yk_sqrt_f32 sqrt
#define yk_sqrt_f64 sqrt
#define yk_floor_f32 floor
#define yk_floor_f64 floor
#define yk_ceil_f32 ceil
#define yk_ceil_f64 ceil
#define yk_trunc_f32 trunc
#define yk_trunc_f64 trunc
#define yk_rint_f32 rint
#define yk_rint_f64 rint
#define yk_copysign_f32 copysign
#define yk_copysign_f64 copysign
#define yk_minnum_f32 fmin
#define yk_minnum_f64 fmin
#define yk_maxnum_f32 fmax
#define yk_maxnum_f64 fmax
#define yk_acos_f32 acos
#define yk_acos_f64 acos
#define yk_acosh_f32 acosh
#define yk_acosh_f64 acosh
#define yk_acospi_f32 acospi
#define yk_acospi_f64 acospi
#define yk_asin_f32 asin
#define yk_asin_f64 asin
#define yk_asinh_f32 asinh
#define yk_asinh_f64 asinh
#define yk_asinpi_f32 asinpi
#define yk_asinpi_f64 asinpi
#define yk_atan_f32 atan
#define yk_atan_f64 atan
#define yk_atan2_f32 atan2
#define yk_atan2_f64 atan2
#define yk_atan2pi_f32 atan2pi
#define yk_atan2pi_f64 atan2pi
#define yk_atanh_f32 atanh
#define yk_atanh_f64 atanh
#define yk_atanpi_f32 atanpi
#define yk_atanpi_f64 atanpi
#define yk_cbrt_f32 cbrt
#define yk_cbrt_f64 cbrt
#define yk_cos_f32 cos
#define yk_cos_f64 cos
#define yk_cosh_f32 cosh
#define yk_cosh_f64 cosh
#define yk_cospi_f32 cospi
#define yk_cospi_f64 cospi
#define yk_erf_f32 erf
#define yk_erf_f64 erf
#define yk_erfc_f32 erfc
#define yk_erfc_f64 erfc
#define yk_exp_f32 exp
#define yk_exp_f64 exp
#define yk_exp10_f32 exp10
#define yk_exp10_f64 exp10
#define yk_exp2_f32 exp2
#define yk_exp2_f64 exp2
#define yk_expm1_f32 expm1
#define yk_expm1_f64 expm1
#define yk_fdim_f32 fdim
#define yk_fdim_f64 fdim
#define yk_fmod_f32 fmod
#define yk_fmod_f64 fmod
#define yk_hypot_f32 hypot
#define yk_hypot_f64 hypot
#define yk_lgamma_f32 lgamma
#define yk_lgamma_f64 lgamma
#define yk_log_f32 log
#define yk_log_f64 log
#define yk_log10_f32 log10
#define yk_log10_f64 log10
#define yk_log1p_f32 log1p
#define yk_log1p_f64 log1p
#define yk_log2_f32 log2
#define yk_log2_f64 log2
#define yk_logb_f32 logb
#define yk_logb_f64 logb
#define yk_nextafter_f32 nextafter
#define yk_nextafter_f64 nextafter
#define yk_pow_f32 pow
#define yk_pow_f64 pow
#define yk_powr_f32 powr
#define yk_powr_f64 powr
#define yk_round_f32 round
#define yk_round_f64 round
#define yk_rsqrt_f32 rsqrt
#define yk_rsqrt_f64 rsqrt
#define yk_sin_f32 sin
#define yk_sin_f64 sin
#define yk_sinh_f32 sinh
#define yk_sinh_f64 sinh
#define yk_sinpi_f32 sinpi
#define yk_sinpi_f64 sinpi
#define yk_tan_f32 tan
#define yk_tan_f64 tan
#define yk_tanh_f32 tanh
#define yk_tanh_f64 tanh
#define yk_tanpi_f32 tanpi
#define yk_tanpi_f64 tanpi
#define yk_tgamma_f32 tgamma
#define yk_tgamma_f64 tgamma
#define yk_ldexp_f32(x, n) ldexp(x, (int)(n))
#define yk_ldexp_f64(x, n) ldexp(x, (int)(n))
#define yk_pown_f32(x, n) pown(x, (int)(n))
#define yk_pown_f64(x, n) pown(x, (int)(n))
#define yk_rootn_f32(x, n) rootn(x, (int)(n))
#define yk_rootn_f64(x, n) rootn(x, (int)(n))

#if YK_FAST_FMA
#define yk_fmuladd_f32 fma
#else
#define yk_fmuladd_f32(a, b, c) ((a) * (b) + (c))
#endif
#define yk_fmuladd_f64 yk_fmuladd_f32

#define yk_mul_hi_u32 mul_hi
#define yk_mul_hi_u64 mul_hi
#define yk_mul_hi_i32(a, b) mul_hi((int)(a), (int)(b))
#define yk_mul_hi_i64(a, b) mul_hi((long)(a), (long)(b))

#define yk_native_cos_f32 native_cos
#define yk_native_divide_f32 native_divide
#define yk_native_exp_f32 native_exp
#define yk_native_exp10_f32 native_exp10
#define yk_native_exp2_f32 native_exp2
#define yk_native_log_f32 native_log
#define yk_native_log10_f32 native_log10
#define yk_native_log2_f32 native_log2
#define yk_native_powr_f32 native_powr
#define yk_native_recip_f32 native_recip
#define yk_native_rsqrt_f32 native_rsqrt
#define yk_native_sin_f32 native_sin
#define yk_native_sqrt_f32 native_sqrt
#define yk_native_tan_f32 native_tan

#define yk_sub_group_broadcast_u32 sub_group_broadcast
#define yk_sub_group_reduce_add_i32(x) sub_group_reduce_add((yk_i32)(x))
#define yk_sub_group_reduce_add_u32(x) sub_group_reduce_add((yk_u32)(x))
#define yk_sub_group_reduce_add_i64(x) sub_group_reduce_add((yk_i64)(x))
#define yk_sub_group_reduce_add_u64(x) sub_group_reduce_add((yk_u64)(x))
#define yk_sub_group_reduce_add_f32(x) sub_group_reduce_add((yk_f32)(x))
#define yk_sub_group_reduce_add_f64(x) sub_group_reduce_add((yk_f64)(x))
#define yk_sub_group_reduce_min_i32(x) sub_group_reduce_min((yk_i32)(x))
#define yk_sub_group_reduce_min_u32(x) sub_group_reduce_min((yk_u32)(x))
#define yk_sub_group_reduce_min_i64(x) sub_group_reduce_min((yk_i64)(x))
#define yk_sub_group_reduce_min_u64(x) sub_group_reduce_min((yk_u64)(x))
#define yk_sub_group_reduce_min_f32(x) sub_group_reduce_min((yk_f32)(x))
#define yk_sub_group_reduce_min_f64(x) sub_group_reduce_min((yk_f64)(x))
#define yk_sub_group_reduce_max_i32(x) sub_group_reduce_max((yk_i32)(x))
#define yk_sub_group_reduce_max_u32(x) sub_group_reduce_max((yk_u32)(x))
#define yk_sub_group_reduce_max_i64(x) sub_group_reduce_max((yk_i64)(x))
#define yk_sub_group_reduce_max_u64(x) sub_group_reduce_max((yk_u64)(x))
#define yk_sub_group_reduce_max_f32(x) sub_group_reduce_max((yk_f32)(x))
#define yk_sub_group_reduce_max_f64(x) sub_group_reduce_max((yk_f64)(x))
#define yk_sub_group_scan_inclusive_add_i32(x) sub_group_scan_inclusive_add((yk_i32)(x))
#define yk_sub_group_scan_inclusive_add_u32(x) sub_group_scan_inclusive_add((yk_u32)(x))
#define yk_sub_group_scan_inclusive_add_i64(x) sub_group_scan_inclusive_add((yk_i64)(x))
#define yk_sub_group_scan_inclusive_add_u64(x) sub_group_scan_inclusive_add((yk_u64)(x))
#define yk_sub_group_scan_inclusive_add_f32(x) sub_group_scan_inclusive_add((yk_f32)(x))
#define yk_sub_group_scan_inclusive_add_f64(x) sub_group_scan_inclusive_add((yk_f64)(x))
#define yk_sub_group_scan_inclusive_min_i32(x) sub_group_scan_inclusive_min((yk_i32)(x))
#define yk_sub_group_scan_inclusive_min_u32(x) sub_group_scan_inclusive_min((yk_u32)(x))
#define yk_sub_group_scan_inclusive_min_i64(x) sub_group_scan_inclusive_min((yk_i64)(x))
#define yk_sub_group_scan_inclusive_min_u64(x) sub_group_scan_inclusive_min((yk_u64)(x))
#define yk_sub_group_scan_inclusive_min_f32(x) sub_group_scan_inclusive_min((yk_f32)(x))
#define yk_sub_group_scan_inclusive_min_f64(x) sub_group_scan_inclusive_min((yk_f64)(x))
#define yk_sub_group_scan_inclusive_max_i32(x) sub_group_scan_inclusive_max((yk_i32)(x))
#define yk_sub_group_scan_inclusive_max_u32(x) sub_group_scan_inclusive_max((yk_u32)(x))
#define yk_sub_group_scan_inclusive_max_i64(x) sub_group_scan_inclusive_max((yk_i64)(x))
#define yk_sub_group_scan_inclusive_max_u64(x) sub_group_scan_inclusive_max((yk_u64)(x))
#define yk_sub_group_scan_inclusive_max_f32(x) sub_group_scan_inclusive_max((yk_f32)(x))
#define yk_sub_group_scan_inclusive_max_f64(x) sub_group_scan_inclusive_max((yk_f64)(x))
#define yk_sub_group_scan_exclusive_add_i32(x) sub_group_scan_exclusive_add((yk_i32)(x))
#define yk_sub_group_scan_exclusive_add_u32(x) sub_group_scan_exclusive_add((yk_u32)(x))
#define yk_sub_group_scan_exclusive_add_i64(x) sub_group_scan_exclusive_add((yk_i64)(x))
#define yk_sub_group_scan_exclusive_add_u64(x) sub_group_scan_exclusive_add((yk_u64)(x))
#define yk_sub_group_scan_exclusive_add_f32(x) sub_group_scan_exclusive_add((yk_f32)(x))
#define yk_sub_group_scan_exclusive_add_f64(x) sub_group_scan_exclusive_add((yk_f64)(x))
#define yk_sub_group_scan_exclusive_min_i32(x) sub_group_scan_exclusive_min((yk_i32)(x))
#define yk_sub_group_scan_exclusive_min_u32(x) sub_group_scan_exclusive_min((yk_u32)(x))
#define yk_sub_group_scan_exclusive_min_i64(x) sub_group_scan_exclusive_min((yk_i64)(x))
#define yk_sub_group_scan_exclusive_min_u64(x) sub_group_scan_exclusive_min((yk_u64)(x))
#define yk_sub_group_scan_exclusive_min_f32(x) sub_group_scan_exclusive_min((yk_f32)(x))
#define yk_sub_group_scan_exclusive_min_f64(x) sub_group_scan_exclusive_min((yk_f64)(x))
#define yk_sub_group_scan_exclusive_max_i32(x) sub_group_scan_exclusive_max((yk_i32)(x))
#define yk_sub_group_scan_exclusive_max_u32(x) sub_group_scan_exclusive_max((yk_u32)(x))
#define yk_sub_group_scan_exclusive_max_i64(x) sub_group_scan_exclusive_max((yk_i64)(x))
#define yk_sub_group_scan_exclusive_max_u64(x) sub_group_scan_exclusive_max((yk_u64)(x))
#define yk_sub_group_scan_exclusive_max_f32(x) sub_group_scan_exclusive_max((yk_f32)(x))
#define yk_sub_group_scan_exclusive_max_f64(x) sub_group_scan_exclusive_max((yk_f64)(x))
