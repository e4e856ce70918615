/* The benchmarks. They use only the public API. */
#ifndef CLI_BENCH_SUITE_H
#define CLI_BENCH_SUITE_H

#include "cli/bench/statistics.h"

#include <yoke/yoke.h>

/* The smallest has room for the applications' grids and bodies. */
enum { BENCH_SMALLEST_ARRAY = 64 << 10 };

/* Where a benchmark runs: a queue over one device, or over all of them. */
typedef struct bench_station {
    yoke_runtime *runtime;
    yoke_device *device; /* The first. */
    yoke_queue *queue;
    yoke_program *program;
    bool runs_kernels;
    yoke_type real;
    size_t chain_bytes;
    size_t array_size; /* Bytes in each array of the stream benchmarks. */
    bool size_was_given;
} bench_station;

/* An `array_size` of 0 chooses one that exceeds the caches and fits. The caller closes the station,
 * also after a failure. */
yoke_status bench_station_open(yoke_runtime *runtime, yoke_device *const *devices, size_t count,
                               size_t array_size, bench_station *station);
void bench_station_close(bench_station *station);

typedef struct bench_job bench_job;

/* `prepare` gives YOKE_ERROR_UNSUPPORTED, with the reason, to be skipped. `step` need not wait. */
typedef struct bench_method {
    yoke_status (*prepare)(bench_job *job);
    yoke_status (*step)(bench_job *job);
    yoke_status (*verify)(bench_job *job);
} bench_method;

typedef enum bench_variant {
    BENCH_PLAIN,
    BENCH_COPY,
    BENCH_MUL,
    BENCH_ADD,
    BENCH_TRIAD,
    BENCH_DOT,
    BENCH_SUM,
    BENCH_FP32,
    BENCH_FP64,
    BENCH_WAITING,
    BENCH_UPLOAD,
    BENCH_DOWNLOAD,
    BENCH_PINNED_UPLOAD,
    BENCH_PINNED_DOWNLOAD,
    BENCH_BOTH_WAYS
} bench_variant;

typedef enum bench_scope {
    BENCH_EACH,      /* On each device. */
    BENCH_EACH_SIZE, /* On each device, at several sizes. */
    BENCH_EACH_PAIR,
    BENCH_AT_ONCE,   /* Each device runs its own, all at the same time. */
    BENCH_SPLIT,     /* On one queue over all devices. */
    BENCH_FOR_A_TIME /* The burn-in, which has no method and runs only if it is asked for. */
} bench_scope;

typedef struct bench_case {
    const char *name;
    const char *group;
    const char *unit; /* "us" and "ns" are times; any other is work in a second. */
    const bench_method *method;
    bench_variant variant;
    bench_scope scope;
    const char *meaning;
} bench_case;

/* Ends with a NULL name. */
extern const bench_case bench_cases[];

bool bench_is_time(const char *unit);

extern const bench_method bench_stream, bench_reduction, bench_peak, bench_launch, bench_transfer,
    bench_latency, bench_both_ways, bench_peer, bench_heat, bench_nbody;

/* One benchmark on one station. bench_job_clear releases whatever it holds. */
struct bench_job {
    const bench_station *on;
    const bench_station *peer; /* Where the bytes go, for BENCH_EACH_PAIR. */
    const bench_method *method;
    bench_variant variant;
    size_t size;           /* Bytes in an array; `prepare` sets what it really uses, or 0. */
    size_t count;          /* Items. */
    double work;           /* Of one step, in the unit times seconds; for a time, in us per unit. */
    uint64_t steps;        /* Made so far. */
    uint64_t moved_before; /* The runtime's count of bytes moved, before the first step. */
    yoke_kernel *kernels[2];
    yoke_buffer *buffers[3];
    void *memory; /* From malloc. */
    void *pinned;
};

void bench_job_clear(bench_job *job);

/* Both take the next free place in the job. A new buffer holds bytes that no result has. */
yoke_status bench_add_kernel(bench_job *job, const bench_station *station, const char *name);
yoke_status bench_add_buffer(bench_job *job, size_t size);

/* Scrambles an index, as the kernels do. */
static inline uint32_t bench_pattern(size_t index) {
    const uint32_t bits = (uint32_t)index * 2654435761U;
    return bits ^ (bits >> 15);
}

/* YOKE_ERROR_CHECK unless `value` is within `tolerance` of `expected`. */
yoke_status bench_check_value(double value, double expected, double tolerance, size_t index);

/* The same for each of the buffer's first `count` items. */
yoke_status bench_check_buffer(const bench_job *job, yoke_buffer *buffer, yoke_type type,
                               size_t count, double (*expected)(const bench_job *job, size_t index),
                               double tolerance);

typedef struct bench_timing {
    size_t repeats; /* The fewest samples. */
    double sample_seconds;
    double max_seconds; /* After this long no more are taken than those. */
    double tolerance;   /* The difference that the figures are to be good enough to show. */
} bench_timing;

typedef struct bench_samples {
    double values[BENCH_MAX_REPEATS];
    size_t count;
} bench_samples;

/* Whether the samples, which took `seconds`, are too few or too noisy to stop. */
bool bench_needs_more(const bench_samples *samples, bench_timing timing, double seconds);

/* Warms the prepared jobs up, runs them together until it has enough samples, and gives their
 * summed work in a second each time. */
yoke_status bench_measure(bench_job *jobs, size_t count, bench_timing timing, bench_samples *rates);

#endif
