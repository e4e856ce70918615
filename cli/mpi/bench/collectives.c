/* What all ranks do at once: an all-reduce, and a halo exchange around a ring. */
#include "cli/mpi/bench/team.h"

#include "core/base/error.h"

enum { SHORT_MESSAGE = 8, LARGEST_HALO = 1 << 20 };

/* The buffer has four parts of `size` bytes. The first two are sent, and the others received. */
typedef struct collective {
    const team *all;
    yoke_mpi *mpi;
    yoke_buffer *buffer;
    size_t size;
} collective;

typedef struct collective_method {
    yoke_status (*step)(void *data);
    yoke_status (*verify)(const collective *test);
} collective_method;

static yoke_status step_reduce(void *data) {
    const collective *test = data;
    return yoke_mpi_all_reduce(test->mpi, test->buffer, 2 * test->size, test->buffer, 0,
                               test->size / sizeof(uint32_t), YOKE_TYPE_UINT, YOKE_SUM, NULL);
}

/* Each rank's seed is twice its number. */
static yoke_status verify_reduce(const collective *test) {
    const uint32_t ranks = (uint32_t)test->all->size;
    return team_check_words(test->all, test->buffer, 2 * test->size, test->size, ranks,
                            ranks * (ranks - 1));
}

static int neighbour(const team *all, int distance) {
    return (all->rank + all->size + distance) % all->size;
}

static yoke_status step_halo(void *data) {
    const collective *test = data;
    const size_t size = test->size;
    const int left = neighbour(test->all, -1);
    const int right = neighbour(test->all, 1);
    const yoke_mpi_message sends[] = {{test->buffer, 0, size, left, 0},
                                      {test->buffer, size, size, right, 1}};
    const yoke_mpi_message receives[] = {{test->buffer, 2 * size, size, right, 0},
                                         {test->buffer, 3 * size, size, left, 1}};
    return yoke_mpi_exchange(test->mpi, sends, 2, receives, 2, NULL);
}

static yoke_status verify_halo(const collective *test) {
    const size_t size = test->size;
    YK_TRY(team_check_words(test->all, test->buffer, 2 * size, size, 1,
                            2 * (uint32_t)neighbour(test->all, 1)));
    return team_check_words(test->all, test->buffer, 3 * size, size, 1,
                            2 * (uint32_t)neighbour(test->all, -1) + 1);
}

static yoke_status prepare(collective *test) {
    const uint32_t seed = 2 * (uint32_t)test->all->rank;
    YK_TRY(yoke_buffer_create(test->all->station.runtime, 4 * test->size, &test->buffer));
    YK_TRY(team_write_words(test->all, test->buffer, 0, test->size, seed));
    return team_write_words(test->all, test->buffer, test->size, test->size, seed + 1);
}

static yoke_status measure(const team *all, const collective_method *method, yoke_mpi *mpi,
                           size_t size, bench_samples *seconds) {
    collective test = {all, mpi, NULL, size};
    const team_task task = {
        .step = method->step, .data = &test, .mpi = mpi, .group = MPI_COMM_WORLD};
    yoke_status status = team_measure(all, &task, prepare(&test), seconds);
    if (!status)
        status = team_agree(all, MPI_COMM_WORLD, method->verify(&test));
    yoke_buffer_release(test.buffer);
    return status;
}

static void run(team *all, const char *name, const collective_method *method, bool direct,
                size_t size) {
    yoke_mpi *mpi = direct ? all->direct : all->staged;
    const team_subject subject = {name, "job", direct ? "direct" : "staged", -1, size, "us", 1};
    bench_samples seconds;
    const yoke_status status = mpi ? measure(all, method, mpi, size, &seconds)
                                   : yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s", all->no_direct);
    if (all->rank == 0)
        team_record(all, &subject, status, &seconds);
}

void team_test_collectives(team *all, size_t message_size) {
    static const collective_method reduce = {step_reduce, verify_reduce};
    static const collective_method halo = {step_halo, verify_halo};
    if (all->size < 2)
        return;
    run(all, "all_reduce", &reduce, false, SHORT_MESSAGE);
    run(all, "all_reduce", &reduce, false, message_size);
    run(all, "halo", &halo, false, YK_MIN(message_size, LARGEST_HALO));
    run(all, "halo", &halo, true, YK_MIN(message_size, LARGEST_HALO));
}
