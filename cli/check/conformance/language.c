/* The kernel language means the same on every device. */
#include "cli/check/conformance/trial.h"

#include <math.h>

typedef struct particle {
    int8_t tag;
    int64_t wide;
    float weights[3];
    int16_t last;
} particle;

static void structs_have_the_hosts_layout(trial *t) {
    static const particle given = {-3, (int64_t)1 << 40, {1, 2, 3}, 0};
    static const int32_t table[] = {10, 20, 30, 40};
    static const int64_t added[] = {20, 60, 150, 280};
    yoke_buffer *out = trial_buffer(t, 4 * sizeof given, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_LANGUAGE, "structs"), yoke_range1(4),
                   yoke_updates(out), yoke_value(&given, sizeof given), yoke_float(2),
                   yoke_reads(trial_buffer(t, sizeof table, table))));
    const particle *found = trial_read(t, out);
    for (size_t i = 0; i < 4; i++) {
        EQUAL((int64_t)found[i].tag, -3);
        EQUAL(found[i].wide, given.wide + added[i]);
        EXPECT(found[i].weights[0] == 34 && found[i].weights[2] == 3);
        EQUAL(found[i].last, sizeof given);
    }
}

static void a_struct_or_typedef_of_the_wrong_size_or_type_is_refused(trial *t) {
    static const char bytes[sizeof(particle)];
    yoke_kernel *kernel = trial_kernel(t, SOURCE_LANGUAGE, "structs");
    yoke_buffer *out = trial_buffer(t, sizeof bytes, NULL);
    yoke_buffer *table = trial_buffer(t, 16, NULL);
    FAILS(YOKE_LAUNCH(t->queue, kernel, yoke_range1(1), yoke_updates(out), yoke_value(bytes, 24),
                      yoke_float(2), yoke_reads(table)),
          YOKE_ERROR_ARGUMENT);
    MENTIONS("24");
    MENTIONS("%zu", sizeof bytes);
    FAILS(YOKE_LAUNCH(t->queue, kernel, yoke_range1(1), yoke_updates(out),
                      yoke_value(bytes, sizeof bytes), yoke_int(2), yoke_reads(table)),
          YOKE_ERROR_ARGUMENT);
    MENTIONS("float");
    CONTAINS(out, bytes);
}

/* The bounds are OpenCL's, in units of the last place. */
static void mathematics_is_as_accurate_as_opencl_asks(trial *t) {
    enum { ITEMS = 200 };
    static const struct {
        const char *name;
        double bound;
    } functions[] = {{"sqrt", 3}, {"sin", 4},        {"exp", 3},  {"log", 3},
                     {"pow", 16}, {"division", 2.5}, {"fmin", 0}, {"clamp", 0}};
    float in[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        in[i] = 0.01F + 0.037F * (float)i;
    yoke_buffer *out = trial_buffer(t, COUNT(functions) * sizeof in, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_LANGUAGE, "mathematics"), yoke_range1(ITEMS),
                   yoke_overwrites(out), yoke_reads(trial_buffer(t, sizeof in, in))));
    const float *found = trial_read(t, out);
    for (size_t i = 0; i < ITEMS; i++) {
        const double x = in[i];
        const double exact[] = {sqrt(x),
                                sin(x),
                                exp(x),
                                log(x),
                                pow(x, 1.5),
                                1 / x,
                                fmin(floor(x), 2),
                                fmin(fmax(x, 0.5), 1.5)};
        for (size_t f = 0; f < COUNT(functions); f++, found++) {
            const double unit = exact[f] == 0 ? 0 : ldexp(1, ilogb(exact[f]) - 23);
            if (!(fabs(*found - exact[f]) <= functions[f].bound * unit))
                trial_fail(t, HERE, "%s of %.9g is %.9g, not %.9g", functions[f].name, x, *found,
                           exact[f]);
        }
    }
}

static void vectors_shifts_and_conversions_follow_opencl(trial *t) {
    static const int32_t in[] = {33, -5, 200};
    static const int32_t given[] = {1, 20, 300, 4000};
    static const int32_t expected[] = {1234, 2, 16, -56, 1, -10, 255, 0x3F800000, 4020, 18};
    yoke_buffer *out = trial_buffer(t, sizeof expected, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_LANGUAGE, "traps"), yoke_range1(1),
                   yoke_overwrites(out), yoke_reads(trial_buffer(t, sizeof in, in)),
                   yoke_value(given, sizeof given)));
    CONTAINS(out, expected);
}

static void atomics_lose_no_update(trial *t) {
    enum { ITEMS = 31 * 101 };
    static const int32_t expected[] = {ITEMS * (ITEMS - 1) / 2, ITEMS - 1, INT32_MAX, 1, 1};
    static const float half = ITEMS * 0.5F;
    yoke_buffer *integers = trial_buffer(t, sizeof expected, NULL);
    yoke_buffer *sum = trial_buffer(t, sizeof half, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_LANGUAGE, "atomics"), yoke_range1(ITEMS),
                   yoke_updates(integers), yoke_updates(sum)));
    CONTAINS(integers, expected);
    CONTAINS(sum, &half);
}

/* Every result is exact in double, and none in float. */
static void doubles_keep_their_precision(trial *t) {
    enum { ITEMS = 1001 };
    const double total = ITEMS * (1 + 0x1p-30);
    double *model = trial_memory(t, ITEMS * sizeof *model);
    for (size_t i = 0; i < ITEMS; i++)
        model[i] = (double)i + 1;
    yoke_buffer *values = trial_buffer(t, ITEMS * sizeof *model, model);
    yoke_buffer *sum = trial_buffer(t, sizeof total, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_DOUBLES, "doubles"), yoke_range1(ITEMS),
                   yoke_updates(values), yoke_updates(sum), yoke_double(1 + 0x1p-35)));
    for (size_t i = 0; i < ITEMS; i++)
        model[i] = model[i] * (1 + 0x1p-35) + (double)i;
    CONTAINS(values, model);
    CONTAINS(sum, &total);
}

const conformance_case language_cases[] = {
    CASE(structs_have_the_hosts_layout, NEEDS_KERNELS),
    CASE(a_struct_or_typedef_of_the_wrong_size_or_type_is_refused, NEEDS_KERNELS),
    CASE(mathematics_is_as_accurate_as_opencl_asks, NEEDS_KERNELS),
    CASE(vectors_shifts_and_conversions_follow_opencl, NEEDS_KERNELS),
    CASE(atomics_lose_no_update, NEEDS_KERNELS),
    CASE(doubles_keep_their_precision, NEEDS_KERNELS | NEEDS_FP64),
    {0}};
