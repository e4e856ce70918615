/* What `yoke-mpi bench` names in generated jobs, which may be larger than a test can start. */
#include "cli/mpi/bench/pairs.h"
#include "cli/mpi/bench/report.h"
#include "tests/support/test.h"

enum { PER_NODE = 4 };

/* The GB/s between two ranks. */
typedef double (*link_speed)(int rank, int peer);

static void add_link(json_t *results, int rank, int peer, link_speed speed) {
    if (peer <= rank)
        return;
    const char *scope = rank / PER_NODE == peer / PER_NODE ? "within_node" : "across_nodes";
    json_array_append_new(results, json_pack("{ss ss ss si si si ss ss ss sf sf si}", "benchmark",
                                             "bandwidth", "scope", scope, "transfer", "direct",
                                             "rank", rank, "peer", peer, "size", 1024, "unit",
                                             "GB/s", "better", "higher", "status", "ok", "median",
                                             speed(rank, peer), "spread", 0.1, "sample_count", 9));
}

static json_t *judged_job(int nodes, link_speed speed) {
    json_t *ranks = json_array();
    json_t *results = json_array();
    for (int rank = 0; rank < nodes * PER_NODE; rank++) {
        const int node = rank / PER_NODE;
        const int local = rank % PER_NODE;
        json_array_append_new(ranks, json_pack("{si so si si ss ss}", "rank", rank, "host",
                                               json_sprintf("n%d", node), "node", node,
                                               "local_rank", local, "device", "gpu", "name", "G"));
        for (int round = 0; round < 3; round++) {
            add_link(results, rank, rank - local + pairs_partner(local, round, PER_NODE), speed);
            add_link(results, rank, PER_NODE * pairs_partner(node, round, nodes) + local, speed);
        }
    }
    json_t *document = json_pack("{so so}", "ranks", ranks, "results", results);
    assert_ok(job_judge(document, 0.1));
    return document;
}

/* `label` is that of the only finding, or NULL for none. */
static void assert_names(int nodes, link_speed speed, const char *label) {
    json_t *document = judged_job(nodes, speed);
    const json_t *findings = json_object_get(document, "findings");
    assert_string_equal(bench_text(json_array_get(findings, 0), "label"), label ? label : "");
    assert_int_equal(json_array_size(findings), label != NULL);
    assert_string_equal(bench_text(document, "verdict"), label ? "slow" : "passed");
    json_decref(document);
}

/* Neighbours have a faster link by design, and every link differs a little. */
static double healthy(int rank, int peer) {
    const double rated = rank / 2 == peer / 2 ? 200 : rank / PER_NODE == peer / PER_NODE ? 50 : 25;
    return rated * (1 - 0.01 * ((rank + 3 * peer) % 5));
}

static double one_slow_link(int rank, int peer) {
    return healthy(rank, peer) * (rank == 8 && peer == 9 ? 0.5 : 1);
}

static double one_slow_card(int rank, int peer) {
    const bool across = rank / PER_NODE != peer / PER_NODE;
    return healthy(rank, peer) * (across && (rank == 6 || peer == 6) ? 0.8 : 1);
}

static double one_slow_node(int rank, int peer) {
    return healthy(rank, peer) * ((rank / PER_NODE == 2) != (peer / PER_NODE == 2) ? 0.8 : 1);
}

static void links_that_differ_by_design_are_not_named(void **state) {
    (void)state;
    assert_names(3, healthy, NULL);
    assert_names(2500, healthy, NULL);
}

static void the_smallest_cause_is_named(void **state) {
    (void)state;
    for (int nodes = 3; nodes < 40; nodes++) {
        assert_names(nodes, one_slow_link, "the link between rank 8 (n2 gpu) and rank 9 (n2 gpu)");
        assert_names(nodes, one_slow_card, "every link of rank 6 (n1 gpu) to other nodes");
        assert_names(nodes, one_slow_node, "every link of node 2 (n2) to other nodes");
    }
}

static void every_two_players_meet_once(void **state) {
    (void)state;
    for (int count = 1; count <= 33; count++) {
        for (int player = 0; player < count; player++) {
            uint64_t met = (uint64_t)1 << player;
            for (int round = 0; round <= pairs_rounds(count); round++) {
                const int partner = pairs_partner(player, round, count);
                if (partner < 0)
                    continue;
                assert_int_equal(pairs_partner(partner, round, count), player);
                assert_false(met >> partner & 1);
                met |= (uint64_t)1 << partner;
            }
            assert_int_equal(met, ((uint64_t)1 << count) - 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_that_differ_by_design_are_not_named),
        cmocka_unit_test(the_smallest_cause_is_named),
        cmocka_unit_test(every_two_players_meet_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
