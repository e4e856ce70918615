/* What a burn-in saw, and whether the device passed. */
#include "cli/bench/burn.h"
#include "core/base/error.h"

#include <math.h>

/* A healthy GPU leaves its boost clock when it reaches its power limit, and loses up to this. */
#define USUAL_FALL 0.15

/* A fall must last for a part of the run: about a tenth, and at least three points. */
enum { PARTS = 10, FEWEST_POINTS_IN_PART = 3 };

typedef struct fall {
    double fraction;
    double seconds; /* When the slow part began. */
    const char *of;
} fall;

static void find_fall(const burn_record *record, bool of_memory, fall *worst) {
    const size_t parts = YK_MIN(PARTS, record->count / FEWEST_POINTS_IN_PART);
    double best = 0;
    for (size_t part = 0; part < parts; part++) {
        const burn_point *first = record->points + part * record->count / parts;
        const size_t count = record->points + (part + 1) * record->count / parts - first;
        double rates[BURN_MOST_POINTS];
        for (size_t i = 0; i < count; i++)
            rates[i] = of_memory ? first[i].gb_per_second : first[i].gflops;
        const double rate = bench_summarize(rates, count).median;
        best = fmax(best, rate);
        if (1 - rate / best > worst->fraction)
            *worst = (fall){1 - rate / best, first->seconds, of_memory ? "memory" : "arithmetic"};
    }
}

static fall worst_fall(const burn_record *record) {
    fall worst = {.of = ""};
    find_fall(record, false, &worst);
    find_fall(record, true, &worst);
    return worst;
}

yoke_status burn_judge(const burn_record *record, double tolerance) {
    if (record->errors.arithmetic || record->errors.memory)
        return yoke_fail(YOKE_ERROR_CHECK,
                         "wrong results: %u in arithmetic and %u in memory, the first after %.1f s",
                         record->errors.arithmetic, record->errors.memory,
                         record->first_error_seconds);
    for (const burn_point *point = record->points; point < record->points + record->count;
         point++) {
        if (point->reading.throttle & YK_THROTTLE_HEAT)
            return yoke_fail(YOKE_ERROR_CHECK, "throttled by heat after %.1f s, at %.0f C",
                             point->seconds, point->reading.celsius);
        if (point->reading.throttle & YK_THROTTLE_HARDWARE)
            return yoke_fail(YOKE_ERROR_CHECK,
                             "throttled by its power supply or its own protection after %.1f s",
                             point->seconds);
    }
    const fall worst = worst_fall(record);
    if (worst.fraction > fmax(USUAL_FALL, tolerance))
        return yoke_fail(YOKE_ERROR_CHECK, "throttled: the speed of %s fell by %.0f%% after %.1f s",
                         worst.of, 100 * worst.fraction, worst.seconds);
    return YOKE_SUCCESS;
}

static json_t *known(double value) {
    return value > 0 ? json_real(value) : json_null();
}

static json_t *point_to_json(const burn_point *point) {
    const yk_reading *reading = &point->reading;
    const char *throttle = reading->throttle & YK_THROTTLE_HEAT       ? "heat"
                           : reading->throttle & YK_THROTTLE_HARDWARE ? "hardware"
                           : reading->throttle & YK_THROTTLE_POWER    ? "power"
                                                                      : NULL;
    return json_pack("{sf sf sf so so so ss?}", "seconds", point->seconds, "gflops", point->gflops,
                     "gb_per_second", point->gb_per_second, "clock_mhz", known(reading->clock_mhz),
                     "celsius", known(reading->celsius), "watts", known(reading->watts), "throttle",
                     throttle);
}

json_t *burn_record_to_json(const burn_record *record) {
    json_t *timeline = json_array();
    for (size_t i = 0; i < record->count; i++)
        cli_json_append(&timeline, point_to_json(&record->points[i]));
    return json_pack("{sI sI sI sf ss? so? so}", "memory_size", (json_int_t)record->memory_size,
                     "arithmetic_errors", (json_int_t)record->errors.arithmetic, "memory_errors",
                     (json_int_t)record->errors.memory, "fall", worst_fall(record).fraction,
                     "sensors", record->sensors, "no_sensors",
                     record->sensors ? NULL : cli_json_text(record->no_sensors), "timeline",
                     timeline);
}

typedef struct extent {
    double least, most;
} extent;

static extent extent_of(const json_t *timeline, const char *key) {
    extent found = {INFINITY, 0};
    for (size_t i = 0; i < json_array_size(timeline); i++) {
        const double value = json_number_value(json_object_get(json_array_get(timeline, i), key));
        if (value > 0)
            found = (extent){fmin(found.least, value), fmax(found.most, value)};
    }
    return found;
}

const char *bench_burn_text(const json_t *burn, char text[BENCH_LABEL_SIZE]) {
    const json_t *timeline = json_object_get(burn, "timeline");
    const extent clock = extent_of(timeline, "clock_mhz");
    const extent heat = extent_of(timeline, "celsius");
    const extent power = extent_of(timeline, "watts");
    char parts[3][48] = {"", "", ""};
    if (clock.most > 0)
        snprintf(parts[0], sizeof parts[0], ", %.0f to %.0f MHz", clock.least, clock.most);
    if (heat.most > 0)
        snprintf(parts[1], sizeof parts[1], ", up to %.0f C", heat.most);
    if (power.most > 0)
        snprintf(parts[2], sizeof parts[2], ", up to %.0f W", power.most);
    const char *no_sensors = bench_text(burn, "no_sensors");
    snprintf(text, BENCH_LABEL_SIZE, "%.4g s, speed fell by %.3g%%%s%s%s%s%.200s",
             round(extent_of(timeline, "seconds").most),
             round(100 * json_number_value(json_object_get(burn, "fall"))), parts[0], parts[1],
             parts[2], *no_sensors ? "; no sensors: " : "", no_sensors);
    return text;
}
