/* What launches have measured: the one store behind both placement and group-size tuning.
 * It has no lock of its own: the scheduler's guards everything but opening and closing. */
#ifndef YK_TIMINGS_H
#define YK_TIMINGS_H

#include "core/program/kernel.h"

typedef struct yk_timings yk_timings;

/* Of one variant on one device. */
typedef struct yk_timing yk_timing;

/* A launch as the policy sees it. Unused dimensions are 1. */
typedef struct yk_shape {
    unsigned dimensions;
    size_t count[3];
    size_t local_bytes; /* Of its arguments. */
    bool tune;          /* YOKE_COMMAND_TUNE. */
} yk_shape;

typedef struct yk_group_choice {
    size_t group[3];
    const char *reason; /* Static text. */
    bool measure;       /* Time this launch, and report it. */
    bool lasting;       /* The next launches of this shape will get the same. */
    uint32_t trial;     /* The tuner's own. */
} yk_group_choice;

yoke_status yk_timings_create(yoke_runtime *runtime, yk_timings **timings);

/* Stores what was learned, and frees every yk_timing. */
void yk_timings_destroy(yk_timings *timings);

/* Finds or makes the entry, reading what earlier runs stored. Thread-safe, and called once per
 * variant, without the scheduler's lock. The entry does not refer to the variant afterwards. */
yoke_status yk_timing_open(yk_timings *timings, const yk_variant *variant, yoke_device *device,
                           yk_timing **timing);

/* When the kernel has ended. Thread-safe. An entry that a later kernel could use again is kept. */
void yk_timing_close(yk_timings *timings, yk_timing *timing);

/* The group for a launch whose caller and kernel fix none. On the path of every launch: a shape
 * seen last time costs a comparison. With `peek` it starts no trial. */
void yk_timing_choose(yk_timing *timing, const yk_shape *shape, bool peek, yk_group_choice *choice);

/* Any timed launch, perhaps long after it was chosen. `choice->trial` is 0 if it was no trial. A
 * launch that was to be measured and failed reports 0 ns. */
void yk_timing_report(yk_timing *timing, const yk_shape *shape, const yk_group_choice *choice,
                      uint64_t ns);

/* The device time that `items` indices are expected to take; false if nothing is measured yet. */
bool yk_timing_predict(const yk_timing *timing, double items, double *seconds);

#endif
