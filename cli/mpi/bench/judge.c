/* Holding each of a job's results against others of its kind. */
#include "cli/mpi/bench/report.h"

#include "core/base/error.h"
#include "core/device/target_text.h"

#include <math.h>
#include <string.h>

/* With this many nodes, a link inside one is held against the same link in the others. */
enum { NODES_TO_COMPARE = 3 };

/* Latency grows with each switch on the way, so only twice the usual counts. */
#define LATENCY_TOLERANCE 0.5

json_int_t job_integer(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : -1;
}

const json_t *job_rank(const json_t *document, const json_t *result, const char *key) {
    return json_array_get(json_object_get(document, "ranks"), (size_t)job_integer(result, key));
}

bench_figure job_figure(const json_t *result) {
    bench_figure figure = bench_result_from_json(result).figure;
    figure.count = (size_t)json_integer_value(json_object_get(result, "sample_count"));
    return figure;
}

const char *job_test_label(const json_t *result, char text[BENCH_LABEL_SIZE]) {
    const char *transfer = bench_text(result, "transfer");
    const json_int_t size = job_integer(result, "size");
    char size_text[YK_SIZE_TEXT_SIZE];
    snprintf(text, BENCH_LABEL_SIZE, "%s%s%s%s%s", bench_text(result, "benchmark"),
             *transfer ? ", " : "", transfer, size > 0 ? ", " : "",
             size > 0 ? yk_size_text((uint64_t)size, size_text) : "");
    return text;
}

/* Takes over the key, and appends the result to the list that it names. */
static yoke_status add_to_group(json_t *groups, json_t *key, json_t *result) {
    const char *name = json_string_value(key);
    if (name && !json_object_get(groups, name))
        json_object_set_new(groups, name, json_array());
    const bool added = name && !json_array_append(json_object_get(groups, name), result);
    json_decref(key);
    return added ? YOKE_SUCCESS : yk_out_of_memory();
}

/* Results with the same key should be equal. */
static json_t *likeness(const json_t *document, const json_t *result, bool many_nodes) {
    const json_t *rank = job_rank(document, result, "rank");
    const json_t *peer = job_rank(document, result, "peer");
    const char *names[] = {bench_text(rank, "name"), bench_text(peer, "name")};
    const bool swap = strcmp(names[0], names[1]) > 0;
    const bool by_place =
        many_nodes && peer && job_integer(rank, "node") == job_integer(peer, "node");
    return json_sprintf("%lld %lld %s\n%s", by_place ? job_integer(rank, "local_rank") : 0,
                        by_place ? job_integer(peer, "local_rank") : 0, names[swap], names[!swap]);
}

/* The medians of the results that have one, from the slowest to the fastest; from malloc. */
static double *sorted_medians(const json_t *results, size_t *count) {
    double *medians = calloc(json_array_size(results), sizeof *medians);
    const double sign = bench_result_from_json(json_array_get(results, 0)).lower_is_better ? -1 : 1;
    *count = 0;
    for (size_t i = 0; medians && i < json_array_size(results); i++) {
        const double median = job_figure(json_array_get(results, i)).median;
        if (median > 0)
            medians[(*count)++] = sign * median;
    }
    if (medians)
        bench_sort(medians, *count);
    for (size_t i = 0; i < *count; i++)
        medians[i] *= sign;
    return medians;
}

/* The usual figure is the faster quartile, since one slow rank of four spoils half of the links. */
static yoke_status judge_alike(const json_t *results, double tolerance) {
    size_t count = 0;
    double *medians = sorted_medians(results, &count);
    if (!medians)
        return yk_out_of_memory();
    const bench_figure usual = {.median = medians[count * 3 / 4]};
    free(medians);
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        const bench_result about = bench_result_from_json(result);
        if (about.status != BENCH_OK)
            continue;
        const bench_judgement found =
            bench_judge(job_figure(result), usual, about.lower_is_better,
                        about.lower_is_better ? fmax(tolerance, LATENCY_TOLERANCE) : tolerance);
        const char *word = found == BENCH_SLOWER         ? "slow"
                           : found == BENCH_INCONCLUSIVE ? "inconclusive"
                                                         : "ok";
        if (json_object_set_new(result, "usual", json_real(usual.median)) ||
            json_object_set_new(result, "judgement", json_string(word)))
            return yk_out_of_memory();
    }
    return YOKE_SUCCESS;
}

static yoke_status judge_test(const json_t *document, const json_t *results, bool many_nodes,
                              double tolerance) {
    json_t *groups = json_object();
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; !status && i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        status = add_to_group(groups, likeness(document, result, many_nodes), result);
    }
    for (void *at = json_object_iter(groups); !status && at; at = json_object_iter_next(groups, at))
        status = judge_alike(json_object_iter_value(at), tolerance);
    json_decref(groups);
    return status;
}

static json_t *summarize(const json_t *results) {
    const json_t *first = json_array_get(results, 0);
    size_t count = 0;
    double *medians = sorted_medians(results, &count);
    if (!medians)
        return NULL;
    json_t *row = json_pack("{ss ss sO? sI ss sI so? so? so? sO?}", "benchmark",
                            bench_text(first, "benchmark"), "scope", bench_text(first, "scope"),
                            "transfer", json_object_get(first, "transfer"), "size",
                            job_integer(first, "size"), "unit", bench_text(first, "unit"), "count",
                            (json_int_t)count, "slowest", count ? json_real(medians[0]) : NULL,
                            "median", count ? json_real(bench_quantile(medians, count, 0.5)) : NULL,
                            "fastest", count ? json_real(medians[count - 1]) : NULL, "message",
                            count ? NULL : json_object_get(first, "message"));
    free(medians);
    return row;
}

static json_t *verdict_of(const json_t *findings) {
    static const char *const states[] = {"failed", "slow", "inconclusive"};
    for (size_t state = 0; state < YK_COUNT(states); state++)
        for (size_t i = 0; i < json_array_size(findings); i++)
            if (strcmp(bench_text(json_array_get(findings, i), "state"), states[state]) == 0)
                return json_string(states[state]);
    return json_string("passed");
}

static bool has_many_nodes(const json_t *ranks) {
    for (size_t i = 0; i < json_array_size(ranks); i++)
        if (job_integer(json_array_get(ranks, i), "node") >= NODES_TO_COMPARE - 1)
            return true;
    return false;
}

static yoke_status group_by_test(const json_t *results, json_t *tests) {
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        char label[BENCH_LABEL_SIZE];
        json_t *key =
            json_sprintf("%s %s", bench_text(result, "scope"), job_test_label(result, label));
        YK_TRY(add_to_group(tests, key, result));
    }
    return YOKE_SUCCESS;
}

yoke_status job_judge(json_t *document, double tolerance) {
    const bool many_nodes = has_many_nodes(json_object_get(document, "ranks"));
    json_t *tests = json_object();
    json_t *summary = json_array();
    json_t *findings = json_array();
    yoke_status status = group_by_test(json_object_get(document, "results"), tests);
    for (void *at = json_object_iter(tests); !status && at; at = json_object_iter_next(tests, at)) {
        const json_t *results = json_object_iter_value(at);
        status = judge_test(document, results, many_nodes, tolerance);
        cli_json_append(&summary, summarize(results));
        json_t *causes = job_find_causes(document, results);
        if (json_array_extend(findings, causes))
            status = yk_out_of_memory();
        json_decref(causes);
    }
    json_decref(tests);
    json_t *added = json_pack("{so so so}", "verdict", verdict_of(findings), "findings", findings,
                              "summary", summary);
    if (json_object_update_new(document, added))
        status = yk_out_of_memory();
    return status;
}
