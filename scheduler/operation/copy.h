/* Validating copies and fills. */
#ifndef YK_OPERATION_COPY_H
#define YK_OPERATION_COPY_H

#include "scheduler/operation/operation.h"

/* What can be checked before the operation is made. */
yoke_status yk_copy_check(const yk_scheduler *scheduler, const yk_request *request);

/* For an operation that has its uses and pointers: sets its pitches and its accesses, and makes
 * each use start at the first byte that is copied. */
yoke_status yk_copy_assign(yk_operation *operation);

/* The device in whose own memory a pointer end lies; NULL for the host's, and for a buffer. */
yk_worker *yk_copy_device(const yk_operation *operation, uint32_t end);

/* The device that allocated a pointer end, or NULL. */
yk_worker *yk_copy_owner(const yk_operation *operation, uint32_t end);

/* The use of an end, or NULL if it is no buffer. */
const yk_use *yk_copy_use(const yk_operation *operation, uint32_t end);

/* These bytes of a copy or a fill of one row, with one reference. A copy's source is no value. */
yoke_status yk_copy_part(const yk_operation *whole, size_t offset, size_t size,
                         yk_operation **created);

#endif
