#include "cli/bench/verdict.h"

#include "cli/bench/outliers.h"
#include "core/base/error.h"

typedef struct tally {
    size_t right, failed, noisy;   /* Results. */
    size_t judged, slow, doubtful; /* Devices. */
} tally;

static void count_results(const json_t *document, double tolerance, tally *counts) {
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        counts->failed += result.status == BENCH_FAILED;
        counts->right += result.status == BENCH_OK;
        counts->noisy += result.status == BENCH_OK && bench_margin(result.figure) > tolerance;
    }
}

static json_t *verdict_of(const tally *counts, double tolerance) {
    const char *peers = counts->judged ? "no device is slower than others of its model"
                                       : "there are too few devices of one model to look for a "
                                         "slow one";
    const char *status = "passed";
    json_t *summary = NULL;
    if (counts->failed) {
        status = "failed";
        summary = json_sprintf("%zu of %zu benchmarks failed.", counts->failed,
                               counts->failed + counts->right);
    } else if (counts->slow) {
        status = "slow";
        summary = json_sprintf("All results are right, but %zu of %zu devices %s slower than "
                               "others of the same model.",
                               counts->slow, counts->judged, counts->slow == 1 ? "is" : "are");
    } else if (!counts->right) {
        status = "inconclusive";
        summary = json_string("No benchmark could run.");
    } else if (counts->noisy) {
        status = "inconclusive";
        summary = json_sprintf("All results are right, but the speed of %zu of %zu is not known to "
                               "within %.0f%%. Run it on an idle machine, or raise --max-time.",
                               counts->noisy, counts->right, 100 * tolerance);
    } else if (counts->doubtful) {
        status = "inconclusive";
        summary = json_sprintf("All results are right, but noise may hide a slowdown on %zu of "
                               "%zu devices.",
                               counts->doubtful, counts->judged);
    } else {
        summary = json_sprintf("All results are right and steady; %s.", peers);
    }
    return json_pack("{ss so sf}", "status", status, "summary", summary, "tolerance", tolerance);
}

yoke_status bench_add_verdict(json_t *document, double tolerance) {
    bench_fleet fleet = {0};
    json_t *outliers = NULL;
    tally counts = {0};
    yoke_status status = bench_fleet_add(&fleet, document);
    if (!status)
        status = bench_fleet_judge(&fleet, tolerance, &outliers, &counts.judged);
    bench_fleet_clear(&fleet);
    YK_TRY(status);
    counts.doubtful = bench_count_inconclusive(outliers);
    counts.slow = json_array_size(outliers) - counts.doubtful;
    count_results(document, tolerance, &counts);
    if (json_object_set_new(document, "outliers", outliers) ||
        json_object_set_new(document, "verdict", verdict_of(&counts, tolerance)))
        return yk_out_of_memory();
    return YOKE_SUCCESS;
}
