/* Written by coefficients.py. */

/* NAME_2 and NAME_3 are what NAME leaves out. Multiples of a SHORT_ are exact. */
#define SHORT_LN2 (0x1.62e42fefa4p-1)
#define SHORT_LN2_2 (-0x1.8432a1b0e2634p-43)
#define SHORT_LG2 (0x1.34413509f8p-2)
#define SHORT_LG2_2 (-0x1.80433b83b532ap-44)
#define LN2 (0x1.62e42fefa39efp-1)
#define LN2_2 (0x1.abc9e3b39803fp-56)
#define LN10 (0x1.26bb1bbb55516p+1)
#define LN10_2 (-0x1.f48ad494ea3e9p-53)
#define BY_LN2 (0x1.71547652b82fep+0)
#define BY_LN2_2 (0x1.777d0ffda0d24p-56)
#define BY_LN10 (0x1.bcb7b1526e50ep-2)
#define BY_LN10_2 (0x1.95355baaafad3p-57)
#define BY_LG2 (0x1.a934f0979a371p+1)
#define HALF_PI (0x1.921fb54442d18p+0)
#define HALF_PI_2 (0x1.1a62633145c07p-54)
#define HALF_PI_3 (-0x1.f1976b7ed8fbcp-110)
#define BY_HALF_PI (0x1.45f306dc9c883p-1)
#define THIRD (0x1.5555555555555p-2)
#define THIRD_2 (0x1.5555555555555p-56)
#define SQRT_HALF (0x1.6a09e667f3bcdp-1)
#define LN_SQRT_TWO_PI (0x1.d67f1c864beb5p-1)
#define LN_SQRT_TWO_PI_2 (-0x1.65b5a1b7ff5dfp-55)

/* pi / 4, times 2^64. */
#define FIXED_QUARTER_PI 0xc90fdaa22168c234UL

/* 2 / pi: a word before the binary point, and then its fraction. */
static constant ulong quarter_turn_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

/* exp(x) = 1 + x + x^2 P(x)
 * P is within 2^-59 from -0.3472 to 0.3473. */
HELPER real exp_polynomial(real x) {
    real sum = 0x1.1f769f16ccf8ap-29;
    sum = mad(sum, x, 0x1.af4ec7bdf8453p-26);
    sum = mad(sum, x, 0x1.27e4d976e938ep-22);
    sum = mad(sum, x, 0x1.71de01c695843p-19);
    sum = mad(sum, x, 0x1.a01a01a78e0e8p-16);
    sum = mad(sum, x, 0x1.a01a01ac09cc8p-13);
    sum = mad(sum, x, 0x1.6c16c16c16129p-10);
    sum = mad(sum, x, 0x1.111111111009ep-7);
    sum = mad(sum, x, 0x1.5555555555556p-5);
    sum = mad(sum, x, 0x1.5555555555557p-3);
    return mad(sum, x, 0x1p-1);
}

/* log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)
 * P is within 2^-51 from 9.095e-13 to 0.02945. */
HELPER real log_polynomial(real x) {
    real sum = 0x1.2b5a8aca2903ap-3;
    sum = mad(sum, x, 0x1.39fe31c776bcap-3);
    sum = mad(sum, x, 0x1.7462b61242be9p-3);
    sum = mad(sum, x, 0x1.c71c62e0922bbp-3);
    sum = mad(sum, x, 0x1.2492492df5266p-2);
    sum = mad(sum, x, 0x1.99999999952bfp-2);
    return mad(sum, x, 0x1.5555555555558p-1);
}

/* log((1 + s) / (1 - s)) = 2 s + 2 s^3 / 3 + s^5 P(s^2)
 * P is within 2^-58 from 9.095e-13 to 0.02945. */
HELPER real fine_log_polynomial(real x) {
    real sum = 0x1.e03154928661dp-4;
    sum = mad(sum, x, 0x1.df7c8211b1c27p-4);
    sum = mad(sum, x, 0x1.1118c93749c7cp-3);
    sum = mad(sum, x, 0x1.3b1395cbdf15p-3);
    sum = mad(sum, x, 0x1.745d177aa4f0ep-3);
    sum = mad(sum, x, 0x1.c71c71c6ea903p-3);
    sum = mad(sum, x, 0x1.2492492492522p-2);
    return mad(sum, x, 0x1.999999999999ap-2);
}

/* sin(x) = x + x^3 P(x^2)
 * P is within 2^-55 from 9.095e-13 to 0.6292. */
HELPER real sin_polynomial(real x) {
    real sum = 0x1.5dfb39c313966p-33;
    sum = mad(sum, x, -0x1.ae5fde7f12066p-26);
    sum = mad(sum, x, 0x1.71de376b644ccp-19);
    sum = mad(sum, x, -0x1.a01a019e620eep-13);
    sum = mad(sum, x, 0x1.1111111110b23p-7);
    return mad(sum, x, -0x1.5555555555555p-3);
}

/* cos(x) = 1 - x^2 / 2 + x^4 P(x^2)
 * P is within 2^-59 from 9.095e-13 to 0.6292. */
HELPER real cos_polynomial(real x) {
    real sum = -0x1.906dbf4fd9ff4p-37;
    sum = mad(sum, x, 0x1.1eeb52a201da3p-29);
    sum = mad(sum, x, -0x1.27e4fa0241f7cp-22);
    sum = mad(sum, x, 0x1.a01a019f3dde1p-16);
    sum = mad(sum, x, -0x1.6c16c16c1691fp-10);
    return mad(sum, x, 0x1.5555555555555p-5);
}

/* asin(x) = x + x^3 P(x^2)
 * P is within 2^-55 from 9.095e-13 to 0.25. */
HELPER real asin_polynomial(real x) {
    real sum = 0x1.d72b2bc820f11p-6;
    sum = mad(sum, x, -0x1.e6aaa8a0c45bdp-7);
    sum = mad(sum, x, 0x1.1d1894083dab2p-6);
    sum = mad(sum, x, 0x1.65a9c4dfbbf0ap-8);
    sum = mad(sum, x, 0x1.52420b04b5f84p-7);
    sum = mad(sum, x, 0x1.782651caa5e8bp-7);
    sum = mad(sum, x, 0x1.c9cf07674743p-7);
    sum = mad(sum, x, 0x1.1c4d35cf95419p-6);
    sum = mad(sum, x, 0x1.6e8bb1c8209a2p-6);
    sum = mad(sum, x, 0x1.f1c71c1db0623p-6);
    sum = mad(sum, x, 0x1.6db6db6e31f13p-5);
    sum = mad(sum, x, 0x1.3333333332ecap-4);
    return mad(sum, x, 0x1.5555555555556p-3);
}

/* atan(x) = x + x^3 P(x^2)
 * P is within 2^-57 from 9.095e-13 to 0.25. */
HELPER real atan_polynomial(real x) {
    real sum = -0x1.2dfbaab971b67p-7;
    sum = mad(sum, x, 0x1.99b4e0c052e19p-6);
    sum = mad(sum, x, -0x1.37d750492c09ap-5);
    sum = mad(sum, x, 0x1.7b20b751c8ad9p-5);
    sum = mad(sum, x, -0x1.ad44da04adbbp-5);
    sum = mad(sum, x, 0x1.e1a7b2562ef44p-5);
    sum = mad(sum, x, -0x1.110ea50256ab8p-4);
    sum = mad(sum, x, 0x1.3b138e6372dc9p-4);
    sum = mad(sum, x, -0x1.745d16026efd7p-4);
    sum = mad(sum, x, 0x1.c71c71c01b24cp-4);
    sum = mad(sum, x, -0x1.2492492488296p-3);
    sum = mad(sum, x, 0x1.99999999998e1p-3);
    return mad(sum, x, -0x1.5555555555555p-2);
}

/* erf(x) = x + x P(x^2)
 * P is within 2^-60 from 9.095e-13 to 0.5625. */
HELPER real erf_polynomial(real x) {
    real sum = 0x1.8a312cb07db74p-27;
    sum = mad(sum, x, -0x1.564f71bbc0b1dp-23);
    sum = mad(sum, x, 0x1.b90ecd4aeebbdp-20);
    sum = mad(sum, x, -0x1.f4c5debf12282p-17);
    sum = mad(sum, x, 0x1.f9a2afa3a8f86p-14);
    sum = mad(sum, x, -0x1.c02db1220cfe6p-11);
    sum = mad(sum, x, 0x1.565bcd03657cp-8);
    sum = mad(sum, x, -0x1.b82ce31257412p-6);
    sum = mad(sum, x, 0x1.ce2f21a0424c3p-4);
    sum = mad(sum, x, -0x1.812746b0379ep-2);
    return mad(sum, x, 0x1.06eba8214db69p-3);
}

/* erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3)
 * P is within 2^-57 from -0.601 to 0.81. */
HELPER real erfc_polynomial(real x) {
    real sum = -0x1.235436c14898ep-26;
    sum = mad(sum, x, 0x1.907f31c5c69d9p-25);
    sum = mad(sum, x, 0x1.329555ea5fe4ep-24);
    sum = mad(sum, x, -0x1.0264ac6d2dceap-22);
    sum = mad(sum, x, -0x1.c89b95e06582ep-22);
    sum = mad(sum, x, 0x1.0e81311492eaap-20);
    sum = mad(sum, x, 0x1.7404bf61e3febp-19);
    sum = mad(sum, x, -0x1.3f02240a95e94p-18);
    sum = mad(sum, x, -0x1.252149ad7e03bp-16);
    sum = mad(sum, x, 0x1.fe04401640b1ap-16);
    sum = mad(sum, x, 0x1.c325707cee95cp-14);
    sum = mad(sum, x, -0x1.22390a038d5cep-12);
    sum = mad(sum, x, -0x1.1f78e1e35f689p-11);
    sum = mad(sum, x, 0x1.8dae3a4b36d23p-9);
    sum = mad(sum, x, -0x1.3dd3e70c72a61p-10);
    sum = mad(sum, x, -0x1.b78993d6ecb48p-6);
    sum = mad(sum, x, 0x1.e995f11b16a1dp-4);
    sum = mad(sum, x, -0x1.3deb21415db5bp-2);
    sum = mad(sum, x, 0x1.2e326945de2b9p-1);
    sum = mad(sum, x, -0x1.c44c471baa377p-1);
    return mad(sum, x, 0x1.12f21ddd9f5e2p+0);
}

/* 1 / gamma(1 + x) = 1 + x P(x)
 * P is within 2^-60 from -0.5001 to 0.5002. */
HELPER real gamma_polynomial(real x) {
    real sum = 0x1.5eb1b67d324aep-28;
    sum = mad(sum, x, 0x1.5365d380fe66bp-28);
    sum = mad(sum, x, -0x1.b9aea0590380ap-23);
    sum = mad(sum, x, 0x1.3045e0cbfcf54p-20);
    sum = mad(sum, x, -0x1.4facadf2330b5p-20);
    sum = mad(sum, x, -0x1.51cefa18d296ep-16);
    sum = mad(sum, x, 0x1.0c8a78ab92702p-13);
    sum = mad(sum, x, -0x1.c364fcce3632ep-13);
    sum = mad(sum, x, -0x1.317112cdf6953p-10);
    sum = mad(sum, x, 0x1.d919c52721bdap-8);
    sum = mad(sum, x, -0x1.3b4af2848422dp-7);
    sum = mad(sum, x, -0x1.59af103c3334cp-5);
    sum = mad(sum, x, 0x1.5512320b43fbfp-3);
    sum = mad(sum, x, -0x1.5815e8fa2707p-5);
    sum = mad(sum, x, -0x1.4fcf4026afa2ep-1);
    return mad(sum, x, 0x1.2788cfc6fb619p-1);
}

/* lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x
 * P is within 2^-55 from 9.095e-13 to 0.01389. */
HELPER real stirling_polynomial(real x) {
    real sum = -0x1.b81dee5885f7fp-10;
    sum = mad(sum, x, 0x1.b76fb5d1d20dfp-11);
    sum = mad(sum, x, -0x1.3810178620cep-11);
    sum = mad(sum, x, 0x1.a019fece8d921p-11);
    sum = mad(sum, x, -0x1.6c16c16be004dp-9);
    return mad(sum, x, 0x1.5555555555554p-4);
}
