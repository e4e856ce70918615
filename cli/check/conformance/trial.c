#include "cli/check/conformance/trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char ranges_text[] = {
#include "ranges.cl.inc"
};
static const char groups_text[] = {
#include "groups.cl.inc"
};
static const char language_text[] = {
#include "language.cl.inc"
};
static const char doubles_text[] = {
#include "doubles.cl.inc"
};
static const char sub_groups_text[] = {
#include "sub_groups.cl.inc"
};

static const struct {
    const char *name;
    const char *text;
} sources[SOURCE_COUNT] = {{"ranges.cl", ranges_text},
                           {"groups.cl", groups_text},
                           {"language.cl", language_text},
                           {"doubles.cl", doubles_text},
                           {"sub_groups.cl", sub_groups_text}};

noreturn void trial_fail(trial *t, trial_place place, const char *format, ...) {
    const char *slash = strrchr(place.file, '/');
    const int used = snprintf(t->detail, sizeof t->detail,
                              "%s:%d: ", slash ? slash + 1 : place.file, place.line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->detail + used, sizeof t->detail - (size_t)used, format, arguments);
    va_end(arguments);
    t->outcome = CONFORMANCE_FAILED;
    longjmp(t->end, 1);
}

noreturn void trial_skip(trial *t, const char *reason) {
    snprintf(t->detail, sizeof t->detail, "%s", reason);
    t->outcome = CONFORMANCE_SKIPPED;
    longjmp(t->end, 1);
}

void trial_ok(trial *t, trial_place place, const char *call, yoke_status status) {
    if (status)
        trial_fail(t, place, "%.*s: %s", (int)strcspn(call, "("), call, yoke_last_error());
}

void trial_equal(trial *t, trial_place place, const char *what, uint64_t found, uint64_t expected) {
    if (found != expected)
        trial_fail(t, place, "%s is %" PRId64 ", not %" PRId64, what, (int64_t)found,
                   (int64_t)expected);
}

void trial_mentions(trial *t, trial_place place, const char *format, ...) {
    char words[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    if (!strstr(yoke_last_error(), words))
        trial_fail(t, place, "\"%s\" is not in the message: %s", words, yoke_last_error());
}

void trial_status(trial *t, trial_place place, const char *call, yoke_status found,
                  yoke_status expected) {
    if (found != expected)
        trial_fail(t, place, "%.*s gave \"%s\", not \"%s\": %s", (int)strcspn(call, "("), call,
                   yoke_status_name(found), yoke_status_name(expected),
                   found ? yoke_last_error() : "no message");
}

void trial_same(trial *t, trial_place place, const void *found, const void *expected, size_t size) {
    if (!size || !memcmp(found, expected, size))
        return;
    const unsigned char *a = found;
    const unsigned char *b = expected;
    size_t first = 0;
    size_t wrong = 0;
    for (size_t i = size; i--;) {
        wrong += a[i] != b[i];
        first = a[i] != b[i] ? i : first;
    }
    trial_fail(t, place, "%zu of %zu bytes are wrong; byte %zu is 0x%02x, not 0x%02x", wrong, size,
               first, a[first], b[first]);
}

void trial_contains(trial *t, trial_place place, yoke_buffer *buffer, const void *expected) {
    const size_t size = yoke_buffer_size(buffer);
    void *found = trial_noise(t, size, 999);
    trial_ok(t, place, "yoke_read", yoke_read(t->queue, buffer, 0, found, size));
    trial_same(t, place, found, expected, size);
}

/* The caller fills in the object, once it has one. */
static void **possess(trial *t, void (*release)(trial *t, void *object)) {
    EXPECT(t->possession_count < TRIAL_MAX_POSSESSIONS);
    t->possessions[t->possession_count] = (trial_possession){NULL, release};
    return &t->possessions[t->possession_count++].object;
}

void *trial_memory(trial *t, size_t size) {
    void **memory = possess(t, NULL);
    *memory = calloc(size + 1, 1);
    if (!*memory)
        trial_fail(t, HERE, "the host is out of memory");
    return *memory;
}

void *trial_noise(trial *t, size_t size, uint32_t seed) {
    unsigned char *bytes = trial_memory(t, size + sizeof(uint64_t));
    uint64_t state = seed * 0x9E3779B97F4A7C15U + 1;
    for (size_t i = 0; i < size; i += sizeof state) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        memcpy(bytes + i, &state, sizeof state);
    }
    return bytes;
}

static void release_buffer(trial *t, void *buffer) {
    (void)t;
    yoke_buffer_release(buffer);
}

yoke_buffer *trial_buffer(trial *t, size_t size, const void *contents) {
    void **kept = possess(t, release_buffer);
    yoke_buffer *buffer = NULL;
    OK(yoke_buffer_create(t->runtime, size, &buffer));
    *kept = buffer;
    if (contents)
        OK(yoke_write(t->queue, buffer, 0, contents, size));
    return buffer;
}

void *trial_read(trial *t, yoke_buffer *buffer) {
    void *bytes = trial_noise(t, yoke_buffer_size(buffer), 999);
    OK(yoke_read(t->queue, buffer, 0, bytes, yoke_buffer_size(buffer)));
    return bytes;
}

static void release_pointer(trial *t, void *pointer) {
    OK(yoke_free(t->runtime, pointer));
}

void *trial_pointer(trial *t, yoke_pointer_kind kind, size_t size) {
    void **pointer = possess(t, release_pointer);
    OK(yoke_malloc(t->device, kind, size, pointer));
    EXPECT(*pointer != NULL);
    return *pointer;
}

static void release_queue(trial *t, void *queue) {
    OK(yoke_queue_wait(queue));
    yoke_queue_release(queue);
}

yoke_queue *trial_queue(trial *t) {
    void **kept = possess(t, release_queue);
    yoke_queue *queue = NULL;
    OK(yoke_queue_create(t->runtime, t->device_id, NULL, &queue));
    *kept = queue;
    return queue;
}

static void release_kernel(trial *t, void *kernel) {
    (void)t;
    yoke_kernel_release(kernel);
}

yoke_kernel *trial_kernel(trial *t, trial_source source, const char *name) {
    const yoke_program_options options = {.size = sizeof options, .name = sources[source].name};
    if (!t->programs[source])
        OK(yoke_program_create(t->runtime, sources[source].text, &options, &t->programs[source]));
    void **kept = possess(t, release_kernel);
    yoke_kernel *kernel = NULL;
    OK(yoke_kernel_create(t->programs[source], name, &kernel));
    *kept = kernel;
    return kernel;
}

const char *trial_text(trial_source source) {
    return sources[source].text;
}

uint64_t trial_counter(trial *t, yoke_counter counter) {
    uint64_t value = 0;
    OK(yoke_counter_read(t->runtime, NULL, counter, &value));
    return value;
}

yoke_command_options trial_signal(yoke_event **event, uint32_t flags) {
    return (yoke_command_options){
        .size = sizeof(yoke_command_options), .flags = flags, .event = event};
}

yoke_command_options trial_after(yoke_event *const *event) {
    return (yoke_command_options){
        .size = sizeof(yoke_command_options), .wait = event, .wait_count = 1};
}

void trial_affine(uint32_t *y, const uint32_t *x, uint32_t a, uint32_t b, size_t begin,
                  size_t end) {
    for (size_t i = begin; i < end; i++)
        y[i] = a * x[i] + b;
}
