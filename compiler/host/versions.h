/* The choice of widths for a kernel. */
#ifndef CC_HOST_VERSIONS_H
#define CC_HOST_VERSIONS_H

#include "compiler/host/cpu.h"
#include "compiler/host/gang.h"

/* Makes the gangs of a prepared kernel, not yet widened, in the order that yk_host_code wants.
 * Returns how many, which is at most YK_HOST_MAX_VERSIONS. */
size_t cc_choose_gangs(const cc_kernel *kernel, const cc_cpu *cpu, cc_gang *gangs);

#endif
