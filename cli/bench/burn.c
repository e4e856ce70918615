/* The burn-in's loop. In each round every device gets a batch, and its sensors are read while that
 * runs. */
#include "cli/bench/burn.h"

#include "core/base/error.h"
#include "core/base/process.h"

#include <math.h>
#include <unistd.h>

/* Long enough that the pause between two rounds does not let a device cool. */
enum { SAMPLES_IN_ROUND = 5, MOST_STEPS_IN_ROUND = 1000 };

typedef struct burner {
    burn_load load;
    size_t batch;
    yk_sensors sensors;
    yk_reading reading;
    burn_record record;
    size_t stretch; /* The one that the record's last point stands for. */
    yoke_status status;
    char message[BENCH_LABEL_SIZE];
} burner;

static void note_status(burner *one, yoke_status status) {
    if (!status || one->status)
        return;
    one->status = status;
    snprintf(one->message, sizeof one->message, "%s", yoke_last_error());
}

static double seconds_since(uint64_t start_ns) {
    return (double)(yk_now_ns() - start_ns) * 1e-9;
}

/* The first two steps build the kernels and take the memory; the third is timed. */
static yoke_status start(const bench_station *station, double round_seconds, burner *one) {
    YK_TRY(burn_load_prepare(station, &one->load));
    if (yk_sensors_open(yoke_device_get_properties(station->device), &one->sensors))
        snprintf(one->record.no_sensors, sizeof one->record.no_sensors, "%s", yoke_last_error());
    one->record.memory_size = one->load.job.size;
    one->record.sensors = one->sensors.library;
    YK_TRY(burn_load_submit(&one->load, 2));
    YK_TRY(yoke_queue_wait(station->queue));
    const uint64_t begun = yk_now_ns();
    YK_TRY(burn_load_submit(&one->load, 1));
    YK_TRY(yoke_queue_wait(station->queue));
    one->batch = (size_t)fmax(1, fmin(round_seconds / seconds_since(begun), MOST_STEPS_IN_ROUND));
    return YOKE_SUCCESS;
}

static void merge(burn_point *into, const burn_point *point) {
    const yk_reading was = into->reading;
    const yk_reading now = point->reading;
    into->seconds = point->seconds;
    into->gflops = fmax(into->gflops, point->gflops);
    into->gb_per_second = fmax(into->gb_per_second, point->gb_per_second);
    into->reading = (yk_reading){.clock_mhz = was.clock_mhz > 0 && now.clock_mhz > 0
                                                  ? fmin(was.clock_mhz, now.clock_mhz)
                                                  : was.clock_mhz + now.clock_mhz,
                                 .celsius = fmax(was.celsius, now.celsius),
                                 .watts = fmax(was.watts, now.watts),
                                 .throttle = was.throttle | now.throttle};
}

static yoke_status collect(burner *one, uint64_t begun, double seconds) {
    burn_record *record = &one->record;
    const bool was_right = !record->errors.arithmetic && !record->errors.memory;
    burn_point point = {.reading = one->reading};
    YK_TRY(burn_load_collect(&one->load, &point.gflops, &point.gb_per_second, &record->errors));
    point.seconds = seconds_since(begun);
    if (was_right)
        record->first_error_seconds = point.seconds;
    const size_t stretch =
        YK_MIN((size_t)(point.seconds / seconds * BURN_MOST_POINTS), BURN_MOST_POINTS - 1);
    if (!record->count || stretch != one->stretch)
        record->count++;
    one->stretch = stretch;
    merge(&record->points[record->count - 1], &point);
    return YOKE_SUCCESS;
}

/* Returns whether any device is still running. */
static bool run_round(burner *all, size_t count, uint64_t begun, double seconds) {
    bool running = false;
    for (burner *one = all; one < all + count; one++)
        if (!one->status)
            note_status(one, burn_load_submit(&one->load, one->batch));
    for (burner *one = all; one < all + count; one++)
        if (!one->status && one->sensors.read)
            one->reading = one->sensors.read(&one->sensors);
    for (burner *one = all; one < all + count; one++) {
        if (!one->status)
            note_status(one, collect(one, begun, seconds));
        running |= !one->status;
    }
    return running;
}

static json_t *finish(burner *one, double tolerance) {
    if (!one->status)
        note_status(one, burn_judge(&one->record, tolerance));
    if (!one->status)
        note_status(one, burn_load_verify(&one->load));
    const bench_result result = {.device = yoke_device_id(one->load.job.on->device),
                                 .benchmark = "burn_in",
                                 .unit = "GFLOP/s",
                                 .status = bench_status_of(one->status),
                                 .message = one->status ? one->message : NULL};
    double samples[BURN_MOST_POINTS];
    for (size_t i = 0; i < one->record.count; i++)
        samples[i] = one->record.points[i].gflops;
    json_t *json = bench_result_to_json(&result, samples, one->status ? 0 : one->record.count);
    if (one->record.count)
        cli_json_put(&json, "burn_in", burn_record_to_json(&one->record));
    burn_load_clear(&one->load);
    return json;
}

void bench_burn_in(const bench_station *stations, size_t count, double seconds, bench_timing timing,
                   json_t **results) {
    burner *all = calloc(count, sizeof *all);
    if (!all) {
        cli_json_append(results, NULL);
        return;
    }
    size_t open = 0;
    for (const bench_station *station = stations; station < stations + count; station++) {
        if (!station->program)
            continue;
        burner *one = &all[open++];
        note_status(one, start(station, SAMPLES_IN_ROUND * timing.sample_seconds, one));
    }
    const uint64_t begun = yk_now_ns();
    while (run_round(all, open, begun, seconds) && seconds_since(begun) < seconds) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "\r\033[Kburn_in: %.0f s left", seconds - seconds_since(begun));
    }
    for (size_t i = 0; i < open; i++)
        cli_json_append(results, finish(&all[i], timing.tolerance));
    free(all);
}
