/* Machine code for the host. docs/host.md describes the steps. */
#ifndef CC_HOST_H
#define CC_HOST_H

#include "compiler/kernel.h"

/* A shared object, as backends/host/entry.h describes it. */
cc_code cc_emit_host(cc_kernel *kernel);

#endif
