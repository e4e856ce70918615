/* Written by coefficients.py. */

/* NAME_2 and NAME_3 are what NAME leaves out. Multiples of a SHORT_ are exact. */
#define SHORT_LN2 (0x1.62e4p-1f)
#define SHORT_LN2_2 (0x1.7f7d1cp-20f)
#define SHORT_LG2 (0x1.344p-2f)
#define SHORT_LG2_2 (0x1.3509f8p-18f)
#define LN2 (0x1.62e43p-1f)
#define LN2_2 (-0x1.05c61p-29f)
#define LN10 (0x1.26bb1cp+1f)
#define LN10_2 (-0x1.12aabap-25f)
#define BY_LN2 (0x1.715476p+0f)
#define BY_LN2_2 (0x1.4ae0cp-26f)
#define BY_LN10 (0x1.bcb7b2p-2f)
#define BY_LN10_2 (-0x1.5b235ep-27f)
#define BY_LG2 (0x1.a934fp+1f)
#define HALF_PI (0x1.921fb6p+0f)
#define HALF_PI_2 (-0x1.777a5cp-25f)
#define HALF_PI_3 (-0x1.ee59dap-50f)
#define BY_HALF_PI (0x1.45f306p-1f)
#define THIRD (0x1.555556p-2f)
#define THIRD_2 (-0x1.555556p-27f)
#define SQRT_HALF (0x1.6a09e6p-1f)
#define LN_SQRT_TWO_PI (0x1.d67f1cp-1f)
#define LN_SQRT_TWO_PI_2 (0x1.0c97d6p-26f)

/* pi / 4, times 2^64. */
#define FIXED_QUARTER_PI 0xc90fdaa22168c234UL

/* 2 / pi: a word before the binary point, and then its fraction. */
static constant ulong quarter_turn_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0,
    0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
};

/* exp(x) = 1 + x + x^2 P(x)
 * P is within 2^-29 from -0.3472 to 0.3473. */
HELPER real exp_polynomial(real x) {
    real sum = 0x1.a129fp-13f;
    sum = mad(sum, x, 0x1.6d4442p-10f);
    sum = mad(sum, x, 0x1.1110dep-7f);
    sum = mad(sum, x, 0x1.5554e8p-5f);
    sum = mad(sum, x, 0x1.555556p-3f);
    return mad(sum, x, 0x1p-1f);
}

/* log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)
 * P is within 2^-22 from 9.095e-13 to 0.02945. */
HELPER real log_polynomial(real x) {
    real sum = 0x1.2ee6ecp-2f;
    sum = mad(sum, x, 0x1.997c2cp-2f);
    return mad(sum, x, 0x1.55555cp-1f);
}

/* log((1 + s) / (1 - s)) = 2 s + 2 s^3 / 3 + s^5 P(s^2)
 * P is within 2^-22 from 9.095e-13 to 0.02945. */
HELPER real fine_log_polynomial(real x) {
    real sum = 0x1.d8081cp-3f;
    sum = mad(sum, x, 0x1.247a2ep-2f);
    return mad(sum, x, 0x1.9999a4p-2f);
}

/* sin(x) = x + x^3 P(x^2)
 * P is within 2^-25 from 9.095e-13 to 0.6292. */
HELPER real sin_polynomial(real x) {
    real sum = -0x1.9aae86p-13f;
    sum = mad(sum, x, 0x1.110bf6p-7f);
    return mad(sum, x, -0x1.555552p-3f);
}

/* cos(x) = 1 - x^2 / 2 + x^4 P(x^2)
 * P is within 2^-28 from 9.095e-13 to 0.6292. */
HELPER real cos_polynomial(real x) {
    real sum = 0x1.9bc2d4p-16f;
    sum = mad(sum, x, -0x1.6c12aap-10f);
    return mad(sum, x, 0x1.555554p-5f);
}

/* asin(x) = x + x^3 P(x^2)
 * P is within 2^-27 from 9.095e-13 to 0.25. */
HELPER real asin_polynomial(real x) {
    real sum = 0x1.13fed4p-5f;
    sum = mad(sum, x, 0x1.18f91ep-6f);
    sum = mad(sum, x, 0x1.fd8da2p-6f);
    sum = mad(sum, x, 0x1.6d5bbap-5f);
    sum = mad(sum, x, 0x1.33343p-4f);
    return mad(sum, x, 0x1.555554p-3f);
}

/* atan(x) = x + x^3 P(x^2)
 * P is within 2^-27 from 9.095e-13 to 0.25. */
HELPER real atan_polynomial(real x) {
    real sum = 0x1.5a2b0ep-5f;
    sum = mad(sum, x, -0x1.51538ap-4f);
    sum = mad(sum, x, 0x1.c2d782p-4f);
    sum = mad(sum, x, -0x1.247348p-3f);
    sum = mad(sum, x, 0x1.9998f2p-3f);
    return mad(sum, x, -0x1.555556p-2f);
}

/* erf(x) = x + x P(x^2)
 * P is within 2^-29 from 9.095e-13 to 0.5625. */
HELPER real erf_polynomial(real x) {
    real sum = -0x1.623bfp-11f;
    sum = mad(sum, x, 0x1.4f3d08p-8f);
    sum = mad(sum, x, -0x1.b7aaap-6f);
    sum = mad(sum, x, 0x1.ce2ae2p-4f);
    sum = mad(sum, x, -0x1.81273ap-2f);
    return mad(sum, x, 0x1.06eba8p-3f);
}

/* erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3)
 * P is within 2^-26 from -0.601 to 0.56. */
HELPER real erfc_polynomial(real x) {
    real sum = -0x1.bdb278p-12f;
    sum = mad(sum, x, 0x1.73c4aep-9f);
    sum = mad(sum, x, -0x1.4a2012p-10f);
    sum = mad(sum, x, -0x1.b6bbdp-6f);
    sum = mad(sum, x, 0x1.e99d24p-4f);
    sum = mad(sum, x, -0x1.3dec54p-2f);
    sum = mad(sum, x, 0x1.2e325ep-1f);
    sum = mad(sum, x, -0x1.c44c44p-1f);
    return mad(sum, x, 0x1.12f21ep+0f);
}

/* 1 / gamma(1 + x) = 1 + x P(x)
 * P is within 2^-26 from -0.5001 to 0.5002. */
HELPER real gamma_polynomial(real x) {
    real sum = -0x1.20bb16p-10f;
    sum = mad(sum, x, 0x1.d1d20ep-8f);
    sum = mad(sum, x, -0x1.3b9e4ap-7f);
    sum = mad(sum, x, -0x1.598a4cp-5f);
    sum = mad(sum, x, 0x1.551274p-3f);
    sum = mad(sum, x, -0x1.5817c2p-5f);
    sum = mad(sum, x, -0x1.4fcf4p-1f);
    return mad(sum, x, 0x1.2788dp-1f);
}

/* lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x
 * P is within 2^-25 from 9.095e-13 to 0.01389. */
HELPER real stirling_polynomial(real x) {
    real sum = -0x1.6aa834p-9f;
    return mad(sum, x, 0x1.55555p-4f);
}
