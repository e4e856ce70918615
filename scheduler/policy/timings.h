/* What launches have measured: the one store behind both placement and tuning.
 * It has no lock of its own: the scheduler's guards everything but opening and closing. */
#ifndef YK_TIMINGS_H
#define YK_TIMINGS_H

#include "core/forms/conditions.h"
#include "core/program/kernel.h"

typedef struct yk_timings yk_timings;

/* Of one variant on one device. */
typedef struct yk_timing yk_timing;

/* A launch as the policy sees it. Unused dimensions are 1. */
typedef struct yk_shape {
    unsigned dimensions;
    size_t count[3];
    size_t local_bytes; /* Of its arguments. */
    size_t group[3];    /* As the caller or the kernel fixes it, or 0. */
    bool tune;          /* YOKE_COMMAND_TUNE. */
    bool part;          /* Of a split launch. */
} yk_shape;

/* What is to be launched. */
typedef struct yk_subject {
    yk_shape shape;
    const yk_variant *plain;
    const yk_launch *launch; /* Its memory is not read. NULL if only the range is known. */
    yoke_kernel *kernel;
    /* Gives an extent for each parameter that a form knows. NULL if it is to get no form. */
    void (*locate)(const struct yk_subject *subject, yk_extent *extents);
    const void *data;
} yk_subject;

typedef struct yk_group_choice {
    size_t group[3];
    const char *reason; /* Static text. */
    bool measure;       /* Time this launch, and report it. */
    bool lasting;       /* No search is going on for such launches. */
    bool deferred;      /* It is not `lasting` only because its search has been put off. */
    bool watched;       /* The next launch must ask again, even if it is the same. */
    uint32_t trial;     /* The tuner's own. */
    yk_layout layout;
    const yk_variant *variant; /* The plain one, or a form. */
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

/* The form and the group for a launch. On the path of every launch: a short one whose shape was
 * seen lately costs a comparison. With `peek` it starts no trial. */
void yk_timing_choose(yk_timing *timing, const yk_subject *subject, bool peek,
                      yk_group_choice *choice);

/* For tests and benchmarks, while nothing is submitted. From now on each launch asks for the form
 * with this layout that rests on all that holds of it, and runs it if it is ready. NULL ends that.
 * Returns how many launches have run such a form since the last call. */
size_t yk_timings_force(yk_timings *timings, const yk_layout *layout);

/* Counts launches that repeated a `deferred` choice without asking, as in a driver's graph. */
void yk_timing_pass(yk_timing *timing, const yk_group_choice *choice, size_t launches);

/* Any timed launch, perhaps long after it was chosen. A launch that was to be measured and failed
 * reports 0 ns. */
void yk_timing_report(yk_timing *timing, const yk_shape *shape, const yk_group_choice *choice,
                      uint64_t ns);

/* The device time that `items` indices are expected to take; false if nothing is measured yet. */
bool yk_timing_predict(const yk_timing *timing, double items, double *seconds);

#endif
