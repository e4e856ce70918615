/* From one work-item to a gang, with a work-item in each vector lane. */
#ifndef CC_HOST_WIDEN_H
#define CC_HOST_WIDEN_H

#include "compiler/host/cpu.h"
#include "compiler/host/gang.h"
#include "compiler/host/shape.h"

/* How the values of a gang's function, which is not yet widened, differ between its lanes. */
cc_shapes cc_lane_shapes(const cc_gang *gang);

/* Replaces the gang's function, which is as cc_route_of wants it, with one that runs all lanes.
 * Its variables are left to mem2reg. */
void cc_widen(cc_gang *gang, const cc_cpu *cpu);

/* Whether the lanes of this load or store are likely to be neighbours in memory. */
bool cc_is_dense(const cc_shapes *shapes, cc_value access);

#endif
