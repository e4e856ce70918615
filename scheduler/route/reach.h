/* How far a launch reaches from each of its pointers. It tells apart the fields that a program has
 * cut from one allocation, and pointers to ordinary memory, which have no known end. */
#ifndef YK_REACH_H
#define YK_REACH_H

#include "scheduler/operation/operation.h"

/* Narrows the addresses of the pointers' extents, where the kernel's facts bound them. Under the
 * lock. It gives up on a kernel whose footprints keep changing. */
void yk_narrow_pointers(const yk_operation *operation, yk_kernel_entry *entry, yk_extent *extents);

#endif
