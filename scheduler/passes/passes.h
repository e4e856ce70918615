/* Passes turn operations into other operations with the same results. They call no driver, and
 * only list what is to run: yk_dag_link finds the edges. Each adds to a graph, which the caller
 * clears, also after a failure. A pass that validates a launch drops the lock. */
#ifndef YK_PASSES_H
#define YK_PASSES_H

#include "scheduler/graph/nest.h"

/* Passes over a whole graph. */

typedef struct yk_pass_setting {
    const yk_worker_list *list; /* The queue's devices. */
    bool driver_graphs;         /* Steps may be given to a driver together. */
} yk_pass_setting;

/* `given` is not linked; a pass that needs its edges links it. */
typedef yoke_status yk_pass(const yk_pass_setting *setting, yk_dag *given, yk_dag *made);

/* Runs them all, in the order that passes.c lists. Replaces the graph, or clears it if it fails. */
yoke_status yk_passes_run(const yk_pass_setting *setting, yk_dag *graph);

/* Makes each run of steps that one device's driver can take whole, or that may be rewritten, a
 * nest. */
yk_pass yk_pass_nest;

/* Passes over one operation. */

/* Gives what must run in its place, with one reference; or NULL if it can run as it is. */
yoke_status yk_operation_lower(const yk_worker_list *list, yk_operation *operation,
                               yk_operation **lowered);

/* Whether that could give anything. */
static inline bool yk_may_need_lowering(const yk_operation *operation) {
    return operation->kind == YK_OPERATION_COPY || operation->unproved ||
           operation->scheduler->checking;
}

/* YOKE_CHECK: adds the launch, and steps that find bytes which it promises to write and does not.
 */
yoke_status yk_pass_promises(const yk_worker_list *list, yk_operation *launch, yk_dag *graph);

/* YOKE_CHECK where the kernel has no checked form: runs it on copies of its buffers, and compares.
 */
yoke_status yk_pass_compare(const yk_worker_list *list, const yk_operation *launch, yk_dag *graph);

/* Carries a copy between the pointers of two devices that are no peers through a buffer. */
yoke_status yk_pass_relay(const yk_worker_list *list, const yk_operation *copy, yk_dag *graph);

/* Grains of a launch (operation/division.h), and the device that is to run them. */
typedef struct yk_part {
    size_t begin, end;
    yk_worker *worker;
} yk_part;

/* Adds the parts of a launch that may be split. Unless it has a seam, leaves the graph empty if one
 * of them writes what a part on another device touches: they would only run in turn. */
yoke_status yk_pass_split(yk_operation *launch, const yk_part *parts, size_t count, yk_dag *graph);

#endif
