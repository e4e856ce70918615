/* The node that runs a kernel. */
#ifndef YK_ROUTE_LAUNCH_H
#define YK_ROUTE_LAUNCH_H

#include "scheduler/route/choice.h"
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

#endif
