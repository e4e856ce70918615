/* A platform is a runtime with a list of devices. The loader's one opens a runtime of its own when
 * its devices are first asked for. The others stand for the application's runtimes (share.c). */
#ifndef ICD_PLATFORM_H
#define ICD_PLATFORM_H

#include "bindings/opencl/object.h"

#include <pthread.h>

struct _cl_platform_id {
    icd_object object;
    yoke_runtime *runtime;
    atomic_bool closed; /* The runtime is closing, or gone with all its handles. */
    atomic_uint users;  /* Threads between icd_enter and icd_leave. */
    pthread_mutex_t lock;
    cl_device_id _Atomic devices; /* A list that only grows, under the lock. */
};

/* A program may release objects after the runtime has closed, as from a static destructor, or exit
 * on one thread while another works. So Yoke is called only between these two. If the first gives
 * false, the second is not called. */
bool icd_enter(cl_platform_id platform);
void icd_leave(cl_platform_id platform);

/* The error of a call that finds the runtime closed. */
#define ICD_CLOSED CL_OUT_OF_RESOURCES

/* Lets no more threads enter, and returns whether those inside left in time. */
bool icd_platform_close(cl_platform_id platform, unsigned milliseconds);

/* The loader's platform, which a NULL handle stands for. */
cl_platform_id icd_platform_or_default(cl_platform_id platform);

#endif
