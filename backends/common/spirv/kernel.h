/* The signatures of the OpenCL kernels in a SPIR-V module. */
#ifndef YK_SPIRV_KERNEL_H
#define YK_SPIRV_KERNEL_H

#include "backends/common/spirv/module.h"
#include "core/compiler.h"

enum { YK_SPIRV_MAX_KERNELS = 4096 };

/* Sets the image's signatures, as nd-range kernels. Safe on anything that yk_spirv_read accepts. */
yoke_status yk_spirv_kernels(const yk_spirv *module, yk_image *image);

bool yk_spirv_has_capability(const yk_spirv *module, SpvCapability capability);

#endif
