/* Naming the fewest things that explain a test's bad results: a node or a rank all of whose links
 * are bad, and else the single device or link. */
#include "cli/mpi/bench/report.h"

#include "core/base/error.h"

#include <string.h>

enum { LABEL_SIZE = 2 * BENCH_LABEL_SIZE };

/* The links that end at one rank or node. */
typedef struct tally {
    size_t links, bad;
    size_t ranks; /* Of a node. */
    bool named;
} tally;

typedef struct search {
    const json_t *document;
    tally *ranks, *nodes;
    json_t *findings;
} search;

static const char *const ends[] = {"rank", "peer"};

/* "failed", "slow", "inconclusive", "ok", or "" if it was skipped. */
static const char *state_of(const json_t *result) {
    return bench_result_from_json(result).status == BENCH_FAILED ? "failed"
                                                                 : bench_text(result, "judgement");
}

static bool is_bad(const json_t *result) {
    return strcmp(state_of(result), "failed") == 0 || strcmp(state_of(result), "slow") == 0;
}

static void count_link(const search *in, const json_t *result) {
    for (size_t end = 0; end < YK_COUNT(ends); end++) {
        const json_t *rank = job_rank(in->document, result, ends[end]);
        tally *counts[] = {&in->ranks[job_integer(rank, "rank")],
                           &in->nodes[job_integer(rank, "node")]};
        for (size_t i = 0; i < YK_COUNT(counts); i++) {
            counts[i]->links++;
            counts[i]->bad += is_bad(result);
        }
    }
}

static const char *rank_label(const json_t *rank, char text[BENCH_LABEL_SIZE]) {
    const char *address = bench_text(rank, "pci_address");
    snprintf(text, BENCH_LABEL_SIZE, "rank %lld (%.100s%s%.30s %.40s)", job_integer(rank, "rank"),
             bench_text(rank, "host"), *address ? " " : "", address, bench_text(rank, "device"));
    return text;
}

static json_t *evidence(const json_t *result) {
    const bench_result about = bench_result_from_json(result);
    const double usual = json_number_value(json_object_get(result, "usual"));
    char label[BENCH_LABEL_SIZE];
    char numbers[2][32];
    job_test_label(result, label);
    if (about.status == BENCH_FAILED)
        return json_sprintf("%s: %s", label, about.message);
    bench_number(about.figure.median, numbers[0]);
    bench_number(usual, numbers[1]);
    if (!is_bad(result))
        return json_sprintf("%s: %s %s, too noisy to hold against the usual %s", label, numbers[0],
                            about.unit, numbers[1]);
    return json_sprintf("%s: %s %s, %.0f%% slower than the usual %s", label, numbers[0], about.unit,
                        -100 * bench_gain(about.figure.median, usual, about.lower_is_better),
                        numbers[1]);
}

/* `rank` and `peer` may be NULL. */
static void add(search *in, const json_t *result, const char *kind, const char *label,
                const json_t *rank, const json_t *peer) {
    const bool of_node = strcmp(kind, "node") == 0;
    cli_json_append(
        &in->findings,
        json_pack(
            "{ss ss so sO? sO? sO? ss ss sO? so}", "state", state_of(result), "kind", kind, "label",
            cli_json_text(label), "node", peer ? NULL : json_object_get(rank, "node"), "rank",
            of_node ? NULL : json_object_get(rank, "rank"), "peer", json_object_get(peer, "rank"),
            "benchmark", bench_text(result, "benchmark"), "scope", bench_text(result, "scope"),
            "transfer", json_object_get(result, "transfer"), "evidence", evidence(result)));
}

static void name_single(search *in, const json_t *result) {
    const char *scope = bench_text(result, "scope");
    const json_t *rank = job_rank(in->document, result, "rank");
    const json_t *peer = job_rank(in->document, result, "peer");
    char names[2][BENCH_LABEL_SIZE];
    char label[LABEL_SIZE + 32];
    if (strcmp(scope, "job") == 0) {
        add(in, result, "job", "the whole job", NULL, NULL);
    } else if (peer) {
        snprintf(label, sizeof label, "the link between %s and %s", rank_label(rank, names[0]),
                 rank_label(peer, names[1]));
        add(in, result, "link", label, rank, peer);
    } else {
        snprintf(label, sizeof label, "the %s of %s",
                 strcmp(scope, "device") == 0 ? "device" : "link to the host",
                 rank_label(rank, names[0]));
        add(in, result, scope, label, rank, NULL);
    }
}

static bool all_are_bad(const tally *counts) {
    return counts->bad >= 2 && counts->bad == counts->links;
}

/* Returns whether one end of the link explains it. A node is named only for more links than one of
 * its ranks has; its count has each inner link twice. */
static bool name_end(search *in, const json_t *result, const json_t *rank, bool whole_node) {
    const bool across = strcmp(bench_text(result, "scope"), "across_nodes") == 0;
    tally *counts =
        whole_node ? &in->nodes[job_integer(rank, "node")] : &in->ranks[job_integer(rank, "rank")];
    const bool several_ranks = across ? counts->ranks >= 2 : counts->links >= 2 * counts->ranks;
    if (!all_are_bad(counts) || (whole_node && !several_ranks))
        return false;
    char name[BENCH_LABEL_SIZE];
    char label[LABEL_SIZE];
    if (whole_node)
        snprintf(name, sizeof name, "node %lld (%.100s)", job_integer(rank, "node"),
                 bench_text(rank, "host"));
    else
        rank_label(rank, name);
    snprintf(label, sizeof label, "every link of %s %s", name,
             across ? "to other nodes" : "within the node");
    if (!counts->named)
        add(in, result, whole_node ? "node" : "rank", label, rank, NULL);
    counts->named = true;
    return true;
}

static bool name_ends(search *in, const json_t *result, bool whole_node) {
    bool explained = false;
    for (size_t end = 0; end < YK_COUNT(ends); end++)
        explained |= name_end(in, result, job_rank(in->document, result, ends[end]), whole_node);
    return explained;
}

static void name_causes(search *in, const json_t *results) {
    const json_t *ranks = json_object_get(in->document, "ranks");
    for (size_t i = 0; i < json_array_size(ranks); i++)
        in->nodes[job_integer(json_array_get(ranks, i), "node")].ranks++;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (job_integer(result, "peer") >= 0 && *state_of(result))
            count_link(in, result);
    }
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (!*state_of(result) || strcmp(state_of(result), "ok") == 0)
            continue;
        const bool bad_link = is_bad(result) && job_integer(result, "peer") >= 0;
        if (!bad_link || !(name_ends(in, result, true) || name_ends(in, result, false)))
            name_single(in, result);
    }
}

json_t *job_find_causes(const json_t *document, const json_t *results) {
    const size_t count = json_array_size(json_object_get(document, "ranks"));
    tally *tallies = calloc(2 * count, sizeof *tallies);
    if (!tallies)
        return NULL;
    search in = {document, tallies, tallies + count, json_array()};
    name_causes(&in, results);
    free(tallies);
    return in.findings;
}
