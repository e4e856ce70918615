/* A linker for exactly one object, so that a node needs none of its own. */
#ifndef CC_HOST_LINK_H
#define CC_HOST_LINK_H

#include "compiler/kernel.h"

/* Turns an object from LLVM into a shared object that exports the one symbol, takes what it lacks
 * from the C and math libraries, and keeps its symbol table and line information. */
cc_code cc_link(cc_code object, const char *exported);

#endif
