/* The dialect of Vulkan: a compute shader, which is called as core/glsl.h says. */
#ifndef CC_GLSL_H
#define CC_GLSL_H

#include "compiler/kernel.h"

cc_code cc_emit_glsl(cc_kernel *kernel);

#endif
