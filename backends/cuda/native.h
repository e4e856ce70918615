/* CUDA's own languages: CUDA C++, PTX and cubin. */
#ifndef YK_CUDA_NATIVE_H
#define YK_CUDA_NATIVE_H

#include "core/compiler.h"

/* Those three, and OpenCL C. */
extern const yk_compiler yk_cuda_all_languages;

/* These add the kernels of the image's bytes, with their symbols and parameters. */
yoke_status yk_ptx_read(yk_image *image);
/* `architecture` is the device's, such as 90. */
yoke_status yk_cubin_read(yk_image *image, unsigned architecture);

#endif
