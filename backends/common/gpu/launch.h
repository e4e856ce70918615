/* Turning a launch into the driver's grids, for streams and graphs alike. */
#ifndef YK_GPU_LAUNCH_H
#define YK_GPU_LAUNCH_H

#include "backends/common/gpu/context.h"
#include "backends/common/gpu/pieces.h"

/* A form of a kernel may take a few more than the user gave. */
enum { YK_GPU_MAX_VALUES = YOKE_MAX_ARGUMENTS + 8 };

typedef struct yk_gpu_function {
    void *handle;
    const yk_signature *signature; /* The image's. */
    bool native;                   /* It takes no range before its arguments. */
    struct yk_gpu_function *next;
} yk_gpu_function;

/* The first grid of a launch, and the storage that it points to. Large, and not cleared. */
typedef struct yk_gpu_packed {
    yk_gpu_grid grid;
    yk_gpu_pieces pieces;
    void *parameters[1 + YK_GPU_MAX_VALUES];
    uint64_t words[YK_GPU_MAX_VALUES]; /* Addresses, and offsets into local memory. */
} yk_gpu_packed;

yoke_status yk_gpu_pack(const yk_gpu_context *context, const yk_launch *launch,
                        yk_gpu_packed *packed);

#endif
