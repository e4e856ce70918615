/* The bytes that a launch or a task touches: from the kernel's facts where there are any, and from
 * what the arguments declare. */
#ifndef YK_OPERATION_FOOTPRINT_H
#define YK_OPERATION_FOOTPRINT_H

#include "scheduler/operation/part.h"

/* For an operation that has its uses, its range and its workers: checks and judges its
 * declarations, and then does what yk_footprint_derive does. */
yoke_status yk_footprint_assign(yk_operation *operation);

/* Sets the accesses of an operation whose uses are judged, and whether it may be split. */
yoke_status yk_footprint_derive(yk_operation *operation);

#endif
