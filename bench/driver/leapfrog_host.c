/* Leapfrog on the host: its four launches beside one kernel that is fused by hand. */
#include "bench/driver/leapfrog.h"

enum { COUNT = 1 << 23, STEPS = 5, ROUNDS = 15 };

/* Long enough for tuning, and for what Yoke compiles in the background. */
static const double warm_up_seconds = 3;

static yoke_kernel *fused;

static void run_fused(const leapfrog *system, int steps) {
    for (int step = 0; step < steps; step++)
        BENCH_OK(YOKE_LAUNCH(
            system->queue, fused, yoke_range1(system->count), yoke_uses(system->arrays[POSITION]),
            yoke_uses(system->arrays[VELOCITY]), yoke_uses(system->arrays[ACCELERATION]),
            yoke_double(LEAPFROG_DT), yoke_double(LEAPFROG_STIFFNESS)));
    BENCH_OK(yoke_queue_wait(system->queue));
}

int main(void) {
    void (*const ways[])(const leapfrog *, int) = {leapfrog_run, run_fused};
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "host", NULL, &queue));
    yoke_program *program = steps_program(queue);
    BENCH_OK(yoke_kernel_create(program, "leapfrog", &fused));
    const leapfrog system = leapfrog_create(queue, program, COUNT);
    for (const double start = bench_seconds(); bench_seconds() < start + warm_up_seconds;) {
        for (size_t way = 0; way < 2; way++)
            ways[way](&system, STEPS);
    }
    double samples[2][ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t way = 0; way < 2; way++) {
            leapfrog_reset(&system);
            const double start = bench_seconds();
            ways[way](&system, STEPS);
            samples[way][round] = (bench_seconds() - start) * 1e3 / STEPS;
            leapfrog_check(leapfrog_last_position(&system), STEPS);
        }
    }
    bench_report("host: leapfrog in four launches, 2^23 doubles", "one kernel fused by hand", "ms",
                 bench_median(samples[0], ROUNDS), bench_median(samples[1], ROUNDS), BENCH_AT_MOST,
                 1.2);
    BENCH_OK(yoke_close(runtime));
    return 0;
}
