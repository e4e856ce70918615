/* Yoke's work-group sizes against the best of an exhaustive sweep of the same kernels in CUDA C.
 * With --sweep it also prints every time of the sweep. */
#include "bench/groups/baseline.h"
#include "bench/ratio.h"

#include <ftw.h>
#include <math.h>
#include <string.h>

enum {
    ELEMENTS = 1 << 26,
    WARP = 32,
    LARGEST = 1024,
    TUNING_LAUNCHES = 40,
    BATCH = 10,
    ROUNDS = 3
};

static const char source[] = {
#include "kernels.cl.inc"
};

typedef struct bench_case {
    const char *name;
    yoke_range range;
} bench_case;

static const bench_case cases[] = {
#define CASE(name, dimensions, x, y, z) {#name, {dimensions, {x, y, z}, {0}, {0}}},
#include "cases.def"
#undef CASE
};

enum { CASE_COUNT = sizeof cases / sizeof *cases };

typedef enum method {
    FIXED_32,
    FIXED_256,
    OCCUPANCY,
    UNTUNED,
    TUNED,       /* The program waits for each launch. */
    TUNED_BLIND, /* It submits all of them first, so no report guides the search. */
    NEXT_RUN,
    METHOD_COUNT
} method;

static const char *const method_names[] = {"32",    "256",         "occupancy", "untuned",
                                           "tuned", "tuned blind", "next run"};

typedef struct result {
    size_t best[3];
    double best_seconds;
    double ratios[METHOD_COUNT];
    size_t groups[METHOD_COUNT][3];
} result;

/* One run of a program: a runtime with its arrays, on which the baseline also works. */
typedef struct session {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_device *device;
    yoke_program *program;
    void *arrays[ARRAY_COUNT];
} session;

static void launch(const session *run, yoke_kernel *kernel, yoke_range range) {
    void *const *arrays = run->arrays;
    BENCH_OK(YOKE_LAUNCH(run->queue, kernel, range, yoke_pointer(arrays[0]),
                         yoke_pointer(arrays[1]), yoke_pointer(arrays[2]), yoke_pointer(arrays[3]),
                         yoke_pointer(arrays[4]), yoke_int((int)range.global[0]),
                         yoke_int((int)range.global[1]), yoke_int((int)range.global[2])));
}

static bool session_open(session *run, const char *cache, yoke_tuning tuning) {
    static const size_t sizes[] = {sizeof(float), sizeof(float), sizeof(double), sizeof(double),
                                   sizeof(int)};
    const yoke_options options = {
        .size = sizeof options, .tuning = tuning, .cache_directory = cache};
    BENCH_OK(yoke_open(&options, &run->runtime));
    if (yoke_queue_create(run->runtime, "cuda:0", NULL, &run->queue))
        return false;
    run->device = yoke_queue_device(run->queue, 0);
    BENCH_OK(yoke_program_create(run->runtime, source, NULL, &run->program));
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        BENCH_OK(
            yoke_malloc(run->device, YOKE_POINTER_DEVICE, ELEMENTS * sizes[i], &run->arrays[i]));
    yoke_kernel *initialise = NULL;
    BENCH_OK(yoke_kernel_create(run->program, "initialise", &initialise));
    launch(run, initialise, yoke_range1(ELEMENTS));
    BENCH_OK(yoke_queue_wait(run->queue));
    return true;
}

/* The seconds of one launch; infinite if CUDA refuses the group. */
static double time_baseline(const session *run, size_t index, const size_t group[3], int launches) {
    baseline_launch call = {.kernel = index};
    memcpy(call.arrays, run->arrays, sizeof call.arrays);
    memcpy(call.count, cases[index].range.global, sizeof call.count);
    memcpy(call.group, group, sizeof call.group);
    const double start = bench_seconds();
    return baseline_run(&call, launches) ? (bench_seconds() - start) / launches : HUGE_VAL;
}

static double steady_baseline(const session *run, size_t index, const size_t group[3]) {
    double seconds[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++)
        seconds[i] = time_baseline(run, index, group, BATCH);
    return bench_median(seconds, ROUNDS);
}

static void try_group(const session *run, size_t index, const size_t group[3], bool print,
                      result *found) {
    double seconds = time_baseline(run, index, group, 1);
    if (seconds < 1.3 * found->best_seconds)
        seconds = steady_baseline(run, index, group);
    if (print && isfinite(seconds))
        printf("sweep\t%s\t%zu %zu %zu %.1f\n", cases[index].name, group[0], group[1], group[2],
               seconds * 1e6);
    if (seconds < found->best_seconds) {
        found->best_seconds = seconds;
        memcpy(found->best, group, sizeof found->best);
    }
}

/* On a line, every multiple of a warp; else every shape whose sides are powers of two, or whose
 * rows are the range's own. */
static void sweep(const session *run, size_t index, bool print, result *found) {
    const yoke_range *range = &cases[index].range;
    found->best_seconds = HUGE_VAL;
    time_baseline(run, index, (const size_t[]){WARP, 1, 1}, 1);
    for (size_t x = LARGEST; x > 0; x--) {
        if (range->dimensions == 1 ? x % WARP != 0 : (x & (x - 1)) && x != range->global[0])
            continue;
        for (size_t y = 1; y <= range->global[1] && x * y <= LARGEST; y *= 2) {
            for (size_t z = 1; z <= range->global[2] && x * y * z <= LARGEST; z *= 2) {
                if (x * y * z >= WARP)
                    try_group(run, index, (const size_t[]){x, y, z}, print, found);
            }
        }
    }
}

/* Along x, as such code is usually written; a row that is too short for that is filled along y. */
static void time_fixed(const session *run, size_t index, method which, size_t size, result *found) {
    const size_t row = cases[index].range.global[0];
    size_t *group = found->groups[which];
    group[0] = row < WARP ? row : size;
    group[1] = size / group[0];
    group[2] = 1;
    found->ratios[which] =
        steady_baseline(run, index, group) / steady_baseline(run, index, found->best);
}

static double time_yoke(const session *run, yoke_kernel *kernel, yoke_range range) {
    const double start = bench_seconds();
    for (size_t i = 0; i < BATCH; i++)
        launch(run, kernel, range);
    BENCH_OK(yoke_queue_wait(run->queue));
    return (bench_seconds() - start) / BATCH;
}

static void measure(const session *run, size_t index, method which, result *found) {
    const yoke_range range = cases[index].range;
    yoke_kernel *kernel = NULL;
    BENCH_OK(yoke_kernel_create(run->program, cases[index].name, &kernel));
    for (size_t i = 0; (which == TUNED || which == TUNED_BLIND) && i < TUNING_LAUNCHES; i++) {
        launch(run, kernel, range);
        if (which == TUNED || i + 1 == TUNING_LAUNCHES)
            BENCH_OK(yoke_queue_wait(run->queue));
    }
    BENCH_OK(yoke_group_size(kernel, run->device, range, found->groups[which], NULL));
    /* Only the launches that come first count, since the later ones would be tuned further. */
    const size_t rounds = which == UNTUNED ? ROUNDS : 1;
    double ratios[ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        const double best = steady_baseline(run, index, found->best);
        ratios[i] = time_yoke(run, kernel, range) / best;
    }
    found->ratios[which] = bench_median(ratios, rounds);
    yoke_kernel_release(kernel);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static bool run_method(const char *cache, method which, bool print, result *results) {
    session run;
    char timings[4200];
    snprintf(timings, sizeof timings, "%s/timings", cache);
    if (which != NEXT_RUN)
        remove_tree(timings);
    const bool opened =
        session_open(&run, cache, which == UNTUNED ? YOKE_TUNING_OFF : YOKE_TUNING_ON);
    if (!opened)
        printf("# skipped: %s\n", yoke_last_error());
    for (size_t i = 0; opened && i < CASE_COUNT; i++) {
        if (which == UNTUNED) {
            sweep(&run, i, print, &results[i]);
            time_fixed(&run, i, FIXED_32, 32, &results[i]);
            time_fixed(&run, i, FIXED_256, 256, &results[i]);
            time_fixed(&run, i, OCCUPANCY, baseline_advised_size(i), &results[i]);
        }
        measure(&run, i, which, &results[i]);
    }
    BENCH_OK(yoke_close(run.runtime));
    return opened;
}

static void print_group(const size_t group[3]) {
    char text[64];
    snprintf(text, sizeof text, "%zux%zux%zu", group[0], group[1], group[2]);
    printf(" %-9s", text);
}

static void print_table(const result *results) {
    printf("Time over the best of the sweep\n%-18s %-9s %6s", "kernel", "best", "us");
    for (method which = 0; which < METHOD_COUNT; which++)
        printf(which < UNTUNED ? " %9s" : "  %-15s", method_names[which]);
    for (size_t i = 0; i < CASE_COUNT; i++) {
        printf("\n%-18s", cases[i].name);
        print_group(results[i].best);
        printf(" %6.0f", results[i].best_seconds * 1e6);
        for (method which = 0; which < METHOD_COUNT; which++) {
            const double ratio = results[i].ratios[which];
            if (!isfinite(ratio))
                printf(" %9s", "refused");
            else
                printf(which < UNTUNED ? " %9.2f" : "  %.3f", ratio);
            if (which >= UNTUNED)
                print_group(results[i].groups[which]);
        }
    }
    printf("\n");
}

static void report(const result *results, method which) {
    double logarithms = 0;
    double worst = 0;
    size_t count = 0;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        if (!isfinite(results[i].ratios[which]))
            continue;
        logarithms += log(results[i].ratios[which]);
        worst = fmax(worst, results[i].ratios[which]);
        count++;
    }
    char what[128];
    snprintf(what, sizeof what, "group size, %s: %s of %zu kernels", method_names[which],
             which > UNTUNED ? "worst" : "geometric mean", count);
    bench_report(what, "best of a sweep in CUDA C", "times",
                 which > UNTUNED ? worst : exp(logarithms / (double)count), 1,
                 which < UNTUNED ? BENCH_NO_TARGET : BENCH_AT_MOST, which > UNTUNED ? 1.05 : 1.15);
}

int main(int count, char **arguments) {
    static const method order[] = {UNTUNED, TUNED_BLIND, TUNED, NEXT_RUN};
    static result results[CASE_COUNT];
    const bool print = count > 1 && strcmp(arguments[1], "--sweep") == 0;
    char cache[4096];
    const char *folder = getenv("TMPDIR");
    snprintf(cache, sizeof cache, "%s/yoke-groups-XXXXXX", folder ? folder : "/tmp");
    if (!mkdtemp(cache)) {
        perror(cache);
        return 1;
    }
    bool ran = true;
    for (size_t i = 0; ran && i < sizeof order / sizeof *order; i++)
        ran = run_method(cache, order[i], print, results);
    remove_tree(cache);
    if (!ran)
        return BENCH_SKIPPED;
    print_table(results);
    for (method which = 0; which < METHOD_COUNT; which++)
        report(results, which);
    return 0;
}
