/* Turning a launch into the driver's grids, for streams and graphs alike. */
#ifndef YK_GPU_LAUNCH_H
#define YK_GPU_LAUNCH_H

#include "backends/common/gpu/context.h"
#include "core/block.h"

typedef struct yk_gpu_function {
    void *handle;
    const yk_signature *signature; /* The image's. */
    bool native;                   /* It takes its arguments one by one, and no range. */
    struct yk_gpu_function *next;
} yk_gpu_function;

/* The first grid of a launch, and the storage that it points to. Large, and not cleared. */
typedef struct yk_gpu_packed {
    yk_gpu_grid grid;
    yk_grid pieces;
    void *parameters[YOKE_MAX_ARGUMENTS];
    union {
        yk_block block;
        uint64_t words[YOKE_MAX_ARGUMENTS]; /* A native kernel's addresses and local offsets. */
    };
} yk_gpu_packed;

yoke_status yk_gpu_pack(const yk_gpu_context *context, const yk_launch *launch,
                        yk_gpu_packed *packed);

#endif
