/* NVRTC, opened on first use. */
#ifndef YK_CUDA_COMPILER_H
#define YK_CUDA_COMPILER_H

#include "backends/common/rtc/rtc.h"

/* Builds OpenCL C to a cubin for the target's device_name, such as sm_90. */
extern const yk_compiler yk_cuda_compiler;

/* Loads the library, and gives its calls. */
yoke_status yk_nvrtc_load(const yk_rtc **rtc);

enum { YK_NVRTC_MAX_OPTIONS = 4 };

typedef struct yk_nvrtc_options {
    const char *list[YK_NVRTC_MAX_OPTIONS];
    size_t count;
    char architecture[64];
} yk_nvrtc_options;

/* The options for the build's architecture and math. */
yoke_status yk_nvrtc_options_of(const yk_build *build, yk_nvrtc_options *options);

#endif
