/* The events of other queues that a queue's commands were to follow, and for which nothing waits
 * yet. Yoke orders kernels by their buffers, so these matter only once something could tell: a
 * transfer, an event or a wait. */
#ifndef ICD_OWED_H
#define ICD_OWED_H

#include "bindings/opencl/object.h"

enum { ICD_MOST_OWED = 8 };

/* It retains its events. */
typedef struct icd_owed {
    cl_uint count;
    cl_event events[ICD_MOST_OWED];
} icd_owed;

/* Adds those of the events that are another queue's and may not have ended. Returns false, and adds
 * none, if there may be no room. The caller holds the queue's lock. */
bool icd_owed_add(cl_command_queue queue, const cl_event *events, cl_uint count);

/* What is owed stays so until it is waited for, since other threads' commands must follow it too.
 * So a caller takes a copy, waits or submits what waits, and then ends the copy. If it has `paid`,
 * the queue no longer owes those. The caller holds no queue's lock. */
void icd_owed_copy(cl_command_queue queue, icd_owed *copy);
void icd_owed_end(cl_command_queue queue, icd_owed *copy, bool paid);

#endif
