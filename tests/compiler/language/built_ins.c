/* Every family of built-in functions gives what PoCL's does: integers exactly, and reals within the
 * error that OpenCL allows. Each function is tried on one width, which changes from one to the
 * next; with the argument `all`, on a scalar and on a vector of every type. */
#include "core/base/error.h"
#include "tests/compiler/language/batch.h"

static bool thorough;

static int next_width(void) {
    static const int widths[] = {1, 2, 1, 3, 1, 4, 1};
    static const int all_widths[] = {2, 3, 4, 8, 16, 4, 2};
    static size_t turn;
    return (thorough ? all_widths : widths)[turn++ % YK_COUNT(widths)];
}

/* The pattern, with T for the type, U for the unsigned one, S for its scalar, and N for the width.
 */
static const char *spell(const char *pattern, const char *type, int lanes) {
    static char text[512];
    char *at = text;
    const char *bits = *type == 'f' ? "int" : *type == 'd' ? "long" : type + (*type == 'u');
    for (; *pattern; pattern++) {
        if (*pattern == 'T' || *pattern == 'S')
            at += sprintf(at, "%s", type);
        if (*pattern == 'U' || *pattern == 'I')
            at += sprintf(at, "%s%s", *pattern == 'U' ? "u" : "", bits);
        if (strchr("TUIN", *pattern))
            at += sprintf(at, "%s", batch_width(lanes));
        else if (*pattern != 'S')
            *at++ = *pattern;
    }
    *at = '\0';
    return text;
}

static void add_exact(batch *all, const char *pattern, const char *type) {
    const int lanes = next_width();
    batch_exact(all, lanes, "%s", spell(pattern, type, lanes));
    if (thorough)
        batch_exact(all, 1, "%s", spell(pattern, type, 1));
}

typedef struct real_case {
    const char *pattern;
    double ulps; /* From the table of OpenCL 1.2, section 7.4. */
    double scale;
} real_case;

static void judge_reals(const real_case *cases, size_t count) {
    batch *all = batch_create();
    for (size_t i = 0; i < 2 * count; i++) {
        const real_case *one = &cases[i / 2];
        const int lanes = next_width();
        batch_real(all, lanes, one->ulps, one->scale, "%s",
                   spell(one->pattern, batch_reals[i % 2], lanes));
        if (thorough)
            batch_real(all, 1, one->ulps, one->scale, "%s",
                       spell(one->pattern, batch_reals[i % 2], 1));
    }
    batch_judge(all);
}

/* In PoCL's sine and cosine of a vector, a huge lane spoils the others; and its pow
 * and rootn of wide vectors of double are wrong with AVX-512. */
static void math_is_within_its_bounds(void **state) {
    (void)state;
    static const real_case cases[] = {
        {"acos(a_T)", 4, 0},
        {"acosh(a_T)", 4, 0},
        {"acospi(a_T)", 5, 0},
        {"asin(a_T)", 4, 0},
        {"asinh(a_T)", 4, 0},
        {"asinpi(a_T)", 5, 0},
        {"atan(a_T)", 5, 0},
        {"atanh(a_T)", 5, 0},
        {"atan2(a_T, b_T)", 6, 0},
        {"atanpi(a_T)", 5, 0},
        {"atan2pi(a_T, b_T)", 6, 0},
        {"cbrt(a_T)", 2, 0},
        {"(T)cos(a_S)", 4, 0},
        {"cosh(a_T)", 4, 0},
        {"cospi(a_T)", 4, 0},
        {"erf(a_T)", 16, 0},
        {"erfc(a_T)", 16, 0},
        {"exp(a_T)", 3, 0},
        {"exp2(a_T)", 3, 0},
        {"exp10(a_T)", 3, 0},
        {"expm1(a_T)", 3, 0},
        {"hypot(a_T, b_T)", 4, 0},
        {"log(a_T)", 3, 0},
        {"log2(a_T)", 3, 0},
        {"log10(a_T)", 3, 0},
        {"log1p(a_T)", 2, 0},
        {"(T)pow(a_S, b_S)", 16, 0},
        {"pown(a_T, a_intN % 40)", 16, 0},
        {"powr(a_T, b_T)", 16, 0},
        {"(T)rootn(a_S, a_int % 9)", 16, 0},
        {"rsqrt(a_T)", 2, 0},
        {"(T)sin(a_S)", 4, 0},
        {"sinh(a_T)", 4, 0},
        {"sinpi(a_T)", 4, 0},
        {"sqrt(a_T)", 3, 0},
        {"(T)tan(a_S)", 5, 0},
        {"tanh(a_T)", 5, 0},
        {"tanpi(x_T)", 6, 0},
        {"tgamma(x_T)", 16, 0},
        {"lgamma(x_T)", 16, 8},
        {"sincos(x_T, &spare_T)", 4, 0},
        {"(sincos(x_T, &spare_T), spare_T)", 4, 0},
        {"mad(x_T, y_T, z_T)", 2, 400},
        {"a_T / b_T", 2.5, 0},
    };
    judge_reals(cases, YK_COUNT(cases));
}

static void exact_math_is_exact(void **state) {
    (void)state;
    static const real_case cases[] = {
        {"ceil(a_T)", 0, 0},
        {"floor(a_T)", 0, 0},
        {"rint(a_T)", 0, 0},
        {"round(a_T)", 0, 0},
        {"trunc(a_T)", 0, 0},
        {"fabs(a_T)", 0, 0},
        {"copysign(a_T, x_T)", 0, 0},
        {"fdim(a_T, b_T)", 0, 0},
        {"fma(a_T, b_T, c_T)", 0, 0},
        {"fmod(a_T, b_T)", 0, 0},
        {"remainder(x_T * 1024, y_T)", 0, 0}, /* PoCL's is wrong for some quotients beyond 2^53. */
        {"nextafter(a_T, b_T)", 0, 0},
        {"logb(a_T)", 0, 0},
        {"ldexp(a_T, a_intN % 200)", 0, 0},
        {"nan(a_U)", 0, 0},
        {"sign(a_T)", 0, 0},
        /* Which of two zeros is the larger is left open. */
        {"fmax(a_T, b_T)", 0.1, 0},
        {"fmin(a_T, b_S)", 0.1, 0},
        {"maxmag(a_T, b_T)", 0.1, 0},
        {"minmag(a_T, b_T)", 0.1, 0},
        {"fract(a_T, &spare_T)", 0.1, 0},
        {"(fract(x_T, &spare_T), spare_T)", 0, 0},
        {"modf(a_T, &spare_T)", 0.1, 0},
        {"(modf(a_T, &spare_T), spare_T)", 0, 0},
        {"frexp(a_T, &spare_intN)", 0, 0},
        {"convert_T((frexp(x_T, &spare_intN), spare_intN))", 0, 0},
        {"convert_T(ilogb(x_T))", 0, 0},
        {"convert_T((lgamma_r(x_T, &spare_intN), spare_intN))", 0, 0},
        {"max(x_T, y_S)", 0, 0},
        {"min(x_T, y_T)", 0, 0},
        {"clamp(x_T, (S)-1, (S)2)", 0, 0},
        {"step(x_S, y_T)", 0, 0},
        {"mix(x_T, y_T, (S)0.25)", 2, 32},
        {"degrees(x_T)", 2, 0},
        {"radians(x_T)", 2, 0},
        {"smoothstep((S)-1, (S)3, x_T)", 8, 1},
        {"select(a_T, b_T, a_I)", 0, 0},
        {"bitselect(x_T, y_T, z_T)", 0, 0},
    };
    judge_reals(cases, YK_COUNT(cases));
}

static void geometry_and_fast_math_are_within_their_bounds(void **state) {
    (void)state;
    static const char *const fast[] = {"cos(x_T)",         "sin(x_T)",
                                       "tan(x_T / 16)",    "exp(x_T)",
                                       "exp2(x_T)",        "exp10(x_T)",
                                       "log(x_T)",         "log2(x_T)",
                                       "log10(x_T)",       "sqrt(x_T)",
                                       "rsqrt(x_T)",       "recip(x_T)",
                                       "divide(x_T, y_T)", "powr(fabs(x_T), y_T / 4)"};
    batch *all = batch_create();
    for (size_t i = 0; i < 2 * YK_COUNT(fast); i++) {
        const int lanes = YK_MIN(next_width(), 4);
        batch_real(all, lanes, 8192, 1, "%s_%s", i % 2 ? "native" : "half",
                   spell(fast[i / 2], "float", lanes));
    }
    for (int i = 0; i < 8; i += thorough ? 1 : 3) {
        const char *type = batch_reals[i / 4];
        const int lanes = 4 - i % 4;
        batch_real(all, 1, 8, 400, "%s", spell("dot(x_T, y_T)", type, lanes));
        batch_real(all, 1, 4, 0, "%s", spell("length(x_T)", type, lanes));
        batch_real(all, 1, 4, 0, "%s", spell("length(x_T * (S)1e30f)", type, lanes));
        batch_real(all, 1, 8, 0, "%s", spell("distance(x_T, y_T)", type, lanes));
        batch_real(all, lanes, 6, 0, "%s", spell("normalize(x_T)", type, lanes));
        batch_real(all, lanes, 6, 0, "%s", spell("normalize(x_T * (S)1e-30f)", type, lanes));
        batch_real(all, lanes, 0, 0, "%s", spell("normalize(x_T - x_T)", type, lanes));
    }
    batch_real(all, 3, 3, 400, "cross(x_float3, y_float3)");
    batch_real(all, 4, 3, 400, "cross(x_double4, y_double4)");
    batch_real(all, 1, 8192, 0, "fast_length(x_float3) + fast_distance(x_float2, y_float2)");
    batch_real(all, 4, 8192, 0, "fast_normalize(x_float4)");
    batch_real(all, 1, 0, 0, "remainder(a_float, b_float)");
    batch_real(all, 1, 0, 0, "remainder(a_double, b_double)");
    /* PoCL gives fewer bits of the quotient than OpenCL asks for. */
    batch_exact(all, 1, "(remquo(x_float, y_float, &spare_int), spare_int %% 8)");
    batch_real(all, 2, 0, 0, "remquo(x_double2, y_double2, &spare_int2)");
    batch_judge(all);
}

static void integer_functions_are_exact(void **state) {
    (void)state;
    static const char *const patterns[] = {"abs(a_T)",
                                           "abs_diff(a_T, b_T)",
                                           "add_sat(a_T, b_T)",
                                           "sub_sat(a_T, b_T)",
                                           "hadd(a_T, b_T)",
                                           "rhadd(a_T, b_T)",
                                           "clz(a_T)",
                                           "popcount(a_T)",
                                           "mul_hi(a_T, b_T)",
                                           "mad_hi(a_T, b_T, c_T)",
                                           "mad_sat(a_T, b_T, c_T)",
                                           "rotate(a_T, b_T)",
                                           "min(a_T, b_S)",
                                           "max(a_T, b_T)",
                                           "clamp(a_T, min(b_T, c_T), max(b_T, c_T))",
                                           "select(a_T, b_T, c_U)",
                                           "bitselect(a_T, b_T, c_T)"};
    batch *all = batch_create();
    for (size_t t = 0; t < YK_COUNT(batch_integers); t++) {
        for (size_t i = 0; i < YK_COUNT(patterns); i++)
            add_exact(all, patterns[i], batch_integers[t]);
        if (t < 6)
            add_exact(all, "upsample(a_T, b_U)", batch_integers[t]);
        if (t % 2 == 0)
            batch_exact(all, 1, "%s",
                        spell("any(a_T) + 2 * all(b_T)", batch_integers[t], (int)t / 2 + 1));
    }
    for (size_t t = 4; t < 6; t++) {
        add_exact(all, "mul24(a_T >> 8, b_T >> 8)", batch_integers[t]);
        add_exact(all, "mad24(a_T >> 8, b_T >> 8, c_T)", batch_integers[t]);
    }
    batch_judge(all);
}

static void relations_are_exact(void **state) {
    (void)state;
    static const char *const patterns[] = {"isequal(a_T, b_T)",
                                           "isnotequal(a_T, b_T)",
                                           "isgreater(a_T, b_T)",
                                           "isgreaterequal(a_T, b_T)",
                                           "isless(a_T, b_T)",
                                           "islessequal(a_T, b_T)",
                                           "islessgreater(a_T, b_T)",
                                           "isfinite(a_T)",
                                           "isinf(a_T)",
                                           "isnan(a_T)",
                                           "isnormal(a_T)",
                                           "isordered(a_T, b_T)",
                                           "isunordered(a_T, b_T)",
                                           "signbit(a_T)",
                                           "a_T != b_T",
                                           "!a_T"};
    batch *all = batch_create();
    for (size_t i = 0; i < 2 * YK_COUNT(patterns); i++)
        add_exact(all, patterns[i / 2], batch_reals[i % 2]);
    batch_judge(all);
}

static void add_conversion(batch *all, size_t from, size_t to, const char *rounding) {
    const char *source = from < 8 ? batch_integers[from] : batch_reals[from - 8];
    const int lanes = next_width();
    const char *width = batch_width(lanes);
    if (to >= 8) {
        batch_real(all, lanes, 0, 0, "convert_%s%s%s(a_%s%s)", batch_reals[to - 8], width, rounding,
                   source, width);
        return;
    }
    const char *target = batch_integers[to];
    /* PoCL does not make 0 of a NaN, as OpenCL says it must. */
    batch_exact(all, lanes, "convert_%s%s_sat%s(%s)", target, width, rounding,
                spell(from < 8 ? "a_T" : "fmax(a_T, (S)-1e30f)", source, lanes));
    if (thorough || from >= 8)
        batch_exact(all, lanes, "convert_%s%s%s(%s)", target, width, rounding,
                    spell(from < 8 ? "a_T"
                          : to % 2 ? "fabs(x_T)"
                                   : "x_T",
                          source, lanes));
}

static void conversions_are_exact(void **state) {
    (void)state;
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    batch *all = batch_create();
    for (size_t pair = 0; pair < 100; pair++) {
        const size_t from = pair / 10;
        const size_t to = pair % 10;
        const bool every_rounding = (to >= 8 && from >= 4) || (thorough && from >= 8);
        for (size_t r = 0; r < (every_rounding ? YK_COUNT(roundings) : 1); r++)
            add_conversion(all, from, to, roundings[(r + from + to) % YK_COUNT(roundings)]);
    }
    batch_exact(all, 8, "as_uchar8(x_double)");
    batch_exact(all, 1, "as_long(a_short4)");
    batch_exact(all, 3, "as_int3(x_float4)");
    batch_real(all, 2, 0, 0, "as_float2(a_uint2)");
    batch_judge(all);
}

int main(int count, char **arguments) {
    thorough = count > 1 && strcmp(arguments[1], "all") == 0;
    if (count > 2)
        cmocka_set_test_filter(arguments[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(math_is_within_its_bounds),
        cmocka_unit_test(exact_math_is_exact),
        cmocka_unit_test(geometry_and_fast_math_are_within_their_bounds),
        cmocka_unit_test(integer_functions_are_exact),
        cmocka_unit_test(relations_are_exact),
        cmocka_unit_test(conversions_are_exact),
    };
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
