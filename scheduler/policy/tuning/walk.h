/* How a kernel walks through memory, as far as its facts tell. Pure. */
#ifndef YK_WALK_H
#define YK_WALK_H

#include "scheduler/policy/timings.h"

/* Zero knows nothing. */
typedef struct yk_walk {
    bool known;
    bool gathers;   /* It reads at places that the ids do not give... */
    bool scattered; /* ...more often than at others. */
    /* Along which neighbouring items most often touch neighbouring bytes. */
    unsigned read_axis, write_axis;
} yk_walk;

/* The signature has facts. Without a launch, all integers are taken to be large, as strides are. */
yk_walk yk_walk_of(const yk_signature *signature, const yk_launch *launch, const yk_shape *shape);

static inline unsigned yk_axis_within(unsigned axis, const yk_shape *shape) {
    return axis < shape->dimensions ? axis : 0;
}

#endif
