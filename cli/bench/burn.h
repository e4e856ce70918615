/* The burn-in: all devices under full load for a set time, checked and watched throughout. */
#ifndef CLI_BENCH_BURN_H
#define CLI_BENCH_BURN_H

#include "backends/sensors/sensors.h"
#include "cli/bench/results.h"
#include "cli/bench/suite.h"

enum { BURN_MOST_POINTS = 120 };

/* The load on one device. A step is arithmetic in each precision, then a pass over one slice of
 * memory. The kernels count their own wrong results, so the load never pauses for a check. */
typedef struct burn_load {
    bench_job job;
    yoke_kernel *wide; /* NULL without fp64. */
    size_t slices;
    yoke_event *timed[2]; /* The arithmetic and the pass of a batch's last step. */
} burn_load;

typedef struct burn_errors {
    uint32_t arithmetic, memory;
} burn_errors;

/* The caller clears the load, also after a failure. */
yoke_status burn_load_prepare(const bench_station *station, burn_load *load);
void burn_load_clear(burn_load *load);

yoke_status burn_load_submit(burn_load *load, size_t steps);

/* Waits. The rates are those of the last step, on the device's own clock; the errors are all so
 * far. */
yoke_status burn_load_collect(burn_load *load, double *gflops, double *gb_per_second,
                              burn_errors *errors);

/* Checks the last pass on the host, which a device that does nothing cannot fool. */
yoke_status burn_load_verify(const burn_load *load);

/* One stretch of the run: its best rates, lowest clock, and highest temperature and power. */
typedef struct burn_point {
    double seconds;
    double gflops, gb_per_second;
    yk_reading reading;
} burn_point;

typedef struct burn_record {
    burn_point points[BURN_MOST_POINTS];
    size_t count;
    size_t memory_size;
    burn_errors errors;
    double first_error_seconds;
    const char *sensors; /* The library, or NULL. */
    char no_sensors[BENCH_LABEL_SIZE];
} burn_record;

/* Fails with YOKE_ERROR_CHECK if the record shows wrong results or throttling. */
yoke_status burn_judge(const burn_record *record, double tolerance);

/* The "burn_in" of a result. */
json_t *burn_record_to_json(const burn_record *record);

/* Appends a result for each station that is open. */
void bench_burn_in(const bench_station *stations, size_t count, double seconds, bench_timing timing,
                   json_t **results);

/* "fell 2%; 1755 to 1980 MHz, up to 71 C and 690 W" for a "burn_in". */
const char *bench_burn_text(const json_t *burn, char text[BENCH_LABEL_SIZE]);

#endif
