/* Building for NVIDIA's GPUs with NVRTC. */
#ifndef YK_CUDA_COMPILER_H
#define YK_CUDA_COMPILER_H

#include "backends/cuda/compiler/nvrtc.h"

/* The entries of yk_compiler, for the target's device_name, such as sm_90. */
yoke_status yk_cuda_machine(const yk_build *build, yk_hardware *machine);
yoke_status yk_cuda_finish(const yk_build *build, yk_image *image);
yoke_status yk_cuda_describe_architecture(yoke_target *target);

enum { YK_NVRTC_MAX_OPTIONS = 8 };

typedef struct yk_nvrtc_job {
    yk_nvrtc compiler;
    const char *options[YK_NVRTC_MAX_OPTIONS];
    size_t option_count;
    char architecture[64];
} yk_nvrtc_job;

/* The NVRTC for the build's target, and the options for its architecture and math. */
yoke_status yk_nvrtc_job_of(const yk_build *build, yk_nvrtc_job *job);

#endif
