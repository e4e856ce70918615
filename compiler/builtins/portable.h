/* The library of portable definitions, which yoke-cc carries as bitcode. */
#ifndef CC_PORTABLE_H
#define CC_PORTABLE_H

#include "compiler/kernel.h"

/* What a dialect provides for a kernel. */
typedef struct cc_dialect_view {
    const cc_kernel *kernel;
    bool (*provides)(const cc_kernel *kernel, const char *name);
} cc_dialect_view;

/* Makes calls of primitives that the dialect lacks into calls of internal functions, named
 * portable_NAME and marked to be inlined. Gives whether there were any. */
bool cc_link_portable(LLVMModuleRef module, const cc_dialect_view *dialect);

#endif
