/* The node that runs a kernel. */
#ifndef YK_ROUTE_LAUNCH_H
#define YK_ROUTE_LAUNCH_H

#include "scheduler/route/node.h"

typedef struct yk_launch_node {
    yk_node node;
    yk_group_choice choice;
    struct yk_fault_record *fault; /* Of a checked or guarded form, once it is issued. */
    bool brief, repeatable;
    const char *reason; /* Why it was placed there. */
    double expected;    /* Predicted seconds, while it counts towards a worker's load. */
    uint64_t expected_end_ns;
} yk_launch_node;

static inline yk_launch_node *yk_launch_node_of(const yk_command *command) {
    return (yk_launch_node *)command;
}

/* `given` is the caller's group, or 0. With `peek` it starts no trial of the tuner's. */
static inline void yk_choose_group(const yk_kernel_entry *entry, const size_t given[3],
                                   const yk_shape *shape, bool peek, yk_group_choice *choice) {
    const size_t *required = entry->variant->signature->required_group;
    const size_t *fixed = required[0] ? required : given;
    if (!fixed[0])
        yk_timing_choose(entry->timing, shape, peek, choice);
    else
        *choice = (yk_group_choice){{fixed[0], fixed[1], fixed[2]},
                                    required[0] ? "the kernel requires it" : "the caller gave it",
                                    .lasting = true};
}

#endif
