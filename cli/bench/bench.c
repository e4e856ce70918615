/* yoke bench: its command line, and where its results go. */
#include "cli/bench/compare.h"
#include "cli/bench/outliers.h"
#include "cli/bench/run.h"
#include "core/base/error.h"
#include "scheduler/binding/ranks.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { USUAL_REPEATS = 9, USUAL_SAMPLE_MS = 20, USUAL_TOLERANCE_PERCENT = 5 };

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static cli_exit choose(const char *names, uint64_t *chosen) {
    do {
        names += strspn(names, " ");
        const size_t length = strcspn(names, ", ");
        uint64_t named = 0;
        for (size_t i = 0; bench_cases[i].name; i++)
            if (is_word(names, length, bench_cases[i].name) ||
                is_word(names, length, bench_cases[i].group))
                named |= (uint64_t)1 << i;
        if (!named)
            return cli_usage_error("there is no benchmark \"%.*s\"; --list shows them", (int)length,
                                   names);
        *chosen |= named;
        names += length + strspn(names + length, ", ");
    } while (*names);
    return CLI_SUCCESS;
}

static cli_exit read_plan(const cli_call *call, bench_plan *plan) {
    uint64_t size = 0;
    uint64_t repeats = USUAL_REPEATS;
    uint64_t sample_ms = USUAL_SAMPLE_MS;
    uint64_t chosen = cli_flag(call, "only") ? 0 : UINT64_MAX;
    if (call->operand_count > 1)
        return cli_usage_error("unexpected argument \"%s\"", call->operands[1]);
    for (const cli_setting *setting = call->settings;
         setting < call->settings + call->setting_count; setting++)
        if (strcmp(setting->name, "only") == 0 && choose(setting->value, &chosen))
            return CLI_USAGE;
    if (cli_number(call, "size", BENCH_SMALLEST_ARRAY, (uint64_t)1 << 40, &size) ||
        cli_number(call, "repeats", 3, BENCH_MAX_REPEATS, &repeats) ||
        cli_number(call, "sample-time", 1, 10000, &sample_ms))
        return CLI_USAGE;
    *plan = (bench_plan){.selector = call->operand_count ? call->operands[0] : NULL,
                         .chosen = chosen,
                         .array_size = size,
                         .timing = {repeats, (double)sample_ms / 1000}};
    return CLI_SUCCESS;
}

/* The path with %r, %h, %p and %% replaced; from malloc, or NULL. */
static char *expand_path(const char *pattern, const json_t *document) {
    const json_t *rank = json_object_get(json_object_get(document, "binding"), "rank");
    char *path = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&path, &size);
    for (; out && *pattern; pattern++) {
        const bool special = pattern[0] == '%' && pattern[1] && strchr("rhp%", pattern[1]);
        pattern += special;
        if (special && *pattern == 'r')
            fprintf(out, "%lld", (long long)json_integer_value(rank));
        else if (special && *pattern == 'p')
            fprintf(out, "%d", (int)getpid());
        else if (special && *pattern == 'h')
            for (const char *host = bench_text(document, "host"); *host; host++)
                fputc(*host == '/' ? '_' : *host, out);
        else
            fputc(*pattern, out);
    }
    if (out && fclose(out) == 0)
        return path;
    free(path);
    return NULL;
}

static void write_json(FILE *out, const json_t *document) {
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    fputc('\n', out);
}

static cli_exit save(const char *pattern, const json_t *document,
                     void (*writer)(FILE *out, const json_t *document)) {
    if (!pattern)
        return CLI_SUCCESS;
    char *path = expand_path(pattern, document);
    FILE *out = path ? fopen(path, "we") : NULL;
    if (out)
        writer(out, document);
    const bool written = out && !ferror(out);
    cli_exit result = CLI_SUCCESS;
    if (!out || fclose(out) != 0 || !written)
        result = cli_error("cannot write %s: %s", path ? path : pattern, strerror(errno));
    free(path);
    return result;
}

static yoke_status add_outliers(json_t *document, double tolerance) {
    bench_fleet fleet = {0};
    json_t *outliers = NULL;
    size_t judged = 0;
    yoke_status status = bench_fleet_add(&fleet, document);
    if (!status)
        status = bench_fleet_judge(&fleet, tolerance, &outliers, &judged);
    bench_fleet_clear(&fleet);
    if (!status && json_object_set_new(document, "outliers", outliers))
        status = yk_out_of_memory();
    return status;
}

/* Each way out is tried, so that one that fails does not lose the run. */
static cli_exit publish(const cli_call *call, json_t *document, double tolerance) {
    bool failed = cli_report(add_outliers(document, tolerance));
    failed |= save(cli_value(call, "output"), document, write_json);
    failed |= save(cli_value(call, "html"), document, bench_write_html);
    if (cli_flag(call, "json")) {
        write_json(stdout, document);
    } else if (cli_flag(call, "csv")) {
        bench_print_csv(document);
    } else {
        bench_print_table(document);
        const json_t *outliers = json_object_get(document, "outliers");
        fputs(json_array_size(outliers) ? "\n" : "", stdout);
        bench_print_outliers(outliers);
    }
    return failed ? CLI_FAILED : CLI_SUCCESS;
}

static cli_exit count_failures(const json_t *document) {
    size_t counts[BENCH_FAILED + 1] = {0};
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (result.status == BENCH_FAILED && !counts[BENCH_FAILED])
            cli_note("%s on %s: %s", result.benchmark, result.device, result.message);
        counts[result.status]++;
    }
    if (counts[BENCH_FAILED])
        return cli_error("%zu of %zu benchmarks failed", counts[BENCH_FAILED],
                         bench_result_count(document));
    return counts[BENCH_OK] ? CLI_SUCCESS
                            : cli_error("none of the chosen benchmarks can run on these devices");
}

static void note_warning(const char *code, const char *message, void *data) {
    (void)data;
    cli_note("warning [%s]: %s", code, message);
}

/* Only a rank other than the first can tell that there are several. */
static cli_exit check_file_names(const cli_call *call, const yoke_runtime *runtime) {
    static const char *const options[] = {"output", "html"};
    for (size_t i = 0; i < YK_COUNT(options); i++) {
        const char *name = cli_value(call, options[i]);
        if (name && !strchr(name, '%') && yk_job_rank(runtime) > 0)
            return cli_usage_error("every rank would write %s; put %%r in the name", name);
    }
    return CLI_SUCCESS;
}

static cli_exit measure(const cli_call *call, double tolerance) {
    bench_plan plan = {0};
    if (read_plan(call, &plan))
        return CLI_USAGE;
    /* Tuning would make a run depend on the runs before it, and eviction would time the link. */
    const yoke_options options = {.size = sizeof options,
                                  .flags = YOKE_RUNTIME_NO_EVICTION,
                                  .tuning = YOKE_TUNING_OFF,
                                  .on_warning = note_warning};
    yoke_runtime *runtime = NULL;
    json_t *document = NULL;
    cli_exit result = cli_report(yoke_open(&options, &runtime));
    if (!result)
        result = check_file_names(call, runtime);
    if (!result)
        result = cli_report(bench_run(runtime, &plan, &document));
    if (!result) {
        const cli_exit published = publish(call, document, tolerance);
        result = count_failures(document) || published ? CLI_FAILED : CLI_SUCCESS;
    }
    json_decref(document);
    const cli_exit closed = cli_report(yoke_close(runtime));
    return result ? result : closed;
}

static cli_exit refuse_options(const cli_call *call, const char *const *names) {
    for (; *names; names++)
        if (cli_flag(call, *names))
            return cli_usage_error("--%s does not apply to `%s`", *names, call->operands[0]);
    return CLI_SUCCESS;
}

static cli_exit report(const cli_call *call, double tolerance) {
    if (refuse_options(call, (const char *[]){"only", "size", "repeats", "sample-time", NULL}))
        return CLI_USAGE;
    if (call->operand_count != 2)
        return cli_usage_error("report takes one JSON file");
    json_t *document = NULL;
    cli_exit result = cli_report(bench_document_load(call->operands[1], &document));
    if (!result)
        result = publish(call, document, tolerance);
    json_decref(document);
    return result;
}

static cli_exit compare(const cli_call *call, double tolerance) {
    if (refuse_options(call, (const char *[]){"only", "size", "repeats", "sample-time", "csv",
                                              "html", "output", NULL}))
        return CLI_USAGE;
    char *const *paths = call->operands + 1;
    const size_t count = call->operand_count - 1;
    if (count == 0)
        return cli_usage_error("compare takes the JSON files of runs");
    if (count == 2 && !cli_flag(call, "outliers"))
        return bench_compare_two(paths[0], paths[1], tolerance, cli_flag(call, "json"));
    return bench_compare_many(paths, count, tolerance, cli_flag(call, "json"));
}

static cli_exit list(void) {
    printf("%-17s %-13s %-10s %s\n", "BENCHMARK", "GROUP", "UNIT", "WHAT IT TIMES");
    for (const bench_case *what = bench_cases; what->name; what++)
        printf("%-17s %-13s %-10s %s\n", what->name, what->group, what->unit, what->meaning);
    return CLI_SUCCESS;
}

static cli_exit run(const cli_call *call) {
    if (cli_flag(call, "list"))
        return list();
    if (cli_flag(call, "json") && cli_flag(call, "csv"))
        return cli_usage_error("choose one of --json and --csv; --output also saves the JSON");
    uint64_t percent = USUAL_TOLERANCE_PERCENT;
    if (cli_number(call, "tolerance", 0, 99, &percent))
        return CLI_USAGE;
    const double tolerance = (double)percent / 100;
    const char *verb = call->operand_count ? call->operands[0] : "";
    if (strcmp(verb, "compare") == 0)
        return compare(call, tolerance);
    return strcmp(verb, "report") == 0 ? report(call, tolerance) : measure(call, tolerance);
}

static const cli_option options[] = {
    {"only", 0, "NAMES", "Run only these benchmarks or groups, separated by commas."},
    {"list", 0, NULL, "List the benchmarks and their groups."},
    {"size", 0, "BYTES", "The size of each array, such as 256MiB. The default exceeds the caches."},
    {"repeats", 0, "N", "The samples of each benchmark; the default is 9."},
    {"sample-time", 0, "MS", "About how long a sample takes; the default is 20."},
    {"json", 0, NULL, "Print JSON instead of the table."},
    {"csv", 0, NULL, "Print CSV instead of the table."},
    {"output", 'o', "FILE",
     "Also save the JSON. In the name, %r is the rank, %h the host and %p the process id."},
    {"html", 0, "FILE", "Also save a report with charts, named likewise."},
    {"tolerance", 0, "PERCENT", "Differences up to this never count; the default is 5."},
    {"outliers", 0, NULL, "Make `compare` look for outliers although it has two files."},
    {0},
};

static const cli_example examples[] = {
    {"yoke bench --html node.html", "Measure this node's GPUs, and make a report."},
    {"yoke bench cuda:0 --only stream,peak -o new.json", "Measure bandwidth and arithmetic."},
    {"yoke bench compare old.json new.json", "See whether a new driver is slower."},
    {"srun yoke bench -o 'rank-%r.json' && yoke bench compare rank-*.json",
     "Find the slow GPU of a job."},
    {0},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .summary = "Measure devices, and compare measurements",
    .usage = "[SELECTOR] [--only NAMES] [--json | --csv] [-o FILE] [--html FILE]\n"
             "compare FILE.json... [--tolerance PERCENT] [--json]\n"
             "report FILE.json [--csv] [--html FILE]",
    .description =
        "Measures bandwidth, arithmetic, launches, transfers and two applications on each device, "
        "then on all together, and verifies every result. Without a selector it takes the devices "
        "of YOKE_DEVICES, else all of the best kind. Under a launcher each rank measures its "
        "share.\n"
        "`compare` with two files lists the differences beyond the measured spread, and fails if "
        "the second is slower or lacks a result. With one file or many it names the devices that "
        "are slower than others of their model, and fails if there are any. `report` shows a "
        "saved run again.",
    .options = options,
    .examples = examples,
    .max_operands = SIZE_MAX,
    .run = run,
};
