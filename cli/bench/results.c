#include "cli/bench/results.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/properties.h"
#include "core/device/target_json.h"
#include "core/device/target_text.h"
#include "scheduler/binding/ranks.h"

#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *bench_status_name(bench_status status) {
    static const char *const names[] = {"ok", "skipped", "failed"};
    return names[status];
}

bench_status bench_status_of(yoke_status status) {
    if (status == YOKE_ERROR_UNSUPPORTED)
        return BENCH_SKIPPED;
    return status ? BENCH_FAILED : BENCH_OK;
}

json_t *bench_result_to_json(const bench_result *result, const double *samples, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        cli_json_append(&list, json_real(samples[i]));
    const bench_figure figure = count ? bench_summarize(samples, count) : (bench_figure){0};
    return json_pack(
        "{ss ss? ss sI ss ss ss so? so? so? so* so}", "device", result->device, "peer",
        result->peer, "benchmark", result->benchmark, "size", (json_int_t)result->size, "unit",
        result->unit, "better", result->lower_is_better ? "lower" : "higher", "status",
        bench_status_name(result->status), "message", cli_json_text(result->message), "median",
        count ? json_real(figure.median) : NULL, "spread", count ? json_real(figure.spread) : NULL,
        "peak", result->peak > 0 ? json_real(result->peak) : NULL, "samples", list);
}

static json_t *device_to_json(const yoke_device *device) {
    static const char *const recorded[] = {"id",
                                           "name",
                                           "backend",
                                           "type",
                                           "device_name",
                                           "pci_address",
                                           "partition",
                                           "uuid",
                                           "driver",
                                           "driver_version",
                                           "global_mem_size",
                                           "numa_node",
                                           "local_cpus",
                                           "max_compute_units",
                                           "max_clock_frequency",
                                           "fp64"};
    json_t *object = json_object();
    for (size_t i = 0; i < YK_COUNT(recorded); i++) {
        json_t *value = yoke_device_target(device)->values[yk_property_find(recorded[i])];
        cli_json_put(&object, recorded[i], value ? json_incref(value) : json_null());
    }
    return object;
}

/* One of the lists in /proc/self/status, or NULL. */
static json_t *allowed_list(const char *label) {
    char *status = NULL;
    size_t size = 0;
    if (yk_file_read("/proc/self/status", 1 << 20, &status, &size))
        return NULL;
    const char *list = strstr(status, label);
    if (list)
        list += strlen(label) + strspn(list + strlen(label), " \t");
    json_t *text = list ? json_stringn(list, strcspn(list, "\n")) : NULL;
    free(status);
    return text;
}

json_t *bench_document_create(yoke_runtime *runtime, int local_rank, yoke_device *const *devices,
                              size_t count) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    char date[32] = "";
    struct tm now;
    if (gmtime_r(&(time_t){time(NULL)}, &now))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &now);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        cli_json_append(&list, device_to_json(devices[i]));
    const bool launched = local_rank >= 0;
    return json_pack("{si ss so ss s{so? so? so? so?} so}", "format", BENCH_FORMAT, "yoke_version",
                     yoke_version(), "host", cli_json_text(host), "date", date, "binding", "rank",
                     launched ? json_integer(yk_job_rank(runtime)) : NULL, "local_rank",
                     launched ? json_integer(local_rank) : NULL, "cpus",
                     allowed_list("Cpus_allowed_list:"), "numa_nodes",
                     allowed_list("Mems_allowed_list:"), "devices", list);
}

const char *bench_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

size_t bench_result_count(const json_t *document) {
    return json_array_size(json_object_get(document, "results"));
}

static double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

bench_result bench_result_from_json(const json_t *object) {
    bench_status status = BENCH_OK;
    while (status < BENCH_FAILED &&
           strcmp(bench_text(object, "status"), bench_status_name(status)) != 0)
        status++;
    const bench_figure figure = {number_of(object, "median"), number_of(object, "spread"),
                                 json_array_size(json_object_get(object, "samples"))};
    return (bench_result){
        .device = bench_text(object, "device"),
        .peer = json_string_value(json_object_get(object, "peer")),
        .benchmark = bench_text(object, "benchmark"),
        .size = (uint64_t)number_of(object, "size"),
        .unit = bench_text(object, "unit"),
        .lower_is_better = strcmp(bench_text(object, "better"), "lower") == 0,
        .status = status,
        .message = bench_text(object, "message"),
        .figure = status == BENCH_OK ? figure : (bench_figure){0},
        .peak = number_of(object, "peak"),
        .samples = json_object_get(object, "samples"),
        .burn = json_object_get(object, "burn_in"),
    };
}

bench_result bench_result_at(const json_t *document, size_t index) {
    return bench_result_from_json(json_array_get(json_object_get(document, "results"), index));
}

bool bench_has_matrix(const json_t *document) {
    for (size_t i = 0; i < bench_result_count(document); i++)
        if (bench_result_at(document, i).peer && bench_result_at(document, i).status == BENCH_OK)
            return true;
    return false;
}

size_t bench_device_count(const json_t *document) {
    return json_array_size(json_object_get(document, "devices"));
}

const char *bench_device_id(const json_t *document, size_t place) {
    return bench_text(json_array_get(json_object_get(document, "devices"), place), "id");
}

const json_t *bench_device(const json_t *document, const char *id) {
    const json_t *devices = json_object_get(document, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (strcmp(bench_text(json_array_get(devices, i), "id"), id) == 0)
            return json_array_get(devices, i);
    return NULL;
}

static yoke_status check_number(const json_t *object, const char *key, double least) {
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value) && json_number_value(value) >= least &&
        json_number_value(value) <= 1e18)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_FORMAT, "\"%s\" must be a number from %g to 1e18", key, least);
}

static yoke_status check_result(const json_t *document, size_t index) {
    static const char *const texts[] = {"device", "benchmark", "unit", "better", "status"};
    const json_t *object = json_array_get(json_object_get(document, "results"), index);
    for (size_t i = 0; i < YK_COUNT(texts); i++)
        if (!json_is_string(json_object_get(object, texts[i])))
            return yoke_fail(YOKE_ERROR_FORMAT, "\"%s\" must be a string", texts[i]);
    YK_TRY(check_number(object, "size", 0));
    const bench_result result = bench_result_at(document, index);
    if (strcmp(bench_text(object, "status"), bench_status_name(result.status)) != 0)
        return yoke_fail(YOKE_ERROR_FORMAT, "\"status\" must be ok, skipped or failed");
    if (!result.lower_is_better && strcmp(bench_text(object, "better"), "higher") != 0)
        return yoke_fail(YOKE_ERROR_FORMAT, "\"better\" must be higher or lower");
    if (!bench_device(document, result.device) && strcmp(result.device, BENCH_ALL_DEVICES) != 0)
        return yoke_fail(YOKE_ERROR_FORMAT, "its \"device\" is not among the \"devices\"");
    if (result.status != BENCH_OK)
        return YOKE_SUCCESS;
    if (json_object_get(object, "peak"))
        YK_TRY(check_number(object, "peak", 1e-18));
    YK_TRY(check_number(object, "median", 1e-18));
    return check_number(object, "spread", 0);
}

/* More than a run on the most devices makes. */
enum { MAX_RESULTS = 10000 };

static yoke_status check_document(const json_t *document) {
    const json_t *devices = json_object_get(document, "devices");
    if (!json_is_array(json_object_get(document, "results")) || !json_is_array(devices))
        return yoke_fail(YOKE_ERROR_FORMAT, "it has no lists \"results\" and \"devices\", so it is "
                                            "not the JSON of `yoke bench`");
    if (json_array_size(devices) > YOKE_MAX_DEVICES || bench_result_count(document) > MAX_RESULTS)
        return yoke_fail(YOKE_ERROR_LIMIT, "it exceeds the limit of %d devices or %d results",
                         YOKE_MAX_DEVICES, MAX_RESULTS);
    for (size_t i = 0; i < bench_result_count(document); i++)
        YK_TRY(yk_within(check_result(document, i), "results[%zu]", i));
    return YOKE_SUCCESS;
}

yoke_status bench_document_load(const char *path, json_t **document) {
    *document = NULL;
    char *text = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(path, YOKE_MAX_JSON_SIZE, &text, &size));
    yoke_status status = yk_json_parse(text, size, BENCH_FORMAT, document);
    free(text);
    if (!status)
        status = check_document(*document);
    if (status) {
        json_decref(*document);
        *document = NULL;
    }
    return yk_within(status, "%s", path);
}

const char *bench_device_label(const json_t *document, const char *id,
                               char text[BENCH_LABEL_SIZE]) {
    const json_t *device = bench_device(document, id);
    const char *address = bench_text(device, "pci_address");
    const json_t *partition = json_object_get(device, "partition");
    char part[32] = "";
    if (json_is_integer(partition))
        snprintf(part, sizeof part, " part %lld", (long long)json_integer_value(partition));
    snprintf(text, BENCH_LABEL_SIZE, "%.100s%s%.30s%s (%.40s%s%.200s)",
             bench_text(document, "host"), *address ? " " : "", address, part, id,
             device ? ", " : " devices together", bench_text(device, "name"));
    return text;
}

const char *bench_result_label(const bench_result *result, char text[BENCH_LABEL_SIZE]) {
    char size[YK_SIZE_TEXT_SIZE];
    snprintf(text, BENCH_LABEL_SIZE, "%.100s%s%.40s%s%s", result->benchmark,
             result->peer ? " to " : "", result->peer ? result->peer : "", result->size ? ", " : "",
             result->size ? yk_size_text(result->size, size) : "");
    return text;
}

const char *bench_number(double value, char text[32]) {
    snprintf(text, 32,
             value >= 100  ? "%.0f"
             : value >= 10 ? "%.1f"
             : value >= 1  ? "%.2f"
                           : "%.3g",
             value);
    return text;
}
