/* Intel's offline compiler, as a library. It needs no GPU. */
#ifndef YK_OCLOC_H
#define YK_OCLOC_H

#include "core/compiler.h"

typedef struct yk_ocloc_job {
    const char *device;
    const char *options;
    const void *input; /* OpenCL C with its NUL, which becomes SPIR-V; or with `from_spirv`, */
    size_t size;       /* SPIR-V, which becomes the device's own code. */
    bool from_spirv;
} yk_ocloc_job;

/* Sets the image's bytes, log and compiler version. Thread-safe. */
yoke_status yk_ocloc_compile(const yk_ocloc_job *job, yk_image *image);

#endif
