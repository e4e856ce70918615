#include "backends/host/operation.h"

#include "core/base/error.h"
#include "core/base/process.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Sharing a launch out costs about SHARING_NS. One longer than LONGEST_ALONE_NS is always shared,
 * and a thread's share is not cut into pieces shorter than PIECE_NS. */
enum { SHARING_NS = 4000, LONGEST_ALONE_NS = 1000000, PIECE_NS = 20000 };

/* Pieces let a thread that has finished relieve one that is late. */
enum { MOST_PIECES_PER_THREAD = 16 };

enum { PAGE_BYTES = 4096 };

/* `size` units from `first`, cut at multiples of `grain` into nearly equal pieces. */
typedef struct division {
    size_t first;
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
        return cut->first + cut->size;
    const size_t grains = cut->size / cut->grain;
    return cut->first +
           (grains / cut->pieces * piece + grains % cut->pieces * piece / cut->pieces) * cut->grain;
}

yoke_status yk_executor_init(yk_executor *executor) {
    unsigned size = 0;
    YK_TRY(yk_thread_pool_default_size(&size));
    YK_TRY(yk_thread_pool_create(size, &executor->pool));
    executor->workspaces = calloc(size, sizeof *executor->workspaces);
    if (executor->workspaces)
        return YOKE_SUCCESS;
    yk_thread_pool_destroy(executor->pool);
    return yk_out_of_memory();
}

void yk_executor_destroy(yk_executor *executor) {
    const unsigned size = yk_thread_pool_size(executor->pool);
    yk_thread_pool_destroy(executor->pool);
    for (unsigned i = 0; i < size; i++)
        yk_workspace_clear(&executor->workspaces[i]);
    free(executor->workspaces);
}

static void run_units(job *work, size_t begin, size_t end, unsigned thread) {
    const uint64_t start = yk_now_ns();
    if (!yk_host_call_run(work->operation, begin, end, &work->workspaces[thread]))
        work->failed = true;
    work->busy_ns += yk_now_ns() - start;
}

static void launch_piece(void *data, size_t piece, unsigned thread) {
    job *work = data;
    run_units(work, boundary(&work->division, piece), boundary(&work->division, piece + 1), thread);
}

/* The units that run together in vector lanes. A piece that ends within them runs those one by one.
 * The result is a power of two, and leaves a whole one for each thread if it can. */
static size_t gang_units(const yk_host_call *call, size_t units, size_t threads) {
    const yk_host_function *function = call->function;
    size_t gang =
        function->code && !function->signature->nd_range ? function->code->versions[0].width : 1;
    while (gang > 1 && units / gang < threads)
        gang /= 2;
    return gang;
}

/* The number of pieces is a multiple of the number of threads where the launch allows, so that a
 * thread's share begins at the same index however many there are. */
static division divide_launch(const yk_host_call *call, size_t first, double expected_ns,
                              size_t threads) {
    const size_t units = call->units - first;
    if (units <= threads)
        return (division){first, units, 1, (uint32_t)units};
    const size_t most = threads * MOST_PIECES_PER_THREAD;
    size_t grain = units >= 256 * most ? 64 : gang_units(call, units, threads);
    if (call->row > 1 && units / call->row >= 4 * most)
        grain = call->row;
    const double worthwhile = expected_ns / PIECE_NS / (double)threads;
    size_t each = worthwhile < MOST_PIECES_PER_THREAD ? (size_t)worthwhile : MOST_PIECES_PER_THREAD;
    each = YK_MIN(YK_MAX(each, 1U), units / grain / threads);
    return (division){first, units, grain, (uint32_t)(each * threads)};
}

/* The time below which a launch is better run on its stream's own thread. Alone, `busy` streams
 * finish one launch each in that time; shared, launches take turns on all threads. */
static double alone_limit_ns(unsigned busy, unsigned threads) {
    if (busy <= 1)
        return SHARING_NS;
    if (busy >= threads)
        return LONGEST_ALONE_NS;
    return YK_MIN((double)SHARING_NS * busy * threads / (threads - busy), LONGEST_ALONE_NS);
}

/* Runs one thread's share, and if that was as short as expected, the rest. Returns the units run:
 * the same kernel can take far longer with other arguments. */
static size_t try_alone(job *work, const yk_host_call *call, unsigned thread, size_t threads,
                        double limit_ns) {
    const size_t gang = gang_units(call, call->units, threads);
    const size_t share = (call->units / gang + threads - 1) / threads * gang;
    run_units(work, 0, share, thread);
    if ((double)work->busy_ns > YK_MAX(PIECE_NS, 2 * limit_ns / (double)threads))
        return share;
    run_units(work, share, call->units, thread);
    return call->units;
}

bool yk_executor_launch(yk_executor *executor, unsigned thread, const yk_host_call *call) {
    const unsigned threads = yk_thread_pool_size(executor->pool);
    if (call->units == 1 || threads == 1)
        return yk_host_call_run(call, 0, call->units, &executor->workspaces[thread]);

    _Atomic float *unit_ns = &call->function->unit_ns;
    const float known = atomic_load_explicit(unit_ns, memory_order_relaxed);
    double expected_ns = known > 0 ? known * (double)call->units : INFINITY;
    job work = {.operation = call, .workspaces = executor->workspaces};
    size_t done = 0;
    const double limit_ns = alone_limit_ns(executor->serving, threads);
    if (expected_ns < limit_ns) {
        done = try_alone(&work, call, thread, threads, limit_ns);
        expected_ns = (double)work.busy_ns * threads;
    }
    if (done < call->units) {
        work.division = divide_launch(call, done, expected_ns, threads);
        yk_thread_pool_share(executor->pool, thread, launch_piece, &work, work.division.pieces);
    }
    /* The estimate rises at once and falls slowly, since running a long launch alone costs more
     * than sharing a short one. */
    const float measured = (float)work.busy_ns / (float)call->units;
    atomic_store_explicit(unit_ns, YK_MAX(measured, known * 0.875F), memory_order_relaxed);
    return !work.failed;
}

static void share_bytes(yk_executor *executor, unsigned thread, yk_piece_function run,
                        const void *operation, size_t size) {
    const size_t pieces =
        YK_MIN(size / (YK_SHARED_BYTES / 4), (size_t)yk_thread_pool_size(executor->pool));
    job work = {.division = {0, size, PAGE_BYTES, (uint32_t)pieces}, .operation = operation};
    yk_thread_pool_share(executor->pool, thread, run, &work, work.division.pieces);
}

static void copy_piece(void *data, size_t piece, unsigned thread) {
    const job *work = data;
    (void)thread;
    yk_host_copy_part(work->operation, boundary(&work->division, piece),
                      boundary(&work->division, piece + 1));
}

void yk_executor_copy(yk_executor *executor, unsigned thread, const yk_copy *copy) {
    const size_t size = yk_copy_size(copy);
    if (size < YK_SHARED_BYTES)
        yk_host_copy_part(copy, 0, size);
    else
        share_bytes(executor, thread, copy_piece, copy, size);
}

static void fill_piece(void *data, size_t piece, unsigned thread) {
    const job *work = data;
    (void)thread;
    yk_host_fill_part(work->operation, boundary(&work->division, piece),
                      boundary(&work->division, piece + 1));
}

void yk_executor_fill(yk_executor *executor, unsigned thread, const yk_fill *fill) {
    if (fill->size < YK_SHARED_BYTES)
        yk_host_fill_part(fill, 0, fill->size);
    else
        share_bytes(executor, thread, fill_piece, fill, fill->size);
}
