/* Running a checked or guarded form straight on a backend. */
#ifndef TEST_FACTS_WATCHED_H
#define TEST_FACTS_WATCHED_H

#include "core/facts/check.h"
#include "tests/support/test.h"

typedef struct watched_argument {
    /* A value, or a buffer's contents before and after. NULL for local memory. */
    void *bytes;
    size_t size;
    yk_allowance allowance; /* Without rights, the whole of it may be read and written. */
} watched_argument;

/* Returns what yk_fault_report does. Fails the test if a byte near a buffer has changed. */
yoke_status run_watched(yoke_kernel *kernel, yoke_device *device, yk_form form, yoke_range range,
                        const watched_argument *arguments);

#endif
