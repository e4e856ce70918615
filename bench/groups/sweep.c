#include "bench/groups/sweep.h"

#include "scheduler/policy/tuning/walk.h"
#include "scheduler/scheduler.h"

#include <math.h>

enum { WARP = 32, LARGEST = 1024, MOST_GROUPS = 320, BATCH = 5, FINALISTS = 5, FINAL_BATCH = 20 };

/* A single time that is above the best by more than this is not worth repeating. */
static const double near_best = 1.08;

typedef struct group_list {
    size_t count;
    size_t items[MOST_GROUPS][3];
} group_list;

/* Every shape whose sides are powers of two, or whose rows are the range's own; with `fine`, on a
 * line, every multiple of a warp. In a volume, no group is a single warp. */
static group_list list_groups(const yoke_range *range, bool fine) {
    group_list list = {0};
    for (size_t x = LARGEST; x > 0; x--) {
        const bool power = !(x & (x - 1));
        if (!(power || (range->dimensions == 1 ? fine && x % WARP == 0 : x == range->global[0])))
            continue;
        for (size_t y = 1; y <= range->global[1] && x * y <= LARGEST; y *= 2) {
            for (size_t z = 1; z <= YK_MIN(range->global[2], 64U) && x * y * z <= LARGEST; z *= 2) {
                if (x * y * z >= (range->dimensions == 3 ? 2 * WARP : WARP) &&
                    x / 2 < range->global[0])
                    memcpy(list.items[list.count++], (size_t[]){x, y, z}, sizeof(size_t[3]));
            }
        }
    }
    return list;
}

/* The fastest so far, in order. */
typedef struct podium {
    baseline_launch launches[FINALISTS];
    double seconds[FINALISTS];
    size_t count;
} podium;

static void enter(podium *best, baseline_launch launch, double seconds) {
    size_t place = best->count;
    for (; place > 0 && seconds < best->seconds[place - 1]; place--) {
        if (place < FINALISTS) {
            best->launches[place] = best->launches[place - 1];
            best->seconds[place] = best->seconds[place - 1];
        }
    }
    if (place == FINALISTS)
        return;
    best->launches[place] = launch;
    best->seconds[place] = seconds;
    best->count += best->count < FINALISTS;
}

static baseline_launch hold_final(const session *run, const podium *best) {
    podium final = {0};
    for (size_t i = 0; i < best->count; i++)
        enter(&final, best->launches[i],
              session_time_baseline(run, best->launches[i], FINAL_BATCH));
    return final.launches[0];
}

sweep_winners sweep_baseline(const session *run, size_t index) {
    const group_list groups = list_groups(&cases[index].range, true);
    sweep_winners winners = {0};
    podium best = {0};
    double least_single = HUGE_VAL;
    for (size_t form = 0; form < BASELINE_FORMS; form++) {
        baseline_launch launch = {index, form, .group = {WARP, 1, 1}};
        session_time_baseline(run, launch, 1); /* This loads it. */
        for (size_t i = 0; i < groups.count; i++) {
            memcpy(launch.group, groups.items[i], sizeof launch.group);
            const double single = session_time_baseline(run, launch, 1);
            least_single = fmin(least_single, single);
            if (single < near_best * least_single)
                enter(&best, launch, session_time_baseline(run, launch, BATCH));
        }
        if (form == 0)
            winners.plain = hold_final(run, &best);
    }
    winners.by_hand = hold_final(run, &best);
    return winners;
}

/* clang-format off */
static const yk_layout layouts[] = {
    {{0, 0, 0}, 0}, {{2, 0, 0}, 0}, {{4, 0, 0}, 0}, {{8, 0, 0}, 0}, {{2, 0, 0}, 32}, {{4, 0, 0}, 32},
    {{4, 0, 0}, 8}, {{0, 2, 0}, 0}, {{0, 4, 0}, 0}, {{0, 8, 0}, 0}, {{2, 2, 0}, 0}, {{2, 4, 0}, 0},
    {{4, 2, 0}, 0}, {{4, 4, 0}, 0}, {{2, 4, 0}, 32}, {{0, 0, 2}, 0}, {{0, 0, 4}, 0}, {{0, 0, 8}, 0},
    {{0, 2, 2}, 0}, {{0, 2, 4}, 0}, {{2, 0, 2}, 0}, {{4, 0, 2}, 0}};
/* clang-format on */

static bool suits(const yk_layout *layout, size_t index) {
    const size_t dimensions = cases[index].range.dimensions;
    return (dimensions > 1 || !layout->items[1]) && (dimensions > 2 || !layout->items[2]);
}

static size_t force(const session *run, const yk_layout *layout) {
    return yk_timings_force(run->runtime->scheduler->timings, layout);
}

void sweep_ask_for_forms(const session *run, size_t index) {
    for (const yk_layout *layout = layouts; layout < layouts + YK_COUNT(layouts); layout++) {
        force(run, suits(layout, index) ? layout : NULL);
        session_time(run, index, 1);
    }
    force(run, NULL);
}

static double time_on_device(const session *run, size_t index, const size_t group[3]) {
    yoke_event *event = NULL;
    double seconds = 0;
    const yoke_command_options options = {
        .size = sizeof options, .flags = YOKE_COMMAND_TIMED, .event = &event};
    session_launch(run, index, group, &options);
    BENCH_OK(yoke_event_duration(event, &seconds));
    yoke_event_release(event);
    return seconds;
}

static void sweep_groups(const session *run, size_t index, const char *label, size_t largest,
                         double *least) {
    const yk_variant *variant = session_choice(run, index).variant;
    const group_list groups = list_groups(&cases[index].range, false);
    largest = YK_MIN(largest, variant->limits.max_group_size);
    printf("form %s %zu %zu", label, variant->limits.registers, largest);
    for (size_t i = 0; i < groups.count; i++) {
        const size_t *group = groups.items[i];
        const bool fits = group[0] * group[1] * group[2] <= largest;
        double seconds = fits ? time_on_device(run, index, group) : 0;
        if (fits && seconds < near_best * *least) {
            seconds = fmin(seconds, time_on_device(run, index, group));
            *least = fmin(*least, seconds);
        }
        printf(" %.0f", seconds * 1e6);
    }
    printf("\n");
}

static void print_kernel(const bench_case *swept, const yk_signature *signature) {
    const yoke_range *range = &swept->range;
    const yk_shape shape = {(unsigned)range->dimensions,
                            .count = {range->global[0], range->global[1], range->global[2]}};
    const yk_walk walk = yk_walk_of(signature, NULL, &shape);
    printf("kernel %s %u %zu %zu %zu %d %d %d %u %u\ngroups", swept->name, shape.dimensions,
           shape.count[0], shape.count[1], shape.count[2], walk.known, walk.gathers, walk.scattered,
           walk.read_axis, walk.write_axis);
    const group_list groups = list_groups(range, false);
    for (size_t i = 0; i < groups.count; i++)
        printf(" %zu %zu %zu", groups.items[i][0], groups.items[i][1], groups.items[i][2]);
    printf("\n");
}

bool sweep_forms(const session *run, size_t index) {
    const uint32_t expected = session_digest(run, index);
    const yk_variant *plain = session_choice(run, index).variant;
    const size_t largest = plain->limits.max_group_size;
    print_kernel(&cases[index], plain->signature);
    double least = HUGE_VAL;
    sweep_groups(run, index, "0 0 0 0", largest, &least);
    bool same = true;
    for (const yk_layout *layout = layouts; layout < layouts + YK_COUNT(layouts); layout++) {
        if (!suits(layout, index))
            continue;
        char label[32];
        snprintf(label, sizeof label, "%u %u %u %u", yk_layout_items(*layout, 0),
                 yk_layout_items(*layout, 1), yk_layout_items(*layout, 2), layout->spread);
        force(run, layout);
        const uint32_t digest = session_digest(run, index);
        if (digest != expected)
            printf("# form %s CHANGES THE RESULT\n", label);
        same &= digest == expected;
        session_time(run, index, 1);
        if (session_choice(run, index).variant->form->given.dimensions)
            sweep_groups(run, index, label, largest, &least);
        else
            printf("# there is no form %s\n", label);
    }
    force(run, NULL);
    fflush(stdout);
    return same;
}
