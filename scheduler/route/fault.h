/* Running a checked or guarded form. The kernel records its first fault in device memory, the same
 * stream copies that to the host, and a job reads it. The launch's successors wait for that job, so
 * a fault fails the launch itself. */
#ifndef YK_FAULT_H
#define YK_FAULT_H

#include "scheduler/route/launch.h"

/* Gives a launch whose operation has a guard, and whose values are bound, its function, its group
 * and its work. */
void yk_fault_bind(yk_launch_node *launch);

/* Such a launch has finished. */
void yk_fault_end(yk_launch_node *launch);

/* Without the lock. */
void yk_fault_records_destroy(yk_worker *worker);

#endif
