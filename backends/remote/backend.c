/* The devices of another node, through a command that starts `yoke serve` there. */
#include "backends/remote/remote.h"
#include "core/base/process.h"
#include "core/device/enumeration.h"
#include "core/device/toolchain.h"

#include <stdlib.h>

enum { MOST_STREAMS = 1024 };

/* Until a transfer has been measured: Gigabit Ethernet. */
static const double usual_link_rate = 100e6;

static yoke_status read_descriptions(yk_reader *fields, yoke_target **descriptions, size_t *count) {
    *count = yk_read_integer(fields, YK_MOST_REMOTE_DEVICES);
    for (size_t i = 0; i < *count; i++) {
        const char *json = yk_read_text(fields);
        YK_TRY(yoke_target_from_json(json ? json : "", &descriptions[i]));
    }
    return yk_message_check(fields);
}

/* It keeps the identity that it has here, and is built for by this node's LLVM. Kernels there
 * cannot reach this process's memory. */
static yoke_status describe(yoke_target *description, yoke_target *theirs) {
    static const char *const replaced[] = {"id", "index", "backend", "llvm_version"};
    yk_target_set_string(theirs, "remote_id", yk_target_string(theirs, "id"));
    yk_target_set_boolean(theirs, "pinned_pointers", false);
    yk_target_set_boolean(theirs, "shared_pointers", false);
    yk_target_set_boolean(theirs, "host_unified_memory", false);
    yk_target_set_boolean(theirs, "opencl.host_unified_memory", false);
    for (size_t i = 0; i < YK_COUNT(replaced); i++)
        YK_TRY(yoke_target_unset(theirs, replaced[i]));
    yk_describe_toolchain(theirs);
    YK_TRY(yk_target_status(theirs));
    return yoke_target_update(description, theirs);
}

static yoke_status add_device(yk_link *link, size_t index, yoke_target *theirs,
                              yk_enumeration *found) {
    yk_remote_device *device = malloc(sizeof *device);
    if (!device)
        return yk_out_of_memory();
    *device = (yk_remote_device){link, index};
    yoke_target *description = NULL;
    const yoke_status status = yk_enumeration_add(found, device, &description);
    if (status) {
        free(device);
        return status;
    }
    link->references++;
    return describe(description, theirs);
}

static yoke_status enumerate(const yk_setting *setting, yk_enumeration *found) {
    if (!setting->remote)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                         "YOKE_REMOTE is not set; it is a command such as 'ssh node yoke serve'");
    yk_link *link = NULL;
    yk_reader fields;
    YK_TRY(yk_link_open(setting->remote, &link, &fields));
    yoke_target *descriptions[YK_MOST_REMOTE_DEVICES] = {0};
    size_t count = 0;
    yoke_status status = yk_within(read_descriptions(&fields, descriptions, &count),
                                   "the server's list of devices is malformed");
    if (!status)
        status = yk_link_run(link);
    const bool running = !status;
    for (size_t i = 0; i < count; i++) {
        if (!status)
            status = add_device(link, i, descriptions[i], found);
        yoke_target_release(descriptions[i]);
    }
    if (!running)
        return yk_link_abandon(link, status);
    yk_link_release(link);
    return status;
}

static void forget(void *device) {
    yk_link_release(((yk_remote_device *)device)->link);
    free(device);
}

/* The reply says how much of the wait was the driver's; the rest is the link's. */
static yoke_status open_device(void *handle, yk_context **context, yk_traits *traits) {
    yk_remote_device *device = handle;
    yk_call call;
    const uint64_t began = yk_now_ns();
    yk_remote_ask(device, YK_ASK_OPEN, &call);
    const yoke_status status = yk_link_await(device->link, &call);
    const uint64_t waited_ns = yk_now_ns() - began;
    *traits = (yk_traits){.direct_copies = true, .link_bytes_per_second = usual_link_rate};
    traits->streams = (unsigned)yk_read_integer(&call.results, MOST_STREAMS);
    traits->needs_flush = yk_read_integer(&call.results, true);
    const uint64_t driver_ns = yk_read_integer(&call.results, UINT64_MAX);
    traits->link_latency_seconds = (double)(waited_ns - YK_MIN(driver_ns, waited_ns)) * 1e-9;
    *context = (yk_context *)device;
    return yk_link_conclude(device->link, &call, status);
}

/* The server closes its devices when it ends. */
static void close_device(yk_context *context) {
    (void)context;
}

extern const yk_backend yk_remote_backend;
const yk_backend yk_remote_backend = {
    .name = "remote",
    .id = YOKE_BACKEND_REMOTE,
    .compiler = &yk_remote_compiler,
    .enumerate = enumerate,
    .forget = forget,
    .open = open_device,
    .close = close_device,
    .free_memory = yk_remote_free_memory,
    .alloc = yk_remote_alloc,
    .free = yk_remote_free,
    .load = yk_remote_load,
    .function = yk_remote_function_of,
    .unload = yk_remote_unload,
    .stream_open = yk_remote_stream_open,
    .stream_close = yk_remote_stream_close,
    .launch = yk_remote_launch,
    .copy = yk_remote_copy,
    .fill = yk_remote_fill,
    .mark = yk_remote_add_mark,
    .await = yk_remote_await,
    .poll = yk_remote_poll,
    .wait = yk_remote_wait,
    .elapsed = yk_remote_elapsed,
    .mark_release = yk_remote_mark_release,
    .peer = yk_remote_peer,
};
