#include "cli/check/conformance/trial.h"

#include <stdio.h>
#include <stdlib.h>

/* A case that leaves work unfinished for this long has hung. */
static const double patience_seconds = 120;

const conformance_case *conformance_case_at(size_t index) {
    static const conformance_case *const topics[] = {
        buffer_cases,   copy_cases,    event_cases,     range_cases,   group_cases,
        language_cases, pointer_cases, recording_cases, refusal_cases, lifetime_cases};
    for (size_t topic = 0; topic < COUNT(topics); topic++)
        for (const conformance_case *next = topics[topic]; next->name; next++)
            if (!index--)
                return next;
    return NULL;
}

static yoke_status add_devices(yoke_runtime *runtime, const char *selector,
                               conformance_devices *found) {
    yoke_device *devices[CONFORMANCE_MAX_DEVICES];
    const size_t room = CONFORMANCE_MAX_DEVICES - found->count;
    size_t count = 0;
    const yoke_status status = yoke_select(runtime, selector, devices, room, &count);
    if (!status && count > room)
        return yoke_fail(YOKE_ERROR_LIMIT, "at most %d devices can be checked at once",
                         CONFORMANCE_MAX_DEVICES);
    for (size_t i = 0; i < count && !status; i++)
        snprintf(found->ids[found->count++], CONFORMANCE_ID_SIZE, "%s", yoke_device_id(devices[i]));
    return status;
}

/* A term that names a backend gives that backend's own view of a device, alias or not. */
yoke_status conformance_find_devices(yoke_runtime *runtime, const char *selector,
                                     conformance_devices *found) {
    found->count = 0;
    return add_devices(
        runtime, selector ? selector : "host:*;cuda:*;hip:*;level_zero:*;opencl:*;vulkan:*;sim:*",
        found);
}

trial *conformance_begin(const char *device_id) {
    trial *t = calloc(1, sizeof *t);
    if (t)
        snprintf(t->device_id, sizeof t->device_id, "%s", device_id);
    return t;
}

void conformance_limit_seconds(trial *t, double seconds) {
    t->limit_seconds = seconds;
}

static void open_runtime(trial *t) {
    OK(yoke_open(NULL, &t->runtime));
    OK(yoke_queue_create(t->runtime, t->device_id, NULL, &t->queue));
    t->device = yoke_queue_device(t->queue, 0);
    t->properties = yoke_device_get_properties(t->device);
}

static yoke_status close_runtime(trial *t) {
    const yoke_status status = yoke_close(t->runtime);
    t->runtime = NULL;
    memset((void *)t->programs, 0, sizeof t->programs);
    return status;
}

static void skip_if_lacking(trial *t, unsigned needs) {
    const yoke_device_properties *has = t->properties;
    const struct {
        conformance_need need;
        bool met;
        const char *reason;
    } features[] = {
        {NEEDS_KERNELS, has->portable_kernels, "the device lacks portable_kernels"},
        {NEEDS_FP64, has->fp64, "the device lacks fp64"},
        {NEEDS_SUB_GROUPS, has->sub_groups, "the device lacks sub_groups"},
        {NEEDS_DEVICE_POINTERS, has->device_pointers, "the device lacks device_pointers"},
        {NEEDS_PINNED_POINTERS, has->pinned_pointers, "the device lacks pinned_pointers"},
        {NEEDS_SHARED_POINTERS, has->shared_pointers, "the device lacks shared_pointers"},
    };
    for (size_t i = 0; i < COUNT(features); i++)
        if ((needs & features[i].need) && !features[i].met)
            trial_skip(t, features[i].reason);
}

static void perform(trial *t, const conformance_case *which) {
    if (!t->runtime)
        open_runtime(t);
    skip_if_lacking(t, which->needs);
    which->run(t);
}

static void release_handles(trial *t, const conformance_case *which) {
    (void)which;
    OK(yoke_queue_wait_for(t->queue, patience_seconds));
    for (size_t i = t->possession_count; i--;)
        if (t->possessions[i].release)
            t->possessions[i].release(t, t->possessions[i].object);
}

static void attempt(trial *t, void (*step)(trial *, const conformance_case *),
                    const conformance_case *which) {
    if (!setjmp(t->end))
        step(t, which);
}

conformance_outcome conformance_run(trial *t, const conformance_case *which, const char **detail) {
    t->outcome = CONFORMANCE_PASSED;
    t->detail[0] = '\0';
    attempt(t, perform, which);
    if (t->outcome != CONFORMANCE_FAILED)
        attempt(t, release_handles, which);
    if (t->outcome == CONFORMANCE_FAILED)
        close_runtime(t);
    for (size_t i = 0; i < t->possession_count; i++)
        if (!t->possessions[i].release)
            free(t->possessions[i].object);
    t->possession_count = 0;
    *detail = t->detail;
    return t->outcome;
}

yoke_status conformance_end(trial *t) {
    const yoke_status status = t ? close_runtime(t) : YOKE_SUCCESS;
    free(t);
    return status;
}
