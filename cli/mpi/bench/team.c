/* Setting the ranks up, and bringing their results together. */
#include "cli/mpi/bench/team.h"

#include "cli/bench/results.h"
#include "core/base/error.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static yoke_status agree(const team *all, yoke_status status) {
    return yoke_mpi_agree(all->station.runtime, MPI_COMM_WORLD, status);
}

static yoke_status find_places(team *all) {
    all->places = calloc(all->size, sizeof *all->places);
    YK_TRY(agree(all, all->places ? YOKE_SUCCESS : yk_out_of_memory()));
    MPI_Comm node = MPI_COMM_NULL;
    team_place own = {0};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &own.local_rank);
    MPI_Comm_size(node, &all->node_size);
    const int is_first = own.local_rank == 0;
    MPI_Scan(&is_first, &own.node, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    own.node--;
    MPI_Bcast(&own.node, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    MPI_Allreduce(&is_first, &all->node_count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(&all->node_size, &all->largest_node, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allgather(&own, 2, MPI_INT, all->places, 2, MPI_INT, MPI_COMM_WORLD);
    return YOKE_SUCCESS;
}

/* Device memory goes to MPI only where Yoke would give it by itself: another MPI would crash. */
static yoke_status connect_ranks(team *all) {
    const yoke_mpi_options staged = {.size = sizeof staged, .transfer = YOKE_MPI_TRANSFER_STAGED};
    YK_TRY(yoke_mpi_create(all->station.queue, MPI_COMM_WORLD, &staged, &all->staged));
    YK_TRY(yoke_mpi_create(all->station.queue, MPI_COMM_WORLD, NULL, &all->direct));
    const char *reason = "";
    const bool is_direct = yoke_mpi_get_transfer(all->direct, &reason) == YOKE_MPI_TRANSFER_DIRECT;
    if (agree(all, is_direct ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s", reason))) {
        snprintf(all->no_direct, sizeof all->no_direct, "%s", yoke_last_error());
        yoke_mpi_release(all->direct);
        all->direct = NULL;
    }
    return YOKE_SUCCESS;
}

yoke_status team_open(yoke_runtime *runtime, const char *selector, size_t array_size,
                      bench_timing timing, team *all) {
    *all = (team){.timing = timing, .results = json_array()};
    MPI_Comm_rank(MPI_COMM_WORLD, &all->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all->size);
    const yoke_bind_options options = {.size = sizeof options,
                                       .flags = YOKE_BIND_CPUS | YOKE_BIND_MEMORY,
                                       .selector = selector,
                                       .devices_per_rank = 1};
    const yoke_binding *binding = NULL;
    YK_TRY(yoke_mpi_bind(runtime, MPI_COMM_WORLD, &options, &binding));
    YK_TRY(agree(all, bench_station_open(runtime, binding->devices, 1, array_size, &all->station)));
    all->simulated = yoke_target_has(yoke_device_target(all->station.device), "stated_speed");
    int simulated = all->simulated;
    MPI_Allreduce(MPI_IN_PLACE, &simulated, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (simulated && simulated < all->size)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "simulated and real devices cannot be timed in one "
                                              "run, because they have different clocks");
    YK_TRY(find_places(all));
    return connect_ranks(all);
}

void team_close(team *all) {
    yoke_mpi_release(all->direct);
    yoke_mpi_release(all->staged);
    bench_station_close(&all->station);
    json_decref(all->results);
    free(all->places);
}

void team_record(team *all, const team_subject *subject, yoke_status status,
                 const bench_samples *seconds) {
    const bool is_time = bench_is_time(subject->unit);
    bench_samples figures = {.count = status ? 0 : seconds->count};
    for (size_t i = 0; i < figures.count; i++)
        figures.values[i] =
            is_time ? 1e6 * seconds->values[i] / subject->work : subject->work / seconds->values[i];
    const bench_figure figure =
        status ? (bench_figure){0} : bench_summarize(figures.values, figures.count);
    cli_json_append(
        &all->results,
        json_pack(
            "{ss ss ss? si so? sI ss ss ss so? so? so? sI}", "benchmark", subject->benchmark,
            "scope", subject->scope, "transfer", subject->transfer, "rank", all->rank, "peer",
            subject->peer >= 0 ? json_integer(subject->peer) : NULL, "size",
            (json_int_t)subject->size, "unit", subject->unit, "better",
            is_time ? "lower" : "higher", "status", bench_status_name(bench_status_of(status)),
            "message", status ? cli_json_text(yoke_last_error()) : NULL, "median",
            status ? NULL : json_real(figure.median), "spread",
            status ? NULL : json_real(figure.spread), "sample_count", (json_int_t)figure.count));
}

/* From malloc, or NULL. */
static char *own_part(const team *all) {
    const yoke_device_properties *about = yoke_device_get_properties(all->station.device);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    json_t *part = json_pack(
        "{s{si so si si ss so? ss?} sO}", "about", "rank", all->rank, "host", cli_json_text(host),
        "node", all->places[all->rank].node, "local_rank", all->places[all->rank].local_rank,
        "device", yoke_device_id(all->station.device), "name", cli_json_text(about->name),
        "pci_address", about->pci_address, "results", all->results);
    char *text = json_dumps(part, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(part);
    return text;
}

/* Each part ends in a NUL. */
static json_t *join_parts(const char *parts, int count) {
    json_t *ranks = json_array();
    json_t *results = json_array();
    for (int rank = 0; rank < count; rank++, parts += strlen(parts) + 1) {
        json_t *part = json_loads(parts, 0, NULL);
        cli_json_append(&ranks, json_incref(json_object_get(part, "about")));
        if (json_array_extend(results, json_object_get(part, "results")))
            cli_json_append(&results, NULL);
        json_decref(part);
    }
    return json_pack("{si ss so so}", "format", BENCH_FORMAT, "yoke_version", yoke_version(),
                     "ranks", ranks, "results", results);
}

/* Only rank 0 gets the parts: on every rank they would take the square of the job's size. */
yoke_status team_gather(const team *all, json_t **document) {
    const bool is_root = all->rank == 0;
    char *own = own_part(all);
    const int size = own ? (int)strlen(own) + 1 : 0;
    int64_t total = size;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    int *sizes = calloc(2 * (size_t)all->size, sizeof *sizes);
    char *parts = malloc(is_root && total < INT_MAX ? total + 1 : 1);
    yoke_status status = own && sizes && parts ? YOKE_SUCCESS : yk_out_of_memory();
    if (total >= INT_MAX)
        status = yoke_fail(YOKE_ERROR_LIMIT, "the ranks' results exceed the limit of 2 GiB");
    const yoke_status agreed = agree(all, status);
    *document = NULL;
    if (!status && !agreed) {
        int *offsets = sizes + all->size;
        MPI_Gather(&size, 1, MPI_INT, sizes, 1, MPI_INT, 0, MPI_COMM_WORLD);
        for (int rank = 1; rank < all->size; rank++)
            offsets[rank] = offsets[rank - 1] + sizes[rank - 1];
        MPI_Gatherv(own, size, MPI_CHAR, parts, sizes, offsets, MPI_CHAR, 0, MPI_COMM_WORLD);
        *document = is_root ? join_parts(parts, all->size) : NULL;
    }
    free(parts);
    free(sizes);
    free(own);
    return agreed || !is_root || *document ? agreed : yk_out_of_memory();
}
