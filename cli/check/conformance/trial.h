/* What cases are written with. A check that fails ends the case at once, and what these functions
 * hand out is released after it, so a case cleans up only what it made by other means. */
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include "cli/check/conformance/conformance.h"

#include <setjmp.h>
#include <stdnoreturn.h>
#include <string.h>

typedef enum trial_source {
    SOURCE_RANGES,
    SOURCE_GROUPS,
    SOURCE_LANGUAGE,
    SOURCE_DOUBLES,
    SOURCE_SUB_GROUPS,
    SOURCE_COUNT
} trial_source;

typedef struct trial_possession {
    void *object;
    void (*release)(trial *t, void *object); /* NULL for memory from malloc. */
} trial_possession;

enum { TRIAL_MAX_POSSESSIONS = 128 };

struct trial {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_device *device;
    const yoke_device_properties *properties;

    char device_id[CONFORMANCE_ID_SIZE];
    double limit_seconds; /* 0 for none. */
    yoke_program *programs[SOURCE_COUNT];
    trial_possession possessions[TRIAL_MAX_POSSESSIONS];
    size_t possession_count;
    jmp_buf end;
    conformance_outcome outcome;
    char detail[2048];
};

/* Each file's cases, ending with {0}. */
extern const conformance_case buffer_cases[], copy_cases[], pointer_cases[], event_cases[],
    range_cases[], group_cases[], language_cases[], recording_cases[], refusal_cases[],
    lifetime_cases[];

#define CASE(function, needs)                                                                      \
    { #function, function, needs }

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct trial_place {
    const char *file;
    int line;
} trial_place;

#define HERE ((trial_place){__FILE__, __LINE__})

noreturn void trial_fail(trial *t, trial_place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
noreturn void trial_skip(trial *t, const char *reason);

void trial_ok(trial *t, trial_place place, const char *call, yoke_status status);
void trial_equal(trial *t, trial_place place, const char *what, uint64_t found, uint64_t expected);
void trial_mentions(trial *t, trial_place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void trial_status(trial *t, trial_place place, const char *call, yoke_status found,
                  yoke_status expected);
void trial_same(trial *t, trial_place place, const void *found, const void *expected, size_t size);
void trial_contains(trial *t, trial_place place, yoke_buffer *buffer, const void *expected);

/* These use the `t` of the function that they are in. */
#define OK(call) trial_ok(t, HERE, #call, call)
#define FAILS(call, status) trial_status(t, HERE, #call, call, status)
#define MENTIONS(...) trial_mentions(t, HERE, __VA_ARGS__) /* The last error does. */
#define EXPECT(condition) ((condition) ? (void)0 : trial_fail(t, HERE, "untrue: %s", #condition))
#define EQUAL(found, expected) trial_equal(t, HERE, #found, (uint64_t)(found), (uint64_t)(expected))
#define SAME(found, expected, size) trial_same(t, HERE, found, expected, size)
#define CONTAINS(buffer, expected) trial_contains(t, HERE, buffer, expected) /* All its bytes. */

/* Zeroed memory that outlives the case's commands, also after a failure; the stack does not. */
void *trial_memory(trial *t, size_t size);

/* The same, with bytes that differ from seed to seed. */
void *trial_noise(trial *t, size_t size, uint32_t seed);

/* `contents` may be NULL. */
yoke_buffer *trial_buffer(trial *t, size_t size, const void *contents);
void *trial_read(trial *t, yoke_buffer *buffer);
void *trial_pointer(trial *t, yoke_pointer_kind kind, size_t size);
yoke_queue *trial_queue(trial *t);
yoke_kernel *trial_kernel(trial *t, trial_source source, const char *name);
const char *trial_text(trial_source source);
uint64_t trial_counter(trial *t, yoke_counter counter);

/* Options that return an event into `*event`, or wait for it. */
yoke_command_options trial_signal(yoke_event **event, uint32_t flags);
yoke_command_options trial_after(yoke_event *const *event);

/* What the kernel `affine` does to the items [begin, end). */
void trial_affine(uint32_t *y, const uint32_t *x, uint32_t a, uint32_t b, size_t begin, size_t end);

#endif
