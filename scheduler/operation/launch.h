/* Whether a launch can run on a device: its range, its group, its local memory, its arguments.
 * Everything here is called without the lock. */
#ifndef YK_LAUNCH_CHECK_H
#define YK_LAUNCH_CHECK_H

#include "scheduler/operation/operation.h"

/* Builds the kernel for each of `*workers` if need be, and leaves those that can run the launch. */
yoke_status yk_launch_check(const yk_worker_list *list, const yk_request *request,
                            uint64_t *workers);

/* Checks the range alone, and sets the entries of its unused dimensions. */
yoke_status yk_range_read(const yoke_range *given, yoke_range *range);

/* Checks a range that has been read against the kernel's limits. */
yoke_status yk_group_check(const yk_variant *variant, const yk_worker *worker,
                           const yoke_range *range);

#endif
