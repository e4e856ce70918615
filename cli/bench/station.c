#include "cli/bench/suite.h"
#include "core/base/error.h"

#include <stdio.h>

static const char source[] = {
#include "kernels.cl.inc"
};

/* A GPU needs a few independent sums for each work-item; a CPU needs a dozen vectors of them. */
enum { GPU_CHAIN_BYTES = 64, CPU_CHAIN_BYTES = 384 };

enum { MIB = 1 << 20 };

static size_t usual_array_size(const yoke_device_properties *about) {
    uint64_t size = (uint64_t)(about->type == YOKE_DEVICE_CPU ? 256 : 1024) * MIB;
    while (size < 4 * about->global_mem_cache_size)
        size *= 2;
    /* A power of two, so that devices of one model get the same although their memory differs. */
    while (size > MIB && ((about->global_mem_size && size > about->global_mem_size / 8) ||
                          (about->max_mem_alloc_size_dev && size > about->max_mem_alloc_size_dev)))
        size /= 2;
    return size;
}

/* Unrolling hides the cost of the peak kernels' loop. But GCC 13, which may build for a CPU that
 * has no compiler in a driver, then does not vectorise the sums. */
static const char *round_steps(const yoke_device *device) {
    const bool unrolls = yoke_device_get_properties(device)->type != YOKE_DEVICE_CPU ||
                         yoke_device_get_properties(device)->backend == YOKE_BACKEND_OPENCL;
    return unrolls ? "ROUND_STEPS=16" : "ROUND_STEPS=1";
}

static yoke_status create_program(bench_station *station) {
    char real[32];
    char chain_bytes[32];
    snprintf(real, sizeof real, "REAL=%s", yoke_type_name(station->real));
    snprintf(chain_bytes, sizeof chain_bytes, "CHAIN_BYTES=%zu", station->chain_bytes);
    const char *const defines[] = {real, chain_bytes, round_steps(station->device), "HAS_FP64"};
    const yoke_program_options options = {
        .size = sizeof options,
        .flags = YOKE_PROGRAM_DEFERRED,
        .name = "bench/kernels.cl",
        .defines = defines,
        .define_count = YK_COUNT(defines) - (station->real != YOKE_TYPE_DOUBLE),
    };
    return yoke_program_create(station->runtime, source, &options, &station->program);
}

yoke_status bench_station_open(yoke_runtime *runtime, yoke_device *const *devices, size_t count,
                               size_t array_size, bench_station *station) {
    const bool is_cpu = yoke_device_get_properties(devices[0])->type == YOKE_DEVICE_CPU;
    *station = (bench_station){.runtime = runtime,
                               .device = devices[0],
                               .runs_kernels = true,
                               .real = YOKE_TYPE_DOUBLE,
                               .chain_bytes = is_cpu ? CPU_CHAIN_BYTES : GPU_CHAIN_BYTES,
                               .array_size = array_size ? array_size : SIZE_MAX,
                               .size_was_given = array_size != 0};
    for (size_t i = 0; i < count; i++) {
        const yoke_device_properties *about = yoke_device_get_properties(devices[i]);
        station->runs_kernels &= about->portable_kernels;
        if (!about->fp64)
            station->real = YOKE_TYPE_FLOAT;
        if (!array_size)
            station->array_size = YK_MIN(station->array_size, usual_array_size(about));
    }
    const yoke_queue_options options = {
        .size = sizeof options, .devices = devices, .device_count = count};
    YK_TRY(yoke_queue_create(runtime, NULL, &options, &station->queue));
    return create_program(station);
}

void bench_station_close(bench_station *station) {
    yoke_program_release(station->program);
    yoke_queue_release(station->queue);
    station->program = NULL;
    station->queue = NULL;
}
