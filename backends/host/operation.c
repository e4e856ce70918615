#include "backends/host/operation.h"

#include "core/base/error.h"
#include "core/base/process.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A launch that is expected to take less than ALONE_NS is not worth sharing out, and a thread's
 * share is not cut into pieces shorter than PIECE_NS. */
enum { ALONE_NS = 4000, PIECE_NS = 20000 };

/* Pieces let a thread that has finished relieve one that is late. */
enum { MOST_PIECES_PER_THREAD = 16 };

enum { PAGE_BYTES = 4096 };

/* [0, size), cut at multiples of `grain` into nearly equal pieces. */
typedef struct division {
    size_t size;
    size_t grain;
    uint32_t pieces;
} division;

typedef struct job {
    division division;
    const void *operation;
    yk_workspace *workspaces;
    _Atomic bool failed;
    _Atomic uint64_t busy_ns; /* Of all pieces together. */
} job;

static size_t boundary(const division *cut, size_t piece) {
    if (piece == cut->pieces)
        return cut->size;
    const size_t grains = cut->size / cut->grain;
    return (grains / cut->pieces * piece + grains % cut->pieces * piece / cut->pieces) * cut->grain;
}

yoke_status yk_crew_init(yk_crew *crew) {
    unsigned size = 0;
    YK_TRY(yk_pool_default_size(&size));
    YK_TRY(yk_pool_create(size, &crew->pool));
    crew->workspaces = calloc(size, sizeof *crew->workspaces);
    if (crew->workspaces)
        return YOKE_SUCCESS;
    yk_pool_destroy(crew->pool);
    return yk_out_of_memory();
}

void yk_crew_destroy(yk_crew *crew) {
    const unsigned size = yk_pool_size(crew->pool);
    yk_pool_destroy(crew->pool);
    for (unsigned i = 0; i < size; i++)
        yk_workspace_clear(&crew->workspaces[i]);
    free(crew->workspaces);
}

static void launch_piece(void *data, size_t piece, unsigned thread) {
    job *work = data;
    const uint64_t start = yk_now_ns();
    if (!yk_host_call_run(work->operation, boundary(&work->division, piece),
                          boundary(&work->division, piece + 1), &work->workspaces[thread]))
        work->failed = true;
    work->busy_ns += yk_now_ns() - start;
}

/* The number of pieces is a multiple of the number of threads where the launch allows, so that a
 * thread's share begins at the same index however many there are. */
static division divide_launch(const yk_host_call *call, size_t units, double expected_ns,
                              size_t threads) {
    if (expected_ns < ALONE_NS)
        return (division){units, 1, 1};
    if (units <= threads)
        return (division){units, 1, (uint32_t)units};
    const size_t most = threads * MOST_PIECES_PER_THREAD;
    const size_t row = call->row;
    const size_t grain = row > 1 && units / row >= 4 * most ? row : units >= 256 * most ? 64 : 1;
    const double worthwhile = expected_ns / PIECE_NS / (double)threads;
    size_t each = worthwhile < MOST_PIECES_PER_THREAD ? (size_t)worthwhile : MOST_PIECES_PER_THREAD;
    each = YK_MIN(YK_MAX(each, 1U), units / threads);
    return (division){units, grain, (uint32_t)(each * threads)};
}

bool yk_crew_launch(yk_crew *crew, unsigned thread, const yk_host_call *call) {
    const size_t units = call->units;
    const unsigned threads = yk_pool_size(crew->pool);
    if (units == 1 || threads == 1)
        return yk_host_call_run(call, 0, units, &crew->workspaces[thread]);

    _Atomic float *unit_ns = &call->function->unit_ns;
    const float known = atomic_load_explicit(unit_ns, memory_order_relaxed);
    const double expected_ns = known > 0 ? known * (double)units : 1e12;
    job work = {divide_launch(call, units, expected_ns, threads), call, crew->workspaces, false, 0};
    if (work.division.pieces == 1)
        launch_piece(&work, 0, thread);
    else
        yk_pool_share(crew->pool, thread, launch_piece, &work, work.division.pieces);

    /* The estimate rises at once and falls slowly, since running a long launch alone costs more
     * than sharing a short one. */
    const float measured = (float)work.busy_ns / (float)units;
    atomic_store_explicit(unit_ns, YK_MAX(measured, known * 0.875F), memory_order_relaxed);
    return !work.failed;
}

static void share_bytes(yk_crew *crew, unsigned thread, yk_piece_function run,
                        const void *operation, size_t size) {
    const size_t pieces = YK_MIN(size / (YK_CREW_BYTES / 4), (size_t)yk_pool_size(crew->pool));
    job work = {.division = {size, PAGE_BYTES, (uint32_t)pieces}, .operation = operation};
    yk_pool_share(crew->pool, thread, run, &work, work.division.pieces);
}

static void copy_piece(void *data, size_t piece, unsigned thread) {
    const job *work = data;
    (void)thread;
    yk_host_copy_part(work->operation, boundary(&work->division, piece),
                      boundary(&work->division, piece + 1));
}

void yk_crew_copy(yk_crew *crew, unsigned thread, const yk_copy *copy) {
    const size_t size = yk_copy_size(copy);
    if (size < YK_CREW_BYTES)
        yk_host_copy_part(copy, 0, size);
    else
        share_bytes(crew, thread, copy_piece, copy, size);
}

static void fill_piece(void *data, size_t piece, unsigned thread) {
    const job *work = data;
    (void)thread;
    yk_host_fill_part(work->operation, boundary(&work->division, piece),
                      boundary(&work->division, piece + 1));
}

void yk_crew_fill(yk_crew *crew, unsigned thread, const yk_fill *fill) {
    if (fill->size < YK_CREW_BYTES)
        yk_host_fill_part(fill, 0, fill->size);
    else
        share_bytes(crew, thread, fill_piece, fill, fill->size);
}
