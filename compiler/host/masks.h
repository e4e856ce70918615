/* The last step before code generation, on a CPU without mask registers. */
#ifndef CC_HOST_MASKS_H
#define CC_HOST_MASKS_H

#include "compiler/ir/ir.h"

/* Makes each mask that passes from block to block a vector of 32-bit lanes, which is what
 * comparisons give and blends take. LLVM would pack and unpack it at every edge. */
void cc_keep_masks_wide(cc_value function);

#endif
