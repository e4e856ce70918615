/* What happens around every call: the lock, counts, injected failures and violations. */
#include "tests/backends/gpu/standin/engine.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CALL_NAMES = 128, VIOLATION_STATUS = 70 };

object *living[INSTANCE + 1];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static object *newest;
static const char *running = "exit";
static size_t violations;
static pid_t owner; /* The process that made the first call; its children are not judged. */

static struct {
    const char *name;
    size_t count;
} calls[MAX_CALL_NAMES];

static struct {
    char call[64];
    size_t remaining;
    int code;
    const char *failed;
} failure;

size_t setting(const char *variable, size_t otherwise) {
    const char *value = getenv(variable);
    return value && *value ? strtoull(value, NULL, 10) : otherwise;
}

bool list_item(const char *list, size_t index, char *item, size_t size) {
    for (; list && index; index--) {
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    if (list && *list)
        snprintf(item, size, "%.*s", (int)strcspn(list, ","), list);
    return list && *list;
}

const char *error_name(int code) {
    switch (code) {
    case INVALID_VALUE:
        return "invalid argument";
    case OUT_OF_MEMORY:
        return "out of memory";
    case INVALID_HANDLE:
        return "invalid resource handle";
    case ILLEGAL_ADDRESS:
        return "an illegal memory access was encountered";
    default:
        return "the stand-in refuses";
    }
}

int violation(int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "stand-in: violation in %s: ", running);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    violations++;
    return code;
}

/* cuMemAlloc also names cuMemAlloc_v2. */
static bool names(const char *pattern, const char *call) {
    const size_t length = strlen(pattern);
    return strcmp(pattern, "*") == 0 ||
           (strncmp(pattern, call, length) == 0 && (!call[length] || call[length] == '_'));
}

__attribute__((constructor)) static void read_failure(void) {
    const char *text = getenv("STANDIN_FAIL");
    if (!text || !*text)
        return;
    const size_t length = strcspn(text, ":");
    char *rest = NULL;
    snprintf(failure.call, sizeof failure.call, "%.*s", (int)length, text);
    failure.remaining = text[length] ? strtoul(text + length + 1, &rest, 10) : 1;
    failure.code = rest && *rest ? (int)strtol(rest + 1, NULL, 10) : 999;
}

__attribute__((destructor)) static void judge(void) {
    if (owner != getpid())
        return;
    pthread_mutex_lock(&lock);
    running = "exit";
    report_leaks(-1);
    if (violations) {
        fflush(NULL);
        _exit(VIOLATION_STATUS);
    }
    pthread_mutex_unlock(&lock);
}

static void count_call(const char *name) {
    size_t i = 0;
    while (calls[i].name && calls[i].name != name)
        i++;
    calls[i].name = name;
    calls[i].count++;
}

int call_begin(const char *name, call_needs needs) {
    pthread_mutex_lock(&lock);
    running = name;
    owner = owner ? owner : getpid();
    count_call(name);
    const char *crash = getenv("STANDIN_CRASH");
    if (crash && *crash && names(crash, name))
        raise(SIGSEGV);
    if (needs != NOTHING && shut_down)
        return vendor_check_context();
    if (failure.remaining && names(failure.call, name) && --failure.remaining == 0) {
        failure.failed = name;
        if (failure.code == ILLEGAL_ADDRESS && needs == CONTEXT && current_gpu >= 0)
            gpus[current_gpu].fault = failure.code;
        return failure.code;
    }
    if (needs != NOTHING && !started)
        return violation(NOT_INITIALIZED, "the driver was not started");
    if (needs == CONTEXT && setting("STANDIN_NO_CONTEXT", 0))
        return violation(INVALID_CONTEXT, "a device is used");
    return needs == CONTEXT ? vendor_check_context() : 0;
}

void call_end(const int *entered) {
    (void)entered;
    pthread_mutex_unlock(&lock);
}

static const char *kind_name(object_kind kind) {
    static const char *const words[] = {"allocation", "reserved range", "physical memory",
                                        "stream",     "event",          "module",
                                        "function",   "graph",          "executable graph"};
    return words[kind];
}

void *object_create(object_kind kind, size_t size) {
    object *created = calloc(1, size);
    if (!created)
        abort();
    *created = (object){kind, current_gpu, living[kind], newest};
    living[kind] = newest = created;
    return created;
}

int object_check(const void *handle, object_kind kind, bool here) {
    const object *found = living[kind];
    while (found && found != handle)
        found = found->next;
    if (!found)
        return violation(INVALID_HANDLE, "%p is no living %s", handle, kind_name(kind));
    if (here && found->device != current_gpu)
        return violation(INVALID_HANDLE, "the %s is of device %d, but device %d is current",
                         kind_name(kind), found->device, current_gpu);
    return 0;
}

void object_end(void *handle) {
    object *ended = handle;
    object **link = &living[ended->kind];
    while (*link != ended)
        link = &(*link)->next;
    *link = ended->next;
}

/* What a failed call to release something leaves behind is nobody's fault. */
void report_leaks(int device) {
    if (failure.failed || setting("STANDIN_ALLOW_LEAKS", 0))
        return;
    for (object_kind kind = MEMORY; kind <= INSTANCE; kind++) {
        size_t count = 0;
        for (const object *each = living[kind]; each; each = each->next)
            count += kind != FUNCTION && (device < 0 || each->device == device);
        if (count)
            violation(0, "%zu of the kind \"%s\" have leaked", count, kind_name(kind));
    }
    for (int i = 0; device < 0 && i < gpu_count; i++) {
        if (gpus[i].retained)
            violation(0, "device %d has leaked its context", i);
    }
}

void standin_fail(const char *call, size_t nth, int code) {
    pthread_mutex_lock(&lock);
    snprintf(failure.call, sizeof failure.call, "%s", call);
    failure.remaining = nth;
    failure.code = code;
    failure.failed = NULL;
    pthread_mutex_unlock(&lock);
}

const char *standin_failed_call(void) {
    pthread_mutex_lock(&lock);
    const char *name = failure.failed;
    pthread_mutex_unlock(&lock);
    return name;
}

size_t standin_calls(const char *call) {
    pthread_mutex_lock(&lock);
    size_t count = 0;
    for (size_t i = 0; calls[i].name; i++)
        count += names(call, calls[i].name) ? calls[i].count : 0;
    pthread_mutex_unlock(&lock);
    return count;
}

size_t standin_live_objects(void) {
    pthread_mutex_lock(&lock);
    size_t count = 0;
    for (size_t kind = 0; kind <= INSTANCE; kind++) {
        for (const object *each = living[kind]; each; each = each->next)
            count++;
    }
    for (int i = 0; i < gpu_count; i++)
        count += gpus[i].retained;
    pthread_mutex_unlock(&lock);
    return count;
}

size_t standin_take_violations(void) {
    pthread_mutex_lock(&lock);
    const size_t count = violations;
    violations = 0;
    pthread_mutex_unlock(&lock);
    return count;
}

void standin_reset(void) {
    pthread_mutex_lock(&lock);
    for (size_t kind = 0; kind <= INSTANCE; kind++) {
        while (living[kind])
            object_end(living[kind]);
    }
    for (int i = 0; i < gpu_count; i++) {
        gpus[i].fault = 0;
        gpus[i].retained = gpus[i].used = 0;
        memset(gpus[i].reaches, 0, sizeof gpus[i].reaches);
    }
    pthread_mutex_unlock(&lock);
}
