/* What the files of the sim backend share. */
#ifndef YK_SIM_H
#define YK_SIM_H

#include "backends/host/call.h"
#include "backends/sim/description.h"
#include "core/base/error.h"

#include <pthread.h>

/* An engine does one operation at a time. A device has one for each direction of its link, and from
 * YK_SIM_COMPUTE on, one for each of its `streams`. */
enum { YK_SIM_IN, YK_SIM_OUT, YK_SIM_COMPUTE };

typedef struct yk_sim_context {
    const yk_sim_device *device;
    pthread_mutex_t lock; /* Guards the rest. */
    uint64_t free_at_ns[YK_SIM_COMPUTE + YK_SIM_MAX_STREAMS];
    uint64_t allocated;
    uint64_t launches;
    uint64_t copies;
    const char *fault; /* Set once the device is lost, and from then on it does nothing. */
    bool fault_reported;
} yk_sim_context;

typedef struct yk_sim_stream {
    yk_sim_context *context;
    uint64_t time_ns; /* When its work so far ends. */
    yk_workspace workspace;
    yk_host_call call;
} yk_sim_stream;

typedef struct yk_sim_function {
    yk_function *host;
    double item_ns;
    struct yk_sim_function *next;
} yk_sim_function;

/* Under the lock. */
static inline yoke_status yk_sim_report_fault(yk_sim_context *context) {
    context->fault_reported = true;
    return yoke_fail(YOKE_ERROR_DEVICE_LOST, "the device was lost, as \"%s\" in its file asks",
                     context->fault);
}

/* ---- memory.c ---- */

yoke_status yk_sim_free_memory(yk_context *context, uint64_t *bytes);
yoke_status yk_sim_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory);
void yk_sim_free(yk_context *context, yk_memory memory);
yoke_status yk_sim_back(yk_context *context, yk_memory at, size_t size, yk_backing **backing);
void yk_sim_unback(yk_context *context, yk_backing *backing);

/* ---- stream.c ---- */

yoke_status yk_sim_stream_open(yk_context *context, yk_stream_role role, void *native,
                               yk_stream **stream);
void yk_sim_stream_close(yk_stream *stream);
yoke_status yk_sim_launch(yk_stream *stream, const yk_launch *launch);
yoke_status yk_sim_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_sim_fill(yk_stream *stream, const yk_fill *fill);
yoke_status yk_sim_mark(yk_stream *stream, bool timed, yk_mark **mark);
uint64_t yk_sim_due(yk_mark *mark);
yoke_status yk_sim_await(yk_stream *stream, yk_mark *mark);
yoke_status yk_sim_wait(yk_mark *mark);
yoke_status yk_sim_poll(yk_mark *mark, bool *complete);
yoke_status yk_sim_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);
void yk_sim_mark_release(yk_mark *mark);

/* ---- graph.c ---- */

yoke_status yk_sim_graph_create(yk_context *context, const yk_graph_node *nodes, size_t count,
                                yk_graph **graph);
yoke_status yk_sim_graph_update(yk_graph *graph, size_t index, const yk_launch *launch);
yoke_status yk_sim_graph_launch(yk_stream *stream, yk_graph *graph);
void yk_sim_graph_destroy(yk_graph *graph);

#endif
