/* yoke bench: its command line, and where its results go. */
#include "cli/bench/compare.h"
#include "cli/bench/options.h"
#include "cli/bench/run.h"
#include "cli/bench/verdict.h"
#include "core/base/error.h"
#include "core/base/nearest.h"
#include "scheduler/binding/ranks.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { USUAL_TOLERANCE_PERCENT = 5, USUAL_BURN_IN_SECONDS = 60, LONGEST_BURN_IN = 30 * 24 * 3600 };

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static cli_exit refuse(const char *word, size_t length) {
    yk_nearest nearest = yk_nearest_to(word, length);
    for (size_t i = 0; bench_cases[i].name; i++) {
        yk_nearest_offer(&nearest, bench_cases[i].name);
        yk_nearest_offer(&nearest, bench_cases[i].group);
    }
    return cli_usage_error("there is no benchmark \"%.*s\"%s", (int)length, word,
                           yk_nearest_advice(&nearest, "; --list shows them"));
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
            return refuse(names, length);
        *chosen |= named;
        names += length + strspn(names + length, ", ");
    } while (*names);
    return CLI_SUCCESS;
}

static bool names_burn_in(uint64_t chosen) {
    for (size_t i = 0; bench_cases[i].name; i++)
        if (bench_cases[i].scope == BENCH_FOR_A_TIME && chosen >> i & 1)
            return true;
    return false;
}

static cli_exit read_plan(const cli_call *call, double tolerance, bench_plan *plan) {
    uint64_t size = 0;
    uint64_t chosen = 0;
    if (call->operand_count > 1)
        return cli_usage_error("unexpected argument \"%s\"", call->operands[1]);
    for (const cli_setting *setting = call->settings;
         setting < call->settings + call->setting_count; setting++)
        if (strcmp(setting->name, "only") == 0 && choose(setting->value, &chosen))
            return CLI_USAGE;
    uint64_t burn_in_seconds = names_burn_in(chosen) ? USUAL_BURN_IN_SECONDS : 0;
    if (cli_number(call, "size", BENCH_SMALLEST_ARRAY, (uint64_t)1 << 40, &size) ||
        cli_number(call, "burn-in", 1, LONGEST_BURN_IN, &burn_in_seconds) ||
        bench_read_timing(call, tolerance, &plan->timing))
        return CLI_USAGE;
    plan->selector = call->operand_count ? call->operands[0] : NULL;
    plan->chosen = chosen ? chosen : UINT64_MAX;
    plan->array_size = size;
    plan->burn_in_seconds = (double)burn_in_seconds;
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

static cli_exit save(const char *pattern, const json_t *document, bench_writer writer) {
    if (!pattern)
        return CLI_SUCCESS;
    char *path = expand_path(pattern, document);
    const cli_exit result =
        cli_report(path ? bench_save(path, document, writer) : yk_out_of_memory());
    free(path);
    return result;
}

static cli_exit print(const cli_call *call, const json_t *document) {
    if (cli_flag(call, "json"))
        return cli_report(bench_write_json(stdout, document));
    if (!cli_flag(call, "csv"))
        return cli_report(bench_print_table(document));
    bench_print_csv(document);
    return CLI_SUCCESS;
}

/* Each way out is tried, so that one that fails does not lose the run. */
static cli_exit publish(const cli_call *call, json_t *document, double tolerance) {
    bool failed = cli_report(bench_add_verdict(document, tolerance));
    failed |= save(cli_value(call, "output"), document, bench_write_json);
    failed |= save(cli_value(call, "html"), document, bench_write_html);
    failed |= print(call, document);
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
    if (read_plan(call, tolerance, &plan))
        return CLI_USAGE;
    yoke_runtime *runtime = NULL;
    json_t *document = NULL;
    cli_exit result = cli_report(bench_open_runtime(&runtime));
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

static const char *const measuring_options[] = {"only",     "size",    "repeats", "sample-time",
                                                "max-time", "burn-in", NULL};

static cli_exit refuse_options(const cli_call *call, const char *const *names) {
    for (; *names; names++)
        if (cli_flag(call, *names))
            return cli_usage_error("--%s does not apply to `%s`", *names, call->operands[0]);
    return CLI_SUCCESS;
}

static cli_exit report(const cli_call *call, double tolerance) {
    if (refuse_options(call, measuring_options))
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
    if (refuse_options(call, measuring_options) ||
        refuse_options(call, (const char *[]){"csv", "html", "output", NULL}))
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
    BENCH_TIMING_OPTIONS,
    {"burn-in", 0, "SECONDS",
     "At the end, load all devices for this long, and fail on wrong results or throttling."},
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
    {"yoke bench --only burn_in --burn-in 600", "Test the GPUs under load for ten minutes."},
    {"yoke bench compare old.json new.json", "See whether a new driver is slower."},
    {"srun yoke bench -o 'rank-%r.json' && yoke bench compare rank-*.json",
     "Find the slow GPU of a job."},
    {0},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .summary = "Measure devices, and compare measurements",
    .usage = "[SELECTOR] [--only NAMES] [--burn-in SECONDS] [-o FILE] [--html FILE]\n"
             "compare FILE.json... [--tolerance PERCENT] [--json]\n"
             "report FILE.json [--csv] [--html FILE]",
    .description =
        "Measures bandwidth, latency, arithmetic, launches, transfers and two applications on each "
        "device, "
        "then on all together, and verifies every result. Without a selector it takes the devices "
        "of YOKE_DEVICES, else all of the best kind. Under a launcher each rank measures its "
        "share.\n"
        "`compare` with two files lists the differences beyond the noise, and fails if "
        "the second is slower, lacks a result, or is too noisy to tell. With one file or many it "
        "names the devices that "
        "are slower than others of their model, and fails if there are any. `report` shows a "
        "saved run again.",
    .options = options,
    .examples = examples,
    .max_operands = SIZE_MAX,
    .run = run,
};
