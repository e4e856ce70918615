/* Code for AMD GPUs: from OpenCL C and HIP source through hipRTC, or given as a code object. */
#ifndef YK_HIP_COMPILER_H
#define YK_HIP_COMPILER_H

#include "backends/common/rtc/rtc.h"

extern const yk_compiler yk_hip_compiler;

/* Loads hipRTC, and gives its calls if it knows the architecture, such as gfx90a. */
yoke_status yk_hiprtc_load(const char *architecture, const yk_rtc **rtc);

/* Whether a target such as amdgcn-amd-amdhsa--gfx90a:xnack- is for the architecture. */
bool yk_code_object_runs_on(const char *target, size_t size, const char *architecture);

/* If the image is an offload bundle, as from hipcc --genco, keeps only the architecture's part. A
 * bundle with several, such as for xnack+ and xnack-, stays whole, since the image serves devices
 * of either setting. Gives the place of one code object in the image. */
yoke_status yk_code_object_unbundle(yk_image *image, const char *architecture, size_t *offset,
                                    size_t *size);

/* The code object of a built image for a device with settings such as ":sramecc+:xnack-", or NULL
 * if it has none. */
const void *yk_code_object_choose(const void *image, const char *architecture,
                                  const char *settings);

/* Adds the kernels of a code object to the image, with their symbols and parameters. */
yoke_status yk_code_object_read(const char *bytes, size_t size, const char *architecture,
                                yk_image *image);

#endif
