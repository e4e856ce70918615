/* The pattern of a launch. Its units are the indices of the slowest dimension, in whole groups. */
#ifndef YK_DISTRIBUTE_LAUNCH_H
#define YK_DISTRIBUTE_LAUNCH_H

#include "scheduler/distribute/team.h"

typedef struct yk_launch_pattern {
    yk_pattern pattern;
    uint64_t launch_key[2]; /* Of all that its footprints depend on. */
    /* The launch, on `stand_ins` in place of its buffers, so that it keeps none of those alive. */
    yk_operation *launch;
    yoke_buffer *stand_ins; /* By slot. */
    bool prepared;          /* Its parts need more than the validator has found. */
    size_t grain, units;    /* A launch that cannot be cut is one unit. */
    yk_course *courses;     /* By slot. */
    uint64_t written[YOKE_MAX_ARGUMENTS / 64];
    bool everywhere;      /* Every rank runs all of it. */
    yk_division wanted;   /* By the buffers' tilings... */
    yk_division division; /* ...and what it came to. */
    /* This rank's units that need none of the messages with this hash. */
    uint64_t interior_for;
    size_t interior[2];
} yk_launch_pattern;

static inline bool yk_slot_is_written(const yk_launch_pattern *pattern, uint32_t slot) {
    return pattern->written[slot / 64] >> slot % 64 & 1;
}

/* ---- footprints.c ---- */

/* Gives the launch as the ranks are to run it, with one reference: guarded if the division rests on
 * a declaration that is unproved. May drop the lock. */
yoke_status yk_launch_prepare(const yk_operation *launch, yk_operation **prepared);

/* A pattern with all but its division. May drop the lock. */
yoke_status yk_launch_pattern_create(const yk_team *team, const yk_operation *launch,
                                     yk_launch_pattern **created);

/* The first index, and the number of indices, of the units [low, high). */
void yk_launch_indices(const yk_launch_pattern *pattern, size_t low, size_t high, size_t *first,
                       size_t *count);

/* Lists what those units touch. */
void yk_launch_touches(const yk_launch_pattern *pattern, size_t low, size_t high,
                       yk_touch_list *touches);

/* ---- verdict.c ---- */

/* Decides who runs the launch, given the division that is wanted, and warns if that cannot be had.
 * Every rank comes to the same verdict; one that then finds it wrong for itself fails. */
yoke_status yk_launch_pattern_settle(const yk_team *team, yk_launch_pattern *pattern,
                                     yk_division wanted);

#endif
