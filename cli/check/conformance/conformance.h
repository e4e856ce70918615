/* The conformance suite: cases on the public API that every device must pass or skip by name. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include <yoke/yoke.h>

typedef struct trial trial;

typedef enum conformance_need {
    NEEDS_NOTHING = 0,
    NEEDS_KERNELS = 1,
    NEEDS_FP64 = 2,
    NEEDS_SUB_GROUPS = 4,
    NEEDS_DEVICE_POINTERS = 8,
    NEEDS_PINNED_POINTERS = 16,
    NEEDS_SHARED_POINTERS = 32,
    NEEDS_TIME = 64 /* Seconds on a CPU, and far too long on an emulator. */
} conformance_need;

typedef struct conformance_case {
    const char *name;
    void (*run)(trial *t);
    unsigned needs;
} conformance_case;

typedef enum conformance_outcome {
    CONFORMANCE_PASSED,
    CONFORMANCE_SKIPPED,
    CONFORMANCE_FAILED
} conformance_outcome;

enum { CONFORMANCE_MAX_DEVICES = 256, CONFORMANCE_ID_SIZE = 32 };

typedef struct conformance_devices {
    size_t count;
    char ids[CONFORMANCE_MAX_DEVICES][CONFORMANCE_ID_SIZE];
} conformance_devices;

/* The devices that a selector names; for NULL, all that there are, aliases too. */
yoke_status conformance_find_devices(yoke_runtime *runtime, const char *selector,
                                     conformance_devices *found);

/* NULL past the last. */
const conformance_case *conformance_case_at(size_t index);

/* Runs cases on one device, in a runtime of its own that it replaces after a failure. NULL if there
 * is no memory. */
trial *conformance_begin(const char *device_id);

/* Makes a long case skip if it expects to take longer than this on the device. */
void conformance_limit_seconds(trial *t, double seconds);

/* `*detail` says why a case failed or was skipped, until the next call. */
conformance_outcome conformance_run(trial *t, const conformance_case *which, const char **detail);

/* Returns what closing the runtime does. */
yoke_status conformance_end(trial *t);

#endif
