#include "cli/bench/run.h"

#include "backends/sensors/peaks.h"
#include "cli/bench/burn.h"
#include "cli/bench/results.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/device/selector.h"

#include <unistd.h>

typedef struct session {
    yoke_runtime *runtime;
    const bench_plan *plan;
    yoke_device *devices[YOKE_MAX_DEVICES];
    bench_station stations[YOKE_MAX_DEVICES]; /* Without a program if it did not open. */
    size_t count;
    json_t *results;
} session;

static void show_progress(const char *device, const char *benchmark) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s%s%s", device, *device ? ": " : "", benchmark);
}

static yoke_status prepare_measure_verify(bench_job *jobs, size_t count, bench_timing timing,
                                          bench_samples *rates) {
    for (size_t i = 0; i < count; i++)
        YK_TRY(jobs[i].method->prepare(&jobs[i]));
    YK_TRY(bench_measure(jobs, count, timing, rates));
    for (size_t i = 0; i < count; i++) {
        const yoke_status status = jobs[i].method->verify(&jobs[i]);
        YK_TRY(count > 1 ? yk_within(status, "%s", yoke_device_id(jobs[i].on->device)) : status);
    }
    return YOKE_SUCCESS;
}

/* Arrays that fit the cache are not held to the memory's limit. */
static double peak_of(const bench_case *what, const bench_job *job) {
    const yk_peaks peaks = yk_peaks_of(yoke_device_target(job->on->device));
    const uint64_t cache = yoke_device_get_properties(job->on->device)->global_mem_cache_size;
    if (what->scope != BENCH_EACH)
        return 0;
    if (what->method == &bench_peak)
        return what->variant == BENCH_FP64 ? peaks.fp64_gflops : peaks.fp32_gflops;
    const bool streams = what->method == &bench_stream || what->method == &bench_reduction;
    return streams && job->size >= 2 * cache ? peaks.memory_gb_per_second : 0;
}

static void run_jobs(session *run, const bench_case *what, const char *device, bench_job *jobs,
                     size_t count) {
    show_progress(device, what->name);
    for (size_t i = 0; i < count; i++) {
        jobs[i].method = what->method;
        jobs[i].variant = what->variant;
    }
    bench_samples samples = {0};
    const yoke_status status = prepare_measure_verify(jobs, count, run->plan->timing, &samples);
    const double peak = status ? 0 : peak_of(what, jobs);
    const bool is_time = bench_is_time(what->unit);
    for (size_t i = 0; is_time && i < samples.count; i++)
        samples.values[i] = 1e6 / samples.values[i];
    const bench_result result = {
        .device = device,
        .peer = jobs->peer ? yoke_device_id(jobs->peer->device) : NULL,
        .benchmark = what->name,
        .size = jobs->size,
        .unit = what->unit,
        .lower_is_better = is_time,
        .status = bench_status_of(status),
        .peak = peak,
        .message = status ? yoke_last_error() : NULL,
    };
    cli_json_append(&run->results,
                    bench_result_to_json(&result, samples.values, status ? 0 : samples.count));
    for (size_t i = 0; i < count; i++)
        bench_job_clear(&jobs[i]);
}

static void run_on_station(session *run, const bench_case *what, const bench_station *station) {
    const char *id = yoke_device_id(station->device);
    const size_t largest = station->array_size;
    for (size_t size = what->scope == BENCH_EACH_SIZE ? BENCH_SMALLEST_ARRAY : largest;;
         size *= 4) {
        run_jobs(run, what, id, &(bench_job){.on = station, .size = YK_MIN(size, largest)}, 1);
        if (size >= largest)
            return;
    }
}

static void run_on_pairs(session *run, const bench_case *what) {
    for (const bench_station *from = run->stations; from < run->stations + run->count; from++) {
        for (const bench_station *to = run->stations; to < run->stations + run->count; to++) {
            bench_job job = {
                .on = from, .peer = to, .size = YK_MIN(from->array_size, to->array_size)};
            if (from != to && from->program && to->program)
                run_jobs(run, what, yoke_device_id(from->device), &job, 1);
        }
    }
}

static bool open_station(session *run, const char *name, yoke_device *const *devices, size_t count,
                         bench_station *station) {
    if (!bench_station_open(run->runtime, devices, count, run->plan->array_size, station))
        return true;
    const bench_result result = {.device = name,
                                 .benchmark = "open",
                                 .unit = "",
                                 .status = BENCH_FAILED,
                                 .message = yoke_last_error()};
    cli_json_append(&run->results, bench_result_to_json(&result, NULL, 0));
    bench_station_close(station);
    return false;
}

static void run_together(session *run, const bench_case *what) {
    bench_job jobs[YOKE_MAX_DEVICES];
    yoke_device *devices[YOKE_MAX_DEVICES];
    size_t count = 0;
    for (const bench_station *station = run->stations; station < run->stations + run->count;
         station++) {
        if (station->program && station->runs_kernels) {
            devices[count] = station->device;
            jobs[count++] = (bench_job){.on = station, .size = station->array_size};
        }
    }
    bench_station all;
    if (count > 1 && what->scope == BENCH_AT_ONCE) {
        run_jobs(run, what, BENCH_ALL_DEVICES, jobs, count);
    } else if (count > 1 && open_station(run, BENCH_ALL_DEVICES, devices, count, &all)) {
        run_jobs(run, what, BENCH_ALL_DEVICES, &(bench_job){.on = &all, .size = all.array_size}, 1);
        bench_station_close(&all);
    }
}

static bool is_chosen(const session *run, const bench_case *what) {
    return run->plan->chosen >> (what - bench_cases) & 1;
}

static void run_all(session *run) {
    for (size_t i = 0; i < run->count; i++) {
        if (!open_station(run, yoke_device_id(run->devices[i]), &run->devices[i], 1,
                          &run->stations[i]))
            continue;
        for (const bench_case *what = bench_cases; what->name; what++)
            if (is_chosen(run, what) && what->scope <= BENCH_EACH_SIZE)
                run_on_station(run, what, &run->stations[i]);
        yoke_trim(run->runtime);
    }
    for (const bench_case *what = bench_cases; what->name; what++) {
        if (is_chosen(run, what) && what->scope == BENCH_EACH_PAIR)
            run_on_pairs(run, what);
        else if (is_chosen(run, what) &&
                 (what->scope == BENCH_AT_ONCE || what->scope == BENCH_SPLIT))
            run_together(run, what);
    }
    if (run->plan->burn_in_seconds > 0) {
        yoke_trim(run->runtime);
        bench_burn_in(run->stations, run->count, run->plan->burn_in_seconds, run->plan->timing,
                      &run->results);
    }
    for (size_t i = 0; i < run->count; i++)
        bench_station_close(&run->stations[i]);
    show_progress("", "");
}

/* Under a launcher every selector means this rank's share. */
static yoke_status select_share(session *run) {
    const char *text = run->plan->selector;
    char ranked[YOKE_MAX_SELECTOR_SIZE + sizeof "rank:"];
    if (text) {
        yk_selector selector;
        YK_TRY(yk_selector_parse(text, &selector));
        snprintf(ranked, sizeof ranked, "%s%s", selector.per_rank ? "" : "rank:", text);
        yk_selector_clear(&selector);
    }
    return yoke_select(run->runtime, text ? ranked : NULL, run->devices, YOKE_MAX_DEVICES,
                       &run->count);
}

static yoke_status choose_devices(session *run, bool launched) {
    YK_TRY(launched ? select_share(run)
                    : yk_select_unshared(run->runtime, run->plan->selector, run->devices,
                                         YOKE_MAX_DEVICES, &run->count));
    if (run->count > YOKE_MAX_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%zu devices match, and the limit is %d", run->count,
                         YOKE_MAX_DEVICES);
    size_t simulated = 0;
    for (size_t i = 0; i < run->count; i++)
        simulated += yoke_target_has(yoke_device_target(run->devices[i]), "stated_speed");
    if (simulated && simulated < run->count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "simulated and real devices cannot be timed in one "
                                              "run, because they have different clocks");
    return YOKE_SUCCESS;
}

yoke_status bench_run(yoke_runtime *runtime, const bench_plan *plan, json_t **document) {
    bool launched = false;
    int local_rank = 0;
    YK_TRY(runtime->ranks.local_rank(runtime, &launched, &local_rank));
    session run = {.runtime = runtime, .plan = plan};
    YK_TRY(choose_devices(&run, launched));
    run.results = json_array();
    run_all(&run);
    *document = bench_document_create(runtime, launched ? local_rank : -1, run.devices, run.count);
    cli_json_put(document, "results", run.results);
    return *document ? YOKE_SUCCESS : yk_out_of_memory();
}
