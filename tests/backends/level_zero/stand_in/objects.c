/* Handles, breaches, and failures on demand. */
#include "stand_in.h"

#include <search.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_CALLS = 128, BREACHED = 99 };

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
bool lists_held, devices_lost;
uint32_t used_queues;
long copy_engine_copies, kept_patterns, printed_launches;

static LIST_HEAD(, object) allocations, others;
static void *handles; /* A search tree of those that are alive. */
static long breaches, live;
static struct {
    const char *name;
    long count;
} calls[MAX_CALLS];
static struct {
    const char *call;
    long skipped;
    ze_result_t result;
    bool happened;
} failure = {.skipped = -1};

/* An entry is named fake_ and then as in the specification. */
static const char *public_name(const char *function) {
    return strncmp(function, "fake_", strlen("fake_")) ? function : function + strlen("fake_");
}

ze_result_t breach(const char *call, const char *what) {
    fprintf(stderr, "stand-in: %s: %s\n", public_name(call), what);
    breaches++;
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t count_call(const char *call) {
    const char *name = public_name(call);
    size_t i = 0;
    while (calls[i].name && calls[i].name != name)
        i++;
    calls[i].name = name;
    calls[i].count++;
    const bool chosen =
        failure.call ? !strcmp(name, failure.call)
                     : !strstr(name, "Destroy") && !strstr(name, "Free") && !strstr(name, "Unmap");
    if (!chosen || failure.skipped < 0 || failure.skipped-- > 0)
        return ZE_RESULT_SUCCESS;
    failure.happened = true;
    return failure.result;
}

void leave(const int *guard) {
    (void)guard;
    pthread_mutex_unlock(&lock);
}

static int compare(const void *first, const void *second) {
    return ((uintptr_t)first > (uintptr_t)second) - ((uintptr_t)first < (uintptr_t)second);
}

void *create(object_kind kind, size_t size, void *parent) {
    object *made = calloc(1, size);
    if (!made || !tsearch(made, &handles, compare))
        abort();
    *made = (object){.kind = kind, .parent = parent};
    if (parent)
        made->parent->children++;
    if (kind == MEMORY)
        LIST_INSERT_HEAD(&allocations, made, link);
    else
        LIST_INSERT_HEAD(&others, made, link);
    live += kind > DEVICE;
    return made;
}

void *find(object_kind kind, const void *handle) {
    object *const *found = tfind(handle, &handles, compare);
    return found && (*found)->kind == kind ? *found : NULL;
}

ze_result_t destroy(const char *call, object_kind kind, void *handle) {
    object *ended = find(kind, handle);
    if (!ended)
        return breach(call, "a dead or foreign handle");
    if (ended->children)
        return breach(call, "a leak: what was made from it is still alive");
    if (ended->uses && !devices_lost)
        return breach(call, "a command that uses it has not finished");
    while (ended->uses)
        pthread_cond_wait(&changed, &lock);
    tdelete(ended, &handles, compare);
    LIST_REMOVE(ended, link);
    LIST_INSERT_HEAD(&others, ended, link);
    ended->kind = DEAD;
    if (ended->parent)
        ended->parent->children--;
    live--;
    return ZE_RESULT_SUCCESS;
}

allocation *find_allocation(const void *address) {
    object *candidate = NULL;
    LIST_FOREACH (candidate, &allocations, link) {
        allocation *found = (allocation *)candidate;
        if ((uintptr_t)address - (uintptr_t)found->address <= found->size)
            return found;
    }
    return NULL;
}

#define LOCKED __attribute__((cleanup(leave))) const int guard = pthread_mutex_lock(&lock)

static void fail_later(const char *call, long skipped, ze_result_t result) {
    LOCKED;
    failure.call = call;
    failure.skipped = skipped;
    failure.result = result;
    failure.happened = false;
}

static bool has_failed(void) {
    LOCKED;
    return failure.happened;
}

static void hold_lists(bool held) {
    LOCKED;
    lists_held = held;
    pthread_cond_broadcast(&changed);
}

static void lose_devices(bool lost) {
    LOCKED;
    devices_lost = lost;
    pthread_cond_broadcast(&changed);
}

static long count_calls(const char *call) {
    LOCKED;
    for (size_t i = 0; calls[i].name; i++)
        if (!strcmp(calls[i].name, call))
            return calls[i].count;
    return 0;
}

static long take_breaches(void) {
    LOCKED;
    const long count = breaches;
    breaches = 0;
    return count;
}

static long count_live(void) {
    LOCKED;
    return live;
}

static long count_engine_copies(void) {
    LOCKED;
    return copy_engine_copies;
}

static long count_kept_patterns(void) {
    LOCKED;
    return kept_patterns;
}

static long count_printed_launches(void) {
    LOCKED;
    return printed_launches;
}

static uint32_t take_used_queues(void) {
    LOCKED;
    const uint32_t used = used_queues;
    used_queues = 0;
    return used;
}

EXPORT const stand_in_control stand_in = {
    fail_later,      has_failed, hold_lists,          lose_devices,        count_calls,
    take_breaches,   count_live, count_engine_copies, count_kept_patterns, count_printed_launches,
    take_used_queues};

__attribute__((destructor)) static void judge(void) {
    if (!breaches && !live)
        return;
    fflush(stdout);
    fprintf(stderr, "stand-in: %ld breaches, %ld objects leaked\n", breaches, live);
    _exit(BREACHED);
}

/* Old loaders refuse a driver that lacks any table, though it may be empty. The vendor's headers
 * declare these with a type for each, so they get their names from the assembler. */
#define EMPTY(name)                                                                                \
    EXPORT ze_result_t empty_##name(void) __asm__(#name "ProcAddrTable");                          \
    ze_result_t empty_##name(void) {                                                               \
        return ZE_RESULT_SUCCESS;                                                                  \
    }
/* clang-format off */
EMPTY(zeGetDeviceExp) EMPTY(zeGetCommandQueue) EMPTY(zeGetImage) EMPTY(zeGetImageExp)
EMPTY(zeGetFence) EMPTY(zeGetEventExp) EMPTY(zeGetSampler)
EMPTY(zeGetFabricVertexExp) EMPTY(zeGetFabricEdgeExp) EMPTY(zesGetDriver)
EMPTY(zesGetDevice) EMPTY(zesGetScheduler) EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower)
EMPTY(zesGetFrequency) EMPTY(zesGetEngine) EMPTY(zesGetStandby) EMPTY(zesGetFirmware)
EMPTY(zesGetMemory) EMPTY(zesGetFabricPort) EMPTY(zesGetTemperature) EMPTY(zesGetPsu)
EMPTY(zesGetFan) EMPTY(zesGetLed) EMPTY(zesGetRas) EMPTY(zesGetDiagnostics) EMPTY(zetGetDevice)
EMPTY(zetGetContext) EMPTY(zetGetCommandList) EMPTY(zetGetModule) EMPTY(zetGetKernel)
EMPTY(zetGetMetricGroup) EMPTY(zetGetMetricGroupExp) EMPTY(zetGetMetric)
EMPTY(zetGetMetricStreamer) EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricQuery)
EMPTY(zetGetTracerExp) EMPTY(zetGetDebug)
    /* clang-format on */
