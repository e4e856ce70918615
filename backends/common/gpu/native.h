/* What the native languages of CUDA and HIP share. */
#ifndef YK_GPU_NATIVE_H
#define YK_GPU_NATIVE_H

#include "backends/common/rtc/rtc.h"

enum { YK_GPU_MAX_KERNELS = 4096 };

/* The vendors' compilers do not end a line, and so a comment, at a lone carriage return. */
void yk_gpu_mend_line_ends(char *text);

/* Compiles the source with these options, its defines and its include directories. */
yoke_status yk_gpu_compile_source(const yk_rtc *rtc, const yk_source *source,
                                  const char *const *options, size_t option_count, yk_image *image);

/* Makes a copy of the bytes the image's. */
yoke_status yk_gpu_adopt_bytes(yk_image *image, const void *bytes, size_t size);

/* Adds an nd-range kernel without parameters. The signature moves when the next is added. */
yoke_status yk_gpu_add_kernel(yk_image *image, yk_signature **signature);

/* Parameters may come in any order. */
yoke_status yk_gpu_set_parameter(yk_signature *signature, size_t index, yk_parameter parameter);

/* Once every kernel has its symbol and parameters: gives each the name that it has in C++, or
 * its symbol if it is a template or an overload. */
yoke_status yk_gpu_name_kernels(yk_image *image);

#endif
