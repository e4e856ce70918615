#include "scheduler/route/homes.h"

#include "scheduler/execute/worker.h"
#include "scheduler/operation/division.h"
#include "scheduler/policy/placement/step.h"
#include "scheduler/route/estimate.h"

enum { MOST_BUFFERS = 32 };

/* A copy within a device: its launch, and its bytes at a modest rate. */
static const double copy_latency = 3e-6;
static const double copy_rate = 500e9;

yk_worker *yk_given_home(const yk_operation *operation) {
    const yk_access *largest = NULL;
    for (const yk_access *access = operation->accesses;
         access < operation->accesses + operation->access_count && access->writes; access++) {
        const yk_worker *home = access->buffer->preferred;
        if (home && !home->lost && (home->bit & operation->workers) &&
            (!largest || access->end - access->begin > largest->end - largest->begin))
            largest = access;
    }
    return largest ? largest->buffer->preferred : NULL;
}

static int place_in(const yk_worker_list *list, const yk_worker *worker) {
    for (size_t i = 0; worker && i < list->count; i++) {
        if (list->order[i] == worker)
            return (int)i;
    }
    return YK_NO_HOME;
}

/* Returns how many buffers it touches; 0 if they are too many. */
static size_t list_touches(const yk_node *node, yk_step_touch *touches) {
    const yk_operation *operation = node->operation;
    size_t count = 0;
    for (const yk_access *access = operation->accesses;
         access < operation->accesses + operation->access_count; access++) {
        const yoke_buffer *buffer = access->buffer;
        size_t at = 0;
        while (at < count && touches[at].buffer != buffer->resized)
            at++;
        if (at == MOST_BUFFERS)
            return 0;
        if (at == count)
            touches[count++] =
                (yk_step_touch){buffer->resized, buffer->size, access->begin,
                                .given_home = place_in(&node->queue->list, buffer->preferred)};
        touches[at].bytes += access->end - access->begin;
        touches[at].runs++;
        touches[at].writes |= access->writes;
    }
    return count;
}

/* A device that cannot run it takes for ever. */
static void describe_work(const yk_node *node, uint64_t workers, yk_step_task *task) {
    const yk_operation *operation = node->operation;
    const yk_worker_list *list = &node->queue->list;
    const size_t *extent = operation->request.region.extent;
    const bool launches = operation->kind == YK_OPERATION_LAUNCH;
    task->kind = (uintptr_t)operation->kernel;
    task->items = launches ? operation->items : extent[0] * extent[1] * extent[2] / sizeof(double);
    task->splittable = yk_may_split(operation);
    task->measured = !launches;
    for (size_t i = 0; i < list->count; i++) {
        bool measured = false;
        if (!(list->order[i]->bit & workers))
            task->seconds[i] = 1e6;
        else if (launches)
            task->seconds[i] = yk_estimate_compute(operation->kernel, list->order[i],
                                                   (double)task->items, &measured);
        else
            task->seconds[i] = copy_latency + (double)task->items * sizeof(double) / copy_rate;
        task->measured |= measured;
    }
}

static void describe_links(const yk_worker_list *list, yk_step_link *links) {
    for (size_t i = 0; i < list->count; i++) {
        yk_worker *worker = list->order[i];
        const yk_traits *traits = &worker->traits;
        /* Nothing measures links between peers. They are taken to be a few times the host's. */
        const double faster = yk_worker_reaches(worker, list->order[(i + 1) % list->count]) ? 4 : 1;
        links[i] =
            (yk_step_link){traits->link_latency_seconds / faster,
                           traits->link_bytes_per_second * faster, worker->space->pool.limit};
    }
}

yk_worker *yk_home_of(yk_node *node, uint64_t workers) {
    yoke_queue *queue = node->queue;
    const yk_operation *operation = node->operation;
    yk_worker *given = yk_given_home(operation);
    if (!queue->predicts || operation->oversized)
        return given;
    yk_step_touch touches[MOST_BUFFERS];
    yk_step_task task;
    task.touches = touches;
    task.touch_count = list_touches(node, touches);
    if (!node->studied && yk_several(workers)) {
        node->studied = true;
        describe_work(node, workers, &task);
        /* Without memory the queue only learns less. */
        if (yk_step_graph_note(&queue->step, queue->list.count, &task)) {
            yk_step_link links[YOKE_MAX_DEVICES];
            describe_links(&queue->list, links);
            yk_step_graph_review(queue->step, links);
        }
    }
    const int found = given ? YK_NO_HOME : yk_step_graph_home(queue->step, &task);
    return found != YK_NO_HOME && (queue->list.order[found]->bit & workers)
               ? queue->list.order[found]
               : given;
}
