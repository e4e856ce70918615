/* OpenCL's built-in functions, in terms of primitives. */
#ifndef CC_BUILTINS_H
#define CC_BUILTINS_H

#include "compiler/kernel.h"

/* Takes a module as Clang left it, but with C's calling convention throughout. Replaces or defines
 * every built-in function that it calls. A function that is none of them stays a declaration. */
void cc_define_builtins(LLVMModuleRef module, yoke_math math);

/* Gives the portable definition to each primitive that is not a core one, unless the dialect
 * provides it, and leaves the kernel in normal form. */
void cc_define_primitives(cc_kernel *kernel,
                          bool (*provides)(const cc_kernel *kernel, const char *name));

#endif
