/* Streams and marks on the virtual clock. */
#include "backends/host/memory.h"
#include "backends/sim/sim.h"

#include <stdlib.h>

typedef struct sim_mark {
    yk_sim_context *context;
    uint64_t due_ns;
    bool failed;
} sim_mark;

yoke_status yk_sim_stream_open(yk_context *context, yk_stream_role role, void *native,
                               yk_stream **stream) {
    (void)role;
    if (native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a sim device has no native streams");
    yk_sim_stream *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->context = (yk_sim_context *)context;
    *stream = (yk_stream *)made;
    return YOKE_SUCCESS;
}

void yk_sim_stream_close(yk_stream *stream) {
    yk_sim_stream *sim = (yk_sim_stream *)stream;
    yk_workspace_clear(&sim->workspace);
    free(sim);
}

static void catch_up(yk_sim_stream *stream, uint64_t time_ns) {
    if (time_ns > stream->time_ns)
        stream->time_ns = time_ns;
}

/* Under the lock. Of the engines that are free at `ready_ns`, takes the one that became free last,
 * so that a chain of kernels keeps to one. If none is free, takes the first to become so. */
static unsigned choose_engine(const yk_sim_context *context, uint64_t ready_ns) {
    const uint64_t *free_at = context->free_at_ns;
    unsigned best = YK_SIM_COMPUTE;
    for (unsigned i = best + 1; i < YK_SIM_COMPUTE + context->device->streams; i++) {
        if (free_at[best] > ready_ns ? free_at[i] < free_at[best]
                                     : free_at[i] > free_at[best] && free_at[i] <= ready_ns)
            best = i;
    }
    return best;
}

/* Charges an operation's time, and says whether to carry it out. */
static yoke_status begin(yk_sim_stream *stream, yk_work_kind what, unsigned used,
                         double duration_ns, bool *compute) {
    yk_sim_context *context = stream->context;
    const yk_sim_device *device = context->device;
    pthread_mutex_lock(&context->lock);
    if (!context->fault && what == YK_WORK_LAUNCH && ++context->launches == device->lost_at_launch)
        context->fault = "lost_at_launch";
    if (!context->fault && what == YK_WORK_COPY && ++context->copies == device->lost_at_copy)
        context->fault = "lost_at_copy";
    const bool refused = context->fault && (device->fails_at_once || context->fault_reported);
    const yoke_status status = refused ? yk_sim_report_fault(context) : YOKE_SUCCESS;
    if (!context->fault) {
        catch_up(stream, *device->virtual_ns);
        if (used == YK_SIM_COMPUTE)
            used = choose_engine(context, stream->time_ns);
        catch_up(stream, context->free_at_ns[used]);
        stream->time_ns += (uint64_t)YK_MIN(duration_ns + 0.5, 1e16);
        context->free_at_ns[used] = stream->time_ns;
    }
    *compute = device->computes && !context->fault;
    pthread_mutex_unlock(&context->lock);
    return status;
}

yoke_status yk_sim_launch(yk_stream *stream, const yk_launch *launch) {
    yk_sim_stream *sim = (yk_sim_stream *)stream;
    const yk_sim_function *function = (const yk_sim_function *)launch->function;
    yk_launch on_host = *launch;
    on_host.function = function->host;
    const double items =
        (double)launch->count[0] * (double)launch->count[1] * (double)launch->count[2];
    bool compute = false;
    YK_TRY(begin(sim, YK_WORK_LAUNCH, YK_SIM_COMPUTE,
                 sim->context->device->launch_ns + items * function->item_ns, &compute));
    if (!compute)
        return YOKE_SUCCESS;
    yk_host_call_pack(&on_host, &sim->call);
    return yk_host_call_run(&sim->call, 0, sim->call.units, &sim->workspace) ? YOKE_SUCCESS
                                                                             : yk_out_of_memory();
}

static bool on_the_host(const yk_copy_end *end) {
    return !end->owner || end->memory.kind == YK_MEMORY_PINNED;
}

yoke_status yk_sim_copy(yk_stream *stream, const yk_copy *copy) {
    yk_sim_stream *sim = (yk_sim_stream *)stream;
    const yk_sim_device *device = sim->context->device;
    const yk_context *own = (yk_context *)sim->context;
    const bool from_here = copy->from.owner == own && !on_the_host(&copy->from);
    const bool to_here = copy->to.owner == own && !on_the_host(&copy->to);
    const yk_copy_end *far = from_here ? &copy->to : &copy->from;
    /* Within the device, each byte crosses the memory's bus twice. */
    yk_sim_link link = {device->memory_gb_per_second / 2, device->launch_ns};
    unsigned used = YK_SIM_COMPUTE;
    if (!device->host_memory && !(from_here && to_here)) {
        link = on_the_host(far) ? device->link : device->peer_link;
        used = from_here ? YK_SIM_OUT : YK_SIM_IN;
    }
    const size_t size = yk_copy_size(copy);
    bool compute = false;
    YK_TRY(begin(sim, YK_WORK_COPY, used, link.latency_ns + (double)size / link.gb_per_second,
                 &compute));
    if (compute)
        yk_host_copy_part(copy, 0, size);
    return YOKE_SUCCESS;
}

yoke_status yk_sim_fill(yk_stream *stream, const yk_fill *fill) {
    yk_sim_stream *sim = (yk_sim_stream *)stream;
    const yk_sim_device *device = sim->context->device;
    bool compute = false;
    YK_TRY(begin(sim, YK_WORK_FILL, YK_SIM_COMPUTE,
                 device->launch_ns + (double)fill->size / device->memory_gb_per_second, &compute));
    if (compute)
        yk_host_fill_part(fill, 0, fill->size);
    return YOKE_SUCCESS;
}

yoke_status yk_sim_mark(yk_stream *stream, bool timed, yk_mark **mark) {
    yk_sim_stream *sim = (yk_sim_stream *)stream;
    (void)timed;
    sim_mark *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    catch_up(sim, *sim->context->device->virtual_ns);
    pthread_mutex_lock(&sim->context->lock);
    *made = (sim_mark){sim->context, sim->time_ns, sim->context->fault != NULL};
    pthread_mutex_unlock(&sim->context->lock);
    *mark = (yk_mark *)made;
    return YOKE_SUCCESS;
}

uint64_t yk_sim_due(yk_mark *mark) {
    return ((sim_mark *)mark)->due_ns;
}

yoke_status yk_sim_await(yk_stream *stream, yk_mark *mark) {
    catch_up((yk_sim_stream *)stream, yk_sim_due(mark));
    return YOKE_SUCCESS;
}

/* The work is done already, and only the scheduler moves the clock. */
yoke_status yk_sim_wait(yk_mark *mark) {
    const sim_mark *sim = (sim_mark *)mark;
    if (!sim->failed)
        return YOKE_SUCCESS;
    pthread_mutex_lock(&sim->context->lock);
    const yoke_status status = yk_sim_report_fault(sim->context);
    pthread_mutex_unlock(&sim->context->lock);
    return status;
}

yoke_status yk_sim_poll(yk_mark *mark, bool *complete) {
    *complete = yk_sim_due(mark) <= *((sim_mark *)mark)->context->device->virtual_ns;
    return *complete ? yk_sim_wait(mark) : YOKE_SUCCESS;
}

yoke_status yk_sim_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    *ns = yk_sim_due(end) - YK_MIN(yk_sim_due(start), yk_sim_due(end));
    return YOKE_SUCCESS;
}

void yk_sim_mark_release(yk_mark *mark) {
    free(mark);
}
