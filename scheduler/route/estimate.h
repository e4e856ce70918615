/* Predicting what a launch would cost on a device. */
#ifndef YK_ESTIMATE_H
#define YK_ESTIMATE_H

#include "scheduler/operation/operation.h"

/* Seconds for `items` indices. Where the device has not run the kernel, `*measured` is false and
 * this is a guess from the devices that have. */
double yk_estimate_compute(const yk_kernel_state *kernel, const yk_worker *worker, double items,
                           bool *measured);

/* Seconds to bring the bytes that the accesses read, and the worker lacks. */
double yk_estimate_transfers(const yk_access *accesses, size_t count, yk_worker *worker);

enum { YK_LONGEST_STREAK = 256 }; /* Counting ends here. */

/* The fewest launches that have used any of the operation's buffers since it last moved. */
unsigned yk_estimate_streak(const yk_operation *operation);

/* What the host takes to notice that one device has finished, and to start another. */
#define YK_HAND_OVER_SECONDS 20e-6

#endif
