/* Evaluating a kernel's facts. That takes far longer than a launch, and the result does not depend
 * on which buffers the arguments are, so each kernel keeps its recent ones. */
#ifndef YK_EVALUATION_H
#define YK_EVALUATION_H

#include "core/facts/footprint.h"
#include "scheduler/operation/operation.h"

/* The footprints of some indices of a launch's slowest dimension, under one set of facts. */
typedef struct yk_known {
    uint64_t key[2]; /* A hash of all that they depend on. */
    size_t references;
    const yk_facts *facts;
    size_t first, count;
    size_t argument_count;
    yk_footprint footprints[]; /* By argument. */
} yk_known;

/* The caller releases the result, which is NULL after a failure. */
yoke_status yk_known_evaluate(const yk_operation *launch, const yk_facts *facts, size_t first,
                              size_t count, yk_known **known);
void yk_known_release(yk_known *known); /* Takes NULL. */

/* yk_items_keep_apart, for two launches over one range on one device that has their facts. */
bool yk_launches_keep_apart(const yk_operation *first, uint32_t first_parameter,
                            const yk_operation *second, uint32_t second_parameter);

/* For a kernel that has ended. Without the lock. */
void yk_evaluations_destroy(yk_kernel_state *kernel);

#endif
