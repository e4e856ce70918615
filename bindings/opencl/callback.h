/* Events' callbacks. They may call OpenCL, so they run under no lock and never on Yoke's threads.
 * A queue has a thread of its own for as long as it has callbacks to make. */
#ifndef ICD_CALLBACK_H
#define ICD_CALLBACK_H

#include "bindings/opencl/event.h"

/* Hands an event that has callbacks, and is no longer open, to its queue's thread. The caller holds
 * icd_events_lock. */
void icd_callbacks_watch(cl_event event);

/* Makes the callbacks of an event that has ended, if it has any. */
void icd_callbacks_run(cl_event event, cl_int status);

#endif
