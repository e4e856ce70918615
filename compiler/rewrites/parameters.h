/* Giving a kernel more parameters. */
#ifndef CC_PARAMETERS_H
#define CC_PARAMETERS_H

#include "compiler/kernel.h"

/* Appends a parameter to the function and to the signature, and returns it. `type` is a global
 * pointer, a scalar, or a struct that is then passed by value. The kernel gets a new function with
 * the same blocks, so its earlier parameters are other values afterwards. */
cc_value cc_append_parameter(cc_kernel *kernel, const char *name, cc_type type);

#endif
