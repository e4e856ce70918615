/* What a target's description says of Yoke's own compiler. */
#ifndef YK_TOOLCHAIN_H
#define YK_TOOLCHAIN_H

#include <yoke/target.h>

/* Sets fp16 and llvm_version for a target that runs OpenCL C; and triple, datalayout and
 * has_libdevice where its backend has not. */
void yk_describe_toolchain(yoke_target *target);

#endif
