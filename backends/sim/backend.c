/* Simulated devices. Work is done when it is enqueued, on that thread; only its time is virtual. */
#include "backends/host/compiler.h"
#include "backends/host/memory.h"
#include "backends/host/pages.h"
#include "backends/sim/sim.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct sim_module {
    const yk_sim_device *device;
    yk_module *host;
    yk_sim_function *_Atomic functions;
} sim_module;

static yoke_status sim_open(void *device, yk_context **context, yk_traits *traits) {
    const yk_sim_device *described = device;
    yk_sim_context *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_sim_context){.device = described, .lock = PTHREAD_MUTEX_INITIALIZER};
    *traits = (yk_traits){.host_memory = described->host_memory,
                          .direct_copies = true,
                          .page_size = described->page_size,
                          .streams = described->streams,
                          .relative_speed = described->gflops,
                          .link_bytes_per_second = described->link.gb_per_second * 1e9,
                          .link_latency_seconds = described->link.latency_ns * 1e-9};
    *context = (yk_context *)made;
    return YOKE_SUCCESS;
}

static void sim_close(yk_context *context) {
    free(context);
}

static yoke_status sim_load(yk_context *context, const yk_image *image, yk_module **module) {
    sim_module *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->device = ((yk_sim_context *)context)->device;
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
    yk_sim_function *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    const json_t *own = json_object_get(sim->device->kernel_item_ns, signature->name);
    *made = (yk_sim_function){host, sim->device->item_ns, sim->functions};
    if (json_is_number(own))
        made->item_ns = json_number_value(own);
    while (!atomic_compare_exchange_weak(&sim->functions, &made->next, made))
        continue;
    *function = (yk_function *)made;
    return YOKE_SUCCESS;
}

static void sim_unload(yk_module *module) {
    sim_module *sim = (sim_module *)module;
    for (yk_sim_function *function = sim->functions, *next = NULL; function; function = next) {
        next = function->next;
        free(function);
    }
    yk_host_unload(sim->host);
    free(sim);
}

static bool sim_peer(yk_context *context, yk_context *source) {
    const char *group = ((yk_sim_context *)context)->device->peer_group;
    const char *other = ((yk_sim_context *)source)->device->peer_group;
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
    .free_memory = yk_sim_free_memory,
    .alloc = yk_sim_alloc,
    .free = yk_sim_free,
    .load = sim_load,
    .function = sim_function_of,
    .unload = sim_unload,
    .stream_open = yk_sim_stream_open,
    .stream_close = yk_sim_stream_close,
    .launch = yk_sim_launch,
    .copy = yk_sim_copy,
    .fill = yk_sim_fill,
    .mark = yk_sim_mark,
    .await = yk_sim_await,
    .poll = yk_sim_poll,
    .wait = yk_sim_wait,
    .elapsed = yk_sim_elapsed,
    .mark_release = yk_sim_mark_release,
    .due = yk_sim_due,
    .peer = sim_peer,
    .reserve = yk_host_reserve,
    .back = yk_sim_back,
    .unback = yk_sim_unback,
    .unreserve = yk_host_unreserve,
    .graph_create = yk_sim_graph_create,
    .graph_update = yk_sim_graph_update,
    .graph_launch = yk_sim_graph_launch,
    .graph_destroy = yk_sim_graph_destroy,
    .native = sim_native,
    .wrap = yk_host_wrap,
    .unwrap = yk_host_unwrap,
};
