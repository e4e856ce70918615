#include "scheduler/route/scatter.h"

#include "scheduler/graph/nest.h"
#include "scheduler/operation/copy.h"
#include "scheduler/operation/room.h"
#include "scheduler/policy/placement/shares.h"
#include "scheduler/route/shares.h"

enum {
    SHORTEST_RUN = 16 << 10, /* A shorter one moves in about the time that a command takes. */
    MOST_RUNS = 512,
    SMALLEST_SPREAD = 16 << 20 /* Of a fill of bytes that are nowhere yet. */
};

typedef struct run {
    size_t end;        /* From the start of the copy. */
    yk_worker *worker; /* NULL for the host's memory. */
} run;

typedef struct runs {
    size_t count;
    run items[MOST_RUNS];
} runs;

/* The one of the workers with the most valid bytes from `begin` on, or NULL; lowers `*end` to
 * where those end, or to where some worker's begin. */
static yk_worker *find_holder(const yoke_buffer *buffer, uint64_t workers, size_t begin,
                              size_t *end) {
    yk_worker *holder = NULL;
    size_t longest = 0;
    size_t nowhere_end = *end;
    for (const yk_replica *replica = buffer->replicas; replica; replica = replica->next) {
        yk_worker *worker = replica->space->worker;
        size_t run_end = *end;
        if (!worker || !(worker->bit & workers))
            continue;
        if (!yk_intervals_have(&replica->valid, begin, &run_end)) {
            nowhere_end = YK_MIN(nowhere_end, run_end);
        } else if (run_end > longest) {
            holder = worker;
            longest = run_end;
        }
    }
    *end = holder ? longest : nowhere_end;
    return holder;
}

/* Ends a run at a multiple of `alignment`. A short one joins a neighbour. */
static void append(runs *found, size_t end, yk_worker *worker, size_t alignment) {
    run *last = found->count ? &found->items[found->count - 1] : NULL;
    end = (end + alignment - 1) / alignment * alignment;
    if (last && found->count == 1 && last->end < SHORTEST_RUN)
        *last = (run){end, worker};
    else if (last && (last->worker == worker || end - last->end < SHORTEST_RUN ||
                      found->count == MOST_RUNS))
        last->end = end;
    else
        found->items[found->count++] = (run){end, worker};
}

static void follow_bytes(const yk_use *use, size_t size, uint64_t workers, size_t alignment,
                         runs *found) {
    const size_t last = use->origin + size;
    for (size_t begin = use->origin, end = last; begin < last; begin = end, end = last) {
        yk_worker *holder = find_holder(use->buffer, workers, begin, &end);
        append(found, end - use->origin, holder, alignment);
    }
}

/* A fill of a new field goes where launches will most likely want it. */
static void follow_shares(const yk_node *node, const yk_use *target, runs *found) {
    const yk_operation *fill = node->operation;
    const yk_worker_list *list = &node->queue->list;
    const size_t size = fill->request.region.extent[0];
    const double *shares = yk_queue_shares(node->queue);
    double speeds[YOKE_MAX_DEVICES];
    for (size_t i = 0; i < list->count; i++)
        speeds[i] = list->order[i]->traits.relative_speed;
    if (size != target->buffer_size || !(yk_operation_check_whole(fill, list->order[0]->space) ||
                                         (shares && size >= SMALLEST_SPREAD)))
        return;
    size_t bounds[YOKE_MAX_DEVICES + 1];
    yk_shares_bounds(shares ? shares : speeds, list->count, size, bounds);
    found->count = 0;
    for (size_t i = 0; i < list->count; i++)
        append(found, bounds[i + 1], list->order[i], fill->request.arguments[1].size);
}

static yoke_status add_runs(const yk_operation *whole, const runs *found, yk_dag *graph) {
    for (size_t i = 0, begin = 0; i < found->count; begin = found->items[i++].end) {
        yk_step step = {.meant_for = found->items[i].worker};
        YK_TRY(yk_copy_part(whole, begin, found->items[i].end - begin, &step.operation));
        const yoke_status status = yk_dag_add(graph, &step);
        yk_operation_release(step.operation);
        YK_TRY(status);
    }
    return YOKE_SUCCESS;
}

static bool is_one_long_row(const yk_operation *operation) {
    const size_t *extent = operation->request.region.extent;
    return extent[0] >= 2 * (size_t)SHORTEST_RUN && extent[1] == 1 && extent[2] == 1 &&
           (operation->kind == YK_OPERATION_FILL ||
            operation->request.arguments[1].kind != YOKE_ARGUMENT_BYTES);
}

yoke_status yk_consider_scatter(yk_node *node) {
    const yk_operation *operation = node->operation;
    const yk_use *target = yk_copy_use(operation, 0);
    const yk_use *source = yk_copy_use(operation, 1);
    const yk_use *followed = source ? source : target;
    const bool fills = operation->kind == YK_OPERATION_FILL;
    /* A read takes bytes from any device, but a write keeps to those of its queue. */
    const uint64_t workers =
        (target ? node->eligible : UINT64_MAX) & ~operation->scheduler->lost_workers;
    if (!followed || !yk_several(workers) || !is_one_long_row(operation) ||
        !(followed->buffer->divided || fills))
        return YOKE_SUCCESS;
    runs found;
    found.count = 0;
    follow_bytes(followed, operation->request.region.extent[0], workers,
                 fills ? operation->request.arguments[1].size : 1, &found);
    if (fills && !followed->buffer->replicas && workers == node->queue->list.workers)
        follow_shares(node, followed, &found);
    if (found.count == 1) {
        const yk_worker *holder = found.items[0].worker;
        if (holder && !yk_operation_check_fit(operation, holder->space))
            node->space = holder->space;
        return YOKE_SUCCESS;
    }
    yk_dag graph = {0};
    yoke_status status = add_runs(operation, &found, &graph);
    if (!status)
        status = yk_nest_create(&graph, operation->name, NULL, &node->expansion);
    yk_dag_clear(&graph);
    if (target)
        target->buffer->divided = true;
    return status;
}
