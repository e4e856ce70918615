/* yoke-mpi audit: from the command line to every rank's record on rank 0. */
#include "cli/mpi/audit/audit.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/mpi.h>

enum { MOST_FILE_BYTES = 1 << 30 };

static cli_exit allow(const char *list, audit_job *job) {
    while (*list) {
        const size_t length = strcspn(list, ", ");
        audit_kind kind = 0;
        while (kind < AUDIT_KIND_COUNT && (strncmp(audit_kind_names[kind], list, length) != 0 ||
                                           audit_kind_names[kind][length]))
            kind++;
        if (kind == AUDIT_KIND_COUNT)
            return cli_usage_error("--allow has \"%.*s\", which is no kind of fault", (int)length,
                                   list);
        job->allowed[kind] = true;
        list += length + strspn(list + length, ", ");
    }
    return CLI_SUCCESS;
}

static cli_exit read_options(const cli_call *call, audit_choice *choice, audit_job *job) {
    uint64_t per_rank = 0;
    job->ranks_per_gpu = 1;
    if (cli_number(call, "devices-per-rank", 1, YOKE_MAX_BOUND_DEVICES, &per_rank) ||
        cli_number(call, "ranks-per-gpu", 1, YOKE_MAX_LOCAL_RANKS, &job->ranks_per_gpu))
        return CLI_USAGE;
    *choice = (audit_choice){cli_value(call, "devices"), per_rank, cli_flag(call, "first-device")};
    if (choice->first_only && (per_rank || cli_flag(call, "collective")))
        return cli_usage_error("--first-device binds nothing, so it cannot go with --collective or "
                               "--devices-per-rank");
    for (size_t i = 0; i < call->setting_count; i++) {
        if (strcmp(call->settings[i].name, "allow") == 0 && allow(call->settings[i].value, job))
            return CLI_USAGE;
    }
    return CLI_SUCCESS;
}

/* The table says more than the warnings would, and says it once. */
static void ignore_warning(const char *code, const char *message, void *data) {
    (void)code, (void)message, (void)data;
}

/* Binds as the program would, but moves nothing. A rank that fails still has a record. */
static json_t *examine(const cli_call *call, const audit_choice *choice) {
    const yoke_options options = {.size = sizeof options, .on_warning = ignore_warning};
    const yoke_bind_options wishes = {
        .size = sizeof wishes, .selector = choice->selector, .devices_per_rank = choice->per_rank};
    yoke_runtime *runtime = NULL;
    const yoke_binding *binding = NULL;
    const yoke_status opened = yoke_open(&options, &runtime);
    if (cli_flag(call, "collective"))
        yoke_mpi_bind(runtime, MPI_COMM_WORLD, &wishes, &binding);
    else if (!opened)
        yoke_bind(runtime, &wishes, &binding);
    json_t *record = audit_record(runtime, choice, binding);
    yoke_close(runtime);
    return record;
}

/* Containers give all nodes one name, or each rank its own, so MPI also says who shares memory. */
static void add_place(json_t **record, int rank) {
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    int first = rank;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Bcast(&first, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    MPI_Get_processor_name(name, &length);
    /* Slurm's name is the one that --exclude takes. Another launcher may pass on a stale one. */
    const char *launcher = audit_text(*record, "launcher");
    const char *alias =
        launcher && strcmp(launcher, "SLURM_LOCALID") == 0 ? getenv("SLURMD_NODENAME") : NULL;
    cli_json_put(record, "rank", json_integer(rank));
    cli_json_put(record, "node", cli_json_text(alias ? alias : name));
    cli_json_put(record, "node_id", json_integer(first));
}

/* The other ranks wait in a collective call, so nothing less than this ends the job. */
static void *require(void *memory) {
    if (!memory) {
        cli_note("the host is out of memory");
        MPI_Abort(MPI_COMM_WORLD, CLI_FAILED);
        exit(CLI_FAILED);
    }
    return memory;
}

/* Every rank's record on rank 0, and an empty list on the others. */
static json_t *gather(const json_t *record, int rank) {
    int count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    count = rank == 0 ? count : 0;
    char *text = require(json_dumps(record, JSON_COMPACT));
    const int size = (int)strlen(text);
    int *sizes = require(calloc((size_t)count + 1, sizeof *sizes));
    int *offsets = require(calloc((size_t)count + 1, sizeof *offsets));
    MPI_Gather(&size, 1, MPI_INT, sizes, 1, MPI_INT, 0, MPI_COMM_WORLD);
    size_t total = 0;
    for (int i = 0; i < count; total += (size_t)sizes[i++])
        offsets[i] = (int)total;
    char *texts = require(total < INT_MAX ? malloc(total + 1) : NULL);
    MPI_Gatherv(text, size, MPI_CHAR, texts, sizes, offsets, MPI_CHAR, 0, MPI_COMM_WORLD);
    json_t *records = json_array();
    for (int i = 0; i < count; i++)
        cli_json_append(&records, json_loadb(texts + offsets[i], (size_t)sizes[i], 0, NULL));
    free(texts);
    free(offsets);
    free(sizes);
    free(text);
    return require(records);
}

static yoke_status load(const char *path, json_t **records) {
    char *text = NULL;
    size_t size = 0;
    json_error_t error;
    YK_TRY(yk_file_read(path, MOST_FILE_BYTES, &text, &size));
    json_t *document = json_loads(yk_skip_byte_order_mark(text), 0, &error);
    free(text);
    if (!document)
        return yoke_fail(YOKE_ERROR_FORMAT, "%s, line %d: %s", path, error.line, error.text);
    const bool known = json_integer_value(json_object_get(document, "format")) == 1;
    *records = json_incref(json_object_get(document, "ranks"));
    json_decref(document);
    return known ? YOKE_SUCCESS
                 : yoke_fail(YOKE_ERROR_FORMAT, "%s is not format 1 of `yoke-mpi audit --json`",
                             path);
}

static cli_exit judge(const cli_call *call, audit_job *job) {
    const char *path = cli_value(call, "from");
    if ((path && load(path, &job->records)) ||
        yk_within(audit_job_read(job), "%s", path ? path : "the job"))
        return cli_error("%s", yoke_last_error());
    audit_find_faults(job);
    audit_find_oddities(job);
    if (job->out_of_memory)
        return cli_report(yk_out_of_memory());
    const cli_exit printed =
        cli_flag(call, "json") ? audit_print_json(job) : audit_print_table(job);
    return printed || json_object_size(job->faults) ? CLI_FAILED : CLI_SUCCESS;
}

static cli_exit run(const cli_call *call) {
    audit_choice choice;
    audit_job job = {0};
    int rank = 0;
    if (read_options(call, &choice, &job))
        return CLI_USAGE;
    if (!cli_flag(call, "from")) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        json_t *record = examine(call, &choice);
        add_place(&record, rank);
        job.records = gather(require(record), rank);
        json_decref(record);
    }
    const cli_exit result = rank == 0 ? judge(call, &job) : CLI_SUCCESS;
    audit_job_clear(&job);
    return result;
}

const cli_command cli_audit_command = {
    .name = "audit",
    .summary = "Show every rank's CPUs, memory, GPU and network card, and name the faults",
    .usage = "[--collective | --first-device] [--allow KINDS] [--json]\n--from FILE [--json]",
    .description =
        "Start it with the launcher and options of the job. Prints one table, in which equal nodes "
        "are folded, and each fault with the launcher option that cures it. The exit status is 1 "
        "if there is a fault.\n"
        "The kinds of fault are unbound, wrong_launcher, no_gpu, shared_gpu, idle_gpu, far_gpu, "
        "overlapping_cores, far_memory, odd_node and odd_driver.",
    .options =
        (const cli_option[]){
            {"devices", 0, "SELECTOR",
             "What ranks share out; else YOKE_DEVICES, else the best kind."},
            {"devices-per-rank", 0, "N", "Each rank takes this many, instead of a share of all."},
            {"collective", 0, NULL, "The program calls yoke_mpi_bind."},
            {"first-device", 0, NULL, "The program does not use Yoke, and takes device 0."},
            {"ranks-per-gpu", 0, "N", "This many ranks may share a GPU; the default is 1."},
            {"allow", 0, "KINDS", "These kinds of fault, separated by commas, are intended."},
            {"from", 0, "FILE", "Judge the ranks that an earlier --json saved, not this job's."},
            {"json", 0, NULL, "Print every rank and fault as JSON."},
            {0},
        },
    .examples =
        (const cli_example[]){
            {"srun -N 16 --gpus-per-task=1 yoke-mpi audit", "Check a job before it runs."},
            {"mpirun -n 8 yoke bind -- yoke-mpi audit --first-device",
             "Check what `yoke bind` does for a program that does not use Yoke."},
            {0},
        },
    .run = run,
};
