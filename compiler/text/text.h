/* The dialects that are C with a prelude: CUDA, HIP and OpenCL C. */
#ifndef CC_TEXT_H
#define CC_TEXT_H

#include "compiler/kernel.h"

cc_code cc_emit_gpu(cc_kernel *kernel); /* CUDA and HIP. */
cc_code cc_emit_opencl(cc_kernel *kernel);

#endif
