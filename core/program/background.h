/* The threads that build forms and joined kernels. kernel.h has what the scheduler calls. */
#ifndef YK_BACKGROUND_H
#define YK_BACKGROUND_H

#include "core/program/kernel.h"

typedef struct yk_builders yk_builders;
typedef struct yk_wish yk_wish;

/* No thread starts before the first wish. */
yoke_status yk_builders_create(yk_builders **builders);

/* Before the device's first wish. Where the main thread has not used Yoke, it takes a small build's
 * time, so that the process can exit while the device's compiler runs in the background. */
void yk_builders_prepare(const yoke_device *device);

/* Calls off all builds, ends the threads, and releases the kernels that they held. */
void yk_builders_destroy(yk_builders *builders);

/* Frees a kernel's list. None of it is waiting or being built. */
void yk_wishes_free(yk_wish *wishes);

#endif
