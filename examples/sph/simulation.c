#include "simulation.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "sph: %s\n", message);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
}

static void ok(yoke_status status) {
    require(!status, yoke_last_error());
}

/* Grows or shrinks a buffer to hold `count` particles, keeping those that stay. */
static yoke_array resized(yoke_buffer *buffer, size_t count) {
    ok(yoke_buffer_resize(buffer, count * sizeof(particle)));
    return yoke_records_of(buffer, sizeof(particle), count);
}

/* The same for one number for each particle. */
static yoke_array column(const simulation *sph, yoke_buffer *buffer, yoke_type type) {
    ok(yoke_buffer_resize(buffer, sph->count * yoke_type_size(type)));
    return yoke_array_of(buffer, type, sph->count);
}

void simulation_open(simulation *sph, const char *selector, const char *kernel_file,
                     const particle *particles) {
    yoke_program *program = NULL;
    sph->shape = sod_tube(&sph->state);
    sph->sends = calloc(2 * (size_t)sph->ranks, sizeof *sph->sends);
    require(sph->sends, "out of memory");
    sph->receives = sph->sends + sph->ranks;
    ok(yoke_open(NULL, &sph->runtime));
    ok(yoke_queue_create(sph->runtime, selector, NULL, &sph->queue));
    ok(yoke_mpi_create(sph->queue, MPI_COMM_WORLD, NULL, &sph->mpi));
    ok(yoke_program_create_from_file(sph->runtime, kernel_file, NULL, &program));
    ok(yoke_kernel_create(program, "predict", &sph->predict));
    ok(yoke_kernel_create(program, "flag_between", &sph->flag_between));
    ok(yoke_kernel_create(program, "locate", &sph->locate));
    ok(yoke_kernel_create(program, "find_starts", &sph->find_starts));
    ok(yoke_kernel_create(program, "sum_density", &sph->sum_density));
    ok(yoke_kernel_create(program, "accelerate", &sph->accelerate));
    yoke_buffer **buffers[] = {&sph->particles, &sph->leaving, &sph->arrived,
                               &sph->sorted,    &sph->flags,   &sph->cells,
                               &sph->order,     &sph->starts,  &sph->limits};
    for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
        ok(yoke_buffer_create(sph->runtime, 0, buffers[i]));
    sph->count = sph->rank == 0 ? sod_particles(&sph->state, NULL) : 0;
    resized(sph->particles, sph->count);
    ok(yoke_write(sph->queue, sph->particles, 0, particles, sph->count * sizeof *particles));
}

/* Ghosts this near a slab give the right density to every neighbour of its own particles. */
static float halo(const simulation *sph) {
    return 2 * sph->shape.reach;
}

/* Where a rank's slab starts. The slabs sweep along the tube, as if a load balancer moved them:
 * particles keep migrating, the last rank is empty at first, and the first one at the end. */
static float moving_cut(const simulation *sph, int rank) {
    if (rank == 0 || rank == sph->ranks)
        return rank == 0 ? -INFINITY : INFINITY;
    const double sweep = fmin(fmax(1.2 * sph->state.time / SOD_END_TIME - 0.1, 0), 1);
    return (float)((2 * (rank - sweep) / (sph->ranks - 1) - 1) * (sph->shape.end + halo(sph)));
}

static float all_to_rank_0(const simulation *sph, int rank) {
    (void)sph;
    return rank == 0 ? -INFINITY : INFINITY;
}

/* Appends this rank's own particles between `low` and `high` to the `first` that `to` holds. */
static size_t pack(simulation *sph, yoke_buffer *to, size_t first, float low, float high) {
    const yoke_array flags = column(sph, sph->flags, YOKE_TYPE_UCHAR);
    const yoke_array from = yoke_records_of(sph->particles, sizeof(particle), sph->count);
    const yoke_array room = yoke_records_of(to, sizeof(particle), sph->count);
    uint64_t count = 0;
    resized(to, first + sph->count);
    ok(YOKE_LAUNCH(sph->queue, sph->flag_between, yoke_range1(sph->count), yoke_float(low),
                   yoke_float(high), yoke_uses(sph->particles), yoke_uses(sph->flags)));
    ok(yoke_compact(sph->queue, yoke_starting_at(room, first), yoke_at_pointer(&count), from, flags,
                    NULL));
    ok(yoke_queue_wait(sph->queue));
    return count;
}

/* Sends each particle to every rank that needs it, as its own or as a ghost, into `arrived`. A code
 * with many ranks would ask only its neighbours. */
static void migrate(simulation *sph, float (*cut)(const simulation *, int)) {
    size_t staying = 0;
    size_t leaving = 0;
    size_t others = 0;
    for (int rank = 0; rank < sph->ranks; rank++) {
        const float low = cut(sph, rank) - halo(sph);
        const float high = cut(sph, rank + 1) + halo(sph);
        if (rank == sph->rank) {
            staying = pack(sph, sph->arrived, 0, low, high);
            continue;
        }
        const size_t count = pack(sph, sph->leaving, leaving, low, high);
        sph->sends[others] = (yoke_mpi_message){sph->leaving, leaving * sizeof(particle),
                                                count * sizeof(particle), rank, 0};
        sph->receives[others++] = (yoke_mpi_message){.buffer = sph->arrived, .peer = rank};
        leaving += count;
    }
    ok(yoke_mpi_exchange_sizes(sph->mpi, sph->sends, others, sph->receives, others));
    sph->count = staying;
    for (size_t i = 0; i < others; i++) {
        sph->receives[i].offset = sph->count * sizeof(particle);
        sph->count += sph->receives[i].size / sizeof(particle);
    }
    resized(sph->arrived, sph->count);
    ok(yoke_mpi_exchange(sph->mpi, sph->sends, others, sph->receives, others, NULL));
}

/* Orders the particles by cell into `sorted`, and finds where each cell's particles start. */
static void sort_into_cells(simulation *sph) {
    const size_t cell_count = (size_t)sph->shape.columns * (size_t)sph->shape.rows;
    const yoke_sort_options bits = {.size = sizeof bits,
                                    .end_bit = (uint32_t)ceil(log2((double)cell_count))};
    const yoke_array cells = column(sph, sph->cells, YOKE_TYPE_UINT);
    const yoke_array order = column(sph, sph->order, YOKE_TYPE_UINT);
    ok(YOKE_LAUNCH(sph->queue, sph->locate, yoke_range1(sph->count),
                   yoke_value(&sph->shape, sizeof(tube)), yoke_float(moving_cut(sph, sph->rank)),
                   yoke_float(moving_cut(sph, sph->rank + 1)), yoke_uses(sph->arrived),
                   yoke_uses(sph->cells), yoke_uses(sph->order)));
    ok(yoke_sort_pairs(sph->queue, cells, order, &bits, NULL));
    ok(yoke_gather(sph->queue, resized(sph->sorted, sph->count),
                   yoke_records_of(sph->arrived, sizeof(particle), sph->count), order, NULL));
    ok(yoke_buffer_resize(sph->starts, (cell_count + 1) * sizeof(uint32_t)));
    ok(YOKE_LAUNCH(sph->queue, sph->find_starts, yoke_range1(cell_count + 1),
                   yoke_uint((uint32_t)sph->count), yoke_uses(sph->cells), yoke_uses(sph->starts)));
}

void simulation_step(simulation *sph) {
    const yoke_argument shape = yoke_value(&sph->shape, sizeof(tube));
    const yoke_argument dt = yoke_float((float)sph->state.dt);
    ok(YOKE_LAUNCH(sph->queue, sph->predict, yoke_range1(sph->count), shape, dt,
                   yoke_uses(sph->particles)));
    sph->state.time += sph->state.dt;
    sph->state.steps += sph->state.dt > 0;
    migrate(sph, moving_cut);
    sort_into_cells(sph);

    const yoke_array limits = column(sph, sph->limits, YOKE_TYPE_FLOAT);
    resized(sph->particles, sph->count);
    ok(YOKE_LAUNCH(sph->queue, sph->sum_density, yoke_range1(sph->count), shape,
                   yoke_uses(sph->starts), yoke_uses(sph->sorted)));
    ok(YOKE_LAUNCH(sph->queue, sph->accelerate, yoke_range1(sph->count), shape, dt,
                   yoke_uses(sph->starts), yoke_uses(sph->sorted), yoke_uses(sph->particles),
                   yoke_uses(sph->limits)));

    /* An empty rank's limit is infinity. */
    float limit = 0;
    ok(yoke_reduce_to_host(sph->queue, YOKE_MIN, &limit, limits));
    ok(yoke_mpi_wait(sph->mpi));
    require(limit > 0, "the solution broke down");
    MPI_Allreduce(MPI_IN_PLACE, &limit, 1, MPI_FLOAT, MPI_MIN, MPI_COMM_WORLD);
    sph->state.dt = fmin(limit, SOD_END_TIME - sph->state.time);
}

static int compare_ids(const void *first, const void *second) {
    const particle *a = first;
    const particle *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

bool simulation_collect(simulation *sph, particle *particles, size_t count) {
    migrate(sph, all_to_rank_0);
    ok(yoke_mpi_wait(sph->mpi));
    if (sph->count != count)
        return false;
    ok(yoke_read(sph->queue, sph->arrived, 0, particles, count * sizeof *particles));
    qsort(particles, count, sizeof *particles, compare_ids);
    size_t matching = 0;
    while (matching < count && particles[matching].id == matching)
        matching++;
    return matching == count;
}

void simulation_close(simulation *sph) {
    ok(yoke_close(sph->runtime));
    free(sph->sends);
}
