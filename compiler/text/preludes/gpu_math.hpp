// The primitives that CUDA's and HIP's libraries have, within OpenCL's error bounds. One that is
// not defined here gets its portable definition.

#define yk_fma_f32 fmaf
#define yk_fma_f64 fma
#define yk_fabs_f32 fabsf
#define yk_fabs_f64 fabs
#define yk_sqrt_f32 sqrtf
#define yk_sqrt_f64 sqrt
#define yk_floor_f32 floorf
#define yk_floor_f64 floor
#define yk_ceil_f32 ceilf
#define yk_ceil_f64 ceil
#define yk_trunc_f32 truncf
#define yk_trunc_f64 trunc
#define yk_rint_f32 rintf
#define yk_rint_f64 rint
#define yk_copysign_f32 copysignf
#define yk_copysign_f64 copysign
#define yk_fmuladd_f32 fmaf
#define yk_fmuladd_f64 fma
#define yk_minnum_f32 fminf
#define yk_minnum_f64 fmin
#define yk_maxnum_f32 fmaxf
#define yk_maxnum_f64 fmax
#define yk_acos_f32 acosf
#define yk_acos_f64 acos
#define yk_acosh_f32 acoshf
#define yk_acosh_f64 acosh
#define yk_asin_f32 asinf
#define yk_asin_f64 asin
#define yk_asinh_f32 asinhf
#define yk_asinh_f64 asinh
#define yk_atan_f32 atanf
#define yk_atan_f64 atan
#define yk_atan2_f32 atan2f
#define yk_atan2_f64 atan2
#define yk_atanh_f32 atanhf
#define yk_atanh_f64 atanh
#define yk_cbrt_f32 cbrtf
#define yk_cbrt_f64 cbrt
#define yk_cos_f32 cosf
#define yk_cos_f64 cos
#define yk_cosh_f32 coshf
#define yk_cosh_f64 cosh
#define yk_erf_f32 erff
#define yk_erf_f64 erf
#define yk_erfc_f32 erfcf
#define yk_erfc_f64 erfc
#define yk_exp_f32 expf
#define yk_exp_f64 exp
#define yk_exp10_f32 exp10f
#define yk_exp10_f64 exp10
#define yk_exp2_f32 exp2f
#define yk_exp2_f64 exp2
#define yk_expm1_f32 expm1f
#define yk_expm1_f64 expm1
#define yk_fdim_f32 fdimf
#define yk_fdim_f64 fdim
#define yk_fmod_f32 fmodf
#define yk_fmod_f64 fmod
#define yk_hypot_f32 hypotf
#define yk_hypot_f64 hypot
#define yk_lgamma_f32 lgammaf
#define yk_lgamma_f64 lgamma
#define yk_log_f32 logf
#define yk_log_f64 log
#define yk_log10_f32 log10f
#define yk_log10_f64 log10
#define yk_log1p_f32 log1pf
#define yk_log1p_f64 log1p
#define yk_log2_f32 log2f
#define yk_log2_f64 log2
#define yk_logb_f32 logbf
#define yk_logb_f64 logb
#define yk_nextafter_f32 nextafterf
#define yk_nextafter_f64 nextafter
#define yk_pow_f32 powf
#define yk_pow_f64 pow
#define yk_remainder_f32 remainderf
#define yk_remainder_f64 remainder
#define yk_round_f32 roundf
#define yk_round_f64 round
#define yk_rsqrt_f32 rsqrtf
#define yk_rsqrt_f64 rsqrt
#define yk_sin_f32 sinf
#define yk_sin_f64 sin
#define yk_sinh_f32 sinhf
#define yk_sinh_f64 sinh
#define yk_tan_f32 tanf
#define yk_tan_f64 tan
#define yk_tanh_f32 tanhf
#define yk_tanh_f64 tanh
#define yk_tgamma_f32 tgammaf
#define yk_tgamma_f64 tgamma
#define yk_ldexp_f32(x, n) ldexpf(x, (int)(n))
#define yk_ldexp_f64(x, n) ldexp(x, (int)(n))

#define yk_mul_hi_u32 __umulhi
#define yk_mul_hi_u64 __umul64hi
#define yk_mul_hi_i32(a, b) __mulhi((int)(a), (int)(b))
#define yk_mul_hi_i64(a, b) __mul64hi((yk_i64)(a), (yk_i64)(b))

#define yk_native_cos_f32 __cosf
#define yk_native_sin_f32 __sinf
#define yk_native_tan_f32(x) __fdividef(__sinf(x), __cosf(x))
#define yk_native_exp_f32 __expf
#define yk_native_exp2_f32 exp2f
#define yk_native_exp10_f32 __exp10f
#define yk_native_log_f32 __logf
#define yk_native_log2_f32 __log2f
#define yk_native_log10_f32 __log10f
#define yk_native_powr_f32 __powf
#define yk_native_divide_f32 __fdividef
#define yk_native_recip_f32(x) __fdividef(1, x)
#define yk_native_rsqrt_f32 rsqrtf
#define yk_native_sqrt_f32(x) __fdividef(1, rsqrtf(x))

#define yk_sub_group_broadcast_u32 yk_shuffle
#if YK_HIP
#define yk_sub_group_shuffle_xor_u32(x, n) yk_shuffle(x, yk_sub_group_lane() ^ (n))
#define yk_sub_group_shuffle_up_u32(x, n) yk_shuffle(x, yk_sub_group_lane() - (n))
#define yk_sub_group_shuffle_down_u32(x, n) yk_shuffle(x, yk_sub_group_lane() + (n))
#else
#define yk_sub_group_shuffle_xor_u32(x, n) __shfl_xor_sync(~0u, x, (int)(n))
#define yk_sub_group_shuffle_up_u32(x, n) __shfl_up_sync(~0u, x, n)
#define yk_sub_group_shuffle_down_u32(x, n) __shfl_down_sync(~0u, x, n)
#endif
