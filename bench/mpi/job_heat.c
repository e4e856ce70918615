/* mpirun -n 2 job-heat cuda:0|host: the heat solver on a job's queue against examples/heat_mpi, in
 * which each rank has a slab and the program states every message. */
#include "bench/ratio.h"
#include "examples/heat_mpi/slab.h"
#include "problem.h"

#include <string.h>

enum { SAMPLES = 11 };

/* Each side has a runtime, so that its memory can be counted. */
typedef struct side {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_kernel *diffuse;
    yoke_mpi *mpi; /* By hand. */
    slab part;
    yoke_buffer *fields[2]; /* On the job's queue. */
} side;

static size_t edge;
static int rank, ranks;

static void build(side *own) {
    yoke_program *program = NULL;
    BENCH_OK(yoke_program_create(own->runtime, heat_source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "diffuse", &own->diffuse));
}

static void set_up_by_hand(side *own, const char *selector) {
    BENCH_OK(yoke_open(NULL, &own->runtime));
    BENCH_OK(yoke_queue_create(own->runtime, selector, NULL, &own->queue));
    BENCH_OK(yoke_mpi_create(own->queue, MPI_COMM_WORLD, NULL, &own->mpi));
    build(own);
    BENCH_OK(slab_create(own->queue, own->diffuse, edge, rank, ranks, &own->part));
}

static void set_up_job(side *own, const char *selector, const slab *part, float *planes) {
    const size_t plane = edge * edge * sizeof(float);
    BENCH_OK(yoke_open(NULL, &own->runtime));
    BENCH_OK(yoke_mpi_queue_create(own->runtime, MPI_COMM_WORLD, selector, NULL, &own->queue));
    build(own);
    for (size_t i = 0; i < 2; i++)
        BENCH_OK(yoke_buffer_create(own->runtime, edge * plane, &own->fields[i]));
    heat_initialise(edge, part->first, part->count, planes);
    BENCH_OK(yoke_write_share(own->queue, own->fields[0], part->first * plane, planes,
                              part->count * plane));
}

/* The seconds for each of an even number of steps. */
static double run(side *own, int steps) {
    const yoke_range inner = yoke_with_offset(yoke_range3(edge - 2, edge - 2, edge - 2), 1, 1, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = bench_seconds();
    for (int step = 0; step < steps; step++)
        BENCH_OK(own->mpi ? slab_step(&own->part, own->mpi)
                          : YOKE_LAUNCH(own->queue, own->diffuse, inner, yoke_uint((uint32_t)edge),
                                        yoke_float(HEAT_RATE), yoke_uses(own->fields[step % 2]),
                                        yoke_uses(own->fields[!(step % 2)])));
    BENCH_OK(yoke_queue_wait(own->queue));
    MPI_Barrier(MPI_COMM_WORLD);
    return (bench_seconds() - start) / steps;
}

/* Both sides get the time to find their kernel's fastest form. */
static void warm_up(side *by_hand, side *job, int steps) {
    for (double seconds = 0; seconds < 2;) {
        seconds += steps * (run(by_hand, steps) + run(job, steps));
        MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
}

static void report_memory(const side *job, const slab *part, const char *selector) {
    uint64_t bytes = 0;
    char what[128];
    BENCH_OK(yoke_counter_read(job->runtime, yoke_queue_device(job->queue, 0),
                               YOKE_COUNTER_MEMORY_PEAK, &bytes));
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    snprintf(what, sizeof what, "a rank's memory for heat %zu^3 on a job's queue, %s", edge,
             selector);
    if (rank == 0)
        bench_report(what, "its share and halos", "MB", (double)bytes * 1e-6,
                     2 * (double)yoke_buffer_size(part->now) * 1e-6, BENCH_AT_MOST, 1.10);
}

static void compare(const char *selector, int steps, bool with_memory) {
    side by_hand = {0};
    side job = {0};
    set_up_by_hand(&by_hand, selector);
    const size_t size = by_hand.part.count * edge * edge * sizeof(float);
    float *planes = malloc(size);
    float *expected = NULL;
    if (!planes)
        exit(1);
    set_up_job(&job, selector, &by_hand.part, planes);
    double ours[SAMPLES];
    double theirs[SAMPLES];
    warm_up(&by_hand, &job, steps);
    for (size_t i = 0; i < SAMPLES; i++) {
        theirs[i] = run(&by_hand, steps) * 1e3;
        ours[i] = run(&job, steps) * 1e3;
    }
    char what[128];
    snprintf(what, sizeof what, "a step of heat %zu^3 on a job's queue, %d ranks on %s", edge,
             ranks, selector);
    if (rank == 0)
        bench_report(what, "hand-written MPI", "ms", bench_median(ours, SAMPLES),
                     bench_median(theirs, SAMPLES), BENCH_AT_MOST, 1.10);
    if (with_memory)
        report_memory(&job, &by_hand.part, selector);
    BENCH_OK(slab_read(&by_hand.part, &expected));
    BENCH_OK(yoke_read_share(job.queue, job.fields[0],
                             by_hand.part.first * size / by_hand.part.count, planes, size));
    if (memcmp((const char *)planes, (const char *)expected, size) != 0)
        BENCH_OK(yoke_fail(YOKE_ERROR_CHECK, "the two fields differ"));
    free(planes);
    free(expected);
    BENCH_OK(yoke_close(job.runtime));
    BENCH_OK(yoke_close(by_hand.runtime));
}

int main(int count, char **words) {
    const char *selector = count > 1 ? words[1] : "host";
    const bool on_host = strcmp(selector, "host") == 0;
    yoke_runtime *runtime = NULL;
    size_t found = 0;
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    BENCH_OK(yoke_open(NULL, &runtime));
    const bool missing = yoke_select(runtime, selector, NULL, 0, &found);
    if (missing)
        printf("skipped: no device matches %s\n", selector);
    for (int large = 0; large < 2 && !missing; large++) {
        edge = on_host ? (size_t)128 << large : (size_t)128 << 2 * large;
        compare(selector, on_host && large ? 10 : 40, large);
    }
    BENCH_OK(yoke_close(runtime));
    MPI_Finalize();
    return missing ? BENCH_SKIPPED : 0;
}
