/* How a kernel that yoke-cc printed as OpenCL C is launched, on OpenCL and Level Zero.
 *
 * It has the user's parameters and then a yk_opencl_range. Launch it with `first` as the driver's
 * global offset, and `count`, rounded up to whole groups, as the global size. */
#ifndef YK_OPENCL_ENTRY_H
#define YK_OPENCL_ENTRY_H

#include "core/backend.h"

/* Bits of yk_hardware.abilities. */
enum {
    YK_OPENCL_FAST_FMA = 1,
    /* The driver copies code around barriers, as PoCL does: slowly, and not always rightly. */
    YK_OPENCL_FEW_BARRIERS = 2,
    YK_OPENCL_EXACT_DIVISION = 4 /* Of floats; and their square roots too. */
};

/* Bits of a signature's convention. The lower ones are a backend's own. */
enum { YK_OPENCL_TAKES_RANGE = 1 << 30, YK_OPENCL_USES_SUB_GROUPS = 1 << 29 };

typedef struct yk_opencl_range {
    uint64_t end[3];
    uint64_t global[3];
    uint64_t offset[3];
    uint64_t first_group[3];
    uint64_t groups[3]; /* Of the whole range. */
} yk_opencl_range;

static inline yk_opencl_range yk_opencl_range_of(const yk_launch *launch) {
    yk_opencl_range range;
    for (int d = 0; d < 3; d++) {
        range.end[d] = launch->first[d] + launch->count[d];
        range.global[d] = launch->global[d];
        range.offset[d] = launch->offset[d];
        range.first_group[d] = (launch->first[d] - launch->offset[d]) / launch->group[d];
        range.groups[d] = launch->global[d] / launch->group[d];
    }
    return range;
}

#endif
