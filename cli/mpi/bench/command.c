/* yoke-mpi bench: its command line. */
#include "cli/bench/options.h"
#include "cli/mpi/bench/report.h"
#include "cli/mpi/bench/team.h"

#include <string.h>

enum { USUAL_TOLERANCE_PERCENT = 10, USUAL_MESSAGE_SIZE = 16 << 20, SMALLEST_MESSAGE = 64 };

typedef struct plan {
    uint64_t array_size, message_size;
    bench_timing timing;
} plan;

static cli_exit read_plan(const cli_call *call, plan *wanted) {
    uint64_t percent = USUAL_TOLERANCE_PERCENT;
    *wanted = (plan){.message_size = USUAL_MESSAGE_SIZE};
    if (cli_number(call, "tolerance", 0, 99, &percent) ||
        cli_number(call, "size", BENCH_SMALLEST_ARRAY, (uint64_t)1 << 40, &wanted->array_size) ||
        cli_number(call, "message-size", SMALLEST_MESSAGE, 1 << 30, &wanted->message_size))
        return CLI_USAGE;
    wanted->message_size -= wanted->message_size % sizeof(uint32_t);
    return bench_read_timing(call, (double)percent / 100, &wanted->timing);
}

static cli_exit publish(const cli_call *call, json_t *document, double tolerance) {
    const char *path = cli_value(call, "output");
    if (cli_report(job_judge(document, tolerance)))
        return CLI_FAILED;
    bool failed = path && cli_report(bench_save(path, document, bench_write_json));
    if (cli_flag(call, "json"))
        failed |= cli_report(bench_write_json(stdout, document));
    else
        job_print(document);
    failed |= strcmp(bench_text(document, "verdict"), "passed") != 0;
    return failed ? CLI_FAILED : CLI_SUCCESS;
}

static cli_exit measure(const cli_call *call, const plan *wanted, yoke_runtime *runtime) {
    team all;
    json_t *document = NULL;
    yoke_status status = team_open(runtime, call->operand_count ? call->operands[0] : NULL,
                                   wanted->array_size, wanted->timing, &all);
    if (!status) {
        team_test_devices(&all);
        team_test_links(&all, wanted->message_size);
        team_test_collectives(&all, wanted->message_size);
        status = team_gather(&all, &document);
    }
    /* Every rank knows of a failure, so one says it. */
    cli_exit result = status ? CLI_FAILED : CLI_SUCCESS;
    if (all.rank == 0)
        result = status ? cli_report(status) : publish(call, document, wanted->timing.tolerance);
    json_decref(document);
    team_close(&all);
    return result;
}

static cli_exit run(const cli_call *call) {
    plan wanted;
    if (read_plan(call, &wanted))
        return CLI_USAGE;
    yoke_runtime *runtime = NULL;
    bench_open_runtime(&runtime); /* Binding reports a failure, on all ranks. */
    const cli_exit result = measure(call, &wanted, runtime);
    const cli_exit closed = cli_report(yoke_close(runtime));
    return result ? result : closed;
}

static const cli_option options[] = {
    {"message-size", 0, "BYTES", "The size of a long message; the default is 16MiB."},
    {"size", 0, "BYTES", "The size of each array on a device. The default exceeds the caches."},
    BENCH_TIMING_OPTIONS,
    {"tolerance", 0, "PERCENT", "Differences up to this never count; the default is 10."},
    {"json", 0, NULL, "Print JSON instead of the table."},
    {"output", 'o', "FILE", "Also save the JSON."},
    {0},
};

static const cli_example examples[] = {
    {"mpirun -n 8 yoke-mpi bench", "Measure eight GPUs and the links between them."},
    {"srun yoke-mpi bench -o job.json",
     "Find the slow GPU or link of a job, and keep the figures."},
    {0},
};

extern const cli_command cli_mpi_bench_command;
const cli_command cli_mpi_bench_command = {
    .name = "bench",
    .summary = "Measure a job's devices and links, and name the slow ones",
    .usage = "[SELECTOR] [--json] [-o FILE]",
    .description =
        "Gives each rank one device, and measures the devices, their links to the host, latency "
        "and bandwidth between ranks within and across nodes, an all-reduce and a halo exchange. "
        "Messages go staged through the host, and directly where MPI can take device memory. All "
        "ranks start each test together, and every result is verified.\n"
        "It fails if a result is wrong, if a device or link is slower than others of its kind, or "
        "if one is too noisy to tell.",
    .options = options,
    .examples = examples,
    .max_operands = 1,
    .run = run,
};
