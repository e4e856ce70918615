/* The default work-group size: a pure function of the device, the kernel and the range. */
#ifndef YK_RULE_H
#define YK_RULE_H

#include "scheduler/policy/tuning/walk.h"

/* Of one kernel on one device. The first five are at least 1; of the others, 0 is unknown. */
typedef struct yk_group_limits {
    size_t max_size;
    size_t max_sides[3];
    size_t multiple; /* Work-items that run in step. */
    size_t compute_units;
    size_t usual_size; /* default_work_group_size. */
    size_t items_per_unit;
    size_t groups_per_unit;
    size_t registers_per_unit;
    size_t registers;
    size_t local_bytes; /* Declared in the kernel. */
    bool cpu;
    bool exact; /* The group must divide the range. */
    yk_walk walk;
} yk_group_limits;

yk_group_limits yk_group_limits_of(const yk_variant *variant, const yoke_target *device);

/* Returns the reason, which is static text. */
const char *yk_default_group(const yk_group_limits *limits, const yk_shape *shape, size_t group[3]);

/* Whether the kernel may be launched over the shape in this group. */
bool yk_group_allowed(const yk_group_limits *limits, const yk_shape *shape, const size_t group[3]);

static inline double yk_shape_items(const yk_shape *shape) {
    return (double)shape->count[0] * (double)shape->count[1] * (double)shape->count[2];
}

#endif
