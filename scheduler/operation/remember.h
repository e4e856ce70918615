/* Validated launches are remembered with their kernel, so that a program which repeats them pays
 * for the validation once. A launch is the same if it differs only in values on which no footprint
 * depends. The entries keep nothing alive. */
#ifndef YK_REMEMBER_H
#define YK_REMEMBER_H

#include "scheduler/operation/operation.h"

/* The remembered operation for this launch, now with its values, or NULL. The caller gets no
 * reference, and must take one before it drops the lock. */
yk_operation *yk_operation_recall(yk_kernel_state *kernel, const yoke_range *range,
                                  const yoke_argument *arguments, size_t count, uint64_t workers,
                                  uint32_t flags);

typedef enum yk_service { YK_SERVES_NOT, YK_SERVES, YK_SERVES_CHANGED } yk_service;

/* Whether an operation of the launch's kernel, devices and flags, which the caller keeps, stands
 * for the launch too. With `may_change` it takes new values if it can; one that then does not serve
 * may have taken some. */
yk_service yk_operation_serve(yk_operation *operation, const yoke_range *range,
                              const yoke_argument *arguments, size_t count, bool may_change);

/* For a launch that has just been validated. Without memory, it is simply not remembered. */
void yk_operation_remember(yk_operation *operation);

/* The same two for holds, which the scheduler remembers: a halo exchange repeats its own. */
yk_operation *yk_hold_recall(yk_scheduler *scheduler, const yk_request *request);
void yk_hold_remember(yk_operation *operation);

/* Without the lock. */
void yk_holds_forget(yk_scheduler *scheduler);

#endif
