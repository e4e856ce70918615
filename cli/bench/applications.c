/* Two small applications: heat conduction, and gravity between all pairs of bodies. */
#include "cli/bench/suite.h"
#include "core/base/error.h"

#include <math.h>
#include <stdlib.h>

/* The start is a standing wave, which keeps its shape and fades at a known rate. It is short enough
 * to fade by a fifth in one run of time steps, so that a missing step shows. */
enum { TIME_STEPS = 6, CELLS_PER_HALF_WAVE = 8, START = 0 };

static double wave_angle(const bench_job *job) {
    const size_t half_waves = job->count / CELLS_PER_HALF_WAVE;
    return M_PI * (double)half_waves / (double)(job->count - 1);
}

static yoke_status write_start(const bench_job *job, void *row) {
    const double *wave = job->memory;
    const size_t row_size = job->size / job->count;
    for (size_t y = 0; y < job->count; y++) {
        for (size_t x = 0; x < job->count; x++) {
            if (job->on->real == YOKE_TYPE_DOUBLE)
                ((double *)row)[x] = wave[x] * wave[y];
            else
                ((float *)row)[x] = (float)(wave[x] * wave[y]);
        }
        YK_TRY(yoke_write(job->on->queue, job->buffers[START], y * row_size, row, row_size));
    }
    return YOKE_SUCCESS;
}

/* `count` is the side, and `memory` the wave along it, followed by its factor after a run. */
static yoke_status prepare_heat(bench_job *job) {
    const size_t cell_size = yoke_type_size(job->on->real);
    job->count = (size_t)sqrt((double)job->size / 2 / (double)cell_size) / 32 * 32;
    job->size = job->count * job->count * cell_size;
    job->work = (double)(job->count * job->count) * TIME_STEPS * 1e-9;
    YK_TRY(bench_add_kernel(job, job->on, "heat"));
    for (size_t i = 0; i < YK_COUNT(job->buffers); i++)
        YK_TRY(bench_add_buffer(job, job->size));
    double *wave = job->memory = calloc(2 * job->count + 1, sizeof *wave);
    if (!wave)
        return yk_out_of_memory();
    for (size_t i = 1; i + 1 < job->count; i++)
        wave[i] = sin(wave_angle(job) * (double)i);
    wave[job->count] = pow((1 + cos(wave_angle(job))) / 2, TIME_STEPS);
    return write_start(job, wave + job->count + 1);
}

static yoke_status step_heat(bench_job *job) {
    const size_t row_size = job->size / job->count;
    yoke_buffer *now = job->buffers[START];
    for (int step = 0; step < TIME_STEPS; step++) {
        yoke_buffer *next = job->buffers[1 + step % 2];
        YK_TRY(YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range2(job->count, job->count),
                           yoke_sliced(yoke_overwrites(next), row_size, 0),
                           yoke_sliced(yoke_reads(now), row_size, 1),
                           yoke_uint((uint32_t)job->count)));
        now = next;
    }
    return YOKE_SUCCESS;
}

static double expected_temperature(const bench_job *job, size_t index) {
    const double *wave = job->memory;
    return wave[job->count] * wave[index % job->count] * wave[index / job->count];
}

static yoke_status verify_heat(bench_job *job) {
    return bench_check_buffer(job, job->buffers[1 + (TIME_STEPS - 1) % 2], job->on->real,
                              job->count * job->count, expected_temperature,
                              job->on->real == YOKE_TYPE_DOUBLE ? 1e-10 : 1e-5);
}

const bench_method bench_heat = {prepare_heat, step_heat, verify_heat};

/* Bodies that are SITES apart in the array are at the same place. So the host needs
 * the pull at only SITES places to check every body. */
enum { SITES = 251, GPU_BODIES_PER_UNIT = 1024, CPU_BODIES = 8192, BYTES_PER_BODY = 256 };
enum { BODIES = 0, PULLS = 1 };

static const float softening = 0.01F;

static float coordinate(size_t body, size_t axis) {
    return (float)(bench_pattern(3 * (body % SITES) + axis + 1) >> 16) / 65536;
}

static float mass(const bench_job *job, size_t body) {
    return (float)(1 + body % 3) / (float)(2 * job->count);
}

static yoke_status prepare_nbody(bench_job *job) {
    const yoke_device_properties *about = yoke_device_get_properties(job->on->device);
    const size_t usual = about->type == YOKE_DEVICE_CPU
                             ? CPU_BODIES
                             : YK_MAX(about->max_compute_units, 1) * GPU_BODIES_PER_UNIT;
    job->count = YK_MIN(usual, job->size / BYTES_PER_BODY);
    job->size = job->count * sizeof(float[4]);
    job->work = (double)job->count * (double)job->count * 1e-9;
    YK_TRY(bench_add_kernel(job, job->on, "nbody"));
    YK_TRY(bench_add_buffer(job, job->size));
    YK_TRY(bench_add_buffer(job, job->size));
    float *bodies = job->memory = malloc(job->size);
    if (!bodies)
        return yk_out_of_memory();
    for (size_t i = 0; i < 4 * job->count; i++)
        bodies[i] = i % 4 == 3 ? mass(job, i / 4) : coordinate(i / 4, i % 4);
    return yoke_write(job->on->queue, job->buffers[BODIES], 0, bodies, job->size);
}

static yoke_status step_nbody(bench_job *job) {
    return YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range1(job->count),
                       yoke_overwrites(job->buffers[PULLS]), yoke_reads(job->buffers[BODIES]),
                       yoke_int((int32_t)job->count), yoke_float(softening));
}

static void pull_at(size_t site, const double masses[SITES], float pull[4]) {
    double sum[3] = {0};
    for (size_t other = 0; other < SITES; other++) {
        double apart[3];
        double squared = softening;
        for (size_t axis = 0; axis < 3; axis++) {
            apart[axis] = (double)coordinate(other, axis) - coordinate(site, axis);
            squared += apart[axis] * apart[axis];
        }
        for (size_t axis = 0; axis < 3; axis++)
            sum[axis] += masses[other] * apart[axis] / (squared * sqrt(squared));
    }
    for (size_t axis = 0; axis < 4; axis++)
        pull[axis] = axis < 3 ? (float)sum[axis] : 0;
}

static double expected_pull(const bench_job *job, size_t index) {
    return ((const float *)job->memory)[index % ((size_t)4 * SITES)];
}

/* Pulls are about 1. The tolerance covers long sums in float and an approximate square root. */
static yoke_status verify_nbody(bench_job *job) {
    double masses[SITES] = {0};
    for (size_t i = 0; i < job->count; i++)
        masses[i % SITES] += mass(job, i);
    for (size_t site = 0; site < SITES; site++)
        pull_at(site, masses, (float *)job->memory + 4 * site);
    return bench_check_buffer(job, job->buffers[PULLS], YOKE_TYPE_FLOAT, 4 * job->count,
                              expected_pull, 1e-2);
}

const bench_method bench_nbody = {prepare_nbody, step_nbody, verify_nbody};
