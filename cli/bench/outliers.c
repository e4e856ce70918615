#include "cli/bench/outliers.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <math.h>
#include <string.h>

/* With two, neither is the usual one. */
enum { FEWEST_PEERS = 3 };

/* Devices of one model differ, but a loss beyond this is never put down to that. */
#define MOST_SCATTER 0.15

typedef struct member {
    size_t device;
    bench_figure figure;
} member;

/* One benchmark at one size, on the devices of one model and backend. */
typedef struct bench_group {
    json_t *about; /* {benchmark, size, unit} */
    bool lower_is_better;
    member *members;
    size_t count, capacity;
} bench_group;

static json_t *describe(const bench_result *result) {
    return json_pack("{ss sI ss}", "benchmark", result->benchmark, "size", (json_int_t)result->size,
                     "unit", result->unit);
}

static yoke_status find_group(bench_fleet *fleet, const json_t *device, const bench_result *result,
                              bench_group **group) {
    char key[BENCH_LABEL_SIZE];
    snprintf(key, sizeof key, "%llu\n%.100s\n%.20s\n%.20s\n%.300s",
             (unsigned long long)result->size, result->benchmark, result->unit,
             bench_text(device, "backend"), bench_text(device, "name"));
    const json_t *known = json_object_get(fleet->groups, key);
    if (known) {
        *group = &fleet->measured[json_integer_value(known)];
        return YOKE_SUCCESS;
    }
    YK_TRY(YK_RESERVE(fleet->measured, fleet->group_capacity, fleet->group_count + 1));
    *group = &fleet->measured[fleet->group_count++];
    **group = (bench_group){.about = describe(result), .lower_is_better = result->lower_is_better};
    if (!(*group)->about ||
        json_object_set_new_nocheck(fleet->groups, key,
                                    json_integer((json_int_t)fleet->group_count - 1)))
        return yk_out_of_memory();
    return YOKE_SUCCESS;
}

/* Takes over the finding. */
static yoke_status add_finding(const bench_fleet *fleet, size_t device, json_t *finding) {
    json_t *findings = json_object_get(json_array_get(fleet->devices, device), "findings");
    return json_array_append_new(findings, finding) ? yk_out_of_memory() : YOKE_SUCCESS;
}

/* Links between devices differ by design, so they are not judged. */
static yoke_status add_result(bench_fleet *fleet, const json_t *device,
                              const bench_result *result) {
    const size_t index = json_array_size(fleet->devices) - 1;
    if (result->status == BENCH_FAILED) {
        json_t *finding = describe(result);
        cli_json_put(&finding, "failure", json_string(result->message));
        return add_finding(fleet, index, finding);
    }
    if (result->status != BENCH_OK || result->peer || !device)
        return YOKE_SUCCESS;
    bench_group *group = NULL;
    YK_TRY(find_group(fleet, device, result, &group));
    YK_TRY(YK_RESERVE(group->members, group->capacity, group->count + 1));
    group->members[group->count++] = (member){index, result->figure};
    return YOKE_SUCCESS;
}

static yoke_status add_device(bench_fleet *fleet, const json_t *document, const char *id) {
    const json_t *device = bench_device(document, id);
    char label[BENCH_LABEL_SIZE];
    json_t *entry = json_pack("{so ss ss sO? s[]}", "label",
                              cli_json_text(bench_device_label(document, id, label)), "host",
                              bench_text(document, "host"), "device", id, "pci_address",
                              json_object_get(device, "pci_address"), "findings");
    if (json_array_append_new(fleet->devices, entry))
        return yk_out_of_memory();
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (strcmp(result.device, id) == 0)
            YK_TRY(add_result(fleet, device, &result));
    }
    return YOKE_SUCCESS;
}

yoke_status bench_fleet_add(bench_fleet *fleet, const json_t *document) {
    if (!fleet->devices) {
        fleet->groups = json_object();
        fleet->devices = json_array();
    }
    const json_t *devices = json_object_get(document, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        YK_TRY(add_device(fleet, document, bench_text(json_array_get(devices, i), "id")));
    return add_device(fleet, document, BENCH_ALL_DEVICES);
}

static double median_of(double *values, size_t count) {
    bench_sort(values, count);
    return bench_quantile(values, count, 0.5);
}

/* The tolerance widens to three times the usual distance between devices. `scratch` has room for
 * all of them. */
static yoke_status judge_group(const bench_fleet *fleet, const bench_group *group, double tolerance,
                               double *scratch) {
    for (size_t i = 0; i < group->count; i++)
        scratch[i] = group->members[i].figure.median;
    const double usual = median_of(scratch, group->count);
    for (size_t i = 0; i < group->count; i++)
        scratch[i] = fabs(group->members[i].figure.median - usual);
    const double allowed =
        fmax(tolerance, fmin(3 * median_of(scratch, group->count) / usual, MOST_SCATTER));
    for (const member *one = group->members; one < group->members + group->count; one++) {
        const bench_judgement judgement = bench_judge(one->figure, (bench_figure){.median = usual},
                                                      group->lower_is_better, allowed);
        if (judgement == BENCH_SAME || judgement == BENCH_FASTER)
            continue;
        const double gain = bench_gain(one->figure.median, usual, group->lower_is_better);
        json_t *finding = json_copy(group->about);
        cli_json_put(&finding, "median", json_real(one->figure.median));
        cli_json_put(&finding, "usual", json_real(usual));
        cli_json_put(&finding, "change", json_real(gain));
        cli_json_put(&finding, "inconclusive", json_boolean(judgement == BENCH_INCONCLUSIVE));
        YK_TRY(add_finding(fleet, one->device, finding));
    }
    return YOKE_SUCCESS;
}

yoke_status bench_fleet_judge(bench_fleet *fleet, double tolerance, json_t **outliers,
                              size_t *judged) {
    const size_t device_count = json_array_size(fleet->devices);
    size_t largest = 1;
    for (size_t i = 0; i < fleet->group_count; i++)
        largest = YK_MAX(largest, fleet->measured[i].count);
    double *scratch = calloc(largest, sizeof *scratch);
    bool *compared = calloc(device_count + 1, sizeof *compared);
    yoke_status status = scratch && compared ? YOKE_SUCCESS : yk_out_of_memory();
    for (size_t i = 0; !status && i < fleet->group_count; i++) {
        const bench_group *group = &fleet->measured[i];
        if (group->count < FEWEST_PEERS)
            continue;
        status = judge_group(fleet, group, tolerance, scratch);
        for (size_t j = 0; j < group->count; j++)
            compared[group->members[j].device] = true;
    }
    *judged = 0;
    *outliers = status ? NULL : json_array();
    for (size_t i = 0; !status && i < device_count; i++) {
        json_t *device = json_array_get(fleet->devices, i);
        *judged += compared[i];
        if (json_array_size(json_object_get(device, "findings")))
            cli_json_append(outliers, json_incref(device));
    }
    free(scratch);
    free(compared);
    return *outliers ? YOKE_SUCCESS : yk_out_of_memory();
}

void bench_fleet_clear(bench_fleet *fleet) {
    for (size_t i = 0; i < fleet->group_count; i++) {
        json_decref(fleet->measured[i].about);
        free(fleet->measured[i].members);
    }
    free(fleet->measured);
    json_decref(fleet->groups);
    json_decref(fleet->devices);
}

bool bench_is_inconclusive(const json_t *outlier) {
    const json_t *findings = json_object_get(outlier, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!json_is_true(json_object_get(json_array_get(findings, i), "inconclusive")))
            return false;
    return true;
}

size_t bench_count_inconclusive(const json_t *outliers) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(outliers); i++)
        count += bench_is_inconclusive(json_array_get(outliers, i));
    return count;
}

const char *bench_finding_text(const json_t *finding, char text[2 * BENCH_LABEL_SIZE]) {
    const bench_result result = {.benchmark = bench_text(finding, "benchmark"),
                                 .size = json_integer_value(json_object_get(finding, "size"))};
    char label[BENCH_LABEL_SIZE];
    char numbers[2][32];
    const size_t size = (size_t)2 * BENCH_LABEL_SIZE;
    bench_result_label(&result, label);
    bench_number(json_number_value(json_object_get(finding, "median")), numbers[0]);
    bench_number(json_number_value(json_object_get(finding, "usual")), numbers[1]);
    if (json_object_get(finding, "failure"))
        snprintf(text, size, "%s: FAILED: %.400s", label, bench_text(finding, "failure"));
    else if (json_is_true(json_object_get(finding, "inconclusive")))
        snprintf(text, size, "%s: %s %.20s, too noisy to hold against the usual %s", label,
                 numbers[0], bench_text(finding, "unit"), numbers[1]);
    else
        snprintf(text, size, "%s: %s %.20s, %.0f%% slower than the usual %s", label, numbers[0],
                 bench_text(finding, "unit"),
                 -100 * json_number_value(json_object_get(finding, "change")), numbers[1]);
    return text;
}

void bench_print_outliers(const json_t *outliers) {
    for (size_t i = 0; i < json_array_size(outliers); i++) {
        const json_t *findings = json_object_get(json_array_get(outliers, i), "findings");
        fputs(bench_is_inconclusive(json_array_get(outliers, i)) ? "Inconclusive: " : "Outlier: ",
              stdout);
        cli_print_text(bench_text(json_array_get(outliers, i), "label"), 0);
        for (size_t j = 0; j < json_array_size(findings); j++) {
            char text[2 * BENCH_LABEL_SIZE];
            fputs("\n  ", stdout);
            cli_print_text(bench_finding_text(json_array_get(findings, j), text), 0);
        }
        putchar('\n');
    }
}
