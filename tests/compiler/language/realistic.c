/* Kernels in the styles of real codes give, on every device, what plain C gives. */
#include "core/base/error.h"
#include "tests/compiler/language/trial.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef struct example {
    const char *file, *kernel;
    void (*check)(yoke_queue *queue, yoke_kernel *kernel);
} example;

static void fill(float *values, size_t count, uint64_t seed) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(test_random(&seed) % 2001) / 1000 - 1;
}

static void assert_near(double found, double expected, double tolerance) {
    if (!(fabs(found - expected) <= tolerance))
        fail_msg("%g is not within %g of %g", found, tolerance, expected);
}

#define BUFFER_OF(array) trial_buffer(queue, array, sizeof(array))

static void check_product(yoke_queue *queue, yoke_kernel *kernel) {
    enum { N = 48 };
    static float a[N * N], b[N * N], c[N * N];
    fill(a, YK_COUNT(a), 1);
    fill(b, YK_COUNT(b), 2);
    yoke_buffer *result = trial_buffer(queue, NULL, sizeof c);
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range2(N, N), yoke_reads(BUFFER_OF(a)),
                          yoke_reads(BUFFER_OF(b)), yoke_overwrites(result), yoke_int(N)));
    assert_ok(yoke_read(queue, result, 0, c, sizeof c));
    for (size_t i = 0; i < YK_COUNT(c); i++) {
        double sum = 0;
        for (size_t k = 0; k < N; k++)
            sum += (double)a[i / N * N + k] * b[k * N + i % N];
        assert_near(c[i], sum, 1e-4);
    }
}

static void check_forces(yoke_queue *queue, yoke_kernel *kernel) {
    enum { ATOMS = 331, NEIGHBOURS = 12 };
    static float position[4 * ATOMS], force[4 * ATOMS];
    static int32_t list[NEIGHBOURS * ATOMS];
    const struct {
        float cutoff_squared, repulsion, attraction;
        int32_t neighbours;
    } potential = {30, 48, 24, NEIGHBOURS};
    fill(position, YK_COUNT(position), 3);
    for (size_t i = 0; i < ATOMS; i++)
        position[4 * i] = (float)i;
    for (size_t i = 0; i < YK_COUNT(list); i++)
        list[i] = (int32_t)((i + i / ATOMS + 1) % ATOMS);
    yoke_buffer *result = trial_buffer(queue, NULL, sizeof force);
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(ATOMS), yoke_overwrites(result),
                          yoke_reads(BUFFER_OF(position)), yoke_reads(BUFFER_OF(list)),
                          yoke_value(&potential, sizeof potential)));
    assert_ok(yoke_read(queue, result, 0, force, sizeof force));
    for (size_t i = 0; i < YK_COUNT(force); i++) {
        double sum = 0;
        for (size_t j = 0; j < NEIGHBOURS; j++) {
            const float *here = position + i / 4 * 4;
            const float *there = position + 4 * (size_t)list[j * ATOMS + i / 4];
            const double r2 = pow(here[0] - (double)there[0], 2) +
                              pow(here[1] - (double)there[1], 2) +
                              pow(here[2] - (double)there[2], 2);
            const double inverse6 = r2 < 30 ? pow(r2, -3) : 0;
            sum += i % 4 == 3 ? inverse6 * (inverse6 - 1)
                              : (here[i % 4] - there[i % 4]) * inverse6 * (48 * inverse6 - 24) / r2;
        }
        assert_near(force[i], sum, 1e-3);
    }
}

static void check_sparse(yoke_queue *queue, yoke_kernel *kernel) {
    enum { ROWS = 96, LONGEST = 30 };
    static float values[ROWS * LONGEST], x[ROWS], y[ROWS];
    static int32_t columns[ROWS * LONGEST], starts[ROWS + 1];
    uint64_t seed = 4;
    fill(values, YK_COUNT(values), 5);
    fill(x, ROWS, 6);
    for (size_t i = 0; i < YK_COUNT(columns); i++)
        columns[i] = (int32_t)(test_random(&seed) % ROWS);
    for (size_t row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + (int32_t)(test_random(&seed) % LONGEST);
    yoke_buffer *result = trial_buffer(queue, NULL, sizeof y);
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_with_group(yoke_range1(8 * ROWS), 128, 1, 1),
                          yoke_reads(BUFFER_OF(values)), yoke_reads(BUFFER_OF(columns)),
                          yoke_reads(BUFFER_OF(starts)), yoke_reads(BUFFER_OF(x)),
                          yoke_overwrites(result), yoke_local(128 * sizeof(float))));
    assert_ok(yoke_read(queue, result, 0, y, sizeof y));
    for (size_t row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int32_t j = starts[row]; j < starts[row + 1]; j++)
            sum += (double)values[j] * x[columns[j]];
        assert_near(y[row], sum, 1e-4);
    }
}

static void check_butterfly(yoke_queue *queue, yoke_kernel *kernel) {
    enum { PASSES = 7, POINTS = 1 << PASSES };
    float signal[2 * POINTS], spectrum[2 * POINTS];
    fill(signal, YK_COUNT(signal), 7);
    yoke_buffer *const buffers[] = {BUFFER_OF(signal), BUFFER_OF(signal)};
    for (int pass = 0; pass < PASSES; pass++)
        assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(POINTS / 2), yoke_reads(buffers[pass % 2]),
                              yoke_overwrites(buffers[1 - pass % 2]), yoke_int(pass)));
    assert_ok(yoke_read(queue, buffers[PASSES % 2], 0, spectrum, sizeof spectrum));
    for (size_t k = 0; k < POINTS; k++) {
        double complex sum = 0;
        for (size_t j = 0; j < POINTS; j++)
            sum += (signal[2 * j] + I * signal[2 * j + 1]) *
                   cexp(-2 * M_PI * I * (double)(j * k) / POINTS);
        assert_near(spectrum[2 * k], creal(sum), 1e-4);
        assert_near(spectrum[2 * k + 1], cimag(sum), 1e-4);
    }
}

static void check_histogram(yoke_queue *queue, yoke_kernel *kernel) {
    static uint8_t bytes[40004];
    uint32_t expected[256] = {0}, found[256];
    uint64_t seed = 8;
    for (size_t i = 0; i < sizeof bytes; i++)
        expected[bytes[i] = (uint8_t)test_random(&seed)]++;
    yoke_buffer *totals = trial_buffer(queue, NULL, sizeof found);
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(1200), yoke_reads(BUFFER_OF(bytes)),
                          yoke_uint(sizeof bytes / 4), yoke_updates(totals)));
    assert_ok(yoke_read(queue, totals, 0, found, sizeof found));
    assert_memory_equal(found, expected, sizeof found);
}

static void check_scan(yoke_queue *queue, yoke_kernel *kernel) {
    enum { GROUP = 256, STRETCH = 4 * GROUP };
    static uint32_t in[3 * STRETCH], out[3 * STRETCH];
    uint64_t seed = 9;
    for (size_t i = 0; i < YK_COUNT(in); i++)
        in[i] = (uint32_t)test_random(&seed);
    yoke_buffer *result = trial_buffer(queue, NULL, sizeof out);
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_with_group(yoke_range1(3 * GROUP), GROUP, 1, 1),
                          yoke_reads(BUFFER_OF(in)), yoke_overwrites(result),
                          yoke_local(2 * sizeof *in * GROUP)));
    assert_ok(yoke_read(queue, result, 0, out, sizeof out));
    for (size_t i = 0; i < YK_COUNT(in); i++)
        assert_int_equal(out[i], i % STRETCH ? out[i - 1] + in[i - 1] : 0);
}

static void gives_what_plain_c_gives(void **state) {
    const example *one = *state;
    char *source = trial_read(one->file);
    yoke_program *program = trial_program(source, &(yoke_program_options){.name = one->file});
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, one->kernel, &kernel));
    for (size_t q = 0; q < trial_queue_count; q++)
        one->check(trial_queues[q], kernel);
    trial_build_elsewhere(program);
    free(source);
}

#define EXAMPLE(name, file, kernel)                                                                \
    {                                                                                              \
        name "_gives_what_plain_c_gives", gives_what_plain_c_gives, NULL, NULL, &(example) {       \
            "realistic/" #file ".cl", kernel, check_##file                                         \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        EXAMPLE("a_tiled_product", product, "product"),
        EXAMPLE("lennard_jones", forces, "forces"),
        EXAMPLE("a_sparse_product", sparse, "sparse"),
        EXAMPLE("a_fourier_transform", butterfly, "butterfly"),
        EXAMPLE("a_histogram", histogram, "histogram"),
        EXAMPLE("a_scan", scan, "scan_uint"),
    };
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
