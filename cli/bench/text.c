/* A run as a table and as CSV. */
#include "cli/bench/burn.h"
#include "cli/bench/index.h"
#include "cli/bench/outliers.h"
#include "core/base/error.h"
#include "core/device/target_text.h"

#include <string.h>

static void print_field(const char *before, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value))
        printf("%s%lld", before, (long long)json_integer_value(value));
    if (json_is_string(value)) {
        fputs(before, stdout);
        cli_print_text(json_string_value(value), 0);
    }
}

static void print_figure(const bench_result *result) {
    char number[32];
    if (result->status != BENCH_OK) {
        fputs(result->status == BENCH_FAILED ? "  FAILED: " : "  skipped: ", stdout);
        cli_print_text(result->message, 0);
        return;
    }
    printf("%10s ", bench_number(result->figure.median, number));
    cli_print_text(result->unit, 10);
    printf("%5.1f%%", 100 * result->figure.spread / result->figure.median);
    if (result->peak > 0)
        printf("  %3.0f%% of %s", 100 * result->figure.median / result->peak,
               bench_number(result->peak, number));
}

static void print_results_of(const json_t *document, const char *id, const char *title) {
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (strcmp(result.device, id) != 0 || (result.peer && result.status != BENCH_FAILED))
            continue;
        if (title)
            printf("%s  %-17s %10s%10s %10s%6s  %s\n", title, "BENCHMARK", "SIZE", "MEDIAN", "",
                   "SPREAD", "OF THE PEAK");
        title = NULL;
        char size[YK_SIZE_TEXT_SIZE];
        fputs("  ", stdout);
        cli_print_text(result.benchmark, 18);
        printf("%10s", result.size ? yk_size_text(result.size, size) : "-");
        print_figure(&result);
        if (result.burn) {
            char text[BENCH_LABEL_SIZE];
            fputs("\n    ", stdout);
            cli_print_text(bench_burn_text(result.burn, text), 0);
        }
        putchar('\n');
    }
}

static void print_matrix(const bench_index *index) {
    const json_t *document = index->document;
    const json_t *devices = json_object_get(document, "devices");
    if (!bench_has_matrix(document))
        return;
    printf("\nDevice to device, GB/s, from the row to the column\n%16s", "");
    for (size_t to = 0; to < json_array_size(devices); to++)
        cli_print_text(bench_text(json_array_get(devices, to), "id"), 14);
    for (size_t from = 0; from < json_array_size(devices); from++) {
        fputs("\n  ", stdout);
        cli_print_text(bench_text(json_array_get(devices, from), "id"), 14);
        for (size_t to = 0; to < json_array_size(devices); to++) {
            char number[32];
            const double speed = bench_index_transfer(index, from, to);
            cli_print_text(speed > 0 ? bench_number(speed, number) : "-", 14);
        }
    }
    putchar('\n');
}

static void print_run(const bench_index *index) {
    const json_t *document = index->document;
    const json_t *binding = json_object_get(document, "binding");
    print_field("Yoke ", document, "yoke_version");
    print_field(" on ", document, "host");
    print_field(", rank ", binding, "rank");
    print_field(", CPUs ", binding, "cpus");
    print_field(", ", document, "date");
    putchar('\n');
    const json_t *devices = json_object_get(document, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        print_field("\n", device, "id");
        print_field(": ", device, "name");
        print_field(" at ", device, "pci_address");
        print_field(", driver ", device, "driver_version");
        putchar('\n');
        print_results_of(document, bench_text(device, "id"), "");
    }
    print_matrix(index);
    print_results_of(document, BENCH_ALL_DEVICES, "\nAll devices together\n");
}

yoke_status bench_print_table(const json_t *document) {
    bench_index index;
    YK_TRY(bench_index_build(document, BENCH_BY_DEVICE, &index));
    print_run(&index);
    bench_index_clear(&index);
    putchar('\n');
    bench_print_outliers(json_object_get(document, "outliers"));
    print_field("Verdict: ", json_object_get(document, "verdict"), "status");
    print_field(". ", json_object_get(document, "verdict"), "summary");
    putchar('\n');
    return YOKE_SUCCESS;
}

/* A spreadsheet would run text that starts like a formula, unless an apostrophe comes first. */
static void print_cell(const json_t *value) {
    const char *text = json_string_value(value);
    if (json_is_integer(value))
        printf("%lld", (long long)json_integer_value(value));
    else if (json_is_real(value))
        printf("%.6g", json_real_value(value));
    if (!text || !*text)
        return;
    const char first = text[strspn(text, " ")];
    const bool guarded = first && strchr("=+-@\t\r\n", first);
    const bool quoted = guarded || strpbrk(text, ",;\"\r\n\t");
    printf("%s%s", quoted ? "\"" : "", guarded ? "'" : "");
    for (; *text; text++)
        printf("%s%c", *text == '"' ? "\"" : "", *text);
    fputs(quoted ? "\"" : "", stdout);
}

void bench_print_csv(const json_t *document) {
    enum { RUN, BINDING, DEVICE, RESULT };
    static const struct {
        int source;
        const char *key;
    } columns[] = {
        {RUN, "host"},           {RESULT, "device"},    {DEVICE, "name"},
        {DEVICE, "pci_address"}, {RESULT, "benchmark"}, {RESULT, "peer"},
        {RESULT, "size"},        {RESULT, "median"},    {RESULT, "spread"},
        {RESULT, "unit"},        {RESULT, "better"},    {RESULT, "status"},
        {RESULT, "message"},     {DEVICE, "driver"},    {DEVICE, "driver_version"},
        {DEVICE, "numa_node"},   {BINDING, "rank"},     {BINDING, "local_rank"},
        {BINDING, "cpus"},       {RUN, "yoke_version"}, {RUN, "date"},
        {RUN, "format"},         {RESULT, "peak"},
    };
    for (size_t i = 0; i < YK_COUNT(columns); i++)
        printf("%s%c", columns[i].key, i + 1 < YK_COUNT(columns) ? ',' : '\n');
    for (size_t row = 0; row < bench_result_count(document); row++) {
        const json_t *result = json_array_get(json_object_get(document, "results"), row);
        const json_t *sources[] = {document, json_object_get(document, "binding"),
                                   bench_device(document, bench_text(result, "device")), result};
        for (size_t i = 0; i < YK_COUNT(columns); i++) {
            print_cell(json_object_get(sources[columns[i].source], columns[i].key));
            putchar(i + 1 < YK_COUNT(columns) ? ',' : '\n');
        }
    }
}
