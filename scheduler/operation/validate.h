/* The one validator. Every command passes it, whether it is then run, recorded or rewritten. */
#ifndef YK_VALIDATE_H
#define YK_VALIDATE_H

#include "scheduler/operation/operation.h"

/* Gives the operation with one reference. For a launch it drops the lock, to build the kernel. */
yoke_status yk_validate(const yk_worker_list *list, const yk_request *request,
                        yk_operation **validated);

/* Sets what follows from the range of a launch's request. */
yoke_status yk_operation_take_range(yk_operation *operation);

#endif
