/* What the tests of a job's queue share. */
#ifndef TEST_JOB_H
#define TEST_JOB_H

#include "ranks.h"

enum { WORD = sizeof(uint32_t) };

static const char job_source[] =
    "kernel void count_up(uint salt, global uint *to) {\n"
    "    to[get_global_id(0)] = salt + get_global_id(0);\n"
    "}\n"
    "kernel void ring(uint n, global const uint *from, global uint *to) {\n"
    "    const uint i = get_global_id(0);\n"
    "    to[i] = from[(i + n - 1) % n] + 3 * from[i] + 5 * from[(i + 1) % n];\n"
    "}\n"
    "kernel void stream(uint nx, uint ny, global const uint *from, global uint *to) {\n"
    "    const uint x = get_global_id(0), y = get_global_id(1), n = nx * ny;\n"
    "    to[y * nx + x] = from[y * nx + x] + 1;\n"
    "    to[n + y * nx + x] = from[n + (y + ny - 1) % ny * nx + x];\n"
    "    to[2 * n + y * nx + x] = from[2 * n + (y + 1) % ny * nx + x];\n"
    "}\n"
    "kernel void mirror_groups(global const uint *from, global uint *to) {\n"
    "    local uint tile[16];\n"
    "    tile[get_local_id(0)] = from[get_global_id(0)] + get_group_id(0);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    to[get_global_id(0)] = tile[15 - get_local_id(0)];\n"
    "}\n"
    "kernel void scatter(uint n, global const uint *places, global uint *to) {\n"
    "    to[n - 1 - places[get_global_id(0)]] = get_global_id(0);\n"
    "}\n"
    "kernel void tally(global const uint *from, global uint *bins) {\n"
    "    atomic_inc(&bins[from[get_global_id(0)] % 4]);\n"
    "}\n"
    "kernel void tell_range(global uint *to) {\n"
    "    to[get_global_id(0)] = get_global_size(0) + 7 * get_global_offset(0);\n"
    "}\n";

typedef struct job {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_program *program;
    char warnings[2048];
} job;

static inline void hear(const char *code, const char *message, void *data) {
    job *own = data;
    const size_t used = strlen(own->warnings);
    snprintf(own->warnings + used, sizeof own->warnings - used, "%s: %s\n", code, message);
}

static inline void open_job_on(job *made, MPI_Comm communicator, const char *selector,
                               const char *sim_file) {
    const yoke_options options = {
        .size = sizeof options, .sim_file = sim_file, .on_warning = hear, .warning_data = made};
    const yoke_program_options named = {.size = sizeof named, .name = "job.cl"};
    *made = (job){0};
    assert_ok(yoke_open(&options, &made->runtime));
    assert_ok(yoke_mpi_queue_create(made->runtime, communicator, selector, NULL, &made->queue));
    assert_ok(yoke_program_create(made->runtime, job_source, &named, &made->program));
}

static inline void open_job(job *made) {
    open_job_on(made, MPI_COMM_WORLD, "host", NULL);
}

static inline yoke_kernel *kernel_of(const job *own, const char *name) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(own->program, name, &kernel));
    return kernel;
}

static inline yoke_buffer *new_words(const job *own, size_t count) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(own->runtime, count * WORD, &buffer));
    return buffer;
}

/* Word i is salt + i. */
static inline yoke_buffer *counted_words(const job *own, size_t count, uint32_t salt) {
    yoke_buffer *buffer = new_words(own, count);
    assert_ok(YOKE_LAUNCH(own->queue, kernel_of(own, "count_up"), yoke_range1(count),
                          yoke_uint(salt), yoke_uses(buffer)));
    return buffer;
}

#endif
