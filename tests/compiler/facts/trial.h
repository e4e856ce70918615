/* Footprints on trial. Each body is compiled as a kernel, for its facts, and as part of a witness,
 * which runs on the host and marks the bytes that the body would touch (trial.cl). */
#ifndef TEST_FACTS_TRIAL_H
#define TEST_FACTS_TRIAL_H

#include "core/compiler.h"
#include "core/facts/footprint.h"
#include "tests/support/test.h"

/* What yoke-cc finds in a source. The caller clears the image. */
yk_image outline_of(const char *source);

typedef struct trial trial;

trial *trial_begin(const char *const *bodies, size_t count);
void trial_end(trial *open);

typedef struct trial_launch {
    int n, m;
    yoke_range range; /* With a group. */
    size_t first[3], count[3];
} trial_launch;

trial_launch whole_launch(yoke_range range, int n, int m);

typedef struct trial_result {
    yk_precision precision; /* The worse of reading and writing. */
    size_t blocks;
    bool touched;
} trial_result;

/* Fails the test unless all that the footprints say of this launch is true. */
trial_result trial_run(trial *open, size_t body, const trial_launch *launch);

/* Runs the body's checked form on the whole range. Fails the test unless it finds a fault just if
 * the witness leaves the buffer, and returns whether it did. */
bool trial_run_checked(trial *open, size_t body, const trial_launch *launch);

#endif
