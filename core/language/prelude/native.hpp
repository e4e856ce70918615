// Functions that may trade accuracy for speed. Only a GPU has faster ones, and only for float.
/* Provides: native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2
 * native_log10 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan half_cos
 * half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_powr half_recip
 * half_rsqrt half_sin half_sqrt half_tan */

#if YK_HOST
#define YK_ON_GPU(fast, exact) return exact;
#else
#define YK_ON_GPU(fast, exact) YK_BY_SIZE(fast, exact)
#endif

// The half_ functions have a stated range and error, which the fast instructions do not keep.
#define YK_NATIVE(name, parameters, fast, exact)                                                   \
    YK_FUNCTION(native_##name, single, parameters, YK_ON_GPU(fast, exact))                         \
    YK_FUNCTION(half_##name, single, parameters, return exact;)

namespace yk {

template <class... A> using single = either<is_real<first<A...>>, first<A...>, float>;

YK_NATIVE(cos, (T x), __cosf(x), cos(x))
YK_NATIVE(sin, (T x), __sinf(x), sin(x))
YK_NATIVE(tan, (T x), __fdividef(__sinf(x), __cosf(x)), tan(x))
YK_NATIVE(exp, (T x), __expf(x), exp(x))
YK_NATIVE(exp2, (T x), exp2(x), exp2(x))
YK_NATIVE(exp10, (T x), __exp10f(x), exp10(x))
YK_NATIVE(log, (T x), __logf(x), log(x))
YK_NATIVE(log2, (T x), __log2f(x), log2(x))
YK_NATIVE(log10, (T x), __log10f(x), log10(x))
YK_NATIVE(powr, (T x, T y), __powf(x, y), powr(x, y))
YK_NATIVE(divide, (T x, T y), __fdividef(x, y), x / y)
YK_NATIVE(recip, (T x), __fdividef(1, x), 1 / x)
YK_NATIVE(rsqrt, (T x), rsqrt(x), rsqrt(x))
YK_NATIVE(sqrt, (T x), __fdividef(1, rsqrt(x)), sqrt(x))

} // namespace yk
