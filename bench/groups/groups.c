/* Unchanged kernels on Yoke, against the same kernels in CUDA C: as they were written, and as the
 * best of all hand-made forms and groups.
 *
 *     groups            the comparison
 *     groups --few      only what tuning costs a program of few launches
 *     groups --sweep    the time of each of Yoke's forms in each group */
#include "bench/groups/sweep.h"

#include <ftw.h>
#include <math.h>
#include <string.h>

enum { FEW_LAUNCHES = 40, BATCH = 10, ROUNDS = 3, LONGEST_TUNING_SECONDS = 25 };

typedef enum figure {
    BY_HAND,       /* The best hand-made form, over plain CUDA in habitual groups. */
    UNTUNED,       /* Over plain CUDA in its best group. */
    FEW_WAITING,   /* A first run of few launches that waits for each, over one without tuning. */
    FEW_AT_ONCE,   /* The same, if it submits them all first. */
    TUNED,         /* Over the best hand-made form. */
    NEXT_RUN,      /* Likewise. */
    OVER_HABITUAL, /* Tuned, over plain CUDA in habitual groups. */
    FIGURE_COUNT
} figure;

typedef struct result {
    sweep_winners winners;
    double ratios[FIGURE_COUNT];
    uint32_t digest;
    size_t launches; /* Until the search ended. */
    size_t untuned_group[3];
    yk_group_choice tuned;
} result;

static result results[CASE_COUNT];
static char cache[4096];

/* 256 threads: 32x8 in a plane and 32x4x2 in a volume. Short rows are taken whole. */
static baseline_launch habitual(size_t index) {
    static const size_t groups[][3] = {{256, 1, 1}, {32, 8, 1}, {32, 4, 2}};
    const yoke_range *range = &cases[index].range;
    baseline_launch launch = {index, .group = {range->global[0], 64, 1}};
    if (range->global[0] >= groups[1][0])
        memcpy(launch.group, groups[range->dimensions - 1], sizeof launch.group);
    return launch;
}

/* Yoke's time over the baseline's, in alternating batches. */
static double ratio_to(const session *run, baseline_launch baseline) {
    double ratios[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++) {
        const double theirs = session_time_baseline(run, baseline, BATCH);
        ratios[i] = session_time(run, baseline.kernel, BATCH) / theirs;
    }
    return bench_median(ratios, ROUNDS);
}

static void measure_untuned(const session *off, size_t index) {
    result *found = &results[index];
    found->digest = session_digest(off, index);
    found->winners = sweep_baseline(off, index);
    found->ratios[BY_HAND] = session_time_baseline(off, found->winners.by_hand, BATCH) /
                             session_time_baseline(off, habitual(index), BATCH);
    found->ratios[UNTUNED] = ratio_to(off, found->winners.plain);
    memcpy(found->untuned_group, session_choice(off, index).group, sizeof found->untuned_group);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void remove_from_cache(const char *folder) {
    char path[sizeof cache + 16];
    snprintf(path, sizeof path, "%s/%s", cache, folder);
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void open_session(session *run, yoke_tuning tuning) {
    if (session_open(run, cache, tuning))
        return;
    printf("# skipped: %s\n", yoke_last_error());
    remove_from_cache("");
    exit(BENCH_SKIPPED);
}

static double time_few(const session *run, size_t index, bool waiting) {
    double seconds = 0;
    for (int i = 0; i < (waiting ? FEW_LAUNCHES : 1); i++)
        seconds += session_time(run, index, waiting ? 1 : FEW_LAUNCHES);
    return seconds;
}

/* Both runs are new, since a kernel's first launch costs more with or without tuning. */
static void measure_few(figure which) {
    session off;
    session on;
    remove_from_cache("timings");
    open_session(&off, YOKE_TUNING_OFF);
    open_session(&on, YOKE_TUNING_ON);
    for (size_t i = 0; i < CASE_COUNT; i++) {
        const double untuned = time_few(&off, i, which == FEW_WAITING);
        results[i].ratios[which] = time_few(&on, i, which == FEW_WAITING) / untuned;
    }
    BENCH_OK(yoke_close(on.runtime));
    BENCH_OK(yoke_close(off.runtime));
}

/* The kernels take turns, as in a time loop, while their forms are built. */
static void tune(const session *run) {
    const double start = bench_seconds();
    bool done[CASE_COUNT] = {0};
    for (size_t left = CASE_COUNT; left && bench_seconds() - start < LONGEST_TUNING_SECONDS;) {
        for (size_t i = 0; i < CASE_COUNT; i++) {
            if (done[i])
                continue;
            session_time(run, i, BATCH);
            results[i].launches += BATCH;
            done[i] = session_choice(run, i).lasting;
            left -= done[i];
        }
    }
    printf("# tuning all kernels together took %.1f s\n", bench_seconds() - start);
}

/* Returns false if a form changed a bit. */
static bool measure_tuned(figure which) {
    session run;
    bool same = true;
    open_session(&run, YOKE_TUNING_ON);
    if (which == TUNED)
        tune(&run);
    for (size_t i = 0; i < CASE_COUNT; i++) {
        result *found = &results[i];
        /* A stored form is loaded in the background, from the first launch on. */
        session_time(&run, i, BATCH);
        found->ratios[which] = ratio_to(&run, found->winners.by_hand);
        if (which == TUNED) {
            found->ratios[OVER_HABITUAL] = ratio_to(&run, habitual(i));
            found->tuned = session_choice(&run, i);
        }
        if (session_digest(&run, i) != found->digest) {
            printf("# the tuned %s CHANGES THE RESULT\n", cases[i].name);
            same = false;
        }
    }
    BENCH_OK(yoke_close(run.runtime));
    return same;
}

static void print_launch(yk_layout layout, const size_t group[3]) {
    char text[96];
    snprintf(text, sizeof text, "%u%sx%ux%u in %zux%zux%zu", yk_layout_items(layout, 0),
             layout.spread ? "s" : "", yk_layout_items(layout, 1), yk_layout_items(layout, 2),
             group[0], group[1], group[2]);
    printf(" %-19s", text);
}

static void print_baseline(baseline_launch launch) {
    const baseline_form form = baseline_forms[launch.form];
    yk_layout layout = {.spread = form.apart};
    layout.items[form.axis] = (uint8_t)form.items;
    print_launch(layout, launch.group);
}

static void print_table(void) {
    printf("%-18s %7s %7s %7s %7s %7s %7s %7s %8s %-19s %-19s %-19s %s\n", "kernel", "by hand",
           "untuned", "40 wait", "40 once", "tuned", "next", "/habit", "launches", "best plain",
           "untuned", "best by hand", "tuned");
    for (size_t i = 0; i < CASE_COUNT; i++) {
        const result *found = &results[i];
        printf("%-18s", cases[i].name);
        for (figure which = 0; which < FIGURE_COUNT; which++)
            printf(" %7.3f", found->ratios[which]);
        printf(" %8zu", found->launches);
        print_baseline(found->winners.plain);
        print_launch((yk_layout){0}, found->untuned_group);
        print_baseline(found->winners.by_hand);
        print_launch(found->tuned.layout, found->tuned.group);
        printf("\n");
    }
}

/* A target of 0 is none. */
static void report(figure which, const char *what, const char *baseline, double mean_target,
                   double worst_target) {
    double logarithms = 0;
    double worst = 0;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        logarithms += log(results[i].ratios[which]);
        worst = fmax(worst, results[i].ratios[which]);
    }
    char text[128];
    snprintf(text, sizeof text, "%s: geometric mean of %d kernels", what, CASE_COUNT);
    bench_report(text, baseline, "times", exp(logarithms / CASE_COUNT), 1,
                 mean_target > 0 ? BENCH_AT_MOST : BENCH_NO_TARGET, mean_target);
    snprintf(text, sizeof text, "%s: worst of %d kernels", what, CASE_COUNT);
    bench_report(text, baseline, "times", worst, 1,
                 worst_target > 0 ? BENCH_AT_MOST : BENCH_NO_TARGET, worst_target);
}

static void compare_few(void) {
    measure_few(FEW_AT_ONCE);
    measure_few(FEW_WAITING);
    report(FEW_WAITING, "40 launches, each awaited", "YOKE_TUNING=off", 1.03, 0);
    report(FEW_AT_ONCE, "40 launches at once", "YOKE_TUNING=off", 1.03, 0);
}

static bool compare(const session *off) {
    for (size_t i = 0; i < CASE_COUNT; i++)
        measure_untuned(off, i);
    compare_few();
    remove_from_cache("timings");
    bool same = measure_tuned(TUNED);
    same &= measure_tuned(NEXT_RUN);
    print_table();
    report(TUNED, "tuned", "best hand-made CUDA form", 0, 1.05);
    report(NEXT_RUN, "the next run", "best hand-made CUDA form", 0, 1.05);
    report(OVER_HABITUAL, "tuned", "plain CUDA in habitual groups", 0.70, 0);
    report(BY_HAND, "best hand-made CUDA form", "plain CUDA in habitual groups", 0, 0);
    report(UNTUNED, "untuned", "plain CUDA in its best group", 1.06, 1.3);
    return same;
}

/* The baseline is swept while the forms are built. */
static bool sweep(const session *off) {
    for (size_t i = 0; i < CASE_COUNT; i++)
        sweep_ask_for_forms(off, i);
    for (size_t i = 0; i < CASE_COUNT; i++) {
        const sweep_winners winners = sweep_baseline(off, i);
        const baseline_launch launches[] = {habitual(i), winners.plain, winners.by_hand};
        printf("# CUDA C: %-18s", cases[i].name);
        for (size_t k = 0; k < sizeof launches / sizeof *launches; k++) {
            print_baseline(launches[k]);
            printf(" %6.1f", session_time_baseline(off, launches[k], 2 * BATCH) * 1e6);
        }
        printf("\n");
        fflush(stdout);
    }
    yk_programs_await_forms(off->runtime->programs);
    bool same = true;
    for (size_t i = 0; i < CASE_COUNT; i++)
        same &= sweep_forms(off, i);
    return same;
}

int main(int count, char **arguments) {
    const bool sweeps = count == 2 && strcmp(arguments[1], "--sweep") == 0;
    const bool few = count == 2 && strcmp(arguments[1], "--few") == 0;
    if (count > 1 && !sweeps && !few) {
        fputs("usage: groups [--few | --sweep]\n", stderr);
        return 2;
    }
    const char *folder = getenv("TMPDIR");
    snprintf(cache, sizeof cache, "%s/yoke-groups-XXXXXX", folder ? folder : "/tmp");
    if (!mkdtemp(cache)) {
        perror(cache);
        return 1;
    }
    session off;
    open_session(&off, YOKE_TUNING_OFF);
    bool same = true;
    if (few)
        compare_few();
    else
        same = sweeps ? sweep(&off) : compare(&off);
    BENCH_OK(yoke_close(off.runtime));
    remove_from_cache("");
    return !same;
}
