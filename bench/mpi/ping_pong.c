/* mpirun -n 2 ping_pong cuda:0|host: the bandwidth that `yoke-mpi bench` reports, by its own code,
 * against a plain ping-pong with the same copies. */
#include "bench/ratio.h"
#include "by_hand.h"
#include "cli/bench/options.h"
#include "cli/mpi/bench/team.h"

enum { ROUNDS = 15, SAMPLES = 5, SIZE = 16 << 20, TRIPS = 4 };

typedef struct rates {
    double ratio; /* First, so that bench_compare sorts by it. */
    double ours, theirs;
} rates;

static double plain_seconds(const by_hand *baseline, int rank) {
    double seconds[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = bench_seconds();
        baseline->ping_pong(SIZE, rank ^ 1, rank % 2 == 0, TRIPS);
        seconds[i] = (bench_seconds() - start) / TRIPS;
    }
    return bench_median(seconds, SAMPLES);
}

static void compare(const team *all, const char *selector) {
    const bool on_host = yoke_device_get_properties(all->station.device)->type == YOKE_DEVICE_CPU;
    const by_hand *baseline = &by_hand_on_host;
#if HAVE_CUDA
    baseline = on_host ? &by_hand_on_host : &by_hand_on_cuda;
#endif
    uint32_t *field = calloc(4, SIZE);
    if (!field)
        exit(1);
    /* Some processors move zeros faster. */
    for (size_t i = 0; i < SIZE / sizeof *field; i++)
        field[i] = bench_pattern(i);
    baseline->create(field, SIZE);
    rates rounds[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++) {
        bench_samples seconds;
        BENCH_OK(team_ping_pong(all, on_host ? all->direct : all->staged, all->rank ^ 1, SIZE,
                                &seconds));
        const double ours = 2e-9 * SIZE / bench_median(seconds.values, seconds.count);
        const double theirs = 2e-9 * SIZE / plain_seconds(baseline, all->rank);
        rounds[i] = (rates){ours / theirs, ours, theirs};
    }
    /* The machine's speed drifts, so only figures of one round are held against each other. */
    qsort(rounds, ROUNDS, sizeof *rounds, bench_compare);
    char what[128];
    snprintf(what, sizeof what, "yoke-mpi bench, 16 MiB messages on %s", selector);
    if (all->rank == 0)
        bench_report(what, "plain MPI ping-pong", "GB/s", rounds[ROUNDS / 2].ours,
                     rounds[ROUNDS / 2].theirs, BENCH_AT_LEAST, 0.95);
    free(field);
}

int main(int count, char **words) {
    const char *selector = count > 1 ? words[1] : "host";
    const bench_timing timing = {.repeats = SAMPLES, .sample_seconds = 0.01};
    int provided = 0;
    yoke_runtime *runtime = NULL;
    size_t matches = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    BENCH_OK(bench_open_runtime(&runtime));
    const bool missing = yoke_select(runtime, selector, NULL, 0, &matches);
    if (missing) {
        printf("skipped: no device matches %s\n", selector);
    } else {
        team all;
        BENCH_OK(team_open(runtime, selector, 0, timing, &all));
        compare(&all, selector);
        team_close(&all);
    }
    BENCH_OK(yoke_close(runtime));
    MPI_Finalize();
    return missing ? BENCH_SKIPPED : 0;
}
