#include "bench/groups/session.h"

#include "scheduler/route/choice.h"

#include <math.h>

enum { ELEMENTS = 1 << 26, DIGEST_ITEMS = 1 << 18 };

static const char kernels[] = {
#include "kernels.cl.inc"
};
static const char applications[] = {
#include "applications.cl.inc"
};
static const char digest[] = {
#include "digest.cl.inc"
};

const bench_case cases[CASE_COUNT] = {
#define CASE(name, dimensions, x, y, z) {#name, {dimensions, {x, y, z}, {0}, {0}}},
#include "cases.def"
#undef CASE
};

static void launch(const session *run, yoke_kernel *kernel, yoke_range range,
                   const yoke_command_options *options) {
    yoke_argument arguments[ARRAY_COUNT + 3];
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        arguments[i] = yoke_pointer(run->arrays[i]);
    for (size_t d = 0; d < 3; d++)
        arguments[ARRAY_COUNT + d] = yoke_int((int)range.global[d]);
    BENCH_OK(yoke_launch(run->queue, kernel, range, arguments, ARRAY_COUNT + 3, options));
}

static void load_kernels(session *run) {
    static char source[sizeof kernels + sizeof applications + sizeof digest];
    snprintf(source, sizeof source, "%s%s%s", kernels, applications, digest);
    yoke_device *device = yoke_queue_device(run->queue, 0);
    yoke_program *program = NULL;
    const yoke_program_options options = {.size = sizeof options, .flags = YOKE_PROGRAM_DEFERRED};
    BENCH_OK(yoke_program_create(run->runtime, source, &options, &program));
    BENCH_OK(yoke_program_build(program, yoke_device_target(device), NULL));
    BENCH_OK(yoke_kernel_create(program, "initialise", &run->initialise));
    BENCH_OK(yoke_kernel_create(program, "digest", &run->digest));
    for (size_t i = 0; i < CASE_COUNT; i++) {
        BENCH_OK(yoke_kernel_create(program, cases[i].name, &run->kernels[i]));
        BENCH_OK(yoke_kernel_query(run->kernels[i], device,
                                   &(yoke_kernel_info){.size = sizeof(yoke_kernel_info)}));
    }
}

bool session_open(session *run, const char *cache, yoke_tuning tuning) {
    static const size_t sizes[] = {sizeof(float), sizeof(float), sizeof(double), sizeof(double),
                                   sizeof(int)};
    const yoke_options options = {
        .size = sizeof options, .tuning = tuning, .cache_directory = cache};
    BENCH_OK(yoke_open(&options, &run->runtime));
    if (yoke_queue_create(run->runtime, "cuda:0", NULL, &run->queue))
        return false;
    load_kernels(run);
    yoke_device *device = yoke_queue_device(run->queue, 0);
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        BENCH_OK(yoke_malloc(device, YOKE_POINTER_DEVICE, ELEMENTS * sizes[i], &run->arrays[i]));
    BENCH_OK(yoke_malloc(device, YOKE_POINTER_DEVICE, sizeof(uint32_t), &run->sum));
    launch(run, run->initialise, yoke_range1(ELEMENTS), NULL);
    BENCH_OK(yoke_queue_wait(run->queue));
    return true;
}

void session_launch(const session *run, size_t index, const size_t *group,
                    const yoke_command_options *options) {
    const yoke_range range = cases[index].range;
    launch(run, run->kernels[index],
           group ? yoke_with_group(range, group[0], group[1], group[2]) : range, options);
}

double session_time(const session *run, size_t index, int launches) {
    const double start = bench_seconds();
    for (int i = 0; i < launches; i++)
        session_launch(run, index, NULL, NULL);
    BENCH_OK(yoke_queue_wait(run->queue));
    return (bench_seconds() - start) / launches;
}

double session_time_baseline(const session *run, baseline_launch launch, int launches) {
    memcpy(launch.arrays, run->arrays, sizeof launch.arrays);
    memcpy(launch.count, cases[launch.kernel].range.global, sizeof launch.count);
    const double start = bench_seconds();
    return baseline_run(&launch, launches) ? (bench_seconds() - start) / launches : HUGE_VAL;
}

uint32_t session_digest(const session *run, size_t index) {
    uint32_t sum = 0;
    const yoke_location total = yoke_at_pointer(run->sum);
    launch(run, run->initialise, yoke_range1(ELEMENTS), NULL);
    session_launch(run, index, NULL, NULL);
    BENCH_OK(yoke_fill(run->queue, total, &sum, sizeof sum, sizeof sum, NULL));
    BENCH_OK(YOKE_LAUNCH(run->queue, run->digest, yoke_range1(DIGEST_ITEMS),
                         yoke_pointer(run->arrays[0]), yoke_pointer(run->arrays[2]),
                         yoke_pointer(run->sum)));
    BENCH_OK(yoke_copy(run->queue, yoke_at_pointer(&sum), total, sizeof sum, NULL));
    BENCH_OK(yoke_queue_wait(run->queue));
    return sum;
}

yk_group_choice session_choice(const session *run, size_t index) {
    const yk_kernel_state *state = yk_kernel_get_slot(run->kernels[index])->state;
    yk_group_choice choice;
    yk_lock(state->scheduler);
    yk_choose_launch(state->latest, yk_first_worker(state->scheduler, state->latest->workers), true,
                     &choice);
    yk_unlock(state->scheduler);
    return choice;
}
