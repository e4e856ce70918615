/* Loading and launching kernels. */
#ifndef YK_OPENCL_KERNEL_H
#define YK_OPENCL_KERNEL_H

#include "core/backend.h"

yoke_status yk_opencl_load(yk_context *context, const yk_image *image, yk_module **module);
yoke_status yk_opencl_function(yk_module *module, const yk_signature *signature,
                               yk_function **function, yk_function_limits *limits);
void yk_opencl_unload(yk_module *module);
yoke_status yk_opencl_launch(yk_stream *stream, const yk_launch *launch);

#endif
