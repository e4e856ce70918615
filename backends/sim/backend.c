/* Simulated devices. Work is done when it is enqueued, on that thread; only its time is virtual. */
#include "backends/host/call.h"
#include "backends/host/compiler/compiler.h"
#include "backends/host/memory.h"
#include "backends/sim/description.h"
#include "core/base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Fresh memory holds this, so that reading what was never copied there shows. */
enum { FRESH_BYTE = 0xA5 };

/* Each does one operation at a time, whichever stream asks. */
typedef enum engine { ENGINE_COMPUTE, ENGINE_IN, ENGINE_OUT, ENGINE_COUNT } engine;

typedef struct sim_context {
    const yk_sim_device *device;
    pthread_mutex_t lock; /* Guards the rest. */
    uint64_t free_at_ns[ENGINE_COUNT];
    uint64_t allocated;
    uint64_t launches;
    uint64_t copies;
    const char *fault; /* Set once the device is lost, and from then on it does nothing. */
    bool fault_reported;
} sim_context;

typedef struct sim_stream {
    sim_context *context;
    uint64_t time_ns; /* When its work so far ends. */
    yk_workspace workspace;
    yk_host_call call;
} sim_stream;

typedef struct sim_mark {
    sim_context *context;
    uint64_t due_ns;
    bool failed;
} sim_mark;

typedef struct sim_allocation {
    size_t charged; /* Against the device's memory. */
    yk_memory host;
} sim_allocation;

typedef struct sim_function {
    yk_function *host;
    double item_ns;
    struct sim_function *next;
} sim_function;

typedef struct sim_module {
    const yk_sim_device *device;
    yk_module *host;
    sim_function *_Atomic functions;
} sim_module;

static yoke_status sim_open(void *device, yk_context **context, yk_traits *traits) {
    const yk_sim_device *described = device;
    sim_context *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (sim_context){.device = described, .lock = PTHREAD_MUTEX_INITIALIZER};
    *traits = (yk_traits){.host_memory = described->host_memory,
                          .direct_copies = true,
                          .relative_speed = described->gflops,
                          .link_bytes_per_second = described->link.gb_per_second * 1e9,
                          .link_latency_seconds = described->link.latency_ns * 1e-9};
    *context = (yk_context *)made;
    return YOKE_SUCCESS;
}

static void sim_close(yk_context *context) {
    free(context);
}

/* Under the lock. */
static yoke_status report_fault(sim_context *context) {
    context->fault_reported = true;
    return yoke_fail(YOKE_ERROR_DEVICE_LOST, "the device was lost, as \"%s\" in its file asks",
                     context->fault);
}

static yoke_status sim_free_memory(yk_context *context, uint64_t *bytes) {
    sim_context *sim = (sim_context *)context;
    pthread_mutex_lock(&sim->lock);
    *bytes = sim->device->memory_size - sim->allocated;
    pthread_mutex_unlock(&sim->lock);
    return YOKE_SUCCESS;
}

static yoke_status charge_memory(sim_context *context, size_t size) {
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&context->lock);
    const size_t left = context->device->memory_size - context->allocated;
    if (context->fault_reported)
        status = report_fault(context);
    else if (size > left)
        status = yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "%zu bytes are needed and %zu are free", size,
                           left);
    else
        context->allocated += size;
    pthread_mutex_unlock(&context->lock);
    return status;
}

static void sim_free(yk_context *context, yk_memory memory) {
    sim_context *sim = (sim_context *)context;
    sim_allocation *allocation = memory.handle;
    pthread_mutex_lock(&sim->lock);
    sim->allocated -= allocation->charged;
    pthread_mutex_unlock(&sim->lock);
    yk_host_free(NULL, allocation->host);
    free(allocation);
}

static yoke_status sim_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                             yk_memory *memory) {
    sim_context *sim = (sim_context *)context;
    sim_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return yk_out_of_memory();
    const size_t charged = kind == YK_MEMORY_PINNED ? 0 : size;
    yoke_status status = charge_memory(sim, charged);
    if (!status) {
        allocation->charged = charged;
        status = yk_host_alloc(NULL, kind, size, &allocation->host);
    }
    const yk_memory made = {allocation, allocation->host.address, 0, kind};
    if (status) {
        sim_free(context, made);
        return status;
    }
    if (sim->device->computes)
        memset(made.address, FRESH_BYTE, size);
    *memory = made;
    return YOKE_SUCCESS;
}

static yoke_status sim_load(yk_context *context, const yk_image *image, yk_module **module) {
    sim_module *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->device = ((sim_context *)context)->device;
    const yoke_status status = yk_host_load(NULL, image, &made->host);
    if (status)
        free(made);
    else
        *module = (yk_module *)made;
    return status;
}

static yoke_status sim_function_of(yk_module *module, const yk_signature *signature,
                                   yk_function **function, yk_function_limits *limits) {
    sim_module *sim = (sim_module *)module;
    yk_function *host = NULL;
    YK_TRY(yk_host_function_of(sim->host, signature, &host, limits));
    sim_function *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    const json_t *own = json_object_get(sim->device->kernel_item_ns, signature->name);
    *made = (sim_function){host, sim->device->item_ns, sim->functions};
    if (json_is_number(own))
        made->item_ns = json_number_value(own);
    while (!atomic_compare_exchange_weak(&sim->functions, &made->next, made))
        continue;
    *function = (yk_function *)made;
    return YOKE_SUCCESS;
}

static void sim_unload(yk_module *module) {
    sim_module *sim = (sim_module *)module;
    for (sim_function *function = sim->functions, *next = NULL; function; function = next) {
        next = function->next;
        free(function);
    }
    yk_host_unload(sim->host);
    free(sim);
}

static yoke_status sim_stream_open(yk_context *context, yk_stream_role role, void *native,
                                   yk_stream **stream) {
    (void)role;
    if (native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a sim device has no native streams");
    sim_stream *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->context = (sim_context *)context;
    *stream = (yk_stream *)made;
    return YOKE_SUCCESS;
}

static void sim_stream_close(yk_stream *stream) {
    sim_stream *sim = (sim_stream *)stream;
    yk_workspace_clear(&sim->workspace);
    free(sim);
}

static void catch_up(sim_stream *stream, uint64_t time_ns) {
    if (time_ns > stream->time_ns)
        stream->time_ns = time_ns;
}

typedef enum operation { OPERATION_LAUNCH, OPERATION_COPY, OPERATION_FILL } operation;

/* Charges an operation's time, and says whether to carry it out. */
static yoke_status begin(sim_stream *stream, operation what, engine used, double duration_ns,
                         bool *compute) {
    sim_context *context = stream->context;
    const yk_sim_device *device = context->device;
    pthread_mutex_lock(&context->lock);
    if (!context->fault && what == OPERATION_LAUNCH &&
        ++context->launches == device->lost_at_launch)
        context->fault = "lost_at_launch";
    if (!context->fault && what == OPERATION_COPY && ++context->copies == device->lost_at_copy)
        context->fault = "lost_at_copy";
    const bool refused = context->fault && (device->fails_at_once || context->fault_reported);
    const yoke_status status = refused ? report_fault(context) : YOKE_SUCCESS;
    if (!context->fault) {
        catch_up(stream, *device->virtual_ns);
        catch_up(stream, context->free_at_ns[used]);
        stream->time_ns += (uint64_t)YK_MIN(duration_ns + 0.5, 1e16);
        context->free_at_ns[used] = stream->time_ns;
    }
    *compute = device->computes && !context->fault;
    pthread_mutex_unlock(&context->lock);
    return status;
}

static yoke_status sim_launch(yk_stream *stream, const yk_launch *launch) {
    sim_stream *sim = (sim_stream *)stream;
    const sim_function *function = (const sim_function *)launch->function;
    yk_launch on_host = *launch;
    on_host.function = function->host;
    const double items =
        (double)launch->count[0] * (double)launch->count[1] * (double)launch->count[2];
    bool compute = false;
    YK_TRY(begin(sim, OPERATION_LAUNCH, ENGINE_COMPUTE,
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

static yoke_status sim_copy(yk_stream *stream, const yk_copy *copy) {
    sim_stream *sim = (sim_stream *)stream;
    const yk_sim_device *device = sim->context->device;
    const yk_context *own = (yk_context *)sim->context;
    const bool from_here = copy->from.owner == own && !on_the_host(&copy->from);
    const bool to_here = copy->to.owner == own && !on_the_host(&copy->to);
    const yk_copy_end *far = from_here ? &copy->to : &copy->from;
    /* Within the device, each byte crosses the memory's bus twice. */
    yk_sim_link link = {device->memory_gb_per_second / 2, device->launch_ns};
    engine used = ENGINE_COMPUTE;
    if (!device->host_memory && !(from_here && to_here)) {
        link = on_the_host(far) ? device->link : device->peer_link;
        used = from_here ? ENGINE_OUT : ENGINE_IN;
    }
    const size_t size = yk_copy_size(copy);
    bool compute = false;
    YK_TRY(begin(sim, OPERATION_COPY, used, link.latency_ns + (double)size / link.gb_per_second,
                 &compute));
    if (compute)
        yk_host_copy_part(copy, 0, size);
    return YOKE_SUCCESS;
}

static yoke_status sim_fill(yk_stream *stream, const yk_fill *fill) {
    sim_stream *sim = (sim_stream *)stream;
    const yk_sim_device *device = sim->context->device;
    bool compute = false;
    YK_TRY(begin(sim, OPERATION_FILL, ENGINE_COMPUTE,
                 device->launch_ns + (double)fill->size / device->memory_gb_per_second, &compute));
    if (compute)
        yk_host_fill_part(fill, 0, fill->size);
    return YOKE_SUCCESS;
}

static yoke_status sim_mark_make(yk_stream *stream, bool timed, yk_mark **mark) {
    sim_stream *sim = (sim_stream *)stream;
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

static uint64_t sim_due(yk_mark *mark) {
    return ((sim_mark *)mark)->due_ns;
}

static yoke_status sim_await(yk_stream *stream, yk_mark *mark) {
    catch_up((sim_stream *)stream, sim_due(mark));
    return YOKE_SUCCESS;
}

/* The work is done already, and only the scheduler moves the clock. */
static yoke_status sim_wait(yk_mark *mark) {
    const sim_mark *sim = (sim_mark *)mark;
    if (!sim->failed)
        return YOKE_SUCCESS;
    pthread_mutex_lock(&sim->context->lock);
    const yoke_status status = report_fault(sim->context);
    pthread_mutex_unlock(&sim->context->lock);
    return status;
}

static yoke_status sim_poll(yk_mark *mark, bool *complete) {
    *complete = sim_due(mark) <= *((sim_mark *)mark)->context->device->virtual_ns;
    return *complete ? sim_wait(mark) : YOKE_SUCCESS;
}

static yoke_status sim_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    *ns = sim_due(end) - sim_due(start);
    return YOKE_SUCCESS;
}

static void sim_mark_release(yk_mark *mark) {
    free(mark);
}

static bool sim_peer(yk_context *context, yk_context *source) {
    const char *group = ((sim_context *)context)->device->peer_group;
    const char *other = ((sim_context *)source)->device->peer_group;
    return group && other && !strcmp(group, other);
}

static yoke_status sim_native(yk_context *context, yk_stream *stream, yoke_native *native) {
    (void)context;
    (void)stream;
    native->backend = YOKE_BACKEND_SIM;
    native->device = native->context = native->stream = NULL;
    return YOKE_SUCCESS;
}

extern const yk_backend yk_sim_backend;
const yk_backend yk_sim_backend = {
    .name = "sim",
    .id = YOKE_BACKEND_SIM,
    .compiler = &yk_host_compiler,
    .enumerate = yk_sim_enumerate,
    .forget = yk_sim_forget,
    .open = sim_open,
    .close = sim_close,
    .free_memory = sim_free_memory,
    .alloc = sim_alloc,
    .free = sim_free,
    .load = sim_load,
    .function = sim_function_of,
    .unload = sim_unload,
    .stream_open = sim_stream_open,
    .stream_close = sim_stream_close,
    .launch = sim_launch,
    .copy = sim_copy,
    .fill = sim_fill,
    .mark = sim_mark_make,
    .await = sim_await,
    .poll = sim_poll,
    .wait = sim_wait,
    .elapsed = sim_elapsed,
    .mark_release = sim_mark_release,
    .due = sim_due,
    .peer = sim_peer,
    .native = sim_native,
    .wrap = yk_host_wrap,
    .unwrap = yk_host_unwrap,
};
