/* Every math function keeps OpenCL's error bound and special cases, in half, float and double.
 * The argument is the number of rounds of random inputs. With it, the worst errors are printed. */
#include "core/base/error.h"
#include "tests/compiler/builtins/references.h"
#include "tests/compiler/builtins/run.h"

#include <limits.h>
#include <stdlib.h>

enum { ITEMS = 8192, PER_KERNEL = 23 };

static int rounds = 1;
static bool verbose;
static uint64_t seed = 1;

static long double uniform(long double low, long double high) {
    return low + (high - low) * ldexpl(test_random(&seed), -64);
}

static long double any_size(int low, int high) {
    const long double size = ldexpl(uniform(1, 2), (int)floorl(uniform(low, high)));
    return test_random(&seed) & 1 ? -size : size;
}

static long double random_real(const format *f) {
    const int lowest = 2 - f->highest - f->digits;
    switch (test_random(&seed) % 10) {
    case 0:
        return any_size(lowest, f->highest + 1);
    case 1:
        return any_size(-f->digits - 4, f->digits + 4);
    case 2:
        return 1 + any_size(-f->digits, -1);
    case 3:
        return rintl(any_size(0, f->digits - 4)) * M_PI_2l;
    case 4:
        return rintl(uniform(-80, 80)) / 2 + (test_random(&seed) & 1) * any_size(-f->digits, -4);
    case 5:
        return uniform(lowest, f->highest + 2);
    case 6:
        return uniform(lowest, f->highest + 2) / 5;
    case 7:
        return uniform(-12, 12);
    default:
        return uniform(-2, 2);
    }
}

enum { EDGES = 20, SPECIALS = 2 * EDGES };

static long double special_real(const format *f, size_t which) {
    /* The double and the float that are closest to a multiple of pi / 2. */
    const long double hardest = f->digits == 53 ? 0x1.6ac5b262ca1ffp849L : 0x1.f37c8ap95L;
    const long double whole = ldexpl(1, f->digits - 1), unit = spacing(f, 0);
    const long double edges[EDGES] = {0,
                                      unit,
                                      3 * unit,
                                      least_normal(f),
                                      0.25L,
                                      0.5L,
                                      1 - 0.5L / whole,
                                      1,
                                      1 + 1 / whole,
                                      1.5L,
                                      2,
                                      3,
                                      10,
                                      whole - 0.5L,
                                      whole + 1,
                                      hardest,
                                      largest(f) / 3,
                                      largest(f),
                                      INFINITY,
                                      NAN};
    return which % 2 ? -edges[which / 2] : edges[which / 2];
}

/* The first items pair every special value with every other. */
static operands operands_of(const format *f, size_t item) {
    static const int counts[] = {0, 1, -1, 2, -2, 3, -3, 16777217, INT_MAX, INT_MIN};
    operands o = {.format = f};
    o.x = random_real(f);
    o.y = random_real(f);
    o.z = random_real(f);
    o.n = (int)any_size(0, item % 3 ? 5 : 31);
    const long double target = uniform(-f->highest - f->digits, f->highest);
    if (item < SPECIALS * SPECIALS) {
        o.x = special_real(f, item % SPECIALS);
        o.y = special_real(f, item / SPECIALS);
        o.n = counts[item / SPECIALS % YK_COUNT(counts)];
    } else if (item % 4 == 0) { /* Powers that nearly leave the range, and sums that cancel. */
        o.y = target / log2l(fabsl(rounded(f, o.x, rintl)));
        o.n = fabsl(o.y) < INT_MAX ? (int)o.y : 0;
        o.z = -o.x * o.y;
    }
    o.x = rounded(f, o.x, rintl);
    o.y = rounded(f, o.y, rintl);
    o.z = rounded(f, o.z, rintl);
    return o;
}

/* Halves travel as floats. */
static size_t stored_size(const format *f) {
    return f == &double_format ? sizeof(double) : sizeof(float);
}

static void put(const format *f, void *array, size_t index, long double value) {
    if (f == &double_format)
        ((double *)array)[index] = (double)value;
    else
        ((float *)array)[index] = (float)value;
}

static long double get(const format *f, const void *array, size_t index) {
    return f == &double_format ? ((const double *)array)[index] : ((const float *)array)[index];
}

static char *source_of(const format *f, size_t first, size_t count) {
    const char *stored = f == &double_format ? "double" : "float";
    char *source = NULL;
    append(&source,
           "kernel void run(global const %s *in, global %s *out) {\n"
           "    const size_t i = get_global_id(0), items = %d;\n"
           "    %s x = in[i], y = in[items + i], z = in[2 * items + i], real;\n"
           "    int n = ((global const int *)(in + 3 * items))[i], integer;\n",
           stored, stored, ITEMS, f->name);
    for (size_t k = 0; k < count; k++)
        append(&source, "    out[%zu * items + i] = %s;\n", k, references[first + k].expression);
    append(&source, "}\n");
    return source;
}

/* In units of the last place. Zeros, infinities and NaNs that are exact must be matched. */
static long double error_of(const reference *function, const operands *o, long double got) {
    const format *f = o->format;
    const long double exact = reference_value(function, o), end = ldexpl(2, f->highest);
    if (same_real(got, exact) || same_real(got, rounded(f, exact, rintl)) ||
        (function->any_zero && got == exact))
        return 0;
    if (exact == 0 || !isfinite(exact) || isnan(got) ||
        (got == 0 && !signbit(got) != !signbit(exact)))
        return INFINITY;
    const long double size = fmaxl(fabsl(exact), o->x < -1 ? function->floor : 0);
    return fabsl((isinf(got) ? copysignl(end, got) : got) - exact) / spacing(f, size);
}

/* A device that flushes subnormals may see any of them as 0, or make 0 of one. */
static bool is_excused(const reference *function, const operands *o) {
    const long double values[] = {o->x, o->y, o->z, reference_value(function, o)};
    for (size_t i = 0; i < YK_COUNT(values) && !keeps_subnormals(); i++) {
        if (values[i] != 0 && fabsl(values[i]) < least_normal(o->format) * 0x1p24L)
            return o->format != &half_format;
    }
    return false;
}

typedef struct worst {
    long double error, got;
    operands at;
} worst;

static void run_round(const format *f, yoke_program *program, size_t first, size_t count,
                      worst *found) {
    static operands given[ITEMS];
    static double in[4 * ITEMS];
    for (size_t i = 0; i < ITEMS; i++) {
        given[i] = operands_of(f, i);
        put(f, in, i, given[i].x);
        put(f, in, ITEMS + i, given[i].y);
        put(f, in, 2 * ITEMS + i, given[i].z);
        memcpy((char *)in + 3 * ITEMS * stored_size(f) + i * sizeof(int), &given[i].n, sizeof(int));
    }
    void *out =
        run_program(program, yoke_range1(ITEMS), in, sizeof in, count * ITEMS * stored_size(f));
    for (size_t i = 0; i < count * ITEMS; i++) {
        const reference *function = &references[first + i / ITEMS];
        const long double error = error_of(function, &given[i % ITEMS], get(f, out, i));
        if (error > found[i / ITEMS].error && !is_excused(function, &given[i % ITEMS]))
            found[i / ITEMS] = (worst){error, get(f, out, i), given[i % ITEMS]};
    }
    free(out);
}

static bool is_within_bound(const format *f, const reference *function, const worst *found) {
    /* The reference is itself rounded, so a correct rounding may seem a little off. */
    const double bound = function->ulps == 0.5 ? 0.501 : function->ulps;
    const bool within = found->error <= (f == &half_format ? fmin(bound, 1) : bound);
    if (!within || (verbose && found->error > 0))
        printf("# %s%s %s: %.2Lf ulp at x = %La, y = %La, n = %d: %La\n",
               within ? "" : "WRONG: ", f->name, function->expression, found->error, found->at.x,
               found->at.y, found->at.n, found->got);
    return within;
}

static void judge(const format *f) {
    size_t wrong = 0;
    for (size_t first = 0; first < reference_count; first += PER_KERNEL) {
        const size_t count = YK_MIN(PER_KERNEL, reference_count - first);
        char *source = source_of(f, first, count);
        yoke_program *program = trial_program(source, NULL);
        worst found[PER_KERNEL] = {0};
        for (int round = 0; round < rounds; round++)
            run_round(f, program, first, count, found);
        for (size_t k = 0; k < count; k++)
            wrong += !is_within_bound(f, &references[first + k], &found[k]);
        yoke_program_release(program);
        free(source);
    }
    assert_int_equal(wrong, 0);
}

static void halves_keep_their_bounds(void **state) {
    (void)state;
    judge(&half_format);
}

static void floats_keep_their_bounds(void **state) {
    (void)state;
    judge(&float_format);
}

static void doubles_keep_their_bounds(void **state) {
    (void)state;
    judge(&double_format);
}

int main(int count, char **arguments) {
    verbose = count > 1;
    if (verbose)
        rounds = (int)strtol(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_keep_their_bounds),
        cmocka_unit_test(floats_keep_their_bounds),
        cmocka_unit_test(doubles_keep_their_bounds),
    };
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
