/* What the library calls: the loops over a box's gangs, and the table that lists them. */
#ifndef CC_HOST_ENTRY_H
#define CC_HOST_ENTRY_H

#include "compiler/host/gang.h"

/* Adds the kernel's yk_host_code, with a version for each gang. They have been cut at barriers. */
void cc_add_entries(const cc_kernel *kernel, const cc_gang *gangs, size_t count);

#endif
