#include "cli/bench/compare.h"

#include "cli/bench/index.h"
#include "cli/bench/outliers.h"

#define ADVICE "measure on an idle machine, or raise --max-time or --tolerance"

/* After those of bench_judgement. */
enum { FAILED = BENCH_INCONCLUSIVE + 1, MISSING, VERDICT_COUNT };

static const char *const verdict_names[] = {
    [BENCH_SAME] = "same",     [BENCH_FASTER] = "faster",
    [BENCH_SLOWER] = "slower", [BENCH_INCONCLUSIVE] = "inconclusive",
    [FAILED] = "failed",       [MISSING] = "missing"};

typedef struct comparison {
    const json_t *before, *after;
    double tolerance;
    bench_index counterparts;
    size_t counts[VERDICT_COUNT];
    json_t *differences;
} comparison;

/* Two runs of one device each are compared whatever its id: another backend's, or rank's. */
static yoke_status index_counterparts(comparison *of) {
    const bool single = bench_device_count(of->before) == 1 && bench_device_count(of->after) == 1;
    return bench_index_build(of->after, BENCH_BY_SIZE | (single ? 0 : BENCH_BY_DEVICE),
                             &of->counterparts);
}

static bool find_counterpart(const comparison *of, const bench_result *before,
                             bench_result *after) {
    const size_t place = bench_index_place(&of->counterparts, before);
    if (place == BENCH_NOWHERE)
        return false;
    *after = bench_result_at(of->after, place);
    return after->status != BENCH_SKIPPED;
}

static json_t *change_of(const bench_result *before, const bench_result *after) {
    return json_real(
        bench_gain(after->figure.median, before->figure.median, after->lower_is_better));
}

/* Either result may be NULL. */
static void record(comparison *of, unsigned found, const bench_result *before,
                   const bench_result *after) {
    of->counts[found]++;
    if (found == BENCH_SAME)
        return;
    const bench_result *named = before ? before : after;
    const bool both = before && after;
    cli_json_append(
        &of->differences,
        json_pack("{ss ss? ss sI ss ss so? so? so? so? ss?}", "device", named->device, "peer",
                  named->peer, "benchmark", named->benchmark, "size", (json_int_t)named->size,
                  "unit", named->unit, "verdict", verdict_names[found], "before",
                  before ? json_real(before->figure.median) : NULL, "after",
                  both ? json_real(after->figure.median) : NULL, "change",
                  both ? change_of(before, after) : NULL, "margin",
                  both ? json_real(bench_margin(before->figure) + bench_margin(after->figure))
                       : NULL,
                  "message", found == FAILED ? after->message : NULL));
}

static void compare(comparison *of) {
    for (size_t i = 0; i < bench_result_count(of->before); i++) {
        const bench_result before = bench_result_at(of->before, i);
        bench_result after;
        if (before.status != BENCH_OK)
            continue;
        if (!find_counterpart(of, &before, &after))
            record(of, MISSING, &before, NULL);
        else if (after.status == BENCH_OK)
            record(of,
                   bench_judge(after.figure, before.figure, after.lower_is_better, of->tolerance),
                   &before, &after);
    }
    for (size_t i = 0; i < bench_result_count(of->after); i++) {
        const bench_result after = bench_result_at(of->after, i);
        if (after.status == BENCH_FAILED)
            record(of, FAILED, NULL, &after);
    }
}

static void print_difference(const json_t *difference) {
    const bench_result result = {.benchmark = bench_text(difference, "benchmark"),
                                 .peer = json_string_value(json_object_get(difference, "peer")),
                                 .size = json_integer_value(json_object_get(difference, "size"))};
    char label[BENCH_LABEL_SIZE];
    char numbers[2][32];
    printf("%-12s ", bench_text(difference, "verdict"));
    cli_print_text(bench_text(difference, "device"), 13);
    putchar(' ');
    cli_print_text(bench_result_label(&result, label), 28);
    putchar(' ');
    if (json_is_number(json_object_get(difference, "change"))) {
        printf("%+6.1f%%  %s to %s ",
               100 * json_number_value(json_object_get(difference, "change")),
               bench_number(json_number_value(json_object_get(difference, "before")), numbers[0]),
               bench_number(json_number_value(json_object_get(difference, "after")), numbers[1]));
        cli_print_text(bench_text(difference, "unit"), 0);
        printf(", margin %.1f%%", 100 * json_number_value(json_object_get(difference, "margin")));
    }
    cli_print_text(bench_text(difference, "message"), 0);
    putchar('\n');
}

static cli_exit report(const comparison *of, bool as_json) {
    const size_t *counts = of->counts;
    const size_t compared = counts[BENCH_SAME] + counts[BENCH_FASTER] + counts[BENCH_SLOWER] +
                            counts[BENCH_INCONCLUSIVE];
    if (!of->differences)
        return cli_error("the host is out of memory");
    if (!compared && !counts[FAILED])
        return cli_error("the two runs have no result in common; they need the same devices, "
                         "benchmarks and --size");
    if (as_json && cli_print_json(json_pack("{si sI sO}", "format", BENCH_FORMAT, "compared",
                                            (json_int_t)compared, "differences", of->differences)))
        return CLI_FAILED;
    for (size_t i = 0; !as_json && i < json_array_size(of->differences); i++)
        print_difference(json_array_get(of->differences, i));
    if (!as_json)
        printf("%zu same, %zu faster, %zu slower, %zu failed, %zu missing, %zu inconclusive\n",
               counts[BENCH_SAME], counts[BENCH_FASTER], counts[BENCH_SLOWER], counts[FAILED],
               counts[MISSING], counts[BENCH_INCONCLUSIVE]);
    if (counts[BENCH_INCONCLUSIVE])
        return cli_error("%zu of the results are too noisy to judge; " ADVICE,
                         counts[BENCH_INCONCLUSIVE]);
    return counts[BENCH_SLOWER] || counts[FAILED] || counts[MISSING] ? CLI_FAILED : CLI_SUCCESS;
}

cli_exit bench_compare_two(const char *before, const char *after, double tolerance, bool as_json) {
    json_t *documents[2] = {NULL, NULL};
    cli_exit result = cli_report(bench_document_load(before, &documents[0]));
    if (!result)
        result = cli_report(bench_document_load(after, &documents[1]));
    if (!result) {
        comparison made = {documents[0], documents[1], tolerance, .differences = json_array()};
        result = cli_report(index_counterparts(&made));
        if (!result) {
            compare(&made);
            result = report(&made, as_json);
        }
        bench_index_clear(&made.counterparts);
        json_decref(made.differences);
    }
    json_decref(documents[0]);
    json_decref(documents[1]);
    return result;
}

static cli_exit report_outliers(json_t *outliers, size_t judged, bool as_json) {
    const size_t count = json_array_size(outliers);
    const size_t doubtful = bench_count_inconclusive(outliers);
    if (!judged && !count)
        return cli_error("finding outliers needs three devices of one model, with the same "
                         "benchmarks and --size; give two files to compare two runs");
    if (as_json && cli_print_json(json_pack("{si sI sO}", "format", BENCH_FORMAT, "compared",
                                            (json_int_t)judged, "outliers", outliers)))
        return CLI_FAILED;
    if (!as_json) {
        bench_print_outliers(outliers);
        printf("%zu outlier%s; %zu devices were compared with others of their model\n",
               count - doubtful, count - doubtful == 1 ? "" : "s", judged);
    }
    if (doubtful)
        return cli_error("%zu of the devices are too noisy to judge; " ADVICE, doubtful);
    return count ? CLI_FAILED : CLI_SUCCESS;
}

/* One rank's broken file fails the comparison, but does not hide what the others show. */
cli_exit bench_compare_many(char *const *paths, size_t count, double tolerance, bool as_json) {
    bench_fleet fleet = {0};
    size_t unread = 0;
    for (size_t i = 0; i < count; i++) {
        json_t *document = NULL;
        yoke_status status = bench_document_load(paths[i], &document);
        if (!status)
            status = bench_fleet_add(&fleet, document);
        unread += cli_report(status) != CLI_SUCCESS;
        json_decref(document);
    }
    json_t *outliers = NULL;
    size_t judged = 0;
    cli_exit result = unread == count
                          ? CLI_FAILED
                          : cli_report(bench_fleet_judge(&fleet, tolerance, &outliers, &judged));
    if (!result)
        result = report_outliers(outliers, judged, as_json);
    json_decref(outliers);
    bench_fleet_clear(&fleet);
    return unread ? CLI_FAILED : result;
}
