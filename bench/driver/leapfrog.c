#include "bench/driver/leapfrog.h"

#include <math.h>

static const char source[] = {
#include "steps.cl.inc"
};

yoke_program *steps_program(yoke_queue *queue) {
    yoke_program *program = NULL;
    BENCH_OK(yoke_program_create(yoke_queue_runtime(queue), source, NULL, &program));
    return program;
}

leapfrog leapfrog_create(yoke_queue *queue, yoke_program *program, size_t count) {
    leapfrog system = {.queue = queue, .count = count};
    BENCH_OK(yoke_kernel_create(program, "kick", &system.kick));
    BENCH_OK(yoke_kernel_create(program, "drift", &system.drift));
    BENCH_OK(yoke_kernel_create(program, "force", &system.force));
    for (size_t i = 0; i < ARRAYS; i++)
        BENCH_OK(yoke_buffer_create(yoke_queue_runtime(queue), count * sizeof(double),
                                    &system.arrays[i]));
    leapfrog_reset(&system);
    return system;
}

void leapfrog_release(const leapfrog *system) {
    for (size_t i = 0; i < ARRAYS; i++)
        yoke_buffer_release(system->arrays[i]);
}

void leapfrog_reset(const leapfrog *system) {
    static const double at_rest[ARRAYS] = {1, 0, -LEAPFROG_STIFFNESS};
    for (size_t i = 0; i < ARRAYS; i++)
        BENCH_OK(yoke_fill(system->queue, yoke_in_buffer(system->arrays[i], 0), &at_rest[i],
                           sizeof(double), system->count * sizeof(double), NULL));
    BENCH_OK(yoke_queue_wait(system->queue));
}

static void launch(const leapfrog *system, yoke_kernel *kernel, leapfrog_array to,
                   leapfrog_array from, double factor) {
    BENCH_OK(YOKE_LAUNCH(system->queue, kernel, yoke_range1(system->count),
                         yoke_uses(system->arrays[to]), yoke_uses(system->arrays[from]),
                         yoke_double(factor)));
}

void leapfrog_run(const leapfrog *system, int steps) {
    for (int step = 0; step < steps; step++) {
        launch(system, system->kick, VELOCITY, ACCELERATION, LEAPFROG_DT);
        launch(system, system->drift, POSITION, VELOCITY, LEAPFROG_DT);
        launch(system, system->force, ACCELERATION, POSITION, LEAPFROG_STIFFNESS);
        launch(system, system->kick, VELOCITY, ACCELERATION, LEAPFROG_DT);
    }
    BENCH_OK(yoke_queue_wait(system->queue));
}

double leapfrog_last_position(const leapfrog *system) {
    double position = 0;
    BENCH_OK(yoke_read(system->queue, system->arrays[POSITION],
                       (system->count - 1) * sizeof position, &position, sizeof position));
    return position;
}

/* The scheme's own solution, with its slightly higher frequency. */
void leapfrog_check(double position, int steps) {
    const double expected = cos(steps * 2 * asin(sqrt(LEAPFROG_STIFFNESS) * LEAPFROG_DT / 2));
    if (!(fabs(position - expected) < 1e-10))
        BENCH_OK(yoke_fail(YOKE_ERROR_CHECK, "an oscillator is at %.12g, not %.12g", position,
                           expected));
}
