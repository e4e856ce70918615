/* Shares of a launch, cuts of a graph and homes of patches, without a device. */
#include "scheduler/policy/placement/cut.h"
#include "scheduler/policy/placement/lag.h"
#include "scheduler/policy/placement/shares.h"
#include "scheduler/policy/placement/step.h"
#include "tests/support/test.h"

#include <math.h>

enum { LARGEST_SIDE = 32, MOST_VERTICES = LARGEST_SIDE * LARGEST_SIDE };

static void shares_keep_within_their_caps_and_sum_to_one(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 500; trial++) {
        const size_t count = 2 + test_random(&seed) % 7;
        double rates[8];
        double caps[8];
        double shares[8];
        double room = 0;
        for (size_t i = 0; i < count; i++) {
            rates[i] = pow(2, (double)(test_random(&seed) % 12));
            room += caps[i] = (double)(test_random(&seed) % 100) / 150;
        }
        yk_shares_balance(rates, count, 100, shares);
        assert_int_equal(yk_shares_cap(caps, count, shares), room >= 1);
        double total = 0;
        for (size_t i = 0; i < count; i++) {
            assert_true(room < 1 || shares[i] <= caps[i] + 1e-9);
            total += shares[i];
        }
        assert_true(fabs(total - 1) < 1e-9);
    }
}

static double first_share(yk_launch_cost fast, double slow_seconds) {
    static yk_mix mix;
    mix = (yk_mix){0};
    double shares[2];
    yk_mix_add(&mix, 1, (yk_launch_cost[]){fast, {slow_seconds, .cap = 1}}, 2);
    yk_mix_balance(&mix, 2, 1000, shares);
    return shares[0];
}

static void a_small_device_streams_only_if_the_other_is_slower_than_its_link(void **state) {
    (void)state;
    const yk_launch_cost fast = {.seconds = 1, .cap = 0.25, .streamed_seconds = 20};
    assert_true(fabs(first_share(fast, 4) - 0.25) < 1e-9);
    assert_true(fabs(first_share(fast, 180) - 0.9) < 1e-9);
}

typedef struct grid {
    yk_cut_graph graph;
    double loads[MOST_VERTICES];
    int fixed[MOST_VERTICES], devices[MOST_VERTICES];
    yk_cut_edge edges[2 * MOST_VERTICES];
} grid;

/* With `shuffled`, the vertices' order says nothing of their places. */
static grid *grid_of(uint32_t side, bool shuffled) {
    static grid made;
    made.graph = (yk_cut_graph){(size_t)side * side, 0, made.loads, made.fixed, made.edges};
    const uint32_t count = side * side;
    const uint32_t factor = shuffled ? 37 : 1;
    for (uint32_t i = 0; i < count; i++) {
        made.loads[i] = 1;
        made.fixed[i] = -1;
        if (i % side)
            made.edges[made.graph.edge_count++] =
                (yk_cut_edge){i * factor % count, (i - 1) * factor % count, 0.1};
        if (i >= side)
            made.edges[made.graph.edge_count++] =
                (yk_cut_edge){i * factor % count, (i - side) * factor % count, 0.1};
    }
    return &made;
}

static size_t edges_cut(grid *of, const double *speeds, size_t count) {
    assert_ok(yk_cut(&of->graph, speeds, count, of->devices));
    size_t cut = 0;
    for (size_t i = 0; i < of->graph.edge_count; i++)
        cut += of->devices[of->edges[i].from] != of->devices[of->edges[i].to];
    return cut;
}

static size_t vertices_on(const grid *of, int device) {
    size_t count = 0;
    for (size_t i = 0; i < of->graph.vertex_count; i++)
        count += of->devices[i] == device;
    return count;
}

static void a_grid_is_cut_about_as_well_as_into_blocks(void **state) {
    (void)state;
    static const double equal[] = {1, 1, 1, 1};
    for (uint32_t side = 8; side <= LARGEST_SIDE; side *= 4) {
        for (int shuffled = 0; shuffled < 2; shuffled++) {
            grid *square = grid_of(side, shuffled);
            assert_in_range(edges_cut(square, equal, 4), 2 * side, 5 * side / 2);
            for (int device = 0; device < 4; device++)
                assert_int_equal(vertices_on(square, device), side * side / 4);
        }
    }
}

static void loads_follow_speeds_and_fixed_vertices_stay(void **state) {
    (void)state;
    grid *square = grid_of(8, false);
    square->fixed[0] = 2;
    square->fixed[63] = 0;
    assert_in_range(edges_cut(square, (double[]){2, 1, 1}, 3), 1, 18);
    assert_int_equal(square->devices[0], 2);
    assert_int_equal(square->devices[63], 0);
    assert_int_equal(vertices_on(square, 0), 32);
    assert_int_equal(vertices_on(square, 1), 16);
}

enum { PATCHES = 16 };

static int run_patch(yk_step_graph **graph, uint64_t patch, double slowdown) {
    static const yk_step_link links[] = {{1e-6, 1e10, UINT64_MAX}, {1e-6, 1e10, UINT64_MAX}};
    const yk_step_touch touches[] = {{1 + patch, 8000, 0, 8000, 1, YK_NO_HOME, true},
                                     {1 + (patch + 1) % PATCHES, 8000, 0, 8, 1, YK_NO_HOME, false}};
    const yk_step_task task = {1, 1000, false, true, touches, 2, {1e-4, slowdown * 1e-4}};
    if (yk_step_graph_note(graph, 2, &task))
        yk_step_graph_review(*graph, links);
    return yk_step_graph_home(*graph, &task);
}

/* The patches that the second device has in the last of these steps. */
static size_t run_steps(yk_step_graph **graph, size_t steps, double slowdown) {
    size_t count = 0;
    for (size_t i = 0; i < steps * PATCHES; i++)
        count += run_patch(graph, i % PATCHES, slowdown) == 1 && i / PATCHES == steps - 1;
    return count;
}

static void patches_move_only_for_a_gain_that_is_worth_it(void **state) {
    (void)state;
    yk_step_graph *graph = NULL;
    assert_int_equal(run_patch(&graph, 0, 1), YK_NO_HOME);
    assert_int_equal(run_steps(&graph, 4, 1), PATCHES / 2);
    assert_int_equal(run_steps(&graph, 100, 1.2), PATCHES / 2);
    assert_int_equal(run_steps(&graph, 300, 3), PATCHES / 4);
    assert_int_equal(run_steps(&graph, 300, 100), 0);
    yk_step_graph_destroy(graph);
}

static void splits_that_are_often_late_raise_the_prediction_until_that_fades(void **state) {
    (void)state;
    yk_lag lag = {0};
    for (int launch = 0; launch < 99; launch++)
        yk_lag_add(&lag, 1e-3, launch % 3 == 1 ? 2.5e-3 : 1e-3);
    assert_true(fabs(yk_lag_factor(&lag) - 1.5) < 0.05);
    for (int launch = 0; launch < 20; launch++)
        yk_lag_fade(&lag);
    assert_true(yk_lag_factor(&lag) > 1.35);
    for (int launch = 0; launch < 1000; launch++)
        yk_lag_fade(&lag);
    assert_true(yk_lag_factor(&lag) < 1.01);
}

static void one_pause_or_late_short_launches_raise_the_prediction_little(void **state) {
    (void)state;
    yk_lag lag = {0};
    yk_lag_add(&lag, 1e-3, 3e-3);
    assert_true(yk_lag_factor(&lag) == 1);
    for (int step = 0; step < 50; step++) {
        yk_lag_add(&lag, 1e-3, 1e-3);
        yk_lag_add(&lag, 1e-5, 3e-5);
    }
    assert_true(yk_lag_factor(&lag) < 1.03);
    yk_lag_add(&lag, 1e-3, 60);
    assert_true(yk_lag_factor(&lag) < 1.4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_keep_within_their_caps_and_sum_to_one),
        cmocka_unit_test(a_small_device_streams_only_if_the_other_is_slower_than_its_link),
        cmocka_unit_test(splits_that_are_often_late_raise_the_prediction_until_that_fades),
        cmocka_unit_test(one_pause_or_late_short_launches_raise_the_prediction_little),
        cmocka_unit_test(a_grid_is_cut_about_as_well_as_into_blocks),
        cmocka_unit_test(loads_follow_speeds_and_fixed_vertices_stay),
        cmocka_unit_test(patches_move_only_for_a_gain_that_is_worth_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
