/* What a device does during the burn-in. */
#include "cli/bench/burn.h"
#include "core/base/error.h"

enum { GPU_ITEMS_PER_UNIT = 8192, CPU_ITEMS_PER_UNIT = 256, STEPS = 4096 };
enum { SEEDS = 251 }; /* As in kernels.cl. */
enum { WORDS, FIRST_RESULTS, ERRORS };
enum { ARITHMETIC, MEMORY };

/* Half of a GPU's free memory, since a bad cell may be anywhere. */
static size_t count_slices(const bench_station *station) {
    const yoke_device_properties *about = yoke_device_get_properties(station->device);
    const yoke_target *target = yoke_device_target(station->device);
    bool unified = false;
    uint64_t size = 0;
    yoke_target_get_boolean(target, "host_unified_memory", &unified);
    if (station->size_was_given || unified || about->type == YOKE_DEVICE_CPU)
        return 1;
    if (yoke_device_free_memory(station->device, &size))
        size = about->global_mem_size / 2;
    size = YK_MIN(size / 2, about->max_mem_alloc_size_dev);
    if (yoke_target_has(target, "stated_speed")) /* A simulated device's memory is the host's. */
        size = YK_MIN(size, 4 * station->array_size);
    return YK_MAX(size / station->array_size, 1);
}

static size_t slice_words(const burn_load *load) {
    return load->job.on->array_size / sizeof(uint32_t[4]) * 4;
}

yoke_status burn_load_prepare(const bench_station *station, burn_load *load) {
    const yoke_device_properties *about = yoke_device_get_properties(station->device);
    *load = (burn_load){.job = {.on = station}, .slices = count_slices(station)};
    bench_job *job = &load->job;
    job->size = load->slices * slice_words(load) * sizeof(uint32_t);
    job->count = YK_MAX(about->max_compute_units, 1) *
                 (about->type == YOKE_DEVICE_CPU ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT);
    YK_TRY(bench_add_kernel(job, station, "burn_fp32"));
    YK_TRY(bench_add_kernel(job, station, "burn_memory"));
    if (about->fp64)
        YK_TRY(yoke_kernel_create(station->program, "burn_fp64", &load->wide));
    /* Buffers start as zeros, which is also what the first pass expects. */
    YK_TRY(yoke_buffer_create(station->runtime, job->size, &job->buffers[WORDS]));
    YK_TRY(yoke_buffer_create(station->runtime, sizeof(uint32_t[2][SEEDS]),
                              &job->buffers[FIRST_RESULTS]));
    return yoke_buffer_create(station->runtime, sizeof(burn_errors), &job->buffers[ERRORS]);
}

static void forget_times(burn_load *load) {
    for (size_t i = 0; i < YK_COUNT(load->timed); i++) {
        yoke_event_release(load->timed[i]);
        load->timed[i] = NULL;
    }
}

void burn_load_clear(burn_load *load) {
    forget_times(load);
    yoke_kernel_release(load->wide);
    bench_job_clear(&load->job);
}

/* The first step only records what later ones must repeat. Where fp64 is slow it would leave the
 * device cool, so it gets few steps. */
static yoke_status launch_arithmetic(const burn_load *load, yoke_kernel *kernel,
                                     const yoke_command_options *options) {
    const bench_job *job = &load->job;
    const bool wide = kernel == load->wide;
    const bool records = job->steps == 0;
    return YOKE_LAUNCH_WITH(
        job->on->queue, kernel, options, yoke_range1(records ? SEEDS : job->count),
        yoke_updates(job->buffers[FIRST_RESULTS]), yoke_updates(job->buffers[ERRORS]),
        yoke_uint(wide ? SEEDS : 0), yoke_int(wide ? STEPS / 16 : STEPS), yoke_int(records));
}

static yoke_status submit_step(burn_load *load, bool timed) {
    bench_job *job = &load->job;
    yoke_command_options options = {
        .size = sizeof options, .flags = YOKE_COMMAND_TIMED, .event = &load->timed[ARITHMETIC]};
    YK_TRY(launch_arithmetic(load, job->kernels[0], timed ? &options : NULL));
    if (load->wide)
        YK_TRY(launch_arithmetic(load, load->wide, NULL));
    options.event = &load->timed[MEMORY];
    const uint64_t step = job->steps++;
    return YOKE_LAUNCH_WITH(job->on->queue, job->kernels[1], timed ? &options : NULL,
                            yoke_range1(slice_words(load) / 4), yoke_updates(job->buffers[WORDS]),
                            yoke_updates(job->buffers[ERRORS]),
                            yoke_ulong(step % load->slices * (slice_words(load) / 4)),
                            yoke_uint((uint32_t)(step / load->slices)));
}

yoke_status burn_load_submit(burn_load *load, size_t steps) {
    forget_times(load);
    for (size_t i = 1; i <= steps; i++)
        YK_TRY(submit_step(load, i == steps));
    return YOKE_SUCCESS;
}

yoke_status burn_load_collect(burn_load *load, double *gflops, double *gb_per_second,
                              burn_errors *errors) {
    const bench_job *job = &load->job;
    double seconds[2] = {0};
    YK_TRY(yoke_read(job->on->queue, job->buffers[ERRORS], 0, errors, sizeof *errors));
    for (size_t i = 0; i < YK_COUNT(seconds); i++) {
        YK_TRY(yoke_event_duration(load->timed[i], &seconds[i]));
        if (seconds[i] <= 0)
            return yoke_fail(YOKE_ERROR_UNSUPPORTED, "it takes no time on the device's clock");
    }
    const size_t chains = job->on->chain_bytes / sizeof(float);
    *gflops = 2e-9 * (double)(job->count * chains) * STEPS / seconds[ARITHMETIC];
    *gb_per_second = 2e-9 * (double)(slice_words(load) * sizeof(uint32_t)) / seconds[MEMORY];
    return YOKE_SUCCESS;
}

/* The first slice, after as many passes as it has had. */
static double expected_word(const bench_job *job, size_t index) {
    const uint32_t word = (uint32_t)job->steps * (bench_pattern(index / 4) | 1);
    return index % 2 ? 0 - word : word;
}

yoke_status burn_load_verify(const burn_load *load) {
    bench_job first_slice = load->job;
    first_slice.steps = (load->job.steps + load->slices - 1) / load->slices;
    return bench_check_buffer(&first_slice, first_slice.buffers[WORDS], YOKE_TYPE_UINT,
                              slice_words(load), expected_word, 0);
}
